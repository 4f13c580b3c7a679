//! Words: where they end, and what each could mean on a board.

use crate::puzzle::Shape;

/// What a word is, as far as can be told without its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    Number(u32),
    Blank,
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
        let drawn = word.len() <= 4 && word.bytes().all(|byte| Self::of_character(byte) == Some(Self::Blank));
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
            None => matches!(byte, b'_' | b'.' | b'*' | b'-' | b'?' | b'#' | b'x' | b'X').then_some(Self::Blank),
        }
    }

    /// The tile, or 0 for the blank.
    pub fn tile(self) -> Option<u32> {
        match self {
            Self::Number(tile) | Self::Letter(tile) => Some(tile),
            Self::Blank => Some(0),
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
pub(super) fn packed(word: &str) -> Option<&str> {
    let characters = after_hex_prefix(word).unwrap_or(word);
    let fits = (2..=MAX_PACKED).contains(&characters.len());
    (fits && characters.bytes().all(|byte| Mark::of_character(byte).is_some())).then_some(characters)
}

/// The size that a word like `4x3` states.
pub(super) fn size(word: &str) -> Option<Shape> {
    word.parse().ok()
}

const SEPARATES: [bool; 256] = {
    let (separators, mut table, mut index) = (b" \t\n\x0b\x0c,;|:=/\\()[]{}\"'", [false; 256], 0);
    while index < separators.len() {
        table[separators[index] as usize] = true;
        index += 1;
    }
    table
};

/// The words of a text, with their offsets in it.
pub(super) fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        // A `\n` that was typed out, as happens in a shell, is a separator of two characters.
        let is_escape = |at: usize| bytes[at] == b'n' && at > 0 && bytes[at - 1] == b'\\';
        let start = (at..bytes.len()).find(|&at| !SEPARATES[usize::from(bytes[at])] && !is_escape(at))?;
        at = (start..bytes.len()).find(|&at| SEPARATES[usize::from(bytes[at])]).unwrap_or(bytes.len());
        Some((start, &text[start..at]))
    })
}

/// The numbers of a word like `8-1-2` or `8.1.2`, with their offsets in it.
///
/// There must be three or more, and short ones: `1234-5678` has a blank in it, and `2031-05-01` is a date.
pub(super) fn chained(word: &str) -> Option<impl Iterator<Item = (usize, &str)>> {
    let parts = word.split(if word.contains('-') { '-' } else { '.' });
    let is_short_number = |part: &str| (1..=3).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_chain = parts.clone().all(is_short_number) && parts.clone().count() >= 3;
    is_chain.then(|| parts.scan(0, |next, part| Some((std::mem::replace(next, *next + part.len() + 1), part))))
}
