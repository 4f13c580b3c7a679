//! Hints that always lead to the goal.
//!
//! A fresh search after each move could find a different plan each time, and walk a player in
//! circles. So the client carries the last plan, and a new one replaces it only if it is shorter.

use std::sync::Arc;

use futures_util::{FutureExt, future};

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
    puzzle::{Direction, Move, Moves, Problem, Solution},
};

pub struct HintRequest {
    pub problem: Arc<Problem>,
    /// What is left of the last plan.
    pub old_plan: Option<Solution>,
    pub quality: Quality,
    pub rate_moves: bool,
    pub deadline: Instant,
    pub admission: Admission,
}

pub struct Hint {
    pub answer: Answer,
    /// Each legal move, and the best solution after it.
    pub rated: Vec<(Move, Solution)>,
}

pub async fn hint(engine: &Engine, request: HintRequest) -> Result<Hint, Error> {
    let HintRequest { problem, old_plan, quality, rate_moves, deadline, mut admission } = request;
    if rate_moves {
        admission = Admission::Held(engine.shared.admit()?);
    }
    let solve = async |problem: Arc<Problem>, quality, plan| {
        engine.solve(Request::new(problem, quality, deadline, admission.clone()).with_plan(plan))?.await
    };
    let mut plan = old_plan.as_ref().map(|solution| solution.moves().clone());
    let (answer, rated) = if rate_moves {
        // The plan that the others start from must come first, and costs no time if there is an old one.
        let first = solve(problem.clone(), Quality::First, plan.take()).await?.solution;
        let rate = async |made: Move| {
            let back = prefixed(engine, made.blank_direction.opposite(), first.moves().clone()).await?;
            match solve(Arc::new(problem.after([made.blank_direction])), quality, Some(back)).await {
                // Its bounds are those of another board.
                Err(Error::Unproven(_)) => Err(Error::RatingUnfinished),
                result => Ok((made, result?)),
            }
        };
        // If time runs out for both, the error to give is the one with the board's own bounds.
        let rated = future::try_join_all(problem.board.legal_moves().map(rate)).map(Ok);
        let (answer, rated) =
            future::try_join(solve(problem.clone(), quality, Some(first.moves().clone())), rated).await?;
        (answer, rated?)
    } else {
        (solve(problem.clone(), quality, plan).await?, Vec::new())
    };

    let nodes = answer.nodes + rated.iter().map(|(_, after)| after.nodes).sum::<u64>();
    let rated: Vec<_> = rated.into_iter().map(|(made, after)| (made, after.solution)).collect();
    if old_plan.is_none() && rated.is_empty() {
        return Ok(Hint { answer, rated });
    }
    // Choosing takes two passes over the solution, and three for each rated move.
    let copying = cost((2 + 3 * rated.len()) * answer.solution.moves().len(), REPLAY_PER_MOVE);
    let choose = move || {
        let through = rated.iter().map(|(made, after)| after.moves().preceded_by(made.blank_direction));
        let plans = old_plan.iter().chain([&answer.solution]).map(|solution| solution.moves().clone());
        // The first of the shortest wins, so the old plan is kept on a tie.
        let shortest = plans.chain(through).min_by_key(|moves| problem.metric.length(moves))?;
        let solution = Solution::replayed(&problem, shortest, answer.solution.lower_bound())?;
        // The searches ran apart, but no move changes the distance by more than one.
        let reconcile = |(made, after): (Move, Solution)| {
            let direction = made.blank_direction;
            let lower_bound = solution.lower_bound().saturating_sub(1);
            let back = solution.moves().preceded_by(direction.opposite());
            Some((made, after.improved(&problem.after([direction]), back, lower_bound)?))
        };
        let rated = rated.into_iter().map(reconcile).collect::<Option<_>>()?;
        Some(Hint { answer: Answer { solution, nodes, ..answer }, rated })
    };
    engine.offload().run(Work::Admitted, copying, choose).await?.ok_or(Error::Internal("a solution failed its replay"))
}

/// A move and then a plan, which may be long.
pub(super) async fn prefixed(engine: &Engine, first: Direction, plan: Moves) -> Result<Moves, Error> {
    engine.offload().run(Work::Admitted, cost(plan.len(), REPLAY_PER_MOVE), move || plan.preceded_by(first)).await
}
