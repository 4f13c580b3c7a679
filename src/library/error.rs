//! The library's one error.

use std::fmt::Display;

use crate::{engine, puzzle::Unsolvable};

/// Why there is no answer. Its message names the cause.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A board, goal, move or size is malformed, too large, or does not fit the others.
    #[error("{0}")]
    Invalid(String),
    /// No moves take the board to its goal.
    #[error("{0}")]
    Unsolvable(String),
    /// The solver itself failed.
    #[error("{0}")]
    Failed(String),
    /// The time limit came before the proof that was asked for.
    #[error("{0}")]
    TimeRanOut(String),
}

impl Error {
    pub(super) fn invalid(cause: impl Display) -> Self {
        Self::Invalid(cause.to_string())
    }

    pub(super) fn unsolvable(cause: Unsolvable) -> Self {
        Self::Unsolvable(cause.to_string())
    }

    pub(super) fn of_engine(error: engine::Error) -> Self {
        match error {
            engine::Error::ShuttingDown => Self::Failed("the solver has been dropped".to_owned()),
            error if error.is_time_out() => Self::TimeRanOut(error.to_string()),
            error => Self::Failed(error.to_string()),
        }
    }
}
