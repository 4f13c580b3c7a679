import { signal } from "@preact/signals";
import type { Credentials } from "../service/connection";
import { load, store } from "./storage";

const KEY = "slided-token";

/** Asks for a token when a call is refused, and keeps it for as long as the tab is open. */
export class TokenPrompt implements Credentials {
  token = load("sessionStorage", KEY);
  readonly open = signal(false);
  #waiting: ((given: boolean) => void)[] = [];

  renew(): Promise<boolean> {
    this.open.value = true;
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  /** With no token, the calls that wait for one fail. */
  answer(token: string | undefined): void {
    if (token !== undefined) {
      this.token = token;
      store("sessionStorage", KEY, token);
    }
    this.open.value = false;
    for (const resolve of this.#waiting.splice(0)) resolve(token !== undefined);
  }
}
