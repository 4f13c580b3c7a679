//! The learned numbers: what they are, and where each lies in the file.
//!
//! The file holds two sets, one for small boards and one for the rest. Each is a plain array of
//! little-endian `i16`. The trainer keeps an `f32` at the same index for each, so both sides find a
//! weight through the functions here. Within a set no weight belongs to a shape: coordinates count
//! from the top left, so a small board is a corner of a large one.
//!
//! A *row* has a number for each hidden unit. Every row serves both axes, with its halves swapped
//! for the vertical one, so a board and its transpose get the same score and teach the same thing.

use std::{array, ops::Range};

use crate::puzzle::Shape;

/// The longest side that the network knows.
pub const MAX_SIDE: usize = 10;
/// The longest side of the boards that have a set of weights to themselves.
pub const SMALL_SIDE: usize = 7;
/// The hidden units: four AVX-512 registers. They are most of a state's size.
pub const UNITS: usize = 128;
/// The fraction bits of a factor. A unit sums products of two, so it has twice as many, and a
/// range of 128 either way. A sum that wraps makes the score useless, so range comes before precision.
pub const FACTOR_BITS: u32 = 4;

/// How far along each axis a tile's [`code`] tells offsets apart.
const REACH: isize = 3;
const SPAN: usize = 2 * REACH as usize + 1;
pub const BLANK_CODE: usize = SPAN * SPAN;
pub const CODES: usize = BLANK_CODE + 1;

const fn after(previous: Range<usize>, count: usize) -> Range<usize> {
    previous.end..previous.end + count
}

pub const FACTORS: Range<usize> = 0..2 * MAX_SIDE * MAX_SIDE * UNITS;
/// The row that each unit's sum starts from.
pub const BIASES: Range<usize> = after(FACTORS, UNITS);
/// The row of what each unit is worth in moves.
pub const OUTPUTS: Range<usize> = after(BIASES, UNITS);
pub const GATES: Range<usize> = after(OUTPUTS, MAX_SIDE * UNITS);
pub const OFFSETS: Range<usize> = after(GATES, MAX_SIDE * MAX_SIDE);
pub const PAIRS: Range<usize> = after(OFFSETS, CODES * CODES);
pub const COUNT: usize = PAIRS.end;

/// The row for a tile or the blank, by its coordinate and that of its home along one axis.
pub const fn factor(is_blank: bool, at: usize, home: usize) -> usize {
    FACTORS.start + ((is_blank as usize * MAX_SIDE + home) * MAX_SIDE + at) * UNITS
}

/// The row that is added to the outputs, by a coordinate of the blank.
pub const fn gate(at: usize) -> usize {
    GATES.start + at * UNITS
}

/// The cost of a tile that is this far from home along each axis.
pub fn offset(dx: usize, dy: usize) -> usize {
    OFFSETS.start + dx.max(dy) * MAX_SIDE + dx.min(dy)
}

/// The cost of two tiles side by side, by their codes. For one above the other, use [`transposed`] codes.
pub const fn pair(left: usize, right: usize) -> usize {
    PAIRS.start + left * CODES + right
}

/// A tile's way home in brief: exact when it is near, and only a heading when it is far.
pub fn code(dx: isize, dy: isize) -> usize {
    let clamp = |offset: isize| (offset.clamp(-REACH, REACH) + REACH) as usize;
    clamp(dx) * SPAN + clamp(dy)
}

pub const fn transposed(code: usize) -> usize {
    if code == BLANK_CODE { code } else { code % SPAN * SPAN + code / SPAN }
}

/// One set of weights.
#[derive(Clone, Copy)]
pub struct Weights<'a>(pub &'a [u8]);

impl Weights<'_> {
    pub fn shipped(shape: Shape) -> Self {
        static FILE: &[u8; 2 * 2 * COUNT] = include_bytes!("weights.bin");
        let (small, large) = FILE.split_at(2 * COUNT);
        Self(if shape.height() <= SMALL_SIDE { small } else { large })
    }

    pub fn get(self, index: usize) -> i16 {
        i16::from_le_bytes([self.0[2 * index], self.0[2 * index + 1]])
    }

    /// The row that begins at an index, as axis 0 (horizontal) or 1 (vertical) uses it.
    pub fn row(self, start: usize, axis: usize) -> [i16; UNITS] {
        let (bytes, _) = self.0[2 * start..][..2 * UNITS].as_chunks();
        let mut row = array::from_fn(|unit| i16::from_le_bytes(bytes[unit]));
        if axis == 1 {
            let (low, high) = row.split_at_mut(UNITS / 2);
            low.swap_with_slice(high);
        }
        row
    }
}
