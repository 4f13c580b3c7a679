//! What tables may take, and how much use they can expect.

use super::plan::Loading;
use crate::tables::{Store, Subject};

/// The most that tables take by default on a machine of any size. It holds the largest set while it
/// is built, with the one that it replaces.
const MOST_BY_DEFAULT: usize = 4 << 30;

/// How long the engine will live, which decides what is worth building.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lifetime {
    /// Long, with idle time to build in.
    Daemon,
    /// As long as some other program, which is not known.
    #[default]
    Library,
    /// For one command, which must end by its time limit.
    TimedCommand,
    /// For one command, which at its end waits for a build that later ones will gain from.
    Command,
}

/// The bytes of the sets that no one asked for, and of all together.
#[derive(Clone, Copy)]
pub struct Budget {
    pub unasked: usize,
    pub all: usize,
}

#[derive(Clone, Debug, Default)]
pub struct TableSettings {
    pub store: Option<Store>,
    /// Whether anything may be written there.
    pub writes: bool,
    /// The bytes that all tables in memory stay within, if the default is not wanted.
    pub budget: Option<usize>,
    pub lifetime: Lifetime,
    /// The boards that a command is known to have.
    pub boards: usize,
    /// Whether files may be mapped, which lets another process end this one by truncating them.
    pub may_map: bool,
}

impl TableSettings {
    /// The searching that is still to come, as a multiple of what so many searches have done.
    pub(super) fn reuse(&self, searches: usize) -> f64 {
        match self.lifetime {
            // A shape that has been asked for a few hundred times is part of a daemon's daily work.
            Lifetime::Daemon => (4 * searches).clamp(8, 1000) as f64,
            // The first few boards of a file may be unlike the rest, so they count for only so much.
            _ => (self.boards / searches.max(1)).clamp(2, 32) as f64,
        }
    }

    /// By default, sets that a user asked for may go beyond the share of the `memory` that the others stay within.
    pub(super) fn budget(&self, memory: usize) -> Budget {
        let default = Budget { unasked: (memory / 2).min(MOST_BY_DEFAULT), all: memory / 8 * 7 };
        self.budget.map_or(default, |bytes| Budget { unasked: bytes, all: bytes })
    }

    /// A mapped file is ready sooner. It may lack huge pages, so searches that can be long get a copy.
    pub(super) fn loading(&self, subject: Subject) -> Loading {
        let is_short_run = subject.space.shape.cells() <= 16 && self.boards <= 10_000;
        if self.may_map && is_short_run { Loading::Map } else { Loading::Copy }
    }

    pub(super) fn writable_store(&self) -> Option<&Store> {
        self.store.as_ref().filter(|_| self.writes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_budget_follows_the_memory_and_a_given_one_binds_all_sets() {
        let mebibytes = |budget, memory: usize| {
            let Budget { unasked, all } = TableSettings { budget, ..Default::default() }.budget(memory << 20);
            [unasked >> 20, all >> 20]
        };
        assert_eq!([mebibytes(None, 2048), mebibytes(None, 65_536)], [[1024, 1792], [4096, 57_344]]);
        assert_eq!(mebibytes(Some(100 << 20), 2048), [100, 100]);
    }
}
