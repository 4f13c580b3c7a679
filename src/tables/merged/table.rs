//! One merged table, and how its entries are read.

use std::sync::Arc;

use super::{
    packing::{Packing, RowEntries},
    ranking::Ranking,
};
use crate::{platform::memory::Pages, tables::sequence::Sequence};

/// Which table this is, and where its entries lie.
#[derive(Clone)]
pub struct Merging {
    pub home: usize,
    /// The class of each tile, by its home.
    pub(super) classes: Vec<u8>,
    pub packing: Arc<Packing>,
    pub ranking: Arc<Ranking>,
}

impl Merging {
    pub fn bytes(&self) -> usize {
        (self.ranking.len() * self.packing.word_bytes).next_multiple_of(size_of::<u64>())
    }

    /// The bytes that have a bit for each row.
    pub fn row_set_bytes(&self) -> usize {
        self.packing.shape.height().div_ceil(8)
    }

    /// What a build needs beside the entries.
    pub fn working_bytes(&self) -> usize {
        (self.ranking.len() * self.row_set_bytes()).next_multiple_of(size_of::<u64>())
    }

    /// The sequence of a position, given the tile in each cell.
    pub fn sequence(&self, tiles: impl DoubleEndedIterator<Item = usize>) -> Sequence {
        let classes = tiles.filter(|&tile| tile != self.home).map(|tile| self.classes[tile]);
        Sequence::of(classes, self.packing.class_bits)
    }

    pub fn goal(&self) -> Sequence {
        self.sequence(0..self.packing.shape.cells())
    }
}

pub struct Table {
    pub merging: Merging,
    pub entries: Pages,
}

impl Table {
    pub fn row(&self, sequence: Sequence, row: u8) -> RowEntries {
        let Merging { packing, ranking, .. } = &self.merging;
        packing.read(packing.row_at(self.entries.bytes(), ranking.rank(sequence), row), row)
    }

    /// The distance of a position that has no parent, found by walking downhill.
    pub fn distance(&self, mut sequence: Sequence, blank: usize) -> u8 {
        let packing = &*self.merging.packing;
        let shape = packing.shape;
        let point = |cell| <[usize; 2]>::from(shape.xy(cell)).map(|along| along as u8);
        let goal = (self.merging.goal(), point(self.merging.home));
        let [mut x, mut y] = point(blank);
        for distance in 0..u8::MAX {
            if (sequence, [x, y]) == goal {
                return distance;
            }
            let here = self.row(sequence, y);
            let nearer = (here.code(x) + 1) % 3 + 1;
            if let Some(column) = (0..shape.width() as u8).find(|&column| here.code(column) == nearer) {
                x = column;
                continue;
            }
            let from = shape.cell(x.into(), y.into()) as u8;
            let mut moves = (0..shape.height() as u8).map(|row| (sequence.after(packing.slide(from, row)), row));
            let Some(next) = moves.find(|&(next, row)| self.row(next, row).code(x) == nearer) else { break };
            (sequence, y) = next;
        }
        self.entries.panic_as_corrupt("the table does not lead home")
    }
}
