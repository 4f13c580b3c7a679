//! The learned numbers: what they are, and where each lies in a file.
//!
//! Each [`WeightSet`] has a file, which is a plain array of little-endian `i16`. The trainer keeps an
//! `f32` at the same index for each, so both sides find a weight through the functions here. No
//! weight belongs to a shape: coordinates count from the top left, so a small board is a corner of
//! a large one.
//!
//! A *row* has a number for each hidden unit. Every row serves both axes, with its halves swapped
//! for the vertical one, so a board and its transpose get the same score and teach the same thing.

use std::{array, ops::Range};

use itertools::iproduct;
use once_cell::race::OnceBox;

use super::{
    pairs::{self, Pairs},
    simd::{Row, UNITS},
};
use crate::puzzle::{Metric, Shape};

/// The longest side that any set knows.
const MAX_SIDE: usize = 12;
/// The fraction bits of a factor, of a unit's sum and of its output. A sum adds up the high halves
/// of products of two factors.
pub const FACTOR_BITS: u32 = 11;
pub const SUM_BITS: u32 = 2 * FACTOR_BITS - i16::BITS;
pub const OUTPUT_BITS: u32 = 12;

/// Room for every offset along one axis. It is a power of two, so that a mask takes the place of a bounds check.
const OFFSET_SLOTS: usize = (2 * MAX_SIDE).next_power_of_two();

const fn after(previous: Range<usize>, count: usize) -> Range<usize> {
    previous.end..previous.end + count
}

/// The row that each unit's sum starts from.
pub const BIASES: Range<usize> = 0..UNITS;
/// The row of what each unit is worth in moves.
pub const OUTPUTS: Range<usize> = after(BIASES, UNITS);
pub const GATES: Range<usize> = after(OUTPUTS, MAX_SIDE * UNITS);
pub const OFFSETS: Range<usize> = after(GATES, MAX_SIDE * MAX_SIDE);
pub const PAIRS: Range<usize> = after(OFFSETS, pairs::COUNT);
/// The factors are last, since their number depends on the set.
pub const FIRST_FACTOR: usize = PAIRS.end;
/// The cost of a tile at home and of two such tiles. It stays zero, so that finished lines do not change a score.
#[cfg(feature = "internals")]
pub const NO_COST: usize = OFFSETS.start;

/// The row for a tile or the blank, by its coordinate and that of its home along one axis. The rows
/// of a shorter side come before the others.
pub fn factor(is_blank: bool, at: usize, home: usize) -> usize {
    let shell = at.max(home);
    FIRST_FACTOR + (2 * (shell * shell + shell + at - home) + usize::from(is_blank)) * UNITS
}

/// The row that is added to the outputs, by a coordinate of the blank.
pub const fn gate(at: usize) -> usize {
    GATES.start + at * UNITS
}

/// The cost of a tile that is this far from home along each axis.
pub fn offset(dx: usize, dy: usize) -> usize {
    OFFSETS.start + dx.max(dy) * MAX_SIDE + dx.min(dy)
}

/// The cost of a pair, by its entry in [`pairs::NUMBERS`].
#[cfg(feature = "internals")]
#[inline(always)]
pub fn pair(number: u16) -> u16 {
    if number == 0 { NO_COST as u16 } else { PAIRS.start as u16 + number }
}

/// The boards that share one file of weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WeightSet {
    Small,
    Large,
    SmallMultiTile,
    LargeMultiTile,
}

impl WeightSet {
    pub const ALL: [Self; 4] = [Self::Small, Self::Large, Self::SmallMultiTile, Self::LargeMultiTile];

    /// The set for a board, or for the core of one that is too large for any.
    pub fn of(shape: Shape, metric: Metric) -> Self {
        let [small, large] = match metric {
            Metric::SingleTile => [Self::Small, Self::Large],
            Metric::MultiTile => [Self::SmallMultiTile, Self::LargeMultiTile],
        };
        if shape.height() <= small.side() { small } else { large }
    }

