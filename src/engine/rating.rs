//! A hint that also says how good every legal move is.

use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, future, stream};

use super::{
    admission::Admission,
    engine::Engine,
    error::Error,
    hint::{HintRequest, PASSES_TO_CHOOSE},
    offload::{Work, cost},
    request::{Answer, Quality},
    solve::REPLAY_PER_MOVE,
};
use crate::puzzle::{Click, Direction, Metric, Moves, Problem, Solution};

/// The passes over a solution that each rated move adds: to go through it, to come back from it, and to replay that.
const PASSES_PER_RATING: usize = 3;
/// On a larger board, a click of several tiles is rated by the plan alone, unless a proof is asked for. There are up to
/// 198 of them.
const MAX_CELLS_TO_SEARCH_CLICKS: usize = 400;
/// With a longer first solution, every move is rated so. The passes over it for each would outlast a short limit.
const MAX_MOVES_TO_SEARCH: usize = 100_000;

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

/// A move's rating by taking it back and following a solution.
fn rating_by_plan(problem: &Problem, solution: &Solution, click: Click) -> Rating {
    let is_along = |first: Click| first.blank_direction.is_vertical() == click.blank_direction.is_vertical();
    let length = match (problem.metric, problem.board.first_click(solution.moves())) {
        (Metric::SingleTile, Some(first)) if first.blank_direction == click.blank_direction => solution.length() - 1,
        (Metric::MultiTile, Some(first)) if first == click => solution.length() - 1,
        (Metric::MultiTile, Some(first)) if is_along(first) => solution.length(),
        _ => solution.length() + 1,
    };
    Rating { click, length, lower_bound: solution.lower_bound().saturating_sub(1) }
}

pub async fn rated_hint(engine: &Engine, mut request: HintRequest) -> Result<RatedHint, Error> {
    request.admission = Admission::Held(engine.shared.admit()?);
    let HintRequest { problem, quality, .. } = &request;
    // The others start from the board's own solution. If all need proofs, that one's leaves them little to search.
    let needs_proofs = *quality == Quality::Optimal;
    let first_quality = if needs_proofs { Quality::Optimal } else { Quality::First };
    let first = Arc::new(request.solve(engine, problem.clone(), first_quality, request.old_moves()).await?);

    let longest = problem.metric.longest_run();
    let clicks = Direction::ALL.into_iter().flat_map(|way| problem.board.clicks(way).take(longest));
    let is_short = first.solution.moves().len() <= MAX_MOVES_TO_SEARCH;
    let is_small = problem.board.shape().cells() <= MAX_CELLS_TO_SEARCH_CLICKS;
    let (searched, others): (Vec<_>, Vec<_>) =
        clicks.partition(|click| needs_proofs || (is_short && (is_small || click.count == 1)));

    let own = async {
        if first.solution.is_optimal() || *quality == Quality::First {
            return Ok(Answer::clone(&first));
        }
        request.solve(engine, problem.clone(), *quality, Some(first.solution.moves().clone())).await
    };
    let rate = async |click: Click| {
        let first = first.clone();
        let copying = cost(first.solution.moves().len(), REPLAY_PER_MOVE);
        let back = move || back_from(click, first.solution.moves());
        let back = engine.offload().run(Work::Admitted, copying, back).await?;
        match request.solve(engine, Arc::new(problem.after(click.moves())), *quality, Some(back)).await {
            // Its bounds are those of another board.
            Err(Error::Unproven(_)) => Err(Error::RatingUnfinished),
            result => Ok((click, result?)),
        }
    };
    // Searches that may last until the deadline must run together. Proofs take turns, and so delay other calls less.
    let at_once = if needs_proofs { engine.settings().workers } else { usize::MAX };
    let ratings: Vec<_> = searched.into_iter().map(rate).collect();
    let rated = stream::iter(ratings).buffered(at_once).try_collect::<Vec<_>>();
    let (answer, rated) = future::try_join(own, rated).await?;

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
