//! Divides the paths from a position into parts that can be searched anywhere.
//!
//! The top of the tree is cut into prefixes, of which every solution begins with one, and these are
//! dealt out to the parts in turn. The cut depends on the position, the metric and the number of
//! parts, and never on tables or a bound, so all machines make the same one.
//!
//! A search of a part still prunes by its own tables and automaton, from the root on. That loses
//! nothing: every automaton keeps the earliest optimal solution, and one part has its prefix.
//!
//! A subtree's size goes mainly by how many moves have led away from the goal, so a cut at one depth
//! would give a few prefixes most of the work. This cut is at one *weight*, to which such moves add more.
//!
//! A part that is too long can be halved again and again, into [`Subpart`]s.

use std::ops::ControlFlow;

use super::heuristic::{Conflicts, Grid, Heuristic};
use crate::puzzle::{Direction, Metric, Moves, Position};

/// Names the way in which the tree is cut and dealt. Results of different schemes prove nothing
/// together, so any change to what this module returns needs a new name.
pub const SCHEME: &str = "weighted-prefixes-2";

/// The weight of a single-tile move that adds to the Manhattan sum with linear conflicts, for a goal without groups.
/// Any other move weighs 1. Without the conflicts, the largest of 64 shares is up to two thirds larger.
const AWAY_WEIGHT: u32 = 9;
/// The heaviest cut. Only a board with very few paths gets this far.
const MAX_WEIGHT: u32 = 200;

/// The most prefixes of a cut. More even the parts out, but each part has to count them all.
fn budget(parts: u32) -> u32 {
    (1024 * parts).min((128 * parts).clamp(1 << 16, 1 << 22))
}

/// A half of a part is cut deeper first if it would have fewer prefixes than this.
const FEWEST_PREFIXES: usize = 64;

/// One of the pieces that halving a part some times gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Subpart {
    /// From its low bit up: which half is taken each time.
    pub index: u32,
    /// A power of two.
    pub count: u32,
}

impl Subpart {
    pub const WHOLE: Self = Self { index: 0, count: 1 };
    pub const MAX_COUNT: u32 = 1 << 30;

    pub fn new(index: u32, count: u32) -> Option<Self> {
        (index < count && count <= Self::MAX_COUNT && count.is_power_of_two()).then_some(Self { index, count })
    }

    pub fn halves(self) -> [Self; 2] {
        [self.index, self.index + self.count].map(|index| Self { index, count: 2 * self.count })
    }

    /// The one that this is a half of.
    pub fn parent(self) -> Option<Self> {
        let count = self.count / 2;
        Some(Self { index: self.index.checked_rem(count)?, count })
    }
}

/// Where the tree of a position is cut for some number of parts.
#[derive(Clone)]
pub struct TreeCut {
    position: Position,
    metric: Metric,
    parts: u32,
    weight: u32,
}

impl TreeCut {
    /// The position must be unsolved, and the parts from one to a million.
    pub fn new(position: &Position, metric: Metric, parts: u32) -> Self {
        let mut walk = Descent::after(position, metric, &Moves::default());
        // The weight rises in steps that give up to three times as many prefixes, for as long as they fit the budget.
        let step = if metric == Metric::SingleTile { 2 } else { 1 };
        let fits = |&weight: &u32| parts > 1 && walk.cut(weight, budget(parts), &|_| false).is_continue();
        let weight = (1..=MAX_WEIGHT).step_by(step).take_while(fits).last().unwrap_or(0);
        Self { position: position.clone(), metric, parts, weight }
    }

    pub fn is_of(&self, position: &Position, metric: Metric, parts: u32) -> bool {
        (&self.position, self.metric, self.parts) == (position, metric, parts)
    }

    pub fn prefixes(&self, part: u32, subpart: Subpart) -> Vec<Moves> {
        let mut prefixes = self.below(&Moves::default(), self.weight, &|number| number % self.parts == part);
        let deeper =
            if self.metric == Metric::SingleTile && self.position.groups().is_none() { AWAY_WEIGHT } else { 1 };
        for halving in 0..subpart.count.ilog2() {
            if prefixes.len() < 2 * FEWEST_PREFIXES {
                prefixes = prefixes.iter().flat_map(|prefix| self.below(prefix, deeper, &|_| true)).collect();
            }
            prefixes = prefixes.into_iter().skip((subpart.index >> halving) as usize % 2).step_by(2).collect();
        }
        prefixes
    }

    /// The wanted ones of the prefixes that go on from one for some more weight.
    fn below(&self, prefix: &Moves, weight: u32, is_wanted: &impl Fn(u32) -> bool) -> Vec<Moves> {
        let mut walk = Descent::after(&self.position, self.metric, prefix);
        let _ = walk.cut(weight, u32::MAX, is_wanted);
        walk.kept
    }
}

/// A depth-first walk down to a cut.
struct Descent {
    position: Position,
    metric: Metric,
    path: Vec<Direction>,
    /// The cells that keep the position from being solved.
    astray: usize,
    /// What tells the moves that lead away from the goal, if any are told apart.
    estimate: Option<(Grid, Conflicts)>,
    /// The prefixes so far, and those of them that are wanted.
    count: u32,
    kept: Vec<Moves>,
}

