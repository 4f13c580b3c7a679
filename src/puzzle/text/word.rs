//! Words: where they end, and what each could mean on a board.

use std::iter;

/// What a word is, as far as can be told without its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Number(u32),
    Blank,
    /// `?`, which in a goal may be any tile, and is otherwise the blank.
    Wildcard,
    /// One hexadecimal letter, by its value. `b` and `e` also serve as the blank.
    Letter(u32),
    /// No tile by itself, but perhaps one for each character: `12x` or `9abc`.
    Packed,
    Other,
}

impl Mark {
    pub fn of(word: &str) -> Self {
        const BLANKS: [&str; 12] =
            ["-1", "-1.0", "o", "null", "none", "nil", "nan", "na", "blank", "empty", "space", "gap"];
        if let Ok(number) = word.parse() {
            return Self::Number(number);
        }
        if let &[byte] = word.as_bytes()
            && let Some(mark) = Self::of_character(byte)
        {
            return mark;
        }
        let drawn = word.len() <= 4 && word.bytes().all(|byte| Self::of_character(byte).is_some_and(Self::is_blank));
        if drawn || BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(word)) {
            return Self::Blank;
        }
        match whole_number(word) {
            Some(number) => Self::Number(number),
            None if packed(word).is_some() && word.matches(['-', '.']).count() < 2 => Self::Packed,
            None => Self::Other,
        }
    }

    pub fn of_character(byte: u8) -> Option<Self> {
        match char::from(byte).to_digit(16) {
            Some(digit @ ..10) => Some(Self::Number(digit)),
            Some(letter) => Some(Self::Letter(letter)),
            None if byte == b'?' => Some(Self::Wildcard),
            None => matches!(byte, b'_' | b'.' | b'*' | b'-' | b'#' | b'x' | b'X').then_some(Self::Blank),
        }
    }

    pub fn is_blank(self) -> bool {
        matches!(self, Self::Blank | Self::Wildcard)
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Number(_))
    }

    /// The tile, or 0 for the blank.
    pub fn tile(self) -> Option<u32> {
        match self {
            Self::Number(tile) | Self::Letter(tile) => Some(tile),
            Self::Blank | Self::Wildcard => Some(0),
            Self::Packed | Self::Other => None,
        }
    }
}

/// A whole number as programs print one: `0x0c`, `12.0`, `12.`, `1.2e+01` or `1E+01`.
fn whole_number(word: &str) -> Option<u32> {
    if let Some(digits) = after_hex_prefix(word) {
        return u8::from_str_radix(digits, 16).ok().map(u32::from);
    }
    let number: f64 = word.contains(['.', '+']).then(|| word.parse().ok())??;
    (f64::from(number as u32) == number).then_some(number as u32)
}

fn after_hex_prefix(word: &str) -> Option<&str> {
    word.strip_prefix("0x").or_else(|| word.strip_prefix("0X"))
}

/// The most cells that one character each can tell apart.
pub(super) const MAX_PACKED: usize = 16;

/// The characters of a word that could have one for each cell.
fn packed(word: &str) -> Option<&str> {
    let characters = after_hex_prefix(word).unwrap_or(word);
    let fits = (2..=MAX_PACKED).contains(&characters.len());
    (fits && characters.bytes().all(|byte| Mark::of_character(byte).is_some())).then_some(characters)
}

/// The cells of such a word.
pub fn unpack(word: &str) -> Option<Vec<Mark>> {
    Some(packed(word)?.bytes().filter_map(Mark::of_character).collect())
}

/// A word, which is perhaps a cell, and its offset in a text.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub at: usize,
    pub text: &'a str,
    pub mark: Mark,
}

impl Word<'_> {
    pub fn end(&self) -> usize {
        self.at + self.text.len()
    }
}

pub fn words(text: &str) -> impl Iterator<Item = Word<'_>> + Clone {
    let word = move |part| Word { at: offset(part, text), text: part, mark: Mark::of(part) };
    let mut rest = text;
    let mut chain = None;
    iter::from_fn(move || {
        if let Some(part) = chain.as_mut().and_then(Iterator::next) {
            return Some(word(part));
        }
        let whole = word(take_word(&mut rest)?);
        if whole.mark.tile().is_some() {
            return Some(whole);
        }
        chain = chained(whole.text);
        Some(chain.as_mut().and_then(Iterator::next).map_or(whole, word))
    })
}

/// Takes a text's first word off it, with the separators before that.
fn take_word<'a>(text: &mut &'a str) -> Option<&'a str> {
    loop {
        let (word, rest) = text.split_at(text.find(separates).unwrap_or(text.len()));
        let mut characters = rest.chars();
        let separator = characters.next();
        // A `\n` that was typed out, as happens in a shell, is a separator of two characters.
        *text = rest.strip_prefix("\\n").unwrap_or(characters.as_str());
        if !word.is_empty() {
            return Some(word);
        }
        separator?;
    }
}

/// Where a part of a text begins in it.
fn offset(part: &str, text: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

fn separates(character: char) -> bool {
    let is_sign = matches!(character, ',' | ';' | '|' | ':' | '=' | '/' | '\\' | '"' | '\'' | '`');
    is_sign || matches!(character, '(' | ')' | '[' | ']' | '{' | '}') || character.is_whitespace()
}

/// The cells of a word like `8-1-2`, `8.1.2` or `6-3-x`.
///
/// There must be three or more, and short ones: `1234-5678` has a blank in it, and `2031-05-01` is a date.
fn chained(word: &str) -> Option<impl Iterator<Item = &str> + Clone> {
    let parts = word.split(if word.contains('-') { '-' } else { '.' });
    let is_short_number = |part: &str| (1..=3).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit());
    let mut others = parts.clone().filter(|part| !is_short_number(part));
    let is_blank = |part| matches!(Mark::of(part), Mark::Blank | Mark::Wildcard | Mark::Letter(0xB | 0xE));
    let are_cells = others.next().is_none_or(|part| !part.is_empty() && is_blank(part)) && others.next().is_none();
    (are_cells && parts.clone().count() >= 3).then_some(parts)
}
