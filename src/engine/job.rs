//! One search, shared by every request that asks the same thing.
//!
//! Workers (`lane`) and waiting requests (`search`) meet here and nowhere else. Workers publish
//! bounds through a `watch`, so they never wait for a client.

use std::{
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio::sync::watch;

use super::{
    bounds::{Bounds, Plan},
    pool::Account,
    proof::Proof,
    shortening::Shorteners,
};
use crate::{
    puzzle::{Metric, Moves, Position},
    search::constructive::Construction,
};

/// How good a solution must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quality {
    /// The shortest by the deadline, and in any case some solution.
    Best,
    Optimal,
    First,
}

impl Quality {
    /// Whether nothing is left to wait for.
    pub fn is_met(self, bounds: &Bounds) -> bool {
        if self == Self::First { bounds.best.is_some() } else { bounds.is_proven() }
    }

    /// Whether the search goes on past its deadline.
    pub fn needs_first_solution(self, bounds: &Bounds) -> bool {
        self != Self::Optimal && bounds.best.is_none()
    }
}

#[derive(Clone)]
pub struct State {
    pub bounds: Bounds,
    pub panicked: bool,
}

pub struct Job {
    pub position: Position,
    pub metric: Metric,
    pub quality: Quality,
    pub account: Account,
    pub proof: Proof,
    pub shorteners: Shorteners,
    construction: Mutex<Option<Construction>>,
    state: watch::Sender<State>,
    nodes: AtomicU64,
    /// The deadline of each waiting request. `None` once the workers have given the job up.
    deadlines: Mutex<Option<Vec<Instant>>>,
}

impl Job {
    pub fn new(position: Position, metric: Metric, quality: Quality, bounds: Bounds, deadline: Instant) -> Self {
        Self {
            position,
            metric,
            quality,
            account: Account::default(),
            proof: Proof::default(),
            shorteners: Shorteners::default(),
            construction: Mutex::new(None),
            state: watch::Sender::new(State {
                bounds: Bounds { best: bounds.best.map(Plan::trimmed), ..bounds },
                panicked: false,
            }),
            nodes: AtomicU64::new(0),
            deadlines: Mutex::new(Some(vec![deadline])),
        }
    }

    /// Whether most boards of this size are proven in a millisecond or so.
    pub fn is_small(&self) -> bool {
        self.position.tiles().len() <= 16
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

    /// The time until the next deadline, or `None` if no one needs more work. A request whose client
    /// has stopped reading does not see its deadline pass, so the workers look for themselves.
    pub fn time_left(&self, now: Instant) -> Option<Duration> {
        let mut deadlines = self.deadlines.lock();
        let next = deadlines.as_ref()?.iter().filter_map(|deadline| deadline.checked_duration_since(now)).min();
        let left =
            next.or_else(|| self.quality.needs_first_solution(&self.state.borrow().bounds).then_some(Duration::ZERO));
        deadlines.take_if(|_| left.is_none());
        left
    }

    pub fn watch(&self) -> watch::Receiver<State> {
        self.state.subscribe()
    }

    /// The bounds so far. The plan has no moves behind it.
    pub fn bounds(&self) -> Bounds {
        self.state.borrow().bounds.clone()
    }

    /// Adds to what is known. Waiters are woken only if that settles the job or gives its first
    /// solution; they hear of the rest at the next [`Self::announce`].
    pub fn learn(&self, bounds: Bounds) {
        let bounds = Bounds { best: bounds.best.map(Plan::trimmed), ..bounds };
        self.state.send_if_modified(|state| {
            let first = state.bounds.best.is_none() && bounds.best.is_some();
            state.bounds.merge(bounds) && (first || state.bounds.is_proven())
        });
    }

    pub fn raise(&self, lower: u32) {
        self.learn(Bounds { lower, best: None });
    }

    pub fn offer(&self, moves: Moves) {
        self.learn(Bounds { lower: 0, best: Some(Plan::new(moves, self.metric)) });
    }

    /// Takes a step towards the first solution, unless another worker is taking one.
    pub fn construct(&self) -> bool {
        let Some(mut construction) = self.construction.try_lock() else { return false };
        if let Some(moves) = construction.get_or_insert_with(|| Construction::new(&self.position)).step() {
            self.offer(moves);
            *construction = None;
        }
        true
    }

    pub fn announce(&self) {
        self.state.send_modify(|_| ());
    }

    pub fn fail(&self) {
        *self.deadlines.lock() = None;
        self.state.send_modify(|state| state.panicked = true);
    }

    pub fn nodes(&self) -> u64 {
        self.nodes.load(Relaxed)
    }

    pub fn count(&self, nodes: u64) {
        self.nodes.fetch_add(nodes, Relaxed);
    }
}
