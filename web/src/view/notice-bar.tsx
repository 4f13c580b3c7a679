import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { Wait } from "../state/notices";
import { useModel } from "./context";
import { Button } from "./controls";

/** A shorter wait is not worth a flicker. */
const PATIENCE_MS = 600;
const TICK_MS = 200;

/** A failure, a note, or what the page is waiting for. It takes room of its own, and so covers nothing. */
export function NoticeBar(): VNode | null {
  const { notices, token } = useModel();
  const notice = notices.current.value;
  const waits = notices.waits.value;
  const wait = waits.find(({ label }) => label) ?? waits[0];
  if (!notice) return wait && !token.open.value ? <Waiting wait={wait} /> : null;
  return (
    <div id="notice" class={notice.kind}>
      <p role="alert">{notice.text}</p>
      {notice.action && (
        <Button keys="Y" press={notice.action.run}>
          {notice.action.label}
        </Button>
      )}
      <Button icon="close" label="Dismiss" look="quiet" press={() => notices.clear()} />
    </div>
  );
}

function Waiting({ wait }: { wait: Wait }): VNode | null {
  const slow = useModel().connection.slow.value;
  const now = useSignal(0);
  useEffect(() => {
    const timer = setInterval(() => (now.value = performance.now()), TICK_MS);
    return () => clearInterval(timer);
  }, [now]);

  const waited = now.value - wait.since;
  if (!slow && (!wait.label || waited < PATIENCE_MS)) return null;
  return (
    <div id="notice" class="wait">
      <p role="status">{slow ? "The solver is slow to answer…" : `${wait.label ?? ""}…`}</p>
      {wait.seconds && !slow ? <progress max={wait.seconds} value={waited / 1000} aria-label="Time used" /> : null}
      <Button keys="Escape" press={wait.cancel}>
        Cancel
      </Button>
    </div>
  );
}
