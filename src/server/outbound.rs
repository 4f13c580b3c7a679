//! A reply's body, watched for its deadline and for a client that has stopped taking part.
//!
//! A client that reads slowly looks just like one that has stopped, because its buffers hide its
//! reads. So a call that waits for its client is left alone until others need what it holds.
//!
//! A body is not polled while flow control blocks it, so no timer inside it could fire. The
//! [`Watchdog`] looks in from outside instead.

use std::{
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    task::{Context, Poll, Waker, ready},
    time::{Duration, Instant},
};

use axum::body::Body;
use bytes::Bytes;
use dashmap::DashMap;
use http::HeaderMap;
use http_body::{Body as _, Frame};
use itertools::Itertools;
use tokio::time::Sleep;
use tonic::Status;

use super::{
    call_log::CallLog,
    capacity::Lease,
    inbound::{PREFIX_BYTES, message_length},
    listener::Peer,
};
use crate::{platform::Mutex, rpc::Fault};

/// The most that is handed to the transport at once. It would buffer a whole message, out of reach.
const PIECE_BYTES: usize = 64 << 10;
/// How often calls are checked within a stall time, and the longest between two checks. More checks drop a stalled call
/// nearer to its time, and each goes through all open calls.
const SWEEPS_PER_STALL_TIME: u32 = 8;
const LONGEST_SWEEP_INTERVAL: Duration = Duration::from_secs(1);

type Polled = Poll<Option<Result<Frame<Bytes>, axum::Error>>>;

/// A call whose headers have been sent, with everything that it holds.
struct OpenCall {
    body: Body,
    lease: Arc<Lease>,
    log: CallLog,
    /// The client's gRPC deadline.
    deadline: Option<Pin<Box<Sleep>>>,
    /// The rest of a large frame.
    unsent: Bytes,
    replies: u64,
    /// When the transport was last given something.
    last_sent: Instant,
    /// Set if the transport has asked for more since then, so that it is not the client that holds the call up.
    asking: Option<Waker>,
}

/// `None` once the watchdog has dropped the call.
type Watched = Arc<Mutex<Option<OpenCall>>>;

pub struct Watchdog {
    calls: DashMap<u64, Watched>,
    next_id: AtomicU64,
    stall_time: Duration,
}

impl Watchdog {
    pub fn start(stall_time: Duration) -> Arc<Self> {
        let watchdog = Arc::new(Self { calls: DashMap::new(), next_id: AtomicU64::new(0), stall_time });
        let weak = Arc::downgrade(&watchdog);
        tokio::spawn(async move {
            while let Some(()) = weak.upgrade().map(|watchdog| watchdog.sweep()) {
                tokio::time::sleep((stall_time / SWEEPS_PER_STALL_TIME).min(LONGEST_SWEEP_INTERVAL)).await;
            }
        });
        watchdog
    }

    pub fn watch(self: &Arc<Self>, body: Body, lease: Arc<Lease>, log: CallLog, deadline: Option<Instant>) -> Body {
        let id = self.next_id.fetch_add(1, Relaxed);
        let peer = log.peer.clone();
        let deadline = deadline.map(|deadline| Box::pin(tokio::time::sleep_until(deadline.into())));
        let open = OpenCall {
            body,
            lease,
            log,
            deadline,
            unsent: Bytes::new(),
            replies: 0,
            last_sent: Instant::now(),
            asking: None,
        };
        let call = Arc::new(Mutex::new(Some(open)));
        self.calls.insert(id, call.clone());
        Body::new(Outbound { watchdog: self.clone(), id, call, peer, ended: false })
    }

