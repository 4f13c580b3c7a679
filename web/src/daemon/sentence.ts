import { Code, ConnectError } from "@connectrpc/connect";

/** What a person calls each request field that the page can get wrong. */
const FIELDS: Partial<Record<string, string>> = {
  board: "board",
  goal: "goal",
  width: "size",
  height: "size",
  min_distance: "distance",
  max_distance: "distance",
};

/** A failure in words for the person at the page. */
export function sentence(error: unknown): string {
  const { code, rawMessage, cause } = ConnectError.from(error);
  // This is how `fetch` reports every failure of the network.
  if (error instanceof ConnectError && cause instanceof TypeError) {
    return "The daemon cannot be reached. Check that it is running, then try again.";
  }
  if (code === Code.Unauthenticated) return "This daemon needs a token.";

  // The daemon begins a refusal with the field's path, such as "board.text: ".
  const [, field = "", reason = ""] = /^(\w+)[\w.]*: (.*)$/s.exec(rawMessage) ?? [];
  const subject = code === Code.InvalidArgument ? FIELDS[field] : undefined;
  const text = subject ? `That ${subject} cannot be used: ${reason}` : rawMessage || `the call failed (${Code[code]})`;
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");
}
