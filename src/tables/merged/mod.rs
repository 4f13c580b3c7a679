//! Tables for the multi-tile metric, over the whole board with tiles merged into a few classes.
//!
//! One move can shift tiles of several patterns, so additive tables do not hold in this metric.
//! Telling fewer tiles apart does: every solution also solves the merged board.
//!
//! A board is a [`Sequence`] of classes, read row by row without the blank, and the blank's cell.
//! Horizontal moves keep the sequence. A table has a 32-bit word for each sequence, with two bits
//! for each cell of the blank: the distance modulo 3, plus one. A move changes the distance by one
//! at most, so that is enough for whoever knows the parent's.

mod build;
mod ranking;

use std::sync::Arc;

pub use build::Builder;
pub use ranking::Ranking;

use super::Pages;
use crate::puzzle::{Shape, Space};

/// The most cells of a shape that has merged tables.
pub const MAX_CELLS: usize = 16;

/// The class of each tile in reading order, four bits each, from the low end.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Sequence(u64);

impl Sequence {
    pub fn of(classes: impl DoubleEndedIterator<Item = u8>) -> Self {
        Self(classes.rfold(0, |packed, class| packed << 4 | u64::from(class)))
    }

    /// The sequence after a slide.
    #[inline(always)]
    pub fn after(self, slide: &Slide) -> Self {
        let [near, far] = slide.tiles.map(|mask| self.0 & mask);
        let [back, forth] = slide.others.map(|mask| self.0 & mask);
        Self(self.0 & slide.still | near << slide.jump | far >> slide.jump | back >> 4 | forth << 4)
    }
}

/// What a move of the blank along its row or column does to a sequence, as masks of its classes.
#[derive(Clone, Copy, Default)]
pub struct Slide {
    still: u64,
    /// The tiles that slide down, and up. Each passes a row's worth of others.
    tiles: [u64; 2],
    /// The tiles that they pass, which come one place earlier, or later.
    others: [u64; 2],
    jump: u32,
}

impl Slide {
    pub fn new(shape: Shape, from: usize, to: usize) -> Self {
        let width = shape.width();
        let mut slide = Self { still: u64::MAX, jump: 4 * (width as u32 - 1), ..Self::default() };
        if from / width != to / width {
            let upwards = usize::from(from < to);
            for cell in (from.min(to)..=from.max(to)).filter(|&cell| cell != from) {
                let mask = 15 << (4 * (cell - usize::from(cell > from)));
                let kind = if cell % width == from % width { &mut slide.tiles } else { &mut slide.others };
                kind[upwards] |= mask;
                slide.still &= !mask;
            }
        }
        slide
    }
}

/// The other cells of a cell's row, or of its column.
pub fn line(shape: Shape, cell: usize, vertical: bool) -> impl Iterator<Item = usize> {
    let (x, y) = shape.xy(cell);
    let cells = 0..if vertical { shape.height() } else { shape.width() };
    cells
        .map(move |at| if vertical { shape.cell(x, at) } else { shape.cell(at, y) })
        .filter(move |&other| other != cell)
}

/// Which table this is, and where its entries lie.
#[derive(Clone)]
pub struct Merging {
    pub space: Space,
    /// The class of each tile, by its home.
    classes: Vec<u8>,
    ranking: Arc<Ranking>,
}

impl Merging {
    pub fn new(space: Space, classes: &[u8]) -> Self {
        let tiles = classes.iter().enumerate().filter(|&(cell, _)| cell != space.home);
        Self { space, classes: classes.into(), ranking: Arc::new(Ranking::new(tiles.map(|(_, &class)| class))) }
    }

    pub fn bytes(&self) -> usize {
        self.ranking.len().next_multiple_of(2) * 4
    }

    pub fn index_bytes(&self) -> usize {
        self.ranking.bytes()
    }

    /// The sequence of a position, given the tile in each cell.
    pub fn sequence(&self, tiles: impl DoubleEndedIterator<Item = usize>) -> Sequence {
        Sequence::of(tiles.filter(|&tile| tile != self.space.home).map(|tile| self.classes[tile]))
    }
}

pub struct Table {
    pub merging: Merging,
    pub entries: Pages,
}

impl Table {
    /// The byte that holds an entry.
    #[inline(always)]
    pub fn entry(&self, sequence: Sequence, blank: usize) -> &u8 {
        &self.entries.bytes()[self.merging.ranking.rank(sequence) * 4 + blank / 4]
    }

    /// The distance that an entry's byte stands for, one move from a position at distance `parent`.
    #[inline(always)]
    pub fn decode(entry: u8, blank: usize, parent: u8) -> u8 {
        let code = entry >> (blank % 4 * 2) & 3;
        (parent + (code + 3 - parent % 3) % 3).wrapping_sub(1)
    }

    /// The distance of a position that has no parent, found by walking downhill.
    pub fn distance(&self, mut sequence: Sequence, mut blank: usize) -> u8 {
        let Space { shape, home } = self.merging.space;
        let code = |sequence, blank: usize| self.entry(sequence, blank) >> (blank % 4 * 2) & 3;
        let goal = (self.merging.sequence(0..shape.cells()), home);
        for distance in 0..u8::MAX {
            if (sequence, blank) == goal {
                return distance;
            }
            let nearer = (code(sequence, blank) + 1) % 3 + 1;
            let cells = line(shape, blank, false).chain(line(shape, blank, true));
            let mut moves = cells.map(|to| (sequence.after(&Slide::new(shape, blank, to)), to));
            (sequence, blank) = moves.find(|&(next, to)| code(next, to) == nearer).expect("the table leads home");
        }
        panic!("the table has a cycle")
    }
}
