//! Whether a new solution is shorter than the best.
//!
//! Counting the runs of millions of moves takes many steps, during which the best may change.

use std::task::Poll;

use itertools::Itertools;

use crate::puzzle::{Metric, Moves};

/// The moves of each solution that one step reads.
const STEP_MOVES: usize = 30_000;

pub struct Comparison {
    solution: Moves,
    metric: Metric,
    /// The best solution when the count began.
    rival: Moves,
    counted: usize,
    /// The rival's changes of direction so far, less the solution's.
    saved_turns: isize,
}

impl Comparison {
    pub fn new(solution: Moves, metric: Metric) -> Self {
        Self { solution, metric, rival: Moves::default(), counted: 0, saved_turns: 0 }
    }

    /// Ends with the solution if it is the shorter, and with `None` if not.
    pub fn step(&mut self, best: &Moves) -> Poll<Option<Moves>> {
        if self.metric == Metric::SingleTile || self.solution.is_empty() {
            return Poll::Ready((self.solution.len() < best.len()).then(|| std::mem::take(&mut self.solution)));
        }
        if self.rival != *best {
            // The old copy goes first, so that the two are never held at once.
            self.rival = Moves::default();
            self.rival = best.clone();
            self.counted = 0;
            self.saved_turns = 0;
        }
        let turns = |moves: &Moves| {
            moves.iter_from(self.counted).take(STEP_MOVES + 1).tuple_windows().filter(|(a, b)| a != b).count() as isize
        };
        self.saved_turns += turns(best) - turns(&self.solution);
        self.counted += STEP_MOVES;
        if self.counted < best.len().max(self.solution.len()) {
            return Poll::Pending;
        }
        Poll::Ready((self.saved_turns > 0).then(|| std::mem::take(&mut self.solution)))
    }
}
