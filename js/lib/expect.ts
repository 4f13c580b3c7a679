/** Checks that a value has the type that a message needs. Nothing is coerced. `name` says where the value stood. */

export const INT32 = { least: -(2 ** 31), most: 2 ** 31 - 1 };

/** How many characters of a value an error quotes. */
const QUOTED = 40;

export function wrongType(name: string, value: unknown, wanted: string): TypeError {
  return new TypeError(`${name} must be ${wanted}, and is ${describe(value)}`);
}

export function outOfRange(name: string, value: unknown, wanted: string): RangeError {
  return new RangeError(`${name} must be ${wanted}, and is ${describe(value)}`);
}

function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > QUOTED ? `${value.slice(0, QUOTED)}…` : value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "a function";
  if (isArray(value)) return "an array";
  if (typeof value !== "object" || value === null) return String(value);
  return isRecord(value) ? "an object" : `of the type ${tagOf(value)}`;
}

function tagOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

/** Whether it is an array or a typed array. */
export function isArray(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
}

/** Whether it is an ordinary object, and so no array, map, promise or signal. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return tagOf(value) === "Object";
}

/** An object with none but the given keys. */
export function record(name: string, value: unknown, keys: readonly string[]): Record<string, unknown> {
  if (!isRecord(value)) throw wrongType(name, value, "an object");
  const unknown = Object.keys(value).find((key) => !keys.includes(key));
  if (unknown !== undefined) throw new TypeError(`${name} may have ${keys.join(", ")}, but not ${describe(unknown)}`);
  return value;
}

export function integer(name: string, value: unknown, { least, most } = INT32): number {
  if (typeof value !== "number") throw wrongType(name, value, "a number");
  if (!Number.isInteger(value)) throw outOfRange(name, value, "a whole number");
  if (value < least) throw outOfRange(name, value, `at least ${least}`);
  if (value > most) throw outOfRange(name, value, `at most ${most}`);
  return value;
}

/** An array of integers, which is given back as it is. */
export function integers(name: string, value: unknown, range = INT32): ArrayLike<number> {
  if (!isArray(value)) throw wrongType(name, value, "an array of numbers");
  for (let index = 0; index < value.length; index++) {
    const item = value[index];
    // There may be millions, so an item's name is made only for an error.
    const fits = typeof item === "number" && Number.isInteger(item) && item >= range.least && item <= range.most;
    if (!fits) integer(`${name}[${index}]`, item, range);
  }
  return value as ArrayLike<number>;
}

export function milliseconds(name: string, value: unknown): number {
  if (typeof value !== "number") throw wrongType(name, value, "a number");
  if (!(value >= 0)) throw outOfRange(name, value, "a number from 0 up");
  // The longest time that a Duration holds.
  return Math.min(value, 315_576_000_000_000);
}

export function string(name: string, value: unknown): string {
  if (typeof value !== "string") throw wrongType(name, value, "a string");
  return value;
}

export function boolean(name: string, value: unknown): boolean {
  if (typeof value !== "boolean") throw wrongType(name, value, "true or false");
  return value;
}

export function callback(name: string, value: unknown): void {
  if (value !== undefined && typeof value !== "function") throw wrongType(name, value, "a function");
}

export function signal(value: unknown): void {
  const isSignal = tagOf(value) === "AbortSignal";
  if (value !== undefined && !isSignal) throw wrongType("signal", value, "an AbortSignal");
}

/** The items of an iterable. A string is one value, and not a list of its letters. */
export function list<T>(name: string, value: Iterable<T>): T[] {
  const given: unknown = value;
  if (typeof given !== "object" || given === null || !(Symbol.iterator in given)) {
    throw wrongType(name, value, "an array or another iterable");
  }
  return Array.from(value);
}
