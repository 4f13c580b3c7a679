//! Lets the threads that serve the network, whose work is short and urgent, go before the engine's.

/// A thread's niceness, above the process's.
#[derive(Clone, Copy)]
pub enum Priority {
    /// Reading and replaying, which a deadline may be waiting for.
    Offload = 5,
    /// Searches and table builds.
    Worker = 10,
}

impl Priority {
    /// Gives it to the calling thread, where threads have priorities of their own.
    pub fn apply(self) {
        // A refusal costs some latency under load, and nothing else.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::getpriority_process(Some(rustix::process::getpid()))
            .and_then(|main| rustix::process::setpriority_process(None, main + self as i32));
    }
}
