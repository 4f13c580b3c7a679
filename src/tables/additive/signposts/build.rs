//! Makes signposts: builds the compact table, and compares its entries across each move.

use std::io;

use itertools::Itertools;
use rayon::prelude::*;

use super::{ENTRY_BYTES, bytes, stored_moves};
use crate::tables::{
    Fill, Pages, Stage,
    additive::{self, MAX_PATTERN, Pattern, Table, order},
};

/// The orders that one step fills. Signposts are never built on the pool, so a step may be long.
const STEP_ORDERS: usize = 512;
/// The compact table's share of the work, for the progress bar.
const COMPACT_SHARE: f64 = 0.2;

/// One bit of the entries of an occupancy: a move between two blocks of the compact table.
#[derive(Clone, Copy)]
struct Crossing {
    blocks: [u16; 2],
    /// The tile's place in the order before, and after.
    places: [u8; 2],
    /// The bit of the entry, and whether the distance before is even.
    bit: u8,
    even: bool,
}

pub struct Builder {
    pattern: Pattern,
    /// The compact table's builder, and then the table.
    building: Option<Box<additive::Builder>>,
    compact: Option<Table>,
    /// By occupancy.
    moves: Vec<Vec<Crossing>>,
    entries: Pages,
    orders_done: usize,
}

impl Builder {
    pub fn new(pattern: Pattern) -> io::Result<Self> {
        let stored = stored_moves(pattern.space.shape);
        let sets = 0..1_u32 << (pattern.space.shape.cells() - 1);
        let occupancies = sets.filter(|set| set.count_ones() == pattern.tiles.count_ones());
        Ok(Self {
            building: Some(Box::new(additive::Builder::new(pattern.clone())?)),
            compact: None,
            moves: occupancies.map(|occupied| moves(&pattern, &stored, occupied)).collect(),
            entries: Pages::zeroed(bytes(&pattern))?,
            orders_done: 0,
            pattern,
        })
    }
}

impl Fill for Builder {
    fn step(&mut self, parallel: bool) -> Stage {
        if let Some(Stage::Working(share)) = self.building.as_mut().map(|builder| builder.step(parallel)) {
            return Stage::Working(COMPACT_SHARE * share);
        }
        let compact = self.compact.get_or_insert_with(|| {
            let builder = self.building.take().expect("there is a table or its builder");
            Table { pattern: self.pattern.clone(), entries: builder.finish() }
        });
        let (orders, row_bytes) = (self.pattern.orders(), self.moves.len() * ENTRY_BYTES);
        let (start, end) = (self.orders_done, orders.min(self.orders_done + STEP_ORDERS));
        let rows = self.entries.bytes_mut()[start * row_bytes..end * row_bytes].par_chunks_mut(row_bytes);
        rows.zip(start..end).for_each(|(row, rank)| fill(compact, &self.moves, rank as u32, row));
        self.orders_done = end;
        let share = COMPACT_SHARE + (1.0 - COMPACT_SHARE) * end as f64 / orders as f64;
        if end == orders { Stage::Done } else { Stage::Working(share) }
    }

    fn finish(self: Box<Self>) -> Pages {
        self.entries
    }
}

/// The stored moves that take one of the pattern's tiles, when those have a set of places.
fn moves(Pattern { tiles, zones, .. }: &Pattern, stored: &[(u8, usize, usize)], occupied: u32) -> Vec<Crossing> {
    let moves = stored.iter().filter_map(|&(bit, to, from)| {
        let map = (occupied % (1 << to)) | (occupied >> to << (to + 1));
        let after = map ^ (1 << from | 1 << to);
        (map >> from & 1 == 1).then(|| Crossing {
            blocks: [zones.block(map, to), zones.block(after, from)].map(|block| block as u16),
            places: [order::place(map, from), order::place(after, to)].map(|place| place as u8),
            bit,
            even: zones.geometry.parity(map) == zones.geometry.parity(*tiles),
        })
    });
    moves.collect()
}

/// Fills the entries of one order.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
fn fill(compact: &Table, moves: &[Vec<Crossing>], rank: u32, entries: &mut [u8]) {
    let tiles = compact.pattern.len();
    let (order, row) = (order::unrank(rank, tiles), compact.row(rank));
    let mut shifted = [[row; MAX_PATTERN]; MAX_PATTERN];
    for (from, to) in (0..tiles).cartesian_product(0..tiles) {
        shifted[from][to] = compact.row(rank.wrapping_add_signed(order::shift(&order, from, to)));
    }
    let bit = |row: &[u8], block: u16| row[usize::from(block / 8)] >> (block % 8);
    for (entry, moves) in entries.chunks_exact_mut(ENTRY_BYTES).zip(moves) {
        // Adding one to an even distance keeps its bit 1, as does taking one from an odd distance.
        let away = moves.iter().map(|&Crossing { blocks, places: [from, to], bit: at, even }| {
            let changes = bit(row, blocks[0]) ^ bit(shifted[usize::from(from)][usize::from(to)], blocks[1]);
            u64::from((changes ^ u8::from(even)) & 1) << at
        });
        entry.copy_from_slice(&away.sum::<u64>().to_le_bytes()[..ENTRY_BYTES]);
    }
}
