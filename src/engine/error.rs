//! The ways in which the engine can fail to answer.

use crate::platform::TaskError;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("the server has all the work that it admits; try again shortly")]
    Overloaded,
    #[error("the server is shutting down")]
    ShuttingDown,
    #[error("time ran out before a solution was proven optimal: it needs at least {lower} moves{}", at_most(*upper))]
    Unproven { lower: u32, upper: Option<u32> },
    #[error("time ran out before all solutions were listed")]
    ListUnfinished,
    #[error("time ran out before the distance after every legal move was proven")]
    RatingUnfinished,
    #[error("time ran out before the part was searched")]
    PartUnfinished,
    #[error("time ran out before all boards were dealt; a far distance may be out of reach, or may not exist")]
    ScrambleUnfinished,
    #[error("internal fault: {0}")]
    Internal(&'static str),
}

impl Error {
    /// Whether more time might have helped.
    pub fn is_time_out(&self) -> bool {
        matches!(
            self,
            Self::Unproven { .. }
                | Self::ListUnfinished
                | Self::RatingUnfinished
                | Self::PartUnfinished
                | Self::ScrambleUnfinished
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

fn at_most(upper: Option<u32>) -> String {
    upper.map(|upper| format!(" and at most {upper}")).unwrap_or_default()
}
