//! What a caller asks of the engine, and what it gets back.

use std::{ops::RangeInclusive, sync::Arc, time::Duration};

use super::{
    admission::{Admission, Permit},
    bounds::Bounds,
};
use crate::{
    platform::Instant,
    puzzle::{Moves, Problem, Solution},
};

/// Longer limits are cut to this, over a century, which keeps every deadline within the clock's range.
pub const MAX_TIME_LIMIT: Duration = Duration::from_secs(u32::MAX as u64);

/// How good a solution must be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Quality {
    /// The shortest solution found within the time limit. There is always one, however short the limit.
    #[default]
    Best,
    /// A solution that is proven shortest, or an error when time runs out.
    Optimal,
    /// The first solution there is.
    First,
}

impl Quality {
    /// Whether nothing is left to wait for.
    pub(super) fn is_met(self, bounds: &Bounds) -> bool {
        if self == Self::First { bounds.best.is_some() } else { bounds.is_proven() }
    }
}

pub struct Request {
    pub problem: Arc<Problem>,
    pub quality: Quality,
    pub deadline: Instant,
    pub admission: Admission,
    /// A solution of the board that is known already.
    pub plan: Option<Moves>,
    /// The distances that are of interest. The request ends, unproven, once its bounds rule them out.
    pub distances: RangeInclusive<u32>,
    /// Whether its caller will go on if it ends with no proof. It then ends unproven, whatever its quality.
    pub is_trial: bool,
}

impl Request {
    pub fn new(problem: impl Into<Arc<Problem>>, quality: Quality, deadline: Instant, admission: Admission) -> Self {
        Self {
            problem: problem.into(),
            quality,
            deadline,
            admission,
            plan: None,
            distances: 0..=u32::MAX,
            is_trial: false,
        }
    }

    pub fn with_plan(self, plan: Option<Moves>) -> Self {
        Self { plan, ..self }
    }

    /// Whether searching on could change nothing that the caller cares about.
    pub(super) fn is_settled(&self, bounds: &Bounds) -> bool {
        self.quality.is_met(bounds) || bounds.exclude(&self.distances)
    }
}

/// A solution and how it was come by.
#[derive(Clone, Debug)]
pub struct Answer {
    pub solution: Solution,
    pub nodes: u64,
    #[cfg(any(test, feature = "service"))]
    pub cached: bool,
    /// A long solution keeps its request's permit, which bounds the memory of those being sent.
    pub(super) _permit: Option<Permit>,
}

/// How far a search has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// No solution is shorter than this.
    pub lower_bound: usize,
    /// The length of the shortest solution so far.
    pub best_length: Option<usize>,
    /// The positions that the search has generated.
    pub nodes: u64,
    /// An estimate of what a proof still needs, once a search for one has run for a second or two.
    pub proof_time_left: Option<Duration>,
}
