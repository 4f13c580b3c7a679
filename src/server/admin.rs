//! The admin port: health and metrics, in plaintext and without tokens.
//!
//! It has a thread of its own, so that no load on the service delays a probe, and it is not
//! drained, so that probes and scrapes are answered to the end.

use std::{io, net::TcpListener, sync::Arc, thread, time::Duration};

use axum::{
    Router,
    routing::{get, post_service},
};
use tokio_util::sync::CancellationToken;
use tonic_health::pb::health_server::{HealthServer, SERVICE_NAME};

use super::{health::Health, listener::Listener, metrics::Metrics};

const MAX_CONNECTIONS: usize = 64;

pub fn start(
    socket: TcpListener,
    max_age: Duration,
    health: HealthServer<Health>,
    metrics: Arc<Metrics>,
) -> io::Result<()> {
    let router = Router::new()
        .route("/metrics", get(async move || metrics.page()))
        .route(&format!("/{SERVICE_NAME}/Check"), post_service(health.clone()))
        .route(&format!("/{SERVICE_NAME}/Watch"), post_service(health));
    let closing = CancellationToken::new();
    let listener = Listener { socket, max_connections: MAX_CONNECTIONS, max_age, tls: None, router, closing };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    thread::Builder::new().name("admin".to_owned()).spawn(move || {
        if let Err(error) = runtime.block_on(listener.run()) {
            tracing::error!("the admin port has failed: {error}");
        }
    })?;
    Ok(())
}
