//! The worker pool: dedicated threads that run resumable tasks in slices.
//!
//! Each worker has a queue, its *shard*. A task lands on the shard of its key, and a worker whose
//! own is empty, or clearly shorter than another, steals. Within a shard, the task whose job has
//! had the least time runs first, so small requests overtake long ones. A share of each worker's
//! time goes to whichever task has waited longest, so long ones still advance.

use std::{
    io,
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::*},
    },
    thread,
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex};
use prometheus_client::metrics::{counter::Counter, histogram::Histogram};

/// The longest turn. It bounds how late a cancellation or deadline is noticed.
const SLICE: Duration = Duration::from_millis(1);
/// Jobs that have had this much time rank equal and take turns. Without a cap, each new long job
/// would hold up all older ones until it had caught up with them.
const VETERAN: Duration = Duration::from_millis(50);
/// After this much work in order of merit, the task that has waited longest gets a whole slice.
const SENIORITY_EVERY: Duration = Duration::from_millis(4);
/// Workers yield to the threads that serve the network, whose work is short and urgent.
const WORKER_NICENESS: i32 = 5;

pub trait Task: Send {
    /// Works until the slice is over. Returns whether there is more to do.
    fn run(&mut self, slice: &Slice<'_>) -> bool;

    /// Called in place of any further run, after one has panicked.
    fn panicked(&mut self) {}
}

/// The time that the tasks of one job have had, in nanoseconds.
#[derive(Clone, Default)]
pub struct Account(Arc<AtomicU64>);

/// One turn of a task on a worker.
pub struct Slice<'a> {
    pub began: Instant,
    /// Set when a newcomer is waiting for this worker.
    interrupt: Option<&'a AtomicBool>,
}

impl Slice<'_> {
    pub fn is_over(&self) -> bool {
        self.interrupt.is_some_and(|interrupt| interrupt.load(Relaxed)) || self.began.elapsed() >= SLICE
    }
}

struct Queued {
    task: Box<dyn Task>,
    account: Account,
    since: Instant,
    has_run: bool,
}

impl Queued {
    fn new(account: Account, task: impl Task + 'static) -> Self {
        Self { task: Box::new(task), account, since: Instant::now(), has_run: false }
    }
}

#[derive(Default)]
#[repr(align(128))]
struct Shard {
    /// In order of arrival. Admission keeps it short enough to scan.
    queue: Mutex<Vec<Queued>>,
    len: AtomicUsize,
    newcomer: AtomicBool,
}

pub struct Pool {
    shards: Box<[Shard]>,
    /// The tasks that are queued or running.
    tasks: AtomicUsize,
    sleep: Mutex<()>,
    wake: Condvar,
    stopped: AtomicBool,
    /// The seconds from a task's submission to its first slice.
    waits: Histogram,
    panics: Counter,
}

impl Pool {
    pub fn start(workers: usize, waits: Histogram, panics: Counter) -> io::Result<Arc<Self>> {
        let pool = Arc::new(Self {
            shards: (0..workers).map(|_| Shard::default()).collect(),
            tasks: AtomicUsize::new(0),
            sleep: Mutex::new(()),
            wake: Condvar::new(),
            stopped: AtomicBool::new(false),
            waits,
            panics,
        });
        for index in 0..workers {
            let pool = pool.clone();
            thread::Builder::new().name(format!("worker-{index}")).spawn(move || pool.work(index))?;
        }
        Ok(pool)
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
        let (shard, idle) = (self.shard(key), self.tasks.fetch_add(1, Relaxed) < self.workers());
        shard.push(Queued::new(account, task));
        if !idle {
            shard.newcomer.store(true, Relaxed);
        }
        self.wake_one();
    }

    /// Like [`Self::submit`], but if every worker is asleep, the caller stands in for one for the
    /// first slice. Waking a worker, and being woken by it, takes half as long as solving a 4x4 board.
    pub fn stand_in(&self, key: u64, account: Account, task: impl Task + 'static) {
        if self.tasks.compare_exchange(0, 1, Relaxed, Relaxed).is_err() {
            return self.submit(key, account, task);
        }
        if let (Some(queued), _) = self.run_slice(Queued::new(account, task), None) {
            self.shard(key).push(queued);
            self.wake_one();
        }
    }

    fn shard(&self, key: u64) -> &Shard {
        &self.shards[key as usize % self.workers()]
    }

