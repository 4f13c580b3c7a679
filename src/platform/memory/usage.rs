//! What this process's memory is used for.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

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
