//! Runs futures and their timers on one thread, for programs that bring no async runtime.
//!
//! The runtime-free timer crates keep one thread for the whole process, which the child of a `fork` lacks and cannot
//! start again. This one belongs to its handles, and ends when they and its tasks are gone.

use std::{
    collections::BTreeMap,
    io,
    pin::Pin,
    sync::{
        Arc,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    task::{Context, Poll, Waker},
    time::Duration,
};

use async_task::Runnable;

use super::{Instant, Mutex, thread};

#[derive(Clone)]
pub struct EventLoop {
    /// It holds each task once at most, so it is as bounded as the tasks are.
    events: Sender<Event>,
    timers: Arc<Mutex<Timers>>,
}

/// What a loop has to do.
pub(super) struct Inbox {
    pub events: Receiver<Event>,
    timers: Arc<Mutex<Timers>>,
}

pub(super) enum Event {
    TaskWoken(Runnable),
    /// The thread may be asleep until a later time.
    EarlierTimer,
}

#[derive(Default)]
struct Timers {
    /// By deadline, and then by a serial number.
    waiting: BTreeMap<(Instant, u64), Waker>,
    last_serial: u64,
}

impl EventLoop {
    /// A loop with a thread of its own.
    pub fn start() -> io::Result<Self> {
        let (event_loop, inbox) = Self::new();
        thread::spawn("events", move || inbox.run())?;
        Ok(event_loop)
    }

    /// A loop that runs only when the holder of its inbox runs it.
    pub(super) fn new() -> (Self, Inbox) {
        let (sender, events) = mpsc::channel();
        let timers = Arc::<Mutex<Timers>>::default();
        (Self { events: sender, timers: timers.clone() }, Inbox { events, timers })
    }

    /// Dropping the task cancels it. `future` must not panic.
    pub fn spawn<T: Send + 'static>(&self, future: impl Future<Output = T> + Send + 'static) -> async_task::Task<T> {
        let events = self.events.clone();
        let (runnable, task) = async_task::spawn(future, move |woken| drop(events.send(Event::TaskWoken(woken))));
        runnable.schedule();
        task
    }

    pub fn sleep_until(&self, deadline: Instant) -> impl Future<Output = ()> {
        let mut timers = self.timers.lock();
        timers.last_serial += 1;
        Sleep { event_loop: self, key: (deadline, timers.last_serial) }
    }
}

impl Inbox {
    fn run(&self) {
        loop {
            match self.events.recv_timeout(self.wake_due_timers()) {
                Ok(Event::TaskWoken(task)) => _ = task.run(),
                Ok(Event::EarlierTimer) | Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    /// Returns the time until the next timer is due.
    pub fn wake_due_timers(&self) -> Duration {
        loop {
            let mut timers = self.timers.lock();
            let Some(first) = timers.waiting.first_entry() else { return Duration::MAX };
            let time_left = first.key().0.saturating_duration_since(Instant::now());
            if !time_left.is_zero() {
                return time_left;
            }
            let waker = first.remove();
            // A waker may run any code, such as code that sets a timer.
            drop(timers);
            waker.wake();
        }
    }
}

struct Sleep<'a> {
    event_loop: &'a EventLoop,
    key: (Instant, u64),
}

impl Future for Sleep<'_> {
    type Output = ();

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        if Instant::now() >= self.key.0 {
            return Poll::Ready(());
        }
        let mut timers = self.event_loop.timers.lock();
        let old_waker = timers.waiting.insert(self.key, context.waker().clone());
        if old_waker.is_none() && timers.waiting.keys().next() == Some(&self.key) {
            let _ = self.event_loop.events.send(Event::EarlierTimer);
        }
        drop(timers);
        Poll::Pending
    }
}

impl Drop for Sleep<'_> {
    fn drop(&mut self) {
        // The waker is dropped once the lock is free, since that may drop a task and its timers.
        let _waker = self.event_loop.timers.lock().waiting.remove(&self.key);
    }
}

#[cfg(test)]
mod tests {
    use futures_util::{FutureExt, future};

    use super::*;

    #[test]
    fn a_timer_is_kept_though_the_thread_sleeps_for_a_later_one_and_a_dropped_one_is_forgotten() {
        let event_loop = EventLoop::start().unwrap();
        let mut late = Box::pin(event_loop.sleep_until(Instant::now() + Duration::from_secs(3600)));
        assert!(late.as_mut().now_or_never().is_none());
        let soon = Instant::now() + Duration::from_millis(20);
        thread::block_on(event_loop.sleep_until(soon));
        assert!(Instant::now() >= soon);
        drop(late);
        assert!(event_loop.timers.lock().waiting.is_empty());
    }

    #[test]
    fn a_dropped_task_is_cancelled_and_the_thread_ends_with_its_last_handle() {
        let event_loop = EventLoop::start().unwrap();
        let (held, hung_up) = mpsc::channel::<()>();
        drop(event_loop.spawn(future::pending::<()>().map(move |()| drop(held))));
        assert!(hung_up.recv().is_err());

        let timers = Arc::downgrade(&event_loop.timers);
        drop(event_loop);
        while timers.upgrade().is_some() {
            std::thread::yield_now();
        }
    }
}
