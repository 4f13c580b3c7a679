//! What the engine counts as it works. The server gives these their names.

use std::{
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::Duration,
};

#[derive(Default)]
pub struct Metrics {
    pub nodes: Counter,
    /// Requests that neither the cache nor a table could answer, less those that joined a running job.
    pub searches: Counter,
    pub panics: Counter,
    pub cache_hits: Counter,
    pub cache_misses: Counter,
    pub optimal_answers: Counter,
    pub answers: Counter,
    /// From a task's submission to its first slice.
    pub queue_wait: WaitHistogram,
}

/// Each has a cache line to itself, so that threads which count different things do not slow each other.
#[derive(Default)]
#[repr(align(64))]
pub struct Counter(AtomicU64);

impl Counter {
    pub fn inc(&self) {
        self.inc_by(1);
    }

    pub fn inc_by(&self, count: u64) {
        self.0.fetch_add(count, Relaxed);
    }

    #[cfg(any(test, feature = "cli"))]
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

/// The longest wait in each bucket, in microseconds. The last bucket has no end.
const BUCKET_ENDS: [u64; 10] = [25, 100, 400, 1600, 6400, 25_600, 102_400, 409_600, 1_638_400, u64::MAX];

#[derive(Default)]
pub struct WaitHistogram {
    buckets: [Counter; BUCKET_ENDS.len()],
    nanoseconds: Counter,
}

impl WaitHistogram {
    pub fn observe(&self, wait: Duration) {
        self.buckets[BUCKET_ENDS.partition_point(|&end| Duration::from_micros(end) < wait)].inc();
        self.nanoseconds.inc_by(wait.as_nanos() as u64);
    }

    #[cfg(feature = "cli")]
    pub fn sum(&self) -> Duration {
        Duration::from_nanos(self.nanoseconds.get())
    }

    /// Each bucket's end, if it has one, and the waits that are in it and in no earlier one.
    #[cfg(feature = "cli")]
    pub fn buckets(&self) -> impl Iterator<Item = (Option<Duration>, u64)> {
        let ends = BUCKET_ENDS.map(|end| (end < u64::MAX).then(|| Duration::from_micros(end)));
        ends.into_iter().zip(self.buckets.iter().map(Counter::get))
    }
}

/// How full the engine is at one moment.
#[cfg(any(test, feature = "cli"))]
pub struct Usage {
    pub busy_workers: usize,
    pub waiting_tasks: usize,
    pub admitted: usize,
    pub cache_bytes: usize,
}
