//! From moves to text.

use itertools::Itertools;

use super::Notation;
use crate::puzzle::{Board, Moves};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the moves take more than {max_bytes} bytes as text")]
pub struct TooLong {
    pub max_bytes: usize,
}

/// Writes moves that are legal from `start`, giving up as soon as the text passes `max_bytes`.
pub fn write(notation: Notation, start: &Board, moves: &Moves, max_bytes: usize) -> Result<String, TooLong> {
    if !notation.names_tiles() {
        return write_directions(notation, moves, max_bytes);
    }
    let mut board = start.clone();
    let mut text = String::new();
    for (at, made) in moves.iter().map_while(|way| board.slide(way)).enumerate() {
        if notation == Notation::Clicks && moves.get(at + 1) == Some(made.blank_direction) {
            continue;
        }
        if !text.is_empty() {
            text.push(' ');
        }
        push_number(&mut text, made.tile as usize);
        fit(text.len(), max_bytes)?;
    }
    Ok(text)
}

/// The same with no board. Panics if the notation names tiles.
pub fn write_directions(notation: Notation, moves: &Moves, max_bytes: usize) -> Result<String, TooLong> {
    let letters = moves.iter().map(|way| notation.orient(way).letter());
    let mut text = String::new();
    match notation {
        #[cfg(any(test, feature = "service"))]
        Notation::None => {}
        Notation::TileDirection | Notation::BlankDirection => {
            fit(moves.len(), max_bytes)?;
            text.extend(letters);
        }
        Notation::TileRuns => {
            for (count, letter) in letters.dedup_with_count() {
                text.push(letter);
                if count > 1 {
                    push_number(&mut text, count);
                }
                fit(text.len(), max_bytes)?;
            }
        }
        Notation::TileNumbers | Notation::Clicks => panic!("tile numbers need a board"),
    }
    Ok(text)
}

fn fit(bytes: usize, max_bytes: usize) -> Result<(), TooLong> {
    if bytes <= max_bytes { Ok(()) } else { Err(TooLong { max_bytes }) }
}

/// Appends decimal digits without the formatting machinery, which would run millions of times.
fn push_number(text: &mut String, number: usize) {
    if number >= 10 {
        push_number(text, number / 10);
    }
    text.push(char::from(b'0' + (number % 10) as u8));
}
