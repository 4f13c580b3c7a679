import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { useModel } from "./context";
import { Dialog, Field } from "./controls";

export function TokenDialog(): VNode {
  const prompt = useModel().token;
  const typed = useSignal("");
  return (
    <Dialog
      title="This daemon needs a token"
      action="Use this token"
      submit={() => prompt.answer(typed.value.trim())}
      close={() => prompt.answer(undefined)}
    >
      <Field label="Token, kept until you close this tab">
        <input
          type="password"
          pattern="\s*[!-~]+\s*"
          title="ASCII with no spaces"
          autocomplete="off"
          required
          onInput={(event) => (typed.value = event.currentTarget.value)}
        />
      </Field>
      {prompt.token && (
        <p class="bad" role="alert">
          The daemon refused that token.
        </p>
      )}
    </Dialog>
  );
}
