//! Tables for goals with groups.
//!
//! Each is a *domain abstraction* (Holte and Hernádvölgyi 1999): it sorts the groups into a few classes,
//! and has a byte for each board of those classes with the blank's cell. Where every group can have a
//! class of its own, the table is exact. Users make up goals freely and these tables take seconds at
//! most, so they are kept in memory only.

mod build;
mod goal;
mod index;
mod recipe;

use std::{io, iter, sync::OnceLock};

pub use index::{Index, Place};
pub use recipe::GroupedRecipe;

pub use super::subject::MAX_CELLS_WITH_GROUPS as MAX_CELLS;
use super::{kind::Contents, schedule::Schedule};
use crate::platform::memory::{self, Pages, Purpose};

pub struct Table {
    pub index: Index,
    /// The distance plus one, or zero where it is too great for that.
    entries: Pages,
}

impl Table {
    /// A lower bound on the distance of the board at an entry.
    #[inline(always)]
    pub fn distance(&self, entry: u64) -> u32 {
        self.entries.bytes()[entry as usize].wrapping_sub(1).into()
    }
}

pub struct GroupedSet {
    pub recipe: GroupedRecipe,
    pub tables: Vec<Table>,
    /// Numbers the boards with all their groups, if there are few enough and no table is exact.
    pub whole: Option<Index>,
    is_exact: bool,
    checksum: OnceLock<u64>,
}

impl GroupedSet {
    pub(super) async fn build(recipe: GroupedRecipe, schedule: &dyn Schedule) -> io::Result<Self> {
        memory::check_room(Index::MAX_BYTES, Purpose::Tables)?;
        let goal = &recipe.goal;
        let sizes = recipe.abstractions.iter().map(|classes| goal.entries(classes) as usize);
        let mut tables = Vec::new();
        for (classes, stage) in iter::zip(&recipe.abstractions, schedule.stages(sizes)) {
            let index = Index::new(goal, classes).expect("the recipe's tables are small");
            tables.push(Table { entries: build::build(&recipe, &index, &stage).await?, index });
        }
        schedule.release_workers();
        let class_per_group: Vec<_> = (0..goal.groups.count() as u8).collect();
        let is_exact = recipe.is_exact();
        let whole = (!is_exact).then(|| Index::new(goal, &class_per_group)).flatten();
        Ok(Self { recipe, tables, whole, is_exact, checksum: OnceLock::new() })
    }

    /// The table that has the true distances, if one does.
    pub fn exact_table(&self) -> Option<&Table> {
        self.tables.first().filter(|_| self.is_exact)
    }
}

impl Contents for GroupedSet {
    fn table(&self, number: usize) -> Option<&Pages> {
        Some(&self.tables.get(number)?.entries)
    }

    fn index_bytes(&self) -> usize {
        self.tables.iter().map(|table| &table.index).chain(&self.whole).map(Index::bytes).sum()
    }

    fn checksum(&self) -> &OnceLock<u64> {
        &self.checksum
    }
}
