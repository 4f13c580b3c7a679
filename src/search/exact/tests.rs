//! Holds every heuristic and pruning against breadth-first search.

use std::{collections::BTreeSet, sync::Arc};

use itertools::{Itertools, iproduct};
use proptest::{prelude::*, test_runner::RngSeed};
use rustc_hash::FxHashMap;

use super::*;
use crate::{
    puzzle::{Board, Direction, Shape, Space, oracle, scramble::Random},
    tables::{Partitioning, Recipe, Subject, dynamic::DynamicRecipe, signposts::SignpostRecipe},
};

/// Spaces small enough to search whole, with partitions that leave the search some work.
const SPACES: [(usize, usize, usize, &[&str]); 7] = [
    (2, 2, 0, &[".A BB"]),
    (2, 3, 2, &["AA .B BB"]),
    (2, 4, 0, &[".A AA BB BB", ".A BA BA BC"]),
    (2, 4, 2, &["AA .A BB BB"]),
    (3, 3, 0, &[".AA BAA BBB"]),
    (3, 3, 3, &["AAA .AC BBB", "ABB .BB AAC"]),
    (3, 3, 4, &["AAA B.A BBB", "AAB C.B CDD", "ABC A.C ABC"]),
];

/// Spaces for merged tables of two classes, with more views than a search takes. In the last two, some are mirrored.
const TILED: [(usize, usize, usize); 4] = [(2, 4, 0), (3, 3, 0), (3, 3, 3), (3, 3, 4)];
const PICTURES: [&str; 6] = ["A B A", "A B B", "A A B", "AB AB BA", "AB", "ABB BAB"];

/// The same for signposts. The partition with its blank elsewhere gives the view of columns.
const SIGNPOSTED: [(usize, usize, &[&str]); 4] =
    [(2, 0, &[".A BB"]), (3, 0, &[".AA AAB BBB"]), (3, 3, &["AAA .AB BBB", "A.A AAB BBB"]), (3, 4, &["AAA B.A BBB"])];

/// Patterns that make several partitions for some homes, and none for others, such as the last of these.
const DYNAMIC: [(usize, usize, usize, &[&str]); 3] = [
    (3, 3, 0, &[".AA -AA ---", "AAA A.- ---", "AA- AA- --.", "AAA -A. ---", "AA. -AA ---", "AA- A.- A--"]),
    (3, 3, 0, &[".AA --- ---", "-A- -A- --."]),
    (3, 3, 3, &[".AA --- ---", "-A- -A- --."]),
];

/// Builds a set, with an automaton as deep as the largest sets have.
fn build(recipe: Recipe) -> TableSet {
    assert!(recipe.is_sound());
    let automaton = Arc::new(Automaton::both_ways(recipe.subject().space.shape, 14).unwrap());
    let mut tables = TableSet::built(recipe);
    match &mut tables {
        TableSet::Additive(set) => Arc::get_mut(set).unwrap().automaton = automaton,
        TableSet::Signposts(set) => Arc::get_mut(set).unwrap().automaton = automaton,
        TableSet::Dynamic(set) => Arc::get_mut(set).unwrap().automaton = automaton,
        TableSet::Merged(_) | TableSet::Grouped(_) => {}
    }
    tables
}

fn drawn(space: Space, metric: Metric, drawings: &[&str]) -> Recipe {
    Recipe::usual(metric, Partitioning::drawn(space, drawings))
}

fn dynamic(space: Space, drawings: &[&str]) -> Recipe {
    Recipe::Dynamic(DynamicRecipe(Partitioning::of_patterns(space, drawings)))
}

/// The solutions of the first bound that has any. With `divide`, splits the search wherever it can.
pub fn solutions(mut search: Box<dyn Iteration>, step: u32, wanted: Wanted, divide: bool) -> Vec<Moves> {
    let mut bound = search.estimate().max(1);
    let mut found = Vec::new();
    while found.is_empty() {
        search.restart(bound);
        let mut parts = vec![search];
        search = loop {
            let mut part = parts.pop().unwrap();
            match part.step(&mut 0) {
                StepResult::Found(moves) if wanted == Wanted::One => return vec![moves],
                StepResult::Found(moves) => found.push(moves),
                StepResult::Paused => parts.extend(divide.then(|| part.split()).flatten()),
                StepResult::Exhausted if parts.is_empty() => break part,
                StepResult::Exhausted => continue,
            }
            parts.push(part);
        };
        bound += step;
    }
    found
}

