//! The strategy that combines the searches: what a worker does next for a job.
//!
//! A job starts with a solution and one task. That tries the exact search briefly, which settles
//! most small boards, and from there divides its steps between proving and shortening. While
//! workers are idle it adds tasks: for a unit of the exact search if that is where the answer will come
//! from, or else for more shortening.
//!
//! Steps are counted rather than timed, so that on one worker with given tables a search for an
//! optimal solution generates the same nodes on every machine.

use std::{sync::Arc, time::Duration};

use super::{
    bounds::Bounds,
    error::Error,
    exact_search::{ExactSearch, WorkUnit},
    forecast::{Forecast, Snapshot},
    job::Job,
    pool::{Account, Pool, Slice, Task},
    request::Quality,
    shared::Shared,
    shortening::Shorteners,
};
use crate::{
    platform::{Instant, Mutex},
    puzzle::Metric,
    tables::Tables,
};

/// How a job divides its steps.
#[derive(Clone, Copy)]
struct StepRatio {
    /// The steps of proof before anything else.
    head_start: u64,
    /// After that, the steps of proof to so many of shortening.
    proving: u64,
    shortening: u64,
    /// Whether the answer will come from the proof, which then gets the idle workers.
    expects_proof: bool,
}

/// The steps that a proof has before any shortening. They settle most boards that it can settle quickly.
const PROOF_HEAD_START: u64 = 512;
/// Bounds that are at most this far apart are close: an iteration or two of proof may bring them together.
const CLOSE_GAP: u32 = 4;
/// A lower bound up to these says that a board of any size may be near enough to its goal to be proven.
const NEAR_SINGLE_TILE: u32 = 50;
const NEAR_MULTI_TILE: u32 = 12;
/// Up to so many cells, the first beams come within two moves of the optimum, and both metrics have tables.
const MAX_MEDIUM_CELLS: usize = 25;
/// On such a board, a solution of up to so many clicks is most often proven in a second.
const PROVABLE_CLICKS: u32 = 32;
/// On a lone worker, a job with less time than this in all needs most of it for its beams to come near the optimum. With
/// more workers the beams get enough, and giving them more only loses proofs.
const SHORT_TIME: Duration = Duration::from_millis(50);

impl StepRatio {
    // For `Quality::Optimal`. A solution at the bound spares the last iteration, which on small boards is seldom long.
    const SMALL_PROOF: Self = Self { head_start: PROOF_HEAD_START, proving: 127, shortening: 1, expects_proof: true };
    /// On larger boards that iteration is most of the proof.
    const LARGE_PROOF: Self = Self { proving: 8, ..Self::SMALL_PROOF };
    /// While the bounds are far apart, the iterations are small beside those to come, so shortening takes its steps then.
    const EARLY_PROOF: Self = Self { proving: 1, shortening: 8, ..Self::SMALL_PROOF };

    // For the best solution by a deadline. A small board, or a lightly mixed one, is usually proven well before that.
    const LIKELY_PROOF: Self = Self { head_start: 4, proving: 3, shortening: 1, expects_proof: true };
    /// Near the goal or near a proof, either search may be the one to gain.
    const EVEN: Self = Self { head_start: 1, proving: 1, shortening: 1, expects_proof: true };
    /// In place of those two on a medium board, when time is short. A step of proof is several times as long as a
    /// beam's, so it still gets a third.
    const HURRIED: Self = Self { head_start: 1, proving: 1, shortening: 8, expects_proof: true };
    /// No proof is in reach, and the bound rises only with the logarithm of the effort.
    const FAR_BOARD: Self = Self { head_start: 1, proving: 1, shortening: 24, expects_proof: false };

