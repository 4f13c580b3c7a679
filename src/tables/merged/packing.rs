//! How the tables of one set pack a board's classes into a sequence, and its entries into a word.

use std::array;

use bytemuck::Zeroable;
use itertools::iproduct;

use crate::{
    puzzle::Shape,
    tables::{
        geometry::MAX_CELLS,
        sequence::{self, Slide},
    },
};

/// The most cells of a row, and of a column.
pub const MAX_WIDTH: usize = 5;
pub const MAX_HEIGHT: usize = 16;
/// The low bit of each entry of a word.
pub const LOW_BITS: u64 = u64::MAX / 3;

pub struct Packing {
    pub shape: Shape,
    /// The bits of each class in a sequence: 1, 2 or 4.
    pub class_bits: u32,
    /// The bytes of a sequence's word of entries: 4 or 8.
    pub word_bytes: usize,
    /// By the blank's cell, and the row that it moves to.
    slides: [[Slide; MAX_HEIGHT]; MAX_CELLS],
    /// By row: the first of two bytes of a word that hold its entries, and the bit where they begin in those.
    rows: [[u8; 2]; MAX_HEIGHT],
}

impl Packing {
    /// The bits that a sequence needs for each of so many classes.
    pub fn class_bits(classes: usize) -> u32 {
        classes.next_power_of_two().ilog2().next_power_of_two()
    }

    pub fn word_bytes(shape: Shape) -> usize {
        if shape.cells() <= sequence::MAX_CELLS { size_of::<u32>() } else { size_of::<u64>() }
    }

    /// Whether a shape's boards can be packed, with so many classes.
    pub fn suits(shape: Shape, classes: usize) -> bool {
        let fits = (shape.cells() as u32 - 1) * Self::class_bits(classes) < u64::BITS;
        fits && shape.width() <= MAX_WIDTH && shape.height() <= MAX_HEIGHT && shape.cells() <= MAX_CELLS
    }

    pub fn new(shape: Shape, classes: usize) -> Self {
        let class_bits = Self::class_bits(classes);
        let word_bytes = Self::word_bytes(shape);
        let mut slides = [[Slide::default(); _]; _];
        for (from, row) in iproduct!(0..shape.cells(), 0..shape.height()) {
            slides[from][row] = Slide::new(shape, from, shape.cell(shape.xy(from).0, row), class_bits);
        }
        let rows = array::from_fn(|row| {
            let bit = 2 * shape.width() * row;
            let byte = (bit / 8).min(word_bytes - 2);
            [byte, bit - 8 * byte].map(|number| number as u8)
        });
        Self { shape, class_bits, word_bytes, slides, rows }
    }

    /// What the blank's move along its column, from a cell to a row, does to a sequence.
    #[inline(always)]
    pub fn slide(&self, from: u8, row: u8) -> &Slide {
        &self.slides[usize::from(from) % MAX_CELLS][usize::from(row) % MAX_HEIGHT]
    }

    /// Where a row's entries lie, among those of all sequences.
    #[inline(always)]
    pub fn row_at<'a>(&self, entries: &'a [u8], rank: usize, row: u8) -> &'a [u8; 2] {
        let at = rank * self.word_bytes + usize::from(self.rows[usize::from(row) % MAX_HEIGHT][0]);
        entries[at..].first_chunk().expect("a row's bytes lie within its word")
    }

    /// Reads the bytes from [`Self::row_at`].
    #[inline(always)]
    pub fn read(&self, bytes: &[u8; 2], row: u8) -> RowEntries {
        RowEntries(u16::from_le_bytes(*bytes).wrapping_shr(self.rows[usize::from(row) % MAX_HEIGHT][1].into()))
    }
}

/// A word whose entries all hold a distance.
#[inline(always)]
pub fn filled_with(distance: u32) -> u64 {
    u64::from(distance % 3 + 1) * LOW_BITS
}

/// The low bit of each entry in which two words agree.
#[inline(always)]
pub fn agreeing(a: u64, b: u64) -> u64 {
    !((a ^ b) | (a ^ b) >> 1) & LOW_BITS
}

/// The entries of one sequence with the blank in each cell of one row. Bits beyond the row's width mean nothing.
#[derive(Clone, Copy, Default, Zeroable)]
pub struct RowEntries(u16);

impl RowEntries {
    #[inline(always)]
    pub fn code(self, column: u8) -> u8 {
        self.0.wrapping_shr(2 * u32::from(column)) as u8 % 4
    }

    /// The distance with the blank in a column, one move from a position at distance `parent`.
    #[inline(always)]
    pub fn distance(self, column: u8, parent: u8) -> u8 {
        /// By the parent's distance and the code. A look-up is quicker than two remainders.
        static DISTANCES: [[u8; 4]; 256] = {
            let mut distances = [[0; 4]; 256];
            let mut at = 0;
            while at < 1024 {
                let parent = at / 4;
                let code = at % 4;
                distances[parent][code] = ((parent + (code + 3 - parent % 3) % 3) as u8).wrapping_sub(1);
                at += 1;
            }
            distances
        };
        DISTANCES[usize::from(parent)][usize::from(self.code(column))]
    }

    /// The columns whose distance is not below a limit, each as the low bit of its entry. It takes the distance of any
    /// one of them, which is not above the limit. The others are one move from that.
    #[inline(always)]
    pub fn not_below(self, limit: Limit, distance: u8) -> u32 {
        let slack = limit.distance.wrapping_sub(distance.into());
        let holding = |filled: u16, can_occur: bool| agreeing(self.0.into(), filled.into()) * u64::from(can_occur);
        (holding(limit.filled[0], slack <= 1) | holding(limit.filled[1], slack == 0)) as u16 as u32
    }

    /// The same entries from right to left.
    pub fn reversed(self, width: usize) -> Self {
        Self((0..width as u8).fold(0, |entries, column| entries << 2 | u16::from(self.code(column))))
    }
}

/// A distance, ready to be compared with whole rows.
#[derive(Clone, Copy, Zeroable)]
pub struct Limit {
    pub distance: u16,
    /// Entries that all hold it, and that all hold the next.
    filled: [u16; 2],
}

impl Limit {
    #[inline(always)]
    pub fn new(distance: u16) -> Self {
        Self { distance, filled: [0, 1].map(|more| filled_with(u32::from(distance) + more) as u16) }
    }
}
