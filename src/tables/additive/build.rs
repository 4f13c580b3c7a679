//! Fills an additive table by breadth-first search from the goal, a block at a time.
//!
//! A move takes every entry of one block to one other block. A horizontal move keeps the rank, so
//! it is an OR of whole words; a vertical one scatters bits within a block, which fits the cache.
//! A level reads one half of the blocks and writes the other, so it needs no locks.
//!
//! While building, an entry has two bits, `(done, value)`: `(0, 0)` is unseen, `(0, 1)` is on the
//! frontier, and `(1, v)` is final. The `value` bits become the table.

use std::{io, ops::Range};

use itertools::izip;
use rayon::prelude::*;

use super::{MAX_PATTERN, Pattern, order, zones::Block};
use crate::tables::{Pages, Stage};

/// The words of blocks that one step covers: some 50 to 200 microseconds of work.
const STEP_WORDS: usize = 2048;
/// The orders whose shifts one step works out.
const STEP_ORDERS: usize = 1024;

pub struct Builder {
    pattern: Pattern,
    done: Pages,
    value: Pages,
    /// Whether each block has entries on the frontier.
    active: Vec<bool>,
    /// By the places that a tile moves from and to: the rank after, for each rank before.
    shifts: [[Vec<u32>; MAX_PATTERN]; MAX_PATTERN],
    orders_shifted: usize,
    /// The distance that is being found, and the next of its blocks.
    level: usize,
    cursor: usize,
    found: u64,
}

/// What a level reads: the half that holds the frontier.
struct Source<'a> {
    pattern: &'a Pattern,
    shifts: &'a [[Vec<u32>; MAX_PATTERN]; MAX_PATTERN],
    level: usize,
    first_block: usize,
    done: &'a [u64],
    value: &'a [u64],
    active: &'a [bool],
}

/// What a level writes: some blocks of the other half.
struct Target<'a> {
    blocks: &'a [Block],
    done: &'a mut [u64],
    value: &'a mut [u64],
    active: &'a mut [bool],
}

impl Builder {
    pub fn new(pattern: Pattern) -> io::Result<Self> {
        let (done, mut value) = (Pages::zeroed(pattern.bytes())?, Pages::zeroed(pattern.bytes())?);
        let mut active = vec![false; pattern.zones.blocks()];
        let goal = pattern.zones.block(pattern.tiles, pattern.space.home);
        value.bytes_mut()[goal * pattern.stride] = 1;
        active[goal] = true;
        let shifts = Default::default();
        Ok(Self { pattern, done, value, active, shifts, orders_shifted: 0, level: 1, cursor: 0, found: 1 })
    }

    /// Does a little work, or with `parallel` a whole level on rayon's threads.
    pub fn step(&mut self, parallel: bool) -> Stage {
        let (words, orders) = (self.pattern.stride / 8, order::FACTORIAL[self.pattern.len()] as usize);
        if self.orders_shifted < orders {
            self.shift_orders(self.orders_shifted..orders.min(self.orders_shifted + STEP_ORDERS));
            return Stage::Working(0.0);
        }
        let blocks = self.pattern.zones.halves[self.half()].len();
        // A small block costs more in finding its moves than in its words.
        let per_step = (STEP_WORDS / (words + 8)).max(1);
        let end = if parallel { blocks } else { blocks.min(self.cursor + per_step) };
        let (source, Target { blocks: list, done, value, active }) = self.split(self.cursor..end);
        let found = if parallel {
            let chunks = (
                list.par_chunks(per_step),
                done.par_chunks_mut(per_step * words),
                value.par_chunks_mut(per_step * words),
                active.par_chunks_mut(per_step),
            );
            let targets =
                chunks.into_par_iter().map(|(blocks, done, value, active)| Target { blocks, done, value, active });
            targets.map(|target| fill(&source, target)).sum()
        } else {
            fill(&source, Target { blocks: list, done, value, active })
        };
        self.found += found;
        self.cursor = end;
        if end == blocks {
            // The last frontier becomes final in the second level that finds nothing.
            if !self.active.contains(&true) {
                return Stage::Done;
            }
            (self.level, self.cursor) = (self.level + 1, 0);
        }
        Stage::Working(self.found as f64 / (self.pattern.zones.blocks() * orders) as f64)
    }

