//! One merged table, and how its entries are read.

use std::{io, sync::Arc};

use super::ranking::Ranking;
use crate::{
    platform::memory::Pages,
    puzzle::{Shape, Space},
    tables::sequence::{Sequence, Slide},
};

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
    pub ranking: Arc<Ranking>,
}

impl Merging {
    pub fn new(space: Space, classes: &[u8]) -> io::Result<Self> {
        let tiles = classes.iter().enumerate().filter(|&(cell, _)| cell != space.home);
        Ok(Self { space, classes: classes.into(), ranking: Arc::new(Ranking::new(tiles.map(|(_, &class)| class))?) })
    }

    pub fn bytes(&self) -> usize {
        self.ranking.len().next_multiple_of(2) * 4
    }

    /// What a build needs beside the entries.
    pub fn working_bytes(&self) -> usize {
        self.ranking.len().next_multiple_of(8)
    }

    pub fn index_bytes(&self) -> usize {
        self.ranking.bytes()
    }

    /// The sequence of a position, given the tile in each cell.
    pub fn sequence(&self, tiles: impl DoubleEndedIterator<Item = usize>) -> Sequence {
        Sequence::of(tiles.filter(|&tile| tile != self.space.home).map(|tile| self.classes[tile]))
    }
}

/// The entries of a sequence.
#[derive(Clone, Copy, Default)]
pub struct PackedEntries(u32);

impl From<&[u8; 4]> for PackedEntries {
    #[inline(always)]
    fn from(bytes: &[u8; 4]) -> Self {
        Self(u32::from_le_bytes(*bytes))
    }
}

impl PackedEntries {
    #[inline(always)]
    fn code(self, blank: u8) -> u8 {
        self.0.wrapping_shr(2 * u32::from(blank)) as u8 % 4
    }

    /// The distance with the blank in a cell, one move from a position at distance `parent`.
    #[inline(always)]
    pub fn distance(self, blank: u8, parent: u8) -> u8 {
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
        DISTANCES[usize::from(parent)][usize::from(self.code(blank))]
    }
}

pub struct Table {
    pub merging: Merging,
    pub entries: Pages,
}

impl Table {
    /// Where a sequence's [`PackedEntries`] lies.
    #[inline(always)]
    pub fn entry(&self, sequence: Sequence) -> &[u8; 4] {
        &self.entries.bytes().as_chunks().0[self.merging.ranking.rank(sequence)]
    }

    /// The distance of a position that has no parent, found by walking downhill.
    pub fn distance(&self, mut sequence: Sequence, mut blank: usize) -> u8 {
        let Space { shape, home } = self.merging.space;
        let code = |sequence, blank: usize| PackedEntries::from(self.entry(sequence)).code(blank as u8);
        let goal = (self.merging.sequence(0..shape.cells()), home);
        for distance in 0..u8::MAX {
            if (sequence, blank) == goal {
                return distance;
            }
            let nearer = (code(sequence, blank) + 1) % 3 + 1;
            let cells = line(shape, blank, false).chain(line(shape, blank, true));
            let mut moves = cells.map(|to| (sequence.after(&Slide::new(shape, blank, to)), to));
            let Some(next) = moves.find(|&(next, to)| code(next, to) == nearer) else { break };
            (sequence, blank) = next;
        }
        self.entries.panic_as_corrupt("the table does not lead home")
    }
}
