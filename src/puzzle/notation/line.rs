//! Separates the moves of a line from what is written round them: a label before, and a comment after.

use itertools::Itertools;

use super::token;

const MAX_LABEL_BYTES: usize = 100;
/// The words of a label that marks one part of a list, as `Step 3:` does.
const PART_WORDS: [&str; 9] = ["step", "move", "action", "row", "column", "col", "stage", "phase", "part"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Label {
    /// `3.`, `Step 3:` or `row 1:`. The list goes on from the line before.
    Part,
    /// `Solution:` or `path =`. A list begins.
    List,
    /// `nodes: 181` or `time: 0.3 s`. One number follows, such as programs print beside their moves.
    Figure,
}

pub struct MovesLine<'a> {
    pub label: Option<Label>,
    pub body: &'a str,
    /// Where the body begins in the text.
    pub offset: usize,
}

/// The lines that have more than white space and a comment.
pub fn lines(text: &str) -> impl Iterator<Item = MovesLine<'_>> {
    let starts = text.split_inclusive(['\n', '\r']).scan(0, |next, line| {
        let offset = std::mem::replace(next, *next + line.len());
        Some((offset, without_comment(line).trim_end()))
    });
    starts.filter(|(_, line)| !line.is_empty()).map(|(offset, line)| {
        let (label, body) =
            numbered(line).or_else(|| labelled(line)).map_or((None, line), |(label, body)| (Some(label), body));
        MovesLine { label, body, offset: offset + line.len() - body.len() }
    })
}

/// A `#` before a digit is no comment: it numbers a move or a tile.
fn without_comment(line: &str) -> &str {
    let begins_comment = |&(at, sign): &(usize, &str)| {
        let next = line.as_bytes().get(at + 1);
        if sign == "/" { next == Some(&b'/') } else { !next.is_some_and(u8::is_ascii_digit) }
    };
    line.match_indices(['/', '#']).find(begins_comment).map_or(line, |(at, _)| &line[..at])
}

/// `3. Up` or `3) Up`.
fn numbered(line: &str) -> Option<(Label, &str)> {
    let line = line.trim_start();
    let (_, digits) = token::number(line);
    let body = line[digits..].strip_prefix(['.', ')'])?;
    (digits > 0 && body.starts_with(|next: char| next.is_whitespace() || next.is_alphabetic()))
        .then_some((Label::Part, body))
}

/// Whatever stands before the first `:` or `=`, unless that may hold moves.
fn labelled(line: &str) -> Option<(Label, &str)> {
    let end = line.bytes().take(MAX_LABEL_BYTES).position(|byte| byte == b':' || byte == b'=')?;
    let label = &line[..end];
    let body = &line[end + 1..];
    let words = label.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
    let is_number = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
    let is_tile = |word: &str| word.eq_ignore_ascii_case("tile");
    let is_part = |word: &str| is_number(word) || PART_WORDS.iter().any(|part| part.eq_ignore_ascii_case(word));
    let holds_moves = words.clone().any(token::is_moves)
        || words.clone().tuple_windows().any(|(word, next)| is_number(word) && is_number(next))
        || label.chars().any(|character| !character.is_ascii_alphabetic() && token::arrow(character).is_some());
    // `Direction::Up`, `=>` and `tile 7: left` are moves.
    if holds_moves || body.starts_with([':', '>']) {
        None
    } else if words.clone().all(is_part) {
        Some((Label::Part, body))
    } else if words.clone().all(|word| is_part(word) || is_tile(word)) {
        None
    } else {
        Some((if is_figure(body) { Label::Figure } else { Label::List }, body))
    }
}

/// Whether a text is one number, perhaps with a fraction and a unit.
fn is_figure(text: &str) -> bool {
    let text = text.trim().trim_end_matches(',');
    let unit = text.trim_start_matches(|character: char| character.is_ascii_digit() || character == '.');
    let word = unit.trim_start();
    unit.len() < text.len() && word.bytes().all(|byte| byte.is_ascii_alphabetic()) && !token::is_moves(word)
}
