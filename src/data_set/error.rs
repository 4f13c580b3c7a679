//! Why a data set cannot be begun, or gone on with.

use std::{io, path::PathBuf};

use crate::input::FileError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Input(#[from] FileError),
    /// Nothing has been changed.
    #[error("--output: {} {cause}", path.display())]
    Refused { path: PathBuf, cause: Refusal },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("the input changed while it was read")]
    InputChanged,
}

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("is being written by another run")]
    Locked,
    #[error("is unfinished; go on with --resume, or remove it")]
    Unfinished,
    #[error("was begun with other flags, for its {0}; give those, or remove it")]
    BegunOtherwise(String),
    #[error("was made with other flags, for its {0}; give those, or leave out --resume to replace it")]
    MadeOtherwise(String),
    #[error("has no record beside it of the flags that made it; leave out --resume to replace it")]
    NoManifest,
    #[error("has changed since it was written; leave out --resume to replace it")]
    Changed,
    #[error("cannot be read: {0}")]
    BadManifest(String),
    #[error("cannot be resumed: its columns are not those of this input and command")]
    OtherColumns,
    #[error("cannot be resumed: its row {0} is not that of this input and command")]
    OtherRow(usize),
}
