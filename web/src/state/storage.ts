/** What the page keeps in the browser. Where storage is blocked or full, it lasts only until a reload. */

type Area = "sessionStorage" | "localStorage";

export function load(area: Area, key: string): string | undefined {
  try {
    return window[area].getItem(key) ?? undefined;
  } catch {
    return undefined;
  }
}

export function store(area: Area, key: string, value: string): void {
  try {
    window[area].setItem(key, value);
  } catch (error) {
    console.warn(`${key} was not saved.`, error);
  }
}
