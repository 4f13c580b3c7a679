//! The daemon: everything between a socket and the service.
//!
//! `listener` bounds connections. Every call then passes the `gate`, which checks its token, bounds
//! calls and memory, and watches its two bodies (`inbound`, `outbound`); a `record` follows it to
//! its last byte for the log and the `metrics`.

mod auth;
mod gate;
mod inbound;
mod listener;
mod metrics;
mod outbound;
mod record;
mod web;

use std::{
    fs,
    net::SocketAddr,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result};
pub use auth::Tokens;
use axum::{Router, routing::get};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tonic::{
    service::Routes,
    transport::{Certificate, Identity, Server, ServerTlsConfig},
};
use tonic_health::ServingStatus;

pub use self::web::Web;
use self::{gate::Gate, listener::Listener, metrics::Metrics};
use crate::{
    engine::Engine,
    rpc::{Solver, proto, proto::solver_service_server::SERVICE_NAME},
};

/// The calls that one connection may have open.
const MAX_STREAMS: u32 = 512;
/// The unread bytes that a client may send on a call, and on a connection. A batch that is being
/// slowed fills the first, and must leave the connection's other calls some of the second.
const WINDOWS: (u32, u32) = (128 << 10, 1 << 20);
/// The connections that the admin port takes.
const ADMIN_CONNECTIONS: usize = 64;
/// A peer that has vanished without closing its connection is noticed within twice this.
const KEEPALIVE: Duration = Duration::from_secs(20);
const TLS_HANDSHAKE: Duration = Duration::from_secs(10);
/// The end of the drain time that is kept for sending what searches have found.
const LAST_REPLIES: Duration = Duration::from_secs(1);

pub struct Tls {
    pub certificate: PathBuf,
    pub key: PathBuf,
    /// If given, clients must show a certificate that it signed.
    pub client_ca: Option<PathBuf>,
}

pub struct Settings {
    pub listen: SocketAddr,
    /// Where to serve health and metrics, in plaintext and without tokens.
    pub admin_listen: Option<SocketAddr>,
    pub max_time: Duration,
    pub max_connections: usize,
    pub max_connection_age: Duration,
    pub stall_time: Duration,
    pub drain_time: Duration,
    pub tls: Option<Tls>,
    pub tokens: Option<Tokens>,
    pub web: Web,
}

/// Serves until `stop` completes, and then drains.
pub async fn serve(engine: Arc<Engine>, mut settings: Settings, stop: impl Future<Output = ()>) -> Result<()> {
    let (health, health_service) = tonic_health::server::health_reporter();
    health.set_service_status(SERVICE_NAME, ServingStatus::Serving).await;
    let reflection = || {
        let sets = [proto::DESCRIPTORS, tonic_health::pb::FILE_DESCRIPTOR_SET, tonic_types::pb::FILE_DESCRIPTOR_SET];
        sets.into_iter().fold(tonic_reflection::server::Builder::configure(), |builder, set| {
            builder.register_encoded_file_descriptor_set(set)
        })
    };
    let routes = Routes::new(Solver::service(engine.clone(), settings.max_time))
        .add_service(health_service.clone())
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?);

    let (metrics, closing) = (Arc::new(Metrics::new(engine.clone())), CancellationToken::new());
    let gate = Gate::new(settings.tokens.take(), engine.settings().max_jobs, settings.stall_time, metrics.clone());
    let router = settings.web.around(gate.guard(routes));
    let mut server = transport(&settings);
    if let Some(tls) = &settings.tls {
        server = server.tls_config(tls.config()?).context("cannot use the TLS certificate and key")?;
    }
    let listener = Listener::bind(settings.listen, settings.max_connections).await?;
    let address = listener.address();
    let public = server.serve_with_incoming_shutdown(router, listener.connections(), closing.cancelled());

    let mut admin_address = None;
    if let Some(address) = settings.admin_listen {
        let listener = Listener::bind(address, ADMIN_CONNECTIONS).await?;
        admin_address = Some(listener.address());
        let router =
            Router::new().route("/metrics", get(async move || metrics.page())).fallback_service(health_service);
        // It is not drained, so that probes and scrapes are answered to the end.
        tokio::spawn(transport(&settings).serve_with_incoming(router, listener.connections()));
    }
    let (admin_address, workers) = (admin_address.map(tracing::field::display), engine.settings().workers);
    tracing::info!(%address, admin_address, workers, tls = settings.tls.is_some(), "serving");

    let drain = async {
        stop.await;
        tracing::info!(drain_time = %humantime::format_duration(settings.drain_time), "shutting down");
        health.set_service_status(SERVICE_NAME, ServingStatus::NotServing).await;
        closing.cancel();
        // A health Watch never ends by itself, so what counts is the solver's own calls.
        let last_replies = LAST_REPLIES.min(settings.drain_time / 2);
        if timeout(settings.drain_time - last_replies, gate.quiet()).await.is_err() {
            engine.cut_off();
            if timeout(last_replies, gate.quiet()).await.is_err() {
                tracing::warn!("the drain time is over; dropping the calls that are still open");
            }
        }
    };
    tokio::select! {
        served = public => served.context("the server failed"),
        () = drain => Ok(()),
    }
}

fn transport(settings: &Settings) -> Server {
    // With a grace as well as an age, tonic would close connections without a GOAWAY.
    Server::builder()
        .accept_http1(true)
        .max_concurrent_streams(MAX_STREAMS)
        .initial_stream_window_size(WINDOWS.0)
        .initial_connection_window_size(WINDOWS.1)
        .max_connection_age(settings.max_connection_age)
        .http2_keepalive_interval(Some(KEEPALIVE))
        .http2_keepalive_timeout(Some(KEEPALIVE))
}

impl Tls {
    fn config(&self) -> Result<ServerTlsConfig> {
        let read = |path: &Path| fs::read(path).with_context(|| format!("cannot read {}", path.display()));
        let identity = Identity::from_pem(read(&self.certificate)?, read(&self.key)?);
        let config = ServerTlsConfig::new().identity(identity).timeout(TLS_HANDSHAKE);
        Ok(match &self.client_ca {
            Some(path) => config.client_ca_root(Certificate::from_pem(read(path)?)),
            None => config,
        })
    }
}
