//! Accepts a bounded number of connections, and serves HTTP/1.1 or HTTP/2 on each until it is old.
//!
//! tonic's own server is not used: its TLS offers only HTTP/2, it reports an expired deadline as
//! `CANCELLED`, and it retires all connections at exactly the same age.

use std::{
    io,
    net::SocketAddr,
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use anyhow::Context;
use axum::Router;
use futures_util::TryFutureExt;
use http::{HeaderName, HeaderValue, Request, Version, header::CONNECTION};
use hyper::service::service_fn;
use hyper_util::{
    rt::{TokioExecutor, TokioIo, TokioTimer},
    server::conn::auto,
};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpStream},
    sync::{Semaphore, watch},
    time::{sleep, timeout},
};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

use super::{reload::Reloaded, throttle::Throttle};
use crate::rpc::{CONNECTION_WINDOW, STREAM_WINDOW};

/// The calls that one connection may have open.
const MAX_STREAMS: u32 = 512;
/// A dropped call leaves a little unsent data behind until its client reads or resets it. A
/// connection with this many such calls is closed.
const MAX_DROPPED_CALLS: usize = 16;
/// A peer that has vanished without closing its connection is noticed within twice this.
const KEEPALIVE: Duration = Duration::from_secs(20);
/// An HTTP/1.1 connection that waits this long for a request is closed. Clients are told a shorter time, so that they let
/// it go first, and no request crosses the close.
const HTTP1_IDLE: Duration = Duration::from_secs(30);
const HTTP1_IDLE_HINT: &str = "timeout=25";
/// The connections that the system holds until they are accepted.
const BACKLOG: u32 = 1024;
const TLS_HANDSHAKE: Duration = Duration::from_secs(10);
/// The pause after a failure to accept, which is mostly a lack of file descriptors.
const ACCEPT_RETRY: Duration = Duration::from_millis(250);
/// Each connection's age limit is spread by this fraction either way, as gRFC A9 asks.
const AGE_JITTER: f64 = 0.1;

/// What a call knows of its connection.
pub struct Peer {
    pub address: SocketAddr,
    /// The calls that the server has dropped, and whose streams the client has not yet let go.
    pub dropped_calls: watch::Sender<usize>,
}

/// A port, and the settings on which it takes connections.
pub struct Listener {
    pub socket: std::net::TcpListener,
    pub max_connections: usize,
    pub max_age: Duration,
    pub tls: Option<Reloaded<TlsAcceptor>>,
    pub router: Router,
    /// Closes the port, and asks each client to leave once its calls have ended.
    pub closing: CancellationToken,
}

/// A socket that any runtime can take over. Unlike the standard library's, its backlog is long
/// enough for a crowd of clients that connect at once.
pub fn bind(address: SocketAddr) -> anyhow::Result<std::net::TcpListener> {
    let bind = || {
        let socket = if address.is_ipv4() { tokio::net::TcpSocket::new_v4() } else { tokio::net::TcpSocket::new_v6() }?;
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(BACKLOG)?.into_std()
    };
    bind().with_context(|| format!("cannot listen on {address}"))
}

impl Listener {
    /// Accepts until `closing`. Connections past the limit wait in the system's backlog.
    pub async fn run(self) -> io::Result<()> {
        let socket = TcpListener::from_std(self.socket)?;
        let slots = Arc::new(Semaphore::new(self.max_connections));
        let settings = Arc::new(ConnectionSettings {
            max_age: self.max_age,
            tls: self.tls,
            router: self.router,
            closing: self.closing,
        });
        let accept = async {
            while let Ok(slot) = slots.clone().acquire_owned().await {
                match socket.accept().await {
                    Ok((stream, address)) => {
                        let settings = settings.clone();
                        tokio::spawn(async move {
                            settings.serve_stream(stream, address).await;
                            drop(slot);
                        });
                    }
                    Err(error) => {
                        tracing::warn!("cannot accept a connection: {error}");
                        sleep(ACCEPT_RETRY).await;
                    }
                }
            }
        };
        settings.closing.run_until_cancelled(accept).await;
        Ok(())
    }
}

struct ConnectionSettings {
    max_age: Duration,
    tls: Option<Reloaded<TlsAcceptor>>,
    router: Router,
    closing: CancellationToken,
}

