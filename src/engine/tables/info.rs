//! A set as GetInfo and the metrics show it.

use itertools::Itertools;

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

impl TableKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Quick => "quick",
            Self::Full => "full",
            Self::Groups => "groups",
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

#[derive(Clone, Debug)]
pub struct TableInfo {
    pub subject: Subject,
    pub kind: TableKind,
    pub state: TableState,
    /// 0 until it is known.
    pub bytes: u64,
}

impl TableInfo {
    pub(super) fn new(recipe: &Recipe, state: TableState, bytes: u64) -> Self {
        let kind = match recipe {
            Recipe::Grouped(_) => TableKind::Groups,
            _ if recipe.is_quick() => TableKind::Quick,
            _ => TableKind::Full,
        };
        Self { subject: recipe.subject(), kind, state, bytes }
    }

    /// Quick sets on disk are left out.
    pub(super) fn of_file(file: &StoredFile) -> Option<Self> {
        let is_quick = Recipe::quick(&file.subject).iter().any(|quick| file.is_labelled(quick));
        (!is_quick).then(|| Self {
            subject: file.subject.clone(),
            kind: TableKind::Full,
            state: TableState::OnDisk,
            bytes: file.bytes,
        })
    }

    /// Leaves one for each subject's name and kind: the set that is nearest to being used. Goals with groups share a
    /// name, so their bytes are added up.
    pub(super) fn merge(sets: Vec<Self>) -> Vec<Self> {
        let key = |set: &Self| (set.subject.to_string(), set.kind);
        let merge = |earlier: Self, later: Self| match later.kind {
            _ if key(&earlier) != key(&later) => Err((earlier, later)),
            TableKind::Groups => Ok(Self { bytes: earlier.bytes + later.bytes, ..later }),
            TableKind::Quick | TableKind::Full => Ok(later),
        };
        sets.into_iter().sorted_by_cached_key(|set| (key(set), set.state)).coalesce(merge).collect()
    }
}
