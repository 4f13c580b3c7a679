//! The steps that answer a request: look it up, admit it, construct a first
//! solution, wait for a job to improve on that, replay the result, and store it.
//!
//! Only the fourth step needs a worker, and it ends at the deadline whether or not it has had one.

use std::{sync::Arc, time::Duration};

use super::{
    admission::{Admission, Permit},
    bounds::{Bounds, KnownSolution, Replayed},
    cache::Key,
    error::{Error, Unproven},
    handle::Monitor,
    offload::{Work, cost},
    request::{Answer, Quality, Request},
    shared::Shared,
    waiter::Waiter,
};
use crate::{
    platform::Instant,
    puzzle::{Moves, Problem, Solution},
    search::{constructive::Construction, exact},
};

/// A solution of up to this many moves is too small to need a permit for its memory.
const SHORT_SOLUTION: usize = 10_000;
/// How long a large board's construction runs before other requests get their turn.
const CONSTRUCTION_TURN: Duration = Duration::from_millis(2);
/// The nanoseconds that constructing takes for each move, and that the heuristic takes for each cell and row.
const CONSTRUCTION_PER_MOVE: u64 = 25;
const ESTIMATE_PER_CELL_AND_ROW: u64 = 10;
/// A plan that is this many times as long as a first solution is a worse start than that.
const WANDERING_FACTOR: usize = 2;
/// The nanoseconds that replaying takes for each move, or copying with a change.
pub const REPLAY_PER_MOVE: u64 = 10;

/// A request that has been looked up, and has not been refused.
pub struct PendingRequest {
    shared: Arc<Shared>,
    request: Request,
    found: Option<Found>,
    permit: Option<Permit>,
}

/// The bounds that a request ends with, and how they were come by.
struct Found {
    bounds: Bounds,
    nodes: u64,
    source: Source,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Cache,
    /// A table of every position. Reading it again takes less time than storing its answer would.
    Table,
    Search,
}

impl PendingRequest {
    pub fn new(shared: Arc<Shared>, request: Request) -> Result<Self, Error> {
        let found = look_up(&shared, &request);
        let permit = match &request.admission {
            _ if found.as_ref().is_some_and(|found| is_short(&found.bounds)) => None,
            #[cfg(any(test, feature = "service"))]
            Admission::Now => Some(shared.admit()?),
            Admission::Held(permit) => Some(permit.clone()),
            Admission::Queue => None,
        };
        Ok(Self { shared, request, found, permit })
    }

    pub async fn answer(mut self, monitor: Monitor) -> Result<Answer, Error> {
        let Problem { position, metric, .. } = &*self.request.problem;
        if self.found.is_none() && self.shared.tables.await_whole_table(position, *metric).await {
            self.found = read_off(&self.shared, &self.request.problem);
        }
        let needs_no_permit = self.found.as_ref().is_some_and(|found| is_short(&found.bounds));
        if self.permit.is_none() && !needs_no_permit {
            self.permit = self.queue().await?;
        }
        let Found { bounds, nodes, source } = match self.found.take() {
            Some(found) => found,
            None => self.search(&monitor).await?,
        };
        let permit = self.permit.take().filter(|_| !is_short(&bounds));
        let takes_any = self.request.quality == Quality::Best && !self.request.is_trial;
        let is_met = takes_any || self.request.quality.is_met(&bounds);
        let solution = self.replay(bounds, source == Source::Search).await?;
        if !is_met {
            let proof_time_left = monitor.lock().as_ref().and_then(|job| job.progress().proof_time_left);
            let lower_bound = solution.lower_bound();
            return Err(self.time_out(Unproven { lower_bound, best: Some(solution), proof_time_left }));
        }
        self.shared.metrics.answers.inc();
        self.shared.metrics.optimal_answers.inc_by(solution.is_optimal().into());
        Ok(Answer {
            solution,
            nodes,
            #[cfg(any(test, feature = "service"))]
            cached: source == Source::Cache,
            _permit: permit,
        })
    }

    /// Waits for a permit until the deadline. After that, the answer is a first solution. A short one
    /// needs no permit, and for a long one the wait goes on.
    async fn queue(&self) -> Result<Option<Permit>, Error> {
        let Request { problem, quality, deadline, .. } = &self.request;
        let may_go_without = *quality == Quality::Optimal || first_solution_moves(problem) <= SHORT_SOLUTION;
        tokio::select! {
            biased;
            permit = self.shared.permits.queue() => Ok(Some(permit)),
            () = self.shared.sleep_until(*deadline), if may_go_without => match quality {
                Quality::Optimal => Err(self.unproven_with_no_search().await?),
                _ => Ok(None),
            }
        }
    }

    async fn unproven_with_no_search(&self) -> Result<Error, Error> {
        let bounds = self.known().await?;
        let lower_bound = bounds.lower;
        let best = if bounds.best.is_some() { Some(self.replay(bounds, false).await?) } else { None };
        Ok(self.time_out(Unproven { lower_bound, best, proof_time_left: None }))
    }

    /// The error for having no proof. A trial's stays the same at shutdown, since its caller goes on from it.
    fn time_out(&self, unproven: Unproven) -> Error {
        let error = Error::Unproven(unproven.into());
        if self.request.is_trial { error } else { self.shared.out_of_time(error) }
    }

