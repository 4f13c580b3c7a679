//! The caller's side of a request.

use std::{
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};

use futures_util::{FutureExt, future::BoxFuture};

use super::{
    bounds::Replayed,
    error::Error,
    job::Job,
    request::{Answer, Progress},
};
use crate::{
    platform::{Mutex, Runtime},
    puzzle::{Problem, Solution},
};

/// Where a request shows the job that it is waiting for.
pub type Monitor = Arc<Mutex<Option<Arc<Job>>>>;

/// A request that is under way. Await it on any executor, or block on it. Dropping it cancels it.
///
/// It runs, and keeps its deadline, whether or not anyone is waiting.
pub struct Handle<T = Answer> {
    state: State<T>,
    monitor: Monitor,
}

enum State<T> {
    /// It needed no waiting. `None` once the result has been taken.
    Ready(Option<Result<T, Error>>),
    Running(BoxFuture<'static, Result<T, Error>>),
}

// A result is never pinned.
impl<T> Unpin for Handle<T> {}

impl<T: Send + 'static> Handle<T> {
    /// Runs `work` here for as long as it need not wait, and from then on as a task of the runtime.
    pub(super) fn start(
        runtime: &Runtime,
        monitor: Monitor,
        work: impl Future<Output = Result<T, Error>> + Send + 'static,
    ) -> Self {
        let mut work = work.boxed();
        let state = match work.as_mut().now_or_never() {
            Some(result) => State::Ready(Some(result)),
            None => State::Running(runtime.spawn(work).map(|ended| ended?).boxed()),
        };
        Self { state, monitor }
    }

    /// The same request, with its answer in another form.
    pub fn map_answer<U>(self, convert: impl FnOnce(T) -> U + Send + 'static) -> Handle<U> {
        let state = match self.state {
            State::Ready(result) => State::Ready(result.map(|result| result.map(convert))),
            State::Running(running) => State::Running(running.map(|result| result.map(convert)).boxed()),
        };
        Handle { state, monitor: self.monitor }
    }
}

impl<T> Handle<T> {
    /// The result, if it needed no waiting.
    pub(super) fn take_ready(&mut self) -> Option<Result<T, Error>> {
        if let State::Ready(result) = &mut self.state { result.take() } else { None }
    }

    /// How far the search has come, once it has begun.
    pub fn progress(&self) -> Option<Progress> {
        self.monitor.lock().as_ref().map(|job| job.progress())
    }

    /// The best solution so far, if it has at most `max_moves`.
    pub fn best(&self, problem: &Problem, max_moves: usize) -> Option<Solution> {
        let bounds = self.monitor.lock().as_ref()?.bounds();
        let is_short = bounds.best.as_ref()?.all.len() <= max_moves;
        is_short.then(|| Replayed::of(problem, bounds))?.map(|(_, solution)| solution)
    }
}

impl<T> Future for Handle<T> {
    type Output = Result<T, Error>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        match &mut self.state {
            State::Ready(result) => Poll::Ready(result.take().expect("a handle gives its result once")),
            State::Running(running) => running.poll_unpin(cx),
        }
    }
}
