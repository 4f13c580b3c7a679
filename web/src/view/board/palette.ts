import type { Goal } from "../../puzzle/goal";
import { FREE } from "../../puzzle/grouping";

export interface Colours {
  readonly fill: string;
  readonly ink: string;
  readonly outline?: string;
}

export type MarkKind = "next" | "mistake" | "repair";

export interface Palette {
  readonly tray: string;
  /** Points out the blank, the cursor and the part of the board in view. */
  readonly pointer: string;
  readonly marks: Record<MarkKind, Colours>;
  /** By tile, its colours where the goal accepts it and elsewhere. */
  readonly tiles: readonly { readonly home: Colours; readonly away: Colours }[];
  /** By tile, the name of a group that it shares with others, for those who cannot tell its colour from the rest. */
  readonly names: readonly (string | undefined)[];
}

/** The settings that choose a palette. */
export const SCHEMES = {
  dark: matchMedia("(prefers-color-scheme: dark)"),
  forced: matchMedia("(forced-colors: active)"),
};

/** The longest side of a board that is taken in at a glance. */
const LONGEST_SMALL = 12;
const DARK_INK = "#12303f";
const LIGHT_INK = "#f3f7f8";
/** However many hues are taken at this step, they are well apart. */
const GOLDEN_ANGLE = 137.5;
const ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

export function paletteFor(goal: Goal): Palette {
  if (SCHEMES.forced.matches) return forcedPalette(goal);
  const dark = SCHEMES.dark.matches;
  const { width, height, tiles } = goal.board;
  const bound = goal.groups.filter((group) => group !== FREE);
  const ranks = new Map([...new Set(bound)].map((group, rank) => [group, rank]));

  const colours = (lightness: number, chroma: number, hue: number): Colours => ({
    fill: `oklch(${lightness}% ${chroma} ${Math.round(hue)})`,
    ink: lightness < 60 ? LIGHT_INK : DARK_INK,
  });
  const free = dark ? { fill: "#22404f", ink: "#9db2bd" } : { fill: "#35607a", ink: "#c3d6e0" };

  // On a large board, hues must show from afar. On a small one they would only be muddy in the dark.
  const away = (hue: number, tint: number) => {
    if (Math.max(width, height) > LONGEST_SMALL) return dark ? colours(50, 0.075, hue) : colours(94, 0.06, hue);
    return dark && !goal.grouped ? colours(48, 0.05, 205 + 60 * tint) : colours(95, 0.03, hue);
  };
  const tileColours = (tile: number) => {
    const rank = ranks.get(goal.groupOf(tile));
    if (rank === undefined) return { home: free, away: free };
    if (ranks.size < bound.length) {
      const hue = (100 + rank * GOLDEN_ANGLE) % 360;
      return { home: colours(78, 0.14, hue), away: colours(90, 0.07, hue) };
    }
    // Each tile is coloured by where it belongs, so that a solved board is one even gradient.
    const home = goal.homeOf(tile);
    const tint = ((home % width) + Math.floor(home / width)) / Math.max(width + height - 2, 1);
    const hue = 92 + 135 * tint;
    return { home: colours(84, 0.125, hue), away: away(hue, tint) };
  };

  const alarm = { fill: "#c9362c", ink: "#fff" };
  return {
    tray: dark ? "#14303f" : "#0d3f5c",
    pointer: "#ff9e42",
    marks: { next: { fill: "#ff9e42", ink: DARK_INK }, mistake: alarm, repair: alarm },
    tiles: tiles.map((_, tile) => tileColours(tile)),
    names: groupNames(goal),
  };
}

/** The system's two colours, which it does not force on a canvas. A marked tile is inverted. */
function forcedPalette(goal: Goal): Palette {
  const { color: ink, backgroundColor: fill } = getComputedStyle(document.body);
  const bare = { fill, ink };
  const outlined = { fill, ink, outline: ink };
  const inverted = { fill: ink, ink: fill };
  return {
    tray: fill,
    pointer: ink,
    marks: { next: inverted, mistake: inverted, repair: inverted },
    tiles: goal.board.tiles.map((_, tile) => {
      const colours = goal.groupOf(tile) === FREE ? bare : outlined;
      return { home: colours, away: colours };
    }),
    names: groupNames(goal),
  };
}

/** Where some tiles that matter are alike, each group is named by letters, in the order of the goal's cells. */
function groupNames(goal: Goal): (string | undefined)[] {
  const tiles = goal.markedTiles;
  const groups = [...new Set(tiles.map((tile) => goal.groupOf(tile)))];
  if (groups.length === tiles.length) return [];
  const names = new Map(groups.map((group, rank) => [group, letters(rank)]));
  return goal.board.tiles.map((_, tile) => names.get(goal.groupOf(tile)));
}

/** A to Z, and then AA, as a spreadsheet names its columns. */
function letters(rank: number): string {
  const { length } = ALPHABET;
  return (rank < length ? "" : letters(Math.floor(rank / length) - 1)) + ALPHABET.charAt(rank % length);
}
