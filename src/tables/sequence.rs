//! A small board as one word: its tiles in reading order, without the blank.
//!
//! Horizontal moves keep a sequence, so tables that are indexed by it need no look-up for them.

use bytemuck::Zeroable;

use crate::puzzle::Shape;

/// The most cells of a board that fits with all of its tiles told apart, and the bits that each then has.
pub const MAX_CELLS: usize = 16;
pub const TILE_BITS: u32 = 4;

/// The same number of bits for each tile, from the low end.
#[derive(Clone, Copy, Default, PartialEq, Eq, Zeroable)]
pub struct Sequence(pub u64);

impl Sequence {
    pub fn of(tiles: impl DoubleEndedIterator<Item = u8>, bits: u32) -> Self {
        Self(tiles.rfold(0, |packed, tile| packed << bits | u64::from(tile)))
    }

    /// The sequence after a slide.
    #[inline(always)]
    pub fn after(self, &Slide { tiles, others, turns }: &Slide) -> Self {
        let moved = |mask: u64, turn: u8| (self.0 & mask).rotate_left(turn.into());
        Self(self.0 & !(tiles | others) | moved(tiles, turns[0]) | moved(others, turns[1]))
    }
}

/// What a move of the blank along its row or column does to a sequence.
#[derive(Clone, Copy, Default)]
pub struct Slide {
    /// The tiles that slide up or down, as a mask. Each passes a row's worth of others.
    pub tiles: u64,
    /// The tiles that they pass, which go one place the other way.
    pub others: u64,
    /// How far each of the two kinds is rotated.
    turns: [u8; 2],
}

impl Slide {
    pub fn new(shape: Shape, from: usize, to: usize, bits: u32) -> Self {
        let width = shape.width();
        let places = if from < to { -(bits as i32) } else { bits as i32 };
        let turns = [places * (width as i32 - 1), -places].map(|turn| turn.rem_euclid(64) as u8);
        let mut slide = Self { tiles: 0, others: 0, turns };
        if from / width != to / width {
            for cell in (from.min(to)..=from.max(to)).filter(|&cell| cell != from) {
                let kind = if cell % width == from % width { &mut slide.tiles } else { &mut slide.others };
                *kind |= ((1 << bits) - 1) << (bits as usize * (cell - usize::from(cell > from)));
            }
        }
        slide
    }
}
