//! What every gRPC call passes through, before its message is read and until its reply is sent.

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    body::Body,
    extract::{Request, State},
    middleware::{self, Next},
    response::Response,
};
use futures_util::{StreamExt, stream};
use http::HeaderValue;
use http_body::Frame;
use http_body_util::{BodyExt, BodyStream, StreamBody};
use tokio::time::timeout_at;
use tonic::Status;

use super::{
    auth::Tokens,
    call_log::CallLog,
    capacity::{Capacity, Lease},
    inbound::Inbound,
    metrics::{Method, Metrics},
    outbound::Watchdog,
    reload::Reloaded,
};
use crate::rpc::{Arrival, Fault, grpc_timeout};

/// How long the service must have had no calls to count as drained. Clients need a moment to hear
/// that it is closing, and the last replies to leave.
const QUIET: Duration = Duration::from_millis(250);
/// How often the open calls are counted in that time.
const QUIET_CHECKS: u32 = 25;

pub struct Gate {
    tokens: Option<Reloaded<Tokens>>,
    capacity: Arc<Capacity>,
    stall_time: Duration,
    watchdog: Arc<Watchdog>,
    metrics: Arc<Metrics>,
}

impl Gate {
    pub fn new(
        tokens: Option<Reloaded<Tokens>>,
        capacity: Arc<Capacity>,
        stall_time: Duration,
        metrics: Arc<Metrics>,
    ) -> Arc<Self> {
        Arc::new(Self { tokens, capacity, stall_time, watchdog: Watchdog::start(stall_time), metrics })
    }

    /// Puts services behind the gate.
    pub fn guard(self: &Arc<Self>, services: Router) -> Router {
        services.layer(middleware::from_fn_with_state(self.clone(), pass))
    }

    /// Completes once the solver has had no open call for a moment.
    pub async fn quiet(&self) {
        let mut quiet_checks = 0;
        while quiet_checks < QUIET_CHECKS {
            tokio::time::sleep(QUIET / QUIET_CHECKS).await;
            quiet_checks = if self.capacity.solver_calls() == 0 { quiet_checks + 1 } else { 0 };
        }
    }

    /// Admits a call and runs it up to its response headers, after which clients no longer retry.
    async fn open(&self, method: &Method, mut request: Request, next: Next) -> Result<(Response, Arc<Lease>), Fault> {
        if !method.is_health() && self.tokens.as_ref().is_some_and(|tokens| !tokens.borrow().admit(request.headers())) {
            return Err(Fault::Unauthenticated);
        }
        let lease = self.capacity.admit(method)?;
        let is_gzip = match request.headers_mut().remove("grpc-encoding").as_ref().map(HeaderValue::as_bytes) {
            None | Some(b"identity") => false,
            Some(b"gzip") => true,
            Some(_) => return Err(Fault::UnknownEncoding),
        };
        let inbound =
            Inbound { lease: lease.clone(), stall_time: self.stall_time, is_stream: method.streams_requests, is_gzip };
        let response = next.run(request.map(|body| Body::from_stream(inbound.messages(body)))).await;
        if method.streams_replies || response.headers().contains_key(Status::GRPC_STATUS) {
            return Ok((response, lease));
        }
        let (head, mut body) = response.into_parts();
        let reply = body.frame().await;
        lease.hold_reply(reply.iter().flatten().filter_map(Frame::data_ref).map(|bytes| bytes.len()).sum())?;
        let body = StreamBody::new(stream::iter(reply).chain(BodyStream::new(body)));
        Ok((Response::from_parts(head, Body::new(body)), lease))
    }
}

async fn pass(State(gate): State<Arc<Gate>>, mut request: Request, next: Next) -> Response {
    let mut log = CallLog::begin(gate.metrics.clone(), &request);
    request.extensions_mut().insert(Arrival(log.began));
    let deadline = grpc_timeout(request.headers()).and_then(|timeout| log.began.checked_add(timeout));
    let opening = gate.open(log.method(), request, next);
    let opened = match deadline {
        Some(deadline) => timeout_at(deadline.into(), opening).await.unwrap_or(Err(Fault::DeadlinePassed)),
        None => opening.await,
    };
    match opened {
        Ok((response, lease)) if !response.headers().contains_key(Status::GRPC_STATUS) => {
            response.map(|body| gate.watchdog.watch(body, lease, log, deadline))
        }
        // A call that fails at once has its status in the headers, and no body.
        failed => {
            let response = failed.map_or_else(|fault| Status::from(fault).into_http(), |(response, _)| response);
            log.note_status(response.headers());
            response
        }
    }
}
