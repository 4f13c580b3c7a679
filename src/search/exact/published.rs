//! Holds the searches against known optimal solutions of published boards, as the CaDiCaL solver holds itself against
//! a known model: no table, view, automaton or change of end may rule such a solution out.
//!
//! Any stretch of an optimal solution is an optimal solution between its two ends. So each board gives many problems
//! of known distance, with the blank's home in every kind of cell. `.ci/oracles` runs the tests that need full tables.

use std::{collections::BTreeSet, env, iter};

use itertools::Itertools;

use super::{Iteration, StepResult, Wanted, iteration};
use crate::{
    puzzle::{Board, Direction, Metric, Moves, Position, Shape, oracle},
    tables::{Loading, Origin, Recipe, Store, Subject, TableSet},
};

/// Boards and their optimal lengths from Korf (1985) and from Korf and Felner (2002), by their numbers there. The goal
/// has the blank first. The solutions are slided's.
const BOARDS: &str = include_str!("../../../tests/oracles/published.tsv");
/// The longest sequences that any automaton prunes.
const LONGEST_PRUNED: usize = 14;
/// A stretch begins and ends at every so many moves.
const STRIDE: usize = 7;

/// The positions along a solution of each published board of a size.
fn published(cells: usize) -> impl Iterator<Item = Vec<Board>> {
    let read = |line: &str| {
        let (_, tiles, length, moves) = line.split('\t').collect_tuple().unwrap();
        let tiles: Vec<u32> = tiles.split(' ').map(|tile| tile.parse().unwrap()).collect();
        let mut boards = vec![Board::new(None, &tiles).unwrap()];
        for letter in moves.chars() {
            let direction = Direction::from_letter(letter as u8).unwrap();
            boards.push(boards[boards.len() - 1].after([direction]).unwrap());
        }
        // A solution of the published length is optimal, however it was found.
        assert_eq!(moves.len().to_string(), length);
        assert!(boards[moves.len()].tiles().is_sorted());
        boards
    };
    BOARDS.lines().skip(1).map(read).filter(move |boards| boards[0].tiles().len() == cells)
}

/// The first and the last stretches of a solution, in both directions: each as a position and an optimal solution of it.
fn stretches(boards: &[Board]) -> impl Iterator<Item = (Position, Moves)> {
    let cuts = (0..boards.len() / 2).step_by(STRIDE);
    let stretches = cuts.flat_map(|cut| [&boards[cut..], &boards[..boards.len() - cut]]).skip(1);
    let both_ways = stretches.flat_map(|stretch| [stretch.iter().collect_vec(), stretch.iter().rev().collect()]);
    both_ways.map(|boards| {
        let (position, symmetry) = Position::canonical(boards[0], boards[boards.len() - 1]);
        let moves = boards.iter().tuple_windows().map(|(a, b)| a.shape().direction(a.blank(), b.blank()));
        (position, symmetry.inward(&moves.collect()))
    })
}

/// Extends a path to the first, in the order of [`Direction`], that takes each tile to its target in so many moves.
/// `targets` has the target of what lies in each cell. It shares no code with the searches.
fn first_path(shape: Shape, targets: &mut [usize], blank: usize, moves_left: usize, path: &mut Vec<Direction>) -> bool {
    let distance: usize =
        (0..targets.len()).filter(|&cell| cell != blank).map(|cell| shape.distance(cell, targets[cell])).sum();
    if moves_left == 0 || distance > moves_left {
        return distance == 0;
    }
    for direction in Direction::ALL {
        let Some(next) = shape.step(blank, direction).filter(|_| path.last() != Some(&direction.opposite())) else {
            continue;
        };
        targets.swap(blank, next);
        path.push(direction);
        if first_path(shape, targets, next, moves_left - 1, path) {
            return true;
        }
        path.pop();
        targets.swap(blank, next);
    }
    false
}

