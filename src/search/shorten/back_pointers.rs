//! How each state of a beam was reached, in half a byte a state.
//!
//! A layer has four bits for each state of the layer before it, one for each direction, set where
//! that child was kept. Children are kept in the order of those bits, so a state's index is the
//! rank of its bit. Parent pointers would be eight times the size, and would bound the width of a
//! long search before the states themselves did.

use crate::puzzle::Direction;

/// A state's parent, as its index in its layer, and the move from it.
#[derive(Clone, Copy, Default)]
pub struct Origin(u32);

impl Origin {
    pub fn new(parent: usize, direction: Direction) -> Self {
        Self((parent as u32) << 2 | direction as u32)
    }

    pub fn parent(self) -> usize {
        self.0 as usize >> 2
    }

    pub fn direction(self) -> Direction {
        Direction::from_bits(self.0 as usize)
    }
}

#[derive(Default)]
pub struct BackPointers {
    words: Vec<u64>,
    /// The first word of each layer below the root.
    starts: Vec<usize>,
}

impl BackPointers {
    /// The memory for a beam that keeps at most `states` in each of its layers.
    pub const fn bytes(states: usize, layers: usize) -> usize {
        (states.div_ceil(16) + 1) * layers * size_of::<u64>()
    }

    pub fn reset(&mut self, states: usize, layers: usize) {
        self.words.clear();
        self.starts.clear();
        self.words.reserve_exact(states.div_ceil(16) * layers);
        self.starts.reserve_exact(layers);
    }

    pub fn layers(&self) -> usize {
        self.starts.len()
    }

    pub fn begin_layer(&mut self, parents: usize) {
        self.starts.push(self.words.len());
        self.words.resize(self.words.len() + parents.div_ceil(16), 0);
    }

    /// Adds a state to the newest layer. Origins must come in ascending order.
    #[inline(always)]
    pub fn keep(&mut self, Origin(bit): Origin) {
        let start = self.starts.last().expect("a layer has begun");
        self.words[start + bit as usize / 64] |= 1 << (bit % 64);
    }

    /// The origin of a state, and the number of words read to find it.
    fn origin(&self, layer: usize, mut index: usize) -> (Origin, usize) {
        for (read, &word) in self.words[self.starts[layer]..].iter().enumerate() {
            if let Some(beyond) = index.checked_sub(word.count_ones() as usize) {
                index = beyond;
            } else {
                let rest = (0..index).fold(word, |rest, _| rest & (rest - 1));
                return (Origin(read as u32 * 64 + rest.trailing_zeros()), read + 1);
            }
        }
        unreachable!("the layer holds the state")
    }
}

/// A walk back to the root. Through a wide beam that takes milliseconds, so it can be paused.
pub struct Trace {
    layer: usize,
    origin: Origin,
    backwards: Vec<Direction>,
}

impl Trace {
    /// Starts from a child of a state in the newest layer.
    pub fn new(back_pointers: &BackPointers, origin: Origin) -> Self {
        Self { layer: back_pointers.layers(), origin, backwards: vec![origin.direction()] }
    }

    /// Reads about `words` of the back pointers, and returns the moves from the root once it is there.
    pub fn advance(&mut self, back_pointers: &BackPointers, mut words: usize) -> Option<Vec<Direction>> {
        while self.layer > 0 {
            self.layer -= 1;
            let (origin, read) = back_pointers.origin(self.layer, self.origin.parent());
            self.origin = origin;
            self.backwards.push(origin.direction());
            words = words.checked_sub(read)?;
        }
        Some(self.backwards.iter().rev().copied().collect())
    }
}
