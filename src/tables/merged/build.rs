//! Fills a merged table by breadth-first search from the goal.
//!
//! Beside each word of the table, a word of *frontiers* has 16 bits for the cells found at an even
//! level and 16 for those found at an odd one. Threads share both through atomic ORs: all that
//! reach an entry in one level write the same code, so the order does not matter.

use std::{
    io,
    ops::Range,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use rayon::prelude::*;

use super::{Merging, line};
use crate::tables::{
    Fill, Pages, Stage,
    geometry::cells,
    prefetch,
    sequence::{Sequence, Slide},
};

/// The sequences that one step scans, on average.
const STEP_SEQUENCES: usize = 1024;

pub struct Builder {
    merging: Merging,
    entries: Pages,
    frontiers: Pages,
    /// The moves from each cell of the blank: where it goes, and what that does to the sequence.
    vertical: Vec<Vec<(usize, Slide)>>,
    /// The distance that is being found, and the next run of sequences to scan for it.
    level: u32,
    cursor: usize,
    found_before_level: u64,
    found: u64,
}

/// One level's view of the builder, which threads share.
struct Level<'a> {
    merging: &'a Merging,
    vertical: &'a [Vec<(usize, Slide)>],
    entries: &'a [AtomicU32],
    frontiers: &'a [AtomicU32],
    distance: u32,
}

impl Builder {
    pub fn new(merging: Merging) -> io::Result<Self> {
        let shape = merging.space.shape;
        let moves = |from| line(shape, from, true).map(|to| (to, Slide::new(shape, from, to))).collect();
        let mut builder = Self {
            entries: Pages::zeroed(merging.bytes())?,
            frontiers: Pages::zeroed(merging.bytes())?,
            vertical: (0..shape.cells()).map(moves).collect(),
            merging,
            level: 0,
            cursor: 0,
            found_before_level: 0,
            found: 0,
        };
        let start = builder.level();
        let goal = start.merging.ranking.rank(start.merging.sequence(0..shape.cells()));
        start.reach(goal, start.merging.space.home);
        builder.level = 1;
        Ok(builder)
    }

    fn level(&mut self) -> Level<'_> {
        let (entries, frontiers) = (self.entries.atomics(), self.frontiers.atomics());
        Level { merging: &self.merging, vertical: &self.vertical, entries, frontiers, distance: self.level }
    }
}

impl Fill for Builder {
    /// With `parallel`, a step is a whole level.
    fn step(&mut self, parallel: bool) -> Stage {
        let (runs, sequences) = (self.merging.ranking.runs(), self.merging.ranking.len());
        let per_step = (STEP_SEQUENCES * runs).div_ceil(sequences);
        let range = self.cursor..if parallel { runs } else { runs.min(self.cursor + per_step) };
        self.cursor = range.end;
        let level = self.level();
        let found = if parallel {
            (range.into_par_iter()).map_init(Vec::new, |reached, run| level.expand(run..run + 1, reached)).sum()
        } else {
            level.expand(range, &mut Vec::new())
        };
        self.found += found;
        if self.cursor == runs {
            if self.found == self.found_before_level {
                return Stage::Done;
            }
            (self.level, self.cursor, self.found_before_level) = (self.level + 1, 0, self.found);
        }
        Stage::Working(self.found as f64 / (sequences * self.merging.space.shape.cells()) as f64)
    }

    fn finish(mut self: Box<Self>) -> Pages {
        // Look-ups address bytes, so the words must be little-endian on every machine.
        if cfg!(target_endian = "big") {
            self.entries.bytes_mut().chunks_mut(4).for_each(<[u8]>::reverse);
        }
        self.entries
    }
}

impl Level<'_> {
    /// Expands the frontier within some runs, and returns the number of entries expanded.
    fn expand(&self, runs: Range<usize>, reached: &mut Vec<(usize, usize)>) -> u64 {
        let (ranking, shape) = (&self.merging.ranking, self.merging.space.shape);
        let (shift, mut expanded) = ((self.distance + 1) % 2 * 16, 0);
        for (first, sequences) in runs.map(|run| ranking.run(run)) {
            for (rank, sequence) in (first..).zip(sequences) {
                let frontier = self.frontiers[rank].load(Relaxed) & 0xFFFF << shift;
                if frontier == 0 {
                    continue;
                }
                self.frontiers[rank].fetch_xor(frontier, Relaxed);
                for blank in cells(frontier >> shift) {
                    expanded += 1;
                    line(shape, blank, false).for_each(|to| self.reach(rank, to));
                    self.queue_vertical(sequence, blank, reached);
                }
                if reached.len() >= 128 {
                    reached.drain(..).for_each(|(rank, to)| self.reach(rank, to));
                }
            }
        }
        reached.drain(..).for_each(|(rank, to)| self.reach(rank, to));
        expanded
    }

    /// Vertical moves lead far off in the table, so their entries are fetched ahead.
    fn queue_vertical(&self, sequence: Sequence, blank: usize, reached: &mut Vec<(usize, usize)>) {
        reached.extend(self.vertical[blank].iter().map(|(to, slide)| {
            let rank = self.merging.ranking.rank(sequence.after(slide));
            prefetch(&self.entries[rank]);
            prefetch(&self.frontiers[rank]);
            (rank, *to)
        }));
    }

    fn reach(&self, rank: usize, blank: usize) {
        if self.entries[rank].load(Relaxed) >> (2 * blank) & 3 == 0 {
            self.entries[rank].fetch_or((self.distance % 3 + 1) << (2 * blank), Relaxed);
            self.frontiers[rank].fetch_or(1 << (self.distance % 2 * 16 + blank as u32), Relaxed);
        }
    }
}
