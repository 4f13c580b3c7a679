//! A file that a flag names, with `-` for standard input.

use std::{
    io::{self, IsTerminal},
    path::Path,
};

use anyhow::{Context, Result};
use encoding_rs::Encoding;

use crate::input::Source;

pub fn open(path: &Path, encoding: Option<&'static Encoding>) -> Result<Source> {
    if path != "-" {
        return Source::open(path, encoding).with_context(|| format!("cannot read {}", path.display()));
    }
    if io::stdin().is_terminal() {
        eprintln!("Type the input, then Ctrl-D:");
    }
    Source::of_pipe(io::stdin(), encoding).context("cannot read standard input")
}

pub fn read_text(path: &Path) -> Result<String> {
    Ok(open(path, None)?.whole_text()?)
}