    /// Ends the workers after their present slices, and drops every task.
    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
        let _asleep = self.sleep.lock();
        self.wake.notify_all();
    }

    fn wake_one(&self) {
        // A worker looks at the queues with this lock held before it sleeps, so none misses a task.
        drop(self.sleep.lock());
        self.wake.notify_one();
    }

    fn work(&self, index: usize) {
        be_nice(WORKER_NICENESS);
        let (own, mut by_merit) = (&self.shards[index], Duration::ZERO);
        while !self.stopped.load(Relaxed) {
            let seniority = by_merit >= SENIORITY_EVERY;
            let Some(queued) = self.choose_shard(own).pop(seniority) else {
                let mut asleep = self.sleep.lock();
                if self.shards.iter().all(|shard| shard.len.load(Relaxed) == 0) && !self.stopped.load(Relaxed) {
                    self.wake.wait(&mut asleep);
                }
                continue;
            };
            own.newcomer.store(false, Relaxed);
            let (unfinished, spent) = self.run_slice(queued, (!seniority).then_some(&own.newcomer));
            by_merit = if seniority { Duration::ZERO } else { by_merit + spent };
            if unfinished.is_some_and(|queued| own.push(queued) > 1) {
                self.wake_one();
            }
        }
        drop(std::mem::take(&mut *own.queue.lock()));
    }

    /// Returns the task if it has more to do, and the time that it took.
    fn run_slice(&self, mut queued: Queued, interrupt: Option<&AtomicBool>) -> (Option<Queued>, Duration) {
        let slice = Slice { began: Instant::now(), interrupt };
        if !std::mem::replace(&mut queued.has_run, true) {
            self.waits.observe((slice.began - queued.since).as_secs_f64());
        }
        let more = panic::catch_unwind(AssertUnwindSafe(|| queued.task.run(&slice))).unwrap_or_else(|_| {
            self.panics.inc();
            queued.task.panicked();
            false
        });
        let spent = slice.began.elapsed();
        queued.account.0.fetch_add(spent.as_nanos() as u64, Relaxed);
        if !more {
            self.tasks.fetch_sub(1, Relaxed);
        }
        (more.then_some(queued), spent)
    }

    fn choose_shard<'a>(&'a self, own: &'a Shard) -> &'a Shard {
        let len = |shard: &Shard| shard.len.load(Relaxed);
        let longest = self.shards.iter().max_by_key(|shard| len(shard)).unwrap_or(own);
        if len(own) == 0 || len(longest) > len(own) + 1 { longest } else { own }
    }
}

impl Shard {
    /// Returns the new length.
    fn push(&self, queued: Queued) -> usize {
        let mut queue = self.queue.lock();
        queue.push(queued);
        self.len.store(queue.len(), Relaxed);
        queue.len()
    }

    fn pop(&self, by_seniority: bool) -> Option<Queued> {
        let mut queue = self.queue.lock();
        let served = |queued: &Queued| queued.account.0.load(Relaxed).min(VETERAN.as_nanos() as u64);
        let next = (0..queue.len()).min_by_key(|&at| if by_seniority { 0 } else { served(&queue[at]) })?;
        self.len.store(queue.len() - 1, Relaxed);
        Some(queue.remove(next))
    }
}

/// Lowers the calling thread's priority by some steps, where threads have priorities of their own.
pub fn be_nice(steps: i32) {
    // A refusal costs some latency under load, and nothing else.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(steps);
    #[cfg(not(target_os = "linux"))]
    let _ = steps;
}

#[cfg(test)]
mod tests {
    use std::sync::{Barrier, mpsc};

    use super::*;

    impl<F: FnMut() -> bool + Send> Task for (F,) {
        fn run(&mut self, _: &Slice<'_>) -> bool {
            self.0()
        }
    }

    fn pool(workers: usize) -> Arc<Pool> {
        Pool::start(workers, Histogram::new([1.0]), Counter::default()).unwrap()
    }

    #[test]
    fn idle_workers_steal_and_outlive_a_panic() {
        let (pool, all_running) = (pool(3), Arc::new(Barrier::new(4)));
        for _ in 0..6 {
            pool.submit(0, Account::default(), (|| panic!("on purpose"),));
        }
        for _ in 0..3 {
            let all_running = all_running.clone();
            let meet = move || {
                all_running.wait();
                false
            };
            pool.submit(0, Account::default(), (meet,));
        }
        all_running.wait();
        pool.stop();
    }

    #[test]
    fn a_caller_stands_in_for_one_slice_and_a_worker_does_the_rest() {
        let (pool, (sender, threads), mut slices) = (pool(1), mpsc::channel(), 0);
        let task = move || {
            sender.send(thread::current().id()).unwrap();
            slices += 1;
            slices < 3
        };
        pool.stand_in(0, Account::default(), (task,));
        let here: Vec<_> = threads.iter().map(|thread| thread == thread::current().id()).collect();
        assert_eq!(here, [true, false, false]);
        pool.stop();
    }

    #[test]
    fn the_least_served_goes_first_but_the_longest_waiting_gets_a_share() {
        let shard = Shard::default();
        for millis in [900, 60, 2, 1] {
            let account = Account(Arc::new(AtomicU64::new(millis * 1_000_000)));
            shard.push(Queued { task: Box::new((|| false,)), account, since: Instant::now(), has_run: true });
        }
        let order = [false, true, false, false].map(|seniority| shard.pop(seniority).unwrap().account.0.load(Relaxed));
        assert_eq!(order.map(|nanos| nanos / 1_000_000), [1, 900, 2, 60]);
    }

    #[test]
    fn a_long_task_finishes_under_an_endless_flood_of_new_ones() {
        fn flood(pool: Arc<Pool>) {
            let again = pool.clone();
            let task = move || {
                flood(again.clone());
                false
            };
            pool.submit(0, Account::default(), (task,));
        }
        let (pool, (done, finished), mut slices) = (pool(1), mpsc::channel(), 0);
        flood(pool.clone());
        let long = move || {
            slices += 1;
            slices < 10 || done.send(slices).is_err()
        };
        pool.submit(0, Account(Arc::new(AtomicU64::new(u32::MAX.into()))), (long,));
        assert_eq!(finished.recv_timeout(Duration::from_secs(60)), Ok(10));
        pool.stop();
    }
}
