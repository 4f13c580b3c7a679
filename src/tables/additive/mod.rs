//! Additive pattern databases, for the single-tile metric. Users know them as *compact*.
//!
//! A table holds, for each placement of a pattern's tiles and each zone of the blank, how many
//! moves *of those tiles* it takes to bring them home. Tables of disjoint patterns add up.
//!
//! A move changes that distance by exactly one, so an entry is a single bit: bit 1 of the
//! distance, which tells "one more" from "one less" to whoever knows the parent's. The distance
//! of a position with no parent is found by walking downhill to the goal.
//!
//! The entries are a matrix, with a row for each order of the tiles (`order`) and a column for each
//! set of cells and zone (`zones`). Most moves keep the order, so a search lingers in a few rows: it
//! misses the caches and the TLB a third as often as it would with the matrix transposed.

pub(super) mod build;
pub(super) mod downhill;
pub mod order;
mod pattern;
pub(super) mod squares;
mod table;
pub(super) mod walk;
pub(super) mod zones;

use std::{
    io, iter,
    sync::{Arc, OnceLock},
};

pub use downhill::walk_home;
pub use order::MAX_PATTERN;
pub use pattern::Pattern;
pub use table::{Entry, Placement, PlacementDelta, Table};
pub use zones::MapZones;

use super::{
    automaton::Automaton,
    kind::{Contents, Costs, EntryCosts, EntrySource, Kind, Sizes},
    partition::{Partition, Partitioning, arrangements},
    schedule::Schedule,
    subject::Subject,
    view::View,
};
use crate::{platform::memory::Pages, puzzle::Metric};

/// The most patterns of a partition.
pub const MAX_PATTERNS: usize = 8;
const ENTRY: EntryCosts = EntryCosts { relative_speed: 1.0, build_seconds: 16e-9, bytes: 0.16 };
/// The zones that a pattern's tiles leave the blank, on average and roughly.
const ZONES_PER_PLACEMENT: f64 = 2.0;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AdditiveRecipe(pub Partitioning);

impl Kind for AdditiveRecipe {
    fn subject(&self) -> Subject {
        Subject::new(self.0.space, Metric::SingleTile)
    }

    fn label(&self) -> String {
        self.0.label("compact")
    }

    fn is_sound(&self) -> bool {
        let fits = |partition: &Partition| {
            let has_table = |size| size <= MAX_PATTERN && zones::Zones::suits(self.0.space.shape, size);
            partition.sizes().count() <= MAX_PATTERNS && partition.sizes().all(has_table)
        };
        self.0.is_complete() && self.0.partitions.iter().all(fits)
    }

    fn costs(&self) -> Costs {
        ENTRY.times(entry_count(&self.0))
    }

    fn sizes(&self) -> io::Result<Sizes> {
        let patterns = Pattern::all(&self.0)?;
        Ok(Sizes::of(
            patterns.iter().map(|pattern| (pattern.bytes(), pattern.bytes())),
            Pattern::index_bytes(&patterns),
        ))
    }
}

/// A rough count of the entries of all partitions' patterns.
pub(super) fn entry_count(partitioning: &Partitioning) -> f64 {
    let sizes = partitioning.partitions.iter().flat_map(Partition::sizes);
    sizes.map(|size| ZONES_PER_PLACEMENT * arrangements(partitioning.space.shape.cells(), size)).sum()
}

/// The length of the redundant move sequences that a set's searches prune. Finding longer ones takes time that only
/// the searches with large tables make up for, and on 4x4 their automaton would outgrow the processor's cache.
pub(super) fn pruning_depth(partitioning: &Partitioning) -> usize {
    /// The entries from which a set counts as medium, and as large.
    const MEDIUM: f64 = 1e7;
    const LARGE: f64 = 1.1e9;
    let (medium_depth, large_depth) = if partitioning.space.shape.cells() <= 16 { (10, 12) } else { (8, 14) };
    match entry_count(partitioning) {
        ..MEDIUM => Automaton::LOSSLESS,
        MEDIUM..LARGE => medium_depth,
        _ => large_depth,
    }
}

pub struct AdditiveSet {
    pub recipe: AdditiveRecipe,
    /// One for each distinct pattern.
    pub tables: Vec<Table>,
    pub views: Vec<View>,
    pub automaton: Arc<Automaton>,
    checksum: OnceLock<u64>,
}

impl AdditiveSet {
    pub(super) async fn build(recipe: AdditiveRecipe, schedule: &dyn Schedule) -> io::Result<Self> {
        let patterns = Pattern::all(&recipe.0)?;
        let mut tables = Vec::new();
        for (pattern, stage) in iter::zip(&patterns, schedule.stages(patterns.iter().map(Pattern::bytes))) {
            tables.push(Table { pattern: pattern.clone(), entries: build::build(pattern, &stage).await? });
        }
        schedule.release_workers();
        Self::new(recipe, tables)
    }

    pub(super) fn read(recipe: AdditiveRecipe, source: EntrySource<'_>) -> io::Result<Self> {
        let tables = Table::read_all(&recipe.0, source)?;
        Self::new(recipe, tables)
    }

    fn new(recipe: AdditiveRecipe, tables: Vec<Table>) -> io::Result<Self> {
        let automaton = Automaton::new(recipe.0.space.shape, pruning_depth(&recipe.0))?.into();
        Ok(Self { views: View::all(&recipe.0), recipe, tables, automaton, checksum: OnceLock::new() })
    }
}

impl Contents for AdditiveSet {
    fn table(&self, number: usize) -> Option<&Pages> {
        Some(&self.tables.get(number)?.entries)
    }

    fn index_bytes(&self) -> usize {
        Pattern::index_bytes(self.tables.iter().map(|table| &table.pattern)) + self.automaton.bytes()
    }

    fn checksum(&self) -> &OnceLock<u64> {
        &self.checksum
    }
}
