//! Threads: how many are worth having, starting them, and blocking one on a future.

use std::{
    io,
    thread::{self, Scope},
};

/// The cores that this process may use, which honours a container's CPU limit.
pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, Into::into)
}

/// Blocks this thread until a future is ready.
///
/// The caller may be inside a tokio task. There, tokio's channels and locks stop being ready once the task has used up
/// its turn, so `future` must leave those to a [`Task`](super::Task) and wait for that.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    pollster::block_on(future)
}

/// Starts a thread with the priority of the calling one.
pub(super) fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().name(name.to_owned()).spawn(work).map(drop)
}

/// Starts a thread that ends within `scope`, with the priority of the calling one.
pub fn spawn_scoped<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    name: &str,
    work: impl FnOnce() -> T + Send + 'scope,
) -> io::Result<()> {
    thread::Builder::new().name(name.to_owned()).spawn_scoped(scope, work).map(drop)
}