impl ConnectionSettings {
    async fn serve_stream(&self, stream: TcpStream, address: SocketAddr) {
        static FAILED_HANDSHAKES: Throttle = Throttle::new();
        // This fails only if the client has gone already, which serving it will find.
        let _ = stream.set_nodelay(true);
        let Some(tls) = self.tls.as_ref().map(|tls| tls.borrow().clone()) else {
            return self.serve(stream, address).await;
        };
        match timeout(TLS_HANDSHAKE, tls.accept(stream)).await.unwrap_or_else(|late| Err(late.into())) {
            Ok(stream) => self.serve(stream, address).await,
            // Load balancers probe a port by connecting and leaving.
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                tracing::debug!(peer = %address, "a client left before its TLS handshake ended");
            }
            Err(error) => {
                if let Some(omitted) = FAILED_HANDSHAKES.admit() {
                    tracing::warn!(peer = %address, failures_omitted = omitted, "a TLS handshake failed: {error}");
                }
            }
        }
    }

    async fn serve(&self, stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static, address: SocketAddr) {
        let (dropped_calls, mut dropped) = watch::channel(0);
        let peer = Arc::new(Peer { address, dropped_calls });
        let state = Arc::new(ConnectionState::default());
        let service = service_fn(|mut request: Request<_>| {
            request.extensions_mut().insert(peer.clone());
            let is_http1 = request.version() < Version::HTTP_2;
            state.is_http1.store(is_http1, Relaxed);
            let state = state.clone();
            self.router.clone().oneshot(request).map_ok(move |mut response| {
                if is_http1 {
                    response.headers_mut().extend([state.http1_notice()]);
                }
                response
            })
        });
        let mut protocol = auto::Builder::new(TokioExecutor::new());
        protocol.http1().timer(TokioTimer::new()).header_read_timeout(HTTP1_IDLE);
        protocol
            .http2()
            .timer(TokioTimer::new())
            .max_concurrent_streams(MAX_STREAMS)
            // By default, a client that cancels 20 calls before the server has seen them is cut off.
            .max_pending_accept_reset_streams(MAX_STREAMS as usize)
            .initial_stream_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .keep_alive_interval(KEEPALIVE)
            .keep_alive_timeout(KEEPALIVE);

        let mut connection = pin!(protocol.serve_connection(TokioIo::new(stream), service));
        let mut retirement = pin!(self.closing.run_until_cancelled(sleep(jittered(self.max_age))));
        let mut clogged = pin!(async { dropped.wait_for(|&calls| calls >= MAX_DROPPED_CALLS).await.map(drop) });
        loop {
            tokio::select! {
                biased;
                _ = &mut connection => return,
                _ = &mut clogged => return,
                _ = &mut retirement, if !state.is_retired.load(Relaxed) => {
                    state.is_retired.store(true, Relaxed);
                    if !state.is_http1.load(Relaxed) {
                        connection.as_mut().graceful_shutdown();
                    }
                }
            }
        }
    }
}

#[derive(Default)]
struct ConnectionState {
    /// Known from the first request on.
    is_http1: AtomicBool,
    /// Whether the connection is too old, or the daemon is stopping.
    is_retired: AtomicBool,
}

impl ConnectionState {
    /// The header that tells an HTTP/1.1 client how long it may use the connection.
    ///
    /// That protocol has no GOAWAY, and closing between two requests would lose one that is on its way. So a retired
    /// connection stays open until a response can say that it is the last.
    fn http1_notice(&self) -> (HeaderName, HeaderValue) {
        if self.is_retired.load(Relaxed) {
            (CONNECTION, HeaderValue::from_static("close"))
        } else {
            (HeaderName::from_static("keep-alive"), HeaderValue::from_static(HTTP1_IDLE_HINT))
        }
    }
}

fn jittered(age: Duration) -> Duration {
    age.mul_f64(1.0 + AGE_JITTER * (2.0 * fastrand::f64() - 1.0))
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn ages_spread_over_a_tenth_either_way() {
        fastrand::seed(1);
        let ages = (0..1000).map(|_| jittered(Duration::from_secs(300)).as_secs());
        assert_eq!(ages.minmax().into_option(), Some((270, 329)));
    }
}
