const WHOLE = new Intl.NumberFormat("en");
const COMPACT = new Intl.NumberFormat("en", { notation: "compact" });

export function number(value: number): string {
  return WHOLE.format(value);
}

export function moves(count: number): string {
  return `${number(count)} ${count === 1 ? "move" : "moves"}`;
}

export function nodes(count: number): string {
  return `${COMPACT.format(count)} ${count === 1 ? "node" : "nodes"}`;
}

export function duration(seconds: number): string {
  return seconds < 1 ? `${Math.max(Math.round(seconds * 1000), 1)} ms` : `${seconds.toFixed(1)} s`;
}
