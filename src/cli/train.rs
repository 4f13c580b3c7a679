//! `slided train`, which is for working on slided and so is left out of the help.

use std::{fs, path::PathBuf};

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
    /// The file to write, such as src/search/shorten/weights.bin
    output: PathBuf,
}

impl Train {
    pub fn run(self) -> Result<Outcome, Failure> {
        let weights = shorten::train(self.seed, &mut |line| eprintln!("{line}"));
        fs::write(&self.output, weights)
            .with_context(|| format!("cannot write {}", self.output.display()))
            .map_err(Failure::Other)?;
        Ok(Outcome::Yes)
    }
}
