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

use super::{FileError, FileStamp, Recipe, Subject, TableSet, file};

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
        matches!(self, Self::Unusable { cause, .. } if !matches!(cause, FileError::Io(_) | FileError::Version(_)))
    }

    /// Whether the fault is the system's, such as a shortage of descriptors, and so may be gone later.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Write { .. } | Self::Unusable { cause: FileError::Io(_), .. })
    }
}

/// Why a set is saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SaveReason {
    Requested,
    Automatic,
}

/// A file of the store, as its folder lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredFile {
    pub path: PathBuf,
    pub subject: Subject,
    pub origin: SaveReason,
    pub bytes: u64,
    modified: SystemTime,
}

/// The sole right to write one file.
pub struct Claim {
    store: Store,
    origin: SaveReason,
    _lock: File,
}

fn writing(path: &Path) -> impl Fn(io::Error) -> StoreError {
    |cause| StoreError::Write { path: path.to_owned(), cause }
}

/// The files of a folder whose names begin with a subject, in order.
fn files_in(folder: &Path, origin: SaveReason) -> Vec<StoredFile> {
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

    /// The store in the user's cache folder, if the user has one.
    pub fn of_user() -> Option<Self> {
        Some(Self::new(dirs::cache_dir()?.join("slided")))
    }

    pub fn folder(&self, origin: SaveReason) -> PathBuf {
        match origin {
            SaveReason::Requested => self.folder.clone(),
            SaveReason::Automatic => self.folder.join("auto"),
        }
    }

    /// The files that have an extension: `tables`, or `damaged` for those that were set aside.
    pub fn list(&self, extension: &str) -> Vec<StoredFile> {
        let files = [SaveReason::Requested, SaveReason::Automatic].map(|origin| files_in(&self.folder(origin), origin));
        files.into_iter().flatten().filter(|file| file.has_extension(extension)).collect()
    }

    /// Where a recipe is saved. The first set of a subject that is asked for is named for the subject
    /// alone, which is the one name that readers of version 1 look for.
    pub fn path(&self, recipe: &Recipe, origin: SaveReason) -> PathBuf {
        let (subject, folder) = (recipe.subject, self.folder(origin));
        let [plain, labelled] =
            [format!("{subject}.tables"), format!("{subject}.{}.tables", recipe.label())].map(|name| folder.join(name));
        let is_free =
            || !labelled.exists() && open(&plain, subject).map_or(!plain.exists(), |file| file.recipe == *recipe);
        if origin == SaveReason::Requested && file::version(recipe) == 1 && is_free() { plain } else { labelled }
    }

    /// Takes the right to write a recipe's file. If another process has it, this waits if `wait` says so.
    pub fn claim(
        &self,
        recipe: &Recipe,
        origin: SaveReason,
        wait: impl FnOnce() -> bool,
    ) -> Result<Option<Claim>, StoreError> {
        let folder = self.folder(origin);
        fs::create_dir_all(&folder).map_err(writing(&folder))?;
        let lock_path = match origin {
            SaveReason::Requested => folder.join(format!("{}.lock", recipe.subject)),
            SaveReason::Automatic => self.path(recipe, origin).with_extension("lock"),
        };
        let lock = File::create(&lock_path).map_err(writing(&lock_path))?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(writing(&lock_path)(error)),
            Err(TryLockError::WouldBlock) if wait() => lock.lock().map_err(writing(&lock_path))?,
            Err(TryLockError::WouldBlock) => return Ok(None),
        }
        Ok(Some(Claim { store: self.clone(), origin, _lock: lock }))
    }

    /// Removes what was saved unasked, and the files that were set aside. Returns them.
    pub fn clean(&self) -> Result<Vec<StoredFile>, StoreError> {
        let mut files = files_in(&self.folder(SaveReason::Automatic), SaveReason::Automatic);
        files.extend(self.list("damaged").into_iter().filter(|file| file.origin == SaveReason::Requested));
        files.iter().try_for_each(|file| fs::remove_file(&file.path).map_err(writing(&file.path)))?;
        // It stays if it holds anything else.
        let _ = fs::remove_dir(self.folder(SaveReason::Automatic));
        Ok(files)
    }
}

fn open(path: &Path, subject: Subject) -> Result<file::Reader<File>, FileError> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    file::Reader::open(subject, file, length)
}

impl StoredFile {
    fn has_extension(&self, extension: &str) -> bool {
        self.path.extension().is_some_and(|own| own == extension)
    }

