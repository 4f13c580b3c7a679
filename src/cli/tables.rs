//! `slided tables`.

use std::{
    io::{self, Write},
    time::Instant,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::{Args, Subcommand};
use indicatif::HumanBytes;

use super::{Failure, Outcome, flags::TableDir, output};
use crate::{
    puzzle::{Layout, Metric, Shape, Space},
    tables::{Form, Recipe, SetBuilder, Store, Subject},
};

pub const SET_HELP: &str = "A set is WxH, then any of :LAYOUT or :home-X-Y for another place of the blank, and \
                            :multi-tile. 4x4 takes 1.4 GiB of disk and memory, and the slower 4x4:compact 190 MiB";

/// Build, list or verify the full tables on disk
#[derive(Args)]
#[command(after_help = "Examples:
  slided tables build
  slided tables build 5x5 4x4:spiral 4x4:multi-tile
  slided tables verify")]
pub struct Tables {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Build sets that are missing, damaged or of another form, on all cores [default: 4x4]
    Build(Selection),
    /// List the sets on disk
    List(Selection),
    /// Check sets against their checksums [default: all on disk]
    Verify(Selection),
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
    let mut parts = name.split(':');
    let shape: Shape = parts.next().unwrap_or_default().parse()?;
    let (mut goal, mut metric, mut compact) = (Layout::BlankLast.board(shape), Metric::SingleTile, false);
    for part in parts {
        let home = || {
            let (x, y) = part.strip_prefix("home-")?.split_once('-')?;
            let (x, y) = (x.parse().ok()?, y.parse().ok()?);
            (x < shape.width() && y < shape.height()).then(|| shape.cell(x, y))
        };
        if let Some(layout) = Layout::named(part) {
            goal = layout.board(shape);
        } else if let Some(home) = home() {
            goal.swap(goal.blank(), home);
        } else if let Some(named) =
            [Metric::SingleTile, Metric::MultiTile].into_iter().find(|metric| metric.name() == part)
        {
            metric = named;
        } else if part == "compact" {
            compact = true;
        } else {
            bail!("{part:?} is no layout, home or metric of {shape}, nor `compact`");
        }
    }
    let why = "full tables are for 14 to 25 cells (16 in the multi-tile metric)";
    let recipe = Recipe::full(Subject { space: Space::of(&goal), metric });
    let recipe = recipe.with_context(|| format!("{shape} has none: {why}"))?;
    ensure!(!compact || recipe.form == Form::Signposts, "only single-tile 4x4 sets have a compact form");
    Ok(if compact { recipe.compact() } else { recipe })
}

impl Tables {
    pub fn run(self) -> Result<Outcome, Failure> {
        let (Action::Build(selection) | Action::List(selection) | Action::Verify(selection)) = &self.action;
        let no_folder = || Failure::bad_input(anyhow!("this user has no cache folder; give --table-dir"));
        let (store, sets) = (selection.tables.store().ok_or_else(no_folder)?, &selection.sets);
        let mut stored = store.list();
        stored.retain(|(subject, _)| sets.is_empty() || sets.iter().any(|recipe| recipe.subject == *subject));
        if stored.is_empty() && sets.is_empty() && !matches!(self.action, Action::Build(_)) {
            eprintln!("There are no tables in {}.", store.folder().display());
        }

        let mut outcome = Outcome::Yes;
        match self.action {
            Action::Build(_) if sets.is_empty() => build(&store, recipe("4x4").map_err(Failure::Other)?)?,
            Action::Build(_) => sets.iter().try_for_each(|recipe| build(&store, recipe.clone()))?,
            Action::List(_) => {
                for (subject, bytes) in stored {
                    writeln!(io::stdout(), "{}\t{}", store.path(subject).display(), HumanBytes(bytes))?;
                }
            }
            Action::Verify(_) => {
                let named = sets.iter().map(|recipe| recipe.subject);
                for subject in itertools::Itertools::unique(named.chain(stored.iter().map(|&(subject, _)| subject))) {
                    let (path, loaded) = (store.path(subject), store.load(subject));
                    outcome = outcome.max(Outcome::yes_if(matches!(loaded, Ok(Some(_)))));
                    match loaded {
                        Ok(Some(set)) => {
                            let has_two_forms = Recipe::full(subject).is_some_and(|full| full.form != set.recipe.form);
                            let form = if has_two_forms { ", and compact" } else { "" };
                            writeln!(io::stdout(), "{} is whole{form}", path.display())?;
                        }
                        Ok(None) => writeln!(io::stdout(), "{} is missing", path.display())?,
                        Err(error) => writeln!(io::stdout(), "{error}")?,
                    }
                }
            }
        }
        Ok(outcome)
    }
}

fn build(store: &Store, recipe: Recipe) -> Result<(), Failure> {
    let (subject, began) = (recipe.subject, Instant::now());
    let (path, is_built) =
        (store.path(subject), || store.load_or_set_aside(subject).is_some_and(|set| set.recipe == recipe));
    let waiting = || eprintln!("Another process is building {subject}; waiting for it.");
    let claim = store.claim(&recipe, waiting);
    if is_built() {
        return Ok(writeln!(io::stdout(), "{} is built already", path.display())?);
    }
    let claim = claim.map_err(Failure::other)?;
    let bar = output::progress_bar(1000, "{msg} {bar:30} {percent}% {elapsed}").with_message(subject.to_string());
    let set = SetBuilder::new(recipe).run(|share| bar.set_position((share * 1000.0) as u64));
    let set = set.with_context(|| format!("cannot build {subject}")).map_err(Failure::Other)?;
    claim.save(&set).map_err(Failure::other)?;
    bar.finish_and_clear();
    Ok(writeln!(
        io::stdout(),
        "Built {} in {:.1?}; it takes {} in memory",
        path.display(),
        began.elapsed(),
        HumanBytes(set.bytes() as u64)
    )?)
}
