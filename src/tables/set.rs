//! A set of tables: all that a recipe calls for, ready to search with.

use std::{io, ptr, sync::Arc};

use super::{
    additive::AdditiveSet,
    dynamic::DynamicSet,
    grouped::GroupedSet,
    kind::{Contents, EntrySource},
    merged::MergedSet,
    recipe::Recipe,
    schedule::Schedule,
    signposts::SignpostSet,
};
use crate::platform::memory::MappedFile;

/// The tables that a search has, if any.
pub type Tables = Option<TableSet>;

/// A clone shares the tables. Two sets are equal if they are the same ones in memory.
#[derive(Clone)]
pub enum TableSet {
    Additive(Arc<AdditiveSet>),
    Signposts(Arc<SignpostSet>),
    Dynamic(Arc<DynamicSet>),
    Merged(Arc<MergedSet>),
    Grouped(Arc<GroupedSet>),
}

impl TableSet {
    /// Builds a set. The future is pending only when the schedule asks for a pause. `at_hand` is a set of the same
    /// subject, from which some kinds can be made sooner.
    pub async fn build(recipe: Recipe, at_hand: Option<&Self>, schedule: &dyn Schedule) -> io::Result<Self> {
        Ok(match recipe {
            Recipe::Additive(recipe) => Self::Additive(AdditiveSet::build(recipe, schedule).await?.into()),
            Recipe::Signposts(recipe) => {
                let at_hand = if let Some(Self::Additive(set)) = at_hand { &set.tables[..] } else { &[] };
                Self::Signposts(SignpostSet::build(recipe, at_hand, schedule).await?.into())
            }
            Recipe::Dynamic(recipe) => Self::Dynamic(DynamicSet::build(recipe, schedule).await?.into()),
            Recipe::Merged(recipe) => Self::Merged(MergedSet::build(recipe, schedule).await?.into()),
            Recipe::Grouped(recipe) => Self::Grouped(GroupedSet::build(recipe, schedule).await?.into()),
        })
    }

    /// Puts a set together from entries that were built before.
    pub(super) fn read(recipe: Recipe, source: EntrySource<'_>) -> io::Result<Self> {
        Ok(match recipe {
            Recipe::Additive(recipe) => Self::Additive(AdditiveSet::read(recipe, source)?.into()),
            Recipe::Signposts(recipe) => Self::Signposts(SignpostSet::read(recipe, source)?.into()),
            Recipe::Dynamic(recipe) => Self::Dynamic(DynamicSet::read(recipe, source)?.into()),
            Recipe::Merged(recipe) => Self::Merged(MergedSet::read(recipe, source)?.into()),
            Recipe::Grouped(_) => return Err(io::ErrorKind::Unsupported.into()),
        })
    }

    pub fn recipe(&self) -> Recipe {
        match self {
            Self::Additive(set) => Recipe::Additive(set.recipe.clone()),
            Self::Signposts(set) => Recipe::Signposts(set.recipe.clone()),
            Self::Dynamic(set) => Recipe::Dynamic(set.recipe.clone()),
            Self::Merged(set) => Recipe::Merged(set.recipe.clone()),
            Self::Grouped(set) => Recipe::Grouped(set.recipe.clone()),
        }
    }

    pub(super) fn contents(&self) -> &dyn Contents {
        match self {
            Self::Additive(set) => &**set,
            Self::Signposts(set) => &**set,
            Self::Dynamic(set) => &**set,
            Self::Merged(set) => &**set,
            Self::Grouped(set) => &**set,
        }
    }

    /// Whether anything else holds it, so that dropping this clone would free nothing.
    pub fn is_shared(&self) -> bool {
        let holders = match self {
            Self::Additive(set) => Arc::strong_count(set),
            Self::Signposts(set) => Arc::strong_count(set),
            Self::Dynamic(set) => Arc::strong_count(set),
            Self::Merged(set) => Arc::strong_count(set),
            Self::Grouped(set) => Arc::strong_count(set),
        };
        holders > 1
    }

    /// Its subject and label, such as `5x5-home-0-0-single-tile.6x32-dynamic`.
    pub fn name(&self) -> String {
        let recipe = self.recipe();
        format!("{}.{}", recipe.subject(), recipe.label())
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        let contents = self.contents();
        contents.entries().map(|pages| pages.bytes().len()).sum::<usize>() + contents.index_bytes()
    }

    /// The file that its entries are read from in place, if they are. Nothing that is read from them can be believed
    /// until that has been found intact.
    pub fn mapped_file(&self) -> Option<&Arc<MappedFile>> {
        self.contents().table(0)?.mapped_file()
    }

    /// Builds a set on two threads, so that tests see steps race.
    #[cfg(test)]
    pub fn built(recipe: Recipe) -> Self {
        crate::platform::block_on(Self::build(recipe, None, &super::Threads { count: 2, report: &|_| () })).unwrap()
    }
}

impl PartialEq for TableSet {
    fn eq(&self, other: &Self) -> bool {
        ptr::addr_eq(self.contents(), other.contents())
    }
}
