//! The folder of tables.
//!
//! Sets that a user asked for lie in the folder itself, and stay. Sets that were saved unasked lie in
//! its `auto` folder, which has a bound. A file is written under a temporary name and renamed into
//! place, so a reader sees all of it or none. A builder holds a lock that the system releases
//! however its process ends.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use itertools::Itertools;

use super::{
    file::{self, FileError, Loading},
    recipe::Recipe,
    set::TableSet,
    subject::Subject,
};
use crate::platform::{
    self,
    memory::{HugePageWriter, Version},
};

/// The most that the `auto` folder holds. The least recently used files make room.
const AUTO_BYTES: u64 = 4 << 30;
/// A file that was written this recently may not be whole yet.
const COPYING: Duration = Duration::from_secs(30);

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

impl StoreError {
    /// Whether the fault is in a file's bytes. A newer release's file is not damaged.
    pub fn is_damage(&self) -> bool {
        matches!(self, Self::Unusable { cause, .. } if !matches!(cause, FileError::Io(_) | FileError::Changing | FileError::Version(_)))
    }

    /// Whether the fault is the system's, such as a shortage of descriptors, and so may be gone later.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Write { .. } | Self::Unusable { cause: FileError::Io(_) | FileError::Changing, .. })
    }
}

/// Why a set was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A user asked for it by name.
    Requested,
    /// It was made unasked.
    Automatic,
}

/// A file of the store, as its folder lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredFile {
    pub path: PathBuf,
    pub subject: Subject,
    pub origin: Origin,
    pub bytes: u64,
    modified: SystemTime,
}

/// The sole right to write one file.
pub struct Claim {
    store: Store,
    origin: Origin,
    lock: File,
}

impl Drop for Claim {
    /// Closing the file would not be enough if the process has forked meanwhile, since the child has it open too.
    fn drop(&mut self) {
        let _ = self.lock.unlock();
    }
}

/// The usual folder of tables, if the user has a cache folder.
pub fn user_folder() -> Option<PathBuf> {
    Some(platform::cache_folder()?.join("slided"))
}

fn writing(path: &Path) -> impl Fn(io::Error) -> StoreError {
    |cause| StoreError::Write { path: path.to_owned(), cause }
}

/// The files of a folder whose names begin with a subject, in order.
fn files_in(folder: &Path, origin: Origin) -> Vec<StoredFile> {
    let describe = |entry: fs::DirEntry| {
        let subject = Subject::named(entry.file_name().to_str()?.split_once('.')?.0)?;
        let found = fs::metadata(entry.path()).ok().filter(fs::Metadata::is_file)?;
        Some(StoredFile { path: entry.path(), subject, origin, bytes: found.len(), modified: found.modified().ok()? })
    };
    let files = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(describe);
    files.sorted_by(|a, b| a.path.cmp(&b.path)).collect()
}

impl Store {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn folder(&self, origin: Origin) -> PathBuf {
        match origin {
            Origin::Requested => self.folder.clone(),
            Origin::Automatic => self.folder.join("auto"),
        }
    }

    /// The files that have an extension: `tables`, or `damaged` for those that were set aside.
    pub fn list(&self, extension: &str) -> Vec<StoredFile> {
        let files = [Origin::Requested, Origin::Automatic].map(|origin| files_in(&self.folder(origin), origin));
        files.into_iter().flatten().filter(|file| file.has_extension(extension)).collect()
    }

    /// Where a recipe is saved. The first set of a subject that is asked for is named for the subject alone.
    pub fn path(&self, recipe: &Recipe, origin: Origin) -> PathBuf {
        let subject = recipe.subject();
        let folder = self.folder(origin);
        let [unlabelled, labelled] =
            [format!("{subject}.tables"), format!("{subject}.{}.tables", recipe.label())].map(|name| folder.join(name));
        let is_free = || {
            !labelled.exists()
                && read(&unlabelled, &subject, |file| Ok(file.recipe))
                    .map_or(!unlabelled.exists(), |held| held == *recipe)
        };
        if origin == Origin::Requested && is_free() { unlabelled } else { labelled }
    }

