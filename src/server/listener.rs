//! Accepts a bounded number of connections, and serves HTTP/1.1 or HTTP/2 on each until it is old.
//!
//! tonic's own server is not used: its TLS offers only HTTP/2, it reports an expired deadline as
//! `CANCELLED`, and it retires all connections at exactly the same age.

use std::{io, net::SocketAddr, pin::pin, sync::Arc, time::Duration};

use anyhow::Context;
use axum::Router;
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

use super::throttle::Throttle;
use crate::rpc::{CONNECTION_WINDOW, STREAM_WINDOW};

/// The calls that one connection may have open.
const MAX_STREAMS: u32 = 512;
/// A dropped call leaves a little unsent data behind until its client reads or resets it. A
/// connection with this many such calls is closed.
const MAX_DROPPED_CALLS: usize = 16;
/// A peer that has vanished without closing its connection is noticed within twice this.
const KEEPALIVE: Duration = Duration::from_secs(20);
const TLS_HANDSHAKE: Duration = Duration::from_secs(10);
/// The pause after a failure to accept, which is mostly a lack of file descriptors.
const ACCEPT_RETRY: Duration = Duration::from_millis(250);
/// Each connection's age limit is spread by this share either way, as gRFC A9 asks.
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
    pub tls: Option<TlsAcceptor>,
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
        socket.listen(1024)?.into_std()
    };
    bind().with_context(|| format!("cannot listen on {address}"))
}

impl Listener {
    /// Accepts until `closing`. Connections past the limit wait in the system's backlog.
    pub async fn run(self) -> io::Result<()> {
        let (socket, slots) = (TcpListener::from_std(self.socket)?, Arc::new(Semaphore::new(self.max_connections)));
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
    tls: Option<TlsAcceptor>,
    router: Router,
    closing: CancellationToken,
}

impl ConnectionSettings {
    async fn serve_stream(&self, stream: TcpStream, address: SocketAddr) {
        static FAILED_HANDSHAKES: Throttle = Throttle::new();
        // This fails only if the client has gone already, which serving it will find.
        let _ = stream.set_nodelay(true);
        let Some(tls) = &self.tls else { return self.serve(stream, address).await };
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
        let (peer, router) = (Arc::new(Peer { address, dropped_calls }), self.router.clone());
        let service = service_fn(move |mut request: http::Request<_>| {
            request.extensions_mut().insert(peer.clone());
            router.clone().oneshot(request)
        });
        let mut protocol = auto::Builder::new(TokioExecutor::new());
        protocol.http1().timer(TokioTimer::new());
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
        let mut is_retired = false;
        loop {
            tokio::select! {
                biased;
                _ = &mut connection => return,
                _ = &mut clogged => return,
                _ = &mut retirement, if !is_retired => {
                    connection.as_mut().graceful_shutdown();
                    is_retired = true;
                }
            }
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
