//! The sets that a subject could have: its files, and the catalogue's recipes.

use itertools::Itertools;

use super::policy::Candidate;
use crate::tables::{Loading, Recipe, Store, StoredFile, Subject};

/// The seconds to load a file: so many for any, and so many more for each byte that is copied or mapped.
const LEAST_LOAD_SECONDS: f64 = 2e-3;
const COPY_SECONDS: f64 = 1.2e-9;
const MAP_SECONDS: f64 = 0.25e-9;
/// A set's indexes and automaton are not in its file. They take less than the entries do, and lie within this range.
const INDEX_BYTES: (u64, u64) = (128 << 10, 32 << 20);

/// One way to get a set: from a file, or else by building it.
#[derive(Clone, PartialEq)]
pub struct Source {
    pub recipe: Recipe,
    pub file: Option<StoredFile>,
}

impl Source {
    /// One for each recipe of a subject, with a file where `recipe_of` finds one that can be used.
    pub fn all(
        subject: &Subject,
        store: Option<Store>,
        recipe_of: impl Fn(&StoredFile) -> Option<Recipe>,
    ) -> Vec<Self> {
        let files = store.filter(|_| subject.groups.is_none()).map(|store| store.list("tables")).unwrap_or_default();
        let files = files.into_iter().filter(|file| file.subject == *subject);
        let saved = files.filter_map(|file| Some(Self { recipe: recipe_of(&file)?, file: Some(file) }));
        let unsaved = Recipe::all(subject).into_iter().map(|recipe| Self { recipe, file: None });
        saved.chain(unsaved).unique_by(|source| source.recipe.clone()).collect()
    }

    /// Its figures, but for what only the subject's entry and history know. A build's memory is one of those.
    pub fn candidate(&self, loading: Loading) -> Candidate {
        let costs = self.recipe.costs();
        let seconds_per_byte = if loading == Loading::Map { MAP_SECONDS } else { COPY_SECONDS };
        let loaded_bytes = |file: &StoredFile| (file.bytes + file.bytes.clamp(INDEX_BYTES.0, INDEX_BYTES.1)) as usize;
        Candidate {
            speedup: costs.speedup,
            saved: self.file.as_ref().map(|file| file.origin),
            wanted: None,
            build_seconds: costs.build_seconds,
            load_seconds: LEAST_LOAD_SECONDS + seconds_per_byte * costs.bytes,
            bytes: self.file.as_ref().map_or(0, loaded_bytes),
            is_large: Recipe::large(&self.recipe.subject()).as_ref() == Some(&self.recipe),
            earlier_saving: 0.0,
        }
    }
}
