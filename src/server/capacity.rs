//! The budgets that open calls share, and what one call holds of them.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::metrics::Method;
use crate::{
    engine::{Engine, Error},
    platform::Mutex,
};

/// The calls that may be open for each job that may be admitted. Many need no search.
const CALLS_PER_JOB: usize = 4;
/// Batches have slots of their own, because one may stay open for hours with nothing to do.
const BATCHES: usize = 4096;
/// Health and reflection have theirs, so that overload does not fail a probe.
const SUPPORT_CALLS: usize = 4096;
/// A message up to this size needs no share of a budget. A 100x100 board and its goal fit.
const SMALL_MESSAGE_BYTES: usize = 128 << 10;
/// The bytes of larger requests. Decoded and worked on, they take ten times that.
const LARGE_REQUEST_BYTES: usize = 64 << 20;
/// The bytes of larger replies to unary calls. A stream's are covered by its job's permit.
const LARGE_REPLY_BYTES: usize = 256 << 20;
/// The time that is allowed for each byte of a larger request. tonic decodes it on a thread that serves
/// the network, in about a quarter of that, so spacing them out leaves those threads to other calls.
const DECODING_PER_BYTE: Duration = Duration::from_nanos(20);
/// A budget is scarce once this much of it is in use. The rest serves new calls until stalled ones have been dropped.
const SCARCE_PERCENT: u64 = 75;

/// Whether so much of a budget is in use that calls which wait for their clients must give way.
fn is_scarce(used: usize, size: usize) -> bool {
    100 * used as u64 >= SCARCE_PERCENT * size as u64
}

struct Budget {
    free: Arc<Semaphore>,
    size: usize,
}

impl Budget {
    fn new(size: usize) -> Self {
        Self { free: Arc::new(Semaphore::new(size)), size }
    }

    fn used(&self) -> usize {
        self.size - self.free.available_permits()
    }

    fn take(&self, amount: usize) -> Result<OwnedSemaphorePermit, Error> {
        self.free.clone().try_acquire_many_owned(amount as u32).map_err(|_| Error::Overloaded)
    }

    fn is_scarce(&self) -> bool {
        is_scarce(self.used(), self.size)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum CallKind {
    Call,
    Batch,
    Support,
}

pub struct Capacity {
    engine: Arc<Engine>,
    /// By [`CallKind`].
    slots: [Budget; 3],
    large_requests: Budget,
    large_replies: Budget,
    /// When the next large request may be decoded.
    next_decoding: Mutex<Instant>,
}

impl Capacity {
    pub fn new(engine: Arc<Engine>) -> Arc<Self> {
        Arc::new(Self {
            slots: [CALLS_PER_JOB * engine.settings().max_jobs, BATCHES, SUPPORT_CALLS].map(Budget::new),
            large_requests: Budget::new(LARGE_REQUEST_BYTES),
            large_replies: Budget::new(LARGE_REPLY_BYTES),
            next_decoding: Mutex::new(Instant::now()),
            engine,
        })
    }

    pub fn admit(self: &Arc<Self>, method: &Method) -> Result<Arc<Lease>, Error> {
        let kind = match (method.is_solver(), method.streams_requests) {
            (true, false) => CallKind::Call,
            (true, true) => CallKind::Batch,
            (false, _) => CallKind::Support,
        };
        Ok(Arc::new(Lease {
            _slot: self.slots[kind as usize].take(1)?,
            capacity: self.clone(),
            kind,
            large_request: Mutex::default(),
            has_large_request: AtomicBool::new(false),
            large_reply: Mutex::default(),
            requests: AtomicU64::new(0),
        }))
    }

    /// The solver's open calls.
    pub fn solver_calls(&self) -> usize {
        self.slots[CallKind::Call as usize].used() + self.slots[CallKind::Batch as usize].used()
    }
}

/// What an open call holds. Its request and its reply share it.
pub struct Lease {
    capacity: Arc<Capacity>,
    kind: CallKind,
    _slot: OwnedSemaphorePermit,
    /// As large as the call's largest request, since tonic never shrinks its buffer.
    large_request: Mutex<Option<OwnedSemaphorePermit>>,
    /// Set while it waits for that share too, since one may be granted while no one is polling.
    has_large_request: AtomicBool,
    large_reply: Mutex<Option<OwnedSemaphorePermit>>,
    /// The messages that have come.
    requests: AtomicU64,
}

impl Lease {
    /// Makes room for a request of some size. A batch waits for it, and any other call is refused.
    pub async fn hold_request(&self, bytes: usize) -> Result<(), Error> {
        let held = self.large_request.lock().as_ref().map_or(SMALL_MESSAGE_BYTES, OwnedSemaphorePermit::num_permits);
        if bytes > held {
            // Giving the smaller share back first keeps two calls from waiting for each other's.
            *self.large_request.lock() = None;
            self.has_large_request.store(true, Relaxed);
            let budget = &self.capacity.large_requests;
            let share = match self.kind {
                CallKind::Batch => {
                    budget.free.clone().acquire_many_owned(bytes as u32).await.expect("it is never closed")
                }
                CallKind::Call | CallKind::Support => budget.take(bytes)?,
            };
            *self.large_request.lock() = Some(share);
        }
        Ok(())
    }

    /// Makes room for the reply to a unary call.
    pub fn hold_reply(&self, bytes: usize) -> Result<(), Error> {
        if bytes > SMALL_MESSAGE_BYTES {
            *self.large_reply.lock() = Some(self.capacity.large_replies.take(bytes)?);
        }
        Ok(())
    }

    /// Counts a request that has come whole, and waits for its turn to be decoded.
    pub async fn take_request(&self, bytes: usize) {
        self.requests.fetch_add(1, Relaxed);
        if bytes > SMALL_MESSAGE_BYTES {
            let turn = {
                let mut next = self.capacity.next_decoding.lock();
                let turn = Instant::now().max(*next);
                *next = turn + DECODING_PER_BYTE * bytes as u32;
                turn
            };
            tokio::time::sleep_until(turn.into()).await;
        }
    }

    /// Whether this is a batch that waits for its client, having sent one of `replies` for every item so far.
    pub fn is_idle_batch(&self, replies: u64) -> bool {
        self.kind == CallKind::Batch && self.requests.load(Relaxed) == replies
    }

    /// Whether the call holds something that others are short of. Unless it is `idle`, it may hold
    /// permits of the engine's too.
    pub fn is_needed(&self, idle: bool) -> bool {
        let Capacity { engine, slots, large_requests, large_replies, .. } = &*self.capacity;
        // The items of batches get half of the permits.
        let permits = engine.settings().max_jobs.div_ceil(if self.kind == CallKind::Batch { 2 } else { 1 });
        slots[self.kind as usize].is_scarce()
            || (self.has_large_request.load(Relaxed) && large_requests.is_scarce())
            || (self.large_reply.lock().is_some() && large_replies.is_scarce())
            || (self.kind != CallKind::Support && !idle && is_scarce(engine.load().admitted, permits))
    }
}
