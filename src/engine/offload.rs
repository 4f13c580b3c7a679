//! Runs work that is linear in a request's size, such as reading a board or replaying a solution.
//!
//! It cannot be sliced as a search can, and on a thread that serves the network it would hold up
//! every other call. So all but the briefest runs on a few other threads, and is admitted by its cost.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use tokio::sync::Semaphore;

use super::error::Error;
use crate::platform::{Runtime, Task};

/// The work that may be waiting for each thread before new calls are refused.
const BACKLOG: Duration = Duration::from_millis(500);
/// The longest work that is done on the spot, where it delays other calls. A thousand calls may be open, but few hold a permit.
const BRIEF: Duration = Duration::from_micros(50);
const BRIEF_WITH_PERMIT: Duration = Duration::from_micros(250);

/// Whose work it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Work {
    /// A call that has not been admitted. It is refused while the backlog is full.
    NewCall,
    /// An item of a batch, which waits behind the same backlog.
    #[cfg(any(test, feature = "service"))]
    BatchItem,
    /// A call with a permit, and a deadline to keep. These have threads of their own.
    Admitted,
}

impl Work {
    fn brief(self) -> Duration {
        if self == Self::Admitted { BRIEF_WITH_PERMIT } else { BRIEF }
    }
}

struct Queue {
    threads: Arc<Semaphore>,
    /// The cost of the work that is waiting or running, in nanoseconds.
    backlog: Arc<AtomicU64>,
}

/// A cost that counts towards a backlog until this is dropped.
struct BacklogEntry {
    backlog: Arc<AtomicU64>,
    nanoseconds: u64,
}

impl Drop for BacklogEntry {
    fn drop(&mut self) {
        self.backlog.fetch_sub(self.nanoseconds, Relaxed);
    }
}

pub struct Offload {
    runtime: Runtime,
    unadmitted: Queue,
    admitted: Queue,
    max_backlog: u64,
}

impl Offload {
    pub(super) fn new(runtime: Runtime, threads: usize) -> Self {
        let queue = || Queue { threads: Arc::new(Semaphore::new(threads)), backlog: Arc::default() };
        Self {
            runtime,
            unadmitted: queue(),
            admitted: queue(),
            max_backlog: BACKLOG.as_nanos() as u64 * threads as u64,
        }
    }

    /// Runs `work`, which is expected to take about `cost`. Dropping the future withdraws it unless it has begun.
    pub async fn run<T: Send + 'static>(
        &self,
        whose: Work,
        cost: Duration,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        if cost <= whose.brief() {
            return Ok(work());
        }
        let queue = if whose == Work::Admitted { &self.admitted } else { &self.unadmitted };
        let entry = BacklogEntry { backlog: queue.backlog.clone(), nanoseconds: cost.as_nanos() as u64 };
        if queue.backlog.fetch_add(entry.nanoseconds, Relaxed) >= self.max_backlog && whose == Work::NewCall {
            return Err(Error::Overloaded);
        }
        // A task of its own takes the thread. This future may be in a stream whose client has stopped
        // reading, and a thread that was granted to it there would be lost to everyone.
        let thread = queue.threads.clone().acquire_owned();
        let runtime = self.runtime.clone();
        let running: Task<_> = self.runtime.spawn(async move {
            let held = (entry, thread.await);
            let run = move || {
                let _held = held;
                work()
            };
            runtime.spawn_blocking(run).await
        });
        Ok(running.await??)
    }
}

/// The cost of handling some items at so many nanoseconds each.
pub fn cost(items: usize, nanos_each: u64) -> Duration {
    Duration::from_nanos(items as u64 * nanos_each)
}

#[cfg(test)]
mod tests {
    use std::{pin::pin, sync::mpsc};

    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn work_that_no_one_polls_keeps_no_thread_from_the_rest() {
        let offload = Offload::new(Runtime::tokio(), 1);
        let (release, released) = mpsc::channel::<()>();
        let mut first = pin!(offload.run(Work::Admitted, BACKLOG, move || released.recv().is_err()));
        let mut forgotten = pin!(offload.run(Work::Admitted, BACKLOG, || 1));
        assert!(first.as_mut().now_or_never().is_none() && forgotten.as_mut().now_or_never().is_none());
        drop(release);
        assert_eq!(offload.run(Work::Admitted, BACKLOG, || 2).await.unwrap(), 2);
    }

    #[tokio::test]
    async fn a_full_backlog_refuses_new_calls_and_delays_neither_brief_nor_admitted_work() {
        let offload = Offload::new(Runtime::tokio(), 1);
        let (release, released) = mpsc::channel::<()>();
        let mut hog = pin!(offload.run(Work::NewCall, BACKLOG, move || released.recv().is_err()));
        let mut item = pin!(offload.run(Work::BatchItem, BACKLOG, || 1));
        assert!(hog.as_mut().now_or_never().is_none() && item.as_mut().now_or_never().is_none());

        assert!(matches!(offload.run(Work::NewCall, BACKLOG, || 2).await, Err(Error::Overloaded)));
        assert_eq!(offload.run(Work::NewCall, Duration::ZERO, || 3).await.unwrap(), 3);
        assert_eq!(offload.run(Work::Admitted, BACKLOG, || 4).await.unwrap(), 4);
        drop(release);
        assert_eq!((hog.await.unwrap(), item.await.unwrap()), (true, 1));
        assert_eq!(offload.run(Work::NewCall, BACKLOG, || 5).await.unwrap(), 5);
    }
}
