//! Work that can be paused, and one turn of it on a worker.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use crate::{
    engine::Error,
    platform::{Clock, Instant},
};

/// The longest turn. It bounds how late a cancellation or deadline is noticed.
pub const SLICE: Duration = Duration::from_millis(1);

pub trait Task: Send {
    /// Works until the slice is over. Returns whether there is more to do.
    fn run(&mut self, slice: &Slice<'_>) -> bool;

    /// When its result is next needed.
    fn deadline(&self, _now: Instant) -> Option<Instant> {
        None
    }

    /// Called in place of any further run, after one has panicked or run out of memory.
    fn fail(&mut self, _error: Error) {}
}

pub struct Slice<'a> {
    pub began: Instant,
    pub(super) clock: &'a Clock,
    /// Set when a new job is waiting for this worker. A turn that is set aside has none.
    pub(super) interrupt: Option<&'a AtomicBool>,
}

impl Slice<'_> {
    pub fn is_over(&self) -> bool {
        self.interrupt.is_some_and(|interrupt| interrupt.load(Relaxed)) || self.clock.now() - self.began >= SLICE
    }
}