    /// Whether the file's name says that it holds a recipe.
    pub fn is_labelled(&self, recipe: &Recipe) -> bool {
        self.path.with_extension("").extension().is_some_and(|label| *label == *recipe.label())
    }

    fn with_reader<T>(&self, read: impl FnOnce(file::Reader<File>) -> Result<T, FileError>) -> Result<T, StoreError> {
        let unusable = |cause| StoreError::Unusable { path: self.path.clone(), cause };
        open(&self.path, self.subject).and_then(read).map_err(unusable)
    }

    /// Reads the header alone.
    pub fn recipe(&self) -> Result<Recipe, StoreError> {
        self.with_reader(|reader| Ok(reader.recipe))
    }

    pub fn check(&self) -> Result<(), StoreError> {
        self.with_reader(file::Reader::check)
    }

    pub fn load(&self) -> Result<TableSet, StoreError> {
        self.with_reader(file::Reader::read)
    }

    pub fn map(&self) -> Result<(TableSet, FileStamp), StoreError> {
        self.with_reader(file::Reader::map)
    }

    /// Makes a file that was saved unasked the last to be removed. The time is kept on its lock file,
    /// since a change of its own would look like a write to a process that has mapped it.
    pub fn mark_used(&self) {
        if self.origin == SaveReason::Automatic {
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
        let is_short = matches!(error, StoreError::Unusable { cause: FileError::Length, .. });
        is_short && self.modified.elapsed().unwrap_or_default() < COPYING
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
        let path = self.store.path(&set.recipe, self.origin);
        // What a builder that was killed left under this name is overwritten.
        let partial = path.with_extension("partial");
        let write = || {
            if self.origin == SaveReason::Automatic {
                make_room(&self.store.folder(self.origin), set.bytes as u64, AUTO_BYTES)?;
            }
            let created = File::create(&partial)?;
            file::write(set, &created)?;
            // A file that a crash leaves torn fails its checksum. That costs a build, which no one asked for.
            if self.origin == SaveReason::Requested {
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
    let files = files_in(folder, SaveReason::Automatic).into_iter().filter(|file| !file.has_extension("lock"));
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
    use crate::tables::{Form, SetBuilder, TwoThreads};

    #[test]
    fn forms_of_one_subject_lie_side_by_side_and_the_first_has_the_plain_name() {
        let folder = tempfile::tempdir().unwrap();
        let (store, subject) = (Store::new(folder.path().into()), Subject::named("3x3-home-0-0-single-tile").unwrap());
        let forms = [Form::Compact, Form::Signposts, Form::Compact];
        for recipe in forms.map(|form| Recipe { form, ..Recipe::drawn(subject, &[".AA AAB BBB"]) }) {
            let claim = store.claim(&recipe, SaveReason::Requested, || false).unwrap().unwrap();
            claim.save(&SetBuilder::new(recipe).run(&TwoThreads).unwrap()).unwrap();
        }
        let describe = |file: &StoredFile| {
            let name = file.path.file_name().unwrap().to_str().unwrap().replace(&subject.to_string(), "");
            format!("{name} {:?}", file.load().unwrap().recipe.form)
        };
        let expected = [".4-4-signposts.tables Signposts", ".tables Compact"];
        assert_eq!(store.list("tables").iter().map(describe).collect_vec(), expected);
    }

    #[cfg(unix)]
    #[test]
    fn a_mapped_set_is_trusted_until_its_file_is_written_to() {
        use std::io::Write;

        let folder = tempfile::tempdir().unwrap();
        let (store, subject) = (Store::new(folder.path().into()), Subject::named("2x4-home-0-0-single-tile").unwrap());
        let built = SetBuilder::new(Recipe::drawn(subject, &[".A AA BB BB"])).run(&TwoThreads).unwrap();
        let save =
            || store.claim(&built.recipe, SaveReason::Automatic, || false).unwrap().unwrap().save(&built).unwrap();
        let mut writer = File::options().write(true).open(save()).unwrap();
        writer.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        let file = store.list("tables").remove(0);
        let (mapped, stamp) = file.map().unwrap();
        file.mark_used();
        save();
        assert!(mapped.entries().eq(built.entries()) && stamp.holds());
        writer.write_all(b"x").unwrap();
        assert!(!stamp.holds());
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
        files_in(folder.path(), SaveReason::Automatic)[0].mark_used();
        make_room(folder.path(), 100, 300).unwrap();
        assert_eq!(names.map(|name| folder.path().join(name).exists()), [true, true, false, true]);
    }
}