    #[cfg(feature = "internals")]
    pub const fn name(self) -> &'static str {
        ["small", "large", "small-multi-tile", "large-multi-tile"][self as usize]
    }

    #[cfg(feature = "internals")]
    pub const fn metric(self) -> Metric {
        if matches!(self, Self::Small | Self::Large) { Metric::SingleTile } else { Metric::MultiTile }
    }

    /// The longest side of its boards.
    pub const fn side(self) -> usize {
        match self {
            Self::Small | Self::SmallMultiTile => 7,
            Self::Large => MAX_SIDE,
            Self::LargeMultiTile => 10,
        }
    }

    /// The number of its weights.
    #[cfg(feature = "internals")]
    pub const fn count(self) -> usize {
        FIRST_FACTOR + 2 * self.side() * self.side() * UNITS
    }

    /// The contents of its file.
    pub fn file(self) -> &'static [u8] {
        match self {
            Self::Small => include_bytes!("weights/small.bin"),
            Self::Large => include_bytes!("weights/large.bin"),
            Self::SmallMultiTile => include_bytes!("weights/small-multi-tile.bin"),
            Self::LargeMultiTile => include_bytes!("weights/large-multi-tile.bin"),
        }
    }

    pub fn shipped(self) -> &'static Weights {
        static ALL: [OnceBox<Weights>; WeightSet::ALL.len()] = [const { OnceBox::new() }; _];
        ALL[self as usize].get_or_init(|| Weights::read(self, self.file()).into())
    }
}

/// What a tile's way home costs, and its code for [`Pairs`].
#[derive(Clone, Copy, Default)]
pub struct Offset {
    pub cost: i16,
    pub code: u8,
}

/// The contents of one file, laid out for searching. Rows come in twos: for the horizontal axis,
/// which is axis 0, and for the vertical one.
pub struct Weights {
    /// The biases, the outputs and the gates.
    rows: Vec<[Row; 2]>,
    /// By the home's coordinate and then the cell's.
    tile_factors: Vec<[Row; 2]>,
    blank_factors: Vec<[Row; 2]>,
    side: usize,
    offsets: [[Offset; OFFSET_SLOTS]; OFFSET_SLOTS],
    pub pairs: Pairs,
}

impl Weights {
    pub fn read(set: WeightSet, file: &[u8]) -> Self {
        let words = file.as_chunks().0;
        let side = set.side();
        let get = |index: usize| i16::from_le_bytes(words[index]);
        let rows = |start: usize| {
            let words = &words[start..][..UNITS];
            let mut rows = [Row(array::from_fn(|unit| i16::from_le_bytes(words[unit]))); 2];
            let (low, high) = rows[1].0.split_at_mut(UNITS / 2);
            low.swap_with_slice(high);
            rows
        };
        let factors = |is_blank| iproduct!(0..side, 0..side).map(move |(home, at)| rows(factor(is_blank, at, home)));
        let mut offsets = [[Offset::default(); OFFSET_SLOTS]; OFFSET_SLOTS];
        let reach = 1 - side as isize..side as isize;
        for (dx, dy) in iproduct!(reach.clone(), reach) {
            offsets[dx as usize % OFFSET_SLOTS][dy as usize % OFFSET_SLOTS] =
                Offset { cost: get(offset(dx.unsigned_abs(), dy.unsigned_abs())), code: pairs::code(dx, dy) as u8 };
        }
        Self {
            rows: (0..GATES.end).step_by(UNITS).map(rows).collect(),
            tile_factors: factors(false).collect(),
            blank_factors: factors(true).collect(),
            side,
            offsets,
            pairs: Pairs::new(|index| get(PAIRS.start + index)),
        }
    }

    /// The row of biases, outputs or gates that begins at an index.
    pub fn row(&self, start: usize, axis: usize) -> &Row {
        &self.rows[start / UNITS][axis]
    }

    #[inline(always)]
    pub fn tile_factor(&self, axis: usize, at: [usize; 2], home: [usize; 2]) -> &Row {
        &self.tile_factors[home[axis] * self.side + at[axis]][axis]
    }

    pub fn blank_factor(&self, axis: usize, at: [usize; 2], home: [usize; 2]) -> &Row {
        &self.blank_factors[home[axis] * self.side + at[axis]][axis]
    }

    #[inline(always)]
    pub fn offset(&self, [x, y]: [usize; 2], [home_x, home_y]: [usize; 2]) -> Offset {
        self.offsets[home_x.wrapping_sub(x) % OFFSET_SLOTS][home_y.wrapping_sub(y) % OFFSET_SLOTS]
    }
}
