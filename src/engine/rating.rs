//! A hint that also says how good every legal move is.

use std::sync::Arc;

use futures_util::{FutureExt, future};

use super::{
    admission::Admission,
    engine::Engine,
    error::Error,
    hint::{HintRequest, PASSES_TO_CHOOSE},
    offload::{Work, cost},
    request::{Answer, Quality},
    solve::REPLAY_PER_MOVE,
};
use crate::puzzle::{Click, Direction, Moves, Problem, Solution};

/// The passes over a solution that each rated move adds: to go through it, to come back from it, and to replay that.
const PASSES_PER_RATING: usize = 3;
/// On a larger board, a click of several tiles is rated by the plan alone, unless a proof is asked for. There are up to
/// 198, and each search would replay a solution of millions of moves.
const MAX_CELLS_TO_SEARCH_CLICKS: usize = 400;

/// A legal move of the metric, and what is known of the distance after it.
pub struct Rating {
    pub click: Click,
    pub length: u32,
    pub lower_bound: u32,
}

pub struct RatedHint {
    pub answer: Answer,
    /// In the single-tile metric, these are the clicks of one tile.
    pub rated: Vec<Rating>,
}

/// The moves that take a click back, and then some from the board before it.
fn back_from(click: Click, moves: &Moves) -> Moves {
    Moves::cancelled(click.moves().map(Direction::opposite).chain(moves.iter()))
}

/// A click's rating by taking it back and following a solution, in the multi-tile metric.
fn rating_by_plan(problem: &Problem, solution: &Solution, click: Click) -> Rating {
    let length = match problem.board.first_click(solution.moves()) {
        Some(first) if first == click => solution.length() - 1,
        Some(first) if first.blank_direction.is_vertical() == click.blank_direction.is_vertical() => solution.length(),
        _ => solution.length() + 1,
    };
    Rating { click, length, lower_bound: solution.lower_bound().saturating_sub(1) }
}

pub async fn rated_hint(engine: &Engine, mut request: HintRequest) -> Result<RatedHint, Error> {
    request.admission = Admission::Held(engine.shared.admit()?);
    let HintRequest { problem, quality, .. } = &request;
    // The plan that the others start from must come first, and costs no time if there is an old one.
    let first = request.solve(engine, problem.clone(), Quality::First, request.old_moves()).await?.solution;
    let first = Arc::new(first);
    let longest = problem.metric.longest_run();
    let clicks = Direction::ALL.into_iter().flat_map(|way| problem.board.clicks(way).take(longest));
    let searches_all = problem.board.shape().cells() <= MAX_CELLS_TO_SEARCH_CLICKS || *quality == Quality::Optimal;
    let (searched, others): (Vec<_>, Vec<_>) = clicks.partition(|click| click.count == 1 || searches_all);
    let rate = async |click: Click| {
        let plan = first.clone();
        let copying = cost(plan.moves().len(), REPLAY_PER_MOVE);
        let back = engine.offload().run(Work::Admitted, copying, move || back_from(click, plan.moves())).await?;
        match request.solve(engine, Arc::new(problem.after(click.moves())), *quality, Some(back)).await {
            // Its bounds are those of another board.
            Err(Error::Unproven(_)) => Err(Error::RatingUnfinished),
            result => Ok((click, result?)),
        }
    };
    let own = request.solve(engine, problem.clone(), *quality, Some(first.moves().clone()));
    // If time runs out for both, the error to give is the one with the board's own bounds.
    let (answer, rated) = future::try_join(own, future::try_join_all(searched.into_iter().map(rate)).map(Ok)).await?;
    let rated = rated?;

    let nodes = answer.nodes + rated.iter().map(|(_, after)| after.nodes).sum::<u64>();
    let passes = PASSES_TO_CHOOSE + PASSES_PER_RATING * rated.len();
    let copying = cost(passes * answer.solution.moves().len(), REPLAY_PER_MOVE);
    let choose = move || {
        let through =
            rated.iter().map(|(click, after)| Moves::cancelled(click.moves().chain(after.solution.moves().iter())));
        let solution = request.choose(&answer.solution, through)?;
        // The searches ran apart, but no move changes the distance by more than one.
        let reconcile = |(click, after): (Click, Answer)| {
            let problem = request.problem.after(click.moves());
            let lower_bound = solution.lower_bound().saturating_sub(1);
            let best = after.solution.improved(&problem, back_from(click, solution.moves()), lower_bound)?;
            Some(Rating { click, length: best.length(), lower_bound: best.lower_bound() })
        };
        let mut rated: Vec<_> = rated.into_iter().map(reconcile).collect::<Option<_>>()?;
        rated.extend(others.into_iter().map(|click| rating_by_plan(&request.problem, &solution, click)));
        Some(RatedHint { answer: Answer { solution, nodes, ..answer }, rated })
    };
    engine.offload().run(Work::Admitted, copying, choose).await?.ok_or(Error::Internal("a solution failed its replay"))
}
