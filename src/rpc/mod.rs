//! The gRPC service: `request` turns messages into domain values, `reply` turns them back, and
//! `fault` is the one mapping from errors to statuses. `cost` says how long a message takes to read,
//! and `timing` when it must be answered. The rest are the calls.

mod batch;
mod check;
mod convert;
mod cost;
mod fault;
mod hint;
mod info;
mod limit;
mod list;
mod part;
mod progress;
mod render;
mod reply;
mod request;
mod scramble;
mod service;
mod solve;
mod timing;
mod verify;

pub use fault::{Fault, PUSHBACK, rough};
pub use request::{goal, notation, problem, searchable};
pub use service::{CONNECTION_WINDOW, MAX_REQUEST_BYTES, STREAM_WINDOW, Service};
pub use timing::{Arrival, grpc_timeout};

/// The code that `build.rs` generates from `proto/`.
#[allow(clippy::all)]
pub mod proto {
    include!(concat!(env!("OUT_DIR"), "/slided.v1.rs"));
    include!(concat!(env!("OUT_DIR"), "/slided.v1.serde.rs"));

    pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
}
