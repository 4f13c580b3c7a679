//! Two requests to the GNU C library's allocator. Other systems' allocators need neither.
#![allow(unsafe_code)]

/// Where the address space is limited, has all threads share one heap. Otherwise each reserves 64 MiB for its own,
/// and four threads exhaust a limit of 256 MiB. It must be called before threads are started.
pub fn conserve_address_space() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        use rustix::process::{Resource, getrlimit};

        /// With this much address space for each core, the heaps take at most a quarter of it.
        const AMPLE_BYTES_PER_CORE: u64 = 2 << 30;

        let cores = std::thread::available_parallelism().map_or(1, usize::from) as u64;
        if getrlimit(Resource::As).current.is_some_and(|bytes| bytes < cores * AMPLE_BYTES_PER_CORE) {
            // SAFETY: it takes no pointers, and the allocator locks itself.
            unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
        }
    }
}

/// Gives the system back the heap's memory that is no longer in use. It can take milliseconds.
pub fn release_freed() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointers, and the allocator locks itself.
    unsafe {
        libc::malloc_trim(0);
    }
}
