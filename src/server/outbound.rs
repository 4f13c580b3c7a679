//! A reply's body, watched for a client that has stopped reading.
//!
//! A body is not polled while flow control blocks it, so no timer inside it could fire. A watchdog
//! looks in from outside instead, and takes away everything that a stalled call holds. Until then
//! it holds its largest message, so large ones come out of a budget.

use std::{
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    task::{Context, Poll, ready},
    time::{Duration, Instant},
};

use axum::body::Body;
use bytes::Bytes;
use dashmap::DashMap;
use http_body::{Body as _, Frame};
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tonic::Status;

use super::{gate::Pass, listener::Peer, record::Record};
use crate::{engine, rpc::Fault};

/// The most that is handed to the transport at once. It would buffer a whole message, out of reach.
const PIECE_BYTES: usize = 64 << 10;

/// A reply of more bytes needs a share of [`LARGE_REPLY_BYTES`], for as long as its call is open.
const SMALL_REPLY_BYTES: usize = 128 << 10;
const LARGE_REPLY_BYTES: usize = 256 << 20;

struct Open {
    body: Body,
    /// The rest of a large frame.
    unsent: Bytes,
    /// Since when the transport has had what it asked for, without asking for more.
    waiting_since: Option<Instant>,
    /// Its share of the budget for large replies.
    share: Option<OwnedSemaphorePermit>,
    record: Record,
    _pass: Option<Pass>,
}

/// `None` once the call has stalled.
type Call = Arc<Mutex<Option<Open>>>;

pub struct Watchdog {
    calls: DashMap<u64, Call>,
    next_id: AtomicU64,
    large_replies: Arc<Semaphore>,
    stall_time: Duration,
}

impl Watchdog {
    pub fn start(stall_time: Duration) -> Arc<Self> {
        let large_replies = Arc::new(Semaphore::new(LARGE_REPLY_BYTES));
        let watchdog = Arc::new(Self { calls: DashMap::new(), next_id: AtomicU64::new(0), large_replies, stall_time });
        let weak = Arc::downgrade(&watchdog);
        tokio::spawn(async move {
            while let Some(()) = weak.upgrade().map(|watchdog| watchdog.sweep()) {
                tokio::time::sleep(stall_time / 8).await;
            }
        });
        watchdog
    }

    pub fn watch(self: &Arc<Self>, body: Body, record: Record, pass: Option<Pass>) -> Outbound {
        let (id, peer) = (self.next_id.fetch_add(1, Relaxed), record.peer.clone());
        let open =
            Open { body, unsent: Bytes::new(), waiting_since: Some(Instant::now()), share: None, record, _pass: pass };
        let call = Arc::new(Mutex::new(Some(open)));
        self.calls.insert(id, call.clone());
        Outbound { watchdog: self.clone(), id, call, peer, ended: false }
    }

    fn sweep(&self) {
        let is_stalled = |open: &mut Open| open.waiting_since.is_some_and(|since| since.elapsed() >= self.stall_time);
        // A call whose lock is held is being polled, so it has not stalled.
        let take = |call: &Call| {
            let mut call = call.try_lock()?;
            call.take_if(is_stalled).inspect(|open| open.record.peer.iter().for_each(|peer| peer.call_stalled()))
        };
        let stalled: Vec<_> = self.calls.iter().filter_map(|call| take(&call)).collect();
        for mut open in stalled {
            open.record.note_status(&trailers(Fault::Stalled(self.stall_time)));
        }
    }
}

fn trailers(fault: Fault) -> http::HeaderMap {
    let mut trailers = http::HeaderMap::new();
    Status::from(fault).add_header(&mut trailers).expect("the status is plain text");
    trailers
}

impl Open {
    /// The next frame, or a refusal in its place if it is large and the budget is spent.
    fn poll_body(
        &mut self,
        cx: &mut Context<'_>,
        budget: &Arc<Semaphore>,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(cx)).transpose()?;
        let size = frame.as_ref().and_then(Frame::data_ref).map_or(0, Bytes::len);
        if size > self.share.as_ref().map_or(SMALL_REPLY_BYTES, OwnedSemaphorePermit::num_permits) {
            self.share = None;
            self.share = budget.clone().try_acquire_many_owned(size as u32).ok();
            if self.share.is_none() {
                self.body = Body::empty();
                return Poll::Ready(Some(Ok(Frame::trailers(trailers(engine::Error::Overloaded.into())))));
            }
        }
        Poll::Ready(frame.map(Ok))
    }
}

pub struct Outbound {
    watchdog: Arc<Watchdog>,
    id: u64,
    call: Call,
    peer: Option<Arc<Peer>>,
    ended: bool,
}

impl http_body::Body for Outbound {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        let this = self.get_mut();
        let mut call = this.call.lock();
        let Some(open) = &mut *call else {
            let first_time = !std::mem::replace(&mut this.ended, true);
            return Poll::Ready(
                first_time.then(|| Ok(Frame::trailers(trailers(Fault::Stalled(this.watchdog.stall_time))))),
            );
        };
        open.waiting_since = None;
        if open.unsent.is_empty() {
            match ready!(open.poll_body(cx, &this.watchdog.large_replies)).transpose()?.map(Frame::into_data) {
                Some(Ok(bytes)) => open.unsent = bytes,
                Some(Err(frame)) => {
                    frame.trailers_ref().map(|trailers| open.record.note_status(trailers));
                    return Poll::Ready(Some(Ok(frame)));
                }
                None => return Poll::Ready(None),
            }
        }
        let piece = open.unsent.split_to(open.unsent.len().min(PIECE_BYTES));
        open.record.sent_bytes += piece.len() as u64;
        open.waiting_since = Some(Instant::now());
        // A copy, because a slice would keep the whole of a large message alive.
        Poll::Ready(Some(Ok(Frame::data(Bytes::copy_from_slice(&piece)))))
    }
}

impl Drop for Outbound {
    fn drop(&mut self) {
        self.watchdog.calls.remove(&self.id);
        if let (None, Some(peer)) = (&*self.call.lock(), &self.peer) {
            peer.stalled_call_ended();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::task::Waker;

    use super::*;
    use crate::{engine::Engine, server::metrics::Metrics};

    #[test]
    fn a_large_reply_is_refused_while_others_hold_the_budget() {
        let metrics = Arc::new(Metrics::new(Arc::new(Engine::start(engine::Settings::default()).unwrap())));
        let budget = Arc::new(Semaphore::new(3 * SMALL_REPLY_BYTES));
        let send = |bytes| {
            let (body, record) = (Body::from(vec![0; bytes]), Record::begin(metrics.clone(), &Default::default()));
            let mut open = Open { body, unsent: Bytes::new(), waiting_since: None, share: None, record, _pass: None };
            let frame = open.poll_body(&mut Context::from_waker(Waker::noop()), &budget);
            matches!(frame, Poll::Ready(Some(Ok(frame))) if frame.is_data()).then_some(open)
        };
        let first = send(2 * SMALL_REPLY_BYTES).unwrap();
        assert!(send(2 * SMALL_REPLY_BYTES).is_none() && send(SMALL_REPLY_BYTES).is_some());
        drop(first);
        assert!(send(2 * SMALL_REPLY_BYTES).is_some());
    }
}
