//! A hint that also says how good every legal move is.

use std::sync::Arc;

use futures_util::{FutureExt, future};

use super::{
    admission::Admission,
    engine::Engine,
    error::Error,
    hint::{HintRequest, PASSES_TO_CHOOSE, prefixed},
    offload::{Work, cost},
    request::{Answer, Quality},
    solve::REPLAY_PER_MOVE,
};
use crate::puzzle::{Move, Solution};

/// The passes over a solution that each rated move adds: to go through it, to come back from it, and to replay that.
const PASSES_PER_RATING: usize = 3;

pub struct RatedHint {
    pub answer: Answer,
    /// Each legal move, and the best solution after it.
    pub rated: Vec<(Move, Solution)>,
}

pub async fn rated_hint(engine: &Engine, mut request: HintRequest) -> Result<RatedHint, Error> {
    request.admission = Admission::Held(engine.shared.admit()?);
    let HintRequest { problem, quality, .. } = &request;
    // The plan that the others start from must come first, and costs no time if there is an old one.
    let first = request.solve(engine, problem.clone(), Quality::First, request.old_moves()).await?.solution;
    let rate = async |made: Move| {
        let back = prefixed(engine, made.blank_direction.opposite(), first.moves().clone()).await?;
        match request.solve(engine, Arc::new(problem.after([made.blank_direction])), *quality, Some(back)).await {
            // Its bounds are those of another board.
            Err(Error::Unproven(_)) => Err(Error::RatingUnfinished),
            result => Ok((made, result?)),
        }
    };
    let own = request.solve(engine, problem.clone(), *quality, Some(first.moves().clone()));
    // If time runs out for both, the error to give is the one with the board's own bounds.
    let (answer, rated) =
        future::try_join(own, future::try_join_all(problem.board.legal_moves().map(rate)).map(Ok)).await?;
    let rated = rated?;

    let nodes = answer.nodes + rated.iter().map(|(_, after)| after.nodes).sum::<u64>();
    let passes = PASSES_TO_CHOOSE + PASSES_PER_RATING * rated.len();
    let copying = cost(passes * answer.solution.moves().len(), REPLAY_PER_MOVE);
    let choose = move || {
        let through = rated.iter().map(|(made, after)| after.solution.moves().preceded_by(made.blank_direction));
        let solution = request.choose(&answer.solution, through)?;
        // The searches ran apart, but no move changes the distance by more than one.
        let reconcile = |(made, after): (Move, Answer)| {
            let back = solution.moves().preceded_by(made.blank_direction.opposite());
            let problem = request.problem.after([made.blank_direction]);
            Some((made, after.solution.improved(&problem, back, solution.lower_bound().saturating_sub(1))?))
        };
        let rated = rated.into_iter().map(reconcile).collect::<Option<_>>()?;
        Some(RatedHint { answer: Answer { solution, nodes, ..answer }, rated })
    };
    engine.offload().run(Work::Admitted, copying, choose).await?.ok_or(Error::Internal("a solution failed its replay"))
}
