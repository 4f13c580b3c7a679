//! Lists every solution of the optimal length and of some more, as fast as the client takes them.
//!
//! Each length is one iteration of the exact search, which finds every path to the goal within its bound.
//!
//! The search goes to the pool for a slice and comes back with what it found, so a client that
//! stops reading holds no worker. While no task is waiting there, it is split to have a unit of work for each worker.

use std::{pin::pin, sync::Arc};

use async_stream::try_stream;
use futures_util::{Stream, StreamExt, stream::FuturesUnordered};
use rustc_hash::FxHashSet;
use tokio::sync::oneshot;

use super::{
    admission::Admission,
    engine::Engine,
    error::Error,
    pool::{Account, Slice, Task},
    request::{Quality, Request},
    shared::Shared,
};
use crate::{
    platform::Instant,
    puzzle::{Moves, Problem, Solution},
    search::exact::{self, Iteration, StepResult, Wanted},
    tables::{TableSet, Tables},
};

/// How much longer than optimal a listed solution may be. The searches count their slack in a byte, and a
/// list reaches its limit long before this unless it has ended.
pub const MAX_WITHIN: u32 = 100;
/// The greatest limit of a list.
pub const MAX_LISTED: usize = 1_000_000;
/// The most solutions that one slice brings back.
const SOLUTIONS_PER_SLICE: usize = 64;

struct Listing {
    /// `None` when nothing is left.
    iteration: Option<Box<dyn Iteration>>,
    found: Vec<Moves>,
    nodes: u64,
}

/// Runs a listing for one slice, and sends it back.
struct ListTask {
    listing: Option<Listing>,
    reply: Option<oneshot::Sender<Result<Listing, Error>>>,
}

impl ListTask {
    fn reply(&mut self, result: Result<Listing, Error>) {
        // The request may have gone since this slice began.
        drop(self.reply.take().map(|reply| reply.send(result)));
    }
}

impl Task for ListTask {
    fn run(&mut self, slice: &Slice<'_>) -> bool {
        let is_wanted = self.reply.as_ref().is_some_and(|reply| !reply.is_closed());
        let Some(mut listing) = self.listing.take().filter(|_| is_wanted) else { return false };
        while let Some(iteration) = &mut listing.iteration {
            match iteration.step(&mut listing.nodes) {
                StepResult::Found(moves) => listing.found.push(moves),
                StepResult::Exhausted => listing.iteration = None,
                StepResult::Paused => {}
            }
            if listing.found.len() == SOLUTIONS_PER_SLICE || slice.is_over() {
                break;
            }
        }
        self.reply(Ok(listing));
        false
    }

    fn fail(&mut self, error: Error) {
        self.reply(Err(error));
    }
}

pub struct ListRequest {
    pub problem: Arc<Problem>,
    /// How much longer than optimal a solution may be.
    pub within: u32,
    /// The most solutions.
    pub limit: usize,
    pub deadline: Instant,
}

pub struct Listed {
    pub solution: Solution,
    /// Whether the limit ends the list here, and it is not known to be whole.
    pub has_more: bool,
}

/// The solutions, shortest first. A refusal comes before the stream.
pub fn list(engine: Arc<Engine>, request: ListRequest) -> Result<impl Stream<Item = Result<Listed, Error>>, Error> {
    let ListRequest { problem, within, limit, deadline } = request;
    let solutions = all_solutions(engine, problem, within, deadline)?;
    Ok(try_stream! {
        let mut solutions = pin!(solutions);
        for number in 1..=limit {
            let Some(solution) = solutions.next().await.transpose()? else { break };
            let next = if number == limit { solutions.next().await } else { None };
            let has_more = match next {
                Some(Err(error)) if !error.is_time_out() => Err(error)?,
                // After a time-out too, the list is not known to be whole.
                next => next.is_some(),
            };
            yield Listed { solution, has_more };
        }
    })
}

pub(super) fn all_solutions(
    engine: Arc<Engine>,
    problem: Arc<Problem>,
    within: u32,
    deadline: Instant,
) -> Result<impl Stream<Item = Result<Solution, Error>>, Error> {
    let admission = Admission::Held(engine.shared.admit()?);
    Ok(try_stream! {
        let first = engine.solve(Request::new(problem.clone(), Quality::Optimal, deadline, admission.clone()))?.await?;
        let distance = first.solution.length();
        let account = Account::default();
        if distance == 0 {
            yield first.solution;
            return;
        }
        for length in (distance..=distance + within).step_by(problem.position.length_step(problem.metric) as usize) {
            for await moves in paths(&engine.shared, &problem, length, &account, deadline) {
                let solution = Solution::replayed(&problem, problem.symmetry.outward(moves?.iter()), distance);
                let solution = solution.filter(|solution| solution.length() <= length);
                let solution = solution.ok_or(Error::Internal("a solution failed its replay"))?;
                // Past the distance, a search without tables meets the shorter solutions again, and
                // one with tables goes on through the goal.
                if length == distance || (solution.length() == length && !solution.passes_through_goal(&problem)) {
                    yield solution;
                }
            }
        }
    })
}

/// What one iteration finds, as moves on the canonical position.
fn paths(
    shared: &Shared,
    Problem { position, metric, .. }: &Problem,
    bound: u32,
    account: &Account,
    deadline: Instant,
) -> impl Stream<Item = Result<Moves, Error>> {
    let start = move |tables: &Tables| {
        let mut iteration = exact::iteration(position, *metric, tables.clone(), Wanted::All);
        iteration.restart(bound);
        iteration
    };
    let submit = move |iteration| {
        let (reply, receiver) = oneshot::channel();
        let listing = Listing { iteration: Some(iteration), found: Vec::new(), nodes: 0 };
        shared.pool.submit(0, account.clone(), ListTask { listing: Some(listing), reply: Some(reply) });
        receiver
    };
    try_stream! {
        let mut tables = shared.tables.request(position, *metric, None);
        let mut has_sent = false;
        let mut sent_from_file = FxHashSet::default();
        let mut units = FuturesUnordered::from_iter([submit(start(&tables))]);
        while !units.is_empty() {
            let listing = tokio::select! {
                biased;
                () = shared.sleep_until(deadline) => Err(shared.out_of_time(Error::ListUnfinished)),
                listing = units.next() => listing.and_then(Result::ok).unwrap_or(Err(Error::ShuttingDown)),
            }?;
            shared.metrics.nodes.inc_by(listing.nodes);
            has_sent |= !listing.found.is_empty();
            // Better tables mean starting again, which would repeat any solution that has been sent.
            let newest = shared.tables.request(position, *metric, Some(listing.nodes));
            // But a search whose file has changed has stalled, so there the repeats are left out.
            let file = tables.as_ref().and_then(TableSet::mapped_file);
            let is_mapped = file.is_some();
            let has_stalled = file.is_some_and(|file| file.is_known_to_have_changed());
            if newest != tables && (!has_sent || has_stalled) {
                units = [submit(start(&newest))].into_iter().collect();
                tables = newest;
            } else if let Some(mut iteration) = listing.iteration {
                let has_room = units.len() + 1 < shared.pool.workers() && shared.pool.waiting_tasks() == 0;
                units.extend(has_room.then(|| iteration.split()).flatten().map(submit));
                units.push(submit(iteration));
            }
            for moves in listing.found {
                let is_new = if is_mapped { sent_from_file.insert(moves.clone()) } else { !sent_from_file.contains(&moves) };
                if is_new {
                    yield moves;
                }
            }
        }
    }
}
