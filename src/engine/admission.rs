//! Bounds the work that is under way.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Error;

/// The right to search. It is taken once for a request, and passed to all that the request does.
pub struct Permit {
    _job: OwnedSemaphorePermit,
    _batch: Option<OwnedSemaphorePermit>,
}

pub struct Admission {
    jobs: Arc<Semaphore>,
    /// Items of batches wait for a permit, and so would take every one that came free. They get half.
    batch_items: Arc<Semaphore>,
    limit: usize,
}

impl Admission {
    pub fn new(limit: usize) -> Self {
        Self { jobs: Arc::new(Semaphore::new(limit)), batch_items: Arc::new(Semaphore::new(limit.div_ceil(2))), limit }
    }

    pub fn admitted(&self) -> usize {
        self.limit - self.jobs.available_permits()
    }

    /// A permit now, or a refusal.
    pub fn admit(&self) -> Result<Permit, Error> {
        let job = self.jobs.clone().try_acquire_owned().map_err(|_| Error::Overloaded)?;
        Ok(Permit { _job: job, _batch: None })
    }

    /// A permit for an item of a batch, when there is one.
    pub async fn queue(&self) -> Permit {
        let batch = self.batch_items.clone().acquire_owned().await.ok();
        Permit { _batch: batch, _job: self.jobs.clone().acquire_owned().await.expect("it is never closed") }
    }
}
