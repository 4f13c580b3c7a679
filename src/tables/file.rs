//! The format of a table file. `docs/tables.md` describes it byte by byte.
//!
//! A file carries its own recipe, so it stays usable when a later release prefers another.

use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    ops::Range,
    time::SystemTime,
};

use xxhash_rust::xxh3::Xxh3;

use super::{Form, Pages, Recipe, Subject, TableSet, set::Spec};
use crate::puzzle::{Metric, Space};

const MAGIC: &[u8; 8] = b"SLIDEDTB";
/// Version 2 has the same layout as 1. It marks the recipes that a reader of version 1 would take for damage.
const VERSION: u8 = 2;
const HEADER_BYTES: usize = 15;
/// Where the header has the metric, the shape and the home.
const SUBJECT: Range<usize> = 9..13;
const CHECKSUM_BYTES: usize = 16;
/// Small enough to be summed while it is still in the cache.
const PIECE_BYTES: usize = 1 << 18;

/// Why a file is not used.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("it is not a slided table file")]
    Foreign,
    #[error("it has format version {0}, and this release reads up to version {VERSION}")]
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

const FORMS: [Form; 3] = [Form::Compact, Form::Signposts, Form::Dynamic];

/// The oldest format version that can hold a recipe.
pub fn version(recipe: &Recipe) -> u8 {
    let classes = recipe.partitions.iter().map(|partition| Recipe::groups(partition).count()).max().unwrap_or(0) as u64;
    let Subject { space, metric } = recipe.subject;
    let has_many_classes =
        metric == Metric::MultiTile && classes.saturating_pow(space.shape.cells() as u32 / 2) > 5_u64.pow(8);
    if has_many_classes || recipe.form == Form::Dynamic { 2 } else { 1 }
}

/// The bytes before the entries.
fn header(recipe: &Recipe) -> Vec<u8> {
    let Subject { space: Space { shape, home }, metric } = recipe.subject;
    let form = FORMS.iter().position(|&form| form == recipe.form).expect("each is listed");
    let fields =
        [(metric == Metric::MultiTile).into(), shape.width(), shape.height(), home, form, recipe.partitions.len()];
    [&MAGIC[..], &[version(recipe)], &fields.map(|field| field as u8), &recipe.partitions.concat()].concat()
}

pub fn write(set: &TableSet, mut file: impl Write) -> io::Result<()> {
    let (header, mut checksum) = (header(&set.recipe), Xxh3::new());
    for piece in [&header[..]].into_iter().chain(set.entries()).flat_map(|bytes| bytes.chunks(PIECE_BYTES)) {
        checksum.update(piece);
        file.write_all(piece)?;
    }
    file.write_all(&checksum.digest128().to_le_bytes())
}

/// A file whose header has been read.
pub struct Reader<R> {
    pub recipe: Recipe,
    file: R,
    /// The bytes of the entries, going by the file's length.
    entry_bytes: u64,
    checksum: Xxh3,
}

impl<R: Read> Reader<R> {
    /// Takes a file of `length` bytes.
    pub fn open(subject: Subject, mut file: R, length: u64) -> Result<Self, FileError> {
        let mut fixed = [0; HEADER_BYTES];
        file.read_exact(&mut fixed)?;
        let [.., version, _, _, _, _, form, count] = fixed;
        match version {
            _ if !fixed.starts_with(MAGIC) => return Err(FileError::Foreign),
            1..=VERSION => {}
            _ => return Err(FileError::Version(version)),
        }
        let form = *FORMS.get(usize::from(form)).ok_or(FileError::Header)?;
        let mut recipe = Recipe { subject, form, partitions: vec![vec![0; subject.space.shape.cells()]; count.into()] };
        recipe.partitions.iter_mut().try_for_each(|partition| file.read_exact(partition))?;
        let (header, mut checksum) = (header(&recipe), Xxh3::new());
        if header[SUBJECT] != fixed[SUBJECT] {
            return Err(FileError::Misnamed);
        } else if !recipe.is_sound() || !header.starts_with(&fixed) {
            return Err(FileError::Header);
        }
        checksum.update(&header);
        let entry_bytes = length.checked_sub((header.len() + CHECKSUM_BYTES) as u64).ok_or(FileError::Length)?;
        Ok(Self { recipe, file, entry_bytes, checksum })
    }

    /// Reads the set into memory. The checksum is taken of that copy, so what happens to the file
    /// afterwards does not matter.
    pub fn read(mut self) -> Result<TableSet, FileError> {
        let mut tables = Vec::new();
        for spec in self.specs()? {
            let mut pages = Pages::zeroed(spec.bytes())?;
            pages.bytes_mut().chunks_mut(PIECE_BYTES).try_for_each(|piece| self.fill(piece))?;
            tables.push((spec, pages));
        }
        self.finish().map(|recipe| TableSet::new(recipe, tables))
    }

    /// Finds what [`Self::read`] would find wrong, without its memory.
    pub fn check(mut self) -> Result<(), FileError> {
        let (mut left, mut buffer) = (self.specs()?.iter().map(Spec::bytes).sum::<usize>(), vec![0; PIECE_BYTES]);
        while left > 0 {
            self.fill(&mut buffer[..left.min(PIECE_BYTES)])?;
            left = left.saturating_sub(PIECE_BYTES);
        }
        self.finish().map(drop)
    }

