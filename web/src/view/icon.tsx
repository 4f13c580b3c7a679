import type { VNode } from "preact";

/** Paths to stroke, on a grid of 20 by 20. */
const ICONS = {
  mix: "M2 6h3l7 8h5M2 14h3l7-8h5M15 3l3 3-3 3m0 2 3 3-3 3",
  undo: "M7 3 3 7l4 4M3 7h9a5 5 0 0 1 0 10H8",
  hint: "M7.5 14v-1.5a5.5 5.5 0 1 1 5 0V14zM8 17.5h4",
  solve: "M11 2 4 11h6l-1 7 7-9h-6z",
  stop: "M5 5h10v10H5z",
  again: "M16 10a6 6 0 1 1-2-4.5l2 2M16 3v4.5h-4.5",
  review: "m2.5 5.5 2 2 3-4M11 6h6.5M3 12l4 4m0-4-4 4m8-2h6.5",
  goal: "M5 18V3m0 1h11l-3 3.5 3 3.5H5",
  "zoom-in": "M4 10h12M10 4v12",
  "zoom-out": "M4 10h12",
  fit: "M3 7V3h4m6 0h4v4m0 6v4h-4m-6 0H3v-4",
  previous: "m12.5 4-6 6 6 6",
  next: "m7.5 4 6 6-6 6",
  edit: "m3 17 1-4L14 3l3 3L7 16zM12 5l3 3",
  tick: "m3 11 5 5 9-11",
  swap: "M3 6h14l-3-3m3 11H3l3 3",
  play: "m6 4 10 6-10 6z",
  pause: "M6 4h1v12H6zm7 0h1v12h-1z",
  close: "m5 5 10 10m0-10L5 15",
};

export type IconName = keyof typeof ICONS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class={name} viewBox="0 0 20 20" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}
