//! `slided train`, which is for working on slided and so is left out of the help.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Context;
use clap::Args;

use super::{Failure, Outcome};
use crate::search::shorten;

/// Learn the weights of the score that guides the beam search
#[derive(Args)]
pub struct Train {
    /// The weights depend on this alone
    #[arg(long, default_value = "1")]
    seed: u64,
    /// The folder to write the files to, such as src/search/shorten/weights
    folder: PathBuf,
}

impl Train {
    pub fn run(self) -> Result<Outcome, Failure> {
        let failed = |path: &Path| format!("cannot write {}", path.display());
        fs::create_dir_all(&self.folder).with_context(|| failed(&self.folder)).map_err(Failure::Other)?;
        for (name, weights) in shorten::train(self.seed, &|line| eprintln!("{line}")) {
            let path = self.folder.join(name);
            fs::write(&path, weights).with_context(|| failed(&path)).map_err(Failure::Other)?;
        }
        Ok(Outcome::Yes)
    }
}
