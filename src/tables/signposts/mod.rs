//! Signposts: [`additive`] tables in a form that is seven times as large and twice as fast.
//!
//! They are for square boards of up to 16 cells, divided into two patterns. An entry belongs to a
//! [`Sequence`](sequence::Sequence): the order of the pattern's tiles, and their *occupancy*, the places that they have
//! among all tiles. For each cell of the blank it has a [`Post`], with a bit for the moves up, down
//! and right: whether that takes a tile of the pattern away from home. The move left takes back the
//! move right of the cell before. So two entries, one of each pattern, judge all of a node's moves.

mod build;
mod table;

use std::{
    io, iter,
    sync::{Arc, OnceLock},
};

use itertools::Itertools;
use table::Table;
pub use table::{Occupancies, Post, row};

use super::{
    additive::{self, Pattern},
    automaton::Automaton,
    kind::{Contents, Costs, EntryCosts, EntrySource, Kind, Sizes},
    partition::{Partition, Partitioning},
    schedule::Schedule,
    sequence,
    subject::Subject,
    view::View,
};
use crate::{platform::memory::Pages, puzzle::Metric};

const ENTRY: EntryCosts = EntryCosts { relative_speed: 2.0, build_seconds: 26e-9, bytes: 1.27 };

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SignpostRecipe(pub Partitioning);

impl Kind for SignpostRecipe {
    fn subject(&self) -> Subject {
        Subject::new(self.0.space, Metric::SingleTile)
    }

    fn label(&self) -> String {
        self.0.label("signposts")
    }

    fn is_sound(&self) -> bool {
        let cells = self.0.space.shape.cells();
        let is_halved =
            |partition: &Partition| partition.sizes().count() == 2 && partition.sizes().max() == Some(cells / 2);
        let has_both_axes = || !View::all(&self.0).iter().map(View::is_transposed).all_equal();
        cells <= sequence::MAX_CELLS
            && self.0.is_complete()
            && self.0.partitions.iter().all(is_halved)
            && has_both_axes()
    }

    fn costs(&self) -> Costs {
        ENTRY.times(additive::entry_count(&self.0))
    }

    fn sizes(&self) -> io::Result<Sizes> {
        let patterns = Pattern::all(&self.0)?;
        let bytes = patterns.iter().map(|pattern| (table::bytes(pattern), pattern.bytes()));
        Ok(Sizes::of(bytes, Pattern::index_bytes(&patterns)))
    }
}

pub struct SignpostSet {
    pub recipe: SignpostRecipe,
    /// One for each distinct pattern.
    pub tables: Vec<Table>,
    pub views: Vec<View>,
    pub automaton: Arc<Automaton>,
    checksum: OnceLock<u64>,
}

impl SignpostSet {
    /// A pattern's one-bit table is built first, unless it is `at_hand`.
    pub(super) async fn build(
        recipe: SignpostRecipe,
        at_hand: &[additive::Table],
        schedule: &dyn Schedule,
    ) -> io::Result<Self> {
        let patterns = Pattern::all(&recipe.0)?;
        let mut tables = Vec::new();
        for (pattern, stage) in iter::zip(&patterns, schedule.stages(patterns.iter().map(table::bytes))) {
            tables.push(Table::new(pattern.clone(), build::build(pattern, at_hand, &stage).await?));
        }
        schedule.release_workers();
        Self::new(recipe, tables)
    }

    pub(super) fn read(recipe: SignpostRecipe, source: EntrySource<'_>) -> io::Result<Self> {
        let read = |pattern| source(table::bytes(&pattern)).map(|entries| Table::new(pattern, entries));
        let tables = Pattern::all(&recipe.0)?.into_iter().map(read).try_collect()?;
        Self::new(recipe, tables)
    }

    fn new(recipe: SignpostRecipe, tables: Vec<Table>) -> io::Result<Self> {
        let automaton = Automaton::new(recipe.0.space.shape, additive::pruning_depth(&recipe.0))?.into();
        Ok(Self { views: View::all(&recipe.0), recipe, tables, automaton, checksum: OnceLock::new() })
    }
}

impl Contents for SignpostSet {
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
