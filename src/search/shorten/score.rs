//! What a beam needs of the puzzle: states, the moves between them, and an estimate of each.

use bytemuck::{Pod, Zeroable};

use crate::puzzle::{Direction, Shape};

/// One move, in the fixed-point unit of all scores.
pub const MOVE: i32 = 256;

/// The most cells of a grid that is scored. Tiles are numbered below this too.
pub const MAX_CELLS: usize = 1024;

/// The hash of a root whose search has no one goal. A beam stops at a hash of zero, which this makes unlikely.
pub const NO_GOAL_HASH: u64 = 1 << 31;

/// A cache line. A state is a few of them, laid out as its [`Score`] likes.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Block([i16; Block::WORDS]);

impl Block {
    pub const WORDS: usize = 32;
}

/// A move of the blank to the next cell.
#[derive(Clone, Copy)]
pub struct Step {
    pub from: usize,
    pub to: usize,
    pub direction: Direction,
}

/// An estimate of the moves that a state still needs, as two terms: one that adds up along the
/// path, and one that is taken afresh at its end. Implementations must inline.
pub trait Score {
    /// About how many layers a beam remembers, so as not to come to their states again.
    const LAYERS_SEEN: usize = 4;

    fn shape(&self) -> Shape;
    /// A number below [`MAX_CELLS`] for the tile in a cell, unique on the grid.
    fn tile(&self, state: &[Block], cell: usize) -> usize;
    /// What the step adds to the first term.
    fn change(&self, state: &[Block], step: Step) -> i32;
    /// The second term, after the step.
    fn nonlinear_term(&self, state: &[Block], step: Step) -> i32;
    fn slide(&self, state: &mut [Block], step: Step);
}

/// A state that a search can start from.
#[derive(Clone)]
pub struct Root {
    pub state: Vec<Block>,
    pub blank: usize,
    /// The first term of the score.
    pub sum: i32,
    /// The sum of the tiles' [`key`]s less that of the goal. So a search stops where it is zero.
    pub hash: u64,
}

#[cfg(feature = "internals")]
impl Root {
    /// Becomes a copy of another state of the same size.
    pub fn copy_from(&mut self, other: &Self) {
        self.state.copy_from_slice(&other.state);
        self.blank = other.blank;
        self.sum = other.sum;
        self.hash = other.hash;
    }

    /// Makes a legal move, and returns the score after it.
    #[inline(always)]
    pub fn slide<S: Score>(&mut self, score: &S, direction: Direction) -> i32 {
        let to = score.shape().step(self.blank, direction).expect("the move is legal");
        let step = Step { from: self.blank, to, direction };
        self.hash = hash_after(self.hash, score.tile(&self.state, to), step);
        self.sum += score.change(&self.state, step);
        let nonlinear_term = score.nonlinear_term(&self.state, step);
        score.slide(&mut self.state, step);
        self.blank = to;
        self.sum + nonlinear_term
    }
}

/// Odd random numbers for tiles, and for cells.
static KEYS: [[u64; MAX_CELLS]; 2] = {
    let mut keys = [[0; MAX_CELLS]; 2];
    let mut index = 0;
    let mut key = 1_u64;
    while index < 2 * MAX_CELLS {
        key = (key ^ key >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(index as u64);
        keys[index % 2][index / 2] = (key ^ key >> 32) | 1;
        index += 1;
    }
    keys
};

/// What a tile in a cell adds to a hash.
#[inline(always)]
pub fn key(tile: usize, cell: usize) -> u64 {
    KEYS[0][tile % MAX_CELLS].wrapping_mul(KEYS[1][cell % MAX_CELLS])
}

#[inline(always)]
pub fn hash_after(hash: u64, tile: usize, step: Step) -> u64 {
    hash.wrapping_add(key(tile, step.from)).wrapping_sub(key(tile, step.to))
}
