//! Tools for working on slided, which its users do not need. Run them with `cargo run --release --package xtask`.

mod training;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Learn the weights of the score that guides the beam search
    Train {
        /// The weights depend on this alone
        #[arg(long, default_value = "1")]
        seed: u64,
        /// The folder to write the files to, such as src/search/shorten/weights
        folder: PathBuf,
    },
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Train { seed, folder } => train(seed, &folder),
    }
}

fn train(seed: u64, folder: &Path) -> Result<()> {
    let failed = |path: &Path| format!("cannot write {}", path.display());
    fs::create_dir_all(folder).with_context(|| failed(folder))?;
    for (name, weights) in training::train(seed, &|line| eprintln!("{line}")) {
        let path = folder.join(name);
        fs::write(&path, weights).with_context(|| failed(&path))?;
    }
    Ok(())
}
