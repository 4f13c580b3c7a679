//! A board that is given as the moves that make it from its goal.

use super::{
    error::{Cause, Error},
    goal::GoalSpec,
};
use crate::puzzle::{
    Board, Metric, Shape,
    notation::{self, Notation},
};

/// The lines by which a list of scrambles is known.
const LIST_LINES: usize = 32;

pub fn scrambled(goal: &GoalSpec, size: Option<Shape>, notation: Notation, text: &str) -> Result<Board, Error> {
    let goal = goal.resolve(size)?;
    let read = |notation| notation::read_legal(notation, Metric::MultiTile, goal.board(), text);
    // Scrambles are given in letters even to those who want their solutions as tiles.
    let moves = read(notation).or_else(|error| match error.is_direction_among_tiles() {
        true => read(Notation::TileDirection),
        false => Err(error),
    });
    Ok(goal.board().after(moves.map_err(Cause::Scramble)?.iter()).expect("the moves have been played"))
}

/// Whether a text begins with only lines of moves, perhaps with comments and below a header.
pub(super) fn is_list(text: &str) -> bool {
    let has_moves = |line: &str| notation::parse(Notation::TileDirection, line).ok().map(|script| !script.is_empty());
    let is_header = |line: &&str| has_moves(line).is_none() && !line.contains(char::is_numeric);
    let mut lines = text.lines().take(LIST_LINES).peekable();
    lines.next_if(is_header);
    lines.try_fold(false, |found, line| Some(has_moves(line)? || found)) == Some(true)
}
