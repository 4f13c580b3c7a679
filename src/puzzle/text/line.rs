//! What one line is: cells, perhaps after a label, or something to pass over.

use itertools::Itertools;

use super::word::{Mark, Word, words};
use crate::puzzle::Shape;

pub(super) const OPENING: [char; 3] = ['[', '(', '{'];
pub(super) const CLOSING: [char; 3] = [']', ')', '}'];

/// What spreadsheets put in a cell that has no value. As comments, these would hide the rest of their row.
const FAILED_FORMULAS: [&str; 7] = ["#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"];
/// The cells of the smallest board that has two rows and two columns.
pub const FEWEST_CELLS: usize = 4;
/// A word with this many digits is no figure in a title, since it may be a whole board.
const BOARD_DIGITS: usize = 7;
/// The most labels that one line is searched for.
const MAX_LABELS: usize = 8;

/// A line up to its comment, which starts at `#`, or at a `//` that is not between cells.
pub fn uncommented(line: &str, hash_is_blank: bool) -> &str {
    let bytes = line.as_bytes();
    let places = |sign: char| line.match_indices(sign).map(|(at, _)| at);
    let is_formula = |at: usize| FAILED_FORMULAS.iter().any(|failed| line[at..].starts_with(failed));
    let hash = places('#').find(|&at| !hash_is_blank && !is_formula(at));
    let slashes =
        places('/').find(|&at| bytes.get(at + 1) == Some(&b'/') && (at == 0 || bytes[at - 1].is_ascii_whitespace()));
    &line[..hash.into_iter().chain(slashes).min().unwrap_or(line.len())]
}

/// A line up to a figure in brackets at its end, as in `1 2/0 3 (1 move)`.
pub(super) fn without_figure(line: &str) -> &str {
    let Some((before, inside)) = line.trim_end().strip_suffix(')').and_then(|line| line.rsplit_once(" (")) else {
        return line;
    };
    let is_figure = inside.split_once(' ').is_some_and(|(number, _)| number.parse::<u32>().is_ok()) && is_title(inside);
    if is_figure && !before.trim().is_empty() && !is_title(line) { before } else { line }
}

/// Whether a line's first `#` could be the blank: there is no other, and no letter follows.
pub(super) fn hash_may_be_blank(line: &str) -> bool {
    line.split_once('#').is_some_and(|(_, rest)| !rest.contains(|c: char| c == '#' || c.is_alphabetic()))
}

pub fn has_hash_that_may_be_blank(text: &str) -> bool {
    text.contains('#') && text.lines().any(hash_may_be_blank)
}

/// Whether a line is only a stroke, such as `-----` or `+--+--+`, or the `[,1] [,2]` that R prints above a matrix.
pub fn is_rule(line: &str) -> bool {
    let is_stroke = |byte: &u8| b"-=+_*~".contains(byte);
    let is_drawn = line.bytes().all(|byte| is_stroke(&byte) || b"|: \t".contains(&byte))
        && line.bytes().filter(is_stroke).count() > usize::from(!line.contains('+')) + usize::from(!line.contains('|'))
        && !is_blank_in_box(line);
    let is_column_number = |(word, number): (&str, usize)| word == format!("[,{number}]");
    is_drawn || (line.trim_start().starts_with("[,1]") && line.split_whitespace().zip(1..).all(is_column_number))
}

/// A line without what begins a row of R's matrices, `[1,]`, or an item of YAML or Markdown, as in `- [1, 2]`.
pub(super) fn without_row_mark(line: &str) -> &str {
    let numbered = line.trim_start().strip_prefix('[').and_then(|rest| rest.split_once(",] "));
    let row = numbered.filter(|(number, _)| number.parse::<u32>().is_ok()).map(|(_, row)| row);
    let item = || line.trim_start().strip_prefix("- ").filter(|item| item.starts_with(['[', '`']));
    row.or_else(item).unwrap_or(line)
}

