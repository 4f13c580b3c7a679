//! From moves to text.

use itertools::Itertools;

use super::{
    Notation,
    script::{Reach, runs_to},
};
use crate::puzzle::{Board, Click, Moves, decimal::push_number};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the moves take more than {max_bytes} bytes as text")]
pub struct TooLong {
    pub max_bytes: usize,
}

/// The least that a step must say to be read back. A number is enough unless several tiles have it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum StepForm {
    /// `7`
    Number,
    /// `7L`
    NumberAndDirection,
    /// `tile L2`, for a click whose number comes twice on that side of the blank.
    Run,
}

/// Writes moves that are legal from `start`, giving up as soon as the text passes `max_bytes`.
pub fn write(notation: Notation, start: &Board, moves: &Moves, max_bytes: usize) -> Result<String, TooLong> {
    if !notation.names_tiles() {
        return write_directions(notation, moves, max_bytes);
    }
    // A list is read only if all of its steps have a direction, or none has.
    let has_directions =
        start.labels().is_some() && steps(notation, start, moves).any(|(_, form)| form != StepForm::Number);
    let mut text = String::new();
    for (click, form) in steps(notation, start, moves) {
        if !text.is_empty() {
            text.push(' ');
        }
        let letter = notation.orient(click.blank_direction).letter();
        if form == StepForm::Run {
            text.push_str("tile ");
            push_run(&mut text, letter, click.count);
        } else {
            push_number(&mut text, click.tile as usize);
            text.extend(has_directions.then_some(letter));
        }
        fit(text.len(), max_bytes)?;
    }
    Ok(text)
}

/// The steps of a notation that names tiles: one for each move, or in clicks for each run.
fn steps(notation: Notation, start: &Board, moves: &Moves) -> impl Iterator<Item = (Click, StepForm)> {
    let reach = if notation == Notation::Clicks { Reach::Line } else { Reach::Beside };
    let runs = moves.iter().dedup_by_with_count(move |way, next| reach == Reach::Line && way == next);
    let mut board = start.clone();
    runs.map_while(move |(count, way)| {
        let click = board.clicks(way).nth(count - 1)?;
        let fits_one = |named| board.labels().is_none() || runs_to(&board, click.tile, named, reach).len() == 1;
        let form = if fits_one(None) {
            StepForm::Number
        } else if fits_one(Some(way)) {
            StepForm::NumberAndDirection
        } else {
            StepForm::Run
        };
        click.moves().for_each(|way| _ = board.slide(way));
        Some((click, form))
    })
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
            text = String::from_utf8(letters.map(|letter| letter as u8).collect()).expect("letters are ASCII");
        }
        Notation::TileRuns => {
            for (count, letter) in letters.dedup_with_count() {
                push_run(&mut text, letter, count);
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

fn push_run(text: &mut String, letter: char, count: usize) {
    text.push(letter);
    if count > 1 {
        push_number(text, count);
    }
}
