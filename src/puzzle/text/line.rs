//! What one line is: cells, perhaps after a label, or something to pass over.

use itertools::Itertools;

use super::word::{Mark, Word, words};
use crate::puzzle::Shape;

pub(super) const OPENING: [char; 3] = ['[', '(', '{'];
pub(super) const CLOSING: [char; 3] = [']', ')', '}'];

/// What spreadsheets put in a cell that has no value. As comments, these would hide the rest of their row.
const FAILED_FORMULAS: [&str; 7] = ["#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"];

/// A line up to its comment, which starts at `#`, or at a `//` that is not between cells.
pub(super) fn uncommented(line: &str, hash_is_blank: bool) -> &str {
    let bytes = line.as_bytes();
    let opens_comment = |&at: &usize| match bytes[at] {
        b'#' => !hash_is_blank && !FAILED_FORMULAS.iter().any(|failed| line[at..].starts_with(failed)),
        b'/' => bytes.get(at + 1) == Some(&b'/') && (at == 0 || bytes[at - 1].is_ascii_whitespace()),
        _ => false,
    };
    &line[..(0..bytes.len()).find(opens_comment).unwrap_or(bytes.len())]
}

/// Whether a line's first `#` could be the blank: there is no other, and no letter follows.
pub(super) fn hash_may_be_blank(line: &str) -> bool {
    line.split_once('#').is_some_and(|(_, rest)| !rest.contains(|c: char| c == '#' || c.is_alphabetic()))
}

/// Whether a line is only a stroke, such as `-----` or `+--+--+`.
pub(super) fn is_rule(line: &str) -> bool {
    let is_stroke = |byte: &u8| b"-=+_*~".contains(byte);
    let strokes = line.bytes().filter(is_stroke).count();
    strokes > usize::from(!line.contains('+')) + usize::from(!line.contains('|'))
        && line.bytes().all(|byte| is_stroke(&byte) || b"|: \t".contains(&byte))
        && !is_blank_in_box(line)
}

/// Whether a line is the blank of a board that is drawn as one column, as in `|   |` or `| __ |`.
pub(super) fn is_blank_in_box(line: &str) -> bool {
    inside_box(line).is_some_and(|inside| inside.len() <= 6 && matches!(inside.trim(), "" | "__" | "--"))
}

/// What is between the sides of a box, if a line has them.
pub(super) fn inside_box(line: &str) -> Option<&str> {
    line.trim_ascii().strip_prefix('|')?.strip_suffix('|')
}

/// Whether each of a line's cells has brackets of its own, as in `[1][2][ ]`.
pub(super) fn has_bracketed_cells(line: &str) -> bool {
    let mut pairs = line.split(OPENING).skip(1);
    line.ends_with(']')
        && pairs.clone().count() >= words(line).count().max(2)
        && pairs.all(|pair| pair.contains(CLOSING))
}

/// Whether a line is prose.
///
/// A title is dropped, so a row with a mistake in it must not pass for one. Its words must be at
/// least as many as its numbers, apart from those of a date.
pub(super) fn is_title(line: &str) -> bool {
    let (mut prose, mut doubtful, mut numbers, mut run, mut longest_run) = (0, 0, 0, 0, 0);
    for word in words(line) {
        let tiles = tiles_in(word);
        run = if tiles > 0 || word.mark.is_blank() { run + tiles.max(1) } else { 0 };
        (numbers, longest_run) = (numbers + tiles, longest_run.max(run));
        if word.mark == Mark::Other && tiles == 0 {
            *if could_be_a_slip(word.text) { &mut doubtful } else { &mut prose } += 1;
        }
    }
    match prose {
        _ if line.matches(OPENING).count() > line.matches(CLOSING).count() => false,
        0 => doubtful > 0 && numbers == 0,
        _ if has_year(line) => numbers <= prose + 5 && longest_run <= 5,
        _ => numbers <= prose && longest_run < 4,
    }
}

/// How many tiles a word could stand for, if it is mostly digits and not a size, a date or a name like `t12`.
pub(super) fn tiles_in(Word { text, mark, .. }: Word) -> usize {
    let is_date = mark != Mark::Packed && has_year(text);
    match text.bytes().filter(u8::is_ascii_digit).count() {
        digits if digits * 2 <= text.len() || text.parse::<Shape>().is_ok() || is_date => 0,
        // This may be a whole board.
        digits @ 7.. => digits,
        _ => usize::from(!text.starts_with(char::is_alphabetic)),
    }
}

/// Whether a word has four digits or more, none of them twice, as a board or a row with a character for each tile has.
pub(super) fn may_be_packed_tiles(word: &str) -> bool {
    let digits = || word.bytes().filter(u8::is_ascii_digit);
    digits().count() >= 4 && digits().all_unique() && !has_year(word)
}

/// Whether a word may have been meant as a tile.
fn could_be_a_slip(word: &str) -> bool {
    const NAMES: [&str; 10] = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
    word.len() == 1 || NAMES.iter().any(|name| name.eq_ignore_ascii_case(word))
}

pub(super) fn has_year(text: &str) -> bool {
    let mut numbers = text.split(|c: char| !c.is_ascii_digit());
    numbers.any(|number| number.len() == 4 && (number.starts_with("19") || number.starts_with("20")))
}

/// Where a line's label ends, if it has one: `4x3:`, `12:`, `Puzzle 3:`, `int b[3][3] = `, `np.array` or `easy [`.
pub(super) fn label_end(line: &str) -> Option<usize> {
    let first = words(line).next()?;
    let sign = line.find([':', '=']).filter(|&at| {
        let numbers = words(&line[..at]).filter(|word| word.mark.is_number()).count();
        match first.mark {
            Mark::Number(_) => line[..at].parse::<Shape>().is_ok() || (numbers <= 1 && !line[at + 1..].contains(':')),
            Mark::Blank | Mark::Wildcard => false,
            _ => numbers < 4,
        }
    });
    let (after_sign, end) = (sign.map(|at| at + 1), |word: &Word| word.at + word.text.len());
    let next = words(line).find(|word| Some(word.at) >= after_sign).filter(|word| word.mark.tile().is_none());
    let gap: &[char] = if first.mark == Mark::Other { &[' '] } else { &[] };
    let is_call = |word: &Word| line[end(word)..].trim_start_matches(gap).starts_with(OPENING);
    let is_size = |word: &Word| word.text.parse::<Shape>().is_ok() && sign.is_none() && words(line).nth(3).is_some();
    next.filter(|word| is_call(word) || is_size(word)).as_ref().map(end).or(after_sign)
}
