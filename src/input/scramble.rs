//! A board that is given as the moves that make it from its goal.

use super::{
    error::{Cause, Error},
    goal::GoalSpec,
};
use crate::puzzle::{
    Board, Metric, Shape,
    notation::{self, Notation, Played},
};

pub fn scrambled(goal: &GoalSpec, size: Option<Shape>, notation: Notation, text: &str) -> Result<Board, Error> {
    let goal = goal.resolve(size)?;
    let read = |notation| notation::read(notation, Metric::MultiTile, goal.board(), text);
    // Scrambles are given in letters even to those who want their solutions as tiles.
    let played = read(notation).or_else(|error| match error.is_direction_among_tiles() {
        true => read(Notation::TileDirection),
        false => Err(error),
    });
    let Played { moves, illegal } = played.map_err(Cause::Scramble)?;
    let board = goal.board().after(moves.iter()).filter(|_| !illegal);
    Ok(board.ok_or(Cause::IllegalScramble(moves.len() + 1))?)
}
