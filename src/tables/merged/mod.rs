//! Tables for the multi-tile metric, over the whole board with tiles merged into a few classes.
//!
//! One move can shift tiles of several patterns, so additive tables do not hold in this metric.
//! Telling fewer tiles apart does: every solution also solves the merged board.
//!
//! A board is a [`Sequence`](sequence::Sequence) of classes, read row by row without the blank, and the blank's cell.
//! Horizontal moves keep the sequence. A table has a 32-bit word for each sequence, with two bits
//! for each cell of the blank: the distance modulo 3, plus one. A move changes the distance by one
//! at most, so that is enough for whoever knows the parent's.

mod build;
mod ranking;
mod table;

use std::{io, iter, sync::OnceLock};

use itertools::Itertools;
use table::{Merging, Table};
pub use table::{PackedEntries, line};

use super::{
    kind::{Contents, Costs, EntryCosts, EntrySource, Kind, Sizes},
    partition::{Partition, Partitioning, arrangements},
    schedule::Schedule,
    sequence,
    subject::Subject,
    view::View,
};
use crate::{
    platform::memory::Pages,
    puzzle::{Metric, Space},
};

const ENTRY: EntryCosts = EntryCosts { relative_speed: 1.0, build_seconds: 30e-9, bytes: 0.25 };
/// The ranking has an array with an item for each half of a sequence. This allows six classes on 4x4.
const MAX_HALF_SEQUENCES: u64 = 6_u64.pow(8);

/// Each partition gives the classes of one table.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MergedRecipe(pub Partitioning);

impl MergedRecipe {
    fn mergings(&self) -> io::Result<Vec<Merging>> {
        let shape = self.0.space.shape;
        self.0
            .partitions
            .iter()
            .map(|classes| Merging::new(Space { shape, home: classes.home() }, &classes.0))
            .collect()
    }
}

impl Kind for MergedRecipe {
    fn subject(&self) -> Subject {
        Subject::new(self.0.space, Metric::MultiTile)
    }

    fn label(&self) -> String {
        self.0.label("compact")
    }

    fn is_sound(&self) -> bool {
        let cells = self.0.space.shape.cells();
        let can_be_ranked =
            |classes: &Partition| (classes.sizes().count() as u64).pow(cells as u32 / 2) <= MAX_HALF_SEQUENCES;
        cells <= sequence::MAX_CELLS && self.0.is_complete() && self.0.partitions.iter().all(can_be_ranked)
    }

    fn costs(&self) -> Costs {
        let orders = |tiles| arrangements(tiles, tiles);
        let boards = |classes: &Partition| orders(classes.0.len()) / classes.sizes().map(orders).product::<f64>();
        ENTRY.times(self.0.partitions.iter().map(boards).sum())
    }

    fn sizes(&self) -> io::Result<Sizes> {
        let mergings = self.mergings()?;
        let bytes = mergings.iter().map(|merging| (merging.bytes(), merging.working_bytes()));
        Ok(Sizes::of(bytes, mergings.iter().map(Merging::index_bytes).sum()))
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
        self.tables.iter().map(|table| table.merging.index_bytes()).sum()
    }

    fn checksum(&self) -> &OnceLock<u64> {
        &self.checksum
    }
}
