//! Holds the searches for groups against breadth-first search from every board that meets the goal.

use std::collections::BTreeSet;

use itertools::iproduct;
use rustc_hash::FxHashMap;

use super::super::{Wanted, iteration, lower_bound, prefixes, read_off, tests::solutions, *};
use crate::{
    puzzle::{Board, Goal, Grouping, Layout, Problem, Shape, oracle, scramble::Random},
    tables::{Recipe, Subject, TableSet, Tables, grouped::GroupedRecipe},
};

/// Calls `check` with a few boards of many goals, their true distances, and tables from none to exact.
fn for_each_case(boards: usize, check: impl Fn(&Problem, &FxHashMap<Board, u32>, &Tables)) {
    let shapes = [(5, 1), (2, 2), (3, 2), (2, 3), (2, 4)].map(|(width, height)| Shape::of(width, height));
    let random = iproduct!(shapes, 0..10).map(|(shape, seed)| oracle::random_groups(shape, seed));
    let named = Grouping::ALL.map(|grouping| Goal::with_grouping(Layout::BlankLast.board(Shape::of(4, 2)), grouping));
    let goals = random.chain(named).chain([oracle::random_groups(Shape::of(3, 3), 1)]);
    for (goal, metric) in iproduct!(goals, Metric::ALL) {
        let distances = oracle::distances_to(&goal, metric);
        let mut random = Random::new(1);
        let problem = |board| Problem::new(board, goal.clone(), metric).unwrap();
        let subject = Subject::of(&problem(goal.board().clone()).position, metric);
        let recipes = subject.iter().flat_map(|subject| GroupedRecipe::up_to(subject, &[100.0, 1000.0, 1e6]));
        let sets = recipes.map(|recipe| Some(TableSet::built(Recipe::Grouped(recipe))));
        for tables in sets.chain((goal.shape().cells() <= 6).then_some(None)) {
            let problems = (0..boards).map(|_| problem(random.uniform_for(&goal)));
            problems.filter(|it| !it.position.is_solved()).for_each(|problem| check(&problem, &distances, &tables));
        }
    }
}

#[test]
fn bounds_are_true_and_solutions_are_optimal() {
    for_each_case(6, |Problem { board, goal, metric, position, .. }, distances, tables| {
        let search = iteration(position, *metric, tables.clone(), Wanted::One);
        for bound in [search.estimate(), lower_bound(position, *metric)] {
            assert!(bound <= distances[board], "{board} to {goal}");
            assert_eq!((distances[board] - bound) % position.length_step(*metric), 0, "{board} to {goal}");
        }
        let found = solutions(search, position.length_step(*metric), Wanted::One, true);
        for moves in found.into_iter().chain(read_off(position, tables.clone())) {
            assert!(oracle::solves(position, moves.iter()));
            assert_eq!(metric.length(&moves), distances[board], "{board} to {goal}");
        }
    });
}

#[test]
fn every_optimal_solution_is_listed_once() {
    fn count(board: &Board, distances: &FxHashMap<Board, u32>) -> usize {
        let after = board.legal_moves().filter_map(|made| board.after([made.blank_direction]));
        after
            .filter(|next| distances[next] < distances[board])
            .map(|next| count(&next, distances))
            .sum::<usize>()
            .max(1)
    }
    for_each_case(2, |Problem { board, goal, metric, position, .. }, distances, tables| {
        if *metric == Metric::SingleTile {
            let search = iteration(position, *metric, tables.clone(), Wanted::All);
            let found = solutions(search, position.length_step(*metric), Wanted::All, true);
            let distinct: BTreeSet<_> = found.iter().map(|moves| format!("{moves:?}")).collect();
            assert_eq!([found.len(), distinct.len()], [count(board, distances); 2], "{board} to {goal}");
        }
    });
}

#[test]
fn some_part_holds_an_optimal_solution() {
    for_each_case(1, |Problem { board, goal, metric, position, .. }, distances, tables| {
        let holds_one = |part| {
            let mut search = iteration(position, *metric, tables.clone(), Wanted::One);
            search.restart_within(
                distances[board],
                &prefixes::TreeCut::new(position, *metric, 2).prefixes(part, prefixes::Subpart::WHOLE),
            );
            let outcomes = std::iter::repeat_with(|| search.step(&mut 0));
            matches!(
                outcomes.into_iter().find(|outcome| !matches!(outcome, StepResult::Paused)),
                Some(StepResult::Found(_))
            )
        };
        assert!((0..2).any(holds_one), "{board} to {goal}");
    });
}
