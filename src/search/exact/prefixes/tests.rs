use std::iter;

use itertools::{Itertools, iproduct};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::*;
use crate::{
    puzzle::{Board, Goal, Grouping, Shape, oracle, scramble::Random},
    tables::{Automaton, automaton::State},
};

/// The order of the blank's moves on a position, by which one solution is earlier than another.
const ORDER: [Direction; 4] = [Direction::Up, Direction::Down, Direction::Left, Direction::Right];

/// Journals hold results of this scheme. If the test fails, undo the change or rename the scheme.
#[test]
fn the_scheme_is_frozen() {
    assert_eq!(SCHEME, "weighted-prefixes-2");
    let digest = |side, metric, part, parts, subpart| {
        let cut = TreeCut::new(&oracle::random_position(Shape::of(side, side), 0, 1), metric, parts);
        let prefixes = cut.prefixes(part, subpart);
        (prefixes.len(), xxh3_64(format!("{prefixes:?}").as_bytes()))
    };
    let digests =
        |subpart| [digest(5, Metric::SingleTile, 3, 7, subpart), digest(4, Metric::MultiTile, 100, 128, subpart)];
    assert_eq!(digests(Subpart::WHOLE), [(876, 2_729_972_287_386_242_314), (307, 1_961_360_765_542_479_476)]);
    assert_eq!(
        digests(Subpart { index: 700, count: 1024 }),
        [(280, 3_755_062_054_065_475_013), (73, 15_738_208_022_992_267_557)]
    );
}

/// The same for boards as users give them, with the blank's home in every cell, so that they are turned in every way.
#[test]
fn the_scheme_is_frozen_for_turned_boards_and_groups() {
    let homes = [Shape::of(3, 4), Shape::of(4, 3), Shape::of(4, 4), Shape::of(5, 5)]
        .into_iter()
        .flat_map(|shape| (0..shape.cells()).map(move |home| oracle::goal(shape, home)));
    let digest = |goal_of: &dyn Fn(Board) -> Goal| {
        let mut text = String::new();
        for (goal, metric) in iproduct!(homes.clone().map(goal_of), Metric::ALL) {
            let (position, symmetry) = goal.canonical(&Random::new(1).uniform_for(&goal)).unwrap();
            let prefixes = TreeCut::new(&position, metric, 3).prefixes(1, Subpart { index: 21, count: 32 });
            // The order itself is listed too, since the cut does not show it where a move leaves the board.
            for moves in prefixes.iter().chain([&ORDER.into_iter().collect()]) {
                text.extend(symmetry.outward(moves.iter()).iter().map(Direction::letter).chain([' ']));
            }
        }
        xxh3_64(text.as_bytes())
    };
    let grouped = |grouping| digest(&|board| Goal::with_grouping(board, grouping));
    assert_eq!(
        [digest(&Goal::from), grouped(Grouping::Rows), grouped(Grouping::Checkerboard)],
        [15_803_750_535_328_495_759, 5_937_613_288_401_437_829, 2_238_148_011_224_736_026]
    );
}

/// Parts that are searched with different automata cover the tree only because all of them keep one same solution.
#[test]
fn the_scheme_is_frozen_in_how_automata_break_ties() {
    const LONGEST: usize = 12;
    for (width, height, depth) in [(2, 4, 12), (3, 3, 6), (3, 3, 14), (3, 4, 8), (4, 4, 12), (5, 5, 10)] {
        let shape = Shape::of(width, height);
        let forwards = Automaton::new(shape, depth).unwrap();
        let both_ways = Automaton::both_ways(shape, depth).unwrap();
        let survives = |automaton: &Automaton, start, moves: Moves| {
            let step = |state: State, way| (state.open() >> way as u8 & 1 == 1).then(|| automaton.advance(state, way));
            moves.iter().try_fold(start, step).is_some()
        };
        for blank in 0..shape.cells() {
            for (end, path) in earliest_paths(oracle::goal(shape, blank), LONGEST) {
                assert!(survives(&forwards, forwards.start(blank), path.clone()), "{path:?} on {shape}");
                assert!(survives(&both_ways, both_ways.start(blank), path.clone()), "{path:?} on {shape}");
                let undone = path.undoing().collect();
                assert!(survives(&both_ways, both_ways.start_backwards(end.blank()), undone), "{path:?} on {shape}");
            }
        }
    }
}

/// Every board that is so many moves away, with the earliest shortest path to it, by breadth-first search.
fn earliest_paths(start: Board, length: usize) -> Vec<(Board, Moves)> {
    let mut seen = FxHashSet::from_iter([start.clone()]);
    let mut level = vec![(start, Moves::default())];
    for _ in 0..length {
        let children = iproduct!(&level, ORDER).filter_map(|((board, path), way)| {
            let child = board.after([way]).filter(|child| seen.insert(child.clone()))?;
            Some((child, path.iter().chain([way]).collect()))
        });
        level = children.collect();
    }
    level
}

#[test]
fn the_outline_leads_to_the_prefixes_that_a_whole_walk_deals_out() {
    for (metric, parts) in iproduct!(Metric::ALL, [2, 50, 3000]) {
        let cut = TreeCut::new(&oracle::random_position(Shape::of(4, 4), 0, 3), metric, parts);
        let all = cut.below(&Moves::default(), cut.weight, &[], Selection::every(1, 0));
        assert!(all.len() == cut.outline[0].prefixes as usize && cut.outline.len() < all.len() / 8);
        for part in [0, parts / 2, parts - 1] {
            let dealt = all.iter().skip(part as usize).step_by(parts as usize);
            assert!(cut.prefixes(part, Subpart::WHOLE).iter().eq(dealt), "{part} of {parts} in {metric:?}");
        }
    }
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
        let mut random = Random::new(1);
        for _ in 0..20 {
            let mut end = position.clone();
            let mut walk = Moves::default();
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
