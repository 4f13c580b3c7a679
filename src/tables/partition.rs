//! Ways to divide a space's tiles into subsets: the *patterns* whose tables add up, or the *classes* of one table.

use itertools::{Itertools, iproduct};

use super::geometry::{Geometry, Occupancy};
use crate::puzzle::Space;

/// What a partition has in the cell of the blank's home.
pub const BLANK: u8 = u8::MAX;
/// What it has for a tile that is in no subset.
pub const UNUSED: u8 = u8::MAX - 1;

/// The number of each tile's subset, by the tile's home.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Partition(pub Vec<u8>);

impl Partition {
    /// Each subset, as the set of its tiles' homes.
    pub fn subsets(&self) -> impl Iterator<Item = u32> {
        let members = |subset| (0..).zip(&self.0).filter(|&(_, &of)| of == subset).map(|(cell, _)| 1 << cell).sum();
        (0..BLANK).map(members).take_while(|&tiles| tiles != 0)
    }

    /// The number of tiles in each subset.
    pub fn sizes(&self) -> impl Iterator<Item = usize> {
        self.subsets().map(|tiles| tiles.count_ones() as usize)
    }

    pub fn home(&self) -> usize {
        self.0.iter().take_while(|&&subset| subset != BLANK).count()
    }
}

/// The partitions of one set of tables. A search takes the maximum over their [`View`](super::View)s.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Partitioning {
    pub space: Space,
    pub partitions: Vec<Partition>,
}

impl Partitioning {
    /// The most partitions that a search has views of.
    const MAX_PARTITIONS: usize = 32;

    /// From pictures: a letter for each cell, with spaces between rows and a dot for the blank. A dot
    /// in the first cell changes places with the tile at the space's home. Any other stays, and the
    /// partition serves through a reflection.
    pub fn drawn(space: Space, drawings: &[&str]) -> Self {
        let read = |drawing: &&str| {
            let mut partition = read_drawing(drawing);
            if partition.0[0] == BLANK {
                partition.0.swap(0, space.home);
            }
            partition
        };
        Self { space, partitions: drawings.iter().map(read).collect() }
    }

    /// From pictures of single patterns: an `A` for each tile, a dot for one home of the blank, and a dash elsewhere.
    pub fn of_patterns(space: Space, drawings: &[&str]) -> Self {
        Self { space, partitions: drawings.iter().copied().map(read_drawing).collect() }
    }

    /// Subsets of some sizes, cut from the bottom row upwards, which keeps each together on a narrow
    /// board. The last may be short.
    pub fn cut(space: Space, sizes: &[usize]) -> Self {
        let mut partition = vec![BLANK; space.shape.cells()];
        let subsets = (0..).zip(sizes).flat_map(|(subset, &size)| std::iter::repeat_n(subset, size));
        for (cell, subset) in (0..space.shape.cells()).rev().filter(|&cell| cell != space.home).zip(subsets) {
            partition[cell] = subset;
        }
        Self { space, partitions: vec![Partition(partition)] }
    }

    /// A number of subsets, as near to one size as can be.
    pub fn even(space: Space, subsets: usize) -> Self {
        let tiles = space.shape.cells() - 1;
        Self::cut(space, &(0..subsets).map(|subset| (tiles + subsets - 1 - subset) / subsets).collect_vec())
    }

    /// From small pictures with a letter for each cell, which are repeated until they cover the board. Each gives one
    /// partition as it is drawn and one transposed, unless that has a single subset.
    pub fn tiled(space: Space, pictures: &[&str]) -> Self {
        let shape = space.shape;
        let partition = |(picture, is_transposed): (&&str, bool)| {
            let rows = picture.split(' ').map(str::as_bytes).collect_vec();
            let letter_at = |(x, y): (usize, usize)| rows[y % rows.len()][x % rows[0].len()];
            let swapped = |(x, y)| (y, x);
            // On a square it is the goal that is transposed, so that one table may serve both ways.
            let (home, is_transposed) = if is_transposed && shape.width() == shape.height() {
                (shape.cell(shape.xy(space.home).1, shape.xy(space.home).0), false)
            } else {
                (space.home, is_transposed)
            };
            let point = |cell| if is_transposed { swapped(shape.xy(cell)) } else { shape.xy(cell) };
            let letter = |cell| (cell != home).then(|| letter_at(point(cell)));
            let letters = (0..shape.cells()).filter_map(letter).unique().collect_vec();
            let subset = |letter| letters.iter().take_while(|&&other| other != letter).count() as u8;
            Partition((0..shape.cells()).map(|cell| letter(cell).map_or(BLANK, subset)).collect())
        };
        let partitions = iproduct!(pictures, [false, true]).map(partition).unique();
        Self { space, partitions: partitions.filter(|partition| partition.sizes().count() > 1).collect() }
    }

    /// Whether each partition has the blank and puts every tile in a subset, and the first has the space's home.
    pub fn is_complete(&self) -> bool {
        let cells = self.space.shape.cells();
        let is_complete = |partition: &Partition| {
            partition.0.len() == cells && partition.home() < cells && partition.sizes().sum::<usize>() == cells - 1
        };
        self.partitions.len() <= Self::MAX_PARTITIONS
            && self.partitions.iter().all(is_complete)
            && self.partitions.first().is_some_and(|first| first.home() == self.space.home)
    }

    /// The patterns of a partition: each subset, with the zone of the blank's home among its tiles.
    /// Partitions share the table of a pattern.
    pub fn patterns_of(&self, partition: &Partition) -> impl Iterator<Item = Occupancy> {
        let geometry = Geometry::new(self.space.shape);
        partition.subsets().map(move |tiles| geometry.block(tiles, partition.home()))
    }

    /// The distinct patterns, in the order in which the partitions first name them.
    pub fn patterns(&self) -> Vec<Occupancy> {
        self.partitions.iter().flat_map(|partition| self.patterns_of(partition)).unique().collect()
    }

    /// The sizes of the first partition's subsets, the number of partitions if there are several, and a kind's name.
    pub fn label(&self, kind: &str) -> String {
        let sizes = self.partitions[0].sizes().sorted().rev().join("-");
        match self.partitions.len() {
            1 => format!("{sizes}-{kind}"),
            count => format!("{sizes}x{count}-{kind}"),
        }
    }
}

fn read_drawing(drawing: &str) -> Partition {
    let subset = |letter| match letter {
        b' ' => None,
        b'.' => Some(BLANK),
        b'-' => Some(UNUSED),
        _ => Some(letter - b'A'),
    };
    Partition(drawing.bytes().filter_map(subset).collect())
}

/// The ways to put so many distinct tiles on some cells.
pub fn arrangements(cells: usize, tiles: usize) -> f64 {
    (cells + 1 - tiles..=cells).map(|factor| factor as f64).product()
}

/// The orders of some tiles, given how many there are of each kind. Tiles of one kind are not told apart.
pub fn permutations(counts: impl Iterator<Item = usize> + Clone) -> f64 {
    let orders = |tiles| arrangements(tiles, tiles);
    orders(counts.clone().sum()) / counts.map(orders).product::<f64>()
}
