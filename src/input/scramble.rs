//! A board that is given as the moves that make it from its goal.

use super::{
    error::{Cause, Error},
    goal::GoalSpec,
};
use crate::puzzle::{
    Board, Metric, Shape,
    notation::{self, Notation},
};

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
