/**
 * Games in the browser's storage. Each tab has its own list, for a reload. It also passes each change
 * on to the games that all tabs share, which a new tab starts from.
 */

import type { Game } from "../../puzzle/game";
import { PLACEHOLDER, withinLimit, type Games } from "../games";
import { load, remove, store } from "../storage";
import { readList, writeList } from "./list";
import { recordOf, restore, sameRecord } from "./record";
import { SharedGames } from "./shared";

/** The tab's list, in session storage. The number is the format's version. */
const KEY = "slided-games-2";
/** Format 1 had such a list in both storage areas, and no shared games. */
const KEY_OF_FORMAT_1 = "slided-games-1";

export class SavedGames {
  /** The games that the page starts with, oldest first. */
  readonly games: readonly Game[];
  /** Those of them that were left on a board, latest first. */
  readonly open: readonly Game[];
  /** Each game as this tab last loaded or shared it, by its id. */
  #known: ReadonlyMap<string, Game>;
  #current?: Game;

  constructor() {
    const shared = new SharedGames();
    migrate(shared);
    // A list is still in format 1 if there was no room to move it.
    const own = readList(load("sessionStorage", KEY) ?? load("localStorage", KEY_OF_FORMAT_1));
    if (own?.current) {
      this.games = own.games;
      this.open = [own.current];
      this.#current = own.current;
    } else {
      const restored = withinLimit(shared.records).map((record) => ({ open: record.open, game: restore(record) }));
      this.games = restored.flatMap(({ game }) => game ?? []);
      this.open = restored.flatMap(({ game, open }) => (open && game ? game : [])).reverse();
    }
    this.#known = new Map(this.games.map((game) => [game.id, game]));
  }

  save(games: Games): void {
    const all = games.all.value;
    const current = games.recorded.value;
    if (current === PLACEHOLDER) return;
    store("sessionStorage", KEY, writeList(all, current));

    const shared = new SharedGames();
    const known = new Map<string, Game>();
    for (const game of [...all.filter((other) => other !== current), current]) {
      // A game that could not be stored is tried again at the next save.
      const latest = this.#share(game, game === current, shared) ? game : this.#known.get(game.id);
      if (latest) known.set(game.id, latest);
    }
    this.#known = known;
    this.#current = current;
  }

  /** Passes on what this tab has done to a game since the last save, and says whether that worked. */
  #share(game: Game, open: boolean, shared: SharedGames): boolean {
    const record = recordOf(game);
    const known = this.#known.get(game.id);
    const earlier = known && recordOf(known);
    if (!earlier || !sameRecord(earlier, record)) return shared.put(record, open, earlier);

    const stored = shared.find(record);
    if (stored) {
      const cameOrLeft = open !== (game.id === this.#current?.id);
      return cameOrLeft && stored.open !== open ? shared.put(record, open, record) : true;
    }
    // Another tab has gone on with it. If that took back moves which are on this board, they are kept beside it.
    return open && !shared.hasMovesOf(record) ? shared.put(record, false) : true;
  }
}

/** Turns format 1 into format 2. Where space is short both copies would not fit, so the old one is removed first. */
function migrate(shared: SharedGames): void {
  const ofLastTab = load("localStorage", KEY_OF_FORMAT_1);
  if (ofLastTab !== undefined) {
    remove("localStorage", KEY_OF_FORMAT_1);
    if (!shareList(ofLastTab, shared)) store("localStorage", KEY_OF_FORMAT_1, ofLastTab);
  }
  const ofThisTab = load("sessionStorage", KEY_OF_FORMAT_1);
  if (ofThisTab !== undefined) {
    remove("sessionStorage", KEY_OF_FORMAT_1);
    store("sessionStorage", KEY, ofThisTab);
    shareList(ofThisTab, shared);
  }
}

/** Adds the games of a list that are not shared yet, and says whether all of them now are. */
function shareList(text: string, shared: SharedGames): boolean {
  const list = readList(text);
  if (!list) return false;
  const missing = list.games.filter((game) => !shared.find(recordOf(game)));
  return missing.map((game) => shared.put(recordOf(game), game === list.current)).every(Boolean);
}
