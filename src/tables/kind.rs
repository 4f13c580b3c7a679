//! What every kind of table tells the rest of the program: as a recipe, and as a set in memory.

use std::{io, sync::OnceLock};

use super::subject::Subject;
use crate::platform::memory::Pages;

/// The recipe of one kind of table.
pub trait Kind {
    fn subject(&self) -> Subject;

    /// A short name that tells the recipes of a subject apart, such as `8-7-signposts` or `6-6-6-6x7-compact`.
    fn label(&self) -> String;

    /// Whether tables can be made to this recipe. One that comes from a file may be anything.
    fn is_sound(&self) -> bool;

    /// Estimates that take no time to make.
    fn costs(&self) -> Costs;

    /// Exact sizes. They need the tables' indexes, which for the largest shapes take some tens of milliseconds.
    fn sizes(&self) -> io::Result<Sizes>;
}

/// What a set gives and takes, for weighing it against others.
///
/// Times are on one core, fitted to `slided bench` and `slided tables build`. A faster machine scales them all
/// alike, and being out by a factor of two only moves a build a little earlier or later.
#[derive(Clone, Copy, Debug)]
pub struct Costs {
    /// How many times as fast a search is with the set as with no tables.
    pub speedup: f64,
    pub build_seconds: f64,
    pub bytes: f64,
}

/// The costs of one entry of a kind of table.
pub struct EntryCosts {
    /// The speed of its search, relative to that with as many entries of one-bit additive tables.
    pub relative_speed: f64,
    pub build_seconds: f64,
    pub bytes: f64,
}

/// The speedup that the smallest tables give, since their search is the more efficient one.
const LEAST_SPEEDUP: f64 = 2.0;
/// The rest of it is the entries, in this unit, to this power. Both are fitted to the 4x4 sets.
const ENTRIES_PER_SPEEDUP: f64 = 30_000.0;
const SPEEDUP_EXPONENT: f64 = 0.7;
/// What starting any build takes.
const LEAST_BUILD_SECONDS: f64 = 1e-3;

impl EntryCosts {
    pub fn times(&self, entries: f64) -> Costs {
        Costs {
            speedup: LEAST_SPEEDUP + self.relative_speed * (entries / ENTRIES_PER_SPEEDUP).powf(SPEEDUP_EXPONENT),
            build_seconds: LEAST_BUILD_SECONDS + self.build_seconds * entries,
            bytes: self.bytes * entries,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    /// The bytes of all entries, which is what a file holds.
    pub entries: usize,
    /// The most memory that the build takes.
    pub peak: usize,
}

impl Sizes {
    /// Of tables that are built in turn. Each comes as its bytes, and those that its build needs beside them.
    pub fn of(tables: impl Iterator<Item = (usize, usize)>, index_bytes: usize) -> Self {
        let mut sizes = Self { entries: 0, peak: 0 };
        for (bytes, working_bytes) in tables {
            sizes.entries += bytes;
            sizes.peak = sizes.peak.max(sizes.entries + working_bytes + index_bytes);
        }
        sizes
    }
}

/// A set in memory, of one kind of table.
pub trait Contents {
    /// The entries of a table, by its place in a file.
    fn table(&self, number: usize) -> Option<&Pages>;

    /// The memory that it holds beside those.
    fn index_bytes(&self) -> usize;

    /// Where its checksum is kept once it is known.
    fn checksum(&self) -> &OnceLock<u64>;
}

impl dyn Contents + '_ {
    pub fn entries(&self) -> impl Iterator<Item = &Pages> {
        (0..).map_while(|number| self.table(number))
    }
}

/// Gives the entries of a set's next table, which has so many bytes.
pub type EntrySource<'a> = &'a mut dyn FnMut(usize) -> io::Result<Pages>;
