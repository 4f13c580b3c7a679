//! The format of a table file. `docs/tables.md` describes it byte by byte.
//!
//! A file carries its own recipe, so it stays usable when a later release prefers another.

use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    iter,
    sync::Arc,
};

use xxhash_rust::xxh3::Xxh3;

use super::{
    additive::AdditiveRecipe,
    dynamic::DynamicRecipe,
    merged::MergedRecipe,
    partition::{Partition, Partitioning},
    recipe::Recipe,
    set::TableSet,
    signposts::SignpostRecipe,
    subject::Subject,
};
use crate::{
    platform::memory::{MappedFile, Pages, Purpose},
    puzzle::Metric,
};

const MAGIC: &[u8; 8] = b"SLIDEDTB";
/// Version 1 has the same layout, and fewer kinds of table.
const VERSION: u8 = 2;
/// The header without its partitions.
const FIXED_BYTES: usize = 15;
const CHECKSUM_BYTES: usize = 16;
/// Small enough to be summed while it is still in the cache.
const CHUNK_BYTES: usize = 1 << 18;

/// How a file's tables get into memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loading {
    /// The checksum is taken of the copy, so what happens to the file afterwards does not matter.
    Copy,
    /// They stay in the system's cache, where processes share them. That is ready several times sooner, but may lack
    /// huge pages, and see [`TableSet::mapped_file`]. Where a file cannot be mapped safely, it is copied.
    Map,
}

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
    #[error("it changed while it was being read")]
    Changing,
    #[error("{0}")]
    Io(io::Error),
}

impl From<io::Error> for FileError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { Self::Length } else { Self::Io(error) }
    }
}

impl Recipe {
    /// The number of its kind among those of its metric, and its partitions. `None` for a kind that is never saved.
    fn stored_form(&self) -> Option<(u8, &Partitioning)> {
        match self {
            Self::Additive(AdditiveRecipe(partitioning)) | Self::Merged(MergedRecipe(partitioning)) => {
                Some((0, partitioning))
            }
            Self::Signposts(SignpostRecipe(partitioning)) => Some((1, partitioning)),
            Self::Dynamic(DynamicRecipe(partitioning)) => Some((2, partitioning)),
            Self::Grouped(_) => None,
        }
    }

    fn from_stored_form(metric: Metric, form: u8, partitioning: Partitioning) -> Option<Self> {
        match (metric, form) {
            (_, 0) => Some(Self::usual(metric, partitioning)),
            (Metric::SingleTile, 1) => Some(Self::Signposts(SignpostRecipe(partitioning))),
            (Metric::SingleTile, 2) => Some(Self::Dynamic(DynamicRecipe(partitioning))),
            _ => None,
        }
    }

    pub fn can_be_saved(&self) -> bool {
        self.stored_form().is_some()
    }
}

/// The metric, the width, the height and the home.
fn subject_bytes(Subject { space, metric, .. }: &Subject) -> [u8; 4] {
    [(*metric == Metric::MultiTile).into(), space.shape.width() as u8, space.shape.height() as u8, space.home as u8]
}

/// The bytes before the entries. A recipe that is never saved has just its subject.
fn header(recipe: &Recipe) -> Vec<u8> {
    let mut header = [&MAGIC[..], &[VERSION], &subject_bytes(&recipe.subject())].concat();
    if let Some((form, Partitioning { partitions, .. })) = recipe.stored_form() {
        header.extend([form, partitions.len() as u8]);
        header.extend(partitions.iter().flat_map(|partition| &partition.0));
    }
    header
}

/// Writes a set that [can be saved](Recipe::can_be_saved), and returns its checksum.
pub fn write(set: &TableSet, mut file: impl Write) -> io::Result<u64> {
    let header = header(&set.recipe());
    let mut checksum = Xxh3::new();
    let contents = iter::once(&header[..]).chain(set.contents().entries().map(Pages::bytes));
    for chunk in contents.flat_map(|bytes| bytes.chunks(CHUNK_BYTES)) {
        checksum.update(chunk);
        file.write_all(chunk)?;
    }
    file.write_all(&checksum.digest128().to_le_bytes())?;
    file.flush()?;
    Ok(checksum.digest128() as u64)
}

impl TableSet {
    /// Identifies the set's recipe and entries, on any machine: the low 64 bits of the checksum that its file has or
    /// would have. A set that was built has to be read through the first time.
    pub fn checksum(&self) -> u64 {
        *self.contents().checksum().get_or_init(|| write(self, io::sink()).expect("a sink takes anything"))
    }
}

/// A file whose header has been read.
pub struct Reader<R> {
    pub recipe: Recipe,
    file: R,
    version: u8,
    /// The bytes of entries that have not been read, going by the file's length.
    bytes_left: u64,
    checksum: Xxh3,
}

