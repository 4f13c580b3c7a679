/** A game in the form that is stored. */

import { Board } from "../../puzzle/board";
import { Game, type SolutionFacts } from "../../puzzle/game";
import { Goal } from "../../puzzle/goal";
import { readLink, writeLink } from "../../puzzle/link";
import { pack, unpack } from "../../puzzle/packing";

/** Browsers allow 5 MiB in each storage area, and some count up to three bytes for a character. */
const MOST_CHARACTERS = 1_600_000;

export interface GameRecord {
  /** The puzzle. */
  readonly link: string;
  /** Packed. */
  readonly line: string;
  readonly place: number;
  /** What is known of the end of the line, if that is a given solution. */
  readonly solution?: SolutionFacts;
}

/** Between two saves, most games do not change. */
const records = new WeakMap<Game, GameRecord>();

export function recordOf(game: Game): GameRecord {
  const { puzzle, line, place } = game;
  const solution = game.solution && {
    from: game.solution.from,
    ownEnd: game.solution.ownEnd,
    lowerBound: game.solution.lowerBound,
  };
  const record = records.get(game) ?? { link: writeLink(puzzle), line: pack(line), place, solution };
  records.set(game, record);
  return record;
}

/** Checks the fields of what was read from storage, which other programs of the same origin can write too. */
export function isRecord(value: unknown): value is GameRecord {
  const fieldsOf = (object: unknown) => (object ?? {}) as Partial<Record<string, unknown>>;
  const { link, line, place, solution } = fieldsOf(value);
  const { from, ownEnd, lowerBound } = fieldsOf(solution);
  const numbers = solution === undefined ? [place] : [place, from, ownEnd, lowerBound];
  return typeof link === "string" && typeof line === "string" && numbers.every(Number.isInteger);
}

export function sameRecord(one: GameRecord, other: GameRecord): boolean {
  const sameSolution = JSON.stringify(one.solution) === JSON.stringify(other.solution);
  return one.place === other.place && one.link === other.link && one.line === other.line && sameSolution;
}

/** The game of a record, unless that is damaged. */
export function restore({ link, line, place, solution }: GameRecord, id?: string): Game | undefined {
  return unlessDamaged(() => {
    const { size, board = "", goal, grouping, metric } = readLink(link);
    const start = size && Board.parse(board, size);
    const arrangement = typeof goal === "string" ? goal : size && Board.parse(goal.text, size);
    if (!start || !arrangement) throw new Error("It has no start or no goal.");
    const puzzle = { start, goal: new Goal(start, arrangement, grouping), metric };
    const game = Game.begin(puzzle, id).planning(unpack(line));
    return (solution ? game.solvedFrom(solution) : game).at(place);
  });
}

/** Damage to one thing in storage must not keep the rest from opening. */
export function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    console.warn("A saved game cannot be read.", error);
    return undefined;
  }
}

/** The records that fit in one storage area, when they are given room in this order. */
export function fitting<T extends GameRecord>(wanted: Iterable<T>): Set<T> {
  const kept = new Set<T>();
  let room = MOST_CHARACTERS;
  for (const record of wanted) {
    const size = record.link.length + record.line.length;
    if (size > room) continue;
    room -= size;
    kept.add(record);
  }
  return kept;
}
