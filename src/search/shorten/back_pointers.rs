//! How each state of a beam was reached, in half a byte a state, or a word where moves are runs.
//!
//! A layer has a bit for each move from each state of the layer before it, set where that child was
//! kept. Children are kept in the order of those bits, so a state's index is the rank of its bit.
//! Parent pointers would bound the width of a long search before the states themselves did.

use std::{collections::TryReserveError, iter::repeat_n};

use crate::puzzle::{Direction, Metric};

/// The bits of a [`BackPointer`] that hold the length of a run.
const RUN_BITS: u32 = 4;
/// The most tiles that a beam slides in one move.
pub const MAX_RUN: usize = 1 << RUN_BITS;

/// A state's parent, as its index in its layer, and the move from it.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct BackPointer(u32);

impl BackPointer {
    pub fn new(parent: usize, direction: Direction, tiles: usize) -> Self {
        Self(((parent as u32) << 2 | direction as u32) << RUN_BITS | (tiles as u32 - 1))
    }

    pub fn parent(self) -> usize {
        self.0 as usize >> (2 + RUN_BITS)
    }

    pub fn direction(self) -> Direction {
        Direction::from_bits(self.0 as usize >> RUN_BITS)
    }

    pub fn tiles(self) -> usize {
        self.0 as usize % MAX_RUN + 1
    }
}

#[derive(Default)]
pub struct BackPointers {
    words: Vec<u64>,
    /// The first word of each layer below the root.
    starts: Vec<usize>,
    /// The low bits of an origin that are always zero in the metric.
    unused_bits: u32,
}

impl BackPointers {
    /// The memory for a beam that keeps at most `states` in each of its layers.
    pub fn bytes(states: usize, layers: usize, metric: Metric) -> usize {
        (states.div_ceil(1 << unused_bits(metric)) + 1) * layers * size_of::<u64>()
    }

    pub fn reset(&mut self, states: usize, layers: usize, metric: Metric) -> Result<(), TryReserveError> {
        self.unused_bits = unused_bits(metric);
        self.words.clear();
        self.starts.clear();
        self.words.try_reserve_exact(states.div_ceil(1 << self.unused_bits) * layers)?;
        self.starts.try_reserve_exact(layers)
    }

    pub fn heap_bytes(&self) -> usize {
        self.words.capacity() * size_of::<u64>() + self.starts.capacity() * size_of::<usize>()
    }

    pub fn layers(&self) -> usize {
        self.starts.len()
    }

    pub fn begin_layer(&mut self, parents: usize) {
        self.starts.push(self.words.len());
        self.words.resize(self.words.len() + parents.div_ceil(1 << self.unused_bits), 0);
    }

    /// Adds a state to the newest layer. Origins must come in ascending order.
    #[inline(always)]
    pub fn keep(&mut self, origin: BackPointer) {
        let start = self.starts.last().expect("a layer has begun");
        let bit = origin.0 >> self.unused_bits;
        self.words[start + bit as usize / 64] |= 1 << (bit % 64);
    }

    /// The origin of a state, and the number of words read to find it.
    fn origin(&self, layer: usize, mut index: usize) -> (BackPointer, usize) {
        for (read, &word) in self.words[self.starts[layer]..].iter().enumerate() {
            if let Some(beyond) = index.checked_sub(word.count_ones() as usize) {
                index = beyond;
            } else {
                let rest = (0..index).fold(word, |rest, _| rest & (rest - 1));
                return (BackPointer((read as u32 * 64 + rest.trailing_zeros()) << self.unused_bits), read + 1);
            }
        }
        unreachable!("the layer holds the state")
    }
}

fn unused_bits(metric: Metric) -> u32 {
    if metric == Metric::SingleTile { RUN_BITS } else { 0 }
}

/// A walk back to the root. Through a wide beam that takes milliseconds, so it can be paused.
pub struct Trace {
    layer: usize,
    origin: BackPointer,
    backwards: Vec<Direction>,
}

impl Trace {
    /// Starts from a child of a state that is `layer` moves from the root.
    pub fn new(layer: usize, origin: BackPointer) -> Self {
        Self { layer, origin, backwards: vec![origin.direction(); origin.tiles()] }
    }

    /// Reads about `words` of the back pointers, and returns the moves from the root once it is there.
    pub fn advance(&mut self, back_pointers: &BackPointers, mut words: usize) -> Option<Vec<Direction>> {
        while self.layer > 0 {
            self.layer -= 1;
            let (origin, read) = back_pointers.origin(self.layer, self.origin.parent());
            self.origin = origin;
            self.backwards.extend(repeat_n(origin.direction(), origin.tiles()));
            words = words.checked_sub(read)?;
        }
        self.backwards.reverse();
        Some(std::mem::take(&mut self.backwards))
    }
}
