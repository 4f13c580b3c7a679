//! From any text to the few ASCII characters that the grammar knows.

use std::{borrow::Cow, iter};

use itertools::Itertools;

/// Ends every line with `\n` and folds look-alikes. The text gets no longer, and keeps its columns.
pub fn normalise(text: &str) -> Cow<'_, str> {
    // With no early exit, many bytes are tested at once.
    if !text.bytes().fold(false, |found, byte| found | matches!(byte, b'\r' | 0 | 0x1A | 0x80..)) {
        return Cow::Borrowed(text);
    }
    let padded = iter::once(' ').chain(text.chars()).chain([' ']).tuple_windows();
    let folded = padded.filter_map(|(before, character, after)| match character {
        '\r' if after == '\n' => None,
        // A sign that was lost in decoding is a cell if it stands alone, and otherwise a space.
        '\u{FFFD}' if [before, after].iter().all(|c| c.is_ascii() && !c.is_ascii_alphanumeric()) => Some('_'),
        '\u{FFFD}' => Some(' '),
        _ => fold(character),
    });
    Cow::Owned(folded.collect())
}

/// The ASCII character that one stands for, itself if there is none, and nothing if it is invisible.
fn fold(character: char) -> Option<char> {
    let shifted = |from: char, to: u8| char::from(to + (character as u32 - from as u32) as u8);
    Some(match character {
        '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => '\n',
        '\0' | '\u{1A}' => return None,
        _ if character.is_ascii() => character,
        _ if character.is_whitespace() => ' ',
        '\u{FEFF}' | '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2069}' => {
            return None;
        }
        '‘' | '’' | '“' | '”' | '„' | '＂' => '\'',
        '！'..='～' => shifted('！', b'!'),
        // Arabic, Persian and Devanagari digits.
        '\u{660}'..='\u{669}' => shifted('\u{660}', b'0'),
        '\u{6F0}'..='\u{6F9}' => shifted('\u{6F0}', b'0'),
        '\u{966}'..='\u{96F}' => shifted('\u{966}', b'0'),
        '、' | '\u{60C}' => ',',
        '×' | '✕' => 'x',
        _ if "·•∙⋅・□■▢☐⬜⬛█░␣∅".contains(character) => '_',
        '│' | '┃' | '║' | '┆' | '┇' | '┊' | '┋' | '╎' | '╏' | '¦' => '|',
        '─' | '━' | '═' | '−' | '\u{2010}'..='\u{2015}' => '-',
        // The corners and crossings of box drawing.
        '\u{2500}'..='\u{257F}' => '+',
        _ => character,
    })
}