    /// The table's entries.
    pub fn finish(self) -> Pages {
        self.value
    }

    fn shift_orders(&mut self, ranks: Range<usize>) {
        let (tiles, reach) = (self.pattern.len(), self.pattern.zones.grid.width - 1);
        self.orders_shifted = ranks.end;
        for rank in ranks.start as u32..ranks.end as u32 {
            let order = order::unrank(rank, tiles);
            for from in 0..tiles {
                for to in (from.saturating_sub(reach)..tiles.min(from + reach + 1)).filter(|&to| to != from) {
                    self.shifts[from][to].push(rank.wrapping_add_signed(order::shift(&order, from, to)));
                }
            }
        }
    }

    /// The half that this level writes.
    fn half(&self) -> usize {
        (self.pattern.zones.grid.half(self.pattern.tiles) + self.level) % 2
    }

    fn split(&mut self, range: Range<usize>) -> (Source<'_>, Target<'_>) {
        let (half, pattern) = (self.half(), &self.pattern);
        let (even, words) = (pattern.zones.halves[0].len(), pattern.stride / 8);
        /// The half to read, and a range of the half to write, in units of `size` items.
        fn parts<'a, T>(
            all: &'a mut [T],
            size: usize,
            even: usize,
            half: usize,
            range: &Range<usize>,
        ) -> (&'a [T], &'a mut [T]) {
            let (first, second) = all.split_at_mut(even * size);
            let (read, write) = if half == 0 { (second, first) } else { (first, second) };
            (read, &mut write[range.start * size..range.end * size])
        }
        let done = parts(self.done.words_mut(), words, even, half, &range);
        let value = parts(self.value.words_mut(), words, even, half, &range);
        let active = parts(&mut self.active, 1, even, half, &range);
        let (shifts, level, first_block) = (&self.shifts, self.level, if half == 0 { even } else { 0 });
        (
            Source { pattern, shifts, level, first_block, done: done.0, value: value.0, active: active.0 },
            Target { blocks: &pattern.zones.halves[half][range], done: done.1, value: value.1, active: active.1 },
        )
    }
}

/// Finds a level's entries in some blocks, and returns their number.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn fill(source: &Source<'_>, target: Target<'_>) -> u64 {
    let (zones, words) = (&source.pattern.zones, source.pattern.stride / 8);
    // The frontier that these blocks still hold is two levels old.
    let old_value = if source.level & 2 == 0 { u64::MAX } else { 0 };
    let (mut reached, mut found) = (vec![0_u64; words], 0);
    let entries = target.done.chunks_mut(words).zip(target.value.chunks_mut(words));
    for (block, (done, value), active) in izip!(target.blocks, entries, target.active) {
        let mut touched = *active;
        for (from, to) in block.moves(zones.grid) {
            // Moves are reversible, so the blocks that lead here are those that this one leads to.
            let map = block.map ^ (1 << from | 1 << to);
            let number = zones.block(map, from) - source.first_block;
            if !source.active[number] {
                continue;
            }
            touched = true;
            let span = number * words..(number + 1) * words;
            let frontier = source.value[span.clone()].iter().zip(&source.done[span]).map(|(value, done)| value & !done);
            match &source.shifts[order::place(map, to)][order::place(block.map, from)][..] {
                [] => reached.iter_mut().zip(frontier).for_each(|(reached, bits)| *reached |= bits),
                shifted => {
                    for (ranks, mut bits) in shifted.chunks(64).zip(frontier) {
                        while bits != 0 {
                            let rank = ranks[bits.trailing_zeros() as usize] as usize;
                            reached[rank / 64] |= 1 << (rank % 64);
                            bits &= bits - 1;
                        }
                    }
                }
            }
        }
        if touched {
            let before = found;
            for (done, value, reached) in izip!(done, value, &mut reached) {
                let old = *value & !*done;
                *done |= old;
                let new = std::mem::take(reached) & !*done;
                *value = *value & !old | old & old_value | new;
                found += u64::from(new.count_ones());
            }
            *active = found > before;
        }
    }
    found
}
