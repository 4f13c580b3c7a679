//! Cells whose tiles may stand in for each other.

use std::hash::Hash;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Board, Shape};

/// A division of a goal's cells into groups. A tile belongs to the group of its home.
///
/// Groups are numbered in the order of their first cells, so equal divisions compare equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Groups {
    shape: Shape,
    of_cell: Box<[u32]>,
    sizes: Box<[u32]>,
}

impl Groups {
    /// Takes a name for each cell, row by row. Cells of one name make a group.
    pub fn new<T: Hash + Eq>(shape: Shape, names: impl IntoIterator<Item = T>) -> Self {
        let mut numbers = FxHashMap::default();
        let mut sizes = Vec::new();
        let number = |name| {
            let group = *numbers.entry(name).or_insert_with(|| {
                sizes.push(0);
                sizes.len() - 1
            });
            sizes[group] += 1;
            group as u32
        };
        let of_cell: Box<_> = names.into_iter().map(number).collect();
        assert_eq!(of_cell.len(), shape.cells());
        Self { shape, of_cell, sizes: sizes.into() }
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    #[inline(always)]
    pub fn of(&self, cell: usize) -> usize {
        self.of_cell[cell] as usize
    }

    pub fn count(&self) -> usize {
        self.sizes.len()
    }

    /// The number of a group's cells.
    pub fn size(&self, group: usize) -> usize {
        self.sizes[group] as usize
    }

    /// The cells of one group.
    pub fn cells(&self, group: usize) -> impl Iterator<Item = usize> + Clone {
        self.of_cell.iter().positions(move |&other| other as usize == group)
    }

    /// The cells of every group.
    pub fn members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.count()];
        (0..self.shape.cells()).for_each(|cell| members[self.of(cell)].push(cell));
        members
    }

    /// The group that the other tiles move through, if one has a third of the cells: the tiles that
    /// do not matter to a stage of a solve, or a picture's sky.
    pub fn background(&self) -> Option<usize> {
        self.sizes.iter().position_max().filter(|&largest| 3 * self.size(largest) >= self.shape.cells())
    }

    /// Whether the cells of a cell's group all have its colour on a checkerboard.
    pub fn has_one_colour(&self, cell: usize) -> bool {
        self.cells(self.of(cell)).all(|other| self.shape.distance(cell, other).is_multiple_of(2))
    }
}

/// The groups that speed-solvers have names for. Each leaves the blank's cell a group of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Grouping {
    /// Each row is a group.
    Rows,
    /// The first row and column are one group, the second of what is left another, and so on.
    Fringe,
    /// As [`Self::Fringe`], with each row apart from its column.
    SplitFringe,
    /// Each diagonal that rises to the right is a group.
    Diagonals,
    /// Each colour of a checkerboard is a group.
    Checkerboard,
}

impl Grouping {
    pub(crate) const ALL: [Self; 5] =
        [Self::Rows, Self::Fringe, Self::SplitFringe, Self::Diagonals, Self::Checkerboard];

    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::Rows => "rows",
            Self::Fringe => "fringe",
            Self::SplitFringe => "split-fringe",
            Self::Diagonals => "diagonals",
            Self::Checkerboard => "checkerboard",
        }
    }

    /// The grouping of a name, in either case and with `_`, `-` or a space.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let name = name.replace(['_', ' '], "-");
        Self::ALL.into_iter().find(|grouping| grouping.name().eq_ignore_ascii_case(&name))
    }

    pub(super) fn groups(self, goal: &Board) -> Groups {
        let name = |(x, y): (usize, usize)| match self {
            Self::Rows => y,
            Self::Fringe => x.min(y),
            Self::SplitFringe => 2 * x.min(y) + usize::from(x < y),
            Self::Diagonals => x + y,
            Self::Checkerboard => (x + y) % 2,
        };
        let shape = goal.shape();
        Groups::new(shape, (0..shape.cells()).map(|cell| (cell != goal.blank()).then(|| name(shape.xy(cell)))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::puzzle::Layout;

    #[test]
    fn groupings_are_as_the_api_describes_them() {
        let goal = Layout::BlankLast.board(Shape::of(4, 3));
        let drawn = Grouping::ALL.map(|grouping| grouping.groups(&goal).of_cell.iter().join(""));
        assert_eq!(drawn, ["000011112223", "000001110123", "000012221345", "012312342345", "010110100102"]);
    }
}
