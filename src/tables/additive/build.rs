//! Fills an additive table by breadth-first search from the goal, a block at a time.
//!
//! A move takes every entry of one block to one other block, so the builder keeps each block's
//! entries together, and transposes the matrix at the end. A horizontal move keeps the rank, so it
//! is an OR of whole words; a vertical one scatters bits within a block, which fits the cache.
//!
//! Blocks at an even distance come first. A level reads one half and writes the other, so it needs no locks.
//!
//! While building, an entry has two bits, `(done, value)`: `(0, 0)` is unseen, `(0, 1)` is on the
//! frontier, and `(1, v)` is final. The `value` bits become the table.

use std::{
    io, iter,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use itertools::{Itertools, iproduct, izip};

use super::{
    order::{self, MAX_PATTERN},
    pattern::Pattern,
    squares::{self, LANES, SIDE, Squares},
};
use crate::{
    platform::memory::{self, Pages, Purpose},
    tables::{geometry::Occupancy, schedule::Schedule},
};

/// The words of blocks that one step covers: some 50 to 200 microseconds of work.
const STEP_WORDS: usize = 2048;
/// Finding a block's moves takes as long as so many of its words, which matters for small blocks.
const BLOCK_OVERHEAD_WORDS: usize = 8;
/// The orders whose shifts one step works out.
const STEP_ORDERS: usize = 512;
/// The columns of the table that one step transposes, in words. They fill two cache lines of each row.
const STEP_COLUMNS: usize = 16;

/// By the places that a tile moves from and to: the rank after, for each rank before. It is empty if that is the same.
pub type Shifts = [[Vec<u32>; MAX_PATTERN]; MAX_PATTERN];

/// The entries of some blocks.
struct Entries<'a> {
    done: &'a mut [u64],
    value: &'a mut [u64],
    /// Whether each block has entries on the frontier.
    active: &'a mut [bool],
}

/// What a level reads: the half that holds the frontier.
struct Level<'a> {
    pattern: &'a Pattern,
    shifts: &'a Shifts,
    slots: &'a [u32],
    frontier: &'a Entries<'a>,
    distance: usize,
}

/// The blocks at an even distance from a pattern's goal, and those at an odd one.
pub struct Halves {
    pub blocks: [Vec<Occupancy>; 2],
    /// Where each block lies within its half, by its number.
    pub slots: Vec<u32>,
}

impl Halves {
    pub fn of(pattern: &Pattern) -> Self {
        let mut blocks = [Vec::new(), Vec::new()];
        let slots = pattern.zones.blocks.iter().map(|&block| {
            let half = &mut blocks[pattern.parity(block.map)];
            half.push(block);
            half.len() as u32 - 1
        });
        Self { slots: slots.collect(), blocks }
    }

    /// Where each block lies when the odd half follows the even one.
    pub fn starts(&self, pattern: &Pattern) -> Vec<usize> {
        let start =
            |(block, &slot): (&Occupancy, &u32)| pattern.parity(block.map) * self.blocks[0].len() + slot as usize;
        iter::zip(&pattern.zones.blocks, &self.slots).map(start).collect()
    }
}

/// The entries of a pattern's table.
pub async fn build(pattern: &Pattern, schedule: &dyn Schedule) -> io::Result<Pages> {
    let zones = &pattern.zones;
    let words = words(pattern);
    let shifts = shifts(pattern, schedule).await?;
    let mut done = Pages::new(pattern.bytes(), Purpose::Tables)?;
    let mut value = Pages::new(pattern.bytes(), Purpose::Tables)?;
    let halves = Halves::of(pattern);
    let mut active = vec![false; zones.blocks.len()];
    let slots = &halves.slots;
    let even = halves.blocks[0].len();
    let starts = halves.starts(pattern);
    let goal = starts[zones.block(pattern.tiles, pattern.space.home)];
    value.words_mut()[goal * words] = 1;
    active[goal] = true;

    let per_step = (STEP_WORDS / (words + BLOCK_OVERHEAD_WORDS)).max(1);
    let found = AtomicU64::new(1);
    // The last frontier becomes final in the second level that finds nothing.
    for distance in 1.. {
        let done = done.words_mut().split_at_mut(even * words);
        let value = value.words_mut().split_at_mut(even * words);
        let active = active.split_at_mut(even);
        let mut entries = [
            Entries { done: done.0, value: value.0, active: active.0 },
            Entries { done: done.1, value: value.1, active: active.1 },
        ];
        entries.rotate_left(distance % 2);
        let [next, frontier] = entries;
        let level = Level { pattern, shifts: &shifts, slots, frontier: &frontier, distance };
        let steps = izip!(
            halves.blocks[distance % 2].chunks(per_step),
            next.done.chunks_mut(per_step * words),
            next.value.chunks_mut(per_step * words),
            next.active.chunks_mut(per_step),
        );
        schedule
            .for_each(steps, |(blocks, done, value, active)| {
                found.fetch_add(fill(&level, blocks, Entries { done, value, active }), Relaxed);
            })
            .await?;
        schedule.report(found.load(Relaxed) as f64 / (slots.len() * pattern.orders()) as f64);
        if !frontier.active.contains(&true) && !next.active.contains(&true) {
            break;
        }
    }

    let starts = starts.into_iter().map(|start| start * words).collect_vec();
    transpose(pattern, value.words_mut(), &starts, done.words_mut(), schedule).await?;
    Ok(done)
}

