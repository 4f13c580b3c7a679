//! The format of a table file. `docs/tables.md` describes it byte by byte.
//!
//! A file carries its own recipe, so it stays usable when a later release prefers another.

use std::io::{self, Read, Write};

use xxhash_rust::xxh3::Xxh3;

use super::{Form, Pages, Recipe, Subject, TableSet, set::Spec};
use crate::puzzle::{Metric, Space};

const MAGIC: &[u8; 8] = b"SLIDEDTB";
const VERSION: u8 = 1;
const HEADER_BYTES: usize = 15;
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

fn header(Subject { space: Space { shape, home }, metric }: Subject, form: Form, partitions: usize) -> Vec<u8> {
    let (multi_tile, signposts) = (usize::from(metric == Metric::MultiTile), usize::from(form == Form::Signposts));
    let fields = [multi_tile, shape.width(), shape.height(), home, signposts, partitions];
    MAGIC.iter().copied().chain([VERSION]).chain(fields.map(|field| field as u8)).collect()
}

pub fn write(set: &TableSet, mut file: impl Write) -> io::Result<()> {
    let Recipe { subject, form, partitions } = &set.recipe;
    let (header, mut checksum) = (header(*subject, *form, partitions.len()), Xxh3::new());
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
    let [.., version, _, _, _, _, form, count] = found;
    let form = if form == 0 { Form::Compact } else { Form::Signposts };
    match version {
        _ if !found.starts_with(MAGIC) => return Err(FileError::Foreign),
        VERSION if found[..] == header(subject, form, count.into()) => {}
        VERSION => return Err(FileError::Misnamed),
        _ => return Err(FileError::Version(version)),
    }
    let cells = subject.space.shape.cells();
    let mut recipe = Recipe { subject, form, partitions: vec![vec![0; cells]; count.into()] };
    recipe.partitions.iter_mut().try_for_each(|partition| fill(partition))?;
    if !recipe.is_sound() {
        return Err(FileError::Header);
    }

    let specs = Spec::all(&recipe);
    let entries: usize = specs.iter().map(Spec::bytes).sum();
    if length != (HEADER_BYTES + usize::from(count) * cells + entries + CHECKSUM_BYTES) as u64 {
        return Err(FileError::Length);
    }
    let mut tables = Vec::new();
    for spec in specs {
        let mut pages = Pages::zeroed(spec.bytes())?;
        fill(pages.bytes_mut())?;
        tables.push((spec, pages));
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
    use crate::{puzzle::Shape, tables::SetBuilder};

    /// A small file of each kind.
    fn samples() -> [(Subject, Vec<u8>); 3] {
        let subject =
            |width, height, metric| Subject { space: Space { shape: Shape::of(width, height), home: 0 }, metric };
        let narrow = |metric| Recipe::drawn(subject(2, 4, metric), &[".A AA BB BB", ".A BA BA BC"]);
        let square = Recipe::drawn(subject(3, 3, Metric::SingleTile), &[".AA AAB BBB"]);
        [narrow(Metric::SingleTile), narrow(Metric::MultiTile), Recipe { form: Form::Signposts, ..square }].map(
            |recipe| {
                let (subject, mut bytes) = (recipe.subject, Vec::new());
                write(&SetBuilder::new(recipe).run(|_| ()).unwrap(), &mut bytes).unwrap();
                (subject, bytes)
            },
        )
    }

    fn open(subject: Subject, bytes: &[u8]) -> Result<TableSet, FileError> {
        read(subject, bytes, bytes.len() as u64)
    }

    /// If this fails, files that users have stored no longer mean what they meant.
    #[test]
    fn version_1_is_frozen() {
        let hashes = samples().map(|(_, bytes)| xxh3_64(&bytes));
        assert_eq!(hashes, [167_422_813_379_411_623, 17_803_653_501_944_125_236, 14_204_245_875_562_824_967]);
    }

    #[test]
    fn a_file_reads_back_whole_and_any_change_is_noticed() {
        for (subject, bytes) in samples() {
            let mut again = Vec::new();
            write(&open(subject, &bytes).unwrap(), &mut again).unwrap();
            assert_eq!(again, bytes);
            for at in (0..40).chain((40..bytes.len()).step_by(997)) {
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
