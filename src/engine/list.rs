//! Lists every optimal solution, as fast as the client takes them.
//!
//! The search goes to the pool for a slice and comes back with what it found, so a client that
//! stops reading holds no worker.

use std::{sync::Arc, time::Instant};

use async_stream::try_stream;
use futures_util::Stream;
use tokio::sync::oneshot;

use super::{
    Engine, Error, Permit, Quality,
    pool::{Account, Slice, Task},
};
use crate::{
    puzzle::{Moves, Problem, Solution},
    search::exact::{self, Iteration, Outcome, Wanted},
    tables::{Subject, TableSet},
};

/// The most solutions that one trip to the pool brings back.
const HAUL: usize = 64;

struct Haul {
    /// `None` when nothing is left.
    iteration: Option<Box<dyn Iteration>>,
    found: Vec<Moves>,
    nodes: u64,
}

/// Runs an iteration for one slice, and sends it back.
struct Trip(Option<(Haul, oneshot::Sender<Haul>)>);

impl Task for Trip {
    fn run(&mut self, slice: &Slice<'_>) -> bool {
        let Some((mut haul, reply)) = self.0.take().filter(|(_, reply)| !reply.is_closed()) else { return false };
        while let Some(iteration) = &mut haul.iteration {
            match iteration.step(&mut haul.nodes) {
                Outcome::Found(moves) => haul.found.push(moves),
                Outcome::Exhausted => haul.iteration = None,
                Outcome::Paused => {}
            }
            if haul.found.len() == HAUL || slice.is_over() {
                break;
            }
        }
        // The request may have gone since this slice began.
        let _ = reply.send(haul);
        false
    }
}

impl Engine {
    pub fn list(
        self: Arc<Self>,
        problem: Problem,
        deadline: Instant,
        permit: Permit,
    ) -> impl Stream<Item = Result<Solution, Error>> {
        try_stream! {
            let first = match self.recall(&problem, Quality::Optimal) {
                Some(answer) => answer?,
                None => self.work_out(&problem, Quality::Optimal, None, deadline, &permit).await?,
            };
            let (length, account) = (first.solution.length(), Account::default());
            let subject = Subject { space: problem.position.space(), metric: problem.metric };
            let start = |tables: &Option<Arc<TableSet>>| {
                let mut iteration = exact::iteration(&problem.position, problem.metric, tables.clone(), Wanted::All);
                iteration.restart(length);
                iteration
            };
            let (mut tables, mut has_sent) = (self.shared.library.request(subject, 0), false);
            let mut iteration = (length > 0).then(|| start(&tables));
            if length == 0 {
                yield first.solution;
            }
            while iteration.is_some() {
                self.check_time(deadline, Error::ListUnfinished)?;
                let (reply, haul) = oneshot::channel();
                let trip = Trip(Some((Haul { iteration, found: Vec::new(), nodes: 0 }, reply)));
                self.shared.pool.submit(0, account.clone(), trip);
                let haul = haul.await.map_err(|_| Error::Internal("the search panicked"))?;
                self.shared.metrics.nodes.inc_by(haul.nodes);
                (iteration, has_sent) = (haul.iteration, has_sent || !haul.found.is_empty());
                // Better tables mean starting again, which would repeat any solution that has been sent.
                let newest = self.shared.library.request(subject, haul.nodes);
                if !has_sent && newest.as_ref().map(Arc::as_ptr) != tables.as_ref().map(Arc::as_ptr) {
                    (iteration, tables) = (Some(start(&newest)), newest);
                }
                for moves in haul.found {
                    let solution = Solution::replayed(&problem, problem.symmetry.outward(moves.iter()), length);
                    yield solution.filter(Solution::is_optimal).ok_or(Error::Internal("a solution failed its replay"))?;
                }
            }
        }
    }
}
