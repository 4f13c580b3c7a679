//! Random boards that depend on a seed alone.
//!
//! A seed must give the same boards in every release. So only the ChaCha8 key stream, which is
//! specified, comes from a library; how it is turned into boards is spelled out here and pinned by
//! tests.

use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};

use super::{Board, is_solvable};

/// A seeded source of boards.
pub struct Dealer(ChaCha8Rng);

impl Dealer {
    pub fn new(seed: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        Self(ChaCha8Rng::from_seed(key))
    }

    /// A uniform number below `bound`, by rejection.
    pub fn below(&mut self, bound: usize) -> usize {
        let bound = bound as u32;
        loop {
            let draw = self.0.next_u32();
            if draw < u32::MAX - u32::MAX % bound {
                return (draw % bound) as usize;
            }
        }
    }

    /// A board chosen uniformly from those that can reach `goal`.
    pub fn uniform(&mut self, goal: &Board) -> Board {
        let (mut board, cells) = (goal.clone(), goal.shape().cells());
        if goal.shape().is_line() {
            let target = self.below(cells);
            while board.blank() != target {
                let blank = board.blank();
                board.swap(blank, if blank < target { blank + 1 } else { blank - 1 });
            }
            return board;
        }
        for cell in (1..cells).rev() {
            board.swap(cell, self.below(cell + 1));
        }
        if !is_solvable(&board, goal) {
            // Swapping the first two tiles pairs each unsolvable board with one solvable board.
            let [a, b] = [0, 1].map(|cell| cell + usize::from(board.blank() <= cell));
            board.swap(a, b);
        }
        board
    }
}
