//! The ways in which the engine can fail to answer.

use std::{fmt, time::Duration};

use crate::{
    platform::{TaskError, memory::OutOfMemory},
    puzzle::Solution,
};

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("the server has all the work that it admits; try again shortly")]
    Overloaded,
    #[error("the server is shutting down")]
    ShuttingDown,
    #[error("time ran out before a solution was proven optimal: {0}")]
    Unproven(Box<Unproven>),
    #[error("time ran out before all solutions were listed")]
    ListUnfinished,
    #[error("time ran out before the distance after every legal move was proven")]
    RatingUnfinished,
    #[error("time ran out before the part was searched")]
    PartUnfinished,
    #[error("time ran out before all boards were dealt; a far distance may be out of reach, or may not exist")]
    ScrambleUnfinished,
    /// A time-out of one row of an array.
    #[error("row {0}: {1}")]
    RowUnfinished(usize, Box<Self>),
    #[error("{wanted} different boards are wanted, and those distances have {boards}")]
    TooFewBoards { wanted: usize, boards: usize },
    #[error(transparent)]
    OutOfMemory(OutOfMemory),
    #[error("internal fault: {0}")]
    Internal(&'static str),
}

impl Error {
    pub fn unproven(&self) -> Option<&Unproven> {
        match self {
            Self::Unproven(unproven) => Some(unproven),
            Self::RowUnfinished(_, cause) => cause.unproven(),
            _ => None,
        }
    }

    /// Whether more time might have helped.
    pub fn is_time_out(&self) -> bool {
        !matches!(
            self,
            Self::Overloaded
                | Self::ShuttingDown
                | Self::TooFewBoards { .. }
                | Self::OutOfMemory(_)
                | Self::Internal(_)
        )
    }
}

impl From<TaskError> for Error {
    fn from(error: TaskError) -> Self {
        match error {
            TaskError::Panicked => Self::Internal("a task panicked"),
            TaskError::NoThread => Self::Internal("the system has no thread to give"),
            #[cfg(any(test, feature = "cli"))]
            TaskError::Stopped => Self::ShuttingDown,
        }
    }
}

/// What a search had reached when its time ran out.
#[derive(Clone, Debug)]
pub struct Unproven {
    pub lower_bound: u32,
    pub best: Option<Solution>,
    /// The forecast for the rest of the proof.
    pub proof_time_left: Option<Duration>,
}

impl Unproven {
    pub fn best_length(&self) -> Option<u32> {
        self.best.as_ref().map(Solution::length)
    }
}

impl fmt::Display for Unproven {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "it needs at least {} moves", self.lower_bound)?;
        self.best_length().map_or(Ok(()), |length| write!(f, " and at most {length}"))
    }
}
