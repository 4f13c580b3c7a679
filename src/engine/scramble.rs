//! Deals boards: uniform ones, or ones at a proven distance.
//!
//! A candidate is accepted or rejected by its true distance alone. One that cannot be decided in
//! time ends the call rather than being passed over, or the boards would depend on the machine.

use std::{ops::RangeInclusive, sync::Arc, time::Duration};

use async_stream::try_stream;
use futures_util::Stream;

use super::{
    admission::Admission,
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
/// The same for one step of a candidate's walk.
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
    ScrambleRequest { goal, metric, seed, count, distances, distinct, deadline }: ScrambleRequest,
) -> Result<impl Stream<Item = Result<(Board, Option<u32>), Error>>, Error> {
    let admission = Admission::Held(engine.shared.admit()?);
    let shuffling = cost(goal.shape().cells(), SHUFFLE_PER_CELL);
    let late = |engine: &Engine| engine.shared.out_of_time(Error::ScrambleUnfinished);
    Ok(try_stream! {
        if let Some(distances) = distances {
            let walking = 4 * shuffling + cost(*distances.start() as usize, WALK_PER_MOVE);
            let sequence = if distinct { Candidates::distinct } else { Candidates::new };
            let (mut candidates, mut dealt) = (Box::new(sequence(seed, goal, metric, &distances)), 0);
            while dealt < count {
                if engine.shared.is_past(deadline) {
                    Err(late(&engine))?;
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
                let (min, max) = (*distances.start(), *distances.end());
                if lower > max || (min == max && problem.position.parity(metric).is_some_and(|parity| parity != min % 2)) {
                    continue;
                }
                let request = Request::new(problem.clone(), Quality::Optimal, deadline, admission.clone());
                match engine.solve(Request { plan, distances: distances.clone(), ..request })?.await {
                    Ok(answer) if distances.contains(&answer.solution.length()) => {
                        candidates.accept(&problem.board);
                        dealt += 1;
                        yield (problem.board.clone(), Some(answer.solution.length()));
                    }
                    Ok(_) => {}
                    Err(Error::Unproven(unproven)) => {
                        let is_ruled_out = unproven.lower_bound > max || unproven.best_length().is_some_and(|best| best < min);
                        if !is_ruled_out {
                            Err(late(&engine))?;
                        }
                    }
                    Err(error) => Err(error)?,
                }
            }
        } else {
            let (mut record, mut dealt) = (Dealt::new(&goal), 0);
            let (_permit, mut source) = (admission, Box::new((Random::new(seed), goal)));
            while dealt < count {
                if dealt > 0 && engine.shared.is_past(deadline) {
                    Err(late(&engine))?;
                }
                engine.runtime().cooperate().await;
                let shuffle = move || (source.0.uniform_for(&source.1), source);
                let (board, rest) = engine.offload().run(Work::Admitted, shuffling, shuffle).await?;
                source = rest;
                if !distinct || record.insert(&board) {
                    dealt += 1;
                    yield (board, None);
                }
            }
        }
    })
}
