/** What the page keeps in the browser. Where storage is blocked or full, it lasts only until a reload. */

type Area = "sessionStorage" | "localStorage";

export function load(area: Area, key: string): string | undefined {
  return attempt(() => window[area].getItem(key)) ?? undefined;
}

export function keys(area: Area): string[] {
  return attempt(() => Object.keys(window[area])) ?? [];
}

/** Says whether the value was stored. */
export function store(area: Area, key: string, value: string): boolean {
  try {
    window[area].setItem(key, value);
    return true;
  } catch (error) {
    console.warn(`${key} was not saved.`, error);
    return false;
  }
}

export function remove(area: Area, key: string): void {
  attempt(() => window[area].removeItem(key));
}

function attempt<T>(access: () => T): T | undefined {
  try {
    return access();
  } catch {
    return undefined;
  }
}
