//! One search, shared by every request that asks the same thing.
//!
//! Workers (`strategy`) and waiting requests (`waiter`) meet here and nowhere else. Workers publish
//! bounds through a `watch`, so they never wait for a client.

use std::{
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::Duration,
};

use tokio::sync::watch;

use super::{
    bounds::{Bounds, KnownSolution},
    error::Error,
    offload::cost,
    request::{Progress, Quality},
};
use crate::{
    platform::{Instant, Mutex},
    puzzle::{Metric, Moves, Position},
    tables::TableSet,
};

/// The nanoseconds that mapping back, replaying and writing out take for each move.
const FINISHING_PER_MOVE: u64 = 25;

const MAX_SMALL_CELLS: usize = 16;

/// When a search must end for a solution of so many moves to be sent by a deadline. That matters when there are millions.
pub fn search_end(deadline: Instant, moves: usize) -> Instant {
    deadline.checked_sub(cost(moves, FINISHING_PER_MOVE)).unwrap_or(deadline)
}

#[derive(Clone)]
pub struct JobState {
    pub bounds: Bounds,
    /// Why the search ended before it was done.
    pub failure: Option<Error>,
}

/// The paths to which the job for one part of a proof keeps. Its bounds hold only of those.
pub struct Scope {
    pub prefixes: Vec<Moves>,
    /// How much of the whole proof they are, on average.
    pub share: f64,
    pub max_length: u32,
    /// Every set that has been searched with.
    pub tables_used: Mutex<Vec<TableSet>>,
}

pub struct Job {
    pub position: Position,
    pub metric: Metric,
    pub quality: Quality,
    pub scope: Option<Scope>,
    time_left: Mutex<Option<Duration>>,
    state: watch::Sender<JobState>,
    nodes: AtomicU64,
    /// The deadline of each waiting request. `None` once the job has been given up.
    deadlines: Mutex<Option<Vec<Instant>>>,
}

impl Job {
    pub fn new(position: Position, metric: Metric, quality: Quality, bounds: Bounds, deadline: Instant) -> Self {
        Self {
            position,
            metric,
            quality,
            scope: None,
            time_left: Mutex::default(),
            state: watch::Sender::new(JobState { bounds: bounds.trimmed(), failure: None }),
            nodes: AtomicU64::new(0),
            deadlines: Mutex::new(Some(vec![deadline])),
        }
    }

    pub fn within(self, scope: Scope) -> Self {
        Self { scope: Some(scope), ..self }
    }

    /// Keeps a set that is about to be searched with, if the job is for a part.
    pub fn note_tables(&self, set: &TableSet) {
        if let Some(mut used) = self.scope.as_ref().map(|scope| scope.tables_used.lock())
            && !used.contains(set)
        {
            used.push(set.clone());
        }
    }

    /// Whether these bounds leave nothing to search for.
    pub fn is_done(&self, bounds: &Bounds) -> bool {
        bounds.is_proven() || self.scope.as_ref().is_some_and(|scope| bounds.lower > scope.max_length)
    }

    /// The bounds that have to be searched in vain before the job is done.
    pub fn iterations_left(&self, bounds: &Bounds) -> impl DoubleEndedIterator<Item = u32> + ExactSizeIterator + use<> {
        let end = bounds.upper().or(self.scope.as_ref().map(|scope| scope.max_length + 1)).unwrap_or(0);
        (bounds.lower..end).step_by(self.position.length_step(self.metric) as usize)
    }

    /// Whether most boards of this size are proven in a millisecond or so.
    pub fn is_small(&self) -> bool {
        self.position.tiles().len() <= MAX_SMALL_CELLS
    }

    /// Adds a waiting request, unless the job has been given up.
    pub fn join(&self, deadline: Instant) -> bool {
        self.deadlines.lock().as_mut().map(|deadlines| deadlines.push(deadline)).is_some()
    }

    /// Removes a waiting request. Returns whether the job is now given up.
    pub fn leave(&self, deadline: Instant) -> bool {
        let mut deadlines = self.deadlines.lock();
        if let Some(list) = &mut *deadlines
            && let Some(at) = list.iter().position(|&other| other == deadline)
        {
            list.swap_remove(at);
        }
        deadlines.take_if(|list| list.is_empty());
        deadlines.is_none()
    }

    /// The next deadline. If there is none, no one needs more work, and the job is given up.
    pub fn next_deadline(&self, now: Instant) -> Option<Instant> {
        let mut deadlines = self.deadlines.lock();
        let next = deadlines.as_ref()?.iter().copied().filter(|&deadline| deadline > now).min();
        deadlines.take_if(|_| next.is_none());
        next
    }

    pub fn watch(&self) -> watch::Receiver<JobState> {
        self.state.subscribe()
    }

    /// The bounds so far. The solution has no moves behind it.
    pub fn bounds(&self) -> Bounds {
        self.state.borrow().bounds.clone()
    }

    pub fn progress(&self) -> Progress {
        let bounds = self.bounds();
        let best_length = bounds.upper().map(|upper| upper as usize);
        let proof_time_left = *self.time_left.lock();
        Progress { lower_bound: bounds.lower as usize, best_length, nodes: self.nodes(), proof_time_left }
    }

    pub fn set_time_left(&self, time: Duration) {
        *self.time_left.lock() = Some(time);
    }

    /// Adds to what is known. Waiters are woken only if that settles the job; they hear of the rest
    /// at the next [`Self::announce`].
    pub fn learn(&self, bounds: Bounds) {
        let bounds = bounds.trimmed();
        self.state.send_if_modified(|state| state.bounds.merge(bounds) && self.is_done(&state.bounds));
    }

    pub fn raise(&self, lower: u32) {
        self.learn(Bounds { lower, best: None });
    }

    pub fn offer(&self, moves: Moves) {
        self.learn(Bounds { lower: 0, best: Some(KnownSolution::new(moves, self.metric)) });
    }

    pub fn announce(&self) {
        self.state.send_modify(|_| ());
    }

    pub fn fail(&self, error: Error) {
        *self.deadlines.lock() = None;
        self.state.send_modify(|state| state.failure = Some(error));
    }

    pub fn nodes(&self) -> u64 {
        self.nodes.load(Relaxed)
    }

    pub fn count(&self, nodes: u64) {
        self.nodes.fetch_add(nodes, Relaxed);
    }
}
