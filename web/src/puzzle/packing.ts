/** Moves at seven to a character, so that a solution of 100x100 fits in the browser's storage. */

import type { Moves } from "./moves";

const LETTERS = "UDLR";
const PER_CHARACTER = 7;
/** Packed characters begin here: above the letters, and far enough below the surrogates. */
const FIRST_CODE = 0x100;

/** The last few moves, which do not fill a character, stay letters. */
export function pack(moves: Moves): string {
  const whole = moves.length - (moves.length % PER_CHARACTER);
  let packed = "";
  for (let start = 0; start < whole; start += PER_CHARACTER) {
    let code = 0;
    for (let index = start; index < start + PER_CHARACTER; index++)
      code = 4 * code + LETTERS.indexOf(moves.charAt(index));
    packed += String.fromCharCode(FIRST_CODE + code);
  }
  return packed + moves.slice(whole);
}

export function unpack(packed: string): Moves {
  return packed.replace(/[^UDLR]/g, (character) => {
    let moves = "";
    for (let code = character.charCodeAt(0) - FIRST_CODE; moves.length < PER_CHARACTER; code >>= 2) {
      moves = LETTERS.charAt(code & 3) + moves;
    }
    return moves;
  });
}
