//! Deals boards: uniform ones, or ones at a proven distance.
//!
//! A candidate is accepted or rejected by its true distance alone. One that cannot be decided in
//! time ends the call rather than being passed over, or the boards would depend on the machine.

use std::{ops::RangeInclusive, sync::Arc, time::Duration};

use async_stream::try_stream;
use futures_util::{Stream, StreamExt};

use super::{
    admission::{Admission, Permit},
    engine::Engine,
    error::Error,
    offload::{Work, cost},
    request::{Quality, Request},
};
use crate::{
    platform::Instant,
    puzzle::{
        Board, Goal, Metric,
        scramble::{Candidate, Candidates, Dealt, Random},
    },
    search::exact,
};

/// The nanoseconds that shuffling a board and testing its parity take for each cell.
const SHUFFLE_PER_CELL: u64 = 50;
/// The same for making a candidate and its lower bound, and for each step of its walk.
const CANDIDATE_PER_CELL: u64 = 200;
const WALK_PER_MOVE: u64 = 200;
/// The time to list the boards at a distance, or to find that they are too many.
const LISTING: Duration = Duration::from_millis(100);

pub struct ScrambleRequest {
    pub goal: Goal,
    pub metric: Metric,
    pub seed: u64,
    pub count: usize,
    /// With none, boards are uniform.
    pub distances: Option<RangeInclusive<u32>>,
    /// Whether no board may come twice. The stream then ends early if a distance has no more.
    pub distinct: bool,
    pub deadline: Instant,
}

/// The boards, each with its distance if one was asked for. A refusal comes before the stream.
pub fn scramble(
    engine: Arc<Engine>,
    mut request: ScrambleRequest,
) -> Result<impl Stream<Item = Result<(Board, Option<u32>), Error>>, Error> {
    let permit = engine.shared.admit()?;
    Ok(match request.distances.take() {
        Some(distances) => at_distances(engine, request, distances, permit).left_stream(),
        None => uniform(engine, request, permit).right_stream(),
    })
}

fn uniform(
    engine: Arc<Engine>,
    ScrambleRequest { goal, seed, count, distinct, deadline, .. }: ScrambleRequest,
    permit: Permit,
) -> impl Stream<Item = Result<(Board, Option<u32>), Error>> {
    let shuffling = cost(goal.shape().cells(), SHUFFLE_PER_CELL);
    let goal = Arc::new(goal);
    try_stream! {
        let _permit = permit;
        let mut seen = Dealt::new(&goal);
        let mut random = Box::new(Random::new(seed));
        let mut dealt = 0;
        while dealt < count {
            if dealt > 0 && engine.shared.is_past(deadline) {
                Err(engine.shared.out_of_time(Error::ScrambleUnfinished))?;
            }
            engine.runtime().cooperate().await;
            let goal = goal.clone();
            let shuffle = move || (random.uniform_for(&goal), random);
            let board;
            (board, random) = engine.offload().run(Work::Admitted, shuffling, shuffle).await?;
            if !distinct || seen.insert(&board) {
                dealt += 1;
                yield (board, None);
            }
        }
    }
}

fn at_distances(
    engine: Arc<Engine>,
    ScrambleRequest { goal, metric, seed, count, distinct, deadline, .. }: ScrambleRequest,
    distances: RangeInclusive<u32>,
    permit: Permit,
) -> impl Stream<Item = Result<(Board, Option<u32>), Error>> {
    let (min, max) = (*distances.start(), *distances.end());
    let walking = cost(goal.shape().cells(), CANDIDATE_PER_CELL) + cost(min as usize, WALK_PER_MOVE);
    let sequence = if distinct { Candidates::distinct } else { Candidates::new };
    try_stream! {
        let mut candidates = Box::new(sequence(seed, goal, metric, &distances));
        let mut dealt = 0;
        while dealt < count {
            if engine.shared.is_past(deadline) {
                Err(engine.shared.out_of_time(Error::ScrambleUnfinished))?;
            }
            engine.runtime().cooperate().await;
            let proposing = if candidates.is_due_a_listing() { LISTING } else { walking };
            let propose = move || {
                let candidate = candidates.propose();
                let lower = match &candidate {
                    Candidate::Board(problem, _) => exact::lower_bound(&problem.position, metric),
                    Candidate::Repeat | Candidate::NoneLeft => 0,
                };
                (candidate, lower, candidates)
            };
            let (candidate, lower, rest) = engine.offload().run(Work::Admitted, proposing, propose).await?;
            candidates = rest;
            let (problem, plan) = match candidate {
                Candidate::Board(problem, way_back) => (Arc::new(problem), way_back),
                Candidate::Repeat => continue,
                Candidate::NoneLeft => break,
            };
            let has_wrong_parity = min == max && problem.position.parity(metric).is_some_and(|parity| parity != min % 2);
            if lower > max || has_wrong_parity {
                continue;
            }
            let request = Request::new(problem.clone(), Quality::Optimal, deadline, Admission::Held(permit.clone()));
            if let Some(distance) = distance_within(&engine, Request { plan, distances: distances.clone(), ..request }).await? {
                candidates.accept(&problem.board);
                dealt += 1;
                yield (problem.board.clone(), Some(distance));
            }
        }
    }
}

/// A board's distance if that is among the request's, and `None` if it is proven not to be.
async fn distance_within(engine: &Engine, request: Request) -> Result<Option<u32>, Error> {
    let distances = request.distances.clone();
    match engine.solve(request)?.await {
        Ok(answer) => Ok(Some(answer.solution.length()).filter(|distance| distances.contains(distance))),
        Err(Error::Unproven(unproven)) => {
            let is_too_far = unproven.lower_bound > *distances.end();
            let is_too_near = unproven.best_length().is_some_and(|length| length < *distances.start());
            if is_too_far || is_too_near { Ok(None) } else { Err(engine.shared.out_of_time(Error::ScrambleUnfinished)) }
        }
        Err(error) => Err(error),
    }
}
