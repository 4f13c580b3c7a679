//! The format of a table file. `docs/tables.md` describes it byte by byte.
//!
//! A file carries its own recipe, so it stays usable when a later release prefers another.

use std::io::{self, Read, Write};

use xxhash_rust::xxh3::Xxh3;

use super::{Pages, Recipe, Subject, TableSet, set::Part};
use crate::puzzle::Metric;

const MAGIC: &[u8; 8] = b"SLIDEDTB";
const VERSION: u8 = 1;
const HEADER_BYTES: usize = 14;
const CHECKSUM_BYTES: usize = 16;

/// Why a file is not used.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("it is not a slided table file")]
    Foreign,
    #[error("it has format version {0}, and this release reads version {VERSION}")]
    Version(u8),
    #[error("it holds tables for another shape, goal or metric than its name says")]
    Misnamed,
    #[error("its header is damaged")]
    Header,
    #[error("it is truncated or has grown: its length does not match its header")]
    Length,
    #[error("its checksum does not match its contents")]
    Checksum,
    #[error("{0}")]
    Io(io::Error),
}

impl From<io::Error> for FileError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { Self::Length } else { Self::Io(error) }
    }
}

impl FileError {
    /// Whether the fault is in the file's bytes. A newer release's file is not damaged.
    pub fn is_damage(&self) -> bool {
        !matches!(self, Self::Io(_) | Self::Version(_))
    }
}

fn header(Subject { space, metric }: Subject, partitions: usize) -> Vec<u8> {
    let fields =
        [usize::from(metric == Metric::MultiTile), space.shape.width(), space.shape.height(), space.home, partitions];
    MAGIC.iter().copied().chain([VERSION]).chain(fields.map(|field| field as u8)).collect()
}

pub fn write(set: &TableSet, mut file: impl Write) -> io::Result<()> {
    let Recipe { subject, partitions } = &set.recipe;
    let (header, mut checksum) = (header(*subject, partitions.len()), Xxh3::new());
    for bytes in [&header].into_iter().chain(partitions).map(Vec::as_slice).chain(set.entries()) {
        checksum.update(bytes);
        file.write_all(bytes)?;
    }
    file.write_all(&checksum.digest128().to_le_bytes())
}

/// Reads a file of `length` bytes into memory. The checksum is taken of that copy, so what happens
/// to the file afterwards does not matter.
pub fn read(subject: Subject, mut file: impl Read, length: u64) -> Result<TableSet, FileError> {
    let mut checksum = Xxh3::new();
    let mut fill = |bytes: &mut [u8]| {
        // Small enough pieces to be summed while they are still in the cache.
        bytes.chunks_mut(1 << 18).try_for_each(|piece| file.read_exact(piece).map(|()| checksum.update(piece)))
    };

    let mut found = [0; HEADER_BYTES];
    fill(&mut found)?;
    let [.., version, _, _, _, _, count] = found;
    match version {
        _ if !found.starts_with(MAGIC) => return Err(FileError::Foreign),
        VERSION if found[..] == header(subject, count.into()) => {}
        VERSION => return Err(FileError::Misnamed),
        _ => return Err(FileError::Version(version)),
    }
    let cells = subject.space.shape.cells();
    let mut recipe = Recipe { subject, partitions: vec![vec![0; cells]; count.into()] };
    recipe.partitions.iter_mut().try_for_each(|partition| fill(partition))?;
    if !recipe.is_sound() {
        return Err(FileError::Header);
    }

    let parts = Part::all(&recipe);
    let entries: usize = parts.iter().map(Part::bytes).sum();
    if length != (HEADER_BYTES + usize::from(count) * cells + entries + CHECKSUM_BYTES) as u64 {
        return Err(FileError::Length);
    }
    let mut tables = Vec::new();
    for part in parts {
        let mut pages = Pages::zeroed(part.bytes())?;
        fill(pages.bytes_mut())?;
        tables.push((part, pages));
    }
    let mut stored = [0; CHECKSUM_BYTES];
    file.read_exact(&mut stored)?;
    if stored != checksum.digest128().to_le_bytes() {
        return Err(FileError::Checksum);
    }
    Ok(TableSet::new(recipe, tables))
}

#[cfg(test)]
mod tests {
    use xxhash_rust::xxh3::xxh3_64;

    use super::*;
    use crate::{
        puzzle::{Shape, Space},
        tables::SetBuilder,
    };

    fn sample(metric: Metric) -> (Subject, Vec<u8>) {
        let subject = Subject { space: Space { shape: Shape::of(2, 4), home: 0 }, metric };
        let set = SetBuilder::new(Recipe::drawn(subject, &[".A AA BB BB", ".A BA BA BC"])).run(|_| ()).unwrap();
        let mut bytes = Vec::new();
        write(&set, &mut bytes).unwrap();
        (subject, bytes)
    }

    fn open(subject: Subject, bytes: &[u8]) -> Result<TableSet, FileError> {
        read(subject, bytes, bytes.len() as u64)
    }

    /// If this fails, files that users have stored no longer mean what they meant.
    #[test]
    fn version_1_is_frozen() {
        let hashes = [Metric::SingleTile, Metric::MultiTile].map(|metric| xxh3_64(&sample(metric).1));
        assert_eq!(hashes, [13_985_020_459_266_497_157, 7_187_322_516_402_869_123]);
    }

    #[test]
    fn a_file_reads_back_whole_and_any_change_is_noticed() {
        for (subject, bytes) in [Metric::SingleTile, Metric::MultiTile].map(sample) {
            let mut again = Vec::new();
            write(&open(subject, &bytes).unwrap(), &mut again).unwrap();
            assert_eq!(again, bytes);
            for at in (0..40).chain((40..bytes.len()).step_by(97)) {
                assert!(matches!(open(subject, &bytes[..at]), Err(FileError::Length)), "cut at {at}");
                for bit in 0..8 {
                    let mut changed = bytes.clone();
                    changed[at] ^= 1 << bit;
                    assert!(open(subject, &changed).is_err(), "bit {bit} of byte {at}");
                }
            }
            let other = Subject { space: Space { home: 2, ..subject.space }, ..subject };
            assert!(matches!(open(other, &bytes), Err(FileError::Misnamed)));
        }
    }
}
