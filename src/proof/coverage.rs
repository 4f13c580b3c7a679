//! What a journal's records prove.
//!
//! Each record is a lower bound for its subpart: the length of the solution that it found, or one more than it searched
//! to. Some subpart holds an optimal solution that no search prunes. So the least of the bounds over the whole tree is a
//! bound on the distance, and a solution that is shorter shows that a record is false.

use std::{collections::BTreeMap, iter, sync::Arc, time::Duration};

use rustc_hash::FxHashMap;

use super::journal::{self, Header, Record};
use crate::{
    puzzle::{Problem, Solution},
    search::exact::prefixes::Subpart,
};

/// The mean time of a part serves as a forecast once so many have been timed, or once they have taken so long.
const PARTS_FOR_FORECAST: f64 = 3.0;
const TIME_FOR_FORECAST: Duration = Duration::from_secs(60);

/// Why what a solver or a journal says cannot be true.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unsound {
    #[error(
        "a solution of {length} moves is shorter than the proven bound of {bound}, so a solver or the journal is at \
         fault, and nothing is proven"
    )]
    ShorterThanBound { length: u32, bound: u32 },
    #[error("a solution in the journal failed its replay")]
    NotASolution,
    #[error("the journal names a part that it does not have")]
    NoSuchPart,
    #[error("the journal searches backwards from a goal with groups")]
    BackwardsFromGroups,
}

pub struct Coverage {
    problem: Arc<Problem>,
    /// With the bound that is proven.
    best: Solution,
    parts: u32,
    /// The bound of each subpart that has a record, and of each that contains one of those. Any other's is 0.
    bounds: FxHashMap<(u32, Subpart), u32>,
    /// How many whole parts have each bound, so that finding the least takes no pass over a million.
    parts_by_bound: BTreeMap<u32, u32>,
    nodes: u64,
    time: Duration,
    /// The parts that the records add up to.
    parts_timed: f64,
}

impl Coverage {
    pub fn new(problem: Arc<Problem>, header: &Header) -> Result<Self, Unsound> {
        if header.backwards && problem.goal.groups().is_some() {
            return Err(Unsound::BackwardsFromGroups);
        }
        let mut coverage = Self {
            best: journal::read_solution(&problem, &header.moves).ok_or(Unsound::NotASolution)?,
            problem,
            parts: header.parts,
            bounds: FxHashMap::default(),
            parts_by_bound: BTreeMap::from([(0, header.parts)]),
            nodes: 0,
            time: Duration::ZERO,
            parts_timed: 0.0,
        };
        coverage.improve(None, header.lower_bound)?;
        Ok(coverage)
    }

    pub fn add(&mut self, record: &Record) -> Result<(), Unsound> {
        let (part, subpart) = record.part.among(self.parts).ok_or(Unsound::NoSuchPart)?;
        let replay = |moves| journal::read_solution(&self.problem, moves).ok_or(Unsound::NotASolution);
        let found = record.moves.as_deref().map(replay).transpose()?;
        let found_length = found.as_ref().map_or(u32::MAX, Solution::length);
        self.raise(part, subpart, record.max_length.saturating_add(1).min(found_length));
        self.nodes = self.nodes.saturating_add(record.nodes);
        self.time = self.time.saturating_add(Duration::try_from_secs_f64(record.seconds).unwrap_or_default());
        self.parts_timed += 1.0 / f64::from(subpart.count);
        self.improve(found, self.parts_by_bound.keys().next().copied().unwrap_or(0))
    }

    /// Raises the bound of a subpart, and with it those of the subparts that contain it.
    fn raise(&mut self, part: u32, subpart: Subpart, bound: u32) {
        let before = self.bound(part, Subpart::WHOLE);
        self.bounds.insert((part, subpart), self.bound(part, subpart).max(bound));
        for parent in iter::successors(subpart.parent(), |subpart| subpart.parent()) {
            let [first, second] = parent.halves().map(|half| self.bound(part, half));
            self.bounds.insert((part, parent), self.bound(part, parent).max(first.min(second)));
        }
        *self.parts_by_bound.entry(self.bound(part, Subpart::WHOLE)).or_default() += 1;
        self.parts_by_bound.entry(before).and_modify(|parts| *parts -= 1);
        self.parts_by_bound.retain(|_, parts| *parts > 0);
    }

    /// Takes a solution if it is shorter than the best, and a bound on the distance if it is higher.
    fn improve(&mut self, found: Option<Solution>, bound: u32) -> Result<(), Unsound> {
        let shortest = found.as_ref().filter(|found| found.length() < self.best.length()).unwrap_or(&self.best);
        let length = shortest.length();
        let bound = bound.max(self.best.lower_bound());
        // Where lengths have one parity, a bound just below a solution's length proves it.
        let rounded = if bound.saturating_add(self.length_step()) > length { bound.max(length) } else { bound };
        let best = Solution::replayed(&self.problem, shortest.moves().clone(), rounded);
        self.best = best.ok_or(Unsound::ShorterThanBound { length, bound })?;
        Ok(())
    }

    fn length_step(&self) -> u32 {
        self.problem.position.length_step(self.problem.metric)
    }

    fn bound(&self, part: u32, subpart: Subpart) -> u32 {
        self.bounds.get(&(part, subpart)).copied().unwrap_or(0)
    }

