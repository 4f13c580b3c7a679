//! How a build shares the machine, which its caller decides.
//!
//! A build is an `async fn` whose work is in short steps. With threads, a schedule runs the steps and the build never
//! has to wait. With none, a schedule takes a few steps and asks for a pause, and the build goes on when it is next polled.

use std::{future, io, task::Poll};

use crate::platform::Mutex;

/// Runs a build's steps, each of which takes a fraction of a millisecond.
pub trait Schedule {
    /// Calls `step` over and over, on one thread or several, until a call returns false. It may pause before that,
    /// and is then called again. An error ends the build.
    fn run(&self, step: &(dyn Fn() -> bool + Sync)) -> Poll<io::Result<()>>;

    /// Gives back any workers, before a long stretch of work that is not in steps.
    fn release_workers(&self) {}

    /// Hears of the share of the work that is done, from 0 to 1.
    fn report(&self, _share: f64) {}
}

impl dyn Schedule + '_ {
    /// Takes steps until one returns false.
    async fn repeat(&self, step: &(dyn Fn() -> bool + Sync)) -> io::Result<()> {
        future::poll_fn(|context| {
            let turn = self.run(step);
            if turn.is_pending() {
                context.waker().wake_by_ref();
            }
            turn
        })
        .await
    }

    /// Takes a step for each item, in any order.
    pub async fn for_each<T>(&self, items: impl Iterator<Item = T> + Send, step: impl Fn(T) + Sync) -> io::Result<()> {
        let items = Mutex::new(items.fuse());
        let next = || items.lock().next();
        self.repeat(&|| next().map(&step).is_some()).await
    }

    /// The same for items that take several steps. A step gives its item back until that is done.
    pub async fn for_each_in_steps<T: Send>(
        &self,
        items: impl Iterator<Item = T> + Send,
        step: impl Fn(T) -> Option<T> + Sync,
    ) -> io::Result<()> {
        let items = Mutex::new(items.fuse());
        let begun = Mutex::new(Vec::new());
        let next = || begun.lock().pop();
        let take_step = || {
            let item = next().or_else(|| items.lock().next());
            item.map(&step).map(|unfinished| begun.lock().extend(unfinished)).is_some()
        };
        loop {
            self.repeat(&take_step).await?;
            // One thread may have found nothing to do while another had an item in hand.
            if begun.lock().is_empty() {
                return Ok(());
            }
        }
    }

    /// The same schedule for one stage of the work, which begins when `before` is done and has a `share` of it all.
    pub fn stage(&self, before: f64, share: f64) -> Stage<'_> {
        Stage { whole: self, before, share }
    }

    /// A stage for each of some tables, in proportion to their sizes.
    pub fn stages(&self, sizes: impl Iterator<Item = usize> + Clone) -> impl Iterator<Item = Stage<'_>> {
        let total = sizes.clone().sum::<usize>() as f64;
        sizes.scan(0.0, move |done, size| {
            let stage = self.stage(*done, size as f64 / total);
            *done += stage.share;
            Some(stage)
        })
    }
}

pub struct Stage<'a> {
    whole: &'a dyn Schedule,
    before: f64,
    share: f64,
}

impl Schedule for Stage<'_> {
    fn run(&self, step: &(dyn Fn() -> bool + Sync)) -> Poll<io::Result<()>> {
        self.whole.run(step)
    }

    fn release_workers(&self) {
        self.whole.release_workers();
    }

    fn report(&self, share: f64) {
        self.whole.report(self.before + self.share * share);
    }
}

/// Threads that have nothing else to do.
#[cfg(any(test, feature = "cli"))]
pub struct Threads<'a> {
    pub count: usize,
    pub report: &'a dyn Fn(f64),
}

#[cfg(any(test, feature = "cli"))]
impl Schedule for Threads<'_> {
    fn run(&self, step: &(dyn Fn() -> bool + Sync)) -> Poll<io::Result<()>> {
        let work = || while step() {};
        std::thread::scope(|scope| {
            // If the system has no thread to give, fewer do the work.
            (1..self.count).for_each(|_| _ = crate::platform::spawn_scoped(scope, "tables", work));
            work();
        });
        Poll::Ready(Ok(()))
    }

    fn report(&self, share: f64) {
        (self.report)(share);
    }
}
