/** Paints a board on a canvas. Only the cells in view are visited. */

import { BLANK, type Board, type Cell, type Size } from "../../puzzle/board";
import type { Goal } from "../../puzzle/goal";
import { DIRECTIONS, type Move } from "../../puzzle/moves";
import { bitmap } from "./bitmap";
import type { Colours, MarkKind, Palette } from "./palette";

/** In pixels a cell. */
const LARGEST_SCALE = 190;
/** Below this scale tiles are plain squares, painted all at once. */
const LEAST_ROUNDED = 14;
/** Numbers smaller than this, in pixels, are left out. */
const LEAST_FONT = 7;
/** Below this scale a tile has no room for both its number and its group's name, and shows only the name. */
const LEAST_WITH_BOTH = 26;
/** The height of a group's name as a share of a cell's: beside a number, and alone. */
const NAME_SHARE = 0.22;
const LONE_NAME_SHARE = 0.55;

type Pen = CanvasRenderingContext2D;

/** A text, by its middle. */
interface Label {
  readonly text: string;
  readonly ink: string;
  readonly x: number;
  readonly y: number;
}

export interface Mark {
  readonly tile: number;
  readonly kind: MarkKind;
  /** The move that pressing it makes. */
  readonly move?: Move;
}

export interface Picture {
  readonly board: Board;
  readonly goal: Goal;
  readonly marks: readonly Mark[];
  /** The tile, or the blank, that the keyboard is at. */
  readonly cursor?: number;
}

/** From cells to pixels: times `k`, plus `x` and `y`. */
export interface Transform {
  readonly k: number;
  readonly x: number;
  readonly y: number;
}

/** By tile, how far it still is from its cell. */
export type Offsets = ReadonlyMap<number, Cell>;

/** The width of the tray's edge, in cells. */
export function rimOf({ width, height }: Size): number {
  return Math.min(0.016 * Math.max(width, height), 0.25);
}

/** The height of the numbers as a share of a cell's. */
export function fontShare({ width, height }: Size): number {
  return Math.min(0.42, 1.12 / String(width * height - 1).length);
}

/** The scale at which the whole board fits. */
export function wholeScale(board: Size, canvas: HTMLElement): number {
  const rims = 2 * rimOf(board);
  const scale = Math.min(canvas.clientWidth / (board.width + rims), canvas.clientHeight / (board.height + rims));
  return Math.min(Math.max(scale, Number.EPSILON), LARGEST_SCALE);
}

export function paint(
  canvas: HTMLCanvasElement,
  picture: Picture,
  palette: Palette,
  view: Transform,
  offsets?: Offsets,
): void {
  const pen = prepare(canvas);
  if (!pen) return;
  const { board, goal, marks, cursor } = picture;
  const { k } = view;
  const rim = rimOf(board) * k;
  pen.fillStyle = palette.tray;
  fillRounded(pen, view.x - rim, view.y - rim, board.width * k + 2 * rim, board.height * k + 2 * rim, rim + 0.13 * k);

  const coloursOf = (tile: number, index: number) => {
    const mark = marks.find((mark) => mark.tile === tile);
    return mark ? palette.marks[mark.kind] : palette.tiles[tile]?.[goal.accepts(tile, index) ? "home" : "away"];
  };
  if (k < LEAST_ROUNDED) {
    const fills = board.tiles.map((tile, index) => (tile === BLANK ? undefined : coloursOf(tile, index)?.fill));
    pen.imageSmoothingEnabled = false;
    pen.drawImage(bitmap(board, fills), view.x, view.y, board.width * k, board.height * k);
    return;
  }

  const numbers: Label[] = [];
  const names: Label[] = [];
  const hasBoth = k >= LEAST_WITH_BOTH;
  const paintTile = (tile: number, colours: Colours, x: number, y: number) => {
    const left = view.x + k * x;
    const top = view.y + k * y;
    const mark = marks.find((mark) => mark.tile === tile);
    pen.fillStyle = colours.fill;
    paintFace(pen, left, top, k, colours.outline);
    if (mark) paintMark(pen, left, top, k, colours.ink, mark.move);
    const name = palette.names[tile];
    const centre = { ink: colours.ink, x: left + k / 2, y: top + k / 2 };
    if (hasBoth || !name) numbers.push({ ...centre, text: String(tile) });
    if (name) names.push({ ...centre, text: name, ...(hasBoth && { x: left + 0.23 * k, y: top + 0.2 * k }) });
  };

  // A tile that is sliding may be in view though its cell is just outside.
  const inView = (origin: number, pixels: number, cells: number) =>
    [Math.max(Math.floor(-origin / k) - 1, 0), Math.min(Math.ceil((pixels - origin) / k) + 1, cells)] as const;
  const [firstX, endX] = inView(view.x, canvas.clientWidth, board.width);
  const [firstY, endY] = inView(view.y, canvas.clientHeight, board.height);
  for (let y = firstY; y < endY; y++) {
    for (let x = firstX; x < endX; x++) {
      const index = y * board.width + x;
      const tile = board.tiles[index] ?? BLANK;
      const colours = coloursOf(tile, index);
      const offset = offsets?.get(tile);
      if (tile !== BLANK && colours) paintTile(tile, colours, x + (offset?.x ?? 0), y + (offset?.y ?? 0));
    }
  }
  paintLabels(pen, numbers, k * fontShare(board), k < 48 ? 600 : 700);
  paintLabels(pen, names, Math.max(k * (hasBoth ? NAME_SHARE : LONE_NAME_SHARE), LEAST_FONT), 600);
  if (cursor !== undefined) paintCursor(pen, board.find(cursor), palette, view);
}

