//! Sets of cells as the bits of a word, and how they border on each other.

use std::iter;

use crate::puzzle::Shape;

/// The most cells of a shape that has tables, unless its goal has groups.
pub const MAX_CELLS: usize = 32;

/// The cells that some tiles occupy, their *map*, and one of the *zones* that they cut the rest into.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Occupancy {
    pub map: u32,
    pub zone: u32,
}

impl Occupancy {
    /// Each move of a tile into the zone, as the cells from and to.
    pub fn moves(self, geometry: Geometry) -> impl Iterator<Item = (usize, usize)> {
        let movable = cells(self.map & geometry.around(self.zone));
        movable.flat_map(move |from| cells(self.zone & geometry.around(1 << from)).map(move |to| (from, to)))
    }

    /// The same by direction, the horizontal ones first: the tiles that can move, and what that adds to a cell.
    pub fn movable(self, Geometry { width, left_column, .. }: Geometry) -> [(u32, isize); 4] {
        let Self { map, zone } = self;
        let sources = [(zone << 1) & !left_column, (zone & !left_column) >> 1, zone << width, zone >> width];
        let steps = [-1, 1, -(width as isize), width as isize];
        std::array::from_fn(|way| (map & sources[way], steps[way]))
    }

    pub fn map_after(self, from: usize, to: usize) -> u32 {
        self.map ^ (1 << from | 1 << to)
    }

    /// The moved tile's place among the map's before a move, and after. They are equal if it passes none.
    pub fn places(self, from: usize, to: usize) -> [usize; 2] {
        [place(self.map, from), place(self.map ^ 1 << from, to)]
    }
}

/// The number of a map's cells that come before a cell.
#[inline(always)]
pub fn place(map: u32, cell: usize) -> usize {
    (map & ((1 << cell) - 1)).count_ones() as usize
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
pub struct Geometry {
    pub width: usize,
    pub all: u32,
    left_column: u32,
    dark: u32,
}

impl Geometry {
    pub fn new(shape: Shape) -> Self {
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
    pub fn block(self, map: u32, blank: usize) -> Occupancy {
        let mut zone = 1 << blank;
        loop {
            let grown = zone | self.around(zone) & !map;
            if grown == zone {
                return Occupancy { map, zone };
            }
            zone = grown;
        }
    }

    /// Whether an odd number of a map's tiles lie on dark chessboard squares. Each move changes that.
    pub fn parity(self, map: u32) -> usize {
        (map & self.dark).count_ones() as usize % 2
    }

    /// The number of a map's tiles in each row, as digits.
    pub fn profile(self, mut map: u32) -> u64 {
        let mut digits = 0;
        for row in 0..self.all.count_ones() / self.width as u32 {
            digits |= u64::from((map % (1 << self.width)).count_ones()) << (4 * row);
            map >>= self.width;
        }
        digits
    }
}
