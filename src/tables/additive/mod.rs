//! Additive pattern databases, for the single-tile metric.
//!
//! A table holds, for each placement of a pattern's tiles and each zone of the blank, how many
//! moves *of those tiles* it takes to bring them home. Tables of disjoint patterns add up.
//!
//! A move changes that distance by exactly one, so an entry is a single bit: bit 1 of the
//! distance, which tells "one more" from "one less" to whoever knows the parent's. The distance
//! of a position with no parent is found by walking downhill to the goal.
//!
//! The entries are a matrix, with a row for each order of the tiles (`order`) and a column for each
//! set of cells and zone (`zones`). Most moves keep the order, so a search lingers in a few rows: it
//! misses the caches and the TLB a third as often as it would with the matrix transposed.

mod build;
mod descent;
pub mod dynamic;
pub mod multi_source;
pub mod order;
pub mod signposts;
mod squares;
mod walk;
mod zones;

use std::sync::Arc;

pub use build::build;
use descent::Descent;
pub use zones::{MapZones, Zones};

use super::Pages;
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
    /// The bits of a row. The matrix is padded both ways to multiples of 64.
    stride: usize,
}

impl Pattern {
    pub fn new(space: Space, tiles: u32, zones: Arc<Zones>) -> Self {
        Self { space, tiles, stride: zones.blocks.len().next_multiple_of(64), zones }
    }

    pub fn bytes(&self) -> usize {
        self.orders().next_multiple_of(64) * self.stride / 8
    }

    /// Whether a map's entries are at an odd distance.
    fn parity(&self, map: u32) -> usize {
        self.zones.geometry.parity(map) ^ self.zones.geometry.parity(self.tiles)
    }

    fn orders(&self) -> usize {
        order::FACTORIAL[self.len()] as usize
    }

    fn len(&self) -> usize {
        self.tiles.count_ones() as usize
    }
}

/// Where a pattern's tiles are, and enough of their distance to decode a neighbour's entry. From the
/// low end: the order's rank in 32 bits, the map in 30, and the distance modulo 4.
#[derive(Clone, Copy, Default)]
pub struct Placement(u64);

/// What a tile's move adds to a placement, apart from the change in rank.
#[derive(Clone, Copy, Default)]
pub struct PlacementDelta(u64);

impl PlacementDelta {
    #[inline(always)]
    pub fn new(from: usize, to: usize) -> Self {
        Self((1 << Placement::DISTANCE) + (1 << Placement::MAP << to) - (1 << Placement::MAP << from))
    }
}

impl Placement {
    const MAP: u32 = 32;
    const DISTANCE: u32 = 62;

    /// The placement after a move. Until [`Self::settle`], it takes the move to lead away from home.
    #[inline(always)]
    pub fn moved(self, PlacementDelta(step): PlacementDelta, rank_shift: i32) -> Self {
        Self(self.0.wrapping_add(step).wrapping_add_signed(rank_shift.into()))
    }

    /// Corrects the distance by this placement's entry. Returns whether the move led towards home
    /// after all, which is a difference of two and so shows in the distance's top bit.
    #[inline(always)]
    pub fn settle(&mut self, entry: Entry<'_>) -> bool {
        let correction = (u64::from(*entry.byte) >> entry.bit << 63 ^ self.0) & 1 << 63;
        self.0 ^= correction;
        correction != 0
    }

    #[inline(always)]
    fn rank(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    fn map(self) -> u32 {
        (self.0 >> Self::MAP) as u32 % (1 << MAX_CELLS)
    }
}

/// Where an entry lies.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub byte: &'a u8,
    pub bit: u8,
}

pub struct Table {
    pub pattern: Pattern,
    pub entries: Pages,
}

impl Table {
    /// The first step of a look-up.
    #[inline(always)]
    pub fn zones(&self, placement: Placement) -> &MapZones {
        self.pattern.zones.of(placement.map())
    }

    /// The second step, given the block of the placement's map and the blank.
    #[inline(always)]
    pub fn entry(&self, placement: Placement, block: usize) -> Entry<'_> {
        let index = placement.rank() as usize * self.pattern.stride + block;
        Entry { byte: &self.entries.bytes()[index / 8], bit: index as u8 % 8 }
    }

    fn row(&self, rank: u32) -> &[u8] {
        &self.entries.bytes()[rank as usize * self.pattern.stride / 8..][..self.pattern.stride / 8]
    }

    /// Looks up a position that has no parent, given the tile in each cell. Returns its placement
    /// and, for each move of a shortest way home, the cell that the tile leaves.
    pub fn descend(&self, tiles: &[u8], blank: usize) -> (Placement, Vec<usize>) {
        Descent::new(self, tiles, blank).finish()
    }
}
