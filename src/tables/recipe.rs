//! Which tables serve which space.
//!
//! Each space has a ladder of *quick* recipes, from one that builds in milliseconds to one that
//! takes seconds, and perhaps a *full* one that is kept on disk. Partitions were chosen by node
//! counts on seeded random boards.

use itertools::Itertools;

use super::{additive, merged};
use crate::puzzle::{Metric, Space};

/// What a set of tables is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Subject {
    pub space: Space,
    pub metric: Metric,
}

impl std::fmt::Display for Subject {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}-{}", self.space, self.metric.name())
    }
}

/// Everything that decides the contents of a set of tables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recipe {
    pub subject: Subject,
    /// Ways to divide the tiles into groups: the patterns to add up, or the classes of one merged
    /// table. Each gives the group of every tile by its home. The search takes their maximum.
    pub partitions: Vec<Vec<u8>>,
}

/// The group of the blank's home.
pub const NO_GROUP: u8 = u8::MAX;

impl Recipe {
    /// The most partitions of a recipe.
    pub const MAX_PARTITIONS: usize = 4;
    /// The most patterns of a partition.
    pub const MAX_PATTERNS: usize = 6;

    /// The quick recipes of a subject, weakest first.
    pub fn quick(subject: Subject) -> Vec<Self> {
        let Space { shape, home } = subject.space;
        let cut = |sizes: &[usize]| Self::cut(subject, sizes);
        let drawn = |drawings: &[&str]| Self::drawn(subject, drawings);
        let even = |largest| Self::even(subject, (shape.cells() - 1).div_ceil(largest));
        match (subject.metric, shape.cells()) {
            _ if shape.is_line() => vec![],
            (Metric::SingleTile, ..=9) => vec![even(8)],
            (Metric::SingleTile, 10) => vec![even(5), even(9)],
            (Metric::SingleTile, 12) => vec![even(6), cut(&[8, 3])],
            (Metric::SingleTile, 16) if shape.width() == 4 => match home {
                0 => vec![
                    drawn(&[".AAA BBAA BBCC BCCC"]),
                    drawn(&[".AAB AABB AABB CCCB"]),
                    drawn(&[".AAA AAAA BBBC BBBB"]),
                ],
                4 => vec![even(5), drawn(&["CCAA .CAA BBAA BBBB"]), drawn(&["AAAA .AAA BBBC BBBB"])],
                _ => vec![even(5), drawn(&["CCAA C.AA BBAA BBBB"]), drawn(&["AAAA A.AA BBBC BBBB"])],
            },
            (Metric::SingleTile, 14) => vec![even(5), even(7)],
            (Metric::SingleTile, ..=16) => vec![even(5), cut(&[7, 7, 1])],
            (Metric::SingleTile, 25) => vec![even(4), Self::sixes(subject, 1)],
            (Metric::SingleTile, ..=additive::MAX_CELLS) => vec![even(4), even(6)],
            (Metric::MultiTile, ..=9) => vec![Self::even(subject, shape.cells() - 1)],
            (Metric::MultiTile, ..=12) => vec![Self::even(subject, 3), Self::even(subject, 6)],
            (Metric::MultiTile, ..=merged::MAX_CELLS) => vec![Self::even(subject, 3), Self::even(subject, 4)],
            _ => vec![],
        }
    }

    /// The full recipe of a subject, unless its quick tables are all that it needs or can have.
    pub fn full(subject: Subject) -> Option<Self> {
        let Space { shape, home } = subject.space;
        let cut = |sizes: &[usize]| Self::cut(subject, sizes);
        let drawn = |drawings: &[&str]| Self::drawn(subject, drawings);
        Some(match (subject.metric, shape.width(), shape.cells()) {
            (_, 1, _) | (_, _, ..=12) => return None,
            (Metric::SingleTile, 4, 16) => match home {
                0 => drawn(&[".AAA AAAA BBBB BBBB"]),
                4 => drawn(&["AAAA .AAA BBBB BBBB", "AABB .ABB AABB AABB"]),
                _ => drawn(&["AAAA A.AA BBBB BBBB"]),
            },
            (Metric::SingleTile, _, ..=16) => cut(&[8, 7]),
            (Metric::SingleTile, _, 25) => Self::sixes(subject, 2),
            (Metric::SingleTile, _, ..=additive::MAX_CELLS) => cut(&[7, 7, 7, 3]),
            // Classes that are rows, with the transposed view's columns, beat compact ones by far.
            (Metric::MultiTile, 4, 16) => Self::drawn(subject, &[".AAA BBBB CCCC DEDE"]),
            (Metric::MultiTile, _, ..=merged::MAX_CELLS) => Self::even(subject, 5),
            _ => return None,
        })
    }

    /// Whether one of a subject's quick recipes is a single additive table of every tile.
    pub fn may_hold_whole_board(Subject { space, metric }: Subject) -> bool {
        metric == Metric::SingleTile && space.shape.cells() <= additive::MAX_PATTERN + 1
    }

