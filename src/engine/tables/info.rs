//! A set as GetInfo and the metrics show it.

use itertools::Itertools;

use super::state::{Context, Incoming, Stage};
use crate::tables::{Recipe, StoredFile, Subject};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TableKind {
    Quick,
    Full,
    Groups,
}

/// Ever nearer to being used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TableState {
    OnDisk,
    Building,
    Loading,
    Ready,
}

#[cfg(any(test, feature = "cli"))]
impl TableKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Quick => "quick",
            Self::Full => "full",
            Self::Groups => "groups",
        }
    }
}

#[cfg(any(test, feature = "cli"))]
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

#[derive(Clone, Debug)]
pub struct TableInfo {
    pub subject: Subject,
    pub kind: TableKind,
    pub state: TableState,
    /// 0 until it is known.
    pub bytes: u64,
}

impl TableInfo {
    fn new(recipe: &Recipe, state: TableState, bytes: u64) -> Self {
        let kind = match recipe {
            Recipe::Grouped(_) => TableKind::Groups,
            _ if recipe.is_quick() => TableKind::Quick,
            _ => TableKind::Full,
        };
        Self { subject: recipe.subject(), kind, state, bytes }
    }

    fn of_incoming(incoming: &Incoming) -> Option<Self> {
        let state = match incoming.stage {
            Stage::Loading => TableState::Loading,
            Stage::Building => TableState::Building,
            Stage::Saving => return None,
        };
        Some(Self::new(&incoming.recipe, state, 0))
    }

    /// Quick sets on disk are left out.
    fn of_file(file: &StoredFile) -> Option<Self> {
        let is_quick = Recipe::quick(&file.subject).iter().any(|quick| file.is_labelled(quick));
        (!is_quick).then(|| Self {
            subject: file.subject.clone(),
            kind: TableKind::Full,
            state: TableState::OnDisk,
            bytes: file.bytes,
        })
    }
}

/// For each subject's name and kind, the set that is nearest to being used. Goals with groups share a name, so their
/// bytes are added up.
pub(super) fn inventory(context: &Context) -> Vec<TableInfo> {
    let files = context.settings.store().map(|store| store.list("tables")).unwrap_or_default();
    let mut sets = files.iter().filter_map(TableInfo::of_file).collect_vec();
    for entry in context.state.lock().entries.values() {
        sets.extend(entry.incoming.as_ref().and_then(TableInfo::of_incoming));
        let ready = entry.current.as_ref();
        sets.extend(ready.map(|ready| TableInfo::new(&ready.set.recipe(), TableState::Ready, ready.bytes as u64)));
    }
    let key = |set: &TableInfo| (set.subject.to_string(), set.kind);
    let merge = |earlier: TableInfo, later: TableInfo| match later.kind {
        _ if key(&earlier) != key(&later) => Err((earlier, later)),
        TableKind::Groups => Ok(TableInfo { bytes: earlier.bytes + later.bytes, ..later }),
        TableKind::Quick | TableKind::Full => Ok(later),
    };
    sets.into_iter().sorted_by_cached_key(|set| (key(set), set.state)).coalesce(merge).collect()
}
