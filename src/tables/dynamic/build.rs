//! Fills many additive tables at once, by multi-source breadth-first search (Then and others 2014).
//!
//! Patterns of one size have the same states and moves, and differ only in their goals. So a state
//! has a word with a bit for each table, and one OR makes a move in all of them.
//!
//! As in `additive::build`, the states of a block lie together, and a level reads the blocks of one parity and
//! writes those of the other. A table whose goal is an odd block starts a level late.

use std::{
    io, iter,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use itertools::{Itertools, izip};

use crate::{
    platform::memory::{Pages, Purpose},
    tables::{
        additive::{
            Pattern,
            build::{self, Halves, Shifts},
            squares::{self, LANES, SIDE, Squares},
        },
        geometry::Occupancy,
        schedule::Schedule,
    },
};

/// A bit for each table.
type TableBits = u32;
/// The most tables that are built together.
pub const TABLES: usize = TableBits::BITS as usize;
/// The states that one step covers: some 100 microseconds of work.
const STEP_STATES: usize = 1 << 13;
/// The orders and blocks that one step copies into the tables: a cache line of each state's and table's words.
const STEP_ORDERS: usize = 16;
const STEP_BLOCKS: usize = 512;

/// What a level reads: the half that the last one wrote.
struct LastLevel<'a> {
    pattern: &'a Pattern,
    shifts: &'a Shifts,
    slots: &'a [u32],
    seen: &'a [TableBits],
    /// Whether the last level found any of a block's states.
    active: &'a [bool],
    /// The tables in which this level's distance has bit 1 set.
    ones: TableBits,
}

/// The memory that a build needs beside the entries of so many tables.
pub fn working_bytes(pattern: &Pattern, tables: usize) -> usize {
    (2 * TABLES - tables) * pattern.bytes()
}

/// The entries of up to [`TABLES`] patterns of one size.
pub async fn build(patterns: &[Pattern], schedule: &dyn Schedule) -> io::Result<Vec<Pages>> {
    let pattern = &patterns[0];
    let orders = pattern.orders();
    let shifts = build::shifts(pattern, schedule).await?;
    let halves = Halves::of(pattern);
    let mut seen = Pages::new(TABLES * pattern.bytes(), Purpose::Tables)?;
    let mut values = Pages::new(TABLES * pattern.bytes(), Purpose::Tables)?;
    let even = halves.blocks[0].len();
    let mut active = vec![false; pattern.zones.blocks.len()];
    let starts = halves.starts(pattern);
    let goals = patterns.iter().map(|each| starts[each.zones.block(each.tiles, each.space.home)]).collect_vec();
    let late: TableBits = (0..).zip(&goals).map(|(table, &goal)| TableBits::from(goal >= even) << table).sum();

    let per_step = STEP_STATES.div_ceil(orders);
    let found = AtomicU64::new(0);
    for level in 0.. {
        let seen: &mut [TableBits] = bytemuck::cast_slice_mut(seen.bytes_mut());
        let values: &mut [TableBits] = bytemuck::cast_slice_mut(values.bytes_mut());
        let ones = (if level & 2 == 0 { 0 } else { !late }) | (if (level + 3) & 2 == 0 { 0 } else { late });
        {
            let seen = seen.split_at_mut(even * orders);
            let values = values.split_at_mut(even * orders);
            let active = active.split_at_mut(even);
            let mut both = [(seen.0, values.0, active.0), (seen.1, values.1, active.1)];
            both.rotate_left(level % 2);
            let [next, last] = both;
            let last = LastLevel { pattern, shifts: &shifts, slots: &halves.slots, seen: last.0, active: last.2, ones };
            let steps = izip!(
                halves.blocks[level % 2].chunks(per_step),
                next.0.chunks_mut(per_step * orders),
                next.1.chunks_mut(per_step * orders),
                next.2.chunks_mut(per_step),
            );
            schedule
                .for_each(steps, |(blocks, seen, values, active)| {
                    found.fetch_add(fill(&last, blocks, seen, values, active), Relaxed);
                })
                .await?;
        }
        for (table, &goal) in goals.iter().enumerate().filter(|&(_, &goal)| usize::from(goal >= even) == level) {
            seen[goal * orders] |= 1 << table;
            active[goal] = true;
        }
        schedule.report(found.load(Relaxed) as f64 / (patterns.len() * active.len() * orders) as f64);
        if level > 0 && !active.contains(&true) {
            break;
        }
    }

    schedule.release_workers();
    drop(seen);
    let mut tables: Vec<_> = patterns.iter().map(|_| Pages::new(pattern.bytes(), Purpose::Tables)).try_collect()?;
    separate(pattern, bytemuck::cast_slice(values.bytes()), &starts, &mut tables, schedule).await?;
    Ok(tables)
}

