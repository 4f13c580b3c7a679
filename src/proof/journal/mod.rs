//! The folder in which a proof keeps its finished parts.
//!
//! It has one header, which is made whole and never changed, and a log for each process that has
//! finished a part, to which only that process appends. So there are no locks, and a network file
//! system needs only exclusive creation. `format` has the lines of both. A line of a log that fails its
//! checksum is passed over, which costs its part and never the proof.

mod format;
#[cfg(test)]
mod tests;

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

use self::format::{FORMAT, LogLine, Versioned, checksum, intact, line};
pub use self::format::{Header, PartName, Record, Statement, TableRecord, read_solution, write_moves};
use crate::{engine::MAX_PARTS, platform::sync_folder};

const HEADER: &str = "proof";
const LOG_PREFIX: &str = "parts-";
/// Begins the names of files that are on their way to being a header, and that nothing reads.
const SCRATCH_PREFIX: &str = ".proof-";
/// The random letters in a file's name, which keep processes on any number of machines apart.
const NAME_LETTERS: usize = 12;
/// A longer line is a damaged one. The longest solution, of 10,000 runs of 99 tiles, takes a quarter of this.
const MAX_LINE_BYTES: u64 = 4 << 20;

/// Reading and writing may succeed if they are tried again. The other errors will come every time.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write to the journal {}: {cause}", folder.display())]
    Write { folder: PathBuf, cause: io::Error },
    #[error("{} is damaged, or is not a journal's header", .0.display())]
    DamagedHeader(PathBuf),
    #[error("{} is not a part of a journal: {cause}", path.display())]
    Malformed { path: PathBuf, cause: serde_json::Error },
    #[error("the journal {} has format {format}, and this version reads only {FORMAT}", folder.display())]
    OtherFormat { folder: PathBuf, format: u32 },
    #[error("the journal {} is of another {field}, {value}", folder.display())]
    OtherStatement { folder: PathBuf, field: &'static str, value: String },
    #[error("the journal {} is of the scheme {kept}, and this solver uses {used}", folder.display())]
    OtherScheme { folder: PathBuf, kept: String, used: String },
    #[error("{} belongs to another journal; move it out of the folder", .0.display())]
    ForeignLog(PathBuf),
}

impl Error {
    /// Whether it was the disk that failed, rather than what is on it.
    pub fn is_io(&self) -> bool {
        matches!(self, Self::Read { .. } | Self::Write { .. })
    }
}

fn reading(path: &Path) -> impl Fn(io::Error) -> Error {
    |cause| Error::Read { path: path.to_owned(), cause }
}

fn writing(folder: &Path) -> impl Fn(io::Error) -> Error {
    |cause| Error::Write { folder: folder.to_owned(), cause }
}

pub struct Journal {
    folder: PathBuf,
    pub header: Header,
    checksum: String,
    /// This process's log, once it has something for it.
    log: Option<(File, PathBuf)>,
    /// The bytes of each log that have been read, or written by this process.
    seen: FxHashMap<PathBuf, u64>,
}

/// Makes a journal's folder if it is missing, and finds out that it can be written to before work is spent on it.
pub fn prepare_folder(folder: &Path) -> Result<(), Error> {
    let prepare = || {
        let folder = std::path::absolute(folder)?;
        let missing = folder.ancestors().take_while(|ancestor| !ancestor.exists()).count();
        fs::create_dir_all(&folder)?;
        folder.ancestors().skip(1).take(missing).try_for_each(sync_folder)?;
        scratch_file(&folder, "\n").map(drop)
    };
    prepare().map_err(writing(folder))
}

impl Journal {
    /// The journal in a folder, if there is one. It must be of this statement.
    pub fn open(folder: &Path, statement: &Statement) -> Result<Option<Self>, Error> {
        let path = folder.join(HEADER);
        let mut bytes = Vec::new();
        match File::open(&path).and_then(|file| file.take(MAX_LINE_BYTES).read_to_end(&mut bytes)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            outcome => outcome.map_err(reading(&path))?,
        };
        let folder = folder.to_owned();
        let json = intact(&bytes).ok_or_else(|| Error::DamagedHeader(path.clone()))?;
        let Versioned::<serde_json::Value> { format, .. } = parse(json, &path)?;
        if format != FORMAT {
            return Err(Error::OtherFormat { folder, format });
        }
        let Versioned::<Header> { rest: header, .. } = parse(json, &path)?;
        if let Some((field, value)) = header.statement.difference_from(statement) {
            return Err(Error::OtherStatement { folder, field, value: value.to_owned() });
        }
        if !(1..=MAX_PARTS).contains(&header.parts) {
            return Err(Error::DamagedHeader(path));
        }
        Ok(Some(Self { folder, header, checksum: checksum(json), log: None, seen: FxHashMap::default() }))
    }

