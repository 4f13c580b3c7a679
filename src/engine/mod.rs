//! Runs searches for requests. [`Engine`] is the only door.
//!
//! A request first tries to [`recall`](Engine::recall) its answer, from the `cache` or from a table
//! of the whole board. Failing that it needs a [`Permit`], and joins a `job`, whose `lane`s run on
//! the `pool` with tables from the `library`. Every solution is replayed on its way out.
//!
//! `hint`, `grade`, `deal` and `list` build the other calls from those parts.

mod admission;
mod bounds;
mod cache;
mod deal;
mod error;
mod grade;
mod hint;
mod job;
mod lane;
mod library;
mod list;
mod metrics;
mod pool;
mod proof;
mod search;
mod shortening;
#[cfg(test)]
mod tests;

use std::{io, sync::Arc, time::Instant};

pub use admission::Permit;
use dashmap::DashMap;
pub use error::Error;
pub use grade::MAX_GRADED_MOVES;
pub use job::Quality;
pub use lane::Caller;
pub use library::{TableInfo, TableKind, TableState};
pub use metrics::{Load, Metrics};
pub use search::Search;
use tokio_util::sync::CancellationToken;

use self::{
    admission::Admission,
    bounds::{Bounds, Plan},
    cache::{Cache, Key},
    job::Job,
    library::Library,
    pool::Pool,
    shortening::BeamMemory,
};
use crate::{
    puzzle::{Moves, Problem, Solution},
    search::exact,
    tables::{Recipe, Store, Subject},
};

#[derive(Clone, Debug)]
pub struct Settings {
    pub workers: usize,
    pub cache_bytes: usize,
    pub max_jobs: usize,
    /// Where full tables are kept.
    pub store: Option<Store>,
}

impl Settings {
    pub const CACHE_MB: u32 = 256;
    pub const MAX_JOBS: u16 = 256;
}

impl Default for Settings {
    /// A worker for each core that this process may use, which honours a container's CPU limit.
    fn default() -> Self {
        let workers = std::thread::available_parallelism().map_or(1, Into::into);
        Self { workers, cache_bytes: (Self::CACHE_MB as usize) << 20, max_jobs: Self::MAX_JOBS.into(), store: None }
    }
}

/// A solution and how it was come by.
#[derive(Clone, Debug)]
pub struct Answer {
    pub solution: Solution,
    pub nodes: u64,
    pub cached: bool,
}

/// What workers and requests share.
struct Shared {
    pool: Arc<Pool>,
    cache: Cache,
    library: Arc<Library>,
    /// The running jobs, so that equal requests share one.
    jobs: DashMap<(Key, Quality), Arc<Job>>,
    beams: BeamMemory,
    metrics: Metrics,
    /// Brings every deadline forward to now.
    cutoff: CancellationToken,
}

impl Shared {
    async fn sleep_until(&self, deadline: Instant) {
        self.cutoff.run_until_cancelled(tokio::time::sleep_until(deadline.into())).await;
    }

    fn is_past(&self, deadline: Instant) -> bool {
        self.cutoff.is_cancelled() || Instant::now() >= deadline
    }

    /// The error for running out of time, unless it was shutdown that cut the time short.
    fn out_of_time(&self, error: Error) -> Error {
        if self.cutoff.is_cancelled() { Error::ShuttingDown } else { error }
    }
}

pub struct Engine {
    shared: Arc<Shared>,
    admission: Admission,
    settings: Settings,
}

impl Engine {
    pub fn start(settings: Settings) -> io::Result<Self> {
        let metrics = Metrics::default();
        let pool = Pool::start(settings.workers, metrics.queue_wait.clone(), metrics.panics.clone())?;
        let shared = Shared {
            cache: Cache::new(settings.cache_bytes),
            library: Library::new(settings.store.clone(), pool.clone()),
            jobs: DashMap::new(),
            beams: BeamMemory::default(),
            cutoff: CancellationToken::new(),
            metrics,
            pool,
        };
        Ok(Self { shared: Arc::new(shared), admission: Admission::new(settings.max_jobs), settings })
    }

    /// A permit now, or a refusal.
    pub fn admit(&self) -> Result<Permit, Error> {
        if self.shared.cutoff.is_cancelled() { Err(Error::ShuttingDown) } else { self.admission.admit() }
    }

    /// A permit for an item of a batch, when there is one.
    pub async fn queue(&self) -> Permit {
        self.admission.queue().await
    }

    /// The answer, if it can be had in microseconds without a worker.
    pub fn recall(&self, problem: &Problem, quality: Quality) -> Option<Result<Answer, Error>> {
        let Problem { position, metric, .. } = problem;
        let (cache, metrics) = (&self.shared.cache, &self.shared.metrics);
        if let Some(bounds) = cache.get(&Key::new(position, *metric)).filter(|bounds| quality.is_met(bounds)) {
            metrics.cache_hits.inc();
            return Some(self.answer(problem, bounds, 0).map(|answer| Answer { cached: true, ..answer }));
        }
        metrics.cache_misses.inc();
        let moves = if position.is_solved() {
            Moves::default()
        } else {
            let subject = Subject { space: position.space(), metric: *metric };
            let tables = Recipe::may_hold_whole_board(subject).then(|| self.shared.library.request(subject, 0))??;
            exact::read_off(position, &tables)?
        };
        let plan = Plan::new(moves, *metric);
        let (nodes, bounds) = (plan.length.into(), Bounds { lower: plan.length, best: Some(plan) });
        cache.store(position, *metric, &bounds);
        metrics.nodes.inc_by(nodes);
        Some(self.answer(problem, bounds, nodes))
    }