/// Finds a level's states in some blocks, and returns their number in all tables.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn fill(
    level: &LastLevel<'_>,
    blocks: &[Occupancy],
    seen: &mut [TableBits],
    values: &mut [TableBits],
    active: &mut [bool],
) -> u64 {
    let zones = &level.pattern.zones;
    let orders = level.pattern.orders();
    let mut reached = vec![0; orders];
    let mut found = 0;
    for (&block, seen, values, active) in izip!(blocks, seen.chunks_mut(orders), values.chunks_mut(orders), active) {
        let mut touched = false;
        for (from, to) in block.moves(zones.geometry) {
            let number = level.slots[zones.block(block.map_after(from, to), from)] as usize;
            if !level.active[number] {
                continue;
            }
            touched = true;
            let source = &level.seen[number * orders..][..orders];
            let [before, after] = block.places(from, to);
            match &level.shifts[before][after][..] {
                [] => iter::zip(&mut reached, source).for_each(|(reached, seen)| *reached |= seen),
                ranks => iter::zip(&mut reached, ranks).for_each(|(reached, &rank)| *reached |= source[rank as usize]),
            }
        }
        let mut new_states = 0;
        if touched {
            for (seen, value, reached) in izip!(seen, values, &mut reached) {
                let new = std::mem::take(reached) & !*seen;
                *seen |= new;
                *value |= new & level.ones;
                new_states += new.count_ones();
            }
        }
        *active = new_states > 0;
        found += u64::from(new_states);
    }
    found
}

/// Gives each table its bit of every state. `starts` has the place of each block among the states'.
async fn separate(
    pattern: &Pattern,
    values: &[TableBits],
    starts: &[usize],
    tables: &mut [Pages],
    schedule: &dyn Schedule,
) -> io::Result<()> {
    let orders = pattern.orders();
    let row_words = pattern.stride / 64;
    let mut rows = tables.iter_mut().map(|table| table.words_mut().chunks_mut(row_words)).collect_vec();
    let steps = (0..orders).step_by(STEP_ORDERS).flat_map(move |first| {
        let count = STEP_ORDERS.min(orders - first);
        let band = rows.iter_mut().flat_map(|rows| rows.take(count));
        let mut band = band.map(|row| row.chunks_mut(STEP_BLOCKS / 64)).collect_vec();
        let step = move |starts| (first, count, starts, band.iter_mut().filter_map(Iterator::next).collect_vec());
        starts.chunks(STEP_BLOCKS).map(step)
    });
    schedule
        .for_each(steps, |(first, count, starts, mut row_chunks)| {
            for (column, starts) in starts.chunks(SIDE).enumerate() {
                // A square has a block in each row, with the words of two orders side by side.
                for skipped in (0..count).step_by(2 * LANES) {
                    let mut bits: Squares = [[0; LANES]; SIDE];
                    let taken = (count - skipped).min(2 * LANES);
                    for (row, start) in iter::zip(&mut bits, starts) {
                        for (at, &word) in values[start * orders + first + skipped..][..taken].iter().enumerate() {
                            row[at / 2] |= u64::from(word) << (at % 2 * TABLES);
                        }
                    }
                    squares::transpose(&mut bits);
                    for (table, rows) in row_chunks.chunks_mut(count).enumerate() {
                        for (at, row) in rows[skipped..][..taken].iter_mut().enumerate() {
                            row[column] = bits[at % 2 * TABLES + table][at / 2].to_le();
                        }
                    }
                }
            }
        })
        .await
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::{
        platform::block_on,
        puzzle::{Shape, Space},
        tables::{Threads, additive::zones::Zones},
    };

    #[test]
    fn tables_are_the_same_as_when_each_is_built_alone() {
        let threads = Threads { count: 2, report: &|_| () };
        for (shape, size, count) in [(Shape::of(3, 4), 5, TABLES), (Shape::of(4, 4), 3, 7), (Shape::of(2, 3), 1, 2)] {
            let zones = Arc::new(Zones::new(shape, size).unwrap());
            let pattern = |block: &Occupancy| {
                Pattern::new(Space { shape, home: block.zone.trailing_zeros() as usize }, block.map, zones.clone())
            };
            let patterns =
                zones.blocks.iter().step_by(zones.blocks.len() / count).take(count).map(pattern).collect_vec();
            let together = block_on(build(&patterns, &threads)).unwrap();
            for (pattern, entries) in patterns.iter().zip_eq(together) {
                assert!(
                    entries.bytes() == block_on(build::build(pattern, &threads)).unwrap().bytes(),
                    "{:b}",
                    pattern.tiles
                );
            }
        }
    }
}