/** Rings the blank where it is too small to notice, and shows along two edges which part of the board is in view. */
export function paintPointers(canvas: HTMLCanvasElement, board: Board, palette: Palette, view: Transform): void {
  const pen = canvas.getContext("2d");
  if (!pen) return;
  pen.fillStyle = pen.strokeStyle = palette.pointer;
  if (view.k < LEAST_ROUNDED) {
    const { x, y } = board.find(BLANK);
    pen.lineWidth = 2.5;
    pen.beginPath();
    pen.arc(view.x + view.k * (x + 0.5), view.y + view.k * (y + 0.5), LEAST_ROUNDED * 0.8, 0, 2 * Math.PI);
    pen.stroke();
  }
  const { clientWidth: width, clientHeight: height } = canvas;
  const [shareX, shareY] = [width / (board.width * view.k), height / (board.height * view.k)];
  if (shareX < 1) fillRounded(pen, -view.x * shareX, height - 5, width * shareX, 4, 2);
  if (shareY < 1) fillRounded(pen, width - 5, -view.y * shareY, 4, height * shareY, 2);
}

/** Clears the canvas, and gives it a pixel for each of the screen's. The pen works in CSS pixels. */
function prepare(canvas: HTMLCanvasElement): Pen | null {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
  if (!width || !height) return null;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d");
  pen?.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen?.clearRect(0, 0, width, height);
  return pen;
}

function paintFace(pen: Pen, left: number, top: number, k: number, outline?: string): void {
  const gap = Math.max(0.03 * k, 0.75);
  fillRounded(pen, left + gap, top + gap, k - 2 * gap, k - 2 * gap, 0.11 * k);
  if (outline) {
    pen.strokeStyle = outline;
    pen.lineWidth = 1.5;
    pen.stroke();
  }
}

/** Setting the font is slow, so labels of one size are painted together. */
function paintLabels(pen: Pen, labels: readonly Label[], size: number, weight: number): void {
  if (size < LEAST_FONT) return;
  pen.font = `${weight} ${size}px system-ui, sans-serif`;
  pen.textAlign = "center";
  for (const { text, ink, x, y } of labels) {
    pen.fillStyle = ink;
    pen.fillText(text, x, y + 0.35 * size);
  }
}

function paintCursor(pen: Pen, cell: Cell, palette: Palette, { k, x, y }: Transform): void {
  pen.strokeStyle = palette.pointer;
  pen.lineWidth = Math.max(0.06 * k, 3);
  pen.beginPath();
  pen.roundRect(x + k * (cell.x + 0.03), y + k * (cell.y + 0.03), 0.94 * k, 0.94 * k, 0.11 * k);
  pen.stroke();
}

/** An arrowhead in the blank that a move fills or, with no move, a dashed ring. */
function paintMark(pen: Pen, left: number, top: number, k: number, ink: string, move?: Move): void {
  pen.save();
  pen.translate(left + k / 2, top + k / 2);
  pen.scale(k, k);
  pen.beginPath();
  if (move) {
    const { dx, dy } = DIRECTIONS[move.direction];
    pen.rotate(Math.atan2(dy, dx));
    pen.translate(move.count - 1, 0);
    pen.moveTo(0.8, 0);
    pen.lineTo(0.56, 0.2);
    pen.lineTo(0.56, -0.2);
    pen.fill();
  } else {
    pen.strokeStyle = ink;
    pen.lineWidth = 0.02;
    pen.setLineDash([0.06, 0.04]);
    pen.roundRect(-0.4, -0.4, 0.8, 0.8, 0.07);
    pen.stroke();
  }
  pen.restore();
}

function fillRounded(pen: Pen, x: number, y: number, width: number, height: number, radius: number): void {
  pen.beginPath();
  pen.roundRect(x, y, width, height, radius);
  pen.fill();
}