/// Whether a line is the blank of a board that is drawn as one column, as in `|   |` or `| __ |`.
pub(super) fn is_blank_in_box(line: &str) -> bool {
    inside_box(line).is_some_and(|inside| inside.len() <= " 1000 ".len() && matches!(inside.trim(), "" | "__" | "--"))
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
/// A title is dropped, so neither a board nor a row with a mistake in it may pass for one. It has at least as many
/// words as numbers, and never four numbers together. A date is a word, and a year or a time of day is neither.
pub fn is_title(line: &str) -> bool {
    let mut prose = 0;
    let mut slips = 0;
    let mut numbers = 0;
    let mut run = 0;
    for part in line.split(|c: char| c.is_whitespace() || ",;|".contains(c)).filter(|part| !is_time(part)) {
        if is_date(part) {
            prose += 1;
            run = 0;
            continue;
        }
        for word in words(part) {
            let tiles = tiles_in(word);
            numbers += tiles;
            run = if tiles > 0 || word.mark.is_blank() { run + tiles.max(1) } else { 0 };
            if run >= FEWEST_CELLS && numbers > 0 {
                return false;
            } else if word.mark == Mark::Other && tiles == 0 {
                *if could_be_a_slip(word.text) { &mut slips } else { &mut prose } += 1;
            }
        }
    }
    let opens_list = line.matches(OPENING).count() > line.matches(CLOSING).count();
    !opens_list && prose + slips > 0 && numbers <= prose
}

/// How many tiles a word could stand for, if it is mostly digits and not a size, a year or a name like `t12`.
pub fn tiles_in(Word { text, .. }: Word) -> usize {
    match text.bytes().filter(u8::is_ascii_digit).count() {
        digits if digits * 2 <= text.len() || text.parse::<Shape>().is_ok() || is_year(text) => 0,
        digits @ BOARD_DIGITS.. => digits,
        _ => usize::from(!text.starts_with(char::is_alphabetic)),
    }
}

/// Whether a word may have been meant as a tile.
fn could_be_a_slip(word: &str) -> bool {
    const NAMES: [&str; 10] = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
    word.len() == 1 || NAMES.iter().any(|name| name.eq_ignore_ascii_case(word))
}

fn is_year(word: &str) -> bool {
    word.len() == 4 && word.parse().is_ok_and(|year: u16| (1900..2100).contains(&year))
}

/// `2031-02-01` or `1.2.2031`, perhaps in brackets or with a `T` and a time after it.
fn is_date(word: &str) -> bool {
    let date = word.split('T').next().unwrap_or(word).trim_matches(|c: char| !c.is_alphanumeric());
    let is_short = |part: &str| part.len() <= 2 && part.parse::<u8>().is_ok();
    let parts = date.split(['-', '/', '.']).collect_array();
    parts.is_some_and(|[a, b, c]| is_short(b) && ((is_year(a) && is_short(c)) || (is_short(a) && is_year(c))))
}

/// `9:30` or `10:30:00`.
fn is_time(word: &str) -> bool {
    let is_two_digits = |part: &str| part.len() == 2 && part.parse::<u8>().is_ok();
    word.split_once(':').is_some_and(|(hours, rest)| {
        hours.len() <= 2 && hours.parse::<u8>().is_ok() && rest.splitn(2, ':').all(is_two_digits)
    })
}

/// The same as a log has it, perhaps with a fraction and a zone: `10:30:00,123` or `10:30:00.5+01:00`.
fn is_logged_time(word: &str) -> bool {
    let time = word.split(['Z', '+']).next().unwrap_or(word);
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    match (time.split_once('.'), time.split_once(',')) {
        (Some((time, fraction)), _) => is_time(time) && is_digits(fraction),
        // Any other digits after a comma are the next cell of a table.
        (_, Some((time, milliseconds))) => is_time(time) && is_digits(milliseconds) && milliseconds.len() == 3,
        _ => is_time(time),
    }
}

/// A line without the date, and any time, that it begins with.
pub fn without_timestamp(line: &str) -> &str {
    let (stamp, rest) = line.split_once(' ').unwrap_or((line, ""));
    let is_time = |word: &str| is_logged_time(word.trim_end_matches(']'));
    match stamp.split_once('T') {
        _ if !is_date(stamp) => line,
        Some((_, time)) => {
            if is_time(time) {
                rest
            } else {
                line
            }
        }
        None => Some(rest.split_once(' ').unwrap_or((rest, "")))
            .filter(|(time, _)| is_time(time))
            .map_or(rest, |(_, rest)| rest),
    }
}

/// Where what a log puts before its message ends: a timestamp, and tags such as `[INFO]`.
pub(super) fn log_prefix_end(line: &str) -> usize {
    let is_tag = |tag: &str| is_title(tag) || (!tag.is_empty() && without_timestamp(tag).is_empty());
    let mut rest = if line.starts_with('[') { line } else { without_timestamp(line) };
    while let Some((tag, after)) = rest.strip_prefix('[').and_then(|rest| rest.split_once("] "))
        && is_tag(tag)
    {
        rest = after;
    }
    line.len() - rest.len()
}

/// The parts of a line that each begin with a label, as in `start = [..], goal = [..]`.
pub(super) fn labelled_parts(line: &str) -> impl Iterator<Item = &str> {
    let mut from = 0;
    let starts = line.match_indices([':', '=']).take(MAX_LABELS).filter_map(move |(sign, _)| {
        let name = line[..sign].trim_end_matches(|c: char| c.is_alphabetic() || " _.".contains(c)).len();
        let follows_board = name > from && words(&line[from..name]).map(tiles_in).sum::<usize>() >= FEWEST_CELLS;
        let has_name = words(&line[name..sign]).any(|word| word.mark == Mark::Other);
        (follows_board && has_name).then(|| from = name).map(|()| name)
    });
    [0].into_iter().chain(starts).chain([line.len()]).tuple_windows().map(|(start, end)| &line[start..end])
}

/// Where the signs of a line's label end, if it has any: `4x3:`, `12:`, `Puzzle 3:` or `Input: int b[3][3] =`.
pub(super) fn sign_end(line: &str) -> Option<usize> {
    let first = words(line).next()?;
    let mut signs = line.match_indices([':', '=']).take(MAX_LABELS);
    let (at, sign) = signs.next()?;
    let numbers = |end: usize| words(&line[..end]).filter(|word| word.mark.is_number()).take(FEWEST_CELLS).count();
    let is_label = match first.mark {
        Mark::Number(_) => line[..at].parse::<Shape>().is_ok() || (numbers(at) <= 1 && !line[at + 1..].contains(':')),
        Mark::Blank | Mark::Wildcard if sign == ":" => false,
        _ => numbers(at) < FEWEST_CELLS,
    };
    let assignment = signs.find(|&(at, sign)| sign == "=" && numbers(at) < FEWEST_CELLS);
    is_label.then(|| assignment.map_or(at, |(at, _)| at) + 1)
}

/// Where the number of a line ends, if something sets it apart from the cells: `12)`, `12.` or the `12` of `12,"[`.
pub(super) fn number_end(line: &str) -> Option<usize> {
    let rest = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
    let end = line.len() - rest.len();
    let is_before_list = rest.trim_start_matches([' ', '\t', ',', ';', '|', '"']).starts_with(OPENING);
    // NumPy prints every tile with a full stop.
    let has_mark = rest.starts_with(") ") || (rest.starts_with(". ") && !rest[1..].contains('.'));
    let is_number = line[..end].trim().parse::<u64>().is_ok() && words(rest).nth(1).is_some();
    (is_number && (has_mark || is_before_list)).then_some(end + usize::from(has_mark))
}

/// Where the words that a text begins with end: a name as in `Warm up 1 2 0 3`, a size, or code such as `np.array`.
pub(super) fn words_end(text: &str) -> Option<usize> {
    let is_call = |word: &Word| text[word.end()..].starts_with(OPENING);
    let is_name = |word: &Word| match word.mark {
        Mark::Other => word.text.starts_with(char::is_alphabetic) && !could_be_a_slip(word.text),
        mark => !mark.is_number() && !mark.is_blank() && is_call(word),
    };
    let is_size = |word: &Word| word.text.parse::<Shape>().is_ok() && words(text).nth(FEWEST_CELLS - 1).is_some();
    let end = words(text).take_while(|word| is_name(word) || is_size(word)).last()?.end();
    // A bracket before the words would be lost with them.
    let is_balanced = text[..end].matches(OPENING).count() == text[..end].matches(CLOSING).count();
    is_balanced.then_some(end)
}
