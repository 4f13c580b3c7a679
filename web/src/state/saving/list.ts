/** One tab's games as one stored value. */

import type { Game } from "../../puzzle/game";
import { fitting, isRecord, recordOf, restore, unlessDamaged, type GameRecord } from "./record";

interface GameList {
  /** Oldest first. */
  readonly games: readonly Game[];
  /** The one on the board. */
  readonly current?: Game;
}

interface Stored {
  readonly games: readonly (GameRecord & { readonly id: string })[];
  readonly current: string;
}

/** Writes the current game, and as many of the latest others as fit. */
export function writeList(games: readonly Game[], current: Game): string {
  const kept = fitting(new Set([current, ...[...games].reverse()].map(recordOf)));
  const stored: Stored = {
    games: games.filter((game) => kept.has(recordOf(game))).map((game) => ({ id: game.id, ...recordOf(game) })),
    current: current.id,
  };
  return JSON.stringify(stored);
}

export function readList(text: string | undefined): GameList | undefined {
  if (text === undefined) return undefined;
  return unlessDamaged(() => {
    const stored = JSON.parse(text) as Stored;
    const games = stored.games.filter(isRecord).flatMap((record) => restore(record, record.id) ?? []);
    return { games, current: games.find(({ id }) => id === stored.current) };
  });
}