    /// Takes the right to write a recipe's file. If another process has it, this waits if `wait` says so.
    pub fn claim(
        &self,
        recipe: &Recipe,
        origin: Origin,
        wait: impl FnOnce() -> bool,
    ) -> Result<Option<Claim>, StoreError> {
        let folder = self.folder(origin);
        fs::create_dir_all(&folder).map_err(writing(&folder))?;
        let lock_path = match origin {
            Origin::Requested => folder.join(format!("{}.lock", recipe.subject())),
            Origin::Automatic => self.path(recipe, origin).with_extension("lock"),
        };
        let lock = File::create(&lock_path).map_err(writing(&lock_path))?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(writing(&lock_path)(error)),
            Err(TryLockError::WouldBlock) if wait() => lock.lock().map_err(writing(&lock_path))?,
            Err(TryLockError::WouldBlock) => return Ok(None),
        }
        Ok(Some(Claim { store: self.clone(), origin, lock }))
    }

    /// Removes what was saved unasked, and the files that were set aside. Returns them.
    #[cfg(feature = "cli")]
    pub fn clean(&self) -> Result<Vec<StoredFile>, StoreError> {
        let mut files = files_in(&self.folder(Origin::Automatic), Origin::Automatic);
        files.extend(self.list("damaged").into_iter().filter(|file| file.origin == Origin::Requested));
        files.iter().try_for_each(|file| fs::remove_file(&file.path).map_err(writing(&file.path)))?;
        // It stays if it holds anything else.
        let _ = fs::remove_dir(self.folder(Origin::Automatic));
        Ok(files)
    }
}

/// Opens a file and reads on from its header. What looks like damage in a file that is being written to is not.
fn read<T>(
    path: &Path,
    subject: &Subject,
    read_on: impl FnOnce(file::Reader<&File>) -> Result<T, FileError>,
) -> Result<T, FileError> {
    let file = File::open(path)?;
    let before = file.metadata()?;
    let result = file::Reader::open(subject, &file, before.len()).and_then(read_on);
    if result.is_err() && Version::of(&file.metadata()?)? != Version::of(&before)? {
        return Err(FileError::Changing);
    }
    result
}

impl StoredFile {
    fn has_extension(&self, extension: &str) -> bool {
        self.path.extension().is_some_and(|own| own == extension)
    }

    /// Whether the file's name says that it holds a recipe.
    #[cfg(any(test, feature = "service"))]
    pub fn is_labelled(&self, recipe: &Recipe) -> bool {
        self.path.with_extension("").extension().is_some_and(|label| *label == *recipe.label())
    }

    fn unusable(&self, cause: FileError) -> StoreError {
        StoreError::Unusable { path: self.path.clone(), cause }
    }

    /// Reads the header alone.
    pub fn recipe(&self) -> Result<Recipe, StoreError> {
        read(&self.path, &self.subject, |reader| Ok(reader.recipe)).map_err(|cause| self.unusable(cause))
    }

    #[cfg(feature = "cli")]
    pub fn check(&self) -> Result<(), StoreError> {
        read(&self.path, &self.subject, |reader| reader.check()).map_err(|cause| self.unusable(cause))
    }

    pub fn load(&self, loading: Loading) -> Result<TableSet, StoreError> {
        read(&self.path, &self.subject, |reader| reader.load(loading)).map_err(|cause| self.unusable(cause))
    }

    /// Makes a file that was saved unasked the last to be removed. The time is kept on its lock file,
    /// since a change of its own would look like a write to a process that has mapped it.
    pub fn mark_used(&self) {
        if self.origin == Origin::Automatic {
            let _ =
                File::create(self.path.with_extension("lock")).and_then(|lock| lock.set_modified(SystemTime::now()));
        }
    }

    fn last_used(&self) -> SystemTime {
        let marked = fs::metadata(self.path.with_extension("lock")).and_then(|lock| lock.modified());
        marked.map_or(self.modified, |marked| marked.max(self.modified))
    }

    /// Whether an error may only mean that someone is still copying the file in.
    pub fn may_be_arriving(&self, error: &StoreError) -> bool {
        match error {
            StoreError::Unusable { cause: FileError::Length, .. } => {
                self.modified.elapsed().unwrap_or_default() < COPYING
            }
            StoreError::Unusable { cause: FileError::Changing, .. } => true,
            _ => false,
        }
    }

    /// Renames a damaged file, so that it is not read again. Returns its new path.
    pub fn set_aside(&self) -> io::Result<PathBuf> {
        let aside = self.path.with_extension("damaged");
        fs::rename(&self.path, &aside).map(|()| aside)
    }
}

impl Claim {
    /// Returns the file's path.
    pub fn save(self, set: &TableSet) -> Result<PathBuf, StoreError> {
        let path = self.store.path(&set.recipe(), self.origin);
        // What a builder that was killed left under this name is overwritten.
        let partial = path.with_extension("partial");
        let write = || {
            if self.origin == Origin::Automatic {
                make_room(&self.store.folder(self.origin), set.bytes() as u64, AUTO_BYTES)?;
            }
            let created = File::create(&partial)?;
            let checksum = file::write(set, HugePageWriter::new(&created))?;
            set.contents().checksum().get_or_init(|| checksum);
            // A file that a crash leaves torn fails its checksum. That costs a build, which no one asked for.
            if self.origin == Origin::Requested {
                created.sync_all()?;
            }
            fs::rename(&partial, &path)
        };
        write().inspect_err(|_| drop(fs::remove_file(&partial))).map_err(writing(&path))?;
        Ok(path)
    }
}

