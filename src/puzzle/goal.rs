//! What a board must become.

use super::{Board, Layout, Position, Shape, Solvability, Symmetry, is_solvable};

/// The boards that count as solved. Today that is one board, in which every tile has its own cell.
///
/// Whatever depends on that is asked here, so that callers need not know what a goal is made of.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Goal(Board);

impl From<Board> for Goal {
    fn from(board: Board) -> Self {
        Self(board)
    }
}

impl Goal {
    pub fn of(layout: Layout, shape: Shape) -> Self {
        Self(layout.board(shape))
    }

    /// A board that meets the goal.
    pub fn board(&self) -> &Board {
        &self.0
    }

    pub fn shape(&self) -> Shape {
        self.0.shape()
    }

    pub fn is_met_by(&self, board: &Board) -> bool {
        *board == self.0
    }

    /// Whether a board of the same shape can reach the goal, in linear time.
    pub fn is_reachable_from(&self, board: &Board) -> bool {
        is_solvable(board, &self.0)
    }

    /// The same verdict, with its reason and a repair.
    pub fn solvability(&self, board: &Board) -> Solvability {
        Solvability::of(board, &self.0)
    }

    /// The sum of the tiles' distances from where the goal wants them.
    pub fn manhattan(&self, board: &Board) -> usize {
        board.manhattan(&self.0)
    }

    /// A board's position in the goal's canonical space, and the symmetry that maps moves in and out.
    pub fn canonical(&self, board: &Board) -> (Position, Symmetry) {
        Position::canonical(board, &self.0)
    }
}