/// An optimal solution that no automaton may prune: each window of it is the first of those with the same effect.
fn earliest(position: &Position, solution: &Moves) -> Moves {
    let mut moves = solution.iter().collect_vec();
    let mut start = 0;
    while start + LONGEST_PRUNED <= moves.len() {
        let window = start..start + LONGEST_PRUNED;
        let [before, after] =
            [window.start, window.end].map(|made| position.after(&moves[..made].iter().copied().collect()));
        let target = |tile| after.tiles().iter().position(|other| other == tile).unwrap();
        let mut targets = before.tiles().iter().map(target).collect_vec();
        let mut first = Vec::new();
        assert!(first_path(position.shape(), &mut targets, before.blank(), LONGEST_PRUNED, &mut first));
        // A window that changes may make the ones that overlap it redundant.
        start = if first == moves[window.clone()] { start + 1 } else { start.saturating_sub(LONGEST_PRUNED) };
        moves[window].copy_from_slice(&first);
    }
    moves.into_iter().collect()
}

/// Checks the estimate of each position along a solution. Then follows the solution through a real search, and from
/// where so many moves of slack are left, searches to the end: the solution has to be among those found.
fn assert_not_ruled_out(tables: &TableSet, position: &Position, solution: &Moves, most_slack: u32) {
    let solution = earliest(position, solution);
    assert!(oracle::solves(position, solution.iter()));
    let search_of = |position: &Position| iteration(position, Metric::SingleTile, Some(tables.clone()), Wanted::One);
    let prefix = |made: usize| solution.iter().take(made).collect::<Moves>();
    let slack_after = |made: usize| {
        let left = (solution.len() - made) as u32;
        let estimate = search_of(&position.after(&prefix(made))).estimate();
        assert!(estimate <= left && estimate % 2 == left % 2, "{estimate} for {left} moves of {position:?}");
        (left - estimate) / 2
    };
    let slacks = (0..solution.len()).map(slack_after).collect_vec();
    let mut search = search_of(position);
    let made = slacks.iter().position(|&slack| slack <= most_slack).unwrap();
    search.restart_within(solution.len() as u32, &[prefix(made)]);
    assert!(
        finds(&mut *search, &solution),
        "{} ruled out {solution:?} after {made} moves of {position:?}",
        tables.name()
    );
}

fn finds(search: &mut dyn Iteration, solution: &Moves) -> bool {
    let outcomes = iter::repeat_with(|| search.step(&mut 0));
    let mut outcomes = outcomes.take_while(|outcome| !matches!(outcome, StepResult::Exhausted));
    outcomes.any(|outcome| matches!(outcome, StepResult::Found(moves) if moves == *solution))
}

/// Checks a set on every stretch that it serves, and returns the homes of those.
fn check(tables: &TableSet, most_slack: u32) -> BTreeSet<usize> {
    let space = tables.recipe().subject().space;
    let mut homes = BTreeSet::new();
    for boards in published(space.shape.cells()) {
        // The tables of a dynamic set are the same for every home.
        let is_served = |position: &Position| matches!(tables, TableSet::Dynamic(_)) || position.space() == space;
        for (position, solution) in stretches(&boards).filter(|(position, _)| is_served(position)) {
            assert_not_ruled_out(tables, &position, &solution, most_slack);
            homes.insert(position.space().home);
        }
    }
    homes
}

#[test]
fn the_smallest_4x4_tables_rule_out_no_published_solution() {
    for home in ["0-0", "0-1", "1-1"] {
        let subject = Subject::named(&format!("4x4-home-{home}-single-tile")).unwrap();
        assert_eq!(check(&TableSet::built(Recipe::quick(&subject).remove(0)), 3), [subject.space.home].into());
    }
}

#[test]
#[ignore = "it needs full tables, in the folder that SLIDED_TABLE_DIR names"]
fn no_saved_set_rules_out_a_published_solution() {
    /// Enough for a dynamic search to compare its ends twice.
    const MOST_SLACK: u32 = 5;
    let files = Store::new(env::var_os("SLIDED_TABLE_DIR").unwrap().into()).list("tables");
    let mut has_dynamic = false;
    for file in files.iter().filter(|file| file.origin == Origin::Requested) {
        let tables = file.load(Loading::Copy).unwrap();
        let is_dynamic = matches!(tables, TableSet::Dynamic(_));
        assert_eq!(check(&tables, MOST_SLACK).len(), if is_dynamic { 6 } else { 1 }, "{}", tables.name());
        has_dynamic |= is_dynamic;
    }
    assert!(has_dynamic);
}
