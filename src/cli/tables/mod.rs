//! `slided tables`.

mod build;

use std::io::{self, Write};

use anyhow::anyhow;
use clap::{Args, Subcommand};
use indicatif::HumanBytes;

use super::{Failure, Outcome, flags::TableDir, set_name, wording};
use crate::tables::{Origin, Recipe, Store, StoreError, StoredFile};

/// Build, list, verify or clean the tables on disk
#[derive(Args)]
#[command(after_help = "Examples:
  slided tables build
  slided tables build 5x5 4x4:spiral 4x4:multi-tile
  slided tables list")]
pub struct Tables {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Build sets that are missing or damaged, on all cores [default: 4x4]
    Build(Selection),
    /// List the sets on disk, each with its size, form, origin and state
    List(Selection),
    /// Check sets against their checksums [default: all on disk]
    Verify(Selection),
    /// Remove what was saved unasked, and damaged files
    Clean(TableDir),
}

#[derive(Args)]
struct Selection {
    #[arg(value_name = "SET", value_parser = set_name::recipe, help = set_name::HELP)]
    sets: Vec<Recipe>,
    #[command(flatten)]
    tables: TableDir,
}

impl Tables {
    pub fn run(self) -> Result<Outcome, Failure> {
        match self.action {
            Action::Build(selection) => selection.build(),
            Action::List(selection) => selection.list(),
            Action::Verify(selection) => selection.verify(),
            Action::Clean(folder) => {
                let removed = store(&folder)?.clean().map_err(Failure::other)?;
                let bytes = HumanBytes(removed.iter().map(|file| file.bytes).sum());
                writeln!(io::stdout(), "Removed {}, {bytes}", wording::count(removed.len() as i64, "file"))?;
                Ok(Outcome::Yes)
            }
        }
    }
}

fn store(folder: &TableDir) -> Result<Store, Failure> {
    folder
        .path()
        .map(Store::new)
        .ok_or_else(|| Failure::bad_input(anyhow!("this user has no cache folder; give --table-dir")))
}

impl Selection {
    /// The selected files that have one of some extensions.
    fn files(&self, extensions: &[&str]) -> Result<Vec<StoredFile>, Failure> {
        let store = store(&self.tables)?;
        let mut files: Vec<_> = extensions.iter().flat_map(|extension| store.list(extension)).collect();
        files.retain(|file| self.sets.is_empty() || self.sets.iter().any(|recipe| recipe.subject() == file.subject));
        if files.is_empty() && self.sets.is_empty() {
            eprintln!("There are no tables in {}.", store.folder(Origin::Requested).display());
        }
        Ok(files)
    }

    fn list(&self) -> Result<Outcome, Failure> {
        for file in self.files(&["tables", "damaged"])? {
            let form = file.recipe().map_or_else(|_| "unknown".to_owned(), |recipe| recipe.label());
            let origin = if file.origin == Origin::Requested { "requested" } else { "automatic" };
            let state = match file.check() {
                Ok(()) => "whole".to_owned(),
                Err(ref error @ StoreError::Unusable { ref cause, .. }) if error.is_damage() => {
                    format!("damaged: {cause}")
                }
                Err(StoreError::Unusable { cause, .. }) => format!("unusable: {cause}"),
                Err(error) => error.to_string(),
            };
            writeln!(io::stdout(), "{}\t{}\t{form}\t{origin}\t{state}", file.path.display(), HumanBytes(file.bytes))?;
        }
        Ok(Outcome::Yes)
    }

    fn verify(&self) -> Result<Outcome, Failure> {
        let files = self.files(&["tables"])?;
        let mut outcome = Outcome::Yes;
        for file in &files {
            match file.check().and_then(|()| file.recipe()) {
                Ok(recipe) => {
                    let is_compact = Recipe::compact(&file.subject) == Some(recipe);
                    writeln!(
                        io::stdout(),
                        "{} is whole{}",
                        file.path.display(),
                        if is_compact { ", and compact" } else { "" }
                    )?;
                }
                Err(error) => {
                    outcome = Outcome::No;
                    writeln!(io::stdout(), "{error}")?;
                }
            }
        }
        for recipe in self.sets.iter().filter(|recipe| !files.iter().any(|file| stands_for(file, recipe))) {
            outcome = Outcome::No;
            writeln!(io::stdout(), "{} is missing", store(&self.tables)?.path(recipe, Origin::Requested).display())?;
        }
        Ok(outcome)
    }

    fn build(mut self) -> Result<Outcome, Failure> {
        if self.sets.is_empty() {
            self.sets.push(set_name::recipe("4x4").map_err(Failure::Other)?);
        }
        let store = store(&self.tables)?;
        self.sets.into_iter().try_for_each(|recipe| build::build(&store, recipe))?;
        Ok(Outcome::Yes)
    }
}

/// Whether a file holds the set that a recipe names. A compact set and its full-sized form count as the same.
fn stands_for(file: &StoredFile, recipe: &Recipe) -> bool {
    let is_quick = Recipe::quick(&file.subject).iter().any(|quick| file.is_labelled(quick));
    let large = Recipe::large(&file.subject);
    let is_large = large.is_some() && file.recipe().ok() == large;
    file.subject == recipe.subject() && !is_quick && is_large == (large.as_ref() == Some(recipe))
}
