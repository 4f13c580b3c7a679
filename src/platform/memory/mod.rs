//! Large allocations, an account of them, and the limit on what this process may use.
//!
//! Whatever takes megabytes is [`Pages`] or a [`PagedSlice`]. Those can fail without a panic, are counted under a
//! [`Purpose`], and go back to the system when they are dropped. Every default size is a share of [`limit()`].

mod allocator;
#[cfg(unix)]
mod faults;
mod limit;
mod mapped;
#[cfg_attr(target_family = "wasm", path = "heap.rs")]
mod mapping;
mod pages;
#[cfg(feature = "service")]
mod resident;
mod usage;

pub use allocator::{conserve_address_space, release_freed};
pub use limit::limit;
pub use mapped::{HugePageWriter, MappedFile, Version};
pub use pages::{OutOfMemory, PagedSlice, Pages, check_room, grow, prefetch};
#[cfg(feature = "service")]
pub use resident::{code, resident};
pub use usage::{Charge, Purpose};
