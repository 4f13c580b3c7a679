//! A small board as one word: its tiles in reading order, without the blank.
//!
//! Horizontal moves keep a sequence, so tables that are indexed by it need no look-up for them.

use crate::puzzle::Shape;

/// The most cells of a board that fits.
pub const MAX_CELLS: usize = 16;

/// Four bits for each tile, from the low end.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Sequence(pub u64);

impl Sequence {
    pub fn of(tiles: impl DoubleEndedIterator<Item = u8>) -> Self {
        Self(tiles.rfold(0, |packed, tile| packed << 4 | u64::from(tile)))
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
    pub fn new(shape: Shape, from: usize, to: usize) -> Self {
        let width = shape.width();
        let places = if from < to { -4 } else { 4 };
        let turns = [places * (width as i32 - 1), -places].map(|bits| bits.rem_euclid(64) as u8);
        let mut slide = Self { tiles: 0, others: 0, turns };
        if from / width != to / width {
            for cell in (from.min(to)..=from.max(to)).filter(|&cell| cell != from) {
                let kind = if cell % width == from % width { &mut slide.tiles } else { &mut slide.others };
                *kind |= 15 << (4 * (cell - usize::from(cell > from)));
            }
        }
        slide
    }
}
