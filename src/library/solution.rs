//! What a search gives.

use super::Direction;
use crate::puzzle;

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
        let moves = solution.moves().iter().map(|direction| direction.opposite().letter()).collect();
        Self { moves, lower_bound: solution.lower_bound() as usize, length: solution.length() as usize }
    }

    /// Whether no shorter solution exists.
    pub fn is_optimal(&self) -> bool {
        self.length == self.lower_bound
    }

    /// The moves, as values.
    pub fn directions(&self) -> Vec<Direction> {
        let direction = |letter| Direction::ALL.into_iter().find(|direction| direction.letter() == letter);
        self.moves.chars().filter_map(direction).collect()
    }
}
