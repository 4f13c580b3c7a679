/** A place in a text. Both count from 1. */
export interface TextPlace {
  readonly line: number;
  readonly character: number;
}

/** Something that a person gave and that cannot be used, such as a board or a goal. */
export class BadInput extends Error {
  constructor(
    subject: string,
    readonly reason: string,
    readonly place?: TextPlace,
  ) {
    super(`That ${subject} cannot be used: ${reason}`);
  }
}
