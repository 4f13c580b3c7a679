//! Gives a job's shorteners their time and memory.
//!
//! A shortener belongs to no task: whichever of the job's tasks is running takes an idle one for a step.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use super::{
    job::{Job, search_end},
    request::Quality,
};
use crate::{
    platform::{Clock, Instant, Mutex, memory},
    puzzle::Moves,
    search::{
        exact::Potential,
        shorten::{self, Shorten, Time},
    },
    tables::Tables,
};

/// All shorteners share this fraction of the memory that the process may use, up to a most. Beams that are wider than
/// that allows are too slow to end within a usual limit.
const MEMORY_DIVISOR: usize = 8;
const MAX_BUDGET: usize = 512 << 20;
/// A shortener gets a fraction of what is left of the budget, so that there is always some for the next.
const SHARE_DIVISOR: usize = 4;
/// What each gets even if the budget is spent.
const LEAST_BYTES: usize = 2 << 20;
/// Above this many cells, a job has few shorteners, each with little memory: they gain little from more.
const HUGE_CELLS: usize = 2500;
const HUGE_SHORTENERS: usize = 2;
const HUGE_BYTES: usize = 16 << 20;
/// Where the clock must not matter: the time that a step counts for, and time enough left for beams
/// to widen until memory stops them.
const NOMINAL_STEP: Duration = Duration::from_micros(200);
const NOMINAL_LEFT: Duration = Duration::from_secs(600);
/// A new shortener is taken to have had a whole worker for this long, so that its first waits do not narrow its beam.
const ASSUMED_HEAD_START: Duration = Duration::from_millis(5);
/// Potential search takes one step in so many, once the beams have had their first steps, in which they gain most. Beside a
/// proof that is enough steps for a width of 8,000 on 5x5, and otherwise enough for the widest beam.
const POTENTIAL_EVERY: u64 = 3;
const POTENTIAL_AFTER: u64 = 3000;
const POTENTIAL_AFTER_WIDEST: u64 = 30_000;

/// The memory that the shorteners of all jobs share.
pub struct BeamMemory {
    free_bytes: Arc<AtomicUsize>,
}

/// Bytes that go back to the budget when this is dropped.
struct MemoryShare {
    free_bytes: Arc<AtomicUsize>,
    bytes: usize,
}

impl BeamMemory {
    pub fn new() -> Self {
        Self { free_bytes: Arc::new((memory::limit() / MEMORY_DIVISOR).min(MAX_BUDGET).into()) }
    }

    fn take(&self, most: usize) -> MemoryShare {
        let share = |free: usize| most.min(free / SHARE_DIVISOR);
        let (Ok(free) | Err(free)) = self.free_bytes.fetch_update(Relaxed, Relaxed, |free| Some(free - share(free)));
        MemoryShare { free_bytes: self.free_bytes.clone(), bytes: share(free) }
    }
}

impl Drop for MemoryShare {
    fn drop(&mut self) {
        self.free_bytes.fetch_add(self.bytes, Relaxed);
    }
}

struct ActiveShortener {
    shortener: Box<dyn Shorten>,
    variant: usize,
    began: Instant,
    spent: Duration,
    _share: MemoryShare,
}

#[derive(Default)]
pub struct Shorteners {
    idle: Mutex<Vec<ActiveShortener>>,
    made: AtomicUsize,
    potential: Mutex<Option<Potential>>,
    steps: AtomicU64,
}

impl Shorteners {
    pub fn steps(&self) -> u64 {
        self.steps.load(Relaxed)
    }

    /// The most workers that can usefully shorten a job's solution at once.
    pub fn most(job: &Job) -> usize {
        match job.quality {
            Quality::Best if job.position.tiles().len() > HUGE_CELLS => HUGE_SHORTENERS,
            Quality::Best => usize::MAX,
            // One from each end, since a solution that misleads the score one way may not the other.
            Quality::Optimal if !job.is_small() => 2,
            Quality::Optimal | Quality::First => 1,
        }
    }

    /// Takes a step of potential search towards beating `best`, if one is due and these tables allow it. Returns
    /// the nodes generated.
    pub fn step_with_tables(&self, job: &Job, best: &Moves, tables: &Tables) -> Option<u64> {
        let after = if job.quality == Quality::Optimal { POTENTIAL_AFTER } else { POTENTIAL_AFTER_WIDEST };
        let is_due = self.steps() >= after && self.steps().is_multiple_of(POTENTIAL_EVERY);
        let tables = tables.as_ref().filter(|_| is_due)?;
        let mut potential = self.potential.try_lock()?;
        let mut nodes = 0;
        *potential = potential.take().or_else(|| Potential::new(&job.position, tables));
        let potential = potential.as_mut()?;
        self.steps.fetch_add(1, Relaxed);
        if let Some(moves) = potential.step(best.len().saturating_sub(2) as u32, &mut nodes) {
            job.offer(moves);
        }
        job.count(nodes);
        Some(nodes)
    }

    /// Takes a step of a beam towards beating `best`, and returns the nodes generated. `None` if every
    /// shortener that the job may have is in use.
    pub fn step(&self, job: &Job, best: &Moves, deadline: Instant, clock: &Clock, memory: &BeamMemory) -> Option<u64> {
        let now = clock.now();
        let mut running = self.take(job, now, memory)?;
        let time_left = search_end(deadline, best.len()).saturating_duration_since(now);
        let before = running.shortener.nodes();
        // A search for a proof has no deadline to aim at, and must not depend on the clock.
        let nominal = job.quality == Quality::Optimal;
        let left = if nominal {
            NOMINAL_LEFT
        } else {
            // It will get the share of a worker that it has had so far.
            let share = (running.spent + ASSUMED_HEAD_START).div_duration_f64(now - running.began + ASSUMED_HEAD_START);
            time_left.mul_f64(share)
        };
        let shorter = running.shortener.step(best, Time { spent: running.spent, left });
        running.spent += if nominal { NOMINAL_STEP } else { clock.now() - now };
        let nodes = running.shortener.nodes() - before;
        self.idle.lock().push(running);
        self.steps.fetch_add(1, Relaxed);
        job.count(nodes);
        if let Some(moves) = shorter {
            job.offer(moves);
        }
        Some(nodes)
    }

    fn take(&self, job: &Job, now: Instant, memory: &BeamMemory) -> Option<ActiveShortener> {
        let mut idle = self.idle.lock();
        // Beside a proof they take turns. Otherwise the first has every step, and others run only on workers that are spare.
        let takes_turns = job.quality == Quality::Optimal;
        let is_complete = !takes_turns || self.made.load(Relaxed) == Self::most(job);
        let turn =
            |running: &ActiveShortener| (if takes_turns { running.spent } else { Duration::ZERO }, running.variant);
        if let Some(next) = (0..idle.len()).min_by_key(|&at| turn(&idle[at])).filter(|_| is_complete) {
            return Some(idle.swap_remove(next));
        }
        let variant =
            self.made.fetch_update(Relaxed, Relaxed, |made| (made < Self::most(job)).then_some(made + 1)).ok()?;
        let share = memory.take(if job.position.tiles().len() > HUGE_CELLS { HUGE_BYTES } else { usize::MAX });
        let shortener = shorten::shortener(&job.position, job.metric, variant, share.bytes.max(LEAST_BYTES));
        Some(ActiveShortener { shortener, variant, began: now, spent: Duration::ZERO, _share: share })
    }
}