    /// The shortest solution so far, with the bound that is proven.
    pub fn best(&self) -> &Solution {
        &self.best
    }

    pub fn parts(&self) -> u32 {
        self.parts
    }

    /// The nodes of all records, whichever process wrote them.
    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    /// The time that those nodes took.
    #[cfg(feature = "cli")]
    pub fn time(&self) -> Duration {
        self.time
    }

    /// The longest solution that would be shorter than the best, unless there can be none.
    pub fn max_length(&self) -> Option<u32> {
        (!self.best.is_optimal()).then(|| self.best.length() - self.length_step())
    }

    /// Whether a part may still hold a solution that is shorter than the best.
    pub fn is_open(&self, part: u32) -> bool {
        self.next_open(part).is_some()
    }

    /// The first subpart of a part that is open throughout.
    pub fn next_open(&self, part: u32) -> Option<Subpart> {
        self.open_within(part, Subpart::WHOLE)
    }

    fn open_within(&self, part: u32, subpart: Subpart) -> Option<Subpart> {
        if self.bound(part, subpart) > self.max_length()? {
            None
        } else if subpart.halves().iter().any(|&half| self.bounds.contains_key(&(part, half))) {
            subpart.halves().into_iter().find_map(|half| self.open_within(part, half))
        } else {
            Some(subpart)
        }
    }

    /// The time that so many more parts will take, once enough have been searched to tell.
    pub fn time_for(&self, parts: usize) -> Option<Duration> {
        let is_known = self.parts_timed >= PARTS_FOR_FORECAST || self.time >= TIME_FOR_FORECAST;
        Duration::try_from_secs_f64(self.time.as_secs_f64() / self.parts_timed * parts as f64).ok().filter(|_| is_known)
    }
}

#[cfg(test)]
mod tests {
    use super::{
        super::journal::{PartName, Statement},
        *,
    };
    use crate::puzzle::{Board, Goal, Layout, Metric, Shape, scramble::Random};

    /// The two ways round a 2x2 board that is one move from its goal.
    const SHORT: &str = "R";
    const LONG: &str = "URDLURDLURD";

    fn coverage(parts: u32, lower_bound: u32, moves: &str) -> Result<Coverage, Unsound> {
        let shape = Shape::of(2, 2);
        let board = Board::new(Some(shape), &[1, 2, 0, 3]).unwrap();
        let problem = Problem::new(board, Goal::of(Layout::BlankLast, shape), Metric::SingleTile).unwrap();
        let header =
            Header { statement: Statement::of(&problem), parts, lower_bound, moves: moves.into(), ..Header::default() };
        Coverage::new(problem.into(), &header)
    }

    fn record(part: u32, moves: Option<&str>) -> Record {
        Record { moves: moves.map(Into::into), ..Record::empty(PartName::Whole(part), 9) }
    }

    #[test]
    fn a_part_is_closed_just_when_subparts_of_the_full_length_cover_it() {
        let mut random = Random::new(1);
        let eighths = |subpart: Subpart| (subpart.index as usize..8).step_by(subpart.count as usize);
        for _ in 0..200 {
            let mut coverage = coverage(1, 1, LONG).unwrap();
            let mut covered = [false; 8];
            while covered.contains(&false) {
                let open = coverage.next_open(0).unwrap();
                assert!(!coverage.best().is_optimal() && eighths(open).all(|eighth| !covered[eighth]));
                let count = 1 << random.below(4);
                let subpart = Subpart { index: random.below(count) as u32, count: count as u32 };
                let max_length = [7, 9, 10][random.below(3)];
                coverage.add(&Record::empty(PartName::new(0, subpart), max_length)).unwrap();
                eighths(subpart).for_each(|eighth| covered[eighth] |= max_length >= 9);
            }
            assert_eq!((coverage.next_open(0), coverage.best().lower_bound()), (None, 11));
        }
    }

    #[test]
    fn a_solution_below_the_headers_bound_is_refused() {
        let refusal = Some(Unsound::ShorterThanBound { length: 1, bound: 3 });
        assert_eq!(coverage(2, 3, SHORT).err(), refusal);
        assert_eq!(coverage(2, 3, LONG).unwrap().add(&record(0, Some(SHORT))).err(), refusal);
    }

    #[test]
    fn a_solution_that_all_parts_have_ruled_out_is_refused_in_any_order() {
        let mut records = [record(0, None), record(1, None), record(0, Some(SHORT))];
        for _ in 0..records.len() {
            let mut coverage = coverage(2, 1, LONG).unwrap();
            let outcomes = records.each_ref().map(|record| coverage.add(record));
            assert!(matches!(outcomes, [Ok(()), Ok(()), Err(Unsound::ShorterThanBound { length: 1, .. })]));
            records.rotate_left(1);
        }
    }

    /// An automaton prunes solutions that are not the earliest, so two searches of one part need not agree.
    #[test]
    fn one_search_of_a_part_may_find_what_another_pruned() {
        let mut coverage = coverage(2, 0, LONG).unwrap();
        for record in [record(0, None), record(0, Some(SHORT)), record(1, Some(SHORT))] {
            coverage.add(&record).unwrap();
        }
        assert_eq!((coverage.best().length(), coverage.best().lower_bound()), (1, 1));
    }
}
