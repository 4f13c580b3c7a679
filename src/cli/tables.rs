//! `slided tables`.

use std::{
    io::{self, Write},
    sync::Arc,
    time::Instant,
};

use anyhow::{Context, Result, anyhow, bail};
use clap::{Args, Subcommand};
use indicatif::HumanBytes;

use super::{Failure, Outcome, flags::TableDir, table_progress, wording};
use crate::{
    engine::{Engine, PrepareError},
    platform,
    puzzle::{Layout, Metric, Shape, Space},
    tables::{Origin, Recipe, Store, StoreError, StoredFile, Subject, TableSet, Threads},
};

pub const SET_HELP: &str = "A set is WxH, then any of :LAYOUT or :home-X-Y for another place of the blank, and \
                            :multi-tile. 4x4 takes 1.4 GiB of disk and memory, and the slower 4x4:compact 190 MiB. \
                            4x4:multi-tile takes 424 MiB, and the faster 4x4:multi-tile:large 2.2 GiB";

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
    #[arg(value_name = "SET", value_parser = recipe, help = SET_HELP)]
    sets: Vec<Recipe>,
    #[command(flatten)]
    tables: TableDir,
}

/// Reads the name of a set of full tables, as users write it or as files and logs have it.
pub fn recipe(name: &str) -> Result<Recipe> {
    let name = name.replace("-home", ":home").replace("-single", ":single").replace("-multi", ":multi");
    let mut words = name.split(':');
    let shape: Shape = words.next().unwrap_or_default().parse()?;
    let mut goal = Layout::BlankLast.board(shape);
    let mut metric = Metric::SingleTile;
    let mut form = None;
    for word in words {
        let home = || {
            let (x, y) = word.strip_prefix("home-")?.split_once('-')?;
            let (x, y) = (x.parse().ok()?, y.parse().ok()?);
            (x < shape.width() && y < shape.height()).then(|| shape.cell(x, y))
        };
        if let Some(layout) = Layout::named(word) {
            goal = layout.board(shape);
        } else if let Some(home) = home() {
            goal.swap(goal.blank(), home);
        } else if let Some(named) =
            [Metric::SingleTile, Metric::MultiTile].into_iter().find(|metric| metric.name() == word)
        {
            metric = named;
        } else if ["compact", "large"].contains(&word) {
            form = Some(word);
        } else {
            bail!("{word:?} is no layout, home or metric of {shape}, nor `compact` or `large`");
        }
    }
    let why = "full tables are for 14 to 32 cells (25 in the multi-tile metric)";
    let subject = Subject::new(Space::of(&goal), metric);
    let recipe = Recipe::full(&subject).with_context(|| format!("{shape} has none: {why}"))?;
    match form {
        None => Ok(recipe),
        Some("large") => Recipe::large(&subject).context("only multi-tile 4x4 sets have a large form"),
        Some(_) => Recipe::compact(&subject).context("only single-tile 4x4 and 5x5 sets have a compact form"),
    }
}

/// Gets the sets that `serve --prepare` names, one after another.
pub async fn prepare(engine: Arc<Engine>, recipes: Vec<Recipe>) {
    for recipe in recipes {
        let subject = recipe.subject();
        let has_compact_form = Recipe::compact(&subject).is_some_and(|compact| compact != recipe);
        if let Err(PrepareError::TooLarge { needed, budget }) = engine.tables().prepare(recipe, Origin::Requested).await
        {
            let [needed, budget] = [needed, budget].map(|bytes| bytes >> 20);
            let advice = if has_compact_form { "; their :compact form is smaller" } else { "" };
            tracing::error!(tables = %subject, "the tables to prepare need {needed} MiB, and do not fit in a --table-mb of {budget}{advice}");
        }
    }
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
            self.sets.push(recipe("4x4").map_err(Failure::Other)?);
        }
        let store = store(&self.tables)?;
        self.sets.into_iter().try_for_each(|recipe| build(&store, recipe))?;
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

/// The whole file of a recipe that was asked for, if there is one. Damaged ones are set aside.
fn find(store: &Store, recipe: &Recipe) -> Option<StoredFile> {
    let holds_it = |file: &StoredFile| match file
        .recipe()
        .and_then(|found| (found == *recipe).then(|| file.check()).transpose())
    {
        Ok(checked) => checked.is_some(),
        Err(error) => {
            match error.is_damage().then(|| file.set_aside()) {
                Some(Ok(aside)) => tracing::warn!("{error}; moved it to {}", aside.display()),
                _ => tracing::warn!("{error}"),
            }
            false
        }
    };
    let files = store.list("tables").into_iter();
    files.filter(|file| file.subject == recipe.subject() && file.origin == Origin::Requested).find(holds_it)
}

fn build(store: &Store, recipe: Recipe) -> Result<(), Failure> {
    let subject = recipe.subject();
    let began = Instant::now();
    let wait = || {
        eprintln!("Another process is building {subject}; waiting for it.");
        true
    };
    let claim = store.claim(&recipe, Origin::Requested, wait);
    let found = find(store, &recipe);
    let progress = table_progress::bar("");
    let threads = Threads { count: platform::cores(), report: &|share| progress(&subject, share) };
    let smaller = save_smaller_sets(store, &recipe, &threads);
    if let Some(file) = found {
        drop(progress);
        return Ok(writeln!(io::stdout(), "{} is built already", file.path.display())?);
    }
    let claim = claim.map_err(Failure::other)?.expect("it has waited");
    let set = platform::block_on(TableSet::build(recipe, smaller.as_ref(), &threads));
    let set = set.with_context(|| format!("cannot build {subject}")).map_err(Failure::Other)?;
    let path = claim.save(&set).map_err(Failure::other)?;
    drop(progress);
    let bytes = HumanBytes(set.bytes() as u64);
    Ok(writeln!(io::stdout(), "Built {} in {:.1?}; it takes {bytes} in memory", path.display(), began.elapsed())?)
}

/// Saves the subject's smaller sets, which a command reads in milliseconds and searches with while it
/// reads a large one. No one asked for them, so a failure goes unreported. Returns the last that
/// it built, if the recipe might be made from that.
fn save_smaller_sets(store: &Store, recipe: &Recipe, threads: &Threads<'_>) -> Option<TableSet> {
    let subject = recipe.subject();
    let saved: Vec<_> = store.list("tables").iter().filter_map(|file| file.recipe().ok()).collect();
    let mut last = None;
    for smaller in Recipe::all(&subject).into_iter().take_while(|other| other != recipe) {
        // The compact form of a dynamic set is neither quicker to read nor to build.
        let is_useless = matches!(recipe, Recipe::Dynamic(_)) && Recipe::compact(&subject).as_ref() == Some(&smaller);
        if !saved.contains(&smaller) && !is_useless {
            let claim = store.claim(&smaller, Origin::Automatic, || false).ok()??;
            let _ = claim.save(last.insert(platform::block_on(TableSet::build(smaller, None, threads)).ok()?));
        }
    }
    last.filter(|_| matches!(recipe, Recipe::Signposts(_)))
}
