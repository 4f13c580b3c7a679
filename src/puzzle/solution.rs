//! Moves that are known to solve a board.

use super::{Moves, Problem};

/// A solution that has been replayed on the board as it was sent, and a bound that fits it.
#[derive(Clone, Debug)]
pub struct Solution {
    moves: Moves,
    length: u32,
    lower_bound: u32,
}

impl Solution {
    /// `None` unless the moves take the board to its goal, in no fewer than `lower_bound`.
    pub fn replayed(problem: &Problem, moves: Moves, lower_bound: u32) -> Option<Self> {
        let length = problem.metric.length(&moves);
        let is_sound = problem.goal.is_met_by(&problem.board.after(moves.iter())?) && lower_bound <= length;
        is_sound.then_some(Self { moves, length, lower_bound })
    }

    /// What is left of a plan after some moves that may have strayed from it: undo those, and then follow it.
    pub fn resumed(problem: &Problem, plan: &Moves, played: &Moves) -> Option<Self> {
        Self::replayed(problem, Moves::cancelled(played.undoing().chain(plan.iter())), 0)
    }

    /// The shorter of this and another solution, with the higher of two bounds. `None` if they do not fit the board.
    pub fn improved(&self, problem: &Problem, other: Moves, lower_bound: u32) -> Option<Self> {
        let moves = if problem.metric.length(&other) < self.length { other } else { self.moves.clone() };
        Self::replayed(problem, moves, self.lower_bound.max(lower_bound))
    }

    /// Whether the board meets its goal before the last move.
    pub fn passes_through_goal(&self, problem: &Problem) -> bool {
        let mut board = problem.board.clone();
        self.moves.iter().any(|direction| {
            let is_met = problem.goal.is_met_by(&board);
            board.slide(direction);
            is_met
        })
    }

    pub fn moves(&self) -> &Moves {
        &self.moves
    }

    /// The length in the problem's metric.
    pub fn length(&self) -> u32 {
        self.length
    }

    pub fn lower_bound(&self) -> u32 {
        self.lower_bound
    }

    pub fn is_optimal(&self) -> bool {
        self.length == self.lower_bound
    }
}
