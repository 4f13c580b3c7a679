//! Grades a game: bounds the distance of every position in it, to find the moves that led away.

use std::{sync::Arc, time::Duration};

use super::{
    admission::Admission,
    engine::Engine,
    error::Error,
    hint::prefixed,
    offload::{Work, cost},
    request::{Answer, Quality, Request},
    solve::REPLAY_PER_MOVE,
};
use crate::{
    platform::Instant,
    puzzle::{Moves, Problem, Solution},
};

pub const MAX_GRADED_MOVES: usize = 10_000;

/// The least time worth giving to a position.
const LEAST_SHARE: Duration = Duration::from_millis(2);

pub struct Grade {
    pub best: Answer,
    /// The problem that the moves leave, and the best solution of that.
    pub remaining: (Arc<Problem>, Answer),
    /// The numbers, from 1, of the moves proven to lead away from the goal.
    pub mistakes: Vec<usize>,
    /// Whether all the other moves are proven not to.
    pub is_complete: bool,
}

/// The lower and upper bound of each position of a game.
struct Distances(Vec<(u32, u32)>);

impl Distances {
    /// Records an answer, and what follows for the others since a move changes the distance by one at most.
    fn learn(&mut self, at: usize, solution: &Solution) {
        let (lower, upper) = (solution.lower_bound(), solution.length());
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
        let now = shared.runtime.now();
        let share = deadline.min(now + (deadline.saturating_duration_since(now) / parts as u32).max(LEAST_SHARE));
        engine.solve(Request::new(problem, Quality::Best, share, admission.clone()).with_plan(plan))?.await
    };
    // The start and the end each get a share of the time first, and the positions between them the rest.
    let (played, last) = (solved.then(|| Moves::cancelled(moves.iter())), moves.len());
    let parts = if moves.is_empty() {
        1
    } else if solved {
        2
    } else {
        3
    };
    let mut best = solve(problem.clone(), played, parts).await?;
    let (end, copying) =
        (Arc::new(problem.after(moves.iter())), cost(last + best.solution.moves().len(), REPLAY_PER_MOVE));
    let mut remaining = best.clone();
    if last > 0 {
        let undone: Moves = moves.undoing().collect();
        let back = move || Moves::cancelled(undone.iter().chain(remaining.solution.moves().iter()));
        remaining = solve(end.clone(), Some(engine.offload().run(Work::Admitted, copying, back).await?), 2).await?;
    }
    let mut distances = Distances(vec![(0, u32::MAX); last + 1]);
    distances.learn(0, &best.solution);
    distances.learn(last, &remaining.solution);

    // Each pass shares what time is left among the open positions; easy ones leave theirs to the next.
    let open_from = |distances: &Distances, at| (at..=moves.len()).filter(|&at| distances.is_open(at)).count();
    while open_from(&distances, 0) > 0 && !shared.is_past(deadline) {
        let (mut here, mut plan) = (problem.clone(), best.solution.moves().clone());
        for at in (0..=moves.len()).take_while(|_| !shared.is_past(deadline)) {
            if distances.is_open(at) {
                let answer = solve(here.clone(), Some(plan), open_from(&distances, at)).await?;
                distances.learn(at, &answer.solution);
                plan = answer.solution.moves().clone();
                let nodes = best.nodes + answer.nodes;
                if at == 0 {
                    best = answer;
                } else if at == last && answer.solution.length() <= remaining.solution.length() {
                    remaining = answer;
                }
                best.nodes = nodes;
            }
            if let Some(direction) = moves.get(at) {
                here = Arc::new(here.after([direction]));
                plan = prefixed(engine, direction.opposite(), plan).await?;
            }
            shared.runtime.cooperate().await;
        }
    }
    let mistakes = (1..=last).filter(|&number| distances.is_mistake(number) == Some(true)).collect();
    let is_complete = (1..=last).all(|number| distances.is_mistake(number).is_some());

    // Each end gains from the other's solution, and from the bounds between them.
    let (moves, lower) = (moves.clone(), [distances.0[0].0, distances.0[last].0]);
    let reconcile = move || {
        let through = Moves::cancelled(moves.iter().chain(remaining.solution.moves().iter()));
        best.solution = best.solution.improved(&problem, through, lower[0])?;
        let back = Moves::cancelled(moves.undoing().chain(best.solution.moves().iter()));
        remaining.solution = remaining.solution.improved(&end, back, lower[1])?;
        Some(Grade { best, remaining: (end, remaining), mistakes, is_complete })
    };
    engine
        .offload()
        .run(Work::Admitted, 4 * copying, reconcile)
        .await?
        .ok_or(Error::Internal("a plan failed its replay"))
}
