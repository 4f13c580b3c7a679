import { BLANK, sameSize } from "../../puzzle/board";
import { Camera } from "./camera";
import { paint, paintPointers, type Picture } from "./paint";
import { paletteFor, SCHEMES, type Palette } from "./palette";
import { Slides } from "./slides";

/** The share of its way that the camera goes in a frame, where it has time to glide. */
const GLIDE = 0.25;
const LEAST_GLIDE_MS = 50;

export interface Motion {
  /** How long tiles take to reach their cells. */
  readonly slideMs: number;
  /** A tile to bring into view, which may be the blank. */
  readonly follow?: number;
}

/** A canvas that shows a board, and paints it again in each frame in which anything has changed. */
export class Scene {
  readonly canvas = document.createElement("canvas");
  readonly camera = new Camera(this.canvas, () => (this.#following = 0));
  readonly #slides = new Slides();
  #picture: Picture;
  #palette: Palette;
  #followed = BLANK;
  /** The share of its way to that tile that the camera goes in the next frame. */
  #following = 0;
  #requested = false;

  constructor(picture: Picture) {
    this.#picture = picture;
    this.#palette = paletteFor(picture.goal);
    this.camera.transform.subscribe(() => this.#request());
    new ResizeObserver(() => {
      const { board } = this.#picture;
      this.camera.resize(board, board.find(BLANK));
      // Until it is painted again the canvas is stretched.
      this.#paint();
    }).observe(this.canvas);
    for (const scheme of Object.values(SCHEMES)) {
      scheme.addEventListener("change", () => {
        this.#palette = paletteFor(this.#picture.goal);
        this.#request();
      });
    }
  }

  show(picture: Picture, { slideMs, follow }: Motion): void {
    const last = this.#picture;
    const { board, goal } = picture;
    this.#picture = picture;
    if (goal !== last.goal) this.#palette = paletteFor(goal);
    if (board !== last.board) this.#slides.begin(last.board, board, slideMs);
    if (!sameSize(board, last.board)) this.camera.open(board, board.find(BLANK));
    this.#followed = follow ?? BLANK;
    const share = slideMs < LEAST_GLIDE_MS ? 1 : GLIDE;
    this.#following = follow === undefined ? 0 : share;
    this.#request();
  }

  /** Goes from a part of the board to the whole, or from the whole to the part around the blank. */
  toggleWhole(): void {
    if (this.camera.zoomed.value) this.camera.showWhole();
    else this.camera.showAround(this.#picture.board.find(BLANK));
  }

  /** The tile under a point of the canvas. */
  tileAt(left: number, top: number): number | undefined {
    return this.#picture.board.tileAt(this.camera.cellAt(left, top));
  }

  #request(): void {
    if (this.#requested) return;
    this.#requested = true;
    requestAnimationFrame(() => {
      const moving =
        this.#following > 0 && this.camera.approach(this.#picture.board.find(this.#followed), this.#following);
      if (!moving) this.#following = 0;
      const sliding = this.#paint();
      this.#requested = false;
      if (moving || sliding) this.#request();
    });
  }

  /** Says whether any tile is still sliding. */
  #paint(): boolean {
    const view = this.camera.transform.value;
    const offsets = this.#slides.at(performance.now());
    paint(this.canvas, this.#picture, this.#palette, view, offsets);
    paintPointers(this.canvas, this.#picture.board, this.#palette, view);
    return offsets.size > 0;
  }
}
