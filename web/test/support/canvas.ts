/** What is really painted on the board's canvas. */

import type { Page } from "@playwright/test";

export interface Painted {
  readonly tile: number;
  /** The middle of its number, in the window. */
  readonly x: number;
  readonly y: number;
  /** The height of its number, in pixels. */
  readonly font: number;
  /** The pixel just above its number. */
  readonly colour: string;
  /** The name of its group, if that is written on it. */
  readonly name?: string;
}

type Watched = HTMLCanvasElement & { written?: { text: string; x: number; y: number; font: number }[] };

/** Has each canvas keep the texts written on it since it was last cleared. */
export async function watchCanvases(page: Page): Promise<void> {
  await page.addInitScript(() => {
    const pens = CanvasRenderingContext2D.prototype;
    // eslint-disable-next-line @typescript-eslint/unbound-method -- They are called on a pen below.
    const { clearRect, fillText } = pens;
    pens.clearRect = function (...area) {
      (this.canvas as Watched).written = [];
      clearRect.apply(this, area);
    };
    pens.fillText = function (text, x, baseline) {
      const font = Number(/([\d.]+)px/.exec(this.font)?.[1]);
      (this.canvas as Watched).written?.push({ text, x, y: baseline - font / 3, font });
      fillText.call(this, text, x, baseline);
    };
  });
}

/** The tiles whose numbers are in view after the next frame, in reading order. */
export function paintedTiles(page: Page): Promise<Painted[]> {
  return page.locator("#board canvas").evaluate(async (canvas: Watched) => {
    await new Promise(requestAnimationFrame);
    const frame = canvas.getBoundingClientRect();
    const pixels = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data;
    const written = canvas.written ?? [];
    // Names are written in the same order as the numbers of their tiles.
    const names = written.filter(({ text }) => /^[A-Z]+$/.test(text));
    return written
      .filter(({ text }) => /^\d+$/.test(text))
      .map((number, index) => ({ ...number, name: names[index]?.text }))
      .filter(({ x, y, font }) => x > 0 && x < frame.width && y > font && y < frame.height)
      .map(({ text, name, x, y, font }) => {
        const index =
          Math.floor((y - 0.65 * font) * devicePixelRatio) * canvas.width + Math.floor(x * devicePixelRatio);
        return {
          tile: Number(text),
          name,
          font,
          x: frame.x + x,
          y: frame.y + y,
          colour: String(pixels?.slice(4 * index, 4 * index + 3)),
        };
      });
  });
}
