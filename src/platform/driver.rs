//! Runs a runtime that has no threads, a turn at a time, on the thread of whoever made it.
//!
//! What would have been threads, such as the worker and table builds, are futures that pause after each slice. They take
//! turns with the runtime's *tasks*, which are brief. A request passes through several tasks on its way in and out, so
//! those run together, and not each behind a slice.

use std::{
    collections::VecDeque,
    sync::{Arc, Weak},
    time::Duration,
};

use async_task::Runnable;

use super::{
    Instant, Mutex,
    event_loop::{Event, EventLoop, Inbox},
};

/// Nothing more is begun in a turn after this long. It is half a slice, so that a slice is never followed by another.
const TURN: Duration = Duration::from_micros(500);

/// Those that are ready to go on, each once at most.
type Ready = Mutex<VecDeque<Runnable>>;

/// The futures that stand in for a runtime's threads. They end with its driver.
#[derive(Clone)]
pub(super) struct Background(Weak<Ready>);

impl Background {
    /// It must be called on the driver's thread.
    pub fn spawn(&self, future: impl Future<Output = ()> + 'static) {
        let ready = self.0.clone();
        let schedule = move |woken| {
            if let Some(ready) = ready.upgrade() {
                ready.lock().push_back(woken);
            }
        };
        let (runnable, task) = async_task::spawn_local(future, schedule);
        runnable.schedule();
        task.detach();
    }
}

/// Whoever has no threads to give calls [`Self::run`] over and over.
pub struct Driver {
    inbox: Inbox,
    tasks: VecDeque<Runnable>,
    background: Arc<Ready>,
    tasks_had_last_turn: bool,
}

impl Driver {
    pub(super) fn new() -> (Self, EventLoop, Background) {
        let (event_loop, inbox) = EventLoop::new();
        let driver = Self { inbox, tasks: VecDeque::new(), background: Arc::default(), tasks_had_last_turn: false };
        let background = Background(Arc::downgrade(&driver.background));
        (driver, event_loop, background)
    }

    /// Works for about a millisecond at most. Returns how long the next turn can wait, unless a task is spawned or dropped.
    pub fn run(&mut self) -> Duration {
        let turn_ends = Instant::now() + TURN;
        self.collect_tasks();
        let is_background_due = self.tasks_had_last_turn && !self.background.lock().is_empty();
        self.tasks_had_last_turn = !self.tasks.is_empty() && !is_background_due;
        while let Some(next) = self.next() {
            next.run();
            self.collect_tasks();
            if Instant::now() >= turn_ends {
                break;
            }
        }
        let next_timer = self.collect_tasks();
        if self.tasks.is_empty() && self.background.lock().is_empty() { next_timer } else { Duration::ZERO }
    }

    fn next(&mut self) -> Option<Runnable> {
        if self.tasks_had_last_turn { self.tasks.pop_front() } else { self.background.lock().pop_front() }
    }

    /// Returns the time until the next timer is due.
    fn collect_tasks(&mut self) -> Duration {
        let next_timer = self.inbox.wake_due_timers();
        self.tasks.extend(self.inbox.events.try_iter().filter_map(|event| match event {
            Event::TaskWoken(task) => Some(task),
            Event::EarlierTimer => None,
        }));
        next_timer
    }

    /// Runs until a future is ready.
    #[cfg(test)]
    pub fn block_on<T>(&mut self, future: impl Future<Output = T>) -> T {
        let mut future = std::pin::pin!(future);
        loop {
            if let Some(value) = futures_util::FutureExt::now_or_never(future.as_mut()) {
                return value;
            }
            std::thread::sleep(self.run().min(TURN));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{cell::Cell, rc::Rc};

    use super::*;
    use crate::platform::{Runtime, yield_now};

    #[test]
    fn endless_tasks_and_endless_background_work_leave_each_other_turns_and_timers_are_kept() {
        let (mut driver, event_loop, background) = Driver::new();
        let slices = Rc::new(Cell::new(0));
        let counted = slices.clone();
        background.spawn(async move {
            loop {
                counted.set(counted.get() + 1);
                yield_now().await;
            }
        });
        let _endless = event_loop.spawn(async {
            loop {
                yield_now().await;
            }
        });
        let due = Instant::now() + Duration::from_millis(5);
        let timers = event_loop.clone();
        driver.block_on(event_loop.spawn(async move { timers.sleep_until(due).await }));
        driver.run();
        assert!(Instant::now() >= due && slices.get() > 0);
        drop(driver);
        assert_eq!(Rc::strong_count(&slices), 1);
    }

    #[test]
    fn an_idle_driver_asks_to_be_run_at_its_next_timer_or_never() {
        const HOUR: Duration = Duration::from_secs(3600);
        let (runtime, mut driver) = Runtime::without_threads();
        assert_eq!(driver.run(), Duration::MAX);
        let timers = runtime.clone();
        let sleeper = runtime.spawn(async move { timers.sleep_until(timers.now() + HOUR).await });
        assert!((HOUR / 2..=HOUR).contains(&driver.run()));
        drop(sleeper);
        assert_eq!(driver.run(), Duration::MAX);
    }
}
