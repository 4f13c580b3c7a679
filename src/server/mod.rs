//! The daemon: everything between a socket and the service.
//!
//! The `listener` bounds connections, `web` adds what browsers need, and `origin` refuses foreign pages. Every call then
//! passes the `gate`, which checks its token, takes its share of the `capacity`, and watches its two bodies (`inbound`,
//! `outbound`). A `call_log` follows it to its last byte for the log and the `metrics`. Certificates and tokens
//! `reload` when their files change.

mod admin;
mod auth;
mod call_log;
mod capacity;
mod gate;
mod health;
mod inbound;
mod listener;
mod metrics;
mod origin;
mod outbound;
mod reflection;
mod reload;
mod schema;
mod throttle;
mod tls;
mod web;

use std::{net::SocketAddr, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tonic::service::Routes;

pub use self::{auth::Tokens, origin::Origin, reload::Reloaded, tls::Tls, web::Web};
use self::{capacity::Capacity, gate::Gate, health::Health, listener::Listener, metrics::Metrics};
use crate::{engine::Engine, rpc::Service};

/// The end of the drain time that is kept for sending what searches have found.
const LAST_REPLIES: Duration = Duration::from_secs(1);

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
    pub tokens: Option<Reloaded<Tokens>>,
    pub web: Web,
}

/// Serves until `stop` completes, and then drains.
pub async fn serve(engine: Arc<Engine>, settings: Settings, stop: impl Future<Output = ()>) -> Result<()> {
    let metrics = Arc::new(Metrics::new(engine.clone()));
    let closing = CancellationToken::new();
    let health = Health::service(closing.clone());
    let services = Routes::new(Service::server(engine.clone(), settings.max_time)).add_service(health.clone());
    let trusts_names = settings.tokens.is_some();
    let gate = Gate::new(settings.tokens, Capacity::new(engine.clone()), settings.stall_time, metrics.clone());
    let grpc = gate.guard(reflection::add_to(services.prepare().into_axum_router()));
    let listener = Listener {
        tls: settings.tls.map(Tls::reloaded).transpose()?,
        socket: listener::bind(settings.listen)?,
        max_connections: settings.max_connections,
        max_age: settings.max_connection_age,
        router: settings.web.around(grpc, trusts_names),
        closing: closing.clone(),
    };

    let mut admin_address = None;
    if let Some(address) = settings.admin_listen {
        let socket = listener::bind(address)?;
        admin_address = Some(tracing::field::display(socket.local_addr()?));
        admin::start(socket, settings.max_connection_age, health, metrics)?;
    }
    let address = listener.socket.local_addr()?;
    tracing::info!(%address, admin_address, workers = engine.settings().workers, tls = listener.tls.is_some(), "serving");

    let drain = async {
        stop.await;
        tracing::info!(drain_time = %humantime::format_duration(settings.drain_time), "shutting down");
        closing.cancel();
        // A health Watch never ends by itself, so what counts is the solver's own calls.
        let last_replies = LAST_REPLIES.min(settings.drain_time / 2);
        if timeout(settings.drain_time - last_replies, gate.quiet()).await.is_err() {
            engine.cutoff().cancel();
            if timeout(last_replies, gate.quiet()).await.is_err() {
                tracing::warn!("the drain time is over; dropping the calls that are still open");
            }
        }
        Ok(())
    };
    tokio::try_join!(listener.run(), drain).map(drop).context("the server failed")
}
