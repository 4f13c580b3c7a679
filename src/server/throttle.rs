//! Keeps events that cost a client nothing, such as refusals, from filling the log.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// One line in this time stands for all events of its kind.
const LINE_EVERY: Duration = Duration::from_secs(1);

/// When the last line was written, and how many events have come since.
pub struct Throttle(Mutex<(Option<Instant>, u64)>);

impl Throttle {
    pub const fn new() -> Self {
        Self(Mutex::new((None, 0)))
    }

    /// If this event gets a line, the number of those before it that did not.
    pub fn admit(&self) -> Option<u64> {
        let (last, omitted) = &mut *self.0.lock();
        if last.is_some_and(|last| last.elapsed() < LINE_EVERY) {
            *omitted += 1;
            return None;
        }
        *last = Some(Instant::now());
        Some(std::mem::take(omitted))
    }
}
