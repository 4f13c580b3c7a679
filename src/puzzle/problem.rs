//! A board that is known to reach its goal.

use super::{Board, Direction, Layout, Metric, Position, Solvability, Symmetry, is_solvable};

/// A solvable board, its goal and a metric, with their canonical form.
#[derive(Clone, Debug)]
pub struct Problem {
    pub board: Board,
    pub goal: Board,
    pub metric: Metric,
    pub position: Position,
    pub symmetry: Symmetry,
}

/// Says why a board cannot reach its goal, and what would.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unsolvable(String);

impl Problem {
    /// Takes a board and goal of one shape, with sides up to [`Position::MAX_SIDE`].
    pub fn new(board: Board, goal: Board, metric: Metric) -> Result<Self, Unsolvable> {
        if !is_solvable(&board, &goal) {
            let advice = Solvability::of(&board, &goal).advice(&Layout::reachable(&board));
            return Err(Unsolvable(format!("The board cannot reach its goal. {advice}")));
        }
        let (position, symmetry) = Position::canonical(&board, &goal);
        Ok(Self { board, goal, metric, position, symmetry })
    }

    /// The problem that is left after a move. Panics if the move is illegal.
    pub fn after(&self, direction: Direction) -> Self {
        let board = self.board.after([direction]).expect("the move is legal");
        let (position, symmetry) = Position::canonical(&board, &self.goal);
        Self { board, goal: self.goal.clone(), metric: self.metric, position, symmetry }
    }
}