impl Descent {
    fn after(start: &Position, metric: Metric, prefix: &Moves) -> Self {
        let position = start.after(prefix);
        let grid = (metric == Metric::SingleTile && position.groups().is_none()).then(|| Grid::new(&position));
        let estimate = grid.map(|grid| (grid.clone(), Conflicts::new(&grid)));
        let (astray, path) = (position.astray(), prefix.iter().collect());
        Self { position, metric, path, astray, estimate, count: 0, kept: Vec::new() }
    }

    /// Goes through the prefixes of a cut in order, and breaks off if there are more than `most`.
    fn cut(&mut self, weight: u32, most: u32, is_wanted: &impl Fn(u32) -> bool) -> ControlFlow<()> {
        self.count = 0;
        self.extend(weight, most, is_wanted)
    }

    fn extend(&mut self, weight: u32, most: u32, is_wanted: &impl Fn(u32) -> bool) -> ControlFlow<()> {
        if weight == 0 || self.astray == 0 {
            if is_wanted(self.count) {
                self.kept.push(self.path.iter().copied().collect());
            }
            self.count += 1;
            return if self.count > most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        }
        let (last, depth, is_single) = (self.path.last().copied(), self.path.len(), self.metric == Metric::SingleTile);
        let metric = self.metric;
        for direction in Direction::ALL.into_iter().filter(|&way| metric.may_follow(last, way)) {
            let mut flow = ControlFlow::Continue(());
            while flow.is_continue() && self.position.shape().step(self.position.blank(), direction).is_some() {
                let cost = if self.slide(direction) { AWAY_WEIGHT } else { 1 };
                self.path.push(direction);
                flow = self.extend(weight.saturating_sub(cost), most, is_wanted);
                if is_single {
                    break;
                }
            }
            while self.path.len() > depth {
                self.path.pop();
                self.slide(direction.opposite());
            }
            flow?;
        }
        ControlFlow::Continue(())
    }

    /// Makes a legal move, and says whether it leads away from the goal.
    fn slide(&mut self, direction: Direction) -> bool {
        self.position.slide_counting(direction, &mut self.astray);
        self.estimate.as_mut().is_some_and(|(grid, conflicts)| {
            let (before, shift) = (conflicts.remaining(None), grid.slide(direction));
            conflicts.update(grid, &shift);
            conflicts.remaining(None) > before
        })
    }
}

#[cfg(test)]
mod tests {
    use std::iter;

    use itertools::Itertools;
    use xxhash_rust::xxh3::xxh3_64;

    use super::*;
    use crate::puzzle::{Shape, oracle};

    /// Journals hold results of this scheme. If the test fails, undo the change or rename the scheme.
    #[test]
    fn the_scheme_is_frozen() {
        let digest = |side, metric, part, parts, subpart| {
            let cut = TreeCut::new(&oracle::random_position(Shape::of(side, side), 0, 1), metric, parts);
            let prefixes = cut.prefixes(part, subpart);
            (prefixes.len(), xxh3_64(format!("{prefixes:?}").as_bytes()))
        };
        let digests =
            |subpart| [digest(5, Metric::SingleTile, 3, 7, subpart), digest(4, Metric::MultiTile, 100, 128, subpart)];
        assert_eq!(SCHEME, "weighted-prefixes-2");
        assert_eq!(digests(Subpart::WHOLE), [(876, 2_729_972_287_386_242_314), (307, 1_961_360_765_542_479_476)]);
        assert_eq!(
            digests(Subpart { index: 700, count: 1024 }),
            [(280, 3_755_062_054_065_475_013), (73, 15_738_208_022_992_267_557)]
        );
    }

    #[test]
    fn every_walk_begins_with_one_prefix_of_one_subpart_of_one_part() {
        for (side, metric) in
            [(2, Metric::SingleTile), (5, Metric::SingleTile), (4, Metric::MultiTile), (60, Metric::MultiTile)]
        {
            let position = oracle::random_position(Shape::of(side, side), 0, 2);
            let cut = TreeCut::new(&position, metric, 3);
            let whole = (0..3).map(|part| cut.prefixes(part, Subpart::WHOLE)).collect_vec();
            assert!(whole.concat().len() <= budget(3) as usize);
            // The last part is a half, a quarter and so on, down to two of the smallest subparts.
            let halved = iter::successors(Some(Subpart::WHOLE.halves()), |[first, _]| Some(first.halves())).take(12);
            let subparts = halved.map(|[_, second]| second).chain(Subpart::new(0, 1 << 12));
            let all = whole.into_iter().take(2).chain(subparts.map(|subpart| cut.prefixes(2, subpart))).concat();
            assert!(all.iter().all_unique());
            let mut random = crate::puzzle::scramble::Random::new(1);
            for _ in 0..20 {
                let (mut end, mut walk) = (position.clone(), Moves::default());
                while walk.len() < 400 && !end.is_solved() {
                    let way = Direction::from_bits(random.below(4));
                    if end.shape().step(end.blank(), way).is_some() && walk.last() != Some(way.opposite()) {
                        end.slide(way);
                        walk.push(way);
                    }
                }
                let begins = |prefix: &&Moves| {
                    let ends_a_move = metric == Metric::SingleTile || walk.get(prefix.len()) != prefix.last();
                    prefix.iter().eq(walk.iter().take(prefix.len())) && ends_a_move
                };
                assert_eq!(all.iter().filter(begins).count(), 1, "{walk:?} on {position:?}");
            }
        }
    }
}
