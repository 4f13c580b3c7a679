//! What a set of tables holds, said briefly enough to head its file.

use itertools::Itertools;

use super::{View, additive, geometry::Geometry, sequence};
use crate::puzzle::{Metric, Shape, Space};

/// What a set of tables is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Subject {
    pub space: Space,
    pub metric: Metric,
}

impl Subject {
    /// The subject that displays as a name, if it is one that can have tables.
    pub fn named(name: &str) -> Option<Self> {
        let (shape, _, x, y, metric) = name.splitn(5, '-').collect_tuple()?;
        let (shape, x, y): (Shape, usize, usize) = (shape.parse().ok()?, x.parse().ok()?, y.parse().ok()?);
        let metric = [Metric::SingleTile, Metric::MultiTile].into_iter().find(|known| known.name() == metric)?;
        let is_small = shape.cells() <= additive::MAX_CELLS && x < shape.width() && y < shape.height();
        let subject = is_small.then(|| Self { space: Space { shape, home: shape.cell(x, y) }, metric })?;
        (subject.to_string() == name).then_some(subject)
    }
}

impl std::fmt::Display for Subject {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}-{}", self.space, self.metric.name())
    }
}

/// How single-tile tables hold their entries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Compact,
    /// See [`additive::signposts`].
    Signposts,
    /// Compact tables of patterns that belong to no one partition. See [`additive::dynamic`].
    Dynamic,
}

/// Everything that decides the contents of a set of tables.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Recipe {
    pub subject: Subject,
    pub form: Form,
    /// Ways to divide the tiles into groups: the patterns to add up, or the classes of one merged
    /// table. Each gives the group of every tile by its home. A search takes the maximum over
    /// their [`View`]s. In the dynamic form each has just one group, and leaves the other tiles [`UNUSED`].
    pub partitions: Vec<Vec<u8>>,
}

/// The group of the blank's home.
pub const NO_GROUP: u8 = u8::MAX;
/// The group of a tile that is in no pattern.
pub const UNUSED: u8 = u8::MAX - 1;

impl Recipe {
    /// The most partitions of a recipe.
    pub const MAX_PARTITIONS: usize = 32;
    /// The most views that a search takes.
    pub const MAX_VIEWS: usize = 4;
    /// The most patterns of a partition.
    pub const MAX_PATTERNS: usize = 8;

    /// The groups of a partition, each as the set of its tiles' homes.
    pub fn groups(partition: &[u8]) -> impl Iterator<Item = u32> {
        let members =
            move |group| (0..).zip(partition).filter(|&(_, &of)| of == group).map(|(cell, _)| 1 << cell).sum();
        (0..NO_GROUP).map(members).take_while(|&tiles| tiles != 0)
    }

    /// The home of a partition's blank.
    pub fn home(partition: &[u8]) -> usize {
        partition.iter().take_while(|&&group| group != NO_GROUP).count()
    }

    /// The patterns of a partition: each group, with the zone of the blank's home among its tiles.
    /// Partitions share the table of a pattern.
    pub fn patterns_of(&self, partition: &[u8]) -> impl Iterator<Item = (u32, u32)> {
        let (geometry, home) = (Geometry::new(self.subject.space.shape), Self::home(partition));
        Self::groups(partition).map(move |tiles| (tiles, geometry.block(tiles, home).zone))
    }

    /// The distinct patterns, in the order in which the partitions first name them.
    pub fn patterns(&self) -> Vec<(u32, u32)> {
        self.partitions.iter().flat_map(|partition| self.patterns_of(partition)).unique().collect()
    }

    /// Whether tables can be made to this recipe. One that comes from a file may be anything.
    pub fn is_sound(&self) -> bool {
        let Subject { space: Space { shape, home }, metric } = self.subject;
        if self.form == Form::Dynamic {
            return metric == Metric::SingleTile && self.has_sound_patterns();
        }
        let sound = |partition: &Vec<u8>| {
            let sizes = Self::groups(partition).map(|tiles| tiles.count_ones() as usize).collect_vec();
            let largest = sizes.iter().copied().max().unwrap_or(0);
            let fits = match (metric, self.form) {
                (Metric::SingleTile, Form::Compact) => {
                    sizes.len() <= Self::MAX_PATTERNS && largest <= additive::MAX_PATTERN
                }
                (Metric::SingleTile, Form::Signposts) => sizes.len() == 2 && largest == shape.cells() / 2,
                // The ranking has an array with an item for each half of a sequence.
                (Metric::MultiTile, Form::Compact) => {
                    (sizes.len() as u64).pow(shape.cells() as u32 / 2) <= 6_u64.pow(8)
                }
                _ => false,
            };
            fits && partition.contains(&NO_GROUP) && sizes.iter().sum::<usize>() == shape.cells() - 1
        };
        let has_both_axes = || !View::all(self).iter().map(View::is_transposed).all_equal();
        let is_small = metric == Metric::MultiTile || self.form == Form::Signposts;
        shape.cells() <= if is_small { sequence::MAX_CELLS } else { additive::MAX_CELLS }
            && self.partitions.len() <= Self::MAX_PARTITIONS
            && self.partitions.iter().all(|partition| partition.len() == shape.cells() && sound(partition))
            && self.partitions.first().is_some_and(|first| Self::home(first) == home)
            && (self.form == Form::Compact || has_both_axes())
    }

    fn has_sound_patterns(&self) -> bool {
        let shape = self.subject.space.shape;
        let size = |row: &Vec<u8>| {
            let count = |group| row.iter().filter(|&&own| own == group).count();
            let is_whole =
                row.len() == shape.cells() && count(NO_GROUP) == 1 && count(0) + count(UNUSED) + 1 == row.len();
            is_whole.then(|| count(0))
        };
        let size = self.partitions.iter().map(size).all_equal_value().ok().flatten();
        size.is_some_and(|size| additive::dynamic::DynamicIndex::suits(shape, size))
            && self.partitions.len() <= additive::dynamic::MAX_TABLES
    }

    /// A short name that tells the recipes of a subject apart, such as `8-7-signposts` or `6-6-6-6x7-compact`.
    pub fn label(&self) -> String {
        let sizes = Self::groups(&self.partitions[0]).map(u32::count_ones).sorted().rev().join("-");
        let partitions = if self.partitions.len() > 1 { format!("x{}", self.partitions.len()) } else { String::new() };
        let form = match self.form {
            Form::Compact => "compact",
            Form::Signposts => "signposts",
            Form::Dynamic => "dynamic",
        };
        format!("{sizes}{partitions}-{form}")
    }

    /// A rough count of the entries, for weighing a build against searching without it.
    pub fn entry_count(&self) -> u64 {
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
