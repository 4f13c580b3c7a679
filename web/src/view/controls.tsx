/** Buttons, fields and dialogs that show what they are given, and report what is done to them. */

import { useSignal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Icon, type IconName } from "./icon";

export interface ButtonProps {
  /** Without it, the button submits its form. */
  readonly press?: () => unknown;
  readonly children?: ComponentChildren;
  readonly icon?: IconName;
  /** The name of a button whose text, if it has any, does not say enough. */
  readonly label?: string;
  /** Its shortcuts, as `aria-keyshortcuts` writes them. */
  readonly keys?: string;
  /** Whether a key that is held down presses it again and again. */
  readonly repeats?: boolean;
  readonly disabled?: boolean;
  readonly pressed?: boolean;
  readonly look?: "primary" | "quiet";
}

export function Button({ press, children, icon, label, keys, repeats, disabled, pressed, look }: ButtonProps): VNode {
  return (
    <button
      type={press ? "button" : "submit"}
      class={look}
      title={label}
      aria-label={label}
      aria-keyshortcuts={keys}
      aria-pressed={pressed}
      // A button that is really disabled loses the focus.
      aria-disabled={disabled}
      data-repeats={repeats ? "" : undefined}
      onClick={disabled ? undefined : press}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export function Field({ label, children }: { label: string; children: ComponentChildren }): VNode {
  return (
    <label>
      <span>{label}</span>
      {children}
    </label>
  );
}

interface SelectProps<T> {
  readonly value: T;
  readonly choose: (value: T) => unknown;
  /** The options, whose values must be `T`s. */
  readonly children: ComponentChildren;
  readonly label?: string;
}

export function Select<T extends string>({ value, choose, children, label }: SelectProps<T>): VNode {
  const change = ({ currentTarget: select }: { currentTarget: HTMLSelectElement }) => {
    const chosen = select.value as T;
    // It shows the choice only once the model has taken it.
    select.value = value;
    choose(chosen);
  };
  return (
    <select value={value} aria-label={label} autocomplete="off" onChange={change}>
      {children}
    </select>
  );
}

export function options<T extends string | number>(values: readonly T[], label: (value: T) => string): VNode[] {
  return values.map((value) => (
    <option key={value} value={value}>
      {label(value)}
    </option>
  ));
}

/** Shows `value`, except while another is being typed. */
export function NumberInput(props: { value: number; max: number; commit: (value: number) => void }): VNode {
  const typed = useSignal<string | undefined>(undefined);
  return (
    <input
      type="number"
      min={1}
      max={props.max}
      autocomplete="off"
      value={typed.value ?? props.value}
      data-typed={typed.value === undefined ? undefined : ""}
      onInput={(event) => (typed.value = event.currentTarget.value)}
      onBlur={() => (typed.value = undefined)}
      onChange={(event) => {
        props.commit(event.currentTarget.valueAsNumber);
        typed.value = undefined;
      }}
    />
  );
}

interface CardProps {
  readonly id: string;
  readonly title: string;
  /** Goes beside the title. */
  readonly aside?: ComponentChildren;
  readonly children: ComponentChildren;
}

export function Card({ id, title, aside, children }: CardProps): VNode {
  return (
    <section id={id} class="card" aria-label={title}>
      <div class="heading">
        <h2>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

interface DialogProps {
  readonly title: string;
  /** The text of the button that submits it. */
  readonly action: string;
  /** Whether it is not yet ready to be submitted. */
  readonly disabled?: boolean;
  readonly submit: () => unknown;
  readonly close: () => void;
  /** Stays in view with the buttons, while the rest scrolls. */
  readonly notice?: ComponentChildren;
  readonly children: ComponentChildren;
}

/** A modal form, which is open for as long as it is rendered. Its text field starts with the focus. */
export function Dialog({ title, action, disabled, submit, close, notice, children }: DialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const contents = useRef<HTMLDivElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    const field = element?.querySelector<HTMLInputElement>("input, textarea:read-write");
    element?.showModal();
    field?.focus();
    field?.select();
    field?.scrollTo(0, 0);
    // A notice or an on-screen keyboard takes room from the contents, and must not hide the field in use.
    const observer = new ResizeObserver(() => element?.querySelector(":focus")?.scrollIntoView({ block: "nearest" }));
    if (contents.current) observer.observe(contents.current);
    return () => {
      observer.disconnect();
      element?.close();
    };
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={heading} onCancel={close}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (!disabled) submit();
        }}
        onKeyDown={(event) => {
          if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
        }}
      >
        <div ref={contents} class="contents">
          <h2 id={heading}>{title}</h2>
          {children}
        </div>
        {notice}
        <div class="row">
          <Button press={close}>Close</Button>
          <Button look="primary" disabled={disabled}>
            {action}
          </Button>
        </div>
      </form>
    </dialog>
  );
}
