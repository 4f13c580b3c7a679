//! A file that a flag names, with `-` for standard input.

use std::{
    io::{self, IsTerminal},
    path::Path,
};

use anyhow::{Context, Result};
use encoding_rs::Encoding;

use crate::input::Source;

/// Reads the value of `--encoding`.
pub fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or("it is no label of the WHATWG Encoding Standard")
}

pub fn open(path: &Path, encoding: Option<&'static Encoding>) -> Result<Source> {
    if path != "-" {
        return Source::open(path, encoding).with_context(|| format!("cannot read {}", path.display()));
    }
    if io::stdin().is_terminal() {
        eprintln!("Type the input, then Ctrl-D:");
    }
    Source::of_pipe(io::stdin(), encoding).context("cannot read standard input")
}