fn distance(position: &Position, metric: Metric, tables: Option<&TableSet>) -> u32 {
    let found = solutions(
        iteration(position, metric, tables.cloned(), Wanted::One),
        position.length_step(metric),
        Wanted::One,
        true,
    );
    assert!(oracle::solves(position, found[0].iter()));
    metric.length(&found[0])
}

/// Calls `check` with the tables, goal and true distances of each small space in each metric.
fn for_each_space(check: impl Fn(&TableSet, &Board, &FxHashMap<Board, u32>, Metric)) {
    for ((width, height, home, drawings), metric) in iproduct!(SPACES, Metric::ALL) {
        let goal = oracle::goal(Shape::of(width, height), home);
        let tables = build(drawn(Space::of(&goal), metric, drawings));
        check(&tables, &goal, &oracle::distances(&goal, metric), metric);
    }
    for (width, height, home) in TILED {
        let goal = oracle::goal(Shape::of(width, height), home);
        let metric = Metric::MultiTile;
        let recipe = Recipe::usual(metric, Partitioning::tiled(Space::of(&goal), &PICTURES));
        check(&build(recipe), &goal, &oracle::distances(&goal, metric), metric);
    }
    for (width, height, home, drawings) in DYNAMIC {
        let goal = oracle::goal(Shape::of(width, height), home);
        let metric = Metric::SingleTile;
        let recipe = dynamic(Space::of(&goal), drawings);
        check(&build(recipe), &goal, &oracle::distances(&goal, metric), metric);
    }
    for (side, home, drawings) in SIGNPOSTED {
        let goal = oracle::goal(Shape::of(side, side), home);
        let metric = Metric::SingleTile;
        let recipe = Recipe::Signposts(SignpostRecipe(Partitioning::drawn(Space::of(&goal), drawings)));
        check(&build(recipe), &goal, &oracle::distances(&goal, metric), metric);
    }
}

#[test]
fn searches_find_the_true_distance_throughout_small_spaces() {
    for_each_space(|tables, goal, distances, metric| {
        let farthest = distances.values().max().unwrap();
        // Every board of up to 8 cells; of 9, a sample and the farthest.
        let stride = if distances.len() < 30_000 { 1 } else { 23 };
        for (index, (board, &truth)) in distances.iter().enumerate().filter(|&(_, (_, &truth))| truth > 0) {
            let position = Position::canonical(board, goal).0;
            assert!(lower_bound(&position, metric) <= truth, "{board}");
            if index % stride == 0 || truth == *farthest {
                assert_eq!(distance(&position, metric, Some(tables)), truth, "{board} in {metric:?}");
            }
            if index % (stride * 41) == 0 {
                assert_eq!(distance(&position, metric, None), truth, "{board} in {metric:?} without tables");
            }
        }
    });
}

/// The length of the shortest solution that a part holds, up to a bound.
fn shortest_in(
    mut search: Box<dyn Iteration>,
    position: &Position,
    metric: Metric,
    part: &[Moves],
    most: u32,
) -> Option<u32> {
    let mut bound = search.estimate().max(1);
    while bound <= most {
        search.restart_within(bound, part);
        let mut shares = search.split().into_iter().collect_vec();
        for share in shares.iter_mut().chain([&mut search]) {
            loop {
                match share.step(&mut 0) {
                    StepResult::Found(moves) => {
                        assert!(oracle::solves(position, moves.iter()) && metric.length(&moves) == bound);
                        return Some(bound);
                    }
                    StepResult::Paused => {}
                    StepResult::Exhausted => break,
                }
            }
        }
        bound += position.length_step(metric);
    }
    None
}

#[test]
fn parts_with_different_tables_and_automata_together_find_the_true_distance() {
    for_each_space(|tables, goal, distances, metric| {
        let mut random = Random::new(3);
        let boards = distances.iter().filter(|&(board, _)| board != goal);
        for (board, &truth) in boards.step_by(distances.len().div_ceil(25)) {
            // Backwards, the blank's home is another and these tables do not apply.
            let (ends, tables) =
                if random.below(5) == 0 { ([goal, board], None) } else { ([board, goal], Some(tables)) };
            let position = Position::canonical(ends[0], ends[1]).0;
            let parts = [2, 3, 5][random.below(3)];
            let cut = prefixes::TreeCut::new(&position, metric, parts);
            let count = [1, 1, 16][random.below(3)];
            let lengths = iproduct!(0..parts, 0..count).filter_map(|(part, index)| {
                let (tables, wanted) =
                    [(tables, Wanted::One), (tables, Wanted::One), (tables, Wanted::All), (None, Wanted::One)]
                        [random.below(4)];
                let search = iteration(&position, metric, tables.cloned(), wanted);
                shortest_in(search, &position, metric, &cut.prefixes(part, prefixes::Subpart { index, count }), truth)
            });
            assert_eq!(lengths.min(), Some(truth), "{board} in {metric:?}");
        }
    });
}

