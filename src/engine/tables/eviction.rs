//! Which tables give way when memory is short.

use std::time::{Duration, Instant};

use itertools::Itertools;

/// Tables give way only after they have gone unused for this many times as long as they took to get. So a mix of
/// shapes that does not fit settles, and is not rebuilt in turn.
const IDLE_FACTOR: f64 = 10.0;

/// Whether tables that took so many seconds to get have gone unused for long enough to give way.
pub fn is_idle(used: Instant, cost: f64, now: Instant) -> bool {
    now - used >= Duration::from_secs_f64(IDLE_FACTOR * cost)
}

/// The least recently used of some tables that together free so many bytes, if all of them would. Each comes with
/// when it was last used, and its bytes.
pub fn victims<K>(tables: impl Iterator<Item = (K, Instant, usize)>, mut excess: usize) -> Option<Vec<K>> {
    let (mut oldest_first, mut victims) = (tables.sorted_by_key(|&(_, used, _)| used), Vec::new());
    while excess > 0 {
        let (victim, _, bytes) = oldest_first.next()?;
        excess = excess.saturating_sub(bytes);
        victims.push(victim);
    }
    Some(victims)
}
