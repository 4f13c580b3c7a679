/** Failed calls, as errors whose messages are for the person at the page. */

import { Code, ConnectError } from "@connectrpc/connect";
import { ErrorInfoSchema } from "../generated/google/rpc/error_info_pb";
import { BadInput, type TextPlace } from "../puzzle/bad-input";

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

/** The service is gone, hung or cut off. */
export class Outage extends Error {}

/** What was asked for could not be proven within the call's time. */
export class TimeRanOut extends Error {}

export function isUnauthenticated(error: unknown): boolean {
  return error instanceof ConnectError && error.code === Code.Unauthenticated;
}

/** `outage` is what to say if the call did not get through. */
export function explain(error: unknown, outage: string): Error {
  const failure = ConnectError.from(error);
  const { code, rawMessage, cause } = failure;
  // `fetch` reports every failure of the network as a TypeError, and a proxy's 502 becomes Unavailable.
  if (cause instanceof TypeError || code === Code.Unavailable) return new Outage(outage);
  if (code === Code.Unauthenticated) return new Error("This daemon needs a token.");
  if (code === Code.PermissionDenied) {
    return new Error(`This page's calls are refused. Its daemon may need --allow-origin ${location.origin}`);
  }
  if (code === Code.DeadlineExceeded) return new TimeRanOut("The solver ran out of time.");

  // The service begins a refusal with the field's path, such as "board.text: ".
  const [, field = "", reason = ""] = /^(\w+)[\w.]*: (.*)$/s.exec(rawMessage) ?? [];
  if (field === "to_notation") return new BadInput("notation", "there are too many moves to write so");
  const subject = code === Code.InvalidArgument ? FIELDS[field] : undefined;
  if (subject) return new BadInput(subject, reason, placeOf(failure));
  return new Error(rawMessage || `The call failed (${Code[code]}).`);
}

/** Where a list of moves is wrong. */
function placeOf(failure: ConnectError): TextPlace | undefined {
  const { line, character } = failure.findDetails(ErrorInfoSchema)[0]?.metadata ?? {};
  return line && character ? { line: Number(line), character: Number(character) } : undefined;
}