#[test]
fn a_sample_comes_near_the_nodes_of_its_iteration() {
    for (metric, has_tables) in iproduct!(Metric::ALL, [true, false]) {
        let position = oracle::random_position(Shape::of(3, 4), 0, 4);
        let recipe = drawn(position.space(), metric, &[".AA BBA BCC DDD"]);
        let mut search = iteration(&position, metric, has_tables.then(|| build(recipe)), Wanted::One);
        let mut bound = search.estimate();
        let mut nodes = 0;
        while nodes < 100_000 {
            bound += position.length_step(metric);
            nodes = 0;
            search.restart(bound);
            while !matches!(search.step(&mut nodes), StepResult::Exhausted) {}
        }
        let mut sampling = search.sample(bound);
        let ratio = std::iter::repeat_with(|| sampling.step()).flatten().next().unwrap() / nodes as f64;
        assert!((0.5..2.0).contains(&ratio), "{ratio} in {metric:?}");
    }
}

/// Every optimal solution, by walking downhill in the true distances.
fn downhill(board: &Board, distances: &FxHashMap<Board, u32>, metric: Metric) -> BTreeSet<Vec<Direction>> {
    let longest = if metric == Metric::SingleTile { 1 } else { 3 };
    let slides = iproduct!(Direction::ALL, 1..=longest).map(|(way, count)| vec![way; count]);
    let next = slides.filter_map(|slide| Some((board.after(slide.clone())?, slide)));
    let nearer = next.filter(|(next, _)| distances[next] < distances[board]);
    let rests = nearer.flat_map(|(next, slide)| {
        downhill(&next, distances, metric).into_iter().map(move |rest| [slide.clone(), rest].concat())
    });
    if distances[board] == 0 { [vec![]].into() } else { rests.collect() }
}

#[test]
fn listing_finds_each_optimal_solution_once() {
    for_each_space(|tables, goal, distances, metric| {
        for board in distances.keys().filter(|&board| board != goal).step_by(distances.len() / 12) {
            let position = Position::canonical(board, goal).0;
            for tables in [Some(tables.clone()), None] {
                let listed = solutions(
                    iteration(&position, metric, tables, Wanted::All),
                    position.length_step(metric),
                    Wanted::All,
                    true,
                );
                let listed = listed.iter().map(|moves| moves.iter().collect_vec()).sorted();
                assert!(listed.eq(downhill(board, distances, metric)), "{board} in {metric:?}");
            }
        }
    });
}

#[test]
fn a_search_from_both_ends_lists_the_same_longer_paths_as_one_from_the_board() {
    let (width, height, home, drawings) = DYNAMIC[1];
    let subject = Subject::new(Space { shape: Shape::of(width, height), home }, Metric::SingleTile);
    let sets = [dynamic(subject.space, drawings), drawn(subject.space, subject.metric, &[".AA AAB BBB"])].map(build);
    for position in (0..20).map(|seed| oracle::walk(subject.space, 21, seed)).filter(|position| !position.is_solved()) {
        let bound = distance(&position, subject.metric, None) + 8;
        let [both_ways, one_way] = sets.clone().map(|tables| {
            let mut search = iteration(&position, subject.metric, Some(tables), Wanted::All);
            let mut found = Vec::new();
            search.restart(bound);
            loop {
                match search.step(&mut 0) {
                    StepResult::Found(moves) if moves.len() as u32 == bound => found.push(moves.iter().collect_vec()),
                    StepResult::Found(_) | StepResult::Paused => {}
                    StepResult::Exhausted => break found.into_iter().sorted().collect_vec(),
                }
            }
        });
        assert_eq!(both_ways, one_way, "{position:?}");
    }
}

