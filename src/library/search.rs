//! A call that has been started.

use std::{
    pin::Pin,
    task::{Context, Poll},
};

use futures_util::FutureExt;

use super::{Error, Solution};
use crate::{
    engine::{Handle, Progress},
    platform,
};

/// A search that is under way. Await it on any executor, or [wait](Self::wait) for it. Dropping it cancels it.
///
/// ```
/// # use std::{thread, time::Duration};
/// # use slided::{Puzzle, Quality, Solver};
/// let solver = Solver::new()?;
/// let puzzle = Puzzle::new(6, 6)?;
/// let search = solver.start(&puzzle, &puzzle.shuffle(1), Quality::Optimal, Duration::from_secs(3600));
/// while search.progress().is_none_or(|progress| progress.nodes < 100_000) {
///     thread::sleep(Duration::from_millis(10));
/// }
/// drop(search);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "dropping a search cancels it"]
pub struct Search<T = Solution>(pub(super) Result<Handle<T>, Error>);

impl<T> Search<T> {
    /// Blocks this thread until there is an answer.
    pub fn wait(self) -> Result<T, Error> {
        platform::block_on(self)
    }

    /// How far a search from [`Solver::start`](super::Solver::start) has come. It is `None` until that has needed a worker.
    pub fn progress(&self) -> Option<Progress> {
        self.0.as_ref().ok()?.progress()
    }
}

impl<T> Future for Search<T> {
    type Output = Result<T, Error>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        match &mut self.0 {
            Ok(handle) => handle.poll_unpin(cx).map_err(Error::of_engine),
            Err(error) => Poll::Ready(Err(error.clone())),
        }
    }
}
