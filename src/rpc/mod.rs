//! The service: `request` turns messages into domain values, `reply` turns them back, and `fault` is the one mapping
//! from errors to what callers are told. `cost` says how long a message takes to read, and `timing` when it must be
//! answered. `service` lists the calls, which `grpc` and `in_process` each carry. The rest are the calls.

mod batch;
mod check;
mod convert;
mod cost;
mod fault;
#[cfg(feature = "cli")]
mod grpc;
mod hint;
mod in_process;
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
#[cfg(feature = "cli")]
mod status;
mod timing;
mod verify;

#[cfg(feature = "cli")]
pub use self::{
    fault::rough,
    grpc::{Arrival, CONNECTION_WINDOW, STREAM_WINDOW, grpc_timeout},
    request::{MAX_REQUEST_BYTES, check_size, goal, notation, problem, searchable},
    service::Service,
};
pub use self::{
    fault::{Code, Failure, Fault, PUSHBACK},
    in_process::{InProcess, Replies},
};

/// The code that `build.rs` generates from `proto/`.
#[allow(clippy::all)]
pub mod proto {
    include!(concat!(env!("OUT_DIR"), "/slided.v1.rs"));
    #[cfg(feature = "cli")]
    include!(concat!(env!("OUT_DIR"), "/slided.v1.serde.rs"));

    /// The schema, as an encoded `FileDescriptorSet`.
    pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
}
