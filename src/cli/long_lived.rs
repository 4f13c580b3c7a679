//! The settings of an engine that outlives many calls: the daemon's, or that of a program which has it in its process.

use std::{io, sync::Arc};

use anyhow::{Result, anyhow};
use clap::{Args, Command, FromArgMatches, value_parser};

use super::{
    flags::{self, TableUse},
    set_name,
};
use crate::{
    engine::{self, Engine, PrepareError, TableSettings},
    library::Solver,
    platform::Runtime,
    tables::{Origin, Recipe},
};

#[derive(Args)]
pub struct EngineFlags {
    /// The search threads [default: one a core]
    #[arg(long, env = "SLIDED_WORKERS", value_name = "N", value_parser = value_parser!(u16).range(1..=flags::MAX_WORKERS))]
    workers: Option<u16>,
    /// The size of the transposition cache in MiB; 0 turns it off [default: an eighth of what the process may have, up to 256]
    #[arg(long, env = "SLIDED_CACHE_MB", value_name = "N", value_parser = value_parser!(u32).range(..1 << 24))]
    cache_mb: Option<u32>,
    #[command(flatten)]
    tables: TableUse,
    #[arg(long, env = "SLIDED_PREPARE", value_name = "SET", value_delimiter = ',', value_parser = set_name::recipe)]
    #[arg(help = format!("Load full tables in the background, building them if they are missing. {}", set_name::HELP))]
    pub prepare: Vec<Recipe>,
}

impl EngineFlags {
    pub fn settings(&self) -> engine::Settings {
        let default = engine::Settings::default();
        engine::Settings {
            workers: self.workers.map_or(default.workers, Into::into),
            cache_bytes: self.cache_mb.map_or(default.cache_bytes, |mebibytes| (mebibytes as usize) << 20),
            tables: TableSettings { long_lived: true, ..self.tables.settings() },
            ..default
        }
    }

    /// Several such processes often run side by side, so they share their tables.
    fn start_in_process(self) -> io::Result<Arc<Engine>> {
        let mut settings = self.settings();
        settings.tables.shares_files = true;
        let engine = Engine::start_on(Runtime::start()?, settings)?;
        if !self.prepare.is_empty() {
            let preparing = prepare(engine.clone(), self.prepare);
            engine.runtime().spawn_thread("prepare", || preparing)?;
        }
        Ok(engine)
    }
}

/// Gets the sets that `--prepare` names, one after another.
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

/// A solver with the settings that the daemon would take from this process's variables.
pub fn solver_from_environment() -> Result<Solver> {
    let matches = EngineFlags::augment_args(Command::new("slided")).try_get_matches_from(["slided"]);
    // The lines after the first are advice for a command line.
    let refusal =
        |error: clap::Error| anyhow!("a SLIDED_ variable: {}", error.to_string().lines().next().unwrap_or(""));
    let flags = matches.and_then(|matches| EngineFlags::from_arg_matches(&matches)).map_err(refusal)?;
    Ok(Solver { engine: flags.start_in_process()? })
}
