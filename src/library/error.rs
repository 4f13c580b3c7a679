//! The library's one error.

use std::{
    fmt::{self, Display},
    time::Duration,
};

use super::Solution;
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
    TimeRanOut(TimeOut),
}

/// What a search had reached when its time ran out. It displays as a sentence.
///
/// ```
/// # use std::time::Duration;
/// # use slided::{Error, Puzzle, Quality, Solver};
/// let solver = Solver::new()?;
/// let puzzle = Puzzle::new(9, 9)?;
/// let search = solver.start(&puzzle, &puzzle.shuffle(1), Quality::Optimal, Duration::from_millis(10));
/// let Err(Error::TimeRanOut(time_out)) = search.wait() else { panic!("no one has proven such a board") };
/// assert!(time_out.lower_bound.unwrap() < time_out.best.unwrap().length);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TimeOut {
    /// No solution is shorter than this. It is `None` if the search was not for a solution.
    pub lower_bound: Option<usize>,
    /// The shortest solution that was found.
    pub best: Option<Solution>,
    /// An estimate of what the proof still needed.
    pub proof_time_left: Option<Duration>,
    cause: Box<engine::Error>,
}

impl Display for TimeOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause.fmt(f)
    }
}

impl TimeOut {
    fn of(cause: engine::Error) -> Self {
        let unproven = cause.unproven();
        Self {
            lower_bound: unproven.map(|unproven| unproven.lower_bound as usize),
            best: unproven.and_then(|unproven| unproven.best.as_ref()).map(Solution::of),
            proof_time_left: unproven.and_then(|unproven| unproven.proof_time_left),
            cause: cause.into(),
        }
    }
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
            engine::Error::Overloaded => Self::Failed("the solver has too many searches under way".to_owned()),
            error @ engine::Error::TooFewBoards { .. } => Self::invalid(error),
            error if error.is_time_out() => Self::TimeRanOut(TimeOut::of(error)),
            error => Self::Failed(error.to_string()),
        }
    }
}
