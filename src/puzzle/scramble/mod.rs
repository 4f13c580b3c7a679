//! Random boards that depend on a seed alone.
//!
//! A seed must give the same boards in every release. So only the ChaCha8 key stream, which is
//! specified, comes from a library; how it is turned into boards is spelled out here and pinned by
//! tests. No constant of this module can change.

mod diameter;
mod distinct;
mod random;

use std::ops::RangeInclusive;

use itertools::Itertools;

pub use self::{
    diameter::farthest,
    distinct::{Dealt, Level, solvable_boards},
    random::Random,
};
use super::{Board, Goal, Metric, Move, Moves, Problem};

/// The largest distance that can be asked for.
pub const MAX_DISTANCE: u32 = 10_000;

/// On boards up to this size any distance can be proven, so candidates need not be easy.
const SMALL: usize = 16;
/// Walks aim no farther than this unless they must: for each cell of a small board, on a large one, and as a divisor of
/// either in the multi-tile metric.
const TYPICAL_DISTANCE_PER_CELL: usize = 3;
const TYPICAL_LARGE_DISTANCE: usize = 40;
const MOVES_PER_CLICK: usize = 3;

/// After this many rejections in a row, few distinct boards may be left, and they are listed if that can be done.
const REJECTIONS_BEFORE_LISTING: usize = 1000;
/// After this many repeats for one board, the walks that lead away may all have been taken, and others are allowed.
const REPEATS_BEFORE_FREE_WALKS: usize = 16;
/// With groups, walks grow longer for this many rejections in a row, each time by their aim divided by the second.
const MOST_STRETCHED_TRIES: usize = 256;
const STRETCH_DIVISOR: usize = 8;

pub enum Candidate {
    /// With the way back, if it came from a walk.
    Board(Problem, Option<Moves>),
    /// It has been dealt already.
    Repeat,
    /// Every board at a wanted distance has been dealt.
    NoneLeft,
}

/// Where distinct candidates come from.
enum Supply {
    /// Walks, while the boards at these distances are yet to be listed.
    Unlisted(RangeInclusive<u32>),
    /// Those of the list that are left.
    Listed(Vec<Board>),
    Walks,
}

/// The sequence of boards from which those at a wanted distance are picked.
///
/// Near the goal, uniform boards would never do, so candidates are random walks of about the right
/// length. Far from it, walks stop getting farther, so on small boards every other candidate is
/// uniform. On large ones walks lead tiles away from home, which keeps the distance provable.
pub struct Candidates {
    random: Random,
    goal: Goal,
    metric: Metric,
    range: RangeInclusive<usize>,
    supply: Supply,
    /// `None` if boards may come twice.
    dealt: Option<Dealt>,
    /// Whether walks lead tiles away from home.
    is_guided: bool,
    /// The candidates since the last that was accepted, and those of them that were repeats.
    rejected: usize,
    repeats: usize,
}

impl Candidates {
    /// An endless sequence, in which walks of about one length begin alike.
    pub fn new(seed: u64, goal: Goal, metric: Metric, range: &RangeInclusive<u32>) -> Self {
        let min = *range.start() as usize;
        let max = *range.end() as usize;
        let shape = goal.shape();
        let typical =
            if shape.cells() <= SMALL { TYPICAL_DISTANCE_PER_CELL * shape.cells() } else { TYPICAL_LARGE_DISTANCE };
        let typical = if metric == Metric::MultiTile { typical / MOVES_PER_CLICK } else { typical };
        // Walks aim at the goal itself only if nothing else is wanted.
        let range = min.max(1).min(max)..=max.min(typical.max(min));
        Self {
            random: Random::new(seed),
            goal,
            metric,
            range,
            supply: Supply::Walks,
            dealt: None,
            is_guided: shape.cells() > SMALL,
            rejected: 0,
            repeats: 0,
        }
    }

    /// A sequence that offers no accepted board again, and is unrelated to that of any other range or metric.
    pub fn distinct(seed: u64, goal: Goal, metric: Metric, range: &RangeInclusive<u32>) -> Self {
        let metric_key = if metric == Metric::SingleTile { 1 } else { 2 };
        Self {
            random: Random::keyed([seed, metric_key, (*range.start()).into(), (*range.end()).into()]),
            supply: Supply::Unlisted(range.clone()),
            dealt: Some(Dealt::new(&goal)),
            ..Self::new(seed, goal, metric, range)
        }
    }

    /// An endless sequence for one distance, whose walks go anywhere. On a large board that makes the distance harder
    /// to prove, and keeps it from being the Manhattan sum every time.
    pub fn unguided(random: Random, goal: Goal, metric: Metric, distance: u32) -> Self {
        Self { random, is_guided: false, ..Self::new(0, goal, metric, &(distance..=distance)) }
    }

    /// Takes the last candidate, and starts on the next board.
    pub fn accept(&mut self, board: &Board) {
        (self.rejected, self.repeats) = (0, 0);
        if let Some(dealt) = &mut self.dealt {
            dealt.insert(board);
        }
    }

