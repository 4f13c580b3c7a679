//! Builds and saves a set that was asked for.

use std::{
    io::{self, Write},
    time::Instant,
};

use anyhow::Context;
use indicatif::HumanBytes;

use crate::{
    cli::{Failure, table_progress},
    platform,
    tables::{Origin, Recipe, Store, StoredFile, TableSet, Threads},
};

/// The whole file of a recipe that was asked for, if there is one. Damaged ones are set aside.
fn find(store: &Store, recipe: &Recipe) -> Option<StoredFile> {
    let check = |file: &StoredFile| if file.recipe()? == *recipe { file.check().map(|()| true) } else { Ok(false) };
    let holds_it = |file: &StoredFile| match check(file) {
        Ok(holds_it) => holds_it,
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

pub fn build(store: &Store, recipe: Recipe) -> Result<(), Failure> {
    let subject = recipe.subject();
    let began = Instant::now();
    let wait = || {
        eprintln!("Another process is building {subject}; waiting for it.");
        true
    };
    let claim = store.claim(&recipe, Origin::Requested, wait);
    let found = find(store, &recipe);
    let progress = table_progress::bar("");
    let threads = Threads { count: platform::cores(), report: &|fraction| progress(&subject, fraction) };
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
