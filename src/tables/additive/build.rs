//! Fills an additive table by breadth-first search from the goal, a block at a time.
//!
//! A move takes every entry of one block to one other block, so the builder keeps each block's
//! entries together, and transposes the matrix at the end. A horizontal move keeps the rank, so it
//! is an OR of whole words; a vertical one scatters bits within a block, which fits the cache.
//!
//! Blocks of even parity come first. A level reads one half and writes the other, so it needs no locks.
//!
//! While building, an entry has two bits, `(done, value)`: `(0, 0)` is unseen, `(0, 1)` is on the
//! frontier, and `(1, v)` is final. The `value` bits become the table.

use std::{array, io, ops::Range};

use itertools::{Itertools, izip};
use rayon::prelude::*;

use super::{MAX_PATTERN, Pattern, order};
use crate::tables::{Fill, Pages, Stage, geometry::Block};

/// The words of blocks that one step covers: some 50 to 200 microseconds of work.
const STEP_WORDS: usize = 2048;
/// The orders whose shifts one step works out.
const STEP_ORDERS: usize = 1024;
/// The squares of bits that one step transposes.
const STEP_SQUARES: usize = 128;

pub struct Builder {
    pattern: Pattern,
    /// The blocks of each parity, and where the builder keeps each block, by its number.
    halves: [Vec<Block>; 2],
    slots: Vec<u32>,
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
    /// Once the search is over: the squares of 64 by 64 bits that have been transposed into `done`.
    transposed: Option<usize>,
}

/// What a level reads: the half that holds the frontier.
struct Source<'a> {
    pattern: &'a Pattern,
    slots: &'a [u32],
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
        let zones = &pattern.zones;
        let halves = [0, 1].map(|half| {
            zones.blocks.iter().copied().filter(|block| zones.geometry.parity(block.map) == half).collect_vec()
        });
        let mut next = [0, halves[0].len() as u32];
        let slots = zones.blocks.iter().map(|block| {
            let next = &mut next[zones.geometry.parity(block.map)];
            std::mem::replace(next, *next + 1)
        });
        let (slots, mut active) = (slots.collect_vec(), vec![false; zones.blocks.len()]);
        let goal = slots[zones.block(pattern.tiles, pattern.space.home)] as usize;
        (value.words_mut()[goal * words(&pattern)], active[goal]) = (1, true);
        Ok(Self {
            pattern,
            halves,
            slots,
            done,
            value,
            active,
            shifts: Default::default(),
            orders_shifted: 0,
            level: 1,
            cursor: 0,
            found: 1,
            transposed: None,
        })
    }

    fn transpose(&mut self, first: usize) -> Stage {
        let (words, row_words) = (words(&self.pattern), self.pattern.stride / 64);
        let (source, target) = (self.value.words_mut(), self.done.words_mut());
        let end = (first + STEP_SQUARES).min(words * row_words);
        for (word, row_word) in (first..end).map(|square| (square % words, square / words)) {
            let slots = &self.slots[64 * row_word..];
            let square = array::from_fn(|at| slots.get(at).map_or(0, |&slot| source[slot as usize * words + word]));
            for (rank, bits) in (64 * word..).zip(transposed(square)) {
                target[rank * row_words + row_word] = bits.to_le();
            }
        }
        self.transposed = Some(end);
        if end == words * row_words { Stage::Done } else { Stage::Working(1.0) }
    }

    fn shift_orders(&mut self, ranks: Range<usize>) {
        let (tiles, reach) = (self.pattern.len(), self.pattern.zones.geometry.width - 1);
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
        (self.pattern.zones.geometry.parity(self.pattern.tiles) + self.level) % 2
    }

    fn split(&mut self, range: Range<usize>) -> (Source<'_>, Target<'_>) {
        let (half, pattern) = (self.half(), &self.pattern);
        let (even, words) = (self.halves[0].len(), words(pattern));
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
            Source {
                pattern,
                slots: &self.slots,
                shifts,
                level,
                first_block,
                done: done.0,
                value: value.0,
                active: active.0,
            },
            Target { blocks: &self.halves[half][range], done: done.1, value: value.1, active: active.1 },
        )
    }
}

impl Fill for Builder {
    /// With `parallel`, a step is a whole level.
    fn step(&mut self, parallel: bool) -> Stage {
        let (words, orders) = (words(&self.pattern), self.pattern.orders());
        if let Some(first) = self.transposed {
            return self.transpose(first);
        }
        if self.orders_shifted < orders {
            self.shift_orders(self.orders_shifted..orders.min(self.orders_shifted + STEP_ORDERS));
            return Stage::Working(0.0);
        }
        let blocks = self.halves[self.half()].len();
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
            self.transposed = (!self.active.contains(&true)).then_some(0);
            (self.level, self.cursor) = (self.level + 1, 0);
        }
        Stage::Working(self.found as f64 / (self.slots.len() * orders) as f64)
    }

    fn finish(self: Box<Self>) -> Pages {
        self.done
    }
}

/// The words of a block.
fn words(pattern: &Pattern) -> usize {
    pattern.orders().div_ceil(64)
}

/// Transposes a square of bits by exchanging its off-diagonal quarters, then theirs, and so on.
fn transposed(mut square: [u64; 64]) -> [u64; 64] {
    for side in [32, 16, 8, 4, 2, 1] {
        let low_halves = u64::MAX / ((1 << side) + 1);
        for (upper, lower) in square.chunks_exact_mut(2 * side).map(|rows| rows.split_at_mut(side)) {
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let difference = (*upper >> side ^ *lower) & low_halves;
                (*upper, *lower) = (*upper ^ difference << side, *lower ^ difference);
            }
        }
    }
    square
}

/// Finds a level's entries in some blocks, and returns their number.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn fill(source: &Source<'_>, target: Target<'_>) -> u64 {
    let (zones, words) = (&source.pattern.zones, words(source.pattern));
    // The frontier that these blocks still hold is two levels old.
    let old_value = if source.level & 2 == 0 { u64::MAX } else { 0 };
    let (mut reached, mut found) = (vec![0_u64; words], 0);
    let entries = target.done.chunks_mut(words).zip(target.value.chunks_mut(words));
    for (block, (done, value), active) in izip!(target.blocks, entries, target.active) {
        let mut touched = *active;
        for (from, to) in block.moves(zones.geometry) {
            // Moves are reversible, so the blocks that lead here are those that this one leads to.
            let map = block.map ^ (1 << from | 1 << to);
            let number = source.slots[zones.block(map, from)] as usize - source.first_block;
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
