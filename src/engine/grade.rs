//! Grades a game: bounds the distance of every position in it, to find the moves that led away.

use std::time::{Duration, Instant};

use super::{Answer, Engine, Error, Permit, offload};
use crate::puzzle::{Moves, Problem};

pub const MAX_GRADED_MOVES: usize = 10_000;

/// The least time worth giving to a position.
const LEAST_SHARE: Duration = Duration::from_millis(2);

pub struct Grade {
    pub best: Answer,
    /// The numbers, from 1, of the moves proven to lead away from the goal.
    pub mistakes: Vec<usize>,
}

/// The lower and upper bound of each position of a game.
struct Distances(Vec<(u32, u32)>);

impl Distances {
    /// Records an answer, and what follows for the others since a move changes the distance by one at most.
    fn learn(&mut self, at: usize, lower: u32, upper: u32) {
        for (other, bounds) in self.0.iter_mut().enumerate() {
            let apart = other.abs_diff(at) as u32;
            *bounds = (bounds.0.max(lower.saturating_sub(apart)), bounds.1.min(upper + apart));
        }
    }

    /// Whether the move into a position is a mistake, if that is known.
    fn verdict(&self, at: usize) -> Option<bool> {
        let (before, after) = (self.0[at - 1], self.0[at]);
        (after.0 > before.1 || after.1 <= before.0).then_some(after.0 > before.1)
    }

    /// Whether searching a position could decide a move.
    fn is_open(&self, at: usize) -> bool {
        let mut moves = [at, at + 1].into_iter().filter(|number| (1..self.0.len()).contains(number));
        self.0[at].0 < self.0[at].1 && moves.any(|number| self.verdict(number).is_none())
    }
}

impl Engine {
    /// Takes legal moves, which `solved` says reach the goal.
    pub async fn grade(
        &self,
        problem: &Problem,
        moves: &Moves,
        solved: bool,
        deadline: Instant,
        permit: &Permit,
    ) -> Result<Grade, Error> {
        let share = |parts: usize| {
            let now = Instant::now();
            deadline.min(now + (deadline.saturating_duration_since(now) / parts as u32).max(LEAST_SHARE))
        };
        let seed = solved.then(|| Moves::cancelled(moves.iter()));
        let mut best = self.best(problem, seed.as_ref(), share(if moves.is_empty() { 1 } else { 2 }), permit).await?;
        let mut distances = Distances(vec![(0, u32::MAX); moves.len() + 1]);
        distances.learn(0, best.solution.lower_bound(), best.solution.length());
        if solved {
            distances.learn(moves.len(), 0, 0);
        }

        // Each pass shares what time is left among the open positions; easy ones leave theirs to the next.
        let open_from = |distances: &Distances, at| (at..=moves.len()).filter(|&at| distances.is_open(at)).count();
        while open_from(&distances, 0) > 0 && !self.shared.is_past(deadline) {
            let (mut here, mut plan) = (problem.clone(), best.solution.moves().clone());
            for at in (0..=moves.len()).take_while(|_| !self.shared.is_past(deadline)) {
                if distances.is_open(at) {
                    let answer = self.best(&here, Some(&plan), share(open_from(&distances, at)), permit).await?;
                    distances.learn(at, answer.solution.lower_bound(), answer.solution.length());
                    plan = answer.solution.moves().clone();
                    let nodes = best.nodes + answer.nodes;
                    let better = at == 0 && answer.solution.lower_bound() >= best.solution.lower_bound();
                    best = Answer { nodes, ..if better { answer } else { best } };
                }
                if let Some(direction) = moves.get(at) {
                    here = here.after(direction);
                    plan =
                        offload(plan.len(), || Moves::cancelled([direction.opposite()].into_iter().chain(plan.iter())));
                }
                tokio::task::coop::consume_budget().await;
            }
        }
        let mistakes = (1..=moves.len()).filter(|&number| distances.verdict(number) == Some(true)).collect();
        Ok(Grade { best, mistakes })
    }
}
