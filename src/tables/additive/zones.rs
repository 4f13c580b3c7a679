//! Numbers the *blocks* of an additive table.
//!
//! A pattern's tiles occupy some set of cells, its *map*, and cut the other cells into *zones*.
//! The blank moves freely within a zone, so a table need not tell those cells apart. A block is a
//! map and one of its zones; a table has an entry for each block and each order of the tiles.
//!
//! A horizontal move keeps the number of tiles in each row. So maps that agree in those numbers get
//! neighbouring blocks, and the move most often stays within a cache line.

use std::iter;

use bytemuck::{Pod, Zeroable};
use itertools::Itertools;

use crate::{
    platform::memory::{self, Charge, OutOfMemory, PagedSlice, Purpose},
    puzzle::Shape,
    tables::{
        geometry::{Geometry, MAX_CELLS, Occupancy, cells},
        partition::arrangements,
    },
};

/// A map is ranked by two look-ups, split here so that both arrays fit the first-level cache on 5x5.
const LOW_BITS: u32 = 13;
/// The bits for the number of a cell's zone.
const ZONE_BITS: usize = 3;
/// More of the heap than numbering a map takes: the map, its sort key, and its blocks in a vector that doubles.
const WORKING_BYTES_PER_MAP: f64 = 96.0;

/// The blocks of all patterns that have one shape and number of tiles.
pub struct Zones {
    pub geometry: Geometry,
    /// The column of each cell, and its row.
    pub coordinates: [[u8; MAX_CELLS]; 2],
    /// The rank of a map's low bits among those with as many set.
    low_rank: [u16; 1 << LOW_BITS],
    /// The number of maps with smaller high bits.
    high_rank: Vec<u32>,
    /// By a map's rank.
    entries: PagedSlice<MapZones>,
    pub blocks: Vec<Occupancy>,
    blocks_charge: Option<Charge>,
}

impl Zones {
    /// Whether so many tiles leave few enough zones. A path runs through all cells, and each tile cuts it only once.
    pub fn suits(shape: Shape, tiles: usize) -> bool {
        (tiles + 1).min(shape.cells() - tiles) <= 1 << ZONE_BITS
    }

    pub fn new(shape: Shape, tiles: usize) -> Result<Self, OutOfMemory> {
        let map_count = arrangements(shape.cells(), tiles) / arrangements(tiles, tiles);
        memory::check_room((WORKING_BYTES_PER_MAP * map_count) as usize, Purpose::Tables)?;
        let geometry = Geometry::new(shape);
        let maps =
            iter::successors(Some((1 << tiles) - 1), next_map).take_while(|&map| map <= geometry.all).collect_vec();
        let entries = PagedSlice::new(maps.len(), Purpose::Tables)?;
        let coordinates =
            [std::array::from_fn(|cell| shape.xy(cell).0 as u8), std::array::from_fn(|cell| shape.xy(cell).1 as u8)];
        let mut zones = Self {
            geometry,
            coordinates,
            low_rank: [0; _],
            high_rank: vec![0; (geometry.all >> LOW_BITS) as usize + 1],
            entries,
            blocks: Vec::new(),
            blocks_charge: None,
        };
        for (rank, &map) in maps.iter().enumerate().rev() {
            zones.high_rank[(map >> LOW_BITS) as usize] = rank as u32;
        }
        for (rank, &map) in (0..).zip(&maps) {
            zones.low_rank[map as usize % (1 << LOW_BITS)] =
                (rank - zones.high_rank[(map >> LOW_BITS) as usize]) as u16;
        }
        maps.into_iter().map(|map| (geometry.profile(map), map)).sorted_unstable().for_each(|(_, map)| zones.add(map));
        zones.blocks_charge = Some(Charge::new(Purpose::Tables, size_of_val(&zones.blocks[..])));
        Ok(zones)
    }

    fn add(&mut self, map: u32) {
        let rank = self.by_map().rank(map);
        let first = self.blocks.len();
        let mut free = self.geometry.all & !map;
        let mut zones = 0_u128;
        while free != 0 {
            let block = self.geometry.block(map, free.trailing_zeros() as usize);
            if let number @ 1.. = (self.blocks.len() - first) as u128 {
                cells(block.zone).for_each(|cell| zones |= number << (ZONE_BITS * cell));
            }
            free &= !block.zone;
            self.blocks.push(block);
        }
        self.entries[rank] = MapZones((zones | (first as u128) << (ZONE_BITS * MAX_CELLS)).to_le_bytes());
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&self.high_rank[..])
            + size_of_val(&self.entries[..])
            + size_of_val(&self.blocks[..])
    }

    #[inline(always)]
    pub fn by_map(&self) -> ZonesByMap<'_> {
        ZonesByMap { low_rank: &self.low_rank, high_rank: &self.high_rank, entries: &self.entries }
    }

    #[inline(always)]
    pub fn of(&self, map: u32) -> &MapZones {
        self.by_map().of(map)
    }

    /// The number of the block of a map with the blank in a cell.
    pub fn block(&self, map: u32, blank: usize) -> usize {
        self.of(map).block(blank)
    }
}

/// Finds the zones of many maps, without looking for their arrays each time.
#[derive(Clone, Copy)]
pub struct ZonesByMap<'a> {
    low_rank: &'a [u16; 1 << LOW_BITS],
    high_rank: &'a [u32],
    entries: &'a [MapZones],
}

impl<'a> ZonesByMap<'a> {
    #[inline(always)]
    pub fn of(self, map: u32) -> &'a MapZones {
        &self.entries[self.rank(map)]
    }

    #[inline(always)]
    fn rank(self, map: u32) -> usize {
        self.high_rank[(map >> LOW_BITS) as usize] as usize + usize::from(self.low_rank[map as usize % (1 << LOW_BITS)])
    }
}

/// The zone of each cell, then the number of the map's first block in 32 bits. It is little-endian.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct MapZones([u8; 16]);

impl MapZones {
    pub const NONE: Self = Self([0; _]);

    #[inline(always)]
    pub fn block(&self, blank: usize) -> usize {
        let bit = ZONE_BITS * blank;
        let zones = u16::from_le_bytes([self.0[bit / 8], self.0[bit / 8 + 1]]);
        let [.., a, b, c, d] = self.0;
        u32::from_le_bytes([a, b, c, d]) as usize + (usize::from(zones) >> (bit % 8)) % (1 << ZONE_BITS)
    }
}

/// The next larger number with as many bits set.
fn next_map(&map: &u32) -> Option<u32> {
    let carried = map.checked_add(map & map.wrapping_neg())?;
    Some(carried | (map ^ carried) >> 2 >> map.trailing_zeros())
}
