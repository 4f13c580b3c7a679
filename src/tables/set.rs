//! A set of tables: all that a recipe calls for, ready to search with.

use std::{io, sync::Arc};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Automaton, Pages, Recipe, additive, merged};
use crate::puzzle::{Metric, Space};

/// How far a build has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    /// The share that is done, from 0 to 1.
    Working(f64),
    Done,
}

/// One table of a set, before it has entries.
#[derive(Clone)]
pub(super) enum Part {
    Additive(additive::Pattern),
    Merged(merged::Merging),
}

impl Part {
    /// The distinct tables of a recipe, in the order in which its partitions first name them.
    pub fn all(recipe: &Recipe) -> Vec<Self> {
        let (space, partitions) = (recipe.subject.space, recipe.partitions.iter());
        if recipe.subject.metric == Metric::MultiTile {
            return partitions.map(|classes| Self::Merged(merged::Merging::new(space, classes))).collect();
        }
        let mut zones = FxHashMap::default();
        let patterns = partitions.flat_map(|partition| Recipe::groups(partition)).unique().map(|tiles| {
            let size = tiles.count_ones() as usize;
            let zones = zones.entry(size).or_insert_with(|| Arc::new(additive::Zones::new(space.shape, size)));
            Self::Additive(additive::Pattern::new(space, tiles, zones.clone()))
        });
        patterns.collect()
    }

    /// The size of the entries.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Additive(pattern) => pattern.bytes(),
            Self::Merged(merging) => merging.bytes(),
        }
    }
}

pub struct TableSet {
    pub recipe: Recipe,
    /// In the single-tile metric, a table for each distinct pattern.
    pub additive: Vec<additive::Table>,
    /// In the multi-tile metric, a table for each partition.
    pub merged: Vec<merged::Table>,
    pub automaton: Arc<Automaton>,
}

impl TableSet {
    pub(super) fn new(recipe: Recipe, parts: impl IntoIterator<Item = (Part, Pages)>) -> Self {
        // Finding redundant paths takes time that only large tables' searches repay.
        let depth = match (recipe.subject.metric, recipe.subject.space.shape.cells(), recipe.entries()) {
            (Metric::MultiTile, _, _) | (_, _, ..10_000_000) => Automaton::LOSSLESS,
            (_, _, 1_100_000_000..) => 14,
            (_, ..=16, _) => 10,
            _ => 8,
        };
        let automaton = Arc::new(Automaton::new(recipe.subject.space.shape, depth));
        let mut set = Self { recipe, additive: Vec::new(), merged: Vec::new(), automaton };
        for (part, entries) in parts {
            match part {
                Part::Additive(pattern) => set.additive.push(additive::Table { pattern, entries }),
                Part::Merged(merging) => set.merged.push(merged::Table { merging, entries }),
            }
        }
        set
    }

    /// The entries of each table, in order.
    pub fn entries(&self) -> impl Iterator<Item = &[u8]> {
        let additive = self.additive.iter().map(|table| table.entries.bytes());
        additive.chain(self.merged.iter().map(|table| table.entries.bytes()))
    }

    /// The memory that the set holds.
    pub fn bytes(&self) -> usize {
        let zones = self.additive.iter().map(|table| &table.pattern.zones).unique_by(|&zones| Arc::as_ptr(zones));
        let indexes =
            zones.map(|zones| zones.bytes()).chain(self.merged.iter().map(|table| table.merging.index_bytes()));
        self.entries().map(<[u8]>::len).chain(indexes).sum::<usize>() + self.automaton.bytes()
    }

    /// The ways to look at a position that leave the tables valid: as it is and, if the space has
    /// one, through a reflection that keeps the blank's home. Each gives the image of every cell.
    pub fn mirrors(&self) -> Vec<Vec<u8>> {
        let Space { shape, home } = self.recipe.subject.space;
        let (right, bottom) = (shape.width() - 1, shape.height() - 1);
        let image = |map: &dyn Fn(usize, usize) -> usize| {
            (0..shape.cells()).map(|cell| shape.xy(cell)).map(|(x, y)| map(x, y) as u8).collect_vec()
        };
        let reflections = [
            (right == bottom).then(|| image(&|x, y| shape.cell(y, x))),
            Some(image(&|x, y| shape.cell(right - x, y))),
            Some(image(&|x, y| shape.cell(x, bottom - y))),
        ];
        let valid = reflections.into_iter().flatten().find(|image| usize::from(image[home]) == home);
        [image(&|x, y| shape.cell(x, y))].into_iter().chain(valid).collect()
    }
}

enum PartBuilder {
    Additive(Box<additive::Builder>),
    Merged(Box<merged::Builder>),
}

/// Builds a set, one table after another.
pub struct SetBuilder {
    recipe: Recipe,
    parts: Vec<Part>,
    built: Vec<Pages>,
    current: Option<PartBuilder>,
}

impl SetBuilder {
    pub fn new(recipe: Recipe) -> Self {
        Self { parts: Part::all(&recipe), recipe, built: Vec::new(), current: None }
    }

    /// The most memory that entries take during the build. The table in hand needs twice its size.
    pub fn peak_bytes(&self) -> usize {
        let sizes = self.parts.iter().map(Part::bytes);
        sizes.clone().sum::<usize>() + sizes.max().unwrap_or(0)
    }

    /// Does a fraction of a millisecond of work, or with `parallel` much more on rayon's threads.
    pub fn step(&mut self, parallel: bool) -> io::Result<Stage> {
        let Some(part) = self.parts.get(self.built.len()) else { return Ok(Stage::Done) };
        let mut builder = match (self.current.take(), part) {
            (Some(builder), _) => builder,
            (None, Part::Additive(pattern)) => PartBuilder::Additive(additive::Builder::new(pattern.clone())?.into()),
            (None, Part::Merged(merging)) => PartBuilder::Merged(merged::Builder::new(merging.clone())?.into()),
        };
        let stage = match &mut builder {
            PartBuilder::Additive(builder) => builder.step(parallel),
            PartBuilder::Merged(builder) => builder.step(parallel),
        };
        let mut in_hand = 0.0;
        match (stage, builder) {
            (Stage::Working(share), builder) => (in_hand, self.current) = (share * part.bytes() as f64, Some(builder)),
            (Stage::Done, PartBuilder::Additive(builder)) => self.built.push(builder.finish()),
            (Stage::Done, PartBuilder::Merged(builder)) => self.built.push(builder.finish()),
        }
        let bytes = |parts: &[Part]| parts.iter().map(Part::bytes).sum::<usize>() as f64;
        Ok(Stage::Working((bytes(&self.parts[..self.built.len()]) + in_hand) / bytes(&self.parts)))
    }

    /// The set, once [`Self::step`] has returned [`Stage::Done`].
    pub fn finish(self) -> TableSet {
        assert_eq!(self.built.len(), self.parts.len(), "the build is not done");
        TableSet::new(self.recipe, self.parts.into_iter().zip(self.built))
    }

    /// Builds the whole set on rayon's threads, reporting the share that is done.
    pub fn run(mut self, mut report: impl FnMut(f64)) -> io::Result<TableSet> {
        while let Stage::Working(share) = self.step(true)? {
            report(share);
        }
        Ok(self.finish())
    }
}
