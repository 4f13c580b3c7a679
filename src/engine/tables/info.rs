//! A set as GetInfo and the metrics show it.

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
