//! Where tables are kept, and what they may take.

use std::{path::PathBuf, time::Duration};

use super::policy::Budget;
use crate::{platform, tables::Store};

/// The most that tables take by default on a machine of any size. It holds the largest set while it
/// is built, with the one that it replaces.
const MOST_BY_DEFAULT: u64 = 4 << 30;

#[derive(Clone, Debug)]
pub struct TableSettings {
    /// The folder of saved tables.
    pub folder: Option<PathBuf>,
    /// Whether anything may be written there.
    pub save: bool,
    /// The bytes that all tables in memory stay within, if not a share of what the process may use.
    pub memory: Option<usize>,
    /// Whether the work so far is a sample of much more to come, as a server's is.
    pub long_lived: bool,
    /// Whether other processes are likely to use the same tables, so that one copy in the system's cache should serve all.
    pub shares_files: bool,
    /// Whether a build is begun that only a series of short-lived processes would gain from.
    pub builds_for_later_runs: bool,
    /// How long a set that no one asked for stays in memory without being used.
    pub idle_time: Duration,
}

impl Default for TableSettings {
    fn default() -> Self {
        Self {
            folder: None,
            save: false,
            memory: None,
            long_lived: false,
            shares_files: false,
            builds_for_later_runs: false,
            idle_time: Duration::from_secs(5 * 60),
        }
    }
}

impl TableSettings {
    /// By default, sets that a user asked for may go beyond the half of the process's `limit` that the others stay within.
    pub(super) fn budget(&self, limit: usize) -> Budget {
        let default = Budget { unasked: (limit as u64 / 2).min(MOST_BY_DEFAULT) as usize, all: limit / 8 * 7 };
        self.memory.map_or(default, |bytes| Budget { unasked: bytes, all: bytes })
    }

    pub(super) fn store(&self) -> Option<Store> {
        self.folder.clone().filter(|_| platform::HAS_FILES).map(Store::new)
    }

    pub(super) fn writable_store(&self) -> Option<Store> {
        self.store().filter(|_| self.save)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_budget_follows_the_limit_and_a_given_one_binds_all_sets() {
        let mebibytes = |memory, limit: usize| {
            let Budget { unasked, all } = TableSettings { memory, ..Default::default() }.budget(limit << 20);
            [unasked >> 20, all >> 20]
        };
        assert_eq!([mebibytes(None, 2048), mebibytes(None, 65_536)], [[1024, 1792], [4096, 57_344]]);
        assert_eq!(mebibytes(Some(100 << 20), 2048), [100, 100]);
    }
}
