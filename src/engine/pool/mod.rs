//! The worker pool: dedicated threads that run resumable `task`s in slices.
//!
//! Each worker has a `queue`, its *shard*. A task lands on the shard of its key, and a worker whose
//! own is empty, or clearly shorter than another, steals. A table build runs on threads of its own,
//! but only on the `loan` of a worker, so that together they never use more cores than there
//! are workers. Niceness could not do that: a container's CPU quota ignores it.
//!
//! A worker is a future, so that where there are no threads it can take turns with everything else.

mod loan;
mod queue;
mod task;
#[cfg(test)]
mod tests;

use std::{
    io,
    panic::{self, AssertUnwindSafe},
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use tokio::sync::Notify;

use self::loan::Lend;
use self::queue::{Owner, Queued, Shard, TimeSinceTurn};
pub use self::{
    loan::{Borrower, Loan},
    queue::{Account, BuildShare},
    task::{SLICE, Slice, Task},
};
use super::{error::Error, metrics::Metrics};
use crate::platform::{self, Clock, Runtime, memory::OutOfMemory};

pub struct Pool {
    clock: Clock,
    shards: Box<[Shard]>,
    /// The tasks of jobs that are queued or running.
    tasks: AtomicUsize,
    wake: Notify,
    stopped: AtomicBool,
    metrics: Arc<Metrics>,
}

impl Pool {
    /// A pool whose tasks wait until it is [started](Self::start).
    pub fn new(workers: usize, clock: Clock, metrics: Arc<Metrics>) -> Arc<Self> {
        Arc::new(Self {
            clock,
            shards: (0..workers).map(|_| Shard::default()).collect(),
            tasks: AtomicUsize::new(0),
            wake: Notify::new(),
            stopped: AtomicBool::new(false),
            metrics,
        })
    }

    pub fn start(self: &Arc<Self>, runtime: &Runtime) -> io::Result<()> {
        for index in 0..self.workers() {
            let pool = self.clone();
            runtime.spawn_thread(&format!("worker-{index}"), move || pool.work(index))?;
        }
        Ok(())
    }

    /// Ends the workers after their present slices, and drops every task.
    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
        self.wake.notify_waiters();
        self.shards.iter().for_each(|shard| drop(shard.take_all()));
    }

    pub fn workers(&self) -> usize {
        self.shards.len()
    }

    pub fn busy_workers(&self) -> usize {
        self.tasks.load(Relaxed).min(self.workers())
    }

    /// The tasks for which there is no worker just now.
    pub fn waiting_tasks(&self) -> usize {
        self.tasks.load(Relaxed).saturating_sub(self.workers())
    }

    pub fn has_idle_worker(&self) -> bool {
        self.busy_workers() < self.workers()
    }

    pub fn submit(&self, key: u64, account: Account, task: impl Task + 'static) {
        let shard = self.shard(key);
        let has_idle_worker = self.tasks.fetch_add(1, Relaxed) < self.workers();
        self.enqueue(shard, self.queued(account, task));
        if !has_idle_worker {
            shard.newcomer.store(true, Relaxed);
        }
        self.wake.notify_one();
    }

    /// Like [`Self::submit`], but if no job is running, the caller runs the first slice itself.
    /// Waking a worker, and being woken by it, takes half as long as solving a 4x4 board.
    pub fn run_or_submit(&self, key: u64, account: Account, task: impl Task + 'static) {
        if self.tasks.compare_exchange(0, 1, Relaxed, Relaxed).is_err() {
            return self.submit(key, account, task);
        }
        if let (Some(queued), _) = self.run_slice(self.queued(account, task), None) {
            self.enqueue(self.shard(key), queued);
            self.wake.notify_one();
        }
    }

    /// Asks for the loan of a worker, which comes when the share says that it is due.
    pub fn lend(&self, key: u64, share: BuildShare, borrower: Borrower) {
        let (task, given_back) = Lend::new(key, share, borrower);
        self.enqueue(
            self.shard(key),
            Queued { given_back: Some(given_back), ..Queued::new(task, Owner::Build(share)) },
        );
        self.wake.notify_one();
    }

    /// Whether something is waiting that goes before a loan, or the pool has stopped.
    pub fn wants_back(&self, loan: &Loan) -> bool {
        let must_give_way = || {
            let now = self.clock.now();
            let held = now - loan.began;
            let is_pressed = || held >= SLICE && self.shards.iter().any(|shard| shard.is_pressed(now));
            held >= loan.turn || if loan.is_set_aside { is_pressed() } else { self.shards.iter().any(Shard::has_job) }
        };
        self.stopped.load(Relaxed) || (self.has_queued() && must_give_way())
    }

    fn queued(&self, account: Account, task: impl Task + 'static) -> Queued {
        let now = self.clock.now();
        Queued { deadline: task.deadline(now), submitted: Some(now), ..Queued::new(task, Owner::Job(account)) }
    }

    /// Returns the shard's new length.
    fn enqueue(&self, shard: &Shard, queued: Queued) -> usize {
        let len = shard.push(queued);
        if self.stopped.load(Relaxed) {
            drop(shard.take_all());
        }
        len
    }

    fn shard(&self, key: u64) -> &Shard {
        &self.shards[key as usize % self.workers()]
    }

    fn has_queued(&self) -> bool {
        self.shards.iter().any(|shard| shard.len() > 0)
    }

    async fn work(self: Arc<Self>, index: usize) {
        let mut since_turn = TimeSinceTurn::default();
        while !self.stopped.load(Relaxed) {
            if self.run_next(index, &mut since_turn).await {
                platform::yield_now().await;
                continue;
            }
            // It listens before it looks at the queues again, so it misses no task.
            let mut woken = pin!(self.wake.notified());
            woken.as_mut().enable();
            if !self.has_queued() && !self.stopped.load(Relaxed) {
                woken.await;
            }
        }
    }

    /// Gives a worker's next task a slice. Returns whether there was one.
    async fn run_next(&self, index: usize, since_turn: &mut TimeSinceTurn) -> bool {
        let own = &self.shards[index];
        let longest = self.shards.iter().max_by_key(|shard| shard.len()).unwrap_or(own);
        let shard = if own.len() == 0 || longest.len() > own.len() + 1 { longest } else { own };
        let Some((mut queued, turn)) = shard.pop(*since_turn, self.clock.now()) else { return false };
        own.newcomer.store(false, Relaxed);
        let given_back = queued.given_back.take();
        let (unfinished, spent) = self.run_slice(queued, (!turn.is_set_aside()).then_some(&own.newcomer));
        since_turn.record(turn, spent);
        if unfinished.is_some_and(|queued| self.enqueue(own, queued) > 1) {
            self.wake.notify_one();
        }
        if let Some(given_back) = given_back {
            given_back.cancelled().await;
        }
        true
    }

    /// Returns the task if it has more to do, and the time that it took.
    fn run_slice(&self, mut queued: Queued, interrupt: Option<&AtomicBool>) -> (Option<Queued>, Duration) {
        let slice = Slice { began: self.clock.now(), clock: &self.clock, interrupt };
        if let Some(submitted) = queued.submitted.take() {
            self.metrics.queue_wait.observe(slice.began - submitted);
        }
        let more = panic::catch_unwind(AssertUnwindSafe(|| queued.task.run(&slice))).unwrap_or_else(|payload| {
            // A search that is refused memory unwinds, so that its hot loops need no error path.
            let error = payload.downcast_ref::<OutOfMemory>().copied().map(Error::OutOfMemory);
            self.metrics.panics.inc_by(error.is_none().into());
            queued.task.fail(error.unwrap_or(Error::Internal("the search panicked")));
            false
        });
        let now = self.clock.now();
        if let Owner::Job(account) = &queued.owner {
            account.charge(now - slice.began);
            self.tasks.fetch_sub((!more).into(), Relaxed);
        }
        (more.then(|| Queued { deadline: queued.task.deadline(now), ..queued }), now - slice.began)
    }
}