    async fn search(&self, monitor: &Monitor) -> Result<Found, Error> {
        let mut bounds = self.known().await?;
        let longest = WANDERING_FACTOR * first_solution_moves(&self.request.problem);
        if bounds.best.as_ref().is_none_or(|best| best.moves().len() > longest) {
            bounds.offer(self.construct().await?);
        }
        if self.request.is_settled(&bounds) || self.permit.is_none() {
            self.shared.metrics.searches.inc();
            return Ok(Found { bounds, nodes: 0, source: Source::Search });
        }
        let mut waiter = Waiter::join(&self.shared, &self.request, bounds);
        *monitor.lock() = Some(waiter.job.clone());
        Ok(Found { bounds: waiter.wait().await?, nodes: waiter.job.nodes(), source: Source::Search })
    }

    /// What the heuristic, the cache and the request's plan say about the distance.
    async fn known(&self) -> Result<Bounds, Error> {
        let shared = self.shared.clone();
        let problem = self.request.problem.clone();
        let plan = self.request.plan.clone();
        let estimating =
            cost(problem.position.tiles().len() * problem.position.shape().height(), ESTIMATE_PER_CELL_AND_ROW);
        // A plan is turned, cut at the goal, and counted.
        let copying = cost(plan.as_ref().map_or(0, Moves::len), 3 * REPLAY_PER_MOVE);
        let gather = move || {
            let Problem { position, metric, symmetry, .. } = &*problem;
            let mut known = shared.cache.get(&Key::new(position, *metric)).unwrap_or_default();
            known.raise(exact::lower_bound(position, *metric));
            known.merge(shared.cache.around(position, *metric));
            plan.map(|moves| {
                known.offer(KnownSolution::new(position.until_solved(symmetry.inward(&moves).iter()), *metric))
            });
            known.trimmed()
        };
        self.shared.offload.run(Work::Admitted, estimating + copying, gather).await
    }

    async fn construct(&self) -> Result<KnownSolution, Error> {
        let problem = &self.request.problem;
        let metric = self.request.problem.metric;
        let turn = cost(first_solution_moves(problem), CONSTRUCTION_PER_MOVE).min(CONSTRUCTION_TURN);
        let mut construction = Construction::new(&problem.position);
        loop {
            let work = move || {
                let began = Instant::now();
                loop {
                    match construction.step() {
                        Some(moves) => break Ok(KnownSolution::new(moves, metric)),
                        None if began.elapsed() >= CONSTRUCTION_TURN => break Err(Box::new(construction)),
                        None => {}
                    }
                }
            };
            match self.shared.offload.run(Work::Admitted, turn, work).await? {
                Ok(solution) => return Ok(solution),
                Err(unfinished) => construction = *unfinished,
            }
        }
    }

    /// Plays the best solution on the board as it was sent, and only then lets it into the cache.
    async fn replay(&self, bounds: Bounds, store: bool) -> Result<Solution, Error> {
        let shared = self.shared.clone();
        let problem = self.request.problem.clone();
        let moves = bounds.best.as_ref().map_or(0, |best| best.moves().len());
        let replay = move || {
            let (replayed, solution) = Replayed::of(&problem, bounds)?;
            if store {
                shared.cache.store(&problem.position, problem.metric, &replayed);
            }
            Some(solution)
        };
        let solution = self.shared.offload.run(Work::Admitted, cost(moves, REPLAY_PER_MOVE), replay).await?;
        solution.ok_or(Error::Internal("a solution failed its replay"))
    }
}

/// What can be had in microseconds: from the cache, or from a table of the whole board.
fn look_up(shared: &Shared, request: &Request) -> Option<Found> {
    let Problem { position, metric, .. } = &*request.problem;
    // A request with a plan, or for a solved board, may hold a shorter solution than any unproven one in the cache.
    let needs_proof = request.plan.is_some() || position.is_solved();
    let will_do = |bounds: &Bounds| if needs_proof { bounds.is_proven() } else { request.quality.is_met(bounds) };
    if let Some(bounds) = shared.cache.get(&Key::new(position, *metric)).filter(will_do) {
        shared.metrics.cache_hits.inc();
        return Some(Found { bounds, nodes: 0, source: Source::Cache });
    }
    shared.metrics.cache_misses.inc();
    read_off(shared, &request.problem)
}

fn read_off(shared: &Shared, Problem { position, metric, .. }: &Problem) -> Option<Found> {
    let bounds = Bounds::read_off(position, *metric, || shared.tables.request(position, *metric, Some(0)))?;
    let nodes = bounds.lower.into();
    shared.metrics.nodes.inc_by(nodes);
    Some(Found { bounds, nodes, source: Source::Table })
}

fn is_short(bounds: &Bounds) -> bool {
    bounds.best.as_ref().is_none_or(|best| best.moves().len() <= SHORT_SOLUTION)
}

/// About how long a uniform board's first solution is: four times its Manhattan sum.
fn first_solution_moves(problem: &Problem) -> usize {
    let shape = problem.position.shape();
    4 * shape.cells() * (shape.width() + shape.height()) / 3
}
