//! Sends a call again if its connection ends before the reply begins.
//!
//! A daemon retires connections by age, and a call can cross the notice. Other gRPC libraries then
//! repeat the call on a new connection, but tonic does not. Every call is safe to repeat.

use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use tonic::{Status, body::Body, transport::Channel};
use tower::ServiceExt;

/// As many as in `deploy/service-config.json`.
const ATTEMPTS: usize = 5;

/// Marks a batch whose items are all at hand, so that it can be repeated like any other call.
#[derive(Clone)]
pub struct Resendable;

pub async fn send(channel: Channel, request: Request<Body>) -> Result<Response<Body>, Status> {
    let attempt = |request| channel.clone().oneshot(request);
    let status = |error: tonic::transport::Error| Status::from_error(error.into());
    // A batch that streams its items cannot be kept for a second attempt. It needs none, since it is
    // the first call on a new connection.
    if request.uri().path().ends_with("Batch") && request.extensions().get::<Resendable>().is_none() {
        return attempt(request).await.map_err(status);
    }
    let (head, body) = request.into_parts();
    let request = Request::from_parts(head, Full::new(body.collect().await?.to_bytes()));
    for _ in 1..ATTEMPTS {
        if let Ok(response) = attempt(request.clone().map(Body::new)).await {
            return Ok(response);
        }
    }
    attempt(request.map(Body::new)).await.map_err(status)
}
