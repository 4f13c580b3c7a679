import type { Page } from "@playwright/test";

type Point = readonly [x: number, y: number];

export const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };
export const SMALL_PHONE = { width: 320, height: 568 };
export const PHONE_ON_ITS_SIDE = { width: 568, height: 320 };
/** What an on-screen keyboard leaves of those two. */
export const ABOVE_KEYBOARD = [
  { width: 320, height: 270 },
  { width: 568, height: 150 },
];

/** Touches the screen with one finger for each path, and drags them all from start to end. */
export async function drag(page: Page, ...paths: (readonly [Point, Point])[]): Promise<void> {
  const screen = await page.context().newCDPSession(page);
  const STEPS = 8;
  for (let step = 0; step <= STEPS; step++) {
    const along = (from: number, to: number) => from + ((to - from) * step) / STEPS;
    const touchPoints = paths.map(([[x0, y0], [x1, y1]], id) => ({ id, x: along(x0, x1), y: along(y0, y1) }));
    await screen.send("Input.dispatchTouchEvent", { type: step === 0 ? "touchStart" : "touchMove", touchPoints });
  }
  await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}
