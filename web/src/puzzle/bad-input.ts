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

/** A move in a list that cannot be made on the board as the moves before it leave it. */
export class IllegalMove extends BadInput {
  constructor(number: number, reason: string, place: TextPlace) {
    super("move", reason, place);
    const line = place.line > 1 ? ` of line ${place.line}` : "";
    this.message = `Move ${number}, at character ${place.character}${line}, cannot be made: ${reason}`;
  }
}
