//! Hints that always lead to the goal.
//!
//! A fresh search after each move could find a different plan each time, and walk a player in
//! circles. So the client carries the last plan, and a new one replaces it only if it is shorter.

use std::sync::Arc;

use super::{
    admission::Admission,
    engine::Engine,
    error::Error,
    offload::{Work, cost},
    request::{Answer, Quality, Request},
    solve::REPLAY_PER_MOVE,
};
use crate::{
    platform::Instant,
    puzzle::{Direction, Moves, Problem, Solution},
};

/// The passes over a solution that choosing a plan takes: one to count it, and one to replay it.
pub(super) const PASSES_TO_CHOOSE: usize = 2;

pub struct HintRequest {
    pub problem: Arc<Problem>,
    /// What is left of the last plan.
    pub old_plan: Option<Solution>,
    pub quality: Quality,
    pub deadline: Instant,
    pub admission: Admission,
}

impl HintRequest {
    /// Solves this board or one beside it, by the request's deadline.
    pub(super) async fn solve(
        &self,
        engine: &Engine,
        problem: Arc<Problem>,
        quality: Quality,
        plan: Option<Moves>,
    ) -> Result<Answer, Error> {
        engine.solve(Request::new(problem, quality, self.deadline, self.admission.clone()).with_plan(plan))?.await
    }

    pub(super) fn old_moves(&self) -> Option<Moves> {
        self.old_plan.as_ref().map(|solution| solution.moves().clone())
    }

    /// The shortest of the old plan, a new solution and some others, with the new one's bound. The old plan wins a tie.
    pub(super) fn choose(&self, new: &Solution, others: impl IntoIterator<Item = Moves>) -> Option<Solution> {
        let length = |moves: &Moves| self.problem.metric.length(moves);
        let old = self.old_moves().filter(|moves| length(moves) <= new.length());
        let shorter = others.into_iter().filter(|moves| length(moves) < new.length());
        match old.into_iter().chain(shorter).min_by_key(length) {
            Some(shortest) => Solution::replayed(&self.problem, shortest, new.lower_bound()),
            None => Some(new.clone()),
        }
    }
}

/// The new plan, whose first move is the hint.
pub async fn hint(engine: &Engine, request: HintRequest) -> Result<Answer, Error> {
    let answer = request.solve(engine, request.problem.clone(), request.quality, request.old_moves()).await?;
    if request.old_plan.is_none() {
        return Ok(answer);
    }
    let copying = cost(PASSES_TO_CHOOSE * answer.solution.moves().len(), REPLAY_PER_MOVE);
    let choose = move || Some(Answer { solution: request.choose(&answer.solution, [])?, ..answer });
    engine.offload().run(Work::Admitted, copying, choose).await?.ok_or(Error::Internal("a solution failed its replay"))
}

/// A move and then a plan, which may be long.
pub(super) async fn prefixed(engine: &Engine, first: Direction, plan: Moves) -> Result<Moves, Error> {
    engine.offload().run(Work::Admitted, cost(plan.len(), REPLAY_PER_MOVE), move || plan.preceded_by(first)).await
}
