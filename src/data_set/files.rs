//! The files of one output, and the order in which they change.
//!
//! | File | Holds |
//! |---|---|
//! | `OUT` | The rows. A new output grows here. |
//! | `OUT.partial` | The rows that will replace an older `OUT`, which stays whole until they are complete |
//! | `OUT.unfinished` | The manifest of the run that is under way |
//! | `OUT.settings` | The manifest of the finished `OUT` |

use std::{
    fs::{self, File, TryLockError},
    io::{self, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use super::{
    columns::{OutputColumns, from_start},
    error::{Error, Refusal},
    manifest::{Manifest, Writes},
    settings::Settings,
};
use crate::platform;

const UNFINISHED: &str = "unfinished";
const SETTINGS: &str = "settings";

pub struct Files {
    path: PathBuf,
    /// The same with any symbolic link followed, since a rename would replace the link itself.
    target: PathBuf,
    /// Locked, as the partial file is.
    output: File,
    partial: Option<File>,
    writes: Writes,
    /// Whether an earlier run's rows are being added to.
    is_resumed: bool,
    is_created: bool,
}

impl Files {
    /// Makes the output if there is none, and keeps other runs from it.
    pub fn lock(path: &Path) -> Result<Self, Error> {
        let is_created = !path.exists();
        let output = open_locked(path)?;
        let target = if path.is_symlink() { fs::canonicalize(path).map_err(failure(path))? } else { path.to_owned() };
        Ok(Self {
            path: path.to_owned(),
            target,
            output,
            partial: None,
            writes: Writes::Output,
            is_resumed: false,
            is_created,
        })
    }

    fn partial_path(&self) -> PathBuf {
        self.target.with_added_extension("partial")
    }

    /// The file that rows go to.
    pub fn working(&self) -> &File {
        self.partial.as_ref().unwrap_or(&self.output)
    }

    pub fn working_path(&self) -> PathBuf {
        if self.partial.is_some() { self.partial_path() } else { self.path.clone() }
    }

    pub fn output(&self) -> &File {
        &self.output
    }

    pub fn refuse(&self, cause: Refusal) -> Error {
        Error::Refused { path: self.working_path(), cause }
    }

    pub fn failure(&self) -> impl Fn(io::Error) -> Error + use<> {
        failure(&self.working_path())
    }

    fn read_manifest(&self, extension: &str) -> Result<Option<Manifest>, Error> {
        let path = self.path.with_added_extension(extension);
        let manifest = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            text => text.map_err(|error| error.to_string()).and_then(|text| Manifest::parse(&text)),
        };
        manifest.map(Some).map_err(|cause| Error::Refused { path, cause: Refusal::BadManifest(cause) })
    }

    /// The manifest of the rows that this run goes on from, if there are any. It changes nothing.
    pub fn earlier_manifest(&mut self, settings: &Settings, resume: bool) -> Result<Option<Manifest>, Error> {
        let output_bytes = bytes(&self.output).map_err(self.failure())?;
        let has_partial = fs::metadata(self.partial_path()).is_ok_and(|file| file.len() > 0);
        if output_bytes == 0 && !has_partial {
            return Ok(None);
        }
        // A manifest whose rows have been removed, or were never written, says nothing.
        let has_rows = |begun: &Manifest| match begun.writes {
            Writes::Output => output_bytes > 0,
            Writes::Replacement => has_partial,
            Writes::Retries => has_partial && output_bytes > 0,
        };
        let earlier = match self.read_manifest(UNFINISHED)?.filter(has_rows) {
            Some(begun) => {
                if begun.writes != Writes::Output {
                    self.partial = Some(open_locked(&self.partial_path())?);
                }
                match settings.differences(&begun.settings) {
                    _ if !resume => return Err(self.refuse(Refusal::Unfinished)),
                    Some(flags) => return Err(self.refuse(Refusal::BegunOtherwise(flags))),
                    None => begun,
                }
            }
            None if !resume || output_bytes == 0 => return Ok(None),
            None => {
                let made = self.read_manifest(SETTINGS)?.ok_or_else(|| self.refuse(Refusal::NoManifest))?;
                let is_same = from_start(&self.output).and_then(|output| made.describes(output, output_bytes));
                match settings.differences(&made.settings) {
                    _ if !is_same.map_err(self.failure())? => return Err(self.refuse(Refusal::Changed)),
                    Some(flags) => return Err(self.refuse(Refusal::MadeOtherwise(flags))),
                    None => made,
                }
            }
        };
        self.writes = earlier.writes;
        self.is_resumed = true;
        Ok(Some(earlier))
    }

    /// Completes an interrupted copy with retries from the output, so that the rows which were answered again are kept.
    pub fn take_up_retries(&mut self, columns: &OutputColumns) -> Result<(), Error> {
        let Some(partial) = self.partial.as_ref().filter(|_| self.writes == Writes::Retries) else { return Ok(()) };
        let complete = || {
            let (copied_rows, copied_bytes) = columns.whole_lines(partial, usize::MAX)?;
            let (_, done_bytes) = columns.whole_lines(&self.output, copied_rows)?;
            cut(partial, copied_bytes)?;
            (&self.output).seek(SeekFrom::Start(done_bytes))?;
            io::copy(&mut &self.output, &mut &*partial)
        };
        complete().map_err(self.failure())?;
        let begun = self.read_manifest(UNFINISHED)?.expect("it has been read");
        self.finish(&begun)
    }

    /// Gets the working file ready for more rows after so many bytes.
    pub fn begin(&mut self, manifest: &Manifest, kept_bytes: u64) -> Result<(), Error> {
        if !self.is_resumed && bytes(&self.output).map_err(self.failure())? > 0 {
            return self.begin_partial(manifest, Writes::Replacement);
        }
        self.write_manifest(UNFINISHED, &manifest.unfinished(self.writes))?;
        cut(self.working(), kept_bytes).map_err(self.failure())
    }

    pub fn begin_partial(&mut self, manifest: &Manifest, writes: Writes) -> Result<(), Error> {
        let partial = open_locked(&self.partial_path())?;
        let permissions = self.output.metadata().map(|output| output.permissions());
        self.writes = writes;
        self.is_resumed = false;
        let partial = self.partial.insert(partial);
        let emptied =
            cut(partial, 0).and_then(|()| partial.set_permissions(permissions?)).and_then(|()| partial.sync_all());
        emptied.map_err(self.failure())?;
        self.write_manifest(UNFINISHED, &manifest.unfinished(writes))
    }

    /// Makes the working file durable, and the output.
    pub fn finish(&mut self, manifest: &Manifest) -> Result<(), Error> {
        let working = self.working();
        let finished = working.sync_all().and_then(|()| manifest.finished(from_start(working)?, bytes(working)?));
        // Should the process end between these steps, the checksums keep this manifest from an older output.
        self.write_manifest(SETTINGS, &finished.map_err(self.failure())?)?;
        if self.partial.is_some() {
            fs::rename(self.partial_path(), &self.target)
                .and_then(|()| sync_name(&self.target))
                .map_err(self.failure())?;
        }
        if let Some(partial) = self.partial.take() {
            self.output = partial;
        }
        self.writes = Writes::Output;
        self.is_resumed = true;
        let unfinished = self.path.with_added_extension(UNFINISHED);
        fs::remove_file(&unfinished).and_then(|()| sync_name(&unfinished)).map_err(failure(&unfinished))
    }

    /// Removes what a run has begun that added no row. Returns whether that leaves nothing unfinished.
    pub fn abandon(&mut self) -> bool {
        if self.is_resumed {
            return false;
        }
        // What cannot be removed does no harm, since the next run can go on from it.
        let emptied = match self.partial.take() {
            Some(_) => fs::remove_file(self.partial_path()),
            None => self.output.set_len(0),
        };
        emptied.and_then(|()| fs::remove_file(self.path.with_added_extension(UNFINISHED))).is_ok()
    }

    /// Replaces a manifest whole.
    fn write_manifest(&self, extension: &str, manifest: &Manifest) -> Result<(), Error> {
        let path = self.path.with_added_extension(extension);
        let new = path.with_added_extension("new");
        let write = || {
            let mut file = File::create(&new)?;
            file.write_all(manifest.to_json().as_bytes())?;
            file.sync_all()?;
            fs::rename(&new, &path)?;
            sync_name(&path)
        };
        write().map_err(failure(&path))
    }
}

impl Drop for Files {
    /// An output that was made only to be locked is not left behind.
    fn drop(&mut self) {
        if self.is_created && bytes(&self.output).is_ok_and(|bytes| bytes == 0) {
            let _ = fs::remove_file(&self.path);
        }
    }
}

fn open_locked(path: &Path) -> Result<File, Error> {
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path).map_err(failure(path))?;
    // Some network disks have no locks.
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(Error::Refused { path: path.to_owned(), cause: Refusal::Locked }),
        _ => Ok(file),
    }
}

fn failure(path: &Path) -> impl Fn(io::Error) -> Error + use<> {
    let path = path.to_owned();
    move |cause| Error::Write { path: path.clone(), cause }
}

fn bytes(file: &File) -> io::Result<u64> {
    Ok(file.metadata()?.len())
}

/// Drops what a file has after so many bytes, and goes there.
fn cut(mut file: &File, bytes: u64) -> io::Result<()> {
    file.set_len(bytes)?;
    file.seek(SeekFrom::Start(bytes)).map(drop)
}

/// Makes a file's name durable.
fn sync_name(file: &Path) -> io::Result<()> {
    platform::sync_folder(file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new(".")))
}