    /// Starts a search, or joins an equal one. `seed` is a solution that is known already.
    pub fn search(
        &self,
        problem: &Problem,
        quality: Quality,
        seed: Option<&Moves>,
        deadline: Instant,
        caller: Caller,
        _: &Permit,
    ) -> Search {
        let Problem { position, metric, symmetry, .. } = problem;
        let mut known = self.shared.cache.get(&Key::new(position, *metric)).unwrap_or_default();
        known.raise(exact::lower_bound(position, *metric));
        offload(position.tiles().len() * position.shape().height(), || {
            known.merge(self.shared.cache.around(position, *metric));
            seed.map(|moves| known.offer(Plan::new(symmetry.inward(moves), *metric)));
            Search::join(&self.shared, problem, quality, known, deadline, caller)
        })
    }

    /// Leaves a search, which stores what it found, and answers with the bounds that it reached.
    pub fn conclude(&self, problem: &Problem, search: Search, bounds: Bounds) -> Result<Answer, Error> {
        let nodes = search.nodes();
        drop(search);
        self.answer(problem, bounds, nodes)
    }

    /// Turns bounds into a solution of the board as it was sent.
    fn answer(&self, problem: &Problem, bounds: Bounds, nodes: u64) -> Result<Answer, Error> {
        let plan = bounds.best.ok_or(Error::Internal("the search ended without a solution"))?;
        let replay = || Solution::replayed(problem, problem.symmetry.outward(plan.moves()), bounds.lower);
        let solution = offload(plan.moves().len(), replay).ok_or(Error::Internal("a solution failed its replay"))?;
        let metrics = &self.shared.metrics;
        metrics.answers.inc();
        metrics.optimal_answers.inc_by(solution.is_optimal().into());
        Ok(Answer { solution, nodes, cached: false })
    }

    /// Searches, and waits for the answer.
    pub async fn work_out(
        &self,
        problem: &Problem,
        quality: Quality,
        seed: Option<&Moves>,
        deadline: Instant,
        permit: &Permit,
    ) -> Result<Answer, Error> {
        let mut search = self.search(problem, quality, seed, deadline, Caller::Busy, permit);
        let bounds = search.wait().await?;
        self.conclude(problem, search, bounds)
    }

    /// The best answer by a deadline, recalled or worked out.
    pub async fn best(
        &self,
        problem: &Problem,
        seed: Option<&Moves>,
        deadline: Instant,
        permit: &Permit,
    ) -> Result<Answer, Error> {
        match self.recall(problem, Quality::Best) {
            Some(answer) => answer,
            None => self.work_out(problem, Quality::Best, seed, deadline, permit).await,
        }
    }

    /// Fails with `error` once a deadline has passed.
    pub fn check_time(&self, deadline: Instant, error: Error) -> Result<(), Error> {
        if self.shared.is_past(deadline) { Err(self.shared.out_of_time(error)) } else { Ok(()) }
    }

    /// Blocks until a subject's best tables are in memory, and says which kind they are.
    pub fn warm(&self, subject: Subject) -> io::Result<Option<TableKind>> {
        self.shared.library.warm(subject)
    }

    /// Loads or builds full tables in the background.
    pub fn prepare(&self, recipes: Vec<Recipe>) -> io::Result<()> {
        self.shared.library.prepare(recipes).map_err(io::Error::other)
    }

    /// Makes every request answer with what it has, and refuses new ones.
    pub fn cut_off(&self) {
        self.shared.cutoff.cancel();
    }

    /// Completes at [`Self::cut_off`].
    pub async fn is_cut_off(&self) {
        self.shared.cutoff.cancelled().await;
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn tables(&self) -> Vec<TableInfo> {
        self.shared.library.inventory()
    }

    pub fn metrics(&self) -> &Metrics {
        &self.shared.metrics
    }

    pub fn load(&self) -> Load {
        let Shared { pool, cache, .. } = &*self.shared;
        let (busy_workers, waiting_tasks) = (pool.busy_workers(), pool.waiting_tasks());
        Load { busy_workers, waiting_tasks, admitted: self.admission.admitted(), cache_bytes: cache.bytes() }
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.shared.pool.stop();
    }
}

/// Does work that is linear in `items` on an async thread. If there are enough to hold up that
/// thread's other calls, they move to another thread first.
pub fn offload<T>(items: usize, work: impl FnOnce() -> T) -> T {
    if items > 20_000 { tokio::task::block_in_place(work) } else { work() }
}
