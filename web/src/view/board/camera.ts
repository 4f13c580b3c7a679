import { computed, signal } from "@preact/signals";
import { select, type Selection } from "d3-selection";
import { zoom, zoomIdentity, type D3ZoomEvent, type ZoomTransform } from "d3-zoom";
import type { Cell, Size } from "../../puzzle/board";
import { fontShare, rimOf, wholeScale } from "./paint";

/** A board whose numbers would be smaller than this, in pixels, opens zoomed in. */
const LEAST_FONT = 12;
/** The size of its numbers then. */
const COMFORTABLE_FONT = 15;
/** In pixels a cell. A board that fits at this scale needs no zoom, and leaves gestures to the browser. */
const AMPLE_SCALE = 44;
const MOST_SCALE = 96;
/** The cells kept in view on each side of the blank's centre. */
const MARGIN = 2;
/** A press that wanders further than this, in pixels, is no click. A fingertip rolls a little in any tap. */
export const CLICK_DISTANCE = 12;

/** Which part of a board a canvas shows. The wheel, a drag and a pinch change it. */
export class Camera {
  /** From cells to pixels. */
  readonly transform = signal<ZoomTransform>(zoomIdentity);
  readonly zoomable = computed(() => this.#whole.value < AMPLE_SCALE);
  readonly zoomed = computed(() => this.transform.value.k > this.#whole.value * 1.001);
  /** Whether the pointer has hold of a tile, so that dragging it must not pan. */
  isHeld = false;
  /** The scale at which the whole board fits. */
  readonly #whole = signal(Infinity);
  readonly #zoom = zoom<HTMLCanvasElement, unknown>();
  readonly #canvas: Selection<HTMLCanvasElement, unknown, null, undefined>;
  #comfortable = 0;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    onGesture: () => void,
  ) {
    // While the whole board is in view, one finger scrolls the page.
    const isOurs = (event: Event & Partial<Pick<TouchEvent, "touches"> & Pick<MouseEvent, "button">>) =>
      this.zoomable.value &&
      !event.button &&
      ((this.zoomed.value && !this.isHeld) || event.type === "wheel" || (event.touches?.length ?? 0) > 1);
    this.#zoom
      .filter(isOurs)
      .touchable(true)
      .clickDistance(CLICK_DISTANCE)
      .on("zoom", ({ transform, sourceEvent }: D3ZoomEvent<HTMLCanvasElement, unknown>) => {
        this.transform.value = transform;
        if (sourceEvent) onGesture();
      });
    // Two quick taps are two moves.
    this.#canvas = select(canvas).call(this.#zoom).on("dblclick.zoom", null);
  }

  /** Starts on a board: the whole of it if its numbers can then be read, and otherwise around a cell. */
  open(board: Size, cell: Cell): void {
    this.#measure(board);
    if (this.#isLegibleWhole(board)) this.showWhole();
    else this.showAround(cell);
  }

  /** Adapts to a new size of the canvas. */
  resize(board: Size, cell: Cell): void {
    const wasZoomed = this.zoomed.value;
    // A board that is not legible opens zoomed in, so it is whole only by the player's choice.
    const choseWhole = !wasZoomed && !this.#isLegibleWhole(board);
    this.#measure(board);
    if (wasZoomed && this.zoomable.value) this.zoomBy(1);
    else if (choseWhole) this.showWhole();
    else this.open(board, cell);
  }

  showWhole(): void {
    this.#zoom.scaleTo(this.#canvas, this.#whole.value);
  }

  showAround({ x, y }: Cell): void {
    this.#zoom.scaleTo(this.#canvas, Math.max(this.#comfortable, this.#whole.value * 1.25));
    this.#zoom.translateTo(this.#canvas, x + 0.5, y + 0.5);
  }

  zoomBy(factor: number): void {
    this.#zoom.scaleBy(this.#canvas, factor);
  }

  /** Moves the board by some cells, as far as it goes. */
  pan(dx: number, dy: number): void {
    this.#zoom.translateBy(this.#canvas, dx, dy);
  }

  /** Goes a share of the way to having a cell well in view, and says whether the board moved. */
  approach(cell: Cell, share: number): boolean {
    const { k, x, y } = this.transform.value;
    const shortfall = (centre: number, length: number) => {
      const margin = Math.min(MARGIN * k, length / 2);
      return Math.min(Math.max(centre, margin), length - margin) - centre;
    };
    const dx = shortfall(x + k * (cell.x + 0.5), this.canvas.clientWidth);
    const dy = shortfall(y + k * (cell.y + 0.5), this.canvas.clientHeight);
    this.pan((dx * share) / k, (dy * share) / k);
    return Math.hypot(this.transform.value.x - x, this.transform.value.y - y) > 0.25;
  }

  /** The cell under a point of the canvas. It may be off the board. */
  cellAt(left: number, top: number): Cell {
    const [x, y] = this.transform.value.invert([left, top]);
    return { x: Math.floor(x), y: Math.floor(y) };
  }

  #isLegibleWhole(board: Size): boolean {
    return this.#whole.value * fontShare(board) >= LEAST_FONT;
  }

  #measure(board: Size): void {
    const rim = rimOf(board);
    const whole = wholeScale(board, this.canvas);
    this.#whole.value = whole;
    this.#comfortable = COMFORTABLE_FONT / fontShare(board);
    this.#zoom.scaleExtent([whole, this.zoomable.value ? MOST_SCALE : whole]).translateExtent([
      [-rim, -rim],
      [board.width + rim, board.height + rim],
    ]);
  }
}
