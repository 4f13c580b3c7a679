//! The folder in which a proof keeps its finished parts.
//!
//! It has one header, which is made whole and never changed, and a log for each process that has
//! finished a part, to which only that process appends. So there are no locks, and a network file
//! system needs only exclusive creation. Every line of either is a checksum, a tab and a JSON object.
//! A line of a log that fails its checksum is passed over, which costs its part and never the proof.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::xxh3_64;

use crate::{engine::MAX_PARTS, puzzle::Problem, search::exact::prefixes::Subpart};

const FORMAT: u32 = 1;
const CHECKSUM_DIGITS: usize = 16;
const HEADER: &str = "proof";
const LOG_PREFIX: &str = "parts-";

/// What is to be proven.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Statement {
    pub board: String,
    pub goal: String,
    pub metric: String,
}

impl Statement {
    pub fn of(Problem { board, goal, metric, .. }: &Problem) -> Self {
        Self { board: board.to_string(), goal: goal.to_string(), metric: metric.name().to_owned() }
    }
}

/// How it is divided, and what was known at the start. Moves are the blank's, from the board to the goal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    #[serde(flatten)]
    pub statement: Statement,
    pub scheme: String,
    pub parts: u32,
    /// Whether parts search from the goal to the board.
    pub backwards: bool,
    /// Whether the proof is long enough to repay full tables.
    pub full_tables: bool,
    pub lower_bound: u32,
    pub moves: String,
}

/// A part, or a subpart with its index and count. The two differ in type so that no reader takes one for the other.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum PartName {
    Whole(u32),
    Divided(u32, u32, u32),
}

impl PartName {
    pub fn new(part: u32, subpart: Subpart) -> Self {
        if subpart == Subpart::WHOLE { Self::Whole(part) } else { Self::Divided(part, subpart.index, subpart.count) }
    }

    /// The part and the subpart, if a proof of so many parts has them.
    pub fn among(self, parts: u32) -> Option<(u32, Subpart)> {
        let (part, subpart) = match self {
            Self::Whole(part) => (part, Subpart::WHOLE),
            Self::Divided(part, index, count) => (part, Subpart::new(index, count)?),
        };
        (part < parts).then_some((part, subpart))
    }
}

/// A part that has been searched up to a length, and the shortest solution that it held.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub part: PartName,
    pub max_length: u32,
    pub moves: Option<String>,
    pub nodes: u64,
    pub seconds: f64,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    rest: T,
}

/// A finding, with the checksum of its header.
#[derive(Serialize, Deserialize)]
struct Signed {
    proof: String,
    #[serde(flatten)]
    finding: Finding,
}

pub struct Journal {
    folder: PathBuf,
    pub header: Header,
    checksum: String,
    /// This process's log, once it has something for it.
    log: Option<File>,
}

fn checksum(json: &[u8]) -> String {
    format!("{:0CHECKSUM_DIGITS$x}", xxh3_64(json))
}

fn line(value: &impl Serialize) -> io::Result<String> {
    let json = serde_json::to_string(value)?;
    Ok(format!("{}\t{json}\n", checksum(json.as_bytes())))
}

/// The JSON of a line whose checksum holds.
fn intact(line: &[u8]) -> Option<&[u8]> {
    let (sum, rest) = line.trim_ascii_end().split_at_checked(CHECKSUM_DIGITS)?;
    rest.strip_prefix(b"\t").filter(|json| checksum(json).as_bytes() == sum)
}

fn parse<T: DeserializeOwned>(json: &[u8], path: &Path) -> Result<T> {
    serde_json::from_slice(json).with_context(|| format!("{} is not a part of a journal", path.display()))
}

impl Journal {
    /// The journal in a folder, if there is one. It must be of this statement.
    pub fn open(folder: &Path, statement: &Statement) -> Result<Option<Self>> {
        let path = folder.join(HEADER);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            bytes => bytes.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let json =
            intact(&bytes).with_context(|| format!("{} is damaged, or is not a journal's header", path.display()))?;
        let Versioned::<serde_json::Value> { format, .. } = parse(json, &path)?;
        let name = folder.display();
        ensure!(format == FORMAT, "the journal {name} has format {format}, and this version reads only {FORMAT}");
        let Versioned::<Header> { rest: header, .. } = parse(json, &path)?;
        let Statement { board, goal, metric } = &header.statement;
        ensure!(*board == statement.board, "the journal {name} is of another board, {board}");
        ensure!(*goal == statement.goal, "the journal {name} is of another goal, {goal}");
        ensure!(*metric == statement.metric, "the journal {name} is of another metric, {metric}");
        ensure!((1..=MAX_PARTS).contains(&header.parts), "the journal {name} has {} parts", header.parts);
        Ok(Some(Self { folder: folder.to_owned(), header, checksum: checksum(json), log: None }))
    }

    /// Writes a header, unless another process has written one first.
    pub fn create(folder: &Path, header: &Header) -> Result<()> {
        let write = || {
            fs::create_dir_all(folder)?;
            let mut file = new_file(folder, ".proof-")?;
            file.write_all(line(&Versioned { format: FORMAT, rest: header })?.as_bytes())?;
            file.as_file().sync_all()?;
            match file.persist_noclobber(folder.join(HEADER)) {
                Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => Err(failure.error),
                _ => Ok(()),
            }
        };
        write().with_context(|| format!("cannot start a journal in {}", folder.display()))
    }

