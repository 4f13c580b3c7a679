import { useSignal } from "@preact/signals";

const CONFIRMATION_MS = 1500;

/** `copied` holds for a moment after each copy. A page that is not served securely has no clipboard, and is `refused`. */
export function useCopy(refused: () => void): { copied: boolean; copy: (text: string) => Promise<void> } {
  const copied = useSignal(false);
  const copy = async (text: string) => {
    try {
      await navigator.clipboard.writeText(text);
      copied.value = true;
      setTimeout(() => (copied.value = false), CONFIRMATION_MS);
    } catch {
      refused();
    }
  };
  return { copied: copied.value, copy };
}