    /// For 5x5, some partitions into four patterns of six. Patterns of seven take twenty times the
    /// memory, and save no more in nodes than they lose in cache misses.
    fn sixes(subject: Subject, partitions: usize) -> Self {
        let drawings = match subject.space.home {
            12 => ["AAABB AAABB DD.BB DDCCC DDCCC", "AAAAA BBADD BB.DD BBCDD CCCCC"],
            _ => [".ABBB AABBB AAACC DDDCC DDDCC", ".ABBB AABBB AAACC CCCCD DDDDD"],
        };
        Self::drawn(subject, &drawings[..partitions])
    }

    /// From pictures: a letter for each cell, with spaces between rows and a dot for the blank. If
    /// the blank's home is elsewhere, it changes places with the tile there.
    pub fn drawn(subject: Subject, drawings: &[&str]) -> Self {
        let group = |letter| if letter == b'.' { NO_GROUP } else { letter - b'A' };
        let read = |drawing: &&str| {
            let mut partition = drawing.bytes().filter(|&letter| letter != b' ').map(group).collect_vec();
            let dot = partition.iter().take_while(|&&group| group != NO_GROUP).count();
            partition.swap(dot, subject.space.home);
            partition
        };
        Self { subject, partitions: drawings.iter().map(read).collect() }
    }

    /// Groups of some sizes, cut from the bottom row upwards, which keeps them compact on a narrow
    /// board. The last may be short.
    fn cut(subject: Subject, sizes: &[usize]) -> Self {
        let Space { shape, home } = subject.space;
        let mut partition = vec![NO_GROUP; shape.cells()];
        let groups = (0..).zip(sizes).flat_map(|(group, &size)| std::iter::repeat_n(group, size));
        for (cell, group) in (0..shape.cells()).rev().filter(|&cell| cell != home).zip(groups) {
            partition[cell] = group;
        }
        Self { subject, partitions: vec![partition] }
    }

    /// A number of groups, as near to one size as can be.
    fn even(subject: Subject, groups: usize) -> Self {
        let tiles = subject.space.shape.cells() - 1;
        Self::cut(subject, &(0..groups).map(|group| (tiles + groups - 1 - group) / groups).collect_vec())
    }

    /// The groups of a partition, each as the set of its tiles' homes.
    pub fn groups(partition: &[u8]) -> impl Iterator<Item = u32> {
        let members =
            move |group| (0..).zip(partition).filter(|&(_, &of)| of == group).map(|(cell, _)| 1 << cell).sum();
        (0..NO_GROUP).map(members).take_while(|&tiles| tiles != 0)
    }

    /// Whether tables can be made to this recipe. One that comes from a file may be anything.
    pub fn is_sound(&self) -> bool {
        let Subject { space: Space { shape, home }, metric } = self.subject;
        let sound = |partition: &Vec<u8>| {
            let sizes = Self::groups(partition).map(|tiles| tiles.count_ones() as usize).collect_vec();
            let fits = match metric {
                Metric::SingleTile => {
                    sizes.len() <= Self::MAX_PATTERNS && sizes.iter().all(|&size| size <= additive::MAX_PATTERN)
                }
                // The ranking has an array with an item for each half of a sequence.
                Metric::MultiTile => (sizes.len() as u64).pow(shape.cells() as u32 / 2) <= 5_u64.pow(8),
            };
            fits && partition[home] == NO_GROUP && sizes.iter().sum::<usize>() == shape.cells() - 1
        };
        let max_cells = if metric == Metric::SingleTile { additive::MAX_CELLS } else { merged::MAX_CELLS };
        shape.cells() <= max_cells
            && (1..=Self::MAX_PARTITIONS).contains(&self.partitions.len())
            && self.partitions.iter().all(|partition| partition.len() == shape.cells() && sound(partition))
    }

    /// A rough count of the entries, for weighing a build against searching without it.
    pub fn entries(&self) -> u64 {
        let cells = self.subject.space.shape.cells() as u64;
        let arrangements = |items: u64, chosen: u32| (items + 1 - u64::from(chosen)..=items).product::<u64>();
        let count = |partition: &Vec<u8>| {
            let sizes = Self::groups(partition).map(u32::count_ones);
            match self.subject.metric {
                Metric::SingleTile => sizes.map(|size| 2 * arrangements(cells, size)).sum(),
                Metric::MultiTile => {
                    sizes.fold(arrangements(cells, cells as u32), |count, size| count / arrangements(size.into(), size))
                }
            }
        };
        self.partitions.iter().map(count).sum()
    }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;
    use crate::puzzle::{Shape, oracle};

    #[test]
    fn every_recipe_of_every_space_is_sound() {
        for (width, height, metric) in iproduct!(1..=6, 1..=13, [Metric::SingleTile, Metric::MultiTile]) {
            for home in 0..width * height {
                let subject = Subject { space: Space::of(&oracle::goal(Shape::of(width, height), home)), metric };
                for recipe in Recipe::quick(subject).into_iter().chain(Recipe::full(subject)) {
                    assert!(recipe.is_sound(), "{recipe:?}");
                }
            }
        }
    }
}
