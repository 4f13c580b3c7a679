//! Where futures, timers and threads run.

use std::{any::Any, io, panic::AssertUnwindSafe, task::Poll};

use futures_util::{
    FutureExt, TryFutureExt,
    future::{self, BoxFuture},
};
use tokio::sync::oneshot;

use super::{Clock, Instant, driver::Background, event_loop::EventLoop, memory, thread};

/// Work that runs whether or not it is awaited. Dropping this cancels it, unless it is blocking work that has begun.
pub type Task<T> = BoxFuture<'static, Result<T, TaskError>>;

/// Why a task gave no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskError {
    Panicked,
    /// The system had no thread to give.
    NoThread,
    /// Its runtime was shut down.
    #[cfg(any(test, feature = "cli"))]
    Stopped,
}

#[derive(Clone)]
pub struct Runtime {
    executor: Executor,
    /// What stands in for threads where there are none.
    background: Option<Background>,
    clock: Clock,
}

#[derive(Clone)]
enum Executor {
    EventLoop(EventLoop),
    /// The threads that serve the network. A request that waits there is answered without waking another thread.
    #[cfg(any(test, feature = "cli"))]
    Tokio(tokio::runtime::Handle),
}

impl Runtime {
    /// A runtime with a thread of its own, which ends when the last clone and the last task are gone.
    pub fn start() -> io::Result<Self> {
        memory::conserve_address_space();
        EventLoop::start().map(Executor::EventLoop).map(Self::new)
    }

    /// A runtime that starts no thread, and runs only while its driver does.
    #[cfg(any(test, feature = "service"))]
    pub fn without_threads() -> (Self, super::Driver) {
        let (driver, event_loop, background) = super::Driver::new();
        (Self { background: Some(background), ..Self::new(Executor::EventLoop(event_loop)) }, driver)
    }

    /// The tokio runtime that the caller is in, which must have timers.
    #[cfg(any(test, feature = "cli"))]
    pub fn tokio() -> Self {
        Self::new(Executor::Tokio(tokio::runtime::Handle::current()))
    }

    fn new(executor: Executor) -> Self {
        Self { executor, background: None, clock: Clock::System }
    }

    #[cfg(test)]
    pub fn with_clock(self, clock: Clock) -> Self {
        Self { clock, ..self }
    }

    pub fn has_threads(&self) -> bool {
        self.background.is_none()
    }

    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    pub fn now(&self) -> Instant {
        self.clock.now()
    }

    pub async fn sleep_until(&self, deadline: Instant) {
        match (&self.clock, &self.executor) {
            #[cfg(test)]
            (Clock::Manual(time), _) => drop(time.subscribe().wait_for(|&now| now >= deadline).await),
            (Clock::System, Executor::EventLoop(event_loop)) => event_loop.sleep_until(deadline).await,
            #[cfg(any(test, feature = "cli"))]
            (Clock::System, Executor::Tokio(handle)) => {
                let sleep = {
                    let _context = handle.enter();
                    tokio::time::sleep_until(deadline.into())
                };
                sleep.await;
            }
        }
    }

    /// Lets other futures run, if they are due a turn. A loop that may never have to wait calls this.
    pub async fn cooperate(&self) {
        match &self.executor {
            Executor::EventLoop(_) => yield_now().await,
            #[cfg(any(test, feature = "cli"))]
            Executor::Tokio(_) => tokio::task::coop::consume_budget().await,
        }
    }

    pub fn spawn<T: Send + 'static>(&self, future: impl Future<Output = T> + Send + 'static) -> Task<T> {
        typed(self.spawn_untyped(future.map(untyped).boxed()))
    }

    /// Runs work that would hold up other futures. Each piece may take a thread, so the caller bounds their number.
    pub fn spawn_blocking<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Task<T> {
        typed(self.spawn_blocking_untyped(Box::new(|| untyped(work()))))
    }

    fn spawn_untyped(&self, future: BoxFuture<'static, Untyped>) -> Task<Untyped> {
        match &self.executor {
            Executor::EventLoop(event_loop) => {
                event_loop.spawn(AssertUnwindSafe(future).catch_unwind().map_err(|_| TaskError::Panicked)).boxed()
            }
            #[cfg(any(test, feature = "cli"))]
            Executor::Tokio(handle) => of_tokio(handle.spawn(future)),
        }
    }

    fn spawn_blocking_untyped(&self, work: Box<dyn FnOnce() -> Untyped + Send>) -> Task<Untyped> {
        match &self.executor {
            Executor::EventLoop(_) if !self.has_threads() => self.spawn_untyped(async { work() }.boxed()),
            Executor::EventLoop(_) => {
                let (sender, value) = oneshot::channel();
                match thread::spawn("blocking", move || drop(sender.send(work()))) {
                    Ok(()) => value.map_err(|_| TaskError::Panicked).boxed(),
                    Err(_) => future::err(TaskError::NoThread).boxed(),
                }
            }
            #[cfg(any(test, feature = "cli"))]
            Executor::Tokio(handle) => of_tokio(handle.spawn_blocking(work)),
        }
    }

    /// Starts long work, such as a worker's, on a thread of its own. If there are no threads, it must pause often.
    pub fn spawn_thread<F: Future<Output = ()> + 'static>(
        &self,
        name: &str,
        work: impl FnOnce() -> F + Send + 'static,
    ) -> io::Result<()> {
        match &self.background {
            None => thread::spawn(name, || thread::block_on(work()))?,
            Some(background) => background.spawn(work()),
        }
        Ok(())
    }
}

/// A task's value on its way through an executor, whose code is then compiled once and not for each of some sixty futures.
type Untyped = Box<dyn Any + Send>;

fn untyped<T: Send + 'static>(value: T) -> Untyped {
    Box::new(value)
}

fn typed<T: Send + 'static>(task: Task<Untyped>) -> Task<T> {
    async { Ok(*task.await?.downcast().expect("a task gives the value that it was spawned for")) }.boxed()
}

/// Goes to the back of the executor's queue.
pub async fn yield_now() {
    let mut has_yielded = false;
    future::poll_fn(|context| {
        if std::mem::replace(&mut has_yielded, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

#[cfg(any(test, feature = "cli"))]
fn of_tokio(task: tokio::task::JoinHandle<Untyped>) -> Task<Untyped> {
    let error = |end: tokio::task::JoinError| if end.is_panic() { TaskError::Panicked } else { TaskError::Stopped };
    tokio_util::task::AbortOnDropHandle::new(task).map_err(error).boxed()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[tokio::test]
    async fn each_kind_of_runtime_gives_a_tasks_value_and_outlives_its_panic() {
        for runtime in [Runtime::start().unwrap(), Runtime::tokio()] {
            assert_eq!(runtime.spawn(async { panic!("on purpose") }).await, Err::<(), _>(TaskError::Panicked));
            assert_eq!(runtime.spawn_blocking(|| panic!("on purpose")).await, Err::<(), _>(TaskError::Panicked));
            let began = runtime.now();
            let inner = runtime.clone();
            let task = runtime.spawn(async move {
                inner.cooperate().await;
                inner.sleep_until(began + Duration::from_millis(5)).await;
                inner.spawn_blocking(|| 7).await
            });
            assert_eq!(task.await, Ok(Ok(7)));
            assert!(runtime.now() - began >= Duration::from_millis(5));
        }
    }
}