    fn of(job: &Job, bounds: &Bounds, is_hurried: bool) -> Self {
        let gap = bounds.upper().map(|upper| upper.saturating_sub(bounds.lower));
        let near = if job.metric == Metric::SingleTile { NEAR_SINGLE_TILE } else { NEAR_MULTI_TILE };
        let is_medium = job.position.tiles().len() <= MAX_MEDIUM_CELLS && job.position.groups().is_none();
        // The gap then says how many iterations are to come.
        let is_gap_reliable = is_medium && job.metric == Metric::SingleTile;
        let is_light = is_medium
            && job.metric == Metric::MultiTile
            && bounds.upper().is_some_and(|upper| upper <= PROVABLE_CLICKS);
        let is_near = bounds.lower <= near || gap.is_some_and(|gap| gap <= CLOSE_GAP);
        match job.quality {
            Quality::Optimal if job.is_small() => Self::SMALL_PROOF,
            Quality::Optimal if is_gap_reliable && gap > Some(CLOSE_GAP) => Self::EARLY_PROOF,
            Quality::Optimal => Self::LARGE_PROOF,
            _ if job.is_small() => Self::LIKELY_PROOF,
            _ if is_hurried && is_medium && (is_light || is_near) => Self::HURRIED,
            _ if is_light => Self::LIKELY_PROOF,
            _ if is_near => Self::EVEN,
            _ => Self::FAR_BOARD,
        }
    }
}

/// What the tasks of one job share. Requests never hold it, so the slow work of freeing the beams is a worker's.
struct Searches {
    job: Arc<Job>,
    shared: Arc<Shared>,
    account: Account,
    exact_search: ExactSearch,
    shorteners: Shorteners,
    forecast: Mutex<Forecast>,
}

/// One worker's share of a job.
pub struct SearchTask {
    searches: Arc<Searches>,
    /// False for a job's first task until its first slice, in which it begins the proof.
    has_run: bool,
    unit: Option<WorkUnit>,
}

impl SearchTask {
    /// Puts a new job on the pool. A caller that has nothing else to do may run the first slice itself.
    pub fn start(job: Arc<Job>, shared: &Arc<Shared>, key: u64, caller_is_idle: bool) {
        let start = if caller_is_idle && job.is_small() { Pool::run_or_submit } else { Pool::submit };
        let account = Account::default();
        let exact_search = ExactSearch::new(job.clone());
        let shorteners = Shorteners::default();
        let forecast = Mutex::default();
        let searches = Arc::new(Searches {
            job,
            shared: shared.clone(),
            account: account.clone(),
            exact_search,
            shorteners,
            forecast,
        });
        start(&shared.pool, key, account, Self { searches, has_run: false, unit: None });
    }

    fn tables(&self, nodes: Option<u64>) -> Tables {
        let Searches { job, shared, .. } = &*self.searches;
        shared.tables.request(&job.position, job.metric, nodes)
    }

    /// Takes one step, and returns the nodes of exact search in it.
    fn step(&mut self, bounds: &Bounds, ratio: StepRatio, deadline: Instant) -> u64 {
        let Searches { job, shared, exact_search, shorteners, .. } = &*self.searches;
        let is_due = |steps: u64| steps * ratio.shortening >= shorteners.steps() * ratio.proving;
        if (self.unit.is_none() || exact_search.steps().checked_sub(ratio.head_start).is_some_and(is_due))
            && let Some(best) = bounds.best.as_ref().filter(|_| job.scope.is_none())
            && let Some(nodes) = (self.unit.as_ref())
                .and_then(|unit| shorteners.step_with_tables(job, &best.all, unit.tables()))
                .or_else(|| shorteners.step(job, &best.all, deadline, shared.runtime.clock(), &shared.beams))
        {
            shared.metrics.nodes.inc_by(nodes);
            return 0;
        }
        let Some((nodes, more)) = self.unit.as_mut().map(|unit| unit.step(exact_search, shared.runtime.clock())) else {
            return 0;
        };
        self.unit.take_if(|_| !more);
        shared.metrics.nodes.inc_by(nodes);
        nodes
    }

