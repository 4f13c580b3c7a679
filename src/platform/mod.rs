//! What the crate takes from the system that it runs on: threads, locks, the clock, timers, memory, and the syncing of folders.
//!
//! The folders above this one, up to `library`, reach those through it alone. Threads and timers belong to a
//! [`Runtime`] and not to the process, so the child of a `fork` can start a new one, and a system with no threads
//! needs one more kind of runtime and nothing else.

mod clock;
mod event_loop;
mod folder;
pub mod memory;
mod runtime;
mod sync;
mod thread;

pub use std::time::Instant;

pub use clock::Clock;
pub use folder::sync_folder;
pub use runtime::{Runtime, Task, TaskError, yield_now};
pub use sync::{Lazy, Mutex, wait};
pub use thread::{block_on, cores, spawn_scoped};
