//! Gives memory back to the system when it is no longer being used.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use itertools::Itertools;

use super::{policy, state::Context};
use crate::{platform::memory, tables::TableSet};

/// How often idle sets are looked for: as often as they can expire, within this range.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(100);
const LONGEST_INTERVAL: Duration = Duration::from_secs(5);

/// Runs until it is dropped. Searches set `has_searched`, and this clears it.
pub async fn run(context: Arc<Context>, has_searched: Arc<AtomicBool>) {
    let runtime = &context.runtime;
    let interval = context.settings.idle_time.clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL);
    let mut was_busy = false;
    loop {
        runtime.sleep_until(runtime.now() + interval).await;
        let unused = take_expired(&context);
        let is_busy = has_searched.swap(false, Relaxed) || context.state.lock().updates > 0;
        // The heap keeps what searches have freed, for the next ones. Once they have stopped, that goes back too.
        if !unused.is_empty() || (was_busy && !is_busy) {
            let release = move || {
                drop(unused);
                memory::release_freed();
            };
            let _ = runtime.spawn_blocking(release).await;
        }
        was_busy = is_busy;
    }
}

/// Evicts the sets that have expired, and returns all that nothing holds any more.
fn take_expired(context: &Context) -> Vec<TableSet> {
    let now = context.runtime.now();
    let idle_seconds = context.settings.idle_time.as_secs_f64();
    let mut state = context.state.lock();
    let entries = state.entries.iter();
    let expired =
        entries.filter(|(_, entry)| entry.resident(now).is_some_and(|set| policy::has_expired(&set, idle_seconds)));
    for subject in expired.map(|(subject, _)| subject.clone()).collect_vec() {
        tracing::debug!(tables = %subject, "releasing idle tables");
        state.evict(&subject, now);
    }
    state.take_unused()
}
