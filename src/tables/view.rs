//! The ways in which a set's partitions apply to a goal.

use itertools::{Itertools, iproduct};

use super::{geometry::cells, partition::Partitioning};
use crate::puzzle::{Position, Space, Symmetry};

/// A partition, seen through a symmetry of the grid that takes the goal's blank to the partition's.
/// Each view gives a lower bound.
pub struct View {
    pub partition: usize,
    pub subsets: Vec<Subset>,
    /// The cell in the view of each real cell, and the other way round.
    images: Vec<u8>,
    reals: Vec<u8>,
}

/// A pattern or a class of a view.
#[derive(Clone, Copy)]
pub struct Subset {
    /// Its tiles' homes in the view.
    pub homes: u32,
    /// In the single-tile metric, its table within the set.
    pub table: usize,
}

impl View {
    /// The most views that a search with additive tables takes.
    pub const MAX_PER_SEARCH: usize = 4;

    /// The distinct views, in the order of the partitions.
    pub fn all(partitioning: &Partitioning) -> Vec<Self> {
        let Space { shape, home } = partitioning.space;
        let images = |symmetry: Symmetry| (0..shape.cells()).map(|cell| symmetry.cell(cell) as u8).collect_vec();
        let symmetries = Symmetry::all(shape).map(images).collect_vec();
        let patterns = partitioning.patterns();
        let fitting = iproduct!(partitioning.partitions.iter().enumerate(), &symmetries)
            .filter(|((_, partition), images)| usize::from(images[home]) == partition.home());
        let views = fitting.map(|((index, partition), images)| {
            let table = |pattern| patterns.iter().position(|&other| other == pattern).expect("each is listed");
            let subsets = partitioning
                .patterns_of(partition)
                .map(|pattern| Subset { homes: pattern.map, table: table(pattern) })
                .collect();
            let reals = (0..images.len() as u8).sorted_by_key(|&cell| images[usize::from(cell)]).collect();
            Self { partition: index, subsets, images: images.clone(), reals }
        });
        views.unique_by(|view| view.real_subsets().sorted().collect_vec()).collect()
    }

    /// Each subset's real homes.
    pub fn real_subsets(&self) -> impl Iterator<Item = u32> {
        self.subsets.iter().map(|subset| cells(subset.homes).map(|home| 1 << self.real(home)).sum())
    }

    pub fn image(&self, cell: usize) -> usize {
        self.images[cell].into()
    }

    pub fn real(&self, cell: usize) -> usize {
        self.reals[cell].into()
    }

    /// Whether the view's rows are the real columns.
    pub fn is_transposed(&self) -> bool {
        self.image(0).abs_diff(self.image(1)) > 1
    }

    /// The tile in each cell of the view, named by its home there.
    pub fn tiles(&self, position: &Position) -> Vec<u8> {
        self.reals.iter().map(|&cell| self.images[usize::from(position.tiles()[usize::from(cell)])]).collect()
    }
}