/// Removes the least recently used files until so many more bytes stay within a bound. What is
/// saved unasked also never takes more than half of a disk's free space.
fn make_room(folder: &Path, bytes: u64, bound: u64) -> io::Result<()> {
    let files = files_in(folder, Origin::Automatic).into_iter().filter(|file| !file.has_extension("lock"));
    let mut kept = bytes;
    for file in files.sorted_by_cached_key(StoredFile::last_used).rev() {
        kept += file.bytes;
        if kept > bound {
            fs::remove_file(&file.path)?;
        }
    }
    #[cfg(unix)]
    if rustix::fs::statvfs(folder).is_ok_and(|disk| disk.f_bavail.saturating_mul(disk.f_frsize) < 2 * bytes) {
        return Err(io::ErrorKind::StorageFull.into());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tables::{Partitioning, additive::AdditiveRecipe, signposts::SignpostRecipe};

    fn halves() -> Partitioning {
        Partitioning::drawn(Subject::named("3x3-home-0-0-single-tile").unwrap().space, &[".AA AAB BBB"])
    }

    fn save(store: &Store, recipe: Recipe, origin: Origin) -> PathBuf {
        store.claim(&recipe, origin, || false).unwrap().unwrap().save(&TableSet::built(recipe)).unwrap()
    }

    #[test]
    fn sets_of_one_subject_lie_side_by_side_and_the_first_has_no_label() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::new(folder.path().into());
        let additive = Recipe::Additive(AdditiveRecipe(halves()));
        for recipe in [additive.clone(), Recipe::Signposts(SignpostRecipe(halves())), additive] {
            save(&store, recipe, Origin::Requested);
        }
        let describe = |file: &StoredFile| {
            let name = file.path.file_name().unwrap().to_str().unwrap().replace(&file.subject.to_string(), "");
            format!("{name} {}", file.load(Loading::Copy).unwrap().recipe().label())
        };
        let expected = [".4-4-signposts.tables 4-4-signposts", ".tables 4-4-compact"];
        assert_eq!(store.list("tables").iter().map(describe).collect_vec(), expected);
    }

    #[cfg(unix)]
    #[test]
    fn any_change_to_a_mapped_file_is_survived_and_noticed() {
        use std::io::Write;

        let write_unseen = |mut file: &File| {
            let modified = file.metadata()?.modified()?;
            file.write_all(b"x").and_then(|()| file.set_modified(modified))
        };
        let changes: [fn(&File) -> io::Result<()>; 3] =
            [|file| file.set_len(0), |mut file| file.write_all(b"x"), write_unseen];
        for change in changes {
            let folder = tempfile::tempdir().unwrap();
            let store = Store::new(folder.path().into());
            let path = save(&store, Recipe::Additive(AdditiveRecipe(halves())), Origin::Automatic);
            let file = store.list("tables").remove(0);
            // A file that has only just been written is copied.
            let mut loads = std::iter::repeat_with(|| file.load(Loading::Map).unwrap());
            let set = loads.find(|set| set.mapped_file().is_some()).unwrap();
            file.mark_used();
            assert!(set.mapped_file().unwrap().is_intact());
            change(&File::options().write(true).open(path).unwrap()).unwrap();
            std::hint::black_box(set.contents().entries().map(|pages| pages.bytes().to_vec()).collect_vec());
            assert!(!set.mapped_file().unwrap().is_intact());
        }
    }

    #[test]
    fn the_least_recently_used_files_make_room_and_no_one_elses() {
        let folder = tempfile::tempdir().unwrap();
        let names = [
            "notes.txt",
            "3x4-home-0-0-multi-tile.a.tables",
            "3x4-home-0-0-multi-tile.b.partial",
            "4x4-home-1-1-single-tile.c.tables",
        ];
        for (age, name) in (0..).zip(names.iter().rev()) {
            let file = File::create(folder.path().join(name)).unwrap();
            file.set_len(100).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(100 + age)).unwrap();
        }
        files_in(folder.path(), Origin::Automatic)[0].mark_used();
        make_room(folder.path(), 100, 300).unwrap();
        assert_eq!(names.map(|name| folder.path().join(name).exists()), [true, true, false, true]);
    }
}
