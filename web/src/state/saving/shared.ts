/**
 * The games of all tabs, in local storage, which new tabs start from.
 *
 * Tabs cannot lock that storage as they close, so none ever writes over a value. Each state of a game
 * goes under a new key, and then the state that it came from is removed. Two tabs that go on from one
 * state thus leave two games, and an idle tab takes nothing away.
 */

import { newGameId } from "../../puzzle/game";
import { unpack } from "../../puzzle/packing";
import { withinLimit } from "../games";
import { keys, load, remove, store } from "../storage";
import { fitting, isRecord, sameRecord, unlessDamaged, type GameRecord } from "./record";

/** The number is the format's version. */
const PREFIX = "slided-game-2-";

export interface SharedRecord extends GameRecord {
  /** Whether its tab had it on the board, and had not left it for another game. */
  readonly open: boolean;
  /** Greater for a record that was written later. */
  readonly order: number;
}

interface Entry extends SharedRecord {
  readonly key: string;
}

/** What local storage holds at one moment, and the changes made to it since. */
export class SharedGames {
  #entries = keys("localStorage")
    .filter((key) => key.startsWith(PREFIX))
    .flatMap((key) => readEntry(key) ?? [])
    .sort((one, other) => one.order - other.order);

  /** Oldest first. */
  get records(): readonly SharedRecord[] {
    return this.#entries;
  }

  find(record: GameRecord): SharedRecord | undefined {
    return this.#entries.filter((entry) => sameRecord(entry, record)).at(-1);
  }

  /** Whether some game here has the same puzzle and all of these moves. */
  hasMovesOf({ link, line }: GameRecord): boolean {
    return this.#entries.some(
      (entry) => entry.link === link && (entry.line === line || unpack(entry.line).startsWith(unpack(line))),
    );
  }

  /** Stores a game as the latest, in place of its `earlier` state if that is still here. Says whether it did. */
  put({ link, line, place, solution }: GameRecord, open: boolean, earlier?: GameRecord): boolean {
    const record: SharedRecord = { link, line, place, solution, open, order: (this.#entries.at(-1)?.order ?? 0) + 1 };
    const entry = { ...record, key: PREFIX + newGameId() };
    const replaced = earlier && this.find(earlier);
    const wanted = withinLimit([...this.#entries.filter((other) => other !== replaced), entry]);
    const kept = fitting([...wanted].reverse());
    if (!kept.has(entry)) return false;

    // Old games make room first, and the earlier state stays until the new one is safe.
    this.#remove((other) => other !== replaced && !kept.has(other));
    if (!store("localStorage", entry.key, JSON.stringify(record))) return false;
    this.#remove((other) => other === replaced);
    this.#entries.push(entry);
    return true;
  }

  #remove(isUnwanted: (entry: Entry) => boolean): void {
    for (const { key } of this.#entries.filter(isUnwanted)) remove("localStorage", key);
    this.#entries = this.#entries.filter((entry) => !isUnwanted(entry));
  }
}

function readEntry(key: string): Entry | undefined {
  const value = unlessDamaged((): unknown => JSON.parse(load("localStorage", key) ?? "null"));
  return isRecord(value) ? { open: false, order: 0, ...value, key } : undefined;
}
