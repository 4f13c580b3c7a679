import type { Size } from "../../puzzle/board";

const canvas = document.createElement("canvas");
const pen = canvas.getContext("2d", { willReadFrequently: true });
/** By CSS colour. The palettes have a few thousand between them. */
const pixels = new Map<string, number>();

/**
 * A picture with one pixel for each cell, which lasts until the next call. On 100x100, scaling it up takes
 * a small part of the time that painting each tile would.
 */
export function bitmap({ width, height }: Size, colours: readonly (string | undefined)[]): CanvasImageSource {
  const { buffer } = Uint32Array.from(colours.map((colour) => (colour ? pixelOf(colour) : 0)));
  Object.assign(canvas, { width, height });
  pen?.putImageData(new ImageData(new Uint8ClampedArray(buffer), width, height), 0, 0);
  return canvas;
}

function pixelOf(colour: string): number {
  if (pen && !pixels.has(colour)) {
    pen.fillStyle = colour;
    pen.fillRect(0, 0, 1, 1);
    pixels.set(colour, new Uint32Array(pen.getImageData(0, 0, 1, 1).data.buffer)[0] ?? 0);
  }
  return pixels.get(colour) ?? 0;
}
