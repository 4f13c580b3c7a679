//! What every gRPC call passes through, before its message is read and until its reply is sent.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use axum::{
    Router,
    body::Body,
    extract::{Request, State},
    middleware::{self, Next},
    response::Response,
};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tonic::{Status, service::Routes};

use super::{
    Tokens,
    inbound::Inbound,
    metrics::{Method, Metrics},
    outbound::Watchdog,
    record::Record,
};
use crate::{
    engine,
    rpc::{Arrival, Fault},
};

/// The calls that may be open for each job that may be admitted. Many need no search.
const CALLS_PER_JOB: usize = 4;
/// Health and reflection have slots of their own, so that overload does not fail a probe.
const SUPPORT_CALLS: usize = 4096;
/// The bytes of large requests that open calls may hold. Decoded and worked on, they take ten times that.
const LARGE_REQUEST_BYTES: usize = 64 << 20;
/// How long the service must have had no calls to count as drained. Clients need a moment to hear
/// that it is closing, and the last replies to leave.
const QUIET: Duration = Duration::from_millis(250);

pub struct Gate {
    tokens: Option<Tokens>,
    max_calls: usize,
    calls: Arc<Semaphore>,
    support_calls: Arc<Semaphore>,
    large_requests: Arc<Semaphore>,
    stall_time: Duration,
    watchdog: Arc<Watchdog>,
    metrics: Arc<Metrics>,
}

/// What an open call holds.
pub struct Pass {
    _slot: OwnedSemaphorePermit,
    _large: Arc<OnceLock<OwnedSemaphorePermit>>,
}

impl Gate {
    pub fn new(tokens: Option<Tokens>, max_jobs: usize, stall_time: Duration, metrics: Arc<Metrics>) -> Arc<Self> {
        let max_calls = CALLS_PER_JOB * max_jobs;
        let [calls, support_calls, large_requests] =
            [max_calls, SUPPORT_CALLS, LARGE_REQUEST_BYTES].map(|slots| Arc::new(Semaphore::new(slots)));
        let watchdog = Watchdog::start(stall_time);
        Arc::new(Self { tokens, max_calls, calls, support_calls, large_requests, stall_time, watchdog, metrics })
    }

    /// Puts services behind the gate.
    pub fn guard(self: &Arc<Self>, routes: Routes) -> Router {
        routes.prepare().into_axum_router().layer(middleware::from_fn_with_state(self.clone(), pass))
    }

    /// Completes once the solver has had no open call for a moment.
    pub async fn quiet(&self) {
        const LOOKS: u32 = 25;
        let mut quiet_looks = 0;
        while quiet_looks < LOOKS {
            tokio::time::sleep(QUIET / LOOKS).await;
            quiet_looks = if self.calls.available_permits() == self.max_calls { quiet_looks + 1 } else { 0 };
        }
    }

    fn admit(&self, method: &Method, request: &Request) -> Result<OwnedSemaphorePermit, Fault> {
        if !method.is_health() && self.tokens.as_ref().is_some_and(|tokens| !tokens.admit(request.headers())) {
            return Err(Fault::Unauthenticated);
        }
        let slots = if method.is_solver() { &self.calls } else { &self.support_calls };
        Ok(slots.clone().try_acquire_owned().map_err(|_| engine::Error::Overloaded)?)
    }
}

async fn pass(State(gate): State<Arc<Gate>>, mut request: Request, next: Next) -> Response {
    let mut record = Record::begin(gate.metrics.clone(), &request);
    let (response, pass) = match gate.admit(record.method(), &request) {
        Ok(slot) => {
            request.extensions_mut().insert(Arrival(record.began));
            let (large, is_batch) = (Arc::default(), record.method().streams_requests);
            let watched =
                |body| Inbound::new(body, gate.large_requests.clone(), Arc::clone(&large), gate.stall_time, is_batch);
            (next.run(request.map(|body| Body::new(watched(body)))).await, Some(Pass { _slot: slot, _large: large }))
        }
        Err(fault) => (Status::from(fault).into_http(), None),
    };
    // A call that fails at once has its status in the headers, and no body.
    if record.note_status(response.headers()) {
        return response;
    }
    response.map(|body| Body::new(gate.watchdog.watch(body, record, pass)))
}
