/** A puzzle, and perhaps its moves, as a URL fragment such as `#size=3x2&board=1,2,3,4,0,5&goal=snake`. */

import { BadInput } from "./bad-input";
import { Board, playable, type Size } from "./board";
import type { Game, Puzzle } from "./game";
import { GROUPING_NAMES, type Grouping } from "./grouping";
import { DEFAULT_LAYOUT, LAYOUTS, type Layout } from "./layout";
import { DEFAULT_METRIC, METRICS, type Metric } from "./metric";

const FIELD = /(?:^|[#&])(?:size|board|goal|grouping|groups|metric|moves|solution)=/;
/** A link has a letter for each tile moved, and some browsers refuse an address of over 64 KiB. */
export const MOST_LINKED = 50_000;

/** What a fragment says. Its boards and moves stay text, since a person may have written them in any form. */
export interface Link {
  readonly size?: Size;
  readonly board?: string;
  readonly goal: Layout | { readonly text: string };
  readonly grouping?: Grouping;
  readonly metric: Metric;
  /** Moves that have been played from the board. */
  readonly moves?: string;
  /** A solution that waits where those end. */
  readonly solution?: string;
}

export function writeLink({ start, goal: { arrangement, grouping }, metric }: Puzzle): string {
  const fields = [`size=${start.width}x${start.height}`, `board=${start.tiles.join()}`];
  if (arrangement instanceof Board) fields.push(`goal=${arrangement.tiles.join()}`);
  else if (arrangement !== DEFAULT_LAYOUT) fields.push(`goal=${arrangement}`);
  if (typeof grouping !== "string") fields.push(`groups=${grouping.join()}`);
  else if (grouping !== "none") fields.push(`grouping=${grouping}`);
  if (metric !== DEFAULT_METRIC) fields.push(`metric=${metric}`);
  return `#${fields.join("&")}`;
}

/** A game's start with its whole line, unless that is too long. */
export function linkWithMoves({ puzzle, line, solution }: Game): string | undefined {
  if (line.length > MOST_LINKED) return undefined;
  const own = line.slice(0, solution?.ownEnd);
  const given = line.slice(own.length);
  return writeLink(puzzle) + (own && `&moves=${own}`) + (given && `&solution=${given}`);
}

export function isLink(text: string): boolean {
  return FIELD.test(text.trim());
}

/** Reads a fragment, or a whole address. */
export function readLink(address: string): Link {
  const fields = new URLSearchParams(address.slice(address.indexOf("#") + 1));
  const field = (name: string) => {
    const value = fields.get(name)?.trim();
    return value === "" ? undefined : value;
  };
  const size = field("size");
  const board = field("board");
  const moves = field("moves");
  const solution = field("solution");
  if ((moves ?? solution) && !board) throw new BadInput("link", "it has moves and no board");
  return {
    size: size ? readSize(size) : undefined,
    board,
    goal: readGoal(field("goal") ?? DEFAULT_LAYOUT),
    grouping: readGrouping(field("grouping"), field("groups")),
    metric: readName("metric", field("metric") ?? DEFAULT_METRIC, METRICS),
    moves,
    solution,
  };
}

/** Text with nothing but letters can only be meant as a layout's name. */
export function readGoal(text: string): Link["goal"] {
  return /^[a-z][a-z_\s-]*$/i.test(text) ? readName("goal", text, LAYOUTS) : { text };
}

function readSize(text: string): Size {
  const [, width, height = width] = /^(\d+)(?:\s*[x×]\s*(\d+))?$/i.exec(text) ?? [];
  if (!width) throw new BadInput("size", "write it as the width by the height, such as 4x3");
  return playable({ width: Number(width), height: Number(height) });
}

function readGrouping(name: string | undefined, groups: string | undefined): Grouping | undefined {
  if (name && groups) throw new BadInput("link", "it has both a grouping and groups");
  if (name) return readName("grouping", name, GROUPING_NAMES);
  return groups ? readGroups(groups) : undefined;
}

function readGroups(text: string): number[] {
  if (!/^\d{1,9}([,/ ]+\d{1,9})*$/.test(text)) throw new BadInput("grouping", "groups are numbers parted by commas");
  return text.split(/\D+/).map(Number);
}

function readName<Name extends string>(subject: string, text: string, names: readonly Name[]): Name {
  const words = text.trim().split(/[_\s]+/);
  const name = names.find((name) => name === words.join("-").toLowerCase());
  if (!name) throw new BadInput(subject, `the names are ${names.join(", ")}`);
  return name;
}
