//! Whether a new solution is shorter than the best.
//!
//! Counting the runs of millions of moves takes many steps, during which the best may change.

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
    lead: isize,
}

impl Comparison {
    pub fn new(solution: Moves, metric: Metric) -> Self {
        Self { solution, metric, rival: Moves::default(), counted: 0, lead: 0 }
    }

    /// Ends with the solution if it is the shorter, or gives itself back to be called again.
    pub fn step(mut self, best: &Moves) -> Result<Option<Moves>, Self> {
        if self.metric == Metric::SingleTile || self.solution.is_empty() {
            return Ok((self.solution.len() < best.len()).then_some(self.solution));
        }
        if self.rival != *best {
            self.rival = Moves::default();
            self.rival = best.clone();
            self.counted = 0;
            self.lead = 0;
        }
        let turns = |moves: &Moves| {
            moves.iter_from(self.counted).take(STEP_MOVES + 1).tuple_windows().filter(|(a, b)| a != b).count() as isize
        };
        self.lead += turns(best) - turns(&self.solution);
        self.counted += STEP_MOVES;
        if self.counted < best.len().max(self.solution.len()) {
            return Err(self);
        }
        Ok((self.lead > 0).then_some(self.solution))
    }
}
