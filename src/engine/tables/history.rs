//! The time that each set which is not on disk would have saved earlier processes.
//!
//! One command seldom gains from a long build, but a series of them does. A subject's history is a small JSON file
//! beside the sets that were saved unasked. One that is lost or torn only delays a build, so errors are ignored.

use std::{collections::BTreeMap, fs, iter, path::PathBuf};

use itertools::Itertools;

use super::{candidates::Source, policy};
use crate::tables::{Loading, Origin, Recipe, Store, Subject};

pub struct History {
    path: PathBuf,
    /// Seconds, by a recipe's label.
    savings: BTreeMap<String, f64>,
}

impl History {
    /// A saving of less than this many seconds is not worth a write.
    pub const LEAST_SAVING: f64 = 0.02;

    pub fn read(store: &Store, subject: &Subject) -> Self {
        let path = store.folder(Origin::Automatic).join(format!("{subject}.ledger"));
        let savings = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Self { path, savings: savings.unwrap_or_default() }
    }

    pub fn saving(&self, recipe: &Recipe) -> f64 {
        self.savings.get(&recipe.label()).copied().unwrap_or(0.0)
    }

    /// Adds this process's work for a subject.
    pub fn record(store: &Store, subject: &Subject, loading: Loading, work: f64) {
        let mut history = Self::read(store, subject);
        let sources = Source::all(subject, Some(store.clone()), |file| file.recipe().ok());
        let candidates = sources.iter().map(|source| source.candidate(loading)).collect_vec();
        let mut has_grown = false;
        for (source, saving) in iter::zip(&sources, policy::savings(&candidates, work)) {
            if source.file.is_none() && saving >= Self::LEAST_SAVING {
                *history.savings.entry(source.recipe.label()).or_default() += saving;
                has_grown = true;
            }
        }
        if has_grown && let Ok(bytes) = serde_json::to_vec(&history.savings) {
            let _ = fs::create_dir_all(store.folder(Origin::Automatic)).and_then(|()| fs::write(&history.path, bytes));
        }
    }

    /// Forgets savings that were measured against slower tables than there are now.
    pub fn clear(self) {
        let _ = fs::remove_file(self.path);
    }
}
