//! The sets that there are, as GetInfo and the metrics show them.

use std::collections::BTreeMap;

use super::TableManager;
use crate::tables::{Recipe, Subject};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TableKind {
    Quick,
    Full,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableState {
    OnDisk,
    Building,
    Loading,
    Ready,
}

impl TableKind {
    pub fn of(recipe: &Recipe) -> Self {
        if Recipe::quick(recipe.subject).contains(recipe) { Self::Quick } else { Self::Full }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Quick => "quick",
            Self::Full => "full",
        }
    }
}

impl TableState {
    pub fn name(self) -> &'static str {
        match self {
            Self::OnDisk => "on-disk",
            Self::Building => "building",
            Self::Loading => "loading",
            Self::Ready => "ready",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct TableInfo {
    pub subject: Subject,
    pub kind: TableKind,
    pub state: TableState,
    /// 0 until it is known.
    pub bytes: u64,
}

impl TableManager {
    /// For each subject and kind, the set that is nearest to being used. Quick sets on disk are left out.
    pub fn inventory(&self) -> Vec<TableInfo> {
        let mut found = BTreeMap::new();
        let mut note =
            |subject, kind, state, bytes| found.insert((subject, kind), TableInfo { subject, kind, state, bytes });
        for file in self.settings.store.iter().flat_map(|store| store.list("tables")) {
            if !Recipe::quick(file.subject).iter().any(|quick| file.is_labelled(quick)) {
                note(file.subject, TableKind::Full, TableState::OnDisk, file.bytes);
            }
        }
        for (&subject, entry) in &self.state.lock().entries {
            if let Some(fetch) = &entry.fetch {
                note(subject, TableKind::of(&fetch.recipe), fetch.state, 0);
            }
            if let Some(set) = &entry.tables {
                note(subject, TableKind::of(&set.recipe), TableState::Ready, set.bytes as u64);
            }
        }
        found.into_values().collect()
    }
}
