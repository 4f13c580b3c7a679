//! The strategy that combines the searches: what a worker does next for a job.
//!
//! A job starts with a solution and one task. That tries the exact search briefly, which settles
//! most small boards, and from there divides its steps between proving and shortening. While
//! workers are idle it adds tasks: for a piece of the proof if that is where the answer will come
//! from, or else for more shortening.
//!
//! Steps are counted rather than timed, so that on one worker with given tables a search for an
//! optimal solution generates the same nodes on every machine.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{
    bounds::Bounds,
    error::Error,
    forecast::{Forecast, Spent},
    job::Job,
    pool::{Account, Pool, Slice, Task},
    proof::{Piece, Proof},
    request::Quality,
    shared::Shared,
    shortening::Shorteners,
};
use crate::{
    platform::Instant,
    puzzle::Metric,
    tables::{Tables, geometry},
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

impl StepRatio {
    fn of(job: &Job, bounds: &Bounds) -> Self {
        let gap = bounds.upper().map(|upper| upper.saturating_sub(bounds.lower));
        let within_reach = if job.metric == Metric::SingleTile { 50 } else { 12 };
        // Here the first beams come within two moves of the optimum.
        let is_gap_telling = job.metric == Metric::SingleTile
            && job.position.tiles().len() <= geometry::MAX_CELLS
            && job.position.groups().is_none();
        let (head_start, proving, shortening) = match job.quality {
            // A solution at the bound spares the last iteration, which on small boards is seldom long.
            Quality::Optimal if job.is_small() => (512, 127, 1),
            // On larger ones it is most of the proof. So shortening takes its steps early, while the iterations are small
            // beside those that the gap says are to come.
            Quality::Optimal if is_gap_telling && gap > Some(4) => (512, 1, 8),
            Quality::Optimal => (512, 8, 1),
            _ if job.is_small() => (4, 3, 1),
            // Near the goal, or near a proof.
            _ if bounds.lower <= within_reach || gap.is_some_and(|gap| gap <= 4) => (1, 1, 1),
            // No proof is in reach, and the bound rises only with the logarithm of the effort.
            _ => (1, 1, 24),
        };
        let expects_proof = job.quality == Quality::Optimal || proving >= shortening;
        Self { head_start, proving, shortening, expects_proof }
    }
}

/// What the tasks of one job share. Requests never hold it, so it is a worker that frees the beams.
struct Searches {
    job: Arc<Job>,
    shared: Arc<Shared>,
    account: Account,
    proof: Proof,
    shorteners: Shorteners,
    forecast: Mutex<Forecast>,
}

/// One worker's share of a job.
pub struct SearchTask {
    searches: Arc<Searches>,
    /// False for a job's first task until its first slice, in which it begins the proof.
    has_run: bool,
    piece: Option<Piece>,
}

impl SearchTask {
    /// Puts a new job on the pool. A caller that has nothing else to do may run the first slice itself.
    pub fn start(job: Arc<Job>, shared: &Arc<Shared>, key: u64, caller_is_idle: bool) {
        let start = if caller_is_idle && job.is_small() { Pool::run_or_submit } else { Pool::submit };
        let (account, proof, shorteners) = (Account::default(), Proof::new(job.clone()), Shorteners::default());
        let forecast = Mutex::default();
        let searches =
            Arc::new(Searches { job, shared: shared.clone(), account: account.clone(), proof, shorteners, forecast });
        start(&shared.pool, key, account, Self { searches, has_run: false, piece: None });
    }

    fn tables(&self, nodes: Option<u64>) -> Tables {
        let Searches { job, shared, .. } = &*self.searches;
        shared.tables.request(&job.position, job.metric, nodes)
    }

    /// Takes one step, and returns the nodes of exact search in it.
    fn step(&mut self, bounds: &Bounds, ratio: StepRatio, deadline: Instant) -> u64 {
        let Searches { job, shared, proof, shorteners, .. } = &*self.searches;
        let is_due = |steps: u64| steps * ratio.shortening >= shorteners.steps() * ratio.proving;
        if (self.piece.is_none() || proof.steps().checked_sub(ratio.head_start).is_some_and(is_due))
            && let Some(best) = bounds.best.as_ref().filter(|_| job.scope.is_none())
            && let Some(nodes) = (self.piece.as_ref())
                .and_then(|piece| shorteners.step_with_tables(job, &best.all, piece.tables()))
                .or_else(|| shorteners.step(job, &best.all, deadline, shared.runtime.clock(), &shared.beams))
        {
            shared.metrics.nodes.inc_by(nodes);
            return 0;
        }
        let Some((nodes, more)) = self.piece.as_mut().map(|piece| piece.step(proof, shared.runtime.clock())) else {
            return 0;
        };
        self.piece.take_if(|_| !more);
        shared.metrics.nodes.inc_by(nodes);
        nodes
    }

    /// Gives an idle worker something to do.
    fn share_work(&mut self, bounds: &Bounds) {
        let Searches { job, shared, account, proof, .. } = &*self.searches;
        let (Some(piece), ratio) = (&mut self.piece, StepRatio::of(job, bounds)) else { return };
        let piece = if ratio.expects_proof { piece.split(proof) } else { None };
        let may_shorten = !ratio.expects_proof && Arc::strong_count(&self.searches) < Shorteners::most(job);
        if piece.is_some() || may_shorten {
            shared.pool.submit(0, account.clone(), Self { searches: self.searches.clone(), has_run: true, piece });
        }
    }

    /// A task with no piece of the proof only shortens. It ends when a proof is what is needed, or
    /// when another task is waiting for its worker.
    fn is_surplus(&self, ratio: StepRatio) -> bool {
        self.piece.is_none() && (ratio.expects_proof || self.searches.shared.pool.waiting_tasks() > 0)
    }
}

impl Task for SearchTask {
    fn run(&mut self, slice: &Slice<'_>) -> bool {
        let (job, shared) = (self.searches.job.clone(), self.searches.shared.clone());
        #[cfg(debug_assertions)]
        panic_if_told_to(&job);
        let Some(deadline) = job.next_deadline(slice.began) else { return false };
        let has_run = std::mem::replace(&mut self.has_run, true);
        if !has_run {
            self.piece = Some(Piece::begin(&self.searches.proof, self.tables(None)));
        }

        if let (Quality::Optimal, Some(piece)) = (job.quality, &self.piece)
            && let Some(mut forecast) = self.searches.forecast.try_lock()
        {
            let Searches { proof, account, .. } = &*self.searches;
            forecast
                .update(&job, proof, piece, &shared.tables, Spent::of(proof, account, slice.began), || slice.is_over());
        }

        let before = job.bounds();
        let (mut bounds, mut exact_nodes, mut more) = (before.clone(), 0, true);
        while more {
            let ratio = StepRatio::of(&job, &bounds);
            more = !job.is_done(&bounds) && !self.is_surplus(ratio);
            if more {
                let nodes = self.step(&bounds, ratio, deadline);
                exact_nodes += if ratio.expects_proof { nodes } else { 0 };
                bounds = job.bounds();
                if has_run && shared.pool.has_idle_worker() {
                    self.share_work(&bounds);
                }
            }
            if slice.is_over() {
                break;
            }
        }

        self.piece.take_if(|piece| !piece.is_current(&self.searches.proof));
        let tables = self.tables(Some(exact_nodes));
        if more && self.piece.as_ref().is_some_and(|piece| *piece.tables() != tables) {
            self.piece = Some(Piece::begin(&self.searches.proof, tables));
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
