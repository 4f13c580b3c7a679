//! What workers and requests share.

use std::sync::Arc;

use dashmap::DashMap;
use tokio_util::sync::CancellationToken;

use super::{
    admission::{Permit, Permits},
    cache::{Cache, Key},
    cuts::RecentCuts,
    error::Error,
    job::Job,
    metrics::Metrics,
    offload::Offload,
    pool::Pool,
    request::Quality,
    shortening::BeamMemory,
    tables::TableManager,
};
use crate::platform::{Instant, Runtime};

pub struct Shared {
    pub runtime: Runtime,
    pub permits: Permits,
    pub pool: Arc<Pool>,
    pub offload: Offload,
    pub cache: Cache,
    pub tables: TableManager,
    /// The running jobs, so that equal requests share one.
    pub jobs: DashMap<(Key, Quality), Arc<Job>>,
    pub beams: BeamMemory,
    pub cuts: Arc<RecentCuts>,
    pub metrics: Arc<Metrics>,
    /// Brings every deadline forward to now.
    pub cutoff: CancellationToken,
}

impl Shared {
    /// A permit now, or a refusal.
    pub fn admit(&self) -> Result<Permit, Error> {
        if self.cutoff.is_cancelled() { Err(Error::ShuttingDown) } else { self.permits.take() }
    }

    pub async fn sleep_until(&self, deadline: Instant) {
        self.cutoff.run_until_cancelled(self.runtime.sleep_until(deadline)).await;
    }

    pub fn is_past(&self, deadline: Instant) -> bool {
        self.cutoff.is_cancelled() || self.runtime.now() >= deadline
    }

    /// The error for running out of time, unless it was shutdown that cut the time short.
    pub fn out_of_time(&self, error: Error) -> Error {
        if self.cutoff.is_cancelled() { Error::ShuttingDown } else { error }
    }
}
