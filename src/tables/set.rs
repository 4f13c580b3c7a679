//! A set of tables: all that a recipe calls for, ready to search with.

use std::sync::Arc;

use itertools::{Either, Itertools};
use rustc_hash::FxHashMap;

use super::{
    Automaton, Form, Pages, Recipe, View,
    additive::{self, dynamic, signposts},
    grouped::GroupTables,
    merged,
};
use crate::puzzle::{Metric, Space};

/// One table of a set, before it has entries.
#[derive(Clone)]
pub enum Spec {
    Additive(additive::Pattern),
    Signposts(additive::Pattern),
    Merged(merged::Merging),
}

impl Spec {
    /// The distinct tables of a recipe, in the order in which its partitions first name them.
    pub fn all(recipe: &Recipe) -> Vec<Self> {
        let shape = recipe.subject.space.shape;
        if recipe.subject.metric == Metric::MultiTile {
            let merging =
                |classes: &Vec<u8>| merged::Merging::new(Space { shape, home: Recipe::home(classes) }, classes);
            return recipe.partitions.iter().map(merging).map(Self::Merged).collect();
        }
        let mut zones = FxHashMap::default();
        let patterns = recipe.patterns().into_iter().map(|(tiles, zone)| {
            let (size, space) = (tiles.count_ones() as usize, Space { shape, home: zone.trailing_zeros() as usize });
            let zones = zones.entry(size).or_insert_with(|| Arc::new(additive::Zones::new(shape, size)));
            let pattern = additive::Pattern::new(space, tiles, zones.clone());
            if recipe.form == Form::Signposts { Self::Signposts(pattern) } else { Self::Additive(pattern) }
        });
        patterns.collect()
    }

    pub fn pattern(&self) -> Option<&additive::Pattern> {
        match self {
            Self::Additive(pattern) | Self::Signposts(pattern) => Some(pattern),
            Self::Merged(_) => None,
        }
    }

    /// The size of the entries.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Additive(pattern) => pattern.bytes(),
            Self::Signposts(pattern) => signposts::bytes(pattern),
            Self::Merged(merging) => merging.bytes(),
        }
    }

    /// What a build needs beside the entries.
    pub fn working_bytes(&self) -> usize {
        match self {
            Self::Additive(pattern) | Self::Signposts(pattern) => pattern.bytes(),
            Self::Merged(merging) => merging.working_bytes(),
        }
    }

    /// The memory that some tables need to find their entries.
    pub fn index_bytes(specs: &[Self]) -> usize {
        let (zones, rankings): (Vec<_>, Vec<_>) = specs.iter().partition_map(|spec| match spec {
            Self::Additive(pattern) | Self::Signposts(pattern) => Either::Left(&pattern.zones),
            Self::Merged(merging) => Either::Right(merging.index_bytes()),
        });
        zones.into_iter().unique_by(|&zones| Arc::as_ptr(zones)).map(|zones| zones.bytes()).chain(rankings).sum()
    }
}

/// The tables that a search has. Two are equal if they are the same ones in memory.
#[derive(Clone, Default)]
pub enum Tables {
    #[default]
    None,
    Plain(Arc<TableSet>),
    Grouped(Arc<GroupTables>),
}

impl From<Option<Arc<TableSet>>> for Tables {
    fn from(set: Option<Arc<TableSet>>) -> Self {
        set.map_or(Self::None, Self::Plain)
    }
}

impl PartialEq for Tables {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::None, Self::None) => true,
            (Self::Plain(a), Self::Plain(b)) => Arc::ptr_eq(a, b),
            (Self::Grouped(a), Self::Grouped(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

pub struct TableSet {
    pub recipe: Recipe,
    /// In the single-tile metric, a table for each distinct pattern, in one of two forms.
    pub additive: Vec<additive::Table>,
    pub signposts: Vec<signposts::Table>,
    /// In the multi-tile metric, a table for each partition.
    pub merged: Vec<merged::Table>,
    pub automaton: Arc<Automaton>,
    pub views: Vec<View>,
    /// In the dynamic form, in place of the views.
    pub dynamic: Option<dynamic::DynamicIndex>,
    /// The memory that the set holds.
    pub bytes: usize,
}

impl TableSet {
    pub fn new(recipe: Recipe, tables: Vec<(Spec, Pages)>) -> Self {
        // Finding redundant paths takes time that only large tables' searches repay.
        let depth = match (recipe.subject.metric, recipe.subject.space.shape.cells(), recipe.entry_count()) {
            (Metric::MultiTile, _, _) | (_, _, ..10_000_000) => Automaton::LOSSLESS,
            (_, ..=16, 1_100_000_000..) => 12,
            (_, _, 1_100_000_000..) => 14,
            (_, ..=16, _) => 10,
            _ => 8,
        };
        let new_automaton = if recipe.form == Form::Dynamic { Automaton::both_ways } else { Automaton::new };
        let automaton = Arc::new(new_automaton(recipe.subject.space.shape, depth));
        let views = View::all(&recipe);
        let (specs, entries): (Vec<_>, Vec<_>) = tables.into_iter().unzip();
        let bytes = specs.iter().map(Spec::bytes).sum::<usize>() + Spec::index_bytes(&specs) + automaton.bytes();
        let (additive, signposts, merged) = Default::default();
        let mut set = Self { recipe, additive, signposts, merged, automaton, views, dynamic: None, bytes };
        for (spec, entries) in specs.into_iter().zip(entries) {
            match spec {
                Spec::Additive(pattern) => set.additive.push(additive::Table { pattern, entries }),
                Spec::Signposts(pattern) => set.signposts.push(signposts::Table::new(pattern, entries)),
                Spec::Merged(merging) => set.merged.push(merged::Table { merging, entries }),
            }
        }
        if set.recipe.form == Form::Dynamic {
            set.dynamic = dynamic::DynamicIndex::new(&set.additive);
        }
        set
    }

    /// The entries of each table, in order.
    pub fn entries(&self) -> impl Iterator<Item = &[u8]> {
        let additive = self.additive.iter().map(|table| table.entries.bytes());
        let signposts = self.signposts.iter().map(|table| table.entries.bytes());
        additive.chain(signposts).chain(self.merged.iter().map(|table| table.entries.bytes()))
    }
}
