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

use std::{iter, ops::ControlFlow};

use crate::puzzle::{Direction, Metric, Moves, Position};

/// Names the way in which the tree is cut and dealt. Results of different schemes prove nothing
/// together, so any change to what this module returns needs a new name.
pub const SCHEME: &str = "weighted-prefixes-1";

/// The weight of a single-tile move that adds to the Manhattan sum of a goal without groups. Any other move weighs 1.
const AWAY_WEIGHT: u32 = 9;
/// The heaviest cut. Only a board with very few paths gets this far.
const MAX_WEIGHT: u32 = 200;

/// The most prefixes of a cut. More even the parts out, but each part has to count them all.
fn budget(parts: u32) -> u32 {
    (1024 * parts).min((128 * parts).clamp(1 << 16, 1 << 22))
}

/// The prefixes of one part. The position must be unsolved, and `part` less than `parts`, which is at most a million.
pub fn of_part(position: &Position, metric: Metric, part: u32, parts: u32) -> Vec<Moves> {
    if parts == 1 {
        return vec![Moves::default()];
    }
    let mut walk = Walk { position: position.clone(), metric, path: Vec::new(), count: 0, kept: Vec::new() };
    // Each step makes the cut up to three times as large.
    let step = if metric == Metric::SingleTile { 2 } else { 1 };
    let mut fits = |weight: &u32| walk.cut(*weight, budget(parts), &|_| false).is_continue();
    let weight = (1..=MAX_WEIGHT).step_by(step).take_while(&mut fits).last().unwrap_or(0);
    let _ = walk.cut(weight, u32::MAX, &|number| number % parts == part);
    walk.kept
}

struct Walk {
    position: Position,
    metric: Metric,
    path: Vec<Direction>,
    /// The prefixes so far, and those of them that are wanted.
    count: u32,
    kept: Vec<Moves>,
}

impl Walk {
    /// Goes through the prefixes of a cut in order, and breaks off if there are more than `most`.
    fn cut(&mut self, weight: u32, most: u32, is_wanted: &impl Fn(u32) -> bool) -> ControlFlow<()> {
        self.count = 0;
        self.extend(weight, self.position.manhattan(), most, is_wanted)
    }

    fn extend(&mut self, weight: u32, distance: u32, most: u32, is_wanted: &impl Fn(u32) -> bool) -> ControlFlow<()> {
        if weight == 0 || distance == 0 || (self.position.groups().is_some() && self.position.is_solved()) {
            if is_wanted(self.count) {
                self.kept.push(self.path.iter().copied().collect());
            }
            self.count += 1;
            return if self.count > most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        }
        let (last, depth, is_single) = (self.path.last().copied(), self.path.len(), self.metric == Metric::SingleTile);
        let follows = |way: &Direction| {
            last.is_none_or(
                |last| if is_single { *way != last.opposite() } else { way.is_vertical() != last.is_vertical() },
            )
        };
        for direction in Direction::ALL.into_iter().filter(follows) {
            let (mut after, mut flow) = (distance, ControlFlow::Continue(()));
            while flow.is_continue()
                && let Some(is_away) = self.slide(direction)
            {
                after = if is_away { after + 1 } else { after - 1 };
                let cost = if is_single && is_away && self.position.groups().is_none() { AWAY_WEIGHT } else { 1 };
                flow = self.extend(weight.saturating_sub(cost), after, most, is_wanted);
                if is_single {
                    break;
                }
            }
            iter::repeat_n(direction.opposite(), self.path.len() - depth).for_each(|back| self.position.slide(back));
            self.path.truncate(depth);
            flow?;
        }
        ControlFlow::Continue(())
    }

    /// Makes a move if it is legal, and says whether it takes its tile further from home.
    fn slide(&mut self, direction: Direction) -> Option<bool> {
        let (shape, blank) = (self.position.shape(), self.position.blank());
        let next = shape.step(blank, direction)?;
        let along = |cell| if direction.is_vertical() { shape.xy(cell).1 } else { shape.xy(cell).0 };
        let (home, from) = (along(self.position.tiles()[next].into()), along(next));
        self.position.slide(direction);
        self.path.push(direction);
        Some(if next > blank { home >= from } else { home <= from })
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use xxhash_rust::xxh3::xxh3_64;

    use super::*;
    use crate::puzzle::{Shape, oracle};

    /// Journals hold results of this scheme. If the test fails, undo the change or rename the scheme.
    #[test]
    fn the_scheme_is_frozen() {
        let digest = |side, metric, part, parts| {
            let prefixes = of_part(&oracle::random_position(Shape::of(side, side), 0, 1), metric, part, parts);
            (prefixes.len(), xxh3_64(format!("{prefixes:?}").as_bytes()))
        };
        assert_eq!(SCHEME, "weighted-prefixes-1");
        let digests = [digest(5, Metric::SingleTile, 3, 7), digest(4, Metric::MultiTile, 100, 128)];
        assert_eq!(digests, [(940, 13_281_571_398_435_922_311), (307, 1_961_360_765_542_479_476)]);
    }

    #[test]
    fn every_walk_begins_with_one_prefix_of_one_part() {
        for (side, metric) in
            [(2, Metric::SingleTile), (5, Metric::SingleTile), (4, Metric::MultiTile), (60, Metric::MultiTile)]
        {
            let position = oracle::random_position(Shape::of(side, side), 0, 2);
            let all = (0..3).flat_map(|part| of_part(&position, metric, part, 3)).collect_vec();
            assert!(all.len() <= budget(3) as usize && all.iter().all_unique());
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