impl<R: Read> Reader<R> {
    /// Takes a file of `length` bytes.
    pub fn open(subject: &Subject, mut file: R, length: u64) -> Result<Self, FileError> {
        let mut fixed = [0; FIXED_BYTES];
        file.read_exact(&mut fixed)?;
        let [.., version, metric, width, height, home, form, count] = fixed;
        if !fixed.starts_with(MAGIC) {
            return Err(FileError::Foreign);
        } else if !(1..=VERSION).contains(&version) {
            return Err(FileError::Version(version));
        } else if [metric, width, height, home] != subject_bytes(subject) {
            return Err(FileError::Misnamed);
        }
        let cells = subject.space.shape.cells();
        let mut subsets = vec![0; cells * usize::from(count)];
        file.read_exact(&mut subsets)?;
        let partitions = subsets.chunks(cells).map(|subsets| Partition(subsets.into())).collect();
        let recipe = Recipe::from_stored_form(subject.metric, form, Partitioning { space: subject.space, partitions });
        let recipe = recipe.filter(|recipe| recipe.is_sound()).ok_or(FileError::Header)?;
        let mut checksum = Xxh3::new();
        checksum.update(&fixed);
        checksum.update(&subsets);
        let bytes_left = length.checked_sub((FIXED_BYTES + subsets.len() + CHECKSUM_BYTES) as u64);
        Ok(Self { recipe, file, version, bytes_left: bytes_left.ok_or(FileError::Length)?, checksum })
    }

    /// Finds what loading would find wrong, without its memory.
    #[cfg(any(test, feature = "cli"))]
    pub fn check(mut self) -> Result<(), FileError> {
        let bytes = self.recipe.sizes()?.entries;
        self.account_for(bytes)?;
        let mut buffer = vec![0; CHUNK_BYTES];
        for start in (0..bytes).step_by(CHUNK_BYTES) {
            self.fill(&mut buffer[..CHUNK_BYTES.min(bytes - start)])?;
        }
        self.finish().map(drop)
    }

    fn copy(self) -> Result<TableSet, FileError> {
        self.read_with(|reader, bytes| {
            let mut pages = Pages::new(bytes, Purpose::Tables)?;
            pages.bytes_mut().chunks_mut(CHUNK_BYTES).try_for_each(|chunk| reader.fill(chunk))?;
            Ok(pages)
        })
    }

    /// `next_table` gives so many bytes of entries, and adds them to the checksum.
    fn read_with(mut self, next_table: impl Fn(&mut Self, usize) -> io::Result<Pages>) -> Result<TableSet, FileError> {
        let set = TableSet::read(self.recipe.clone(), &mut |bytes| {
            self.account_for(bytes)?;
            next_table(&mut self, bytes)
        })?;
        let checksum = self.finish()?;
        if self.version == VERSION {
            set.contents().checksum().get_or_init(|| checksum);
        }
        Ok(set)
    }

    fn account_for(&mut self, bytes: usize) -> io::Result<()> {
        self.bytes_left = self.bytes_left.checked_sub(bytes as u64).ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(())
    }

    fn fill(&mut self, chunk: &mut [u8]) -> io::Result<()> {
        self.file.read_exact(chunk).map(|()| self.checksum.update(chunk))
    }

    fn finish(&mut self) -> Result<u64, FileError> {
        if self.bytes_left > 0 {
            return Err(FileError::Length);
        }
        let mut stored = [0; CHECKSUM_BYTES];
        self.file.read_exact(&mut stored)?;
        let checksum = self.checksum.digest128();
        (stored == checksum.to_le_bytes()).then_some(checksum as u64).ok_or(FileError::Checksum)
    }
}

impl Reader<&File> {
    pub fn load(self, loading: Loading) -> Result<TableSet, FileError> {
        match (loading == Loading::Map).then(|| MappedFile::open(self.file)).flatten() {
            Some(mapped) => self.map(&mapped),
            None => self.copy(),
        }
    }

    fn map(self, mapped: &Arc<MappedFile>) -> Result<TableSet, FileError> {
        let set = self.read_with(|reader, bytes| {
            let pages = Pages::mapped(mapped, reader.file.stream_position()?, bytes)?;
            reader.checksum.update(pages.bytes());
            reader.file.seek_relative(bytes as i64)?;
            Ok(pages)
        });
        if mapped.is_intact() { set } else { Err(FileError::Changing) }
    }
}

#[cfg(test)]
mod tests {
    use std::{
        cell::Cell,
        pin::pin,
        task::{Context, Poll, Waker},
    };

    use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

    use super::*;
    use crate::{
        platform::block_on,
        puzzle::{Shape, Space},
        tables::{Schedule, Threads},
    };

