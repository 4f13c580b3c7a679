//! What the crate takes from the system that it runs on: threads, locks, the clock, timers, memory, randomness and folders.
//!
//! The folders above this one, up to `rpc`, reach those through it alone. Threads and timers belong to a [`Runtime`]
//! and not to the process, so the child of a `fork` can start a new one, and WebAssembly can have one with no threads.

mod clock;
#[cfg_attr(not(any(test, feature = "service")), expect(dead_code, reason = "only a binding can do without threads"))]
mod driver;
#[cfg(feature = "service")]
mod entropy;
mod event_loop;
mod folder;
#[cfg(target_family = "wasm")]
mod host;
pub mod memory;
mod runtime;
mod sync;
mod thread;

#[cfg(not(target_family = "wasm"))]
pub use std::time::Instant;

pub use clock::Clock;
#[cfg(any(test, feature = "service"))]
pub use driver::Driver;
#[cfg(feature = "service")]
pub use entropy::random_seed;
pub use folder::{HAS_FILES, cache_folder, sync_folder};
#[cfg(target_family = "wasm")]
pub use host::Instant;
pub use runtime::{Runtime, Task, TaskError, yield_now};
pub use sync::{Lazy, Mutex};
pub use thread::{block_on, cores, spawn_scoped};
