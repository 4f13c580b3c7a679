//! What a journal's entries prove.

use anyhow::{Context, Result};

use super::journal::{Entry, Header};
use crate::puzzle::{
    Moves, Problem, Solution,
    notation::{self, Notation},
};

pub struct Standing {
    problem: Problem,
    best: Solution,
    /// The bound that was proven before any part was searched.
    first_bound: u32,
    /// For each part, the greatest length to which it has been searched.
    searched: Vec<Option<u32>>,
    pub nodes: u64,
    /// The time that all entries took, and their number.
    seconds: f64,
    entries: usize,
}

/// Moves as a journal has them.
pub fn write_moves(problem: &Problem, moves: &Moves) -> String {
    notation::write(Notation::BlankDirection, &problem.board, moves, usize::MAX).expect("there is no limit")
}

/// The solution that some text of a journal or a reply stands for. Nothing is believed without its replay.
pub fn read_solution(problem: &Problem, text: &str) -> Result<Solution> {
    let played = notation::read(Notation::BlankDirection, problem.metric, &problem.board, text)?;
    Solution::replayed(problem, played.moves, 0).filter(|_| !played.illegal).context("a solution failed its replay")
}

impl Standing {
    pub fn new(problem: &Problem, header: &Header, entries: &[Entry]) -> Result<Self> {
        let (best, searched) = (read_solution(problem, &header.moves)?, vec![None; header.parts as usize]);
        let (problem, first_bound) = (problem.clone(), header.lower_bound);
        let mut standing = Self { problem, best, first_bound, searched, nodes: 0, seconds: 0.0, entries: 0 };
        entries.iter().try_for_each(|entry| standing.add(entry))?;
        Ok(standing)
    }

    pub fn add(&mut self, entry: &Entry) -> Result<()> {
        if let Some(moves) = &entry.moves {
            let found = read_solution(&self.problem, moves)?;
            if found.length() < self.best.length() {
                self.best = found;
            }
        }
        let searched = &mut self.searched[entry.part as usize];
        *searched = (*searched).max(Some(entry.max_length));
        (self.nodes, self.seconds) = (self.nodes + entry.nodes, self.seconds + entry.seconds);
        self.entries += 1;
        Ok(())
    }

    pub fn best(&self) -> &Solution {
        &self.best
    }

    /// The longest solution that would be shorter than the best, unless there can be none.
    pub fn max_length(&self) -> Option<u32> {
        let step = self.problem.position.length_step(self.problem.metric);
        self.best.length().checked_sub(step).filter(|&length| length >= self.first_bound)
    }

    /// Whether a part may still hold a solution that is shorter than the best. One that has given
    /// its shortest cannot, since the best is no longer than that.
    pub fn is_open(&self, part: u32) -> bool {
        self.searched[part as usize] < self.max_length()
    }

    pub fn parts(&self) -> u32 {
        self.searched.len() as u32
    }

    pub fn open_parts(&self) -> usize {
        (0..self.parts()).filter(|&part| self.is_open(part)).count()
    }

    pub fn lower_bound(&self) -> u32 {
        if self.open_parts() == 0 { self.best.length() } else { self.first_bound }
    }

    /// The mean time of a part, once enough have been searched to tell.
    pub fn seconds_per_part(&self) -> Option<f64> {
        (self.entries >= 3).then(|| self.seconds / self.entries as f64)
    }
}
