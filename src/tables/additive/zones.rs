//! Numbers the *blocks* of an additive table.
//!
//! A pattern's tiles occupy some set of cells, its *map*, and cut the other cells into *zones*.
//! The blank moves freely within a zone, so a table need not tell those cells apart. A block is a
//! map and one of its zones; the entries of a block are the orders of the tiles on the map.
//!
//! Each move of a pattern tile changes the number of tiles on dark chessboard squares by one. The
//! blocks where that number is even come first, so a move always leads from one half to the other.

use std::iter;

use crate::puzzle::Shape;

/// A map, and the cells of one of its zones.
#[derive(Clone, Copy)]
pub struct Block {
    pub map: u32,
    pub zone: u32,
}

impl Block {
    /// Each move of a tile into the zone, as the cells from and to.
    pub fn moves(self, grid: Grid) -> impl Iterator<Item = (usize, usize)> {
        let movable = cells(self.map & grid.around(self.zone));
        movable.flat_map(move |from| cells(self.zone & grid.around(1 << from)).map(move |to| (from, to)))
    }
}

/// The cells of a set, in order.
pub fn cells(mut set: u32) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        let cell = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        cell
    })
}

/// A shape's geometry, on sets of cells.
#[derive(Clone, Copy)]
pub struct Grid {
    pub width: usize,
    all: u32,
    left_column: u32,
    dark: u32,
}

impl Grid {
    fn new(shape: Shape) -> Self {
        let set = |keep: fn((usize, usize)) -> bool| {
            (0..shape.cells()).filter(|&cell| keep(shape.xy(cell))).map(|cell| 1 << cell).sum()
        };
        Self {
            width: shape.width(),
            all: set(|_| true),
            left_column: set(|(x, _)| x == 0),
            dark: set(|(x, y)| (x + y) % 2 == 1),
        }
    }

    fn around(self, set: u32) -> u32 {
        let sideways = (set & !self.left_column) >> 1 | (set << 1) & !self.left_column;
        (sideways | set << self.width | set >> self.width) & self.all
    }

    /// The block of a map with the blank in a cell.
    pub fn block(self, map: u32, blank: usize) -> Block {
        let mut zone = 1 << blank;
        loop {
            let grown = zone | self.around(zone) & !map;
            if grown == zone {
                return Block { map, zone };
            }
            zone = grown;
        }
    }

    /// The half, 0 or 1, that holds a map's blocks.
    pub fn half(self, map: u32) -> usize {
        (map & self.dark).count_ones() as usize % 2
    }
}

/// Where the first block's number starts in a map's entry, after four bits for each of 25 cells.
const FIRST_BLOCK_SHIFT: u32 = 100;
/// A map is ranked by two look-ups, split here so that both arrays fit the first-level cache.
const LOW_BITS: u32 = 13;
const HIGH_BITS: u32 = 12;

/// The blocks of all patterns that have one shape and number of tiles.
pub struct Zones {
    pub grid: Grid,
    /// The rank of a map's low bits among those with as many set.
    low_rank: [u16; 1 << LOW_BITS],
    /// The number of maps with smaller high bits.
    high_rank: [u32; 1 << HIGH_BITS],
    /// By a map's rank: the zone of each cell, and the number of the map's first block.
    entries: Vec<u128>,
    /// The blocks of each half, in the order of their numbers.
    pub halves: [Vec<Block>; 2],
}

impl Zones {
    pub fn new(shape: Shape, tiles: usize) -> Self {
        let grid = Grid::new(shape);
        let (mut low_rank, mut high_rank) = ([0; 1 << LOW_BITS], [0; 1 << HIGH_BITS]);
        let (mut entries, mut halves) = (Vec::new(), [Vec::new(), Vec::new()]);
        let maps = || iter::successors(Some((1 << tiles) - 1), next_map).take_while(|&map| map <= grid.all);
        let mut high = 0;
        for (rank, map) in (0..).zip(maps()) {
            if map >> LOW_BITS != high {
                high = map >> LOW_BITS;
                high_rank[high as usize] = rank;
            }
            low_rank[map as usize % low_rank.len()] = (rank - high_rank[high as usize]) as u16;

            let blocks = &mut halves[grid.half(map)];
            let (first, mut free) = (blocks.len(), grid.all & !map);
            let mut entry = (first as u128) << FIRST_BLOCK_SHIFT;
            while free != 0 {
                let block = grid.block(map, free.trailing_zeros() as usize);
                if let number @ 1.. = (blocks.len() - first) as u128 {
                    entry |= cells(block.zone).map(|cell| number << (4 * cell)).sum::<u128>();
                }
                free &= !block.zone;
                blocks.push(block);
            }
            entries.push(entry);
        }
        for (entry, map) in entries.iter_mut().zip(maps()) {
            *entry += ((grid.half(map) * halves[0].len()) as u128) << FIRST_BLOCK_SHIFT;
        }
        Self { grid, low_rank, high_rank, entries, halves }
    }

    pub fn blocks(&self) -> usize {
        self.halves[0].len() + self.halves[1].len()
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.entries[..]) + self.blocks() * size_of::<Block>()
    }

    #[inline(always)]
    pub fn entry(&self, map: u32) -> &u128 {
        let high = self.high_rank[(map >> LOW_BITS) as usize % self.high_rank.len()];
        &self.entries[high as usize + usize::from(self.low_rank[map as usize % self.low_rank.len()])]
    }

    /// The number of the block of a map with the blank in a cell.
    #[inline(always)]
    pub fn block(&self, map: u32, blank: usize) -> usize {
        block_in(*self.entry(map), blank)
    }
}

/// The number of the block that a map's entry gives for a cell of the blank.
#[inline(always)]
pub fn block_in(entry: u128, blank: usize) -> usize {
    (entry >> FIRST_BLOCK_SHIFT) as usize + ((entry >> (4 * blank)) as usize & 15)
}

/// The next larger number with as many bits set.
fn next_map(&map: &u32) -> Option<u32> {
    let carried = map + (map & map.wrapping_neg());
    Some(carried | (map ^ carried) >> (map.trailing_zeros() + 2))
}