    /// Writes a header into a folder that is there, unless another process has written one first.
    pub fn create(folder: &Path, header: &Header) -> Result<(), Error> {
        let write = || {
            let file = scratch_file(folder, &line(&Versioned { format: FORMAT, rest: header }))?;
            match file.persist_noclobber(folder.join(HEADER)) {
                Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => Err(failure.error),
                _ => sync_folder(folder),
            }
        };
        write().map_err(writing(folder))
    }

    /// Refuses a solver whose parts are not those of this journal.
    pub fn check_scheme(&self, used: &str) -> Result<(), Error> {
        if self.header.scheme == used {
            return Ok(());
        }
        Err(Error::OtherScheme { folder: self.folder.clone(), kept: self.header.scheme.clone(), used: used.to_owned() })
    }

    /// Passes on each record that has been neither passed on nor appended here before. After an error, the next call
    /// goes on from where this one stopped.
    pub fn read_new<E: From<Error>>(&mut self, mut take: impl FnMut(Record) -> Result<(), E>) -> Result<(), E> {
        for file in fs::read_dir(&self.folder).map_err(reading(&self.folder))? {
            let file = file.map_err(reading(&self.folder))?;
            if file.file_name().as_encoded_bytes().starts_with(LOG_PREFIX.as_bytes()) {
                self.read_log(&file.path(), &mut take)?;
            }
        }
        Ok(())
    }

    fn read_log<E: From<Error>>(
        &mut self,
        path: &Path,
        mut take: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        let seen = self.seen.entry(path.to_owned()).or_default();
        let mut log = BufReader::new(File::open(path).map_err(reading(path))?);
        log.seek(SeekFrom::Start(*seen)).map_err(reading(path))?;
        let mut line = Vec::new();
        loop {
            line.clear();
            let length = log.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).map_err(reading(path))? as u64;
            if let Some(json) = intact(&line) {
                let LogLine { proof, record } = parse(json, path)?;
                if proof != self.checksum {
                    return Err(Error::ForeignLog(path.to_owned()).into());
                }
                take(record)?;
            } else if !line.ends_with(b"\n") && length < MAX_LINE_BYTES {
                // The log ends here, perhaps in a line that is still being written.
                return Ok(());
            }
            *seen += length;
        }
    }

    /// Returns once the record is on disk.
    pub fn append(&mut self, record: &Record) -> Result<(), Error> {
        let line = line(&LogLine { proof: self.checksum.clone(), record });
        let mut write = || {
            // After a failure the log may end in part of a line, so it is not used again.
            let (mut log, path) = self.log.take().map_or_else(|| new_log(&self.folder), Ok)?;
            log.write_all(line.as_bytes())?;
            log.sync_data()?;
            *self.seen.entry(path.clone()).or_default() += line.len() as u64;
            self.log = Some((log, path));
            Ok(())
        };
        write().map_err(writing(&self.folder))
    }
}

fn parse<T: DeserializeOwned>(json: &[u8], path: &Path) -> Result<T, Error> {
    serde_json::from_slice(json).map_err(|cause| Error::Malformed { path: path.to_owned(), cause })
}

/// An empty log, and its path as a listing of the folder gives it.
fn new_log(folder: &Path) -> io::Result<(File, PathBuf)> {
    let (log, absolute) = new_file(folder, LOG_PREFIX)?.keep()?;
    sync_folder(folder)?;
    Ok((log, folder.join(absolute.file_name().expect("a file has a name"))))
}

/// A file whose text is on disk, and which is removed when it is dropped.
fn scratch_file(folder: &Path, text: &str) -> io::Result<NamedTempFile> {
    let file = new_file(folder, SCRATCH_PREFIX)?;
    file.as_file().write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    Ok(file)
}

/// A file with a name of its own, which other users may read as the umask allows.
fn new_file(folder: &Path, prefix: &str) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(prefix).rand_bytes(NAME_LETTERS).make_in(folder, |path| File::create_new(path))
}
