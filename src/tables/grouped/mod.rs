//! Tables for goals with groups.
//!
//! Each is a *domain abstraction* (Holte and Hernádvölgyi 1999): it sorts the groups into a few classes,
//! and has a byte for each board of those classes with the blank's cell. Where every group can have a
//! class of its own, the table is exact. Users make up goals freely and these tables take seconds at
//! most, so they are kept in memory only.

mod build;
mod catalogue;
mod index;

use std::io;

pub use catalogue::{GroupRecipe, GroupSubject};
pub use index::{Index, Place};

use super::{Pages, Schedule};

/// The most cells of a board with such tables.
pub const MAX_CELLS: usize = 64;

pub struct GroupTable {
    pub index: Index,
    /// The distance plus one, or zero where it is too great for that.
    entries: Pages,
}

impl GroupTable {
    /// A lower bound on the distance of the board at an entry.
    #[inline(always)]
    pub fn distance(&self, entry: u64) -> u32 {
        self.entries.bytes()[entry as usize].wrapping_sub(1).into()
    }
}

pub struct GroupTables {
    pub recipe: GroupRecipe,
    pub tables: Vec<GroupTable>,
    /// Numbers the boards with all their groups, if there are few enough and no table is exact.
    pub whole: Option<Index>,
}

impl GroupTables {
    pub fn build(recipe: GroupRecipe, schedule: &dyn Schedule) -> io::Result<Self> {
        let (subject, share) = (&recipe.subject, 1.0 / recipe.abstractions.len() as f64);
        let table = |(number, classes): (usize, &Vec<u8>)| {
            let index = Index::new(subject, classes).expect("the recipe's tables are small");
            let entries = build::build(&recipe, &index, &schedule.part(number as f64 * share, share))?;
            Ok(GroupTable { index, entries })
        };
        let tables = recipe.abstractions.iter().enumerate().map(table).collect::<io::Result<_>>()?;
        schedule.pause();
        let class_per_group: Vec<_> = (0..subject.groups.count() as u8).collect();
        let whole = (!recipe.is_exact()).then(|| Index::new(subject, &class_per_group)).flatten();
        Ok(Self { recipe, tables, whole })
    }
}
