//! The time that each set which is not on disk would have saved earlier commands.
//!
//! One command seldom repays a build, but a series of them does. A ledger is a small JSON file beside
//! the sets that were saved unasked. One that is lost or torn only delays a build, so errors are ignored.

use std::{collections::BTreeMap, fs, path::PathBuf};

use super::plan::{self, Choice};
use crate::tables::{Recipe, SaveReason, Store, Subject};

pub struct Ledger {
    path: PathBuf,
    /// Seconds, by a recipe's label.
    savings: BTreeMap<String, f64>,
}

impl Ledger {
    /// A saving of less than this many seconds is not worth a write.
    pub const LEAST_SAVING: f64 = 0.02;

    pub fn read(store: &Store, subject: Subject) -> Self {
        let path = store.folder(SaveReason::Automatic).join(format!("{subject}.ledger"));
        let savings = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Self { path, savings: savings.unwrap_or_default() }
    }

    pub fn saving(&self, recipe: &Recipe) -> f64 {
        self.savings.get(&recipe.label()).copied().unwrap_or(0.0)
    }

    /// Adds a command's work, which it could do by any of some choices or with no tables.
    pub fn record(mut self, choices: &[Choice], work: f64) {
        let taken = choices.iter().map(|choice| choice.total(work)).fold(work, f64::min);
        let mut has_grown = false;
        for choice @ Choice { recipe, .. } in choices.iter().filter(|choice| choice.file.is_none()) {
            let saving = taken - (choice.load_time() + work / plan::speed(recipe));
            if saving >= Self::LEAST_SAVING {
                *self.savings.entry(recipe.label()).or_default() += saving;
                has_grown = true;
            }
        }
        if let (true, Some(folder), Ok(bytes)) = (has_grown, self.path.parent(), serde_json::to_vec(&self.savings)) {
            let _ = fs::create_dir_all(folder).and_then(|()| fs::write(&self.path, bytes));
        }
    }

    /// Forgets savings that were measured against slower tables than there are now.
    pub fn clear(self) {
        let _ = fs::remove_file(self.path);
    }
}
