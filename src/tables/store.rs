//! The folder of full tables.
//!
//! A file is written under a temporary name and renamed into place, so a reader sees all of it or
//! none. A builder holds a lock that the system releases however its process ends.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
};

use itertools::iproduct;

use super::{FileError, Recipe, Subject, TableSet, additive, file};
use crate::puzzle::{Metric, Shape, Space};

#[derive(Clone, Debug)]
pub struct Store {
    folder: PathBuf,
}

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("{} is not used: {cause}", path.display())]
    Unusable { path: PathBuf, cause: FileError },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
}

/// The sole right to write one subject's file.
pub struct Claim {
    path: PathBuf,
    _lock: File,
}

fn writing(path: &Path) -> impl Fn(io::Error) -> StoreError {
    |cause| StoreError::Write { path: path.to_owned(), cause }
}

impl Store {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// The store in the user's cache folder, if the user has one.
    pub fn of_user() -> Option<Self> {
        Some(Self::new(dirs::cache_dir()?.join("slided")))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn path(&self, subject: Subject) -> PathBuf {
        self.folder.join(format!("{subject}.tables"))
    }

    /// The subjects that have a file, with its size.
    pub fn list(&self) -> Vec<(Subject, u64)> {
        let shapes = iproduct!(2..=5, 2..=12).map(|(width, height)| Shape::of(width, height));
        let spaces = shapes.filter(|shape| shape.width() <= shape.height() && shape.cells() <= additive::MAX_CELLS);
        let spaces = spaces.flat_map(|shape| (0..shape.cells().div_ceil(2)).map(move |home| Space { shape, home }));
        let subjects = iproduct!(spaces, [Metric::SingleTile, Metric::MultiTile]);
        let subjects = subjects.map(|(space, metric)| Subject { space, metric });
        subjects.filter_map(|subject| Some((subject, fs::metadata(self.path(subject)).ok()?.len()))).collect()
    }

    /// Reads and checks a subject's file, if there is one.
    pub fn load(&self, subject: Subject) -> Result<Option<TableSet>, StoreError> {
        let path = self.path(subject);
        let read = |opened: File| file::read(subject, &opened, opened.metadata()?.len());
        match File::open(&path) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
            opened => {
                let set = opened.map_err(FileError::Io).and_then(read);
                set.map(Some).map_err(|cause| StoreError::Unusable { path, cause })
            }
        }
    }

    /// Like [`Self::load`], but a file that cannot be used is logged, and set aside if damaged.
    pub fn load_or_set_aside(&self, subject: Subject) -> Option<TableSet> {
        let error = match self.load(subject) {
            Ok(set) => return set,
            Err(error) => error,
        };
        let aside = self.path(subject).with_extension("damaged");
        match &error {
            StoreError::Unusable { path, cause } if cause.is_damage() && fs::rename(path, &aside).is_ok() => {
                tracing::warn!("{error}; moved it to {}", aside.display());
            }
            _ => tracing::warn!("{error}"),
        }
        None
    }

    /// Takes the right to write a recipe's file. If another process has it, calls `waiting` and waits.
    pub fn claim(&self, recipe: &Recipe, waiting: impl FnOnce()) -> Result<Claim, StoreError> {
        fs::create_dir_all(&self.folder).map_err(writing(&self.folder))?;
        let path = self.path(recipe.subject);
        let lock_path = path.with_extension("lock");
        let lock = File::create(&lock_path).map_err(writing(&lock_path))?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(writing(&lock_path)(error)),
            Err(TryLockError::WouldBlock) => {
                waiting();
                lock.lock().map_err(writing(&lock_path))?;
            }
        }
        Ok(Claim { path, _lock: lock })
    }
}

impl Claim {
    pub fn save(self, set: &TableSet) -> Result<(), StoreError> {
        // What a builder that was killed left under this name is overwritten.
        let partial = self.path.with_extension("partial");
        let write = || {
            let created = File::create(&partial)?;
            file::write(set, &created)?;
            created.sync_all()?;
            fs::rename(&partial, &self.path)
        };
        write().map_err(|error| {
            let _ = fs::remove_file(&partial);
            writing(&self.path)(error)
        })
    }
}
