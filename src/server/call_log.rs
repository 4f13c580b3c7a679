//! Follows one call from its headers to its last byte, and then logs and counts it.

use std::{sync::Arc, time::Instant};

use axum::extract::Request;
use http::{HeaderMap, HeaderValue};
use tonic::{Code, Status};

use super::{
    listener::Peer,
    metrics::{self, Method, Metrics},
    throttle::Throttle,
};

const TRACE_ID_DIGITS: usize = 32;

static REFUSALS: Throttle = Throttle::new();

pub struct CallLog {
    metrics: Arc<Metrics>,
    method: usize,
    traceparent: Option<HeaderValue>,
    /// A call that is dropped before it has a status was cancelled by its client.
    code: Code,
    pub peer: Option<Arc<Peer>>,
    pub began: Instant,
    pub sent_bytes: u64,
}

impl CallLog {
    pub fn begin(metrics: Arc<Metrics>, request: &Request) -> Self {
        let traceparent = request.headers().get("traceparent").cloned();
        let peer = request.extensions().get().cloned();
        let method = metrics.start(request.uri().path());
        Self { metrics, method, traceparent, code: Code::Cancelled, peer, began: Instant::now(), sent_bytes: 0 }
    }

    pub fn method(&self) -> &Method {
        self.metrics.method(self.method)
    }

    /// Takes the call's status from headers or trailers.
    pub fn note_status(&mut self, headers: &HeaderMap) {
        if let Some(code) = headers.get(Status::GRPC_STATUS) {
            self.code = Code::from_bytes(code.as_bytes());
        }
    }
}

impl Drop for CallLog {
    fn drop(&mut self) {
        let elapsed = self.began.elapsed();
        self.metrics.finish(self.method, self.code, elapsed);
        let mut omitted = None;
        if matches!(self.code, Code::ResourceExhausted | Code::Unauthenticated) {
            omitted = REFUSALS.admit();
            if omitted.is_none() {
                return;
            }
        }
        macro_rules! line {
            ($level:ident) => {
                tracing::$level!(
                    method = self.method().path.as_str(),
                    code = metrics::code_name(self.code),
                    duration_us = elapsed.as_micros() as u64,
                    sent_bytes = self.sent_bytes,
                    peer = self.peer.as_ref().map(|peer| tracing::field::display(peer.address)),
                    trace_id = self.traceparent.as_ref().and_then(trace_id),
                    refusals_omitted = omitted,
                    "call"
                )
            };
        }
        // Probes would fill an idle server's log.
        if self.method().is_health() { line!(debug) } else { line!(info) }
    }
}

/// The trace id of a W3C `traceparent`, if it is well formed.
fn trace_id(traceparent: &HeaderValue) -> Option<&str> {
    let id = traceparent.to_str().ok()?.split('-').nth(1)?;
    (id.len() == TRACE_ID_DIGITS && id.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(id)
}
