//! Tables for the multi-tile metric, over the whole board with tiles merged into a few classes.
//!
//! One move can shift tiles of several patterns, so additive tables do not hold in this metric.
//! Telling fewer tiles apart does: every solution also solves the merged board.
//!
//! A board is a [`Sequence`](super::sequence::Sequence) of classes, read row by row without the blank, and the
//! blank's cell. Horizontal moves keep the sequence. A table has a word for each sequence, of 32 bits for up to 16
//! cells and of 64 for more. It has two bits for each cell of the blank: the distance modulo 3, plus one. A move
//! changes the distance by one at most, so that is enough for whoever knows the parent's.

mod build;
mod packing;
mod ranking;
mod table;
#[cfg(test)]
mod tests;

use std::{
    collections::hash_map::Entry,
    io, iter,
    sync::{Arc, OnceLock},
};

use itertools::Itertools;
pub use packing::{LOW_BITS, Limit, Packing, RowEntries};
use ranking::Ranking;
use rustc_hash::FxHashMap;
use table::{Merging, Table};

use super::{
    kind::{Contents, Costs, EntryCosts, EntrySource, Kind, Sizes},
    partition::{Partition, Partitioning, permutations},
    schedule::Schedule,
    subject::Subject,
    view::View,
};
use crate::{platform::memory::Pages, puzzle::Metric};

/// The seconds that building takes for each entry.
const BUILD_SECONDS: f64 = 30e-9;

/// Each partition gives the classes of one table.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MergedRecipe(pub Partitioning);

impl MergedRecipe {
    fn most_classes(&self) -> usize {
        self.0.partitions.iter().map(|classes| classes.sizes().count()).max().unwrap_or(1)
    }

    /// Those whose classes are of the same sizes share their ranking.
    fn mergings(&self) -> io::Result<Vec<Merging>> {
        let packing = Arc::new(Packing::new(self.0.space.shape, self.most_classes()));
        let mut rankings = FxHashMap::default();
        let merging = |classes: &Partition| {
            let ranking = match rankings.entry(classes.sizes().collect_vec()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let ranking = Ranking::new(new.key(), packing.class_bits)?;
                    new.insert(Arc::new(ranking))
                }
            };
            let ranking = ranking.clone();
            Ok(Merging { home: classes.home(), classes: classes.0.clone(), packing: packing.clone(), ranking })
        };
        self.0.partitions.iter().map(merging).collect()
    }
}

/// The memory that some tables need to find their entries.
fn index_bytes<'a>(mergings: impl Iterator<Item = &'a Merging>) -> usize {
    let rankings = mergings.map(|merging| &merging.ranking).unique_by(|ranking| Arc::as_ptr(ranking));
    size_of::<Packing>() + rankings.map(|ranking| ranking.bytes()).sum::<usize>()
}

impl Kind for MergedRecipe {
    fn subject(&self) -> Subject {
        Subject::new(self.0.space, Metric::MultiTile)
    }

    fn label(&self) -> String {
        self.0.label("compact")
    }

    fn is_sound(&self) -> bool {
        let can_be_ranked = |classes: &Partition| Ranking::suits(&classes.sizes().collect_vec());
        self.0.is_complete()
            && Packing::suits(self.0.space.shape, self.most_classes())
            && self.0.partitions.iter().all(can_be_ranked)
    }

    fn costs(&self) -> Costs {
        // The blank is one more kind of tile.
        let boards = |classes: &Partition| permutations(classes.sizes().chain([1]).collect_vec().into_iter());
        let shape = self.0.space.shape;
        let bytes = Packing::word_bytes(shape) as f64 / shape.cells() as f64;
        let entry = EntryCosts { relative_speed: 1.0, build_seconds: BUILD_SECONDS, bytes };
        entry.times(self.0.partitions.iter().map(boards).sum())
    }

    fn sizes(&self) -> io::Result<Sizes> {
        let mergings = self.mergings()?;
        let bytes = mergings.iter().map(|merging| (merging.bytes(), merging.working_bytes()));
        Ok(Sizes::of(bytes, index_bytes(mergings.iter())))
    }
}

pub struct MergedSet {
    pub recipe: MergedRecipe,
    /// One for each partition.
    pub tables: Vec<Table>,
    pub views: Vec<View>,
    checksum: OnceLock<u64>,
}

impl MergedSet {
    pub(super) async fn build(recipe: MergedRecipe, schedule: &dyn Schedule) -> io::Result<Self> {
        let mergings = recipe.mergings()?;
        let mut tables = Vec::new();
        for (merging, stage) in iter::zip(&mergings, schedule.stages(mergings.iter().map(Merging::bytes))) {
            tables.push(Table { merging: merging.clone(), entries: build::build(merging, &stage).await? });
        }
        Ok(Self::new(recipe, tables))
    }

    pub(super) fn read(recipe: MergedRecipe, source: EntrySource<'_>) -> io::Result<Self> {
        let read = |merging: Merging| source(merging.bytes()).map(|entries| Table { merging, entries });
        let tables = recipe.mergings()?.into_iter().map(read).try_collect()?;
        Ok(Self::new(recipe, tables))
    }

    fn new(recipe: MergedRecipe, tables: Vec<Table>) -> Self {
        Self { views: View::all(&recipe.0), recipe, tables, checksum: OnceLock::new() }
    }
}

impl Contents for MergedSet {
    fn table(&self, number: usize) -> Option<&Pages> {
        Some(&self.tables.get(number)?.entries)
    }

    fn index_bytes(&self) -> usize {
        index_bytes(self.tables.iter().map(|table| &table.merging))
    }

    fn checksum(&self) -> &OnceLock<u64> {
        &self.checksum
    }
}
