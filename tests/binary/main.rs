//! Drives the real binary, over real sockets on loopback and in private folders.

mod access;
mod batches;
mod browsers;
mod calls;
mod clicks;
mod commands;
mod data_sets;
mod docs;
mod faults;
mod files;
mod groups;
mod harness;
mod moves;
mod observing;
mod proofs;
mod released;
mod tables;
mod unasked_tables;

#[allow(clippy::all, dead_code)]
mod proto {
    tonic::include_proto!("slided.v1");
}
