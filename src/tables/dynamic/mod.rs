//! Tables for dynamic partitioning (Felner, Korf and Hanan 2004), in which a search chooses its
//! partitions as it goes.
//!
//! They are [`additive`] tables of patterns that belong to no one partition. A table serves each turned
//! or mirrored copy of its pattern, for any home of the blank in the zone that it was built for. So a few dozen tables
//! of one size give hundreds of patterns, and those fit together into hundreds of partitions, for every home.

mod build;
mod index;

use std::{
    io, iter,
    sync::{Arc, OnceLock},
};

pub use index::{DynamicIndex, EntryFinder, Image, Lookup, PATTERNS, Partitions, TaggedPlacement};
use itertools::Itertools;

use super::{
    additive::{self, Pattern, Table},
    automaton::Automaton,
    kind::{Contents, Costs, EntryCosts, EntrySource, Kind, Sizes},
    partition::{BLANK, Partition, Partitioning, UNUSED},
    schedule::Schedule,
    subject::Subject,
};
use crate::{platform::memory::Pages, puzzle::Metric};

const ENTRY: EntryCosts = EntryCosts { relative_speed: 2.0, build_seconds: 5e-9, bytes: 0.1 };

/// Each of its partitions has just one pattern, and leaves the other tiles unused.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DynamicRecipe(pub Partitioning);

impl Kind for DynamicRecipe {
    fn subject(&self) -> Subject {
        Subject::new(self.0.space, Metric::SingleTile)
    }

    fn label(&self) -> String {
        self.0.label("dynamic")
    }

    fn is_sound(&self) -> bool {
        let shape = self.0.space.shape;
        let pattern_size = |Partition(subsets): &Partition| {
            let count = |subset| subsets.iter().filter(|&&own| own == subset).count();
            let is_one_pattern = count(BLANK) == 1 && count(0) + count(UNUSED) + 1 == subsets.len();
            (subsets.len() == shape.cells() && is_one_pattern).then(|| count(0))
        };
        let size = self.0.partitions.iter().map(pattern_size).all_equal_value().ok().flatten();
        size.is_some_and(|size| DynamicIndex::suits(shape, size)) && self.0.partitions.len() <= index::MAX_TABLES
    }

    fn costs(&self) -> Costs {
        ENTRY.times(additive::entry_count(&self.0))
    }

    fn sizes(&self) -> io::Result<Sizes> {
        let patterns = Pattern::all(&self.0)?;
        let batches = patterns.chunks(build::TABLES);
        let bytes = batches.map(|batch| (batch.len() * batch[0].bytes(), build::working_bytes(&batch[0], batch.len())));
        Ok(Sizes::of(bytes, Pattern::index_bytes(&patterns)))
    }
}

pub struct DynamicSet {
    pub recipe: DynamicRecipe,
    pub tables: Vec<Table>,
    pub index: DynamicIndex,
    /// It prunes from both ends.
    pub automaton: Arc<Automaton>,
    checksum: OnceLock<u64>,
}

impl DynamicSet {
    pub(super) async fn build(recipe: DynamicRecipe, schedule: &dyn Schedule) -> io::Result<Self> {
        let patterns = Pattern::all(&recipe.0)?;
        let batches = patterns.chunks(build::TABLES);
        let mut tables = Vec::new();
        for (batch, stage) in iter::zip(batches.clone(), schedule.stages(batches.map(<[_]>::len))) {
            let entries = build::build(batch, &stage).await?;
            tables.extend(iter::zip(batch.to_vec(), entries).map(|(pattern, entries)| Table { pattern, entries }));
        }
        schedule.release_workers();
        Self::new(recipe, tables)
    }

    pub(super) fn read(recipe: DynamicRecipe, source: EntrySource<'_>) -> io::Result<Self> {
        let tables = Table::read_all(&recipe.0, source)?;
        Self::new(recipe, tables)
    }

    fn new(recipe: DynamicRecipe, tables: Vec<Table>) -> io::Result<Self> {
        let automaton = Automaton::both_ways(recipe.0.space.shape, additive::pruning_depth(&recipe.0))?.into();
        Ok(Self { index: DynamicIndex::new(&tables[0].pattern), recipe, tables, automaton, checksum: OnceLock::new() })
    }
}

impl Contents for DynamicSet {
    fn table(&self, number: usize) -> Option<&Pages> {
        Some(&self.tables.get(number)?.entries)
    }

    fn index_bytes(&self) -> usize {
        Pattern::index_bytes([&self.tables[0].pattern]) + self.automaton.bytes()
    }

    fn checksum(&self) -> &OnceLock<u64> {
        &self.checksum
    }
}
