//! How a build shares the machine, which its caller decides.

use std::io;

use parking_lot::Mutex;

/// Runs a build's steps, each of which takes a fraction of a millisecond.
pub trait Schedule {
    /// Calls `step` over and over, on one thread or several, until a call returns false. An error ends the build.
    fn repeat(&self, step: &(dyn Fn() -> bool + Sync)) -> io::Result<()>;

    /// Comes before a long stretch of work that is not in steps.
    fn pause(&self) {}

    /// Hears of the share of the work that is done, from 0 to 1.
    fn report(&self, _share: f64) {}
}

impl dyn Schedule + '_ {
    /// Takes a step for each item, in any order.
    pub fn for_each<T>(&self, items: impl Iterator<Item = T> + Send, step: impl Fn(T) + Sync) -> io::Result<()> {
        let items = Mutex::new(items.fuse());
        let next = || items.lock().next();
        self.repeat(&|| next().map(&step).is_some())
    }

    /// The same for items that take several steps. A step gives its item back until that is done.
    pub fn for_each_in_steps<T: Send>(
        &self,
        items: impl Iterator<Item = T> + Send,
        step: impl Fn(T) -> Option<T> + Sync,
    ) -> io::Result<()> {
        let (items, begun) = (Mutex::new(items.fuse()), Mutex::new(Vec::new()));
        let next = || begun.lock().pop();
        loop {
            self.repeat(&|| {
                let item = next().or_else(|| items.lock().next());
                item.map(&step).map(|unfinished| begun.lock().extend(unfinished)).is_some()
            })?;
            // One thread may have found nothing to do while another had an item in hand.
            if begun.lock().is_empty() {
                return Ok(());
            }
        }
    }

    /// The same schedule for a part of the work, which begins when `before` is done and has a `share` of it all.
    pub fn part(&self, before: f64, share: f64) -> impl Schedule {
        PartialSchedule { whole: self, before, share }
    }
}

struct PartialSchedule<'a> {
    whole: &'a dyn Schedule,
    before: f64,
    share: f64,
}

impl Schedule for PartialSchedule<'_> {
    fn repeat(&self, step: &(dyn Fn() -> bool + Sync)) -> io::Result<()> {
        self.whole.repeat(step)
    }

    fn pause(&self) {
        self.whole.pause();
    }

    fn report(&self, share: f64) {
        self.whole.report(self.before + self.share * share);
    }
}

/// Two threads, so that tests see steps race.
#[cfg(test)]
pub struct TwoThreads;

#[cfg(test)]
impl Schedule for TwoThreads {
    fn repeat(&self, step: &(dyn Fn() -> bool + Sync)) -> io::Result<()> {
        std::thread::scope(|scope| {
            scope.spawn(|| while step() {});
            while step() {}
        });
        Ok(())
    }
}