    /// Drops calls that have stalled, the longest first, for as long as what they hold is needed.
    fn sweep(&self) {
        // A call whose lock is held is being polled, so it has not stalled.
        let stalled_since = |call: &Watched| call.try_lock()?.as_ref()?.stalled_since(self.stall_time);
        let stalled = self.calls.iter().filter_map(|call| Some((stalled_since(&call)?, call.clone())));
        for (since, call) in stalled.sorted_by_key(|&(since, _)| since) {
            let mut call = call.lock();
            let gives_way = |open: &mut OpenCall| {
                open.stalled_since(self.stall_time) == Some(since) && open.lease.is_needed(open.asking.is_some())
            };
            if let Some(mut open) = call.take_if(gives_way) {
                open.log.note_status(&trailers(Fault::Stalled(self.stall_time)));
                open.log.peer.iter().for_each(|peer| peer.dropped_calls.send_modify(|calls| *calls += 1));
                open.asking.take().into_iter().for_each(Waker::wake);
            }
        }
    }
}

fn trailers(fault: Fault) -> HeaderMap {
    let mut trailers = HeaderMap::new();
    Status::from(fault).add_header(&mut trailers).expect("the status is plain text");
    trailers
}

/// The number of messages in a frame. tonic puts only whole ones there.
fn messages(mut frame: &[u8]) -> u64 {
    let next = || (frame.len() >= PREFIX_BYTES).then(|| frame.split_off(..PREFIX_BYTES + message_length(frame)))?;
    std::iter::from_fn(next).count() as u64
}

impl OpenCall {
    /// Since when the client has neither read nor, in a batch, sent anything, if that is long ago.
    fn stalled_since(&self, stall_time: Duration) -> Option<Instant> {
        let waits_for_client = self.asking.is_none() || self.lease.is_idle_batch(self.replies);
        (waits_for_client && self.last_sent.elapsed() >= stall_time).then_some(self.last_sent)
    }

    fn poll_piece(&mut self, cx: &mut Context<'_>) -> Polled {
        if self.unsent.is_empty() {
            let Poll::Ready(frame) = self.poll_body(cx) else {
                self.asking = Some(cx.waker().clone());
                return Poll::Pending;
            };
            match frame.transpose()?.map(Frame::into_data) {
                Some(Ok(bytes)) => {
                    self.replies += messages(&bytes);
                    self.unsent = bytes;
                }
                Some(Err(frame)) => {
                    frame.trailers_ref().inspect(|trailers| self.log.note_status(trailers));
                    return Poll::Ready(Some(Ok(frame)));
                }
                None => return Poll::Ready(None),
            }
        }
        let piece = self.unsent.split_to(self.unsent.len().min(PIECE_BYTES));
        self.log.sent_bytes += piece.len() as u64;
        self.last_sent = Instant::now();
        self.asking = None;
        // A copy, because a slice would keep the whole of a large message alive.
        Poll::Ready(Some(Ok(Frame::data(Bytes::copy_from_slice(&piece)))))
    }

    fn poll_body(&mut self, cx: &mut Context<'_>) -> Polled {
        if let frame @ Poll::Ready(_) = Pin::new(&mut self.body).poll_frame(cx) {
            return frame;
        }
        ready!(self.deadline.as_mut().map_or(Poll::Pending, |deadline| deadline.as_mut().poll(cx)));
        self.body = Body::empty();
        Poll::Ready(Some(Ok(Frame::trailers(trailers(Fault::DeadlinePassed)))))
    }
}

struct Outbound {
    watchdog: Arc<Watchdog>,
    id: u64,
    call: Watched,
    peer: Option<Arc<Peer>>,
    ended: bool,
}

impl http_body::Body for Outbound {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Polled {
        let this = self.get_mut();
        if let Some(open) = &mut *this.call.lock() {
            return open.poll_piece(cx);
        }
        let first_time = !std::mem::replace(&mut this.ended, true);
        Poll::Ready(first_time.then(|| Ok(Frame::trailers(trailers(Fault::Stalled(this.watchdog.stall_time))))))
    }
}

impl Drop for Outbound {
    fn drop(&mut self) {
        self.watchdog.calls.remove(&self.id);
        if let (None, Some(peer)) = (&*self.call.lock(), &self.peer) {
            peer.dropped_calls.send_modify(|calls| *calls -= 1);
        }
    }
}
