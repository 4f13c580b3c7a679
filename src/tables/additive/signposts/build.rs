//! Makes signposts: builds a compact table, and compares its entries across each move.

use std::{io, iter};

use itertools::Itertools;

use super::{Layout, Occupancy, POSTS_BYTES, stored_moves};
use crate::tables::{
    Pages, Schedule,
    additive::{self, MAX_PATTERN, Pattern, Table, order},
    geometry::Block,
};

/// A compact table's share of the work on its posts, for the progress bar.
const COMPACT_SHARE: f64 = 0.35;
/// The orders between two reports of progress.
const REPORT_ORDERS: usize = 1024;

/// One bit of the entries of an occupancy: a move between two blocks of the compact table.
#[derive(Clone, Copy)]
struct Crossing {
    blocks: [u32; 2],
    /// The tile's place in the order before, and after.
    places: [u8; 2],
    /// The bit of the entry, and whether the distance before is even.
    bit: u8,
    even: bool,
}

pub fn build(layout: &Layout, schedule: &dyn Schedule) -> io::Result<Pages> {
    let (sources, entry_bytes) = (layout.sources(), Occupancy::new(layout).entry_bytes as usize);
    let (total, mut done) = (sources.iter().map(Pattern::bytes).sum::<usize>() as f64, 0.0);
    // Its pages take no memory until they are written, which is after the largest source's build.
    let mut entries = Pages::zeroed(layout.bytes())?;
    for (number, pattern) in sources.into_iter().enumerate().rev() {
        let share = pattern.bytes() as f64 / total;
        let part: &dyn Schedule = &schedule.part(done, share);
        let compact = Table { entries: additive::build(&pattern, &part.part(0.0, COMPACT_SHARE))?, pattern };
        schedule.pause();
        let (crossings, orders) = (crossings(&compact.pattern), compact.pattern.orders());
        let mut rows = iter::zip(0..orders as u32, entries.bytes_mut().chunks_mut(crossings.len() * entry_bytes));
        for first in (0..orders).step_by(REPORT_ORDERS) {
            part.report(COMPACT_SHARE + (1.0 - COMPACT_SHARE) * first as f64 / orders as f64);
            part.for_each(rows.by_ref().take(REPORT_ORDERS), |(rank, row)| {
                fill(&compact, &crossings, rank, &mut row[number * POSTS_BYTES..], entry_bytes);
            })?;
        }
        done += share;
    }
    Ok(entries)
}

/// By occupancy: the stored moves that a pattern's table counts.
fn crossings(pattern: &Pattern) -> Vec<Vec<Crossing>> {
    let Pattern { space, tiles, zones, .. } = pattern;
    let stored = stored_moves(space.shape);
    let crossing = |occupied: u32, (bit, to, from): (u8, usize, usize)| {
        let block = Block { map: (occupied % (1 << to)) | (occupied >> to << (to + 1)), zone: 1 << to };
        zones.moves(block).contains(&(from, to)).then(|| Crossing {
            blocks: [zones.block(block.map, to), zones.block(block.map_after(from, to), from)].map(|at| at as u32),
            places: block.places(from, to).map(|place| place as u8),
            bit,
            even: pattern.parity(block) == 0,
        })
    };
    let occupancies = (0..1_u32 << (space.shape.cells() - 1)).filter(|set| set.count_ones() == tiles.count_ones());
    occupancies.map(|occupied| stored.iter().filter_map(|&made| crossing(occupied, made)).collect()).collect()
}

/// Writes the posts of one order, at the start of each entry.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
fn fill(compact: &Table, crossings: &[Vec<Crossing>], rank: u32, entries: &mut [u8], entry_bytes: usize) {
    let tiles = compact.pattern.len();
    let (order, row) = (order::unrank(rank, tiles), compact.row(rank));
    let mut shifted = [[row; MAX_PATTERN]; MAX_PATTERN];
    for (from, to) in (0..tiles).cartesian_product(0..tiles) {
        shifted[from][to] = compact.row(rank.wrapping_add_signed(order::shift(&order, from, to)));
    }
    let bit = |row: &[u8], block: u32| row[block as usize / 8] >> (block % 8);
    for (entry, crossings) in entries.chunks_mut(entry_bytes).zip(crossings) {
        // Adding one to an even distance keeps its bit 1, as does taking one from an odd distance.
        let away = crossings.iter().map(|&Crossing { blocks, places: [from, to], bit: at, even }| {
            let changes = bit(row, blocks[0]) ^ bit(shifted[usize::from(from)][usize::from(to)], blocks[1]);
            u64::from((changes ^ u8::from(even)) & 1) << at
        });
        entry[..POSTS_BYTES].copy_from_slice(&away.sum::<u64>().to_le_bytes()[..POSTS_BYTES]);
    }
}
