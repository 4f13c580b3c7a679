import type { Credentials } from "../daemon/daemon";
import { button, element, form } from "./dom";

const STORAGE_KEY = "slided-token";

/** Asks for a token in a dialog, and keeps it for as long as the tab is open. */
export class TokenDialog implements Credentials {
  token = withStorage((storage) => storage.getItem(STORAGE_KEY) ?? undefined);
  readonly #dialog = element("token", HTMLDialogElement);
  readonly #field = element("token-text", HTMLInputElement);

  constructor() {
    button("token-close", () => this.#dialog.close());
    form("token-form", () => {
      const token = (this.token = this.#field.value.trim());
      withStorage((storage) => storage.setItem(STORAGE_KEY, token));
      this.#dialog.close("given");
    });
  }

  renew(): Promise<boolean> {
    const dialog = this.#dialog;
    if (!dialog.open) {
      element("token-complaint", HTMLElement).textContent = this.token ? "The daemon refused that token." : "";
      this.#field.value = dialog.returnValue = "";
      dialog.showModal();
    }
    return new Promise((resolve) => {
      dialog.addEventListener("close", () => resolve(dialog.returnValue === "given"), { once: true });
    });
  }
}

/** A browser that blocks storage throws, and the token then lasts only until a reload. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}
