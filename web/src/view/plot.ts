/** The two bounds against time, as steps with the gap between them shaded. */

import type { Bounds } from "../daemon/messages";
import { element } from "./dom";
import * as words from "./words";

/** The plot's viewBox is this wide and high, and is stretched to fit. */
const SIDE = 100;

type Point = readonly [x: number, y: number];

export function drawPlot(history: readonly Bounds[]): void {
  const values = history.flatMap(({ lower, upper }) => [lower, upper ?? lower]);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const end = history.at(-1)?.seconds ?? 0;
  const x = (seconds: number) => (end > 0 ? (SIDE * seconds) / end : SIDE);
  const y = (value: number) => (most > least ? (SIDE * (most - value)) / (most - least) : SIDE / 2);

  // A report's value is drawn over the time that led up to it, so that the last one has a width too.
  const steps = (bound: "lower" | "upper") =>
    history.flatMap((bounds, index): Point[] => {
      const value = bounds[bound];
      if (value === undefined) return [];
      return [history[index - 1]?.seconds ?? 0, bounds.seconds].map((seconds) => [x(seconds), y(value)]);
    });
  const [lower, upper] = [steps("lower"), steps("upper")];

  element("plot-most", HTMLElement).textContent = most > least ? words.number(most) : "";
  element("plot-least", HTMLElement).textContent = most > least ? words.number(least) : "";
  trace("plot-lower", lower);
  trace("plot-upper", upper);
  trace("plot-gap", [...upper, ...lower.slice(lower.length - upper.length).reverse()]);
}

function trace(id: string, points: readonly Point[]): void {
  const text = points.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");
  element(id, SVGElement).setAttribute("points", text);
}
