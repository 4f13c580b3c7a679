//! One additive table, and how a search follows a pattern's tiles through it.

use std::io;

use super::{pattern::Pattern, zones::MapZones};
use crate::{
    platform::memory::Pages,
    tables::{kind::EntrySource, partition::Partitioning},
};

/// Where a pattern's tiles are, and enough of their distance to decode a neighbour's entry. From the
/// low end: the order's rank in 30 bits, the map in 32, and the distance modulo 4.
#[derive(Clone, Copy, Default)]
pub struct Placement(pub(in crate::tables) u64);

/// What a tile's move adds to a placement, apart from the change in rank.
#[derive(Clone, Copy, Default)]
pub struct PlacementDelta(pub(in crate::tables) u64);

impl PlacementDelta {
    #[inline(always)]
    pub fn new(from: usize, to: usize) -> Self {
        Self((1 << Placement::DISTANCE) + (1 << Placement::MAP << to) - (1 << Placement::MAP << from))
    }
}

impl Placement {
    pub const MAP: u32 = 30;
    pub const DISTANCE: u32 = 62;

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
    pub fn rank(self) -> u32 {
        self.0 as u32 % (1 << Self::MAP)
    }

    #[inline(always)]
    pub fn map(self) -> u32 {
        (self.0 >> Self::MAP) as u32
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
    /// The table of each distinct pattern, from entries that were built before.
    pub fn read_all(partitioning: &Partitioning, source: EntrySource<'_>) -> io::Result<Vec<Self>> {
        let read = |pattern: Pattern| source(pattern.bytes()).map(|entries| Self { pattern, entries });
        Pattern::all(partitioning)?.into_iter().map(read).collect()
    }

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

    pub fn row(&self, rank: u32) -> &[u8] {
        &self.entries.bytes()[rank as usize * self.pattern.stride / 8..][..self.pattern.stride / 8]
    }
}
