/** Something that a person gave and that cannot be used, such as a board or a goal. */
export class BadInput extends Error {
  constructor(
    subject: string,
    readonly reason: string,
  ) {
    super(`That ${subject} cannot be used: ${reason}`);
  }
}
