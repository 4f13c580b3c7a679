//! Lists every optimal solution, as fast as the client takes them.
//!
//! The search goes to the pool for a slice and comes back with what it found, so a client that
//! stops reading holds no worker. While no task is waiting there, it is split to have a piece for each worker.

use std::{sync::Arc, time::Instant};

use async_stream::try_stream;
use futures_util::{Stream, StreamExt, stream::FuturesUnordered};
use tokio::sync::oneshot;

use super::{
    admission::Admission,
    engine::Engine,
    error::Error,
    pool::{Account, Slice, Task},
    request::{Quality, Request},
};
use crate::{
    puzzle::{Moves, Problem, Solution},
    search::exact::{self, Iteration, Outcome, Wanted},
    tables::{Subject, TableSet},
};

/// The most solutions that one slice brings back.
const SOLUTIONS_PER_SLICE: usize = 64;

struct Listing {
    /// `None` when nothing is left.
    iteration: Option<Box<dyn Iteration>>,
    found: Vec<Moves>,
    nodes: u64,
}

/// Runs a listing for one slice, and sends it back.
struct ListTask(Option<(Listing, oneshot::Sender<Listing>)>);

impl Task for ListTask {
    fn run(&mut self, slice: &Slice<'_>) -> bool {
        let Some((mut listing, reply)) = self.0.take().filter(|(_, reply)| !reply.is_closed()) else { return false };
        while let Some(iteration) = &mut listing.iteration {
            match iteration.step(&mut listing.nodes) {
                Outcome::Found(moves) => listing.found.push(moves),
                Outcome::Exhausted => listing.iteration = None,
                Outcome::Paused => {}
            }
            if listing.found.len() == SOLUTIONS_PER_SLICE || slice.is_over() {
                break;
            }
        }
        // The request may have gone since this slice began.
        let _ = reply.send(listing);
        false
    }
}

/// A refusal comes before the stream.
pub fn list(
    engine: Arc<Engine>,
    problem: Arc<Problem>,
    deadline: Instant,
) -> Result<impl Stream<Item = Result<Solution, Error>>, Error> {
    let admission = Admission::Held(engine.shared.admit()?);
    Ok(try_stream! {
        let first = engine.solve(Request::new(problem.clone(), Quality::Optimal, deadline, admission.clone()))?.await?;
        let (shared, length, account) = (&engine.shared, first.solution.length(), Account::default());
        let subject = Subject { space: problem.position.space(), metric: problem.metric };
        let start = |tables: &Option<Arc<TableSet>>| {
            let mut iteration = exact::iteration(&problem.position, problem.metric, tables.clone(), Wanted::All);
            iteration.restart(length);
            iteration
        };
        let (mut tables, mut has_sent) = (shared.tables.request(subject, None), false);
        let submit = |iteration| {
            let (reply, listing) = oneshot::channel();
            let listing_task = ListTask(Some((Listing { iteration: Some(iteration), found: Vec::new(), nodes: 0 }, reply)));
            shared.pool.submit(0, account.clone(), listing_task);
            listing
        };
        let mut pieces: FuturesUnordered<_> = (length > 0).then(|| submit(start(&tables))).into_iter().collect();
        if length == 0 {
            yield first.solution;
        }
        while !pieces.is_empty() {
            let listing = tokio::select! {
                biased;
                () = shared.sleep_until(deadline) => Err(shared.out_of_time(Error::ListUnfinished)),
                listing = pieces.next() => listing.and_then(Result::ok).ok_or(Error::Internal("the search panicked")),
            }?;
            shared.check_tables()?;
            shared.metrics.nodes.inc_by(listing.nodes);
            has_sent |= !listing.found.is_empty();
            // Better tables mean starting again, which would repeat any solution that has been sent.
            let newest = shared.tables.request(subject, Some(listing.nodes));
            if !has_sent && newest.as_ref().map(Arc::as_ptr) != tables.as_ref().map(Arc::as_ptr) {
                (pieces, tables) = ([submit(start(&newest))].into_iter().collect(), newest);
            } else if let Some(mut iteration) = listing.iteration {
                let has_room = pieces.len() + 1 < shared.pool.workers() && shared.pool.waiting_tasks() == 0;
                pieces.extend(has_room.then(|| iteration.split()).flatten().map(submit));
                pieces.push(submit(iteration));
            }
            for moves in listing.found {
                let solution = Solution::replayed(&problem, problem.symmetry.outward(moves.iter()), length);
                yield solution.filter(Solution::is_optimal).ok_or(Error::Internal("a solution failed its replay"))?;
            }
        }
    })
}