#[test]
fn a_search_that_finds_shorter_solutions_finds_the_distance_from_two_above_it() {
    for_each_space(|tables, goal, distances, metric| {
        for (board, &truth) in distances.iter().filter(|&(_, &truth)| truth > 0).step_by(47) {
            let position = Position::canonical(board, goal).0;
            let mut search = iteration(&position, metric, Some(tables.clone()), Wanted::One);
            if search.finds_shorter() {
                search.restart(truth + 2);
                let outcomes = std::iter::repeat_with(|| search.step(&mut 0));
                let mut outcomes = outcomes.take_while(|outcome| !matches!(outcome, StepResult::Exhausted));
                let is_optimal = |moves: &Moves| moves.len() as u32 == truth && oracle::solves(&position, moves.iter());
                assert!(
                    outcomes.any(|outcome| matches!(&outcome, StepResult::Found(moves) if is_optimal(moves))),
                    "{board}"
                );
            }
        }
    });
}

#[test]
fn a_potential_search_finds_a_solution_at_the_distance_and_none_below_it() {
    let (width, height, home, drawings) = DYNAMIC[1];
    let goal = oracle::goal(Shape::of(width, height), home);
    let metric = Metric::SingleTile;
    let tables = build(dynamic(Space::of(&goal), drawings));
    for (board, &truth) in oracle::distances(&goal, metric).iter().filter(|&(_, &truth)| truth > 2).step_by(3001) {
        let position = Position::canonical(board, &goal).0;
        let mut search = Potential::new(&position, &tables).unwrap();
        assert!((0..40).all(|_| search.step(truth - 2, &mut 0).is_none()), "{board}");
        let moves = (0..1000).find_map(|_| search.step(truth, &mut 0)).unwrap();
        assert!(oracle::solves(&position, moves.iter()) && moves.len() as u32 == truth, "{board}");
    }
}

#[test]
fn whole_board_tables_hold_the_published_counts() {
    // The diameter of each space and the number of boards that far away (Tarakanov 2023).
    let published = [
        (2, 3, 0, Metric::SingleTile, (21, 1)),
        (2, 4, 0, Metric::SingleTile, (36, 1)),
        (3, 3, 0, Metric::SingleTile, (31, 2)),
        (3, 3, 4, Metric::SingleTile, (30, 148)),
        (3, 3, 0, Metric::MultiTile, (24, 1)),
    ];
    for (width, height, home, metric, farthest) in published {
        let goal = oracle::goal(Shape::of(width, height), home);
        let tables = build(Recipe::quick(&Subject::new(Space::of(&goal), metric)).remove(0));
        let distances = oracle::distances(&goal, metric);
        for (board, &truth) in &distances {
            let position = Position::canonical(board, &goal).0;
            let found = match read_off(&position, Some(tables.clone())) {
                Some(moves) if oracle::solves(&position, moves.iter()) => moves.len() as u32,
                _ => iteration(&position, metric, Some(tables.clone()), Wanted::One).estimate(),
            };
            assert_eq!(found, truth, "{board}");
        }
        assert_eq!(distances.into_values().counts().into_iter().max(), Some(farthest));
    }
}

#[test]
fn every_tier_and_home_of_larger_spaces_agrees_with_the_search_without_tables() {
    for (width, height, home) in [
        (3, 4, 0),
        (3, 4, 4),
        (3, 5, 1),
        (2, 8, 6),
        (4, 4, 0),
        (4, 4, 4),
        (4, 4, 5),
        (3, 7, 4),
        (4, 5, 8),
        (2, 12, 10),
        (5, 5, 12),
        (4, 7, 0),
        (5, 6, 12),
        (4, 8, 5),
        (2, 16, 14),
    ] {
        let space = Space { shape: Shape::of(width, height), home };
        for (metric, steps) in Metric::ALL.into_iter().zip([40, 18]) {
            let recipes = Recipe::quick(&Subject::new(space, metric));
            for tables in recipes.into_iter().filter(|recipe| recipe.costs().build_seconds < 0.5).map(build) {
                for position in
                    (0..6).map(|seed| oracle::walk(space, steps, seed)).filter(|position| !position.is_solved())
                {
                    assert_eq!(distance(&position, metric, Some(&tables)), distance(&position, metric, None));
                }
            }
        }
    }
}

