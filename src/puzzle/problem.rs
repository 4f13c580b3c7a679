//! A board that is known to reach its goal.

use super::{Board, Direction, Goal, Layout, Metric, Position, Symmetry};

/// A solvable board, its goal and a metric, with their canonical form.
#[derive(Clone, Debug)]
pub struct Problem {
    pub board: Board,
    pub goal: Goal,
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
    pub fn new(board: Board, goal: Goal, metric: Metric) -> Result<Self, Unsolvable> {
        let Some((position, symmetry)) = goal.canonical(&board) else {
            let advice = goal.solvability(&board).advice(&Layout::reachable(&board));
            return Err(Unsolvable(format!("The board cannot reach its goal. {advice}")));
        };
        Ok(Self { board, goal, metric, position, symmetry })
    }

    /// The same, where an unsolvable board needs no explanation.
    pub fn if_solvable(board: Board, goal: &Goal, metric: Metric) -> Option<Self> {
        let (position, symmetry) = goal.canonical(&board)?;
        Some(Self { board, goal: goal.clone(), metric, position, symmetry })
    }

    /// The problem that is left after some moves of the blank. Panics if one is illegal.
    pub fn after(&self, moves: impl IntoIterator<Item = Direction>) -> Self {
        let board = self.board.after(moves).expect("the moves are legal");
        Self::if_solvable(board, &self.goal, self.metric).expect("moves can be undone")
    }
}
