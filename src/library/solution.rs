//! What a search gives.

use super::Direction;
use crate::puzzle::{
    self,
    notation::{self, Notation},
};

/// A solution, and what is proven about it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution {
    /// A letter for each tile moved, saying where it goes: `U`, `D`, `L` or `R`.
    pub moves: String,
    /// No solution is shorter than this.
    pub lower_bound: usize,
    /// The number of moves, as the puzzle's metric counts them.
    pub length: usize,
}

impl Solution {
    pub(super) fn of(solution: &puzzle::Solution) -> Self {
        let moves = notation::write_directions(Notation::TileDirection, solution.moves(), usize::MAX);
        let moves = moves.expect("there is no limit");
        Self { moves, lower_bound: solution.lower_bound() as usize, length: solution.length() as usize }
    }

    /// Whether no shorter solution exists.
    pub fn is_optimal(&self) -> bool {
        self.length == self.lower_bound
    }

    /// The moves, as values.
    pub fn directions(&self) -> Vec<Direction> {
        let directions = self.moves.bytes().filter_map(puzzle::Direction::from_letter);
        directions.map(|of_tile| Direction::from_blank(of_tile.opposite())).collect()
    }
}