    /// Gives an idle worker something to do.
    fn share_work(&mut self, ratio: StepRatio) {
        let Searches { job, shared, account, exact_search, .. } = &*self.searches;
        let Some(unit) = &mut self.unit else { return };
        let unit = if ratio.expects_proof { unit.split(exact_search) } else { None };
        let may_shorten = !ratio.expects_proof && Arc::strong_count(&self.searches) < Shorteners::most(job);
        if unit.is_some() || may_shorten {
            shared.pool.submit(0, account.clone(), Self { searches: self.searches.clone(), has_run: true, unit });
        }
    }

    /// A task with no unit of the exact search only shortens. It ends when a proof is what is needed, or
    /// when another task is waiting for its worker.
    fn is_surplus(&self, ratio: StepRatio) -> bool {
        self.unit.is_none() && (ratio.expects_proof || self.searches.shared.pool.waiting_tasks() > 0)
    }
}

impl Task for SearchTask {
    fn run(&mut self, slice: &Slice<'_>) -> bool {
        let job = self.searches.job.clone();
        let shared = self.searches.shared.clone();
        #[cfg(debug_assertions)]
        panic_if_told_to(&job);
        let Some(deadline) = job.next_deadline(slice.began) else { return false };
        let has_run = std::mem::replace(&mut self.has_run, true);
        if !has_run {
            self.unit = Some(WorkUnit::begin(&self.searches.exact_search, self.tables(None)));
        }

        if job.quality == Quality::Optimal
            && let Some(unit) = &self.unit
            && let Some(mut forecast) = self.searches.forecast.try_lock()
        {
            let Searches { exact_search, account, .. } = &*self.searches;
            forecast.update(
                &job,
                exact_search,
                unit,
                &shared.tables,
                Snapshot::of(exact_search, account, slice.began),
                || slice.is_over(),
            );
        }

        let whole_time = self.searches.account.served() + deadline.saturating_duration_since(slice.began);
        let is_hurried = shared.pool.workers() == 1 && whole_time < SHORT_TIME;
        let before = job.bounds();
        let mut bounds = before.clone();
        let mut exact_nodes = 0;
        let mut more = true;
        while more {
            let ratio = StepRatio::of(&job, &bounds, is_hurried);
            more = !job.is_done(&bounds) && !self.is_surplus(ratio);
            if more {
                let nodes = self.step(&bounds, ratio, deadline);
                exact_nodes += if ratio.expects_proof { nodes } else { 0 };
                bounds = job.bounds();
                if has_run && shared.pool.has_idle_worker() {
                    self.share_work(StepRatio::of(&job, &bounds, is_hurried));
                }
            }
            if slice.is_over() {
                break;
            }
        }

        self.unit.take_if(|unit| !unit.is_current(&self.searches.exact_search));
        let tables = self.tables(Some(exact_nodes));
        if more && self.unit.as_ref().is_some_and(|unit| *unit.tables() != tables) {
            self.unit = Some(WorkUnit::begin(&self.searches.exact_search, tables));
        }
        if more && (bounds.lower, bounds.upper()) != (before.lower, before.upper()) {
            job.announce();
        }
        more
    }

    fn deadline(&self, now: Instant) -> Option<Instant> {
        // A job that has been given up is due at once, so that its memory is freed.
        Some(self.searches.job.next_deadline(now).unwrap_or(now))
    }

    fn fail(&mut self, error: Error) {
        self.searches.job.fail(error);
    }
}

/// Lets tests see what a panic does, in debug builds only: `SLIDED_TEST_PANIC=5x7`.
#[cfg(debug_assertions)]
fn panic_if_told_to(job: &Job) {
    static SHAPE: std::sync::LazyLock<Option<crate::puzzle::Shape>> =
        std::sync::LazyLock::new(|| std::env::var("SLIDED_TEST_PANIC").ok()?.parse().ok());
    assert_ne!(Some(job.position.shape()), *SHAPE, "told to panic");
}
