//! One worker's queue, and the order in which its tasks run.
//!
//! The task whose job has had the least time goes first, so small requests overtake long ones. A
//! job whose deadline is nearer than that goes by its deadline instead, since it has no later turn.
//! Two shares of the worker's time are set aside so that nothing starves: one for the task that has
//! waited longest, and one for building tables. A build has only its least share while a job is near its deadline,
//! since the tables would come too late for that job. Beyond its share it has only the time that no job wants.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use tokio_util::sync::CancellationToken;

use super::task::{SLICE, Task};
use crate::platform::{Instant, Mutex};

/// Jobs that have had this much time rank equal and take turns. Without a cap, each new long job
/// would hold up all older ones until it had caught up with them.
const LONG_JOB: Duration = Duration::from_millis(50);
/// After this much work by rank, the task that has waited longest gets a whole slice.
const OLDEST_EVERY: Duration = Duration::from_millis(4);
/// Builds and jobs take turns of one slice each, but for these: a build with `Most` has eight, and jobs have four
/// between the turns of one with `Fifth`.
const LONG_BUILD_TURN: Duration = SLICE.saturating_mul(8);
const LONG_BUILD_INTERVAL: Duration = SLICE.saturating_mul(4);

/// The time that the tasks of one job have had, in nanoseconds.
#[derive(Clone, Default)]
pub struct Account(Arc<AtomicU64>);

impl Account {
    pub(super) fn charge(&self, time: Duration) {
        self.0.fetch_add(time.as_nanos() as u64, Relaxed);
    }

    pub fn served(&self) -> Duration {
        Duration::from_nanos(self.0.load(Relaxed))
    }
}

/// How much of a busy worker's time a table build gets. It gets all of an idle one's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuildShare {
    Most,
    Half,
    Fifth,
}

impl BuildShare {
    /// How long it may keep a worker that is wanted.
    pub(super) fn turn(self) -> Duration {
        if self == Self::Most { LONG_BUILD_TURN } else { SLICE }
    }

    /// The time that jobs get between two of its turns.
    fn interval(self) -> Duration {
        if self == Self::Fifth { LONG_BUILD_INTERVAL } else { SLICE }
    }
}

pub enum Owner {
    Job(Account),
    Build(BuildShare),
}

/// Why a task may have its turn. The first goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    /// A build whose share is due.
    DueBuild,
    /// Jobs, when the share of the one that has waited longest is due.
    OldestJob,
    Job,
    /// A build, on a worker that would be idle.
    Build,
}

impl Precedence {
    /// Whether the turn is one of the shares that are set aside, which no new job cuts short.
    pub fn is_set_aside(self) -> bool {
        matches!(self, Self::DueBuild | Self::OldestJob)
    }
}

pub struct Queued {
    pub task: Box<dyn Task>,
    pub owner: Owner,
    pub deadline: Option<Instant>,
    /// When it was submitted, until it has had its first slice.
    pub submitted: Option<Instant>,
    /// If the task lends its worker, that runs nothing else until this is cancelled.
    pub given_back: Option<CancellationToken>,
}

impl Queued {
    pub fn new(task: impl Task + 'static, owner: Owner) -> Self {
        Self { task: Box::new(task), owner, deadline: None, submitted: None, given_back: None }
    }

    fn is_nearly_due(&self, now: Instant) -> bool {
        self.deadline.is_some_and(|deadline| deadline < now + LONG_JOB)
    }
}

/// The time that a worker has given to jobs since the task that waited longest, and since a table build, last had a turn.
#[derive(Clone, Copy, Default)]
pub struct TimeSinceTurn {
    oldest: Duration,
    builds: Duration,
}

impl TimeSinceTurn {
    pub fn record(&mut self, turn: Precedence, spent: Duration) {
        *self = match turn {
            Precedence::DueBuild => Self { builds: Duration::ZERO, ..*self },
            Precedence::OldestJob => Self { oldest: Duration::ZERO, builds: self.builds + spent },
            Precedence::Job => Self { oldest: self.oldest + spent, builds: self.builds + spent },
            Precedence::Build => *self,
        };
    }

    /// The least goes first, and among equals the one that has waited longest.
    fn rank(self, queued: &Queued, now: Instant, is_pressed: bool) -> (Precedence, Duration) {
        let is_due = |share: BuildShare| self.builds >= if is_pressed { BuildShare::Fifth } else { share }.interval();
        match &queued.owner {
            Owner::Build(share) if is_due(*share) => (Precedence::DueBuild, share.interval()),
            Owner::Job(_) if self.oldest >= OLDEST_EVERY => (Precedence::OldestJob, Duration::ZERO),
            Owner::Job(account) => {
                let left = queued.deadline.map_or(LONG_JOB, |deadline| deadline.saturating_duration_since(now));
                (Precedence::Job, account.served().min(left).min(LONG_JOB))
            }
            Owner::Build(share) => (Precedence::Build, share.interval()),
        }
    }
}

#[derive(Default)]
#[repr(align(128))]
pub struct Shard {
    /// In order of arrival. Admission keeps it short enough to scan.
    queue: Mutex<Vec<Queued>>,
    len: AtomicUsize,
    /// Set when a new job is waiting for this worker.
    pub newcomer: AtomicBool,
}

impl Shard {
    pub fn len(&self) -> usize {
        self.len.load(Relaxed)
    }

    /// Returns the new length.
    pub fn push(&self, queued: Queued) -> usize {
        let mut queue = self.queue.lock();
        queue.push(queued);
        self.len.store(queue.len(), Relaxed);
        queue.len()
    }

    pub fn pop(&self, since_turn: TimeSinceTurn, now: Instant) -> Option<(Queued, Precedence)> {
        let mut queue = self.queue.lock();
        let is_pressed = queue.iter().any(|queued| queued.is_nearly_due(now));
        let ranks = queue.iter().map(|queued| since_turn.rank(queued, now, is_pressed));
        let (next, (precedence, _)) = ranks.enumerate().min_by_key(|&(_, rank)| rank)?;
        self.len.store(queue.len() - 1, Relaxed);
        Some((queue.remove(next), precedence))
    }

    pub fn has_job(&self) -> bool {
        self.queue.lock().iter().any(|queued| matches!(queued.owner, Owner::Job(_)))
    }

    /// Whether a job in it is near its deadline.
    pub fn is_pressed(&self, now: Instant) -> bool {
        self.queue.lock().iter().any(|queued| queued.is_nearly_due(now))
    }

    pub fn take_all(&self) -> Vec<Queued> {
        let mut queue = self.queue.lock();
        self.len.store(0, Relaxed);
        std::mem::take(&mut *queue)
    }
}
