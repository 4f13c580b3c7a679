//! A request's body, watched for messages that are large or never finish.
//!
//! tonic buffers a whole message before the service sees it. So this follows the gRPC framing, and
//! lets a large message through only once its call has a share of the budget for those.

use std::{
    pin::Pin,
    sync::{Arc, OnceLock},
    task::{Context, Poll, ready},
    time::Duration,
};

use axum::body::Body;
use bytes::Bytes;
use http_body::Frame;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::Sleep,
};
use tokio_util::sync::PollSemaphore;
use tonic::Status;

use crate::{
    engine,
    rpc::{Fault, MAX_REQUEST_BYTES},
};

/// A 100x100 board and its goal fit in this, as tiles or as text.
const SMALL_MESSAGE_BYTES: usize = 128 << 10;
/// A flag and a length.
const PREFIX_BYTES: usize = 5;

/// Where a stream of bytes is among its messages.
#[derive(Default)]
struct Framing {
    prefix: [u8; PREFIX_BYTES],
    prefix_read: usize,
    message_left: usize,
    messages: u64,
    largest: usize,
}

impl Framing {
    fn advance(&mut self, mut bytes: &[u8]) {
        while let Some((&first, rest)) = bytes.split_first() {
            if self.prefix_read < PREFIX_BYTES {
                self.prefix[self.prefix_read] = first;
                (self.prefix_read, bytes) = (self.prefix_read + 1, rest);
                if self.prefix_read == PREFIX_BYTES {
                    let [_, length @ ..] = self.prefix;
                    self.message_left = u32::from_be_bytes(length) as usize;
                    self.largest = self.largest.max(self.message_left);
                }
            } else {
                let taken = self.message_left.min(bytes.len());
                (self.message_left, bytes) = (self.message_left - taken, &bytes[taken..]);
            }
            if (self.prefix_read, self.message_left) == (PREFIX_BYTES, 0) {
                (self.prefix_read, self.messages) = (0, self.messages + 1);
            }
        }
    }
}

pub struct Inbound {
    body: Body,
    framing: Framing,
    /// A frame that has been read, and waits for the permit.
    held: Option<Frame<Bytes>>,
    large_requests: PollSemaphore,
    /// Shared with the reply, since the decoded message lives as long as the call.
    permit: Arc<OnceLock<OwnedSemaphorePermit>>,
    stall_time: Duration,
    /// Whether there may be many messages, with pauses between them.
    is_batch: bool,
    /// Runs from the first wait within a message, and is tagged with the messages before it.
    timer: Option<(u64, Pin<Box<Sleep>>)>,
}

impl Inbound {
    pub fn new(
        body: Body,
        large_requests: Arc<Semaphore>,
        permit: Arc<OnceLock<OwnedSemaphorePermit>>,
        stall_time: Duration,
        is_batch: bool,
    ) -> Self {
        let large_requests = PollSemaphore::new(large_requests);
        Self {
            body,
            framing: Framing::default(),
            held: None,
            large_requests,
            permit,
            stall_time,
            is_batch,
            timer: None,
        }
    }

    fn poll_stall(&mut self, cx: &mut Context<'_>) -> Poll<Fault> {
        if self.is_batch && self.framing.prefix_read == 0 {
            return Poll::Pending;
        }
        let (messages, stall_time) = (self.framing.messages, self.stall_time);
        self.timer.take_if(|(tag, _)| *tag != messages);
        let (_, timer) = self.timer.get_or_insert_with(|| (messages, Box::pin(tokio::time::sleep(stall_time))));
        timer.as_mut().poll(cx).map(|()| Fault::Stalled(stall_time))
    }
}

impl http_body::Body for Inbound {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let this = self.get_mut();
        if this.held.is_none() {
            let Poll::Ready(frame) = Pin::new(&mut this.body).poll_frame(cx) else {
                return this.poll_stall(cx).map(|fault| Some(Err(fault.into())));
            };
            this.held = frame.transpose().map_err(|error| Status::from_error(error.into_inner()))?;
            this.held.iter().filter_map(Frame::data_ref).for_each(|bytes| this.framing.advance(bytes));
        }
        let size = this.framing.largest;
        if size > MAX_REQUEST_BYTES {
            let cause = format_args!("it has {size} bytes, and the limit is {} MiB", MAX_REQUEST_BYTES >> 20);
            return Poll::Ready(Some(Err(Fault::invalid("request", cause).into())));
        }
        if size > SMALL_MESSAGE_BYTES && this.permit.get().is_none() {
            // A batch waits, once, for room for any item. Other calls are refused: their unread
            // bytes would soon fill the connection's window and starve the calls they wait for.
            let permit = if this.is_batch {
                ready!(this.large_requests.poll_acquire_many(cx, MAX_REQUEST_BYTES as u32))
            } else {
                this.large_requests.clone_inner().try_acquire_many_owned(size as u32).ok()
            };
            let permit = permit.ok_or(Fault::from(engine::Error::Overloaded))?;
            this.permit.get_or_init(|| permit);
        }
        Poll::Ready(this.held.take().map(Ok))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_are_counted_however_the_bytes_are_cut() {
        let bytes = [&[0, 0, 0, 0, 2, 9, 9][..], &[0; 5], &[0, 0, 0, 1, 0], &[7; 256], &[0, 0]].concat();
        for piece in 1..20 {
            let mut framing = Framing::default();
            bytes.chunks(piece).for_each(|bytes| framing.advance(bytes));
            assert_eq!((framing.messages, framing.largest, framing.prefix_read), (3, 256, 2));
        }
    }
}
