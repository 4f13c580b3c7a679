/** Failed calls, as errors whose messages are for the person at the page. */

import { Code, ConnectError } from "@connectrpc/connect";
import { BadInput } from "../puzzle/bad-input";

/** What a person calls each request field that the page can get wrong. */
const FIELDS: Partial<Record<string, string>> = {
  board: "board",
  goal: "goal",
  moves: "list of moves",
  width: "size",
  height: "size",
  min_distance: "distance",
  max_distance: "distance",
};

/** The daemon is gone, hung or cut off. */
export class Outage extends Error {}

export function isUnauthenticated(error: unknown): boolean {
  return error instanceof ConnectError && error.code === Code.Unauthenticated;
}

export function explain(error: unknown): Error {
  const { code, rawMessage, cause } = ConnectError.from(error);
  // `fetch` reports every failure of the network as a TypeError, and a proxy's 502 becomes Unavailable.
  if (cause instanceof TypeError || code === Code.Unavailable) {
    return new Outage("The daemon does not answer. Check that it is running. You can still play.");
  }
  if (code === Code.Unauthenticated) return new Error("This daemon needs a token.");

  // The daemon begins a refusal with the field's path, such as "board.text: ".
  const [, field = "", reason = ""] = /^(\w+)[\w.]*: (.*)$/s.exec(rawMessage) ?? [];
  const subject = code === Code.InvalidArgument ? FIELDS[field] : undefined;
  return subject ? new BadInput(subject, reason) : new Error(rawMessage || `The call failed (${Code[code]}).`);
}
