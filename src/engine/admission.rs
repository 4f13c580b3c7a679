//! Bounds the searches that are under way.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::error::Error;

/// How a request gets its right to search.
#[derive(Clone)]
pub enum Admission {
    /// At once, or it is refused.
    #[cfg(any(test, feature = "service"))]
    Now,
    /// When there is room, as an item of a batch does. The wait counts towards its time limit.
    Queue,
    /// From the call that it belongs to.
    Held(Permit),
}

/// The right to search. It is taken once for a call, and shared by all that the call does.
#[derive(Clone, Debug)]
pub struct Permit {
    _shares: Arc<(OwnedSemaphorePermit, Option<OwnedSemaphorePermit>)>,
}

pub struct Permits {
    all: Arc<Semaphore>,
    /// Requests that queue would take every permit that came free, so they get half.
    queueing: Arc<Semaphore>,
    #[cfg(any(test, feature = "cli"))]
    limit: usize,
}

impl Permits {
    pub fn new(limit: usize) -> Self {
        Self {
            all: Arc::new(Semaphore::new(limit)),
            queueing: Arc::new(Semaphore::new(limit.div_ceil(2))),
            #[cfg(any(test, feature = "cli"))]
            limit,
        }
    }

    #[cfg(any(test, feature = "cli"))]
    pub fn in_use(&self) -> usize {
        self.limit - self.all.available_permits()
    }

    /// A permit now, or a refusal.
    pub fn take(&self) -> Result<Permit, Error> {
        let share = self.all.clone().try_acquire_owned().map_err(|_| Error::Overloaded)?;
        Ok(Permit { _shares: Arc::new((share, None)) })
    }

    /// A permit, when there is one.
    pub async fn queue(&self) -> Permit {
        let queueing = self.queueing.clone().acquire_owned().await.ok();
        let share = self.all.clone().acquire_owned().await.expect("it is never closed");
        Permit { _shares: Arc::new((share, queueing)) }
    }
}
