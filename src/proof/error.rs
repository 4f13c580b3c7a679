//! The ways in which a proof can stop short.

use super::{coverage, journal};
use crate::engine::MAX_PART_LENGTH;

/// `E` is the [backend's](super::backend::Backend) own error.
#[derive(Debug, thiserror::Error)]
pub enum Error<E> {
    #[error(transparent)]
    Backend(E),
    #[error(transparent)]
    Journal(#[from] journal::Error),
    /// The solver or the journal is at fault, and no bound that has been reported can be trusted.
    #[error(transparent)]
    Unsound(#[from] coverage::Unsound),
    #[error(transparent)]
    TooLong(TooLong),
    #[error("time ran out before the proof was done")]
    TimeRanOut,
}

#[derive(Debug, thiserror::Error)]
#[error("the best solution has {length} moves, and a proof takes up to {MAX_PART_LENGTH}")]
pub struct TooLong {
    pub length: u32,
}
