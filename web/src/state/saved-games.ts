/**
 * Games in the browser's storage. Each tab has its own, for a reload. The last tab to be used also
 * leaves its games for new tabs to start from.
 */

import { Board } from "../puzzle/board";
import { Game } from "../puzzle/game";
import { Goal } from "../puzzle/goal";
import { readLink, writeLink } from "../puzzle/link";
import { pack, unpack } from "../puzzle/packing";
import { PLACEHOLDER, type Games } from "./games";
import { load, store } from "./storage";

/** The number is the format's version. */
const KEY = "slided-games-1";
/** Browsers allow 5 MiB, and some count up to three bytes for a character. */
const MOST_CHARACTERS = 1_600_000;

interface SavedGame {
  readonly id: string;
  /** The start and the goal. */
  readonly link: string;
  /** Packed. */
  readonly line: string;
  readonly place: number;
}

interface Saved {
  readonly games: readonly SavedGame[];
  readonly current: string;
}

/** Between two saves, only the current game changes. */
const records = new WeakMap<Game, SavedGame>();

export function loadGames(): { games: Game[]; current?: Game } {
  const text = load("sessionStorage", KEY) ?? load("localStorage", KEY);
  if (text === undefined) return { games: [] };
  try {
    const saved = JSON.parse(text) as Saved;
    const games = saved.games.map(restore);
    return { games, current: games.find(({ id }) => id === saved.current) };
  } catch (error) {
    console.warn("The saved games cannot be read.", error);
    return { games: [] };
  }
}

/** Saves the current game, and as many of the latest others as fit. */
export function saveGames({ all, current }: Games): void {
  if (current.value === PLACEHOLDER) return;
  const kept = new Set<Game>();
  let room = MOST_CHARACTERS;
  for (const game of new Set([current.value, ...[...all.value].reverse()])) {
    const record = recordOf(game);
    const size = record.link.length + record.line.length;
    if (size > room) continue;
    room -= size;
    kept.add(game);
  }
  const saved: Saved = { games: all.value.filter((game) => kept.has(game)).map(recordOf), current: current.value.id };
  const text = JSON.stringify(saved);
  store("sessionStorage", KEY, text);
  store("localStorage", KEY, text);
}

function recordOf(game: Game): SavedGame {
  const { id, puzzle, line, place } = game;
  const record = records.get(game) ?? { id, link: writeLink(puzzle.start, puzzle.goal), line: pack(line), place };
  records.set(game, record);
  return record;
}

function restore({ id, link, line, place }: SavedGame): Game {
  const { size, board = "", goal, grouping } = readLink(link);
  const start = size && Board.parse(board, size);
  const arrangement = typeof goal === "string" ? goal : size && Board.parse(goal.text, size);
  if (!start || !arrangement) throw new Error(`Game ${id} is damaged.`);
  const puzzle = { start, goal: new Goal(start, arrangement, grouping) };
  return Game.begin(puzzle, id).planning(unpack(line)).at(place);
}
