//! Additive pattern databases, for the single-tile metric.
//!
//! A table holds, for each placement of a pattern's tiles and each zone of the blank, how many
//! moves *of those tiles* it takes to bring them home. Tables of disjoint patterns add up.
//!
//! A move changes that distance by exactly one, so an entry is a single bit: bit 1 of the
//! distance, which tells "one more" from "one less" to whoever knows the parent's. The distance
//! of a position with no parent is found by walking downhill to the goal.

mod build;
pub mod order;
mod zones;

use std::sync::Arc;

pub use build::Builder;
pub use zones::{Zones, cells};

use super::{Pages, prefetch};
use crate::puzzle::Space;

/// The most cells of a shape that has additive tables.
pub const MAX_CELLS: usize = 25;
/// The most tiles of a pattern.
pub const MAX_PATTERN: usize = 9;

/// Which table this is, and where its entries lie.
#[derive(Clone)]
pub struct Pattern {
    pub space: Space,
    /// The tiles, as the set of their homes.
    pub tiles: u32,
    pub zones: Arc<Zones>,
    /// The bytes of a block: a bit for each order, in whole 64-bit words.
    stride: usize,
}

impl Pattern {
    pub fn new(space: Space, tiles: u32, zones: Arc<Zones>) -> Self {
        let stride = order::FACTORIAL[tiles.count_ones() as usize].div_ceil(64) as usize * 8;
        Self { space, tiles, zones, stride }
    }

    pub fn bytes(&self) -> usize {
        self.zones.blocks() * self.stride
    }

    /// A tile's number within the pattern, if it is in it.
    pub fn number(&self, tile: usize) -> Option<u8> {
        (self.tiles >> tile & 1 == 1).then(|| order::place(self.tiles, tile) as u8)
    }

    fn len(&self) -> usize {
        self.tiles.count_ones() as usize
    }
}

/// Where a pattern's tiles are, and enough of their distance to decode a neighbour's entry.
#[derive(Clone, Copy, Default)]
pub struct Placement {
    map: u32,
    /// The order's rank, above the two low bits of the distance.
    state: u32,
}

impl Placement {
    /// The placement after a move that toggles two cells and shifts the rank. Its distance is still
    /// the parent's until [`Self::settle`].
    #[inline(always)]
    pub fn moved(self, toggle: u32, shift: i32) -> Self {
        Self { map: self.map ^ toggle, state: self.state.wrapping_add_signed(shift << 2) }
    }

    /// Decodes the byte with this placement's entry. Returns whether the move led away from home.
    #[inline(always)]
    pub fn settle(&mut self, entry: u8) -> bool {
        let bit = u32::from(entry) >> (self.rank() % 8);
        let away = (bit ^ (self.state + 1) >> 1) & 1 == 0;
        self.state = self.state & !3 | (self.state + if away { 1 } else { 3 }) & 3;
        away
    }

    #[inline(always)]
    fn rank(self) -> u32 {
        self.state >> 2
    }
}

pub struct Table {
    pub pattern: Pattern,
    pub entries: Pages,
}

impl Table {
    /// The first half of a look-up, which may miss the cache too: where the zones of a map are told.
    #[inline(always)]
    pub fn map_entry(&self, placement: Placement) -> &u128 {
        self.pattern.zones.entry(placement.map)
    }

    /// The second half: the byte that holds a placement's entry.
    #[inline(always)]
    pub fn entry_in(&self, map_entry: u128, placement: Placement, blank: usize) -> &u8 {
        &self.entries.bytes()[zones::block_in(map_entry, blank) * self.pattern.stride + placement.rank() as usize / 8]
    }

    fn entry(&self, placement: Placement, blank: usize) -> &u8 {
        self.entry_in(*self.map_entry(placement), placement, blank)
    }

    /// Looks up a position that has no parent, given the tile in each cell. Returns its placement
    /// and, for each move of a shortest way home, the cell that the tile leaves.
    pub fn descend(&self, tiles: &[u8], mut blank: usize) -> (Placement, Vec<usize>) {
        let Pattern { space, tiles: homes, zones, .. } = &self.pattern;
        let (mut order, mut map) = (Vec::with_capacity(MAX_PATTERN), 0);
        for (cell, &tile) in tiles.iter().enumerate() {
            if let Some(number) = self.pattern.number(tile.into()) {
                order.push(number);
                map |= 1 << cell;
            }
        }
        // The distance's bit 0 is whether the map lies in the goal's half; bit 1 is the entry.
        let mut start = Placement { map, state: order::rank(&order) << 2 };
        start.state |= (zones.grid.half(map) ^ zones.grid.half(*homes)) as u32;
        start.state |= (u32::from(*self.entry(start, blank)) >> (start.rank() % 8) & 1) << 1;

        let (mut here, mut route, mut neighbours) = (start, Vec::with_capacity(64), Vec::with_capacity(32));
        loop {
            // Every neighbour's entry is asked for before any is read, so that the misses overlap.
            neighbours.clear();
            neighbours.extend(zones.grid.block(here.map, blank).moves(zones.grid).map(|(from, to)| {
                let toggle = 1 << from | 1 << to;
                let places = (order::place(here.map, from), order::place(here.map ^ toggle, to));
                let next = here.moved(toggle, order::shift(&order, places.0, places.1));
                let entry = self.entry(next, from);
                prefetch(entry);
                (next, entry, from, places)
            }));
            let mut settled =
                neighbours.iter().map(|&(mut next, &entry, from, places)| (next.settle(entry), next, from, places));
            let Some((_, next, from, places)) = settled.find(|&(away, ..)| !away) else { break };
            let tile = order.remove(places.0);
            order.insert(places.1, tile);
            (here, blank) = (next, from);
            route.push(from);
            assert!(route.len() < 1000, "the table has a cycle");
        }
        let home = here.map == *homes && zones.block(here.map, blank) == zones.block(*homes, space.home);
        assert!(home && here.state == 0, "the table does not lead home");
        (start, route)
    }
}
