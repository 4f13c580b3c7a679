//! From bytes to text, and from text to the few ASCII characters that later steps know.

use std::borrow::Cow;

use super::{Cause, TextError};

/// Decodes UTF-8, or UTF-16 in either byte order, with or without a byte-order mark.
///
/// Anything else is taken as Windows-1252. That may garble a title, but digits and separators are
/// the same in every legacy code page.
pub fn decode(bytes: &[u8]) -> Result<String, TextError> {
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        _ if bytes.contains(&0) => {
            let little = familiar_units(bytes, u16::from_le_bytes) >= familiar_units(bytes, u16::from_be_bytes);
            utf16(bytes, if little { u16::from_le_bytes } else { u16::from_be_bytes })?
        }
        _ => {
            let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
            str::from_utf8(bytes).map_or_else(|_| bytes.iter().copied().map(legacy).collect(), str::to_owned)
        }
    };
    if text.contains('\0') { Err(Cause::NotText.into()) } else { Ok(text) }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Cause> {
    let (pairs, []) = bytes.as_chunks() else { return Err(Cause::NotText) };
    char::decode_utf16(pairs.iter().copied().map(unit)).map(|decoded| decoded.or(Err(Cause::NotText))).collect()
}

/// How many characters would be ASCII, or stand for it, in a byte order.
fn familiar_units(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> usize {
    let characters = bytes.as_chunks().0.iter().filter_map(|&pair| char::from_u32(unit(pair).into()));
    characters.filter_map(fold).filter(char::is_ascii).count()
}

/// Latin-1, and those additions of Windows-1252 that can be part of a board.
fn legacy(byte: u8) -> char {
    match byte {
        0x85 => '…',
        0x91..=0x94 => '\'',
        0x95 => '•',
        0x96 | 0x97 => '-',
        _ => byte.into(),
    }
}

/// Ends every line with `\n` and folds look-alikes. The text gets no longer, and keeps its columns.
pub(super) fn normalise(text: &str) -> Cow<'_, str> {
    // DOS ends a file with Ctrl-Z.
    let text = text.trim_end_matches('\u{1A}');
    if text.is_ascii() && !text.contains('\r') {
        return Cow::Borrowed(text);
    }
    let mut folded = String::with_capacity(text.len());
    for part in text.split("\r\n") {
        folded.extend(part.chars().filter_map(fold));
        folded.push('\n');
    }
    folded.pop();
    Cow::Owned(folded)
}

/// The ASCII character that one stands for, itself if there is none, and nothing if it is invisible.
fn fold(character: char) -> Option<char> {
    let shifted = |from: char, to: u8| char::from(to + (character as u32 - from as u32) as u8);
    Some(match character {
        '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => '\n',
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
        '·' | '•' | '∙' | '⋅' | '・' | '□' | '■' | '▢' | '☐' | '⬜' | '⬛' | '█' | '░' | '␣' | '∅' => {
            '_'
        }
        '│' | '┃' | '║' | '┆' | '┇' | '┊' | '┋' | '╎' | '╏' | '¦' => '|',
        '─' | '━' | '═' | '−' | '\u{2010}'..='\u{2015}' => '-',
        // The corners and crossings of box drawing.
        '\u{2500}'..='\u{257F}' => '+',
        _ => character,
    })
}
