//! A request's body, read a message at a time.
//!
//! tonic would buffer and unpack any message before the service saw it. Here one that is large
//! needs a share of the budget first, whether it comes large or unpacks to that, and one that is
//! left unfinished ends its call.

use std::{io::Read, sync::Arc, time::Duration};

use async_stream::try_stream;
use axum::body::{Body, BodyDataStream};
use bytes::{BufMut, Bytes, BytesMut};
use flate2::bufread::MultiGzDecoder;
use futures_util::{Stream, TryStreamExt};
use tokio::time::timeout;
use tonic::Status;

use super::capacity::Lease;
use crate::rpc::{Fault, MAX_REQUEST_BYTES, check_size};

/// Before each message: a byte that says whether it is compressed, and four for its length.
pub const PREFIX_BYTES: usize = 5;
/// What is unpacked before other calls get a turn on the thread: some 50 microseconds of work.
const UNPACKED_AT_ONCE: u64 = 16 << 10;

/// The length of the message after a prefix.
pub fn message_length(prefix: &[u8]) -> usize {
    u32::from_be_bytes(prefix[1..PREFIX_BYTES].try_into().expect("a length has four bytes")) as usize
}

pub struct Inbound {
    pub lease: Arc<Lease>,
    pub stall_time: Duration,
    /// Whether there may be many messages, with pauses between them.
    pub is_stream: bool,
    pub is_gzip: bool,
}

impl Inbound {
    /// The same messages, none of them compressed.
    pub fn messages(self, body: Body) -> impl Stream<Item = Result<Bytes, Status>> {
        let mut source = BodyReader { body: body.into_data_stream(), read: BytesMut::new() };
        try_stream! {
            loop {
                let is_over = self.is_stream && !source.fill(1).await?;
                if is_over || !self.in_time(source.fill(PREFIX_BYTES)).await? {
                    break;
                }
                let length = message_length(&source.read);
                self.make_room(length).await?;
                if !self.in_time(source.fill(PREFIX_BYTES + length)).await? {
                    break;
                }
                let mut message = source.read.split_to(PREFIX_BYTES + length).freeze();
                if self.is_gzip && message[0] == 1 {
                    message = self.unpack(&message[PREFIX_BYTES..]).await?;
                }
                self.lease.take_request(message.len()).await;
                yield message;
            }
            if !source.read.is_empty() {
                Err(Fault::invalid("request", "it ends in the middle of a message"))?;
            }
        }
    }

    async fn in_time(&self, read: impl Future<Output = Result<bool, Status>>) -> Result<bool, Status> {
        timeout(self.stall_time, read).await.map_err(|_| Fault::Stalled(self.stall_time))?
    }

    async fn make_room(&self, bytes: usize) -> Result<(), Fault> {
        check_size(bytes)?;
        Ok(self.lease.hold_request(bytes).await?)
    }

    async fn unpack(&self, packed: &[u8]) -> Result<Bytes, Fault> {
        let mut decoder = MultiGzDecoder::new(packed);
        let mut message = vec![0; PREFIX_BYTES];
        loop {
            let more = decoder.by_ref().take(UNPACKED_AT_ONCE).read_to_end(&mut message);
            let more = more.map_err(|cause| Fault::invalid("request", format_args!("it is not gzip: {cause}")))?;
            let length = message.len() - PREFIX_BYTES;
            if length > MAX_REQUEST_BYTES {
                let limit = MAX_REQUEST_BYTES >> 20;
                return Err(Fault::invalid(
                    "request",
                    format_args!("it unpacks to more than the limit of {limit} MiB"),
                ));
            }
            self.make_room(length.next_power_of_two()).await?;
            if (more as u64) < UNPACKED_AT_ONCE {
                (&mut message[1..]).put_u32(length as u32);
                return Ok(message.into());
            }
            tokio::task::yield_now().await;
        }
    }
}

struct BodyReader {
    body: BodyDataStream,
    read: BytesMut,
}

impl BodyReader {
    /// Reads until there are so many bytes. Returns false if the body ends first.
    async fn fill(&mut self, bytes: usize) -> Result<bool, Status> {
        while self.read.len() < bytes {
            match self.body.try_next().await.map_err(|error| Status::from_error(error.into_inner()))? {
                Some(piece) => self.read.extend_from_slice(&piece),
                None => return Ok(false),
            }
        }
        Ok(true)
    }
}
