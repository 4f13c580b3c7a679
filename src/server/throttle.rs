//! Keeps events that cost a client nothing, such as refusals, from filling the log.

use std::time::{Duration, Instant};

use crate::platform::Mutex;

/// One line in this time stands for all events of its kind.
const LINE_EVERY: Duration = Duration::from_secs(1);

pub struct Throttle(Mutex<LastLine>);

struct LastLine {
    written: Option<Instant>,
    events_since: u64,
}

impl Throttle {
    pub const fn new() -> Self {
        Self(Mutex::new(LastLine { written: None, events_since: 0 }))
    }

    /// If this event gets a line, the number of those before it that did not.
    pub fn admit(&self) -> Option<u64> {
        let mut last = self.0.lock();
        if last.written.is_some_and(|written| written.elapsed() < LINE_EVERY) {
            last.events_since += 1;
            return None;
        }
        last.written = Some(Instant::now());
        Some(std::mem::take(&mut last.events_since))
    }
}