pub async fn shifts(pattern: &Pattern, schedule: &dyn Schedule) -> io::Result<Shifts> {
    let tiles = pattern.len();
    let reach = pattern.zones.geometry.width - 1;
    let mut shifts = Shifts::default();
    memory::check_room(2 * tiles * reach * pattern.orders() * size_of::<u32>(), Purpose::Tables)?;
    let lists = iter::zip(iproduct!(0..MAX_PATTERN, 0..MAX_PATTERN), shifts.as_flattened_mut());
    let lists = lists.filter(|&((from, to), _)| from.max(to) < tiles && (1..=reach).contains(&from.abs_diff(to)));
    let mut lists = lists
        .map(|(places, list)| {
            *list = vec![0; pattern.orders()];
            (places, list.chunks_mut(STEP_ORDERS))
        })
        .collect_vec();
    // A step has the same ranks of every list, since finding a rank's order costs far more than shifting it.
    let steps = (0..pattern.orders()).step_by(STEP_ORDERS).map(|first| {
        (first, lists.iter_mut().filter_map(|(places, chunks)| Some((*places, chunks.next()?))).collect_vec())
    });
    schedule
        .for_each(steps, |(first, mut chunks)| {
            for rank in first..pattern.orders().min(first + STEP_ORDERS) {
                let order = order::unrank(rank as u32, tiles);
                for ((from, to), ranks) in &mut chunks {
                    ranks[rank - first] = (rank as u32).wrapping_add_signed(order::shift(&order, *from, *to));
                }
            }
        })
        .await?;
    Ok(shifts)
}

/// Turns blocks, each of which begins at a word in `starts`, into the columns of the table.
async fn transpose(
    pattern: &Pattern,
    blocks: &[u64],
    starts: &[usize],
    table: &mut [u64],
    schedule: &dyn Schedule,
) -> io::Result<()> {
    let row_words = pattern.stride / 64;
    let steps = table.chunks_mut(64 * row_words).enumerate().flat_map(|(word, band)| {
        let mut rows = band.chunks_mut(row_words).map(|row| row.chunks_mut(STEP_COLUMNS)).collect_vec();
        let step = move |starts| (word, starts, rows.iter_mut().filter_map(Iterator::next).collect_vec());
        starts.chunks(64 * STEP_COLUMNS).map(step)
    });
    schedule.for_each(steps, |(word, starts, mut rows)| transpose_columns(blocks, word, starts, &mut rows)).await
}

/// Writes one word of some blocks as the columns of 64 rows.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn transpose_columns(blocks: &[u64], word: usize, starts: &[usize], rows: &mut [&mut [u64]]) {
    for (first, starts) in iter::zip((0..).step_by(LANES), starts.chunks(LANES * SIDE)) {
        let mut bits: Squares = [[0; LANES]; SIDE];
        starts.iter().enumerate().for_each(|(at, start)| bits[at % SIDE][at / SIDE] = blocks[start + word]);
        squares::transpose(&mut bits);
        for (row, words) in iter::zip(&mut *rows, bits) {
            iter::zip(&mut row[first..], words).for_each(|(slot, word)| *slot = word.to_le());
        }
    }
}

/// The words of a block.
fn words(pattern: &Pattern) -> usize {
    pattern.orders().div_ceil(64)
}

/// Finds a level's entries in some blocks, and returns their number.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn fill(level: &Level<'_>, blocks: &[Occupancy], next: Entries<'_>) -> u64 {
    let zones = &level.pattern.zones;
    let words = words(level.pattern);
    let source = level.frontier;
    // The frontier that these blocks still hold is two levels old.
    let old_value = if level.distance & 2 == 0 { u64::MAX } else { 0 };
    let mut reached = vec![0_u64; words];
    let mut found = 0;
    let entries = next.done.chunks_mut(words).zip(next.value.chunks_mut(words));
    for (&block, (done, value), active) in izip!(blocks, entries, next.active) {
        let mut touched = *active;
        for (from, to) in block.moves(zones.geometry) {
            // Moves are reversible, so the blocks that lead here are those that this one leads to.
            let map = block.map_after(from, to);
            let number = level.slots[zones.block(map, from)] as usize;
            if !source.active[number] {
                continue;
            }
            touched = true;
            let span = number * words..(number + 1) * words;
            let frontier = source.value[span.clone()].iter().zip(&source.done[span]).map(|(value, done)| value & !done);
            let [before, after] = block.places(from, to);
            match &level.shifts[after][before][..] {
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
