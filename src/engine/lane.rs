//! The strategy that combines the searches: what a worker does next for a job.
//!
//! A job starts with one lane. It tries the exact search briefly, which settles most small boards,
//! then constructs a solution, and from there divides its steps between proving and shortening.
//! While workers are idle it adds lanes: for part of the proof if that is where the answer will
//! come from, or else for more shortening.
//!
//! Steps are counted rather than timed, so that on one worker with given tables a search for an
//! optimal solution generates the same nodes on every machine.

use std::{sync::Arc, time::Duration};

use super::{
    Shared,
    bounds::Bounds,
    job::{Job, Quality},
    pool::{Pool, Slice, Task},
    proof::Part,
    shortening::Shorteners,
};
use crate::{
    puzzle::Metric,
    tables::{Subject, TableSet},
};

/// Whether the task that starts a search can spare a millisecond for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    /// It has this one search to wait for.
    Idle,
    /// It has others to start, at once or one after another.
    Busy,
}

/// How a job divides its steps.
#[derive(Clone, Copy)]
struct Mix {
    /// The steps of proof before anything else.
    head_start: u64,
    /// After that, the steps of proof to so many of shortening.
    proving: u64,
    shortening: u64,
}

impl Mix {
    fn of(job: &Job, bounds: &Bounds) -> Self {
        let gap = bounds.upper().map(|upper| upper.saturating_sub(bounds.lower));
        let within_reach = if job.metric == Metric::SingleTile { 50 } else { 12 };
        let (head_start, proving, shortening) = match job.quality {
            Quality::First => (0, 0, 1),
            // A solution at the bound spares the last iteration, which on small boards is seldom long.
            Quality::Optimal if job.is_small() => (512, 127, 1),
            Quality::Optimal => (512, 15, 1),
            Quality::Best if job.is_small() => (4, 3, 1),
            // Near the goal, or near a proof.
            Quality::Best if bounds.lower <= within_reach || gap.is_some_and(|gap| gap <= 4) => (1, 1, 1),
            // No proof is in reach, and the bound rises only with the logarithm of the effort.
            Quality::Best => (1, 1, 24),
        };
        Self { head_start, proving, shortening }
    }

    fn expects_proof(self) -> bool {
        self.proving >= self.shortening
    }
}

pub struct Lane {
    job: Arc<Job>,
    /// Counts the job's lanes.
    siblings: Arc<()>,
    shared: Arc<Shared>,
    /// False for a job's first lane until its first slice, in which it begins the proof.
    has_run: bool,
    part: Option<Part>,
}

impl Lane {
    /// Puts a new job on the pool.
    pub fn start(job: Arc<Job>, shared: &Arc<Shared>, key: u64, caller: Caller) {
        let lane = Self { job, siblings: Arc::default(), shared: shared.clone(), has_run: false, part: None };
        let start = if caller == Caller::Idle && lane.job.is_small() { Pool::stand_in } else { Pool::submit };
        start(&shared.pool, key, lane.job.account.clone(), lane);
    }

    fn tables(&self, nodes: u64) -> Option<Arc<TableSet>> {
        self.shared.library.request(Subject { space: self.job.position.space(), metric: self.job.metric }, nodes)
    }

    /// Takes one step, and returns the nodes of exact search in it.
    fn step(&mut self, bounds: &Bounds, mix: Mix, time_left: Duration) -> u64 {
        let job = &*self.job;
        let beyond_head_start = job.proof.steps().checked_sub(mix.head_start);
        if self.part.is_none() || beyond_head_start.is_some() {
            let due = beyond_head_start.unwrap_or(0) * mix.shortening >= job.shorteners.steps() * mix.proving;
            let nodes = match &bounds.best {
                None => job.construct().then_some(0),
                Some(best) if due || self.part.is_none() => {
                    job.shorteners.step(job, &best.all, time_left, &self.shared.beams)
                }
                Some(_) => None,
            };
            if let Some(nodes) = nodes {
                self.shared.metrics.nodes.inc_by(nodes);
                return 0;
            }
        }
        let Some((nodes, more)) = self.part.as_mut().map(|part| part.step(job)) else { return 0 };
        self.part.take_if(|_| !more);
        self.shared.metrics.nodes.inc_by(nodes);
        nodes
    }

    /// Gives an idle worker something to do.
    fn recruit(&mut self, bounds: &Bounds) {
        let (Some(part), mix) = (&mut self.part, Mix::of(&self.job, bounds)) else { return };
        let part = if mix.expects_proof() { part.split(&self.job) } else { None };
        let may_shorten = !mix.expects_proof()
            && bounds.best.is_some()
            && Arc::strong_count(&self.siblings) < Shorteners::most(&self.job);
        if part.is_some() || may_shorten {
            let (job, siblings, shared) = (self.job.clone(), self.siblings.clone(), self.shared.clone());
            self.shared.pool.submit(0, job.account.clone(), Self { job, siblings, shared, has_run: true, part });
        }
    }
}

impl Task for Lane {
    fn run(&mut self, slice: &Slice<'_>) -> bool {
        #[cfg(debug_assertions)]
        panic_if_told_to(&self.job);
        let Some(time_left) = self.job.time_left(slice.began) else { return false };
        let (quality, seasoned) = (self.job.quality, std::mem::replace(&mut self.has_run, true));
        if !seasoned && quality != Quality::First {
            self.part = Some(Part::begin(&self.job, self.tables(0)));
        }

        let before = self.job.bounds();
        let (mut bounds, mut exact_nodes, mut more) = (before.clone(), 0, true);
        while more {
            let mix = Mix::of(&self.job, &bounds);
            // A lane with no part of the proof is a luxury of an idle pool.
            let spare = self.part.is_none() && quality != Quality::First;
            more =
                !quality.is_met(&bounds) && !(spare && (mix.expects_proof() || self.shared.pool.waiting_tasks() > 0));
            if more {
                let nodes = self.step(&bounds, mix, time_left.saturating_sub(slice.began.elapsed()));
                exact_nodes += if mix.expects_proof() { nodes } else { 0 };
                bounds = self.job.bounds();
                if seasoned && self.shared.pool.has_idle_worker() {
                    self.recruit(&bounds);
                }
            }
            if slice.is_over() {
                break;
            }
        }

        self.part.take_if(|part| !part.is_current(&self.job));
        if self.part.is_some() {
            let tables = self.tables(exact_nodes);
            if more && self.part.as_ref().is_some_and(|part| !part.uses(tables.as_ref())) {
                self.part = Some(Part::begin(&self.job, tables));
            }
        }
        if more && (bounds.lower, bounds.upper()) != (before.lower, before.upper()) {
            self.job.announce();
        }
        more
    }

    fn panicked(&mut self) {
        self.job.fail();
    }
}

/// Lets tests see what a panic does, in debug builds only: `SLIDED_TEST_PANIC=5x7`.
#[cfg(debug_assertions)]
fn panic_if_told_to(job: &Job) {
    static SHAPE: std::sync::LazyLock<Option<crate::puzzle::Shape>> =
        std::sync::LazyLock::new(|| std::env::var("SLIDED_TEST_PANIC").ok()?.parse().ok());
    assert_ne!(Some(job.position.shape()), *SHAPE, "told to panic");
}
