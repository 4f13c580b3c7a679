//! What this process's memory is used for.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Pattern databases with their indexes, and the working memory of their builds.
    Tables,
    /// The automata that prune duplicate paths.
    Automata,
    /// The stacks and queues of exact searches.
    Searches,
    Beams,
}

static BYTES: [AtomicUsize; Purpose::ALL.len()] = [const { AtomicUsize::new(0) }; Purpose::ALL.len()];

impl Purpose {
    pub const ALL: [Self; 4] = [Self::Tables, Self::Automata, Self::Searches, Self::Beams];

    pub fn name(self) -> &'static str {
        match self {
            Self::Tables => "tables",
            Self::Automata => "automata",
            Self::Searches => "searches",
            Self::Beams => "beams",
        }
    }

    /// The bytes that are charged to it now, in the whole process.
    pub fn bytes(self) -> usize {
        BYTES[self as usize].load(Relaxed)
    }
}

/// Counts some bytes under a purpose until it is dropped. [`Pages`](super::Pages) hold one, and so should the owner
/// of a large `Vec` or map.
#[derive(Debug)]
pub struct Charge {
    purpose: Purpose,
    bytes: usize,
}

impl Charge {
    pub fn new(purpose: Purpose, bytes: usize) -> Self {
        BYTES[purpose as usize].fetch_add(bytes, Relaxed);
        Self { purpose, bytes }
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        BYTES[self.purpose as usize].fetch_sub(self.bytes, Relaxed);
    }
}

/// The process's resident memory, if the system tells.
pub fn resident() -> Option<usize> {
    let pid = sysinfo::get_current_pid().ok()?;
    let mut system = System::new();
    let memory_only = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory_only);
    system.process(pid)?.memory().try_into().ok()
}

/// The resident memory that is read from files, or 0 if the system does not tell. In a process that maps no tables, that
/// is the program and its libraries.
pub fn code() -> usize {
    #[cfg(target_os = "linux")]
    if let Ok(Some(kibibytes)) =
        procfs::process::Process::myself().and_then(|it| it.status()).map(|status| status.rssfile)
    {
        return (kibibytes as usize) << 10;
    }
    0
}
