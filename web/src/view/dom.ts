import { effect } from "@preact/signals-core";

/** The element of index.html with this id, which must be of this kind. */
export function element<E extends Element>(id: string, kind: new () => E): E {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`index.html has no ${kind.name} #${id}`);
  return found;
}

export function button(id: string, press: () => unknown): HTMLButtonElement {
  const found = element(id, HTMLButtonElement);
  found.addEventListener("click", press);
  return found;
}

export function form(id: string, submit: () => unknown): HTMLFormElement {
  const found = element(id, HTMLFormElement);
  found.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  return found;
}

/** Keeps an element's text up to date. Screen readers speak every write, so an equal text is not written. */
export function bindText(id: string, text: () => string): void {
  const found = element(id, Element);
  effect(() => {
    const next = text();
    if (found.textContent !== next) found.textContent = next;
  });
}

/** Keeps a boolean attribute up to date. */
export function bindFlag(target: Element, name: "hidden" | "disabled" | `data-${string}`, on: () => boolean): void {
  effect(() => void target.toggleAttribute(name, on()));
}

/** Whether keys pressed on this target belong to it rather than to the game. */
export function takesKeys(target: EventTarget | null): boolean {
  return (
    target instanceof Element && target.closest("input:not([type=range]), textarea, select, dialog[open]") !== null
  );
}
