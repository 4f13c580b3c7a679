//! What the engine counts as it works. The server gives these their names.

use prometheus_client::metrics::{
    counter::Counter,
    histogram::{Histogram, exponential_buckets},
};

pub struct Metrics {
    pub nodes: Counter,
    /// Requests that neither the cache nor a table could answer, less those that joined a running job.
    pub searches: Counter,
    pub panics: Counter,
    pub cache_hits: Counter,
    pub cache_misses: Counter,
    pub optimal_answers: Counter,
    pub answers: Counter,
    pub queue_wait: Histogram,
}

impl Default for Metrics {
    fn default() -> Self {
        Self {
            nodes: Counter::default(),
            searches: Counter::default(),
            panics: Counter::default(),
            cache_hits: Counter::default(),
            cache_misses: Counter::default(),
            optimal_answers: Counter::default(),
            answers: Counter::default(),
            queue_wait: Histogram::new(exponential_buckets(0.000_025, 4.0, 9)),
        }
    }
}

/// How full the engine is at one moment.
pub struct Usage {
    pub busy_workers: usize,
    pub waiting_tasks: usize,
    pub admitted: usize,
    pub cache_bytes: usize,
}