    fn specs(&self) -> Result<Vec<Spec>, FileError> {
        let specs = Spec::all(&self.recipe);
        let fits = specs.iter().map(|spec| spec.bytes() as u64).sum::<u64>() == self.entry_bytes;
        fits.then_some(specs).ok_or(FileError::Length)
    }

    fn fill(&mut self, piece: &mut [u8]) -> io::Result<()> {
        self.file.read_exact(piece).map(|()| self.checksum.update(piece))
    }

    fn finish(mut self) -> Result<Recipe, FileError> {
        let mut stored = [0; CHECKSUM_BYTES];
        self.file.read_exact(&mut stored)?;
        (stored == self.checksum.digest128().to_le_bytes()).then_some(self.recipe).ok_or(FileError::Checksum)
    }
}

impl Reader<File> {
    /// Checks the set where it lies in the system's cache, which is several times as fast as reading
    /// it. The set can be trusted for as long as the stamp holds.
    pub fn map(mut self) -> Result<(TableSet, FileStamp), FileError> {
        let (stamp, mut tables) = (FileStamp::of(self.file.try_clone()?)?, Vec::new());
        for spec in self.specs()? {
            let start = self.file.stream_position()?;
            let pages = Pages::mapped(&self.file, start, spec.bytes())?;
            self.checksum.update(pages.bytes());
            self.file.seek_relative(spec.bytes() as i64)?;
            tables.push((spec, pages));
        }
        Ok((self.finish().map(|recipe| TableSet::new(recipe, tables))?, stamp))
    }
}

/// An open file, and when it was last written.
pub struct FileStamp(File, SystemTime);

impl FileStamp {
    fn of(file: File) -> io::Result<Self> {
        let modified = file.metadata()?.modified()?;
        Ok(Self(file, modified))
    }

    /// Whether nothing has been written to it since. Renaming, replacing or removing it does no harm.
    pub fn holds(&self) -> bool {
        self.0.metadata().and_then(|now| now.modified()).is_ok_and(|modified| modified == self.1)
    }
}

#[cfg(test)]
mod tests {
    use xxhash_rust::xxh3::xxh3_64;

    use super::*;
    use crate::{
        puzzle::Shape,
        tables::{SetBuilder, TwoThreads},
    };

    /// A small file of each kind.
    fn samples() -> [(Subject, Vec<u8>); 3] {
        let subject =
            |width, height, metric| Subject { space: Space { shape: Shape::of(width, height), home: 0 }, metric };
        let narrow = |metric| Recipe::drawn(subject(2, 4, metric), &[".A AA BB BB", ".A BA BA BC"]);
        let square = |form| Recipe { form, ..Recipe::drawn(subject(3, 3, Metric::SingleTile), &[".AA AAB BBB"]) };
        [narrow(Metric::SingleTile), narrow(Metric::MultiTile), square(Form::Signposts)].map(|recipe| {
            let (subject, mut bytes) = (recipe.subject, Vec::new());
            write(&SetBuilder::new(recipe).run(&TwoThreads).unwrap(), &mut bytes).unwrap();
            (subject, bytes)
        })
    }

    fn open(subject: Subject, bytes: &[u8]) -> Result<TableSet, FileError> {
        let reader = || Reader::open(subject, bytes, bytes.len() as u64);
        let read = reader().and_then(Reader::read);
        assert_eq!(reader().and_then(Reader::check).is_ok(), read.is_ok());
        read
    }

    /// If this fails, files that users have stored no longer mean what they meant.
    #[test]
    fn released_formats_are_frozen() {
        let hashes = samples().map(|(_, bytes)| xxh3_64(&bytes));
        assert_eq!(hashes, [167_422_813_379_411_623, 17_803_653_501_944_125_236, 14_204_245_875_562_824_967,]);
    }

    fn dynamic_sample() -> (Subject, Vec<u8>) {
        let subject = Subject { space: Space { shape: Shape::of(3, 3), home: 0 }, metric: Metric::SingleTile };
        let (recipe, mut bytes) = (Recipe::of_patterns(subject, &[".AA -AA ---", "AAA A.- ---"]), Vec::new());
        write(&SetBuilder::new(recipe).run(&TwoThreads).unwrap(), &mut bytes).unwrap();
        (subject, bytes)
    }

    #[test]
    fn a_set_is_the_same_when_it_is_made_from_a_compact_one() {
        let [.., (subject, bytes)] = samples();
        let (recipe, mut again) = (open(subject, &bytes).unwrap().recipe, Vec::new());
        let compact = SetBuilder::new(Recipe { form: Form::Compact, ..recipe.clone() }).run(&TwoThreads).unwrap();
        write(&SetBuilder::new(recipe).reusing(Some(compact.into())).run(&TwoThreads).unwrap(), &mut again).unwrap();
        assert_eq!(again, bytes);
    }

    #[test]
    fn a_file_reads_back_whole_and_any_change_is_noticed() {
        for (subject, bytes) in samples().into_iter().chain([dynamic_sample()]) {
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