    /// A small recipe of each kind that can be saved.
    fn recipes() -> [Recipe; 4] {
        let space = |width, height| Space { shape: Shape::of(width, height), home: 0 };
        let narrow = Partitioning::drawn(space(2, 4), &[".A AA BB BB", ".A BA BA BC"]);
        [
            Recipe::Additive(AdditiveRecipe(narrow.clone())),
            Recipe::Merged(MergedRecipe(narrow)),
            Recipe::Signposts(SignpostRecipe(Partitioning::drawn(space(3, 3), &[".AA AAB BBB"]))),
            Recipe::Dynamic(DynamicRecipe(Partitioning::of_patterns(space(3, 3), &[".AA -AA ---", "AAA A.- ---"]))),
        ]
    }

    fn bytes_of(set: &TableSet) -> Vec<u8> {
        let mut bytes = Vec::new();
        write(set, &mut bytes).unwrap();
        bytes
    }

    fn open(subject: &Subject, bytes: &[u8]) -> Result<TableSet, FileError> {
        let reader = || Reader::open(subject, bytes, bytes.len() as u64);
        let read = reader().and_then(Reader::copy);
        assert_eq!(reader().and_then(Reader::check).is_ok(), read.is_ok());
        read
    }

    /// If this fails, files that users have stored no longer mean what they meant.
    #[test]
    fn released_formats_are_frozen() {
        let [additive, merged, signposts, dynamic] = recipes().map(TableSet::built);
        let hash_as_version_1 = |set: TableSet| {
            let mut bytes = bytes_of(&set);
            bytes.truncate(bytes.len() - CHECKSUM_BYTES);
            bytes[MAGIC.len()] = 1;
            bytes.extend(xxh3_128(&bytes).to_le_bytes());
            assert_eq!(open(&set.recipe().subject(), &bytes).unwrap().checksum(), set.checksum());
            xxh3_64(&bytes)
        };
        let hashes = [additive, merged, signposts].map(hash_as_version_1);
        assert_eq!(hashes, [167_422_813_379_411_623, 17_803_653_501_944_125_236, 14_204_245_875_562_824_967]);
        assert_eq!(
            bytes_of(&dynamic),
            include_bytes!("../../tests/released/tables-version-2/3x3-home-0-0-single-tile.tables")
        );
    }

    #[test]
    fn signposts_are_the_same_when_they_are_made_from_additive_tables() {
        let [_, _, recipe, _] = recipes();
        let additive = TableSet::built(Recipe::Additive(AdditiveRecipe(recipe.stored_form().unwrap().1.clone())));
        let made = block_on(TableSet::build(recipe.clone(), Some(&additive), &Threads { count: 2, report: &|_| () }));
        assert_eq!(bytes_of(&made.unwrap()), bytes_of(&TableSet::built(recipe)));
    }

    #[test]
    fn a_set_is_the_same_when_its_caller_takes_one_step_at_a_time() {
        struct OneStep(Cell<usize>);

        impl Schedule for OneStep {
            fn run(&self, step: &(dyn Fn() -> bool + Sync)) -> Poll<io::Result<()>> {
                let has_stepped = step();
                self.0.update(|steps| steps + usize::from(has_stepped));
                if has_stepped { Poll::Pending } else { Poll::Ready(Ok(())) }
            }
        }

        for recipe in recipes() {
            let schedule = OneStep(Cell::new(0));
            let mut build = pin!(TableSet::build(recipe.clone(), None, &schedule));
            let mut polls =
                iter::repeat_with(|| build.as_mut().poll(&mut Context::from_waker(Waker::noop()))).enumerate();
            let Some((pauses, Poll::Ready(set))) = polls.find(|(_, poll)| poll.is_ready()) else { unreachable!() };
            assert!(pauses > 10 && pauses == schedule.0.get());
            assert_eq!(set.unwrap().checksum(), TableSet::built(recipe).checksum());
        }
    }

    #[test]
    fn a_file_reads_back_whole_and_any_change_is_noticed() {
        for recipe in recipes() {
            let subject = recipe.subject();
            let built = TableSet::built(recipe);
            let bytes = bytes_of(&built);
            let read = open(&subject, &bytes).unwrap();
            assert!(bytes_of(&read) == bytes && read.checksum() == built.checksum());
            assert!(matches!(open(&subject, &[&bytes[..], &[0]].concat()), Err(FileError::Length)));
            for at in (0..40).chain((40..bytes.len()).step_by(997)) {
                assert!(matches!(open(&subject, &bytes[..at]), Err(FileError::Length)), "cut at {at}");
                for bit in 0..8 {
                    let mut changed = bytes.clone();
                    changed[at] ^= 1 << bit;
                    assert!(open(&subject, &changed).is_err(), "bit {bit} of byte {at}");
                }
            }
            let other = Subject::new(Space { home: 2, ..subject.space }, subject.metric);
            assert!(matches!(open(&other, &bytes), Err(FileError::Misnamed)));
        }
    }
}
