/** A position and its goal as a URL fragment, such as `#size=3x2&board=1,2,3,4,0,5&goal=snake`. */

import { BadInput } from "./bad-input";
import { Board, playable, type Size } from "./board";
import type { Goal } from "./goal";
import { GROUPING_NAMES, type Grouping } from "./grouping";
import { DEFAULT_LAYOUT, LAYOUTS, type Layout } from "./layout";

const FIELD = /(?:^|[#&])(?:size|board|goal|grouping|groups)=/;

/** What a fragment says. Its boards stay text, since a person may have written them in any form. */
export interface Link {
  readonly size?: Size;
  readonly board?: string;
  readonly goal: Layout | { readonly text: string };
  readonly grouping?: Grouping;
}

export function writeLink(board: Board, { arrangement, grouping }: Goal): string {
  const fields = [`size=${board.width}x${board.height}`, `board=${board.tiles.join()}`];
  if (arrangement instanceof Board) fields.push(`goal=${arrangement.tiles.join()}`);
  else if (arrangement !== DEFAULT_LAYOUT) fields.push(`goal=${arrangement}`);
  if (typeof grouping !== "string") fields.push(`groups=${grouping.join()}`);
  else if (grouping !== "none") fields.push(`grouping=${grouping}`);
  return `#${fields.join("&")}`;
}

export function isLink(text: string): boolean {
  return FIELD.test(text.trim());
}

/** Reads a fragment, or a whole address. */
export function readLink(address: string): Link {
  const fields = new URLSearchParams(address.slice(address.indexOf("#") + 1));
  const [size, board, goal, grouping, groups] = ["size", "board", "goal", "grouping", "groups"].map((name) => {
    const value = fields.get(name)?.trim();
    return value === "" ? undefined : value;
  });
  if (grouping && groups) throw new BadInput("link", "it has both a grouping and groups");
  return {
    size: size ? readSize(size) : undefined,
    board,
    goal: readGoal(goal ?? DEFAULT_LAYOUT),
    grouping: groups ? readGroups(groups) : grouping ? readName("grouping", grouping, GROUPING_NAMES) : undefined,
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

function readGroups(text: string): number[] {
  if (!/^\d{1,9}([,/ ]+\d{1,9})*$/.test(text)) throw new BadInput("grouping", "groups are numbers parted by commas");
  return text.split(/\D+/).map(Number);
}

function readName<Name extends string>(subject: string, text: string, names: readonly Name[]): Name {
  const name = names.find(
    (name) =>
      name ===
      text
        .trim()
        .toLowerCase()
        .replace(/[_\s]+/g, "-"),
  );
  if (!name) throw new BadInput(subject, `the names are ${names.join(", ")}`);
  return name;
}
