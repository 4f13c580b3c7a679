//! Random numbers and uniform boards.

use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};

use crate::puzzle::{Board, Goal, Groups, is_solvable};

/// A seeded source of random numbers and boards.
pub struct Random(ChaCha8Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self::keyed([seed, 0, 0, 0])
    }

    /// Keys that differ at all give unrelated numbers.
    pub fn keyed(words: [u64; 4]) -> Self {
        Self(ChaCha8Rng::from_seed(bytemuck::cast(words.map(u64::to_le_bytes))))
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
        let mut board = goal.clone();
        let cells = goal.shape().cells();
        if goal.shape().is_line() {
            return board.with_blank_at(self.below(cells));
        }
        for cell in (1..cells).rev() {
            board.swap(cell, self.below(cell + 1));
        }
        if !is_solvable(&board, goal) {
            // Swapping the first two tiles pairs each unsolvable board with one solvable board.
            swap_first_two_tiles(&mut board);
        }
        board
    }

    /// The same for any goal.
    pub fn uniform_for(&mut self, goal: &Goal) -> Board {
        if goal.groups().is_none() {
            return self.uniform(goal.board());
        }
        // Every board that can reach the goal can reach equally many that meet it. In one row or column,
        // that holds of those whose blank is first among its group's neighbouring cells.
        loop {
            let end = self.meeting(goal);
            let is_first = |cell: usize| cell == 0 || goal.group_of(cell - 1) != goal.group_of(cell);
            if !goal.shape().is_line() || is_first(end.blank()) {
                return self.uniform(&end);
            }
        }
    }

    /// A board chosen uniformly from those that meet a goal.
    pub(super) fn meeting(&mut self, goal: &Goal) -> Board {
        let mut board = goal.board().clone();
        for cells in goal.groups().map(Groups::members).unwrap_or_default() {
            (1..cells.len()).rev().for_each(|last| board.swap(cells[last], cells[self.below(last + 1)]));
        }
        board
    }
}

pub(super) fn swap_first_two_tiles(board: &mut Board) {
    let [a, b] = [0, 1].map(|cell| cell + usize::from(board.blank() <= cell));
    board.swap(a, b);
}

#[cfg(test)]
mod tests {
    use itertools::{Itertools, iproduct};

    use super::*;
    use crate::puzzle::{Layout, Metric, Shape, oracle};

    #[test]
    fn every_solvable_board_is_equally_likely() {
        for (shape, layout) in iproduct!([Shape::of(3, 2), Shape::of(1, 5)], Layout::ALL) {
            let goal = layout.board(shape);
            let mut random = Random::new(3);
            let solvable = oracle::distances(&goal, Metric::SingleTile);
            let counts = (0..100 * solvable.len()).map(|_| random.uniform(&goal)).counts();
            assert!(counts.len() == solvable.len() && counts.keys().all(|board| solvable.contains_key(board)));
            let chi_squared: f64 = counts.values().map(|&count| (count as f64 - 100.0).powi(2) / 100.0).sum();
            let freedom = (solvable.len() - 1) as f64;
            assert!(chi_squared < freedom + 5.0 * (2.0 * freedom).sqrt(), "{shape}: {chi_squared}");
        }
    }
}
