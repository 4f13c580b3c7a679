//! Accepts a bounded number of connections, each of which the server can hang up on.

use std::{
    io::{self, IoSlice},
    net::SocketAddr,
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    task::{Context, Poll},
    time::Duration,
};

use anyhow::Context as _;
use futures_util::{Stream, task::AtomicWaker};
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::{TcpListener, TcpStream},
    sync::{OwnedSemaphorePermit, Semaphore},
};
use tonic::transport::server::Connected;

/// A stalled call leaves a little unsent data behind until its client reads or resets it. A
/// connection with this many such calls is closed.
const MAX_STALLED_CALLS: usize = 16;
/// The pause after a failure to accept, which is mostly a lack of file descriptors.
const ACCEPT_RETRY: Duration = Duration::from_millis(250);

pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
    slots: Arc<Semaphore>,
}

impl Listener {
    pub async fn bind(address: SocketAddr, max_connections: usize) -> anyhow::Result<Self> {
        let socket = TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
        Ok(Self { address: socket.local_addr()?, socket, slots: Arc::new(Semaphore::new(max_connections)) })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Connections past the limit wait in the system's backlog.
    pub fn connections(self) -> impl Stream<Item = io::Result<Connection>> {
        async_stream::stream! {
            while let Ok(slot) = self.slots.clone().acquire_owned().await {
                match self.socket.accept().await {
                    // tonic sets no options on sockets that it is handed.
                    Ok((socket, address)) => if socket.set_nodelay(true).is_ok() {
                        let peer = Arc::new(Peer { address, stalled: AtomicUsize::new(0), task: AtomicWaker::new() });
                        yield Ok(Connection { socket, peer, _slot: slot });
                    },
                    Err(error) => {
                        tracing::warn!("cannot accept a connection: {error}");
                        tokio::time::sleep(ACCEPT_RETRY).await;
                    }
                }
            }
        }
    }
}

/// What a call knows of its connection.
pub struct Peer {
    pub address: SocketAddr,
    stalled: AtomicUsize,
    task: AtomicWaker,
}

impl Peer {
    pub fn call_stalled(&self) {
        self.stalled.fetch_add(1, Relaxed);
        self.task.wake();
    }

    pub fn stalled_call_ended(&self) {
        self.stalled.fetch_sub(1, Relaxed);
    }
}

pub struct Connection {
    socket: TcpStream,
    peer: Arc<Peer>,
    _slot: OwnedSemaphorePermit,
}

impl Connection {
    fn socket(self: Pin<&mut Self>, cx: &Context<'_>) -> io::Result<Pin<&mut TcpStream>> {
        self.peer.task.register(cx.waker());
        if self.peer.stalled.load(Relaxed) >= MAX_STALLED_CALLS {
            return Err(io::Error::other("too many calls have stalled"));
        }
        Ok(Pin::new(&mut self.get_mut().socket))
    }
}

impl Connected for Connection {
    type ConnectInfo = Arc<Peer>;

    fn connect_info(&self) -> Arc<Peer> {
        self.peer.clone()
    }
}

impl AsyncRead for Connection {
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        self.socket(cx)?.poll_read(cx, buffer)
    }
}

impl AsyncWrite for Connection {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.socket(cx)?.poll_write(cx, bytes)
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.socket(cx)?.poll_write_vectored(cx, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.socket.is_write_vectored()
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.socket(cx)?.poll_flush(cx)
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.socket(cx)?.poll_shutdown(cx)
    }
}
