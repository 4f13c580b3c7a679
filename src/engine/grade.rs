//! Grades a game: bounds the distance of every position in it, to find the moves that led away.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    admission::Admission,
    engine::Engine,
    error::Error,
    hint::prefixed,
    request::{Answer, Quality, Request},
};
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
    fn is_mistake(&self, at: usize) -> Option<bool> {
        let (before, after) = (self.0[at - 1], self.0[at]);
        (after.0 > before.1 || after.1 <= before.0).then_some(after.0 > before.1)
    }

    /// Whether searching a position could decide a move.
    fn is_open(&self, at: usize) -> bool {
        let mut moves = [at, at + 1].into_iter().filter(|number| (1..self.0.len()).contains(number));
        self.0[at].0 < self.0[at].1 && moves.any(|number| self.is_mistake(number).is_none())
    }
}

/// Takes legal moves, which `solved` says reach the goal.
pub async fn grade(
    engine: &Engine,
    problem: Arc<Problem>,
    moves: &Moves,
    solved: bool,
    deadline: Instant,
) -> Result<Grade, Error> {
    let (shared, admission) = (&engine.shared, Admission::Held(engine.shared.admit()?));
    // Gives a position one of so many equal parts of the time that is left.
    let solve = async |problem: Arc<Problem>, plan: Option<Moves>, parts: usize| {
        let now = shared.clock.now();
        let share = deadline.min(now + (deadline.saturating_duration_since(now) / parts as u32).max(LEAST_SHARE));
        engine.solve(Request::new(problem, Quality::Best, share, admission.clone()).with_plan(plan))?.await
    };
    let played = solved.then(|| Moves::cancelled(moves.iter()));
    let mut best = solve(problem.clone(), played, if moves.is_empty() { 1 } else { 2 }).await?;
    let mut distances = Distances(vec![(0, u32::MAX); moves.len() + 1]);
    distances.learn(0, best.solution.lower_bound(), best.solution.length());
    if solved {
        distances.learn(moves.len(), 0, 0);
    }

    // Each pass shares what time is left among the open positions; easy ones leave theirs to the next.
    let open_from = |distances: &Distances, at| (at..=moves.len()).filter(|&at| distances.is_open(at)).count();
    while open_from(&distances, 0) > 0 && !shared.is_past(deadline) {
        let (mut here, mut plan) = (problem.clone(), best.solution.moves().clone());
        for at in (0..=moves.len()).take_while(|_| !shared.is_past(deadline)) {
            if distances.is_open(at) {
                let answer = solve(here.clone(), Some(plan), open_from(&distances, at)).await?;
                distances.learn(at, answer.solution.lower_bound(), answer.solution.length());
                plan = answer.solution.moves().clone();
                let nodes = best.nodes + answer.nodes;
                let better = at == 0 && answer.solution.lower_bound() >= best.solution.lower_bound();
                best = Answer { nodes, ..if better { answer } else { best } };
            }
            if let Some(direction) = moves.get(at) {
                here = Arc::new(here.after(direction));
                plan = prefixed(engine, direction.opposite(), plan).await?;
            }
            tokio::task::yield_now().await;
        }
    }
    let mistakes = (1..=moves.len()).filter(|&number| distances.is_mistake(number) == Some(true)).collect();
    Ok(Grade { best, mistakes })
}
