//! The searches. Each is resumable, and has no threads, clock or protobuf of its own.
//!
//! `constructive` gives some solution at once, `shorten` looks for shorter ones, and `exact` proves
//! lower bounds until it meets an optimal one.

pub mod constructive;
pub mod exact;
pub mod shorten;
