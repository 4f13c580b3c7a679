import type { VNode } from "preact";
import type { Search } from "../state/search";
import * as words from "./words";

/** The plot's viewBox is this wide and high, and is stretched to fit. */
const SIDE = 100;

/** The two bounds against time, as steps with the gap between them shaded. With no gap there is no plot. */
export function Plot({ search: { samples, seconds: end } }: { search: Search }): VNode | null {
  const [first] = samples;
  if (!first || first.lower === first.upper) return null;
  const { lower: least, upper: most } = first;

  const point = (seconds: number, value: number) =>
    `${((SIDE * seconds) / end).toFixed(1)},${((SIDE * (most - value)) / (most - least)).toFixed(1)}`;
  const steps = (bound: "lower" | "upper") =>
    samples.flatMap((sample, index) => {
      const times = [index === 0 ? 0 : sample.seconds, samples[index + 1]?.seconds ?? end];
      return times.map((seconds) => point(seconds, sample[bound]));
    });
  const [lower, upper] = [steps("lower"), steps("upper")];

  return (
    <div class="chart">
      <div class="scale" aria-hidden="true">
        <span>{words.number(most)}</span>
        <span>{words.number(least)}</span>
      </div>
      <svg
        class="plot"
        viewBox={`0 0 ${SIDE} ${SIDE}`}
        preserveAspectRatio="none"
        role="img"
        aria-label="The bounds over time"
      >
        <path class="grid" d={`M0 0H${SIDE}M0 ${SIDE / 2}H${SIDE}M0 ${SIDE}H${SIDE}`} />
        <polygon class="gap" points={[...upper, ...[...lower].reverse()].join(" ")} />
        <polyline class="upper" points={upper.join(" ")} />
        <polyline class="lower" points={lower.join(" ")} />
      </svg>
    </div>
  );
}
