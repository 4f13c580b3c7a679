//! Has the host compile the searches before any call's time limit begins.
//!
//! Browsers and Node compile a function when it is first called. That takes some 15 ms for a search, so a first solve with
//! a limit of 20 ms would get no further than the constructive solution, which is four times too long.

use std::time::Duration;

use slided::{Metric, Puzzle, Quality, binding::InProcess};

/// Enough for a first beam to end.
const TURNS: usize = 16;

/// It uses an engine of its own, so that nothing is left in the cache or counts towards tables.
pub fn run() {
    let (service, mut driver) = InProcess::without_threads();
    let puzzle = Puzzle::new(5, 5).expect("5x5 is a size").with_metric(Metric::MultiTile);
    let _search = service.solver().start(&puzzle, &puzzle.shuffle(0), Quality::Best, Duration::from_secs(1));
    (0..TURNS).for_each(|_| _ = driver.run());
}
