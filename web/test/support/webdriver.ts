/** Debian's Firefox and WebKit. Playwright drives only builds of its own, so these go through WebDriver. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";
import { expect } from "@playwright/test";
import { Builder, type WebDriver } from "selenium-webdriver";
import { onPath } from "./programs";

export interface Engine {
  /** The programs that it needs on `PATH`. */
  readonly needs: readonly string[];
  /** Starts its driver, once a port is added. */
  readonly command: readonly [string, ...string[]];
  readonly capabilities: () => object;
}

export const ENGINES: Record<"Firefox" | "WebKit", Engine> = {
  Firefox: {
    needs: ["geckodriver", "firefox-esr"],
    command: ["geckodriver"],
    capabilities: () => ({
      browserName: "firefox",
      "moz:firefoxOptions": { binary: onPath("firefox-esr"), args: ["-headless"] },
    }),
  },
  WebKit: {
    needs: ["WebKitWebDriver", "xvfb-run"],
    command: ["xvfb-run", "--auto-servernum", "WebKitWebDriver"],
    capabilities: () => ({ browserName: "MiniBrowser" }),
  },
};

/** Runs `use` in a new browser. If that does not start on this machine, it gives the reason instead. */
export async function withBrowser(
  engine: Engine,
  use: (browser: WebDriver) => Promise<void>,
): Promise<string | undefined> {
  const port = await freePort();
  const [program, ...flags] = engine.command;
  // In a process group of its own, so that the browser and any display end with it.
  const driver = spawn(program, [...flags, `--port=${port}`], { stdio: "ignore", detached: true });
  await once(driver, "spawn");
  try {
    const browser = await connect(`http://127.0.0.1:${port}`, engine).catch(String);
    if (typeof browser === "string") return browser;
    await use(browser).finally(() => browser.quit());
    return undefined;
  } finally {
    if (driver.pid && driver.exitCode === null) process.kill(-driver.pid);
  }
}

async function connect(url: string, engine: Engine): Promise<WebDriver> {
  await expect(() => fetch(`${url}/status`)).toPass({ timeout: 20_000 });
  return new Builder().usingServer(url).withCapabilities(engine.capabilities()).build();
}

async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

export function helpers(browser: WebDriver) {
  const evaluate = (script: string) => expect.poll(() => browser.executeScript(`return ${script}`));
  const expectText = (id: string, text: string) => evaluate(`document.getElementById("${id}")?.textContent`).toBe(text);
  const keys = (...keys: string[]) =>
    browser
      .actions()
      .sendKeys(...keys)
      .perform();
  return { evaluate, expectText, keys };
}
