//! Which tiles an additive table is for, and where its entries lie.

use std::{collections::hash_map::Entry, io, sync::Arc};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{order, zones::Zones};
use crate::{
    puzzle::Space,
    tables::{geometry::Occupancy, partition::Partitioning},
};

#[derive(Clone)]
pub struct Pattern {
    pub space: Space,
    /// The tiles, as the set of their homes.
    pub tiles: u32,
    pub zones: Arc<Zones>,
    /// The bits of a row. The matrix is padded both ways to multiples of 64.
    pub stride: usize,
}

impl Pattern {
    pub fn new(space: Space, tiles: u32, zones: Arc<Zones>) -> Self {
        Self { space, tiles, stride: zones.blocks.len().next_multiple_of(64), zones }
    }

    /// The distinct patterns, in the order in which the partitions first name them. Those of one size share their zones.
    pub fn all(partitioning: &Partitioning) -> io::Result<Vec<Self>> {
        let shape = partitioning.space.shape;
        let mut zones_by_size = FxHashMap::default();
        let pattern = |Occupancy { map: tiles, zone }| {
            let size = tiles.count_ones() as usize;
            let zones = match zones_by_size.entry(size) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(Arc::new(Zones::new(shape, size)?)),
            };
            Ok(Self::new(Space { shape, home: zone.trailing_zeros() as usize }, tiles, zones.clone()))
        };
        partitioning.patterns().into_iter().map(pattern).collect()
    }

    /// The memory that some patterns' tables need to find their entries.
    pub fn index_bytes<'a>(patterns: impl IntoIterator<Item = &'a Self>) -> usize {
        patterns.into_iter().unique_by(|pattern| pattern.len()).map(|pattern| pattern.zones.bytes()).sum()
    }

    pub fn bytes(&self) -> usize {
        self.orders().next_multiple_of(64) * self.stride / 8
    }

    /// Whether a map's entries are at an odd distance.
    pub fn parity(&self, map: u32) -> usize {
        self.zones.geometry.parity(map) ^ self.zones.geometry.parity(self.tiles)
    }

    pub fn orders(&self) -> usize {
        order::FACTORIAL[self.len()] as usize
    }

    pub fn len(&self) -> usize {
        self.tiles.count_ones() as usize
    }
}