    /// Whether the next proposal begins by listing boards, which takes far longer than a walk.
    pub fn is_due_a_listing(&self) -> bool {
        matches!(self.supply, Supply::Unlisted(_)) && self.rejected >= REJECTIONS_BEFORE_LISTING
    }

    pub fn propose(&mut self) -> Candidate {
        if let (true, Supply::Unlisted(range)) = (self.is_due_a_listing(), &self.supply) {
            self.supply = distinct::boards_at(&self.goal, self.metric, range).map_or(Supply::Walks, Supply::Listed);
        }
        let (board, way_back) = match &mut self.supply {
            Supply::Listed(boards) if boards.is_empty() => return Candidate::NoneLeft,
            Supply::Listed(boards) => (boards.swap_remove(self.random.below(boards.len())), None),
            Supply::Unlisted(_) | Supply::Walks => self.draw(),
        };
        if self.dealt.as_ref().is_some_and(|dealt| dealt.contains(&board)) {
            self.repeats += 1;
            return Candidate::Repeat;
        }
        Candidate::Board(
            Problem::new(board, self.goal.clone(), self.metric).expect("candidates are solvable"),
            way_back,
        )
    }

    fn draw(&mut self) -> (Board, Option<Moves>) {
        let shape = self.goal.shape();
        let tries = self.rejected;
        self.rejected += 1;
        let has_groups = self.goal.groups().is_some();
        let far = shape.cells() <= SMALL
            && (has_groups || *self.range.start() >= TYPICAL_DISTANCE_PER_CELL * shape.cells() / 2);
        if shape.is_line() || (far && tries % 2 == 1) {
            return (self.random.uniform_for(&self.goal), None);
        }
        let aim = self.range.start() + self.random.below(self.range.end() - self.range.start() + 1);
        // Moves within a group lead nowhere, so such walks may have to be many times as long as the distance.
        let extra =
            if has_groups { tries.min(MOST_STRETCHED_TRIES) * aim.div_ceil(STRETCH_DIVISOR) } else { tries.min(aim) };
        // Without groups, extra moves come in twos, which keeps the parity of the aim.
        let steps = aim + if has_groups { 1 } else { 2 } * self.random.below(1 + extra);
        let mut board = self.random.meeting(&self.goal);
        let mut walk = Moves::default();
        let homes = board.cells_by_tile();
        let must_lead_away = self.is_guided && self.repeats < REPEATS_BEFORE_FREE_WALKS;
        for _ in 0..steps {
            let turns = |made: &Move| self.metric.may_follow(walk.last(), made.blank_direction);
            let leads_away = |made: &Move| {
                let home = homes[board.tiles()[made.from] as usize] as usize;
                must_lead_away && shape.distance(made.to, home) > shape.distance(made.from, home)
            };
            let choices = board.legal_moves().filter(turns).max_set_by_key(leads_away);
            let way = choices[self.random.below(choices.len())].blank_direction;
            board.slide(way);
            walk.push(way);
            while self.metric == Metric::MultiTile && self.random.below(2) == 1 && board.slide(way).is_some() {
                walk.push(way);
            }
        }
        (board, Some(walk.undoing().collect()))
    }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;
    use crate::puzzle::{Layout, Shape, oracle};

    #[test]
    fn with_groups_boards_are_uniform_and_are_counted_and_listed_once() {
        for (shape, seed) in iproduct!([Shape::of(2, 2), Shape::of(5, 1)], 0..25) {
            let goal = oracle::random_groups(shape, seed);
            let mut random = Random::new(3);
            let solvable = oracle::distances_to(&goal, Metric::SingleTile);
            let counts = (0..100 * solvable.len()).map(|_| random.uniform_for(&goal)).counts();
            assert!(counts.len() == solvable.len() && counts.keys().all(|board| solvable.contains_key(board)));
            assert!(counts.values().all(|count| (50..=150).contains(count)), "{goal}");

            let mut dealt = Dealt::new(&goal);
            let distances = solvable.iter().filter(|(board, _)| dealt.insert(board)).map(|(_, &it)| it).collect_vec();
            assert_eq!(solvable_boards(&goal), Some(distances.len()), "{goal}");
            let listed = distinct::boards_at(&goal, Metric::SingleTile, &(1..=2)).unwrap();
            assert_eq!(listed.len(), distances.iter().filter(|distance| (1..=2).contains(*distance)).count(), "{goal}");
            assert!(farthest(&goal, Metric::SingleTile).is_none_or(|most| distances.iter().all(|&it| it <= most)));
        }
    }

    /// If this fails, users' seeds no longer give the boards that they gave.
    #[test]
    fn seeds_are_frozen() {
        let goal = |width, height| Layout::BlankLast.board(Shape::of(width, height));
        let mut boards = vec![Random::new(1).uniform(&goal(4, 4)), Random::new(u64::MAX).uniform(&goal(5, 1))];
        for (side, metric) in iproduct!([3, 5], Metric::ALL) {
            let mut candidates = Candidates::new(2, goal(side, side).into(), metric, &(14..=60));
            boards.extend((0..4).map(|_| candidates.draw().0).skip(2));
        }
        assert_eq!(xxhash_rust::xxh3::xxh3_64(boards.iter().join("\n").as_bytes()), 828_975_489_910_313_016);
    }
}