#[test]
fn merged_tables_of_the_largest_shapes_agree_with_the_search_without_tables() {
    let metric = Metric::MultiTile;
    let few_of_a_class = ["A A B A A", "AAAAA ABAAA AAAAB AAAAA BAAAA", "AAAAB AAAAA AABAA BAAAA AAAAB"];
    for (width, height, home) in [(5, 5, 0), (5, 5, 5), (5, 5, 12), (4, 6, 9), (3, 8, 1), (2, 12, 0)] {
        let space = Space { shape: Shape::of(width, height), home };
        let mut partitioning = Partitioning::tiled(space, &few_of_a_class);
        partitioning.partitions.retain(|classes| classes.sizes().min() <= Some(6));
        let tables = build(Recipe::usual(metric, partitioning));
        for position in (0..12).map(|seed| oracle::walk(space, 22, seed)).filter(|position| !position.is_solved()) {
            assert_eq!(distance(&position, metric, Some(&tables)), distance(&position, metric, None), "{position:?}");
        }
    }
}

#[test]
fn a_split_search_generates_the_same_nodes_and_solutions_as_a_whole_one() {
    let space = Space { shape: Shape::of(3, 4), home: 0 };
    for (metric, has_tables) in iproduct!(Metric::ALL, [true, false]) {
        let tables = has_tables.then(|| build(drawn(space, metric, &[".AA AAB BBB CCC"])));
        let steps = if has_tables || metric == Metric::SingleTile { 500 } else { 30 };
        let measured = |position| (distance(&position, metric, tables.as_ref()), position);
        let walks = (0..8).map(|seed| measured(oracle::walk(space, steps, seed)));
        let (bound, position) = walks.max_by_key(|&(distance, _)| distance).unwrap();
        let explore = |divide: bool| {
            let mut parts = vec![iteration(&position, metric, tables.clone(), Wanted::All)];
            let mut nodes = 0;
            let mut found = BTreeSet::new();
            let mut splits = 0;
            parts[0].restart(bound);
            while let Some(mut part) = parts.pop() {
                match part.step(&mut nodes) {
                    StepResult::Found(moves) => assert!(found.insert(moves.iter().collect_vec())),
                    StepResult::Paused => parts.extend(divide.then(|| part.split()).flatten().inspect(|_| splits += 1)),
                    StepResult::Exhausted => continue,
                }
                parts.push(part);
            }
            assert_eq!(splits > 0, divide, "{metric:?}, tables: {has_tables}, {nodes} nodes");
            (nodes, found)
        };
        assert_eq!(explore(true), explore(false));
    }
}

#[test]
fn a_few_clicks_on_a_large_board_are_bounded_closely() {
    let goal = oracle::goal(Shape::of(20, 20), 0);
    let mut grid = Grid::new(&Position::canonical(&goal, &goal).0);
    let (right, down) = (Direction::Right, Direction::Down);
    for (direction, tiles) in [(right, 3), (down, 3), (right.opposite(), 2), (down.opposite(), 2), (right, 1)] {
        for _ in 0..tiles {
            grid.slide(direction);
        }
    }
    assert_eq!(Crossings::new(&grid).remaining(None), 5);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_bound_exceeds_the_walk_that_made_the_board(width in 1..12_usize, extra in 1..12_usize, steps in 0..60_usize, seed: u64) {
        let position = oracle::walk(Space { shape: Shape::of(width, width + extra), home: 0 }, steps, seed);
        let bound = lower_bound(&position, Metric::SingleTile);
        prop_assert!(position.manhattan() <= bound && bound <= steps as u32 && bound % 2 == steps as u32 % 2);
        prop_assert!(lower_bound(&position, Metric::MultiTile) <= steps as u32);
    }

    #[test]
    fn crossings_follow_the_moves_and_stay_below_their_slides(width in 1..12_usize, extra in 1..12_usize, turns: Vec<u8>) {
        let shape = Shape::of(width, width + extra);
        let mut grid = Grid::new(&oracle::walk(Space { shape, home: 0 }, 0, 0));
        let mut crossings = Crossings::new(&grid);
        let mut moves = Vec::new();
        for direction in turns.into_iter().map(|turn| Direction::from_bits(usize::from(turn % 4))) {
            if grid.open() & 1 << direction as u8 != 0 {
                let shift = grid.slide(direction);
                crossings.update(&grid, &shift);
                moves.push(direction);
            }
            prop_assert_eq!(crossings.remaining(None), Crossings::new(&grid).remaining(None));
            prop_assert_eq!(crossings.is_solved(), grid.tiles().all(|(at, home)| at == home));
            prop_assert!(crossings.remaining(None) as usize <= moves.iter().dedup().count());
        }
    }
}