    /// Refuses a solver whose parts are not those of this journal.
    pub fn check_scheme(&self, used: &str) -> Result<()> {
        let (name, kept) = (self.folder.display(), &self.header.scheme);
        ensure!(kept == used, "the journal {name} is of the scheme {kept}, and this solver uses {used}");
        Ok(())
    }

    /// The findings of every log.
    pub fn findings(&self) -> Result<Vec<Finding>> {
        let (mut findings, unreadable) = (Vec::new(), |path: &Path| format!("cannot read {}", path.display()));
        for file in fs::read_dir(&self.folder).with_context(|| unreadable(&self.folder))? {
            let file = file.with_context(|| unreadable(&self.folder))?;
            if !file.file_name().as_encoded_bytes().starts_with(LOG_PREFIX.as_bytes()) {
                continue;
            }
            let path = file.path();
            let bytes = fs::read(&path).with_context(|| unreadable(&path))?;
            for json in bytes.split(|&byte| byte == b'\n').filter_map(intact) {
                let Signed { proof, finding } = parse(json, &path)?;
                ensure!(
                    proof == self.checksum,
                    "{} belongs to another journal; move it out of the folder",
                    path.display()
                );
                findings.push(finding);
            }
        }
        Ok(findings)
    }

    /// Returns once the finding is on disk.
    pub fn append(&mut self, finding: &Finding) -> Result<()> {
        let line = line(&Signed { proof: self.checksum.clone(), finding: finding.clone() })?;
        let mut write = || -> io::Result<()> {
            // After a failure the log may end in part of a line, so it is not used again.
            let mut log = match self.log.take() {
                Some(log) => log,
                None => new_file(&self.folder, LOG_PREFIX)?.keep()?.0,
            };
            log.write_all(line.as_bytes())?;
            log.sync_data()?;
            self.log = Some(log);
            Ok(())
        };
        write().with_context(|| format!("cannot write to the journal {}", self.folder.display()))
    }
}

/// A file with a name of its own, which other users may read as the umask allows.
fn new_file(folder: &Path, prefix: &str) -> io::Result<tempfile::NamedTempFile> {
    tempfile::Builder::new().prefix(prefix).rand_bytes(12).make_in(folder, |path| File::create_new(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn header(board: &str, parts: u32) -> Header {
        let statement = Statement { board: board.into(), goal: "1 2/3 0".into(), metric: "single-tile".into() };
        let (scheme, moves) = ("scheme".into(), "R".into());
        Header { statement, scheme, parts, backwards: false, full_tables: false, lower_bound: 1, moves }
    }

    fn start(folder: &Path, header: &Header) -> Journal {
        Journal::create(folder, header).unwrap();
        Journal::open(folder, &header.statement).unwrap().unwrap()
    }

    fn finding(part: u32) -> Finding {
        Finding { part: PartName::Whole(part), max_length: 9, moves: None, nodes: 5, seconds: 0.5 }
    }

    fn log_in(folder: &Path) -> PathBuf {
        fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).find(|path| !path.ends_with(HEADER)).unwrap()
    }

    #[test]
    fn a_log_that_is_cut_or_changed_at_any_byte_gives_only_findings_that_were_written() {
        let folder = tempfile::tempdir().unwrap();
        let (mut journal, written) = (start(folder.path(), &header("1 2/0 3", 8)), [finding(1), finding(2)]);
        written.iter().for_each(|finding| journal.append(finding).unwrap());
        let (path, whole) = (log_in(folder.path()), fs::read(log_in(folder.path())).unwrap());
        for at in 0..whole.len() {
            fs::write(&path, &whole[..at]).unwrap();
            assert_eq!(journal.findings().unwrap(), written[..(at + 1) / (whole.len() / 2)]);
            let mut changed = whole.clone();
            changed[at] ^= 1;
            fs::write(&path, changed).unwrap();
            let findings = journal.findings().unwrap();
            assert!(findings.len() < 2 && findings.iter().all(|finding| written.contains(finding)), "byte {at}");
        }
    }

    #[test]
    fn the_first_header_stands() {
        let folder = tempfile::tempdir().unwrap();
        start(folder.path(), &header("1 2/0 3", 8));
        assert_eq!(start(folder.path(), &header("1 2/0 3", 16)).header.parts, 8);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn another_proofs_header_or_log_is_refused_by_name() {
        let [ours, theirs] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let journal = start(ours.path(), &header("1 2/0 3", 8));
        let refusal = Journal::open(ours.path(), &header("1 0/3 2", 8).statement).err().unwrap();
        assert!(refusal.to_string().ends_with("is of another board, 1 2/0 3"), "{refusal}");

        start(theirs.path(), &header("1 2/0 3", 16)).append(&finding(1)).unwrap();
        fs::copy(log_in(theirs.path()), ours.path().join("parts-copied")).unwrap();
        assert!(journal.findings().unwrap_err().to_string().contains("parts-copied belongs to another journal"));
    }
}
