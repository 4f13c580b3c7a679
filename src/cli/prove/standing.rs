//! What a journal's findings prove.

use std::{iter, time::Duration};

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;

use super::journal::{Finding, Header};
use crate::{
    puzzle::{
        Moves, Problem, Solution,
        notation::{self, Notation},
    },
    search::exact::prefixes::Subpart,
};

pub struct Standing {
    problem: Problem,
    best: Solution,
    /// The bound that was proven before any part was searched.
    first_bound: u32,
    parts: u32,
    /// The greatest length to which a subpart of a part has been searched, whole or by its halves. Those that
    /// have been begun by halves are here too.
    searched: FxHashMap<(u32, Subpart), Option<u32>>,
    pub nodes: u64,
    /// The time that all findings took, and how many parts they add up to.
    seconds: f64,
    parts_timed: f64,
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
    pub fn new(problem: &Problem, header: &Header, findings: &[Finding]) -> Result<Self> {
        let mut standing = Self {
            problem: problem.clone(),
            best: read_solution(problem, &header.moves)?,
            first_bound: header.lower_bound,
            parts: header.parts,
            searched: FxHashMap::default(),
            nodes: 0,
            seconds: 0.0,
            parts_timed: 0.0,
        };
        findings.iter().try_for_each(|finding| standing.add(finding))?;
        Ok(standing)
    }

    pub fn add(&mut self, finding: &Finding) -> Result<()> {
        if let Some(moves) = &finding.moves {
            let found = read_solution(&self.problem, moves)?;
            if found.length() < self.best.length() {
                self.best = found;
            }
        }
        let (part, subpart) =
            finding.part.among(self.parts).context("the journal names a part that it does not have")?;
        let mut length = Some(finding.max_length);
        for subpart in iter::successors(Some(subpart), |subpart| subpart.parent()) {
            let [first, second] = subpart.halves().map(|half| self.searched(part, half));
            let searched = self.searched.entry((part, subpart)).or_default();
            *searched = length.take().max(first.min(second)).max(*searched);
        }
        (self.nodes, self.seconds) = (self.nodes + finding.nodes, self.seconds + finding.seconds);
        self.parts_timed += 1.0 / f64::from(subpart.count);
        Ok(())
    }

    fn searched(&self, part: u32, subpart: Subpart) -> Option<u32> {
        *self.searched.get(&(part, subpart))?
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
        self.searched(part, Subpart::WHOLE) < self.max_length()
    }

    /// The first subpart of a part that is open throughout.
    pub fn next_open(&self, part: u32) -> Option<Subpart> {
        self.open_within(part, Subpart::WHOLE)
    }

    fn open_within(&self, part: u32, subpart: Subpart) -> Option<Subpart> {
        if self.searched(part, subpart) >= self.max_length() {
            None
        } else if subpart.halves().iter().any(|&half| self.searched.contains_key(&(part, half))) {
            subpart.halves().into_iter().find_map(|half| self.open_within(part, half))
        } else {
            Some(subpart)
        }
    }

    pub fn open_parts(&self) -> impl DoubleEndedIterator<Item = u32> {
        (0..self.parts).filter(|&part| self.is_open(part))
    }

    pub fn lower_bound(&self) -> u32 {
        if self.open_parts().next_back().is_none() { self.best.length() } else { self.first_bound }
    }

    /// The time that so many more parts will take, once enough have been searched to tell.
    pub fn time_for(&self, parts: usize) -> Option<Duration> {
        let is_known = self.parts_timed >= 3.0 || self.seconds >= 60.0;
        Duration::try_from_secs_f64(self.seconds / self.parts_timed * parts as f64).ok().filter(|_| is_known)
    }
}

#[cfg(test)]
mod tests {
    use super::{
        super::journal::{PartName, Statement},
        *,
    };
    use crate::puzzle::{Board, Goal, Layout, Metric, Shape, scramble::Random};

    #[test]
    fn a_part_is_closed_just_when_subparts_of_the_full_length_cover_it() {
        let shape = Shape::of(2, 2);
        let board = Board::new(Some(shape), &[1, 2, 0, 3]).unwrap();
        let problem = Problem::new(board, Goal::of(Layout::BlankLast, shape), Metric::SingleTile).unwrap();
        let (statement, scheme, moves) = (Statement::of(&problem), String::new(), "URDLURDLURD".to_owned());
        let header =
            Header { statement, scheme, parts: 1, backwards: false, full_tables: false, lower_bound: 1, moves };
        let mut random = Random::new(1);
        for _ in 0..200 {
            let (mut standing, mut covered) = (Standing::new(&problem, &header, &[]).unwrap(), [false; 8]);
            let eighths = |subpart: Subpart| (subpart.index as usize..8).step_by(subpart.count as usize);
            while covered.contains(&false) {
                let open = standing.next_open(0).unwrap();
                assert!(standing.lower_bound() == 1 && eighths(open).all(|eighth| !covered[eighth]));
                let (count, max_length) = (1 << random.below(4), [7, 9, 11][random.below(3)]);
                let subpart = Subpart { index: random.below(count) as u32, count: count as u32 };
                let part = PartName::new(0, subpart);
                standing.add(&Finding { part, max_length, moves: None, nodes: 0, seconds: 0.0 }).unwrap();
                eighths(subpart).for_each(|eighth| covered[eighth] |= max_length >= 9);
            }
            assert_eq!((standing.next_open(0), standing.lower_bound()), (None, 11));
        }
    }
}
