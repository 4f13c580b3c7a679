//! The shortener as its caller sees it, on a clock that counts steps.

use std::{iter, time::Duration};

use itertools::iproduct;

use super::*;
use crate::{
    puzzle::{Direction, Goal, Grouping, Groups, Layout, oracle},
    search::constructive::Construction,
};

const STEP: Duration = Duration::from_micros(200);

fn construct(position: &Position) -> Moves {
    let mut construction = Construction::new(position);
    iter::repeat_with(|| construction.step()).flatten().next().unwrap()
}

/// The best solution after some steps. Every one on the way must solve the position and be shorter.
fn shorten_within(position: &Position, metric: Metric, variant: usize, steps: u32, max_bytes: usize) -> Moves {
    let mut shortener = shortener(position, metric, variant, max_bytes);
    let mut best = construct(position);
    for step in 0..steps {
        if let Some(moves) = shortener.step(&best, Time { spent: STEP * step, left: STEP * (steps - step) }) {
            assert!(oracle::solves(position, moves.iter()), "{position:?}");
            assert!(metric.length(&moves) < metric.length(&best), "{position:?}");
            best = moves;
        }
    }
    best
}

fn shorten(position: &Position, variant: usize, steps: u32) -> Moves {
    shorten_within(position, Metric::SingleTile, variant, steps, 32 << 20)
}

fn ratio(position: &Position, moves: &Moves) -> f64 {
    moves.len() as f64 / f64::from(position.manhattan())
}

#[test]
fn small_boards_end_as_short_as_breadth_first_search_finds() {
    for (width, height, home) in [(2, 2, 0), (2, 4, 2), (3, 3, 4)] {
        let goal = oracle::goal(Shape::of(width, height), home);
        let distances = oracle::distances(&goal, Metric::SingleTile);
        let mut random = Random::new(1);
        for variant in 0..4 {
            let board = random.uniform(&goal);
            let moves = shorten(&Position::canonical(&board, &goal).0, variant, 60);
            assert_eq!(moves.len(), distances[&board] as usize, "{board}");
        }
    }
}

/// No processor may change these, and no version of the vector code.
#[test]
fn the_shorteners_lengths_are_pinned() {
    let length = |side, metric: Metric, variant, steps| {
        let position = oracle::random_position(Shape::of(side, side), 0, 1);
        metric.length(&shorten_within(&position, metric, variant, steps, 32 << 20))
    };
    assert_eq!(length(5, Metric::SingleTile, 0, 40), 105);
    assert_eq!(length(7, Metric::SingleTile, 1, 150), 293);
    assert_eq!(length(7, Metric::MultiTile, 0, 40), 156);
    assert_eq!(length(14, Metric::SingleTile, 0, 100), 3290);
}

#[test]
fn boards_of_every_kind_get_shorter_in_both_metrics() {
    let shapes = [(2, 9), (3, 10), (4, 4), (5, 8), (10, 10), (3, 30), (11, 11), (7, 16)];
    for (seed, ((width, height), metric)) in iproduct!(shapes, [Metric::SingleTile, Metric::MultiTile]).enumerate() {
        let position = oracle::random_position(Shape::of(width, height), seed * 5 % (width * height), seed as u64);
        let moves = shorten_within(&position, metric, seed / 2, 150, 32 << 20);
        assert!(metric.length(&moves) < metric.length(&construct(&position)), "{width}x{height} {metric:?}");
    }
}

#[test]
fn boards_with_groups_get_shorter_in_both_metrics() {
    for ((width, height), metric) in iproduct!([(5, 7), (13, 12)], [Metric::SingleTile, Metric::MultiTile]) {
        let shape = Shape::of(width, height);
        let board = Layout::BlankLast.board(shape);
        let named =
            [Grouping::Rows, Grouping::Checkerboard].map(|grouping| Goal::with_grouping(board.clone(), grouping));
        let first_row = Goal::grouped(board, Groups::new(shape, (0..shape.cells()).map(|cell| cell.min(width))));
        let gain = |goal: Goal| {
            let position = oracle::grouped_position(&goal, 1);
            metric.length(&construct(&position)) - metric.length(&shorten_within(&position, metric, 0, 200, 32 << 20))
        };
        let gains = named.into_iter().chain([first_row, oracle::random_groups(shape, 3)]).map(gain);
        assert!(gains.filter(|&gain| gain > 0).count() >= 2, "{shape} {metric:?}");
    }
}

#[test]
fn any_groups_on_any_shape_get_only_true_solutions() {
    let shapes = [(1, 9), (2, 2), (2, 3), (3, 3), (2, 80), (4, 5), (14, 15)];
    for ((width, height), seed) in iproduct!(shapes, 0..8) {
        let position = oracle::grouped_position(&oracle::random_groups(Shape::of(width, height), seed), seed);
        let metric = [Metric::SingleTile, Metric::MultiTile][seed as usize / 4];
        assert!(oracle::solves(&position, shorten_within(&position, metric, seed as usize, 60, 8 << 20).iter()));
    }
}

#[test]
fn a_beam_for_groups_works_on_its_largest_boards() {
    for ((width, height), metric) in iproduct!([(32, 32), (10, 100)], [Metric::SingleTile, Metric::MultiTile]) {
        let shape = Shape::of(width, height);
        // The last row is one group, and the rest do not matter.
        let groups = Groups::new(shape, (0..shape.cells()).map(|cell| cell / width == height - 1));
        let position = oracle::grouped_position(&Goal::grouped(Layout::BlankLast.board(shape), groups), 1);
        assert!(oracle::solves(&position, shorten_within(&position, metric, 0, 300, 32 << 20).iter()));
    }
}

#[test]
fn lines_and_solved_boards_are_left_alone() {
    let line = oracle::random_position(Shape::of(1, 30), 3, 1);
    assert_eq!(shorten(&line, 0, 5), construct(&line));
    let solved = Position::solved(oracle::random_position(Shape::of(12, 12), 0, 1).space());
    assert!(shorten(&solved, 0, 5).is_empty());
}

#[test]
fn more_time_gives_shorter_solutions() {
    let total = |steps| -> usize {
        (0..4).map(|seed| shorten(&oracle::random_position(Shape::of(6, 6), 0, seed), 0, steps).len()).sum()
    };
    assert!(total(150) < total(15));
}

#[test]
fn a_large_board_is_finished_within_its_time() {
    let position = oracle::random_position(Shape::of(24, 24), 0, 2);
    assert!(ratio(&position, &shorten(&position, 0, 500)) < 3.0);
}

#[test]
fn a_board_unlike_those_of_training_gets_shorter() {
    let goal = oracle::goal(Shape::of(7, 7), 0);
    let half_turned: Vec<_> = goal.tiles().iter().rev().copied().collect();
    let (position, _) = Position::canonical(&Board::new(Some(goal.shape()), &half_turned).unwrap(), &goal);
    assert!(shorten(&position, 0, 300).len() < construct(&position).len());
}

#[test]
fn a_large_board_near_its_goal_is_solved_as_it_was_scrambled() {
    use Direction::*;
    let walk = [Right, Right, Down, Down, Left, Up, Up, Right, Right, Down, Left, Left, Left, Down];
    let mut position = Position::solved(oracle::random_position(Shape::of(40, 40), 0, 1).space());
    walk.iter().for_each(|&direction| position.slide(direction));
    assert!(shorten(&position, 0, 20).len() <= walk.len());
}

#[test]
fn too_little_memory_for_any_beam_does_no_harm() {
    for side in [5, 12] {
        shorten_within(&oracle::random_position(Shape::of(side, side), 0, 3), Metric::SingleTile, 0, 60, 0);
    }
}

#[test]
fn the_finished_part_of_a_large_board_costs_nothing() {
    // The scrambled corner holds the blank's home, so the rest is whole lines.
    let corner = oracle::random_position(Shape::of(16, 16), 0, 4);
    let shape = Shape::of(40, 40);
    let embed = |cell: usize| shape.cell(cell % 16, cell / 16);
    let mut homes: Vec<_> = (0..shape.cells()).collect();
    corner.tiles().iter().enumerate().for_each(|(cell, &home)| homes[embed(cell)] = embed(home.into()));
    let (position, _) = Position::canonical(&board(shape, 0, homes), &board(shape, 0, 0..shape.cells()));
    assert!(ratio(&position, &shorten(&position, 0, 400)) < 2.4);
}

#[test]
fn short_of_time_a_huge_board_still_gets_most_of_its_gain() {
    let position = oracle::random_position(Shape::of(60, 60), 0, 2);
    assert!(ratio(&position, &shorten(&position, 0, 500)) < 2.3);
}

#[test]
fn multi_tile_solutions_of_small_boards_are_as_short_as_breadth_first_search_finds() {
    let goal = oracle::goal(Shape::of(3, 3), 0);
    let distances = oracle::distances(&goal, Metric::MultiTile);
    let mut random = Random::new(1);
    for variant in 0..4 {
        let board = random.uniform(&goal);
        let moves = shorten_within(&Position::canonical(&board, &goal).0, Metric::MultiTile, variant, 100, 32 << 20);
        assert_eq!(Metric::MultiTile.length(&moves), distances[&board], "{board}");
    }
}

#[test]
fn a_beam_that_is_refused_its_memory_goes_on_narrower() {
    let position = oracle::random_position(Shape::of(5, 5), 0, 1);
    let network = network::Network::new(WeightSet::Small.shipped(), position.space());
    // No address space holds the back pointers of so many layers at this width.
    let limits = beam::Limits { width: 1 << 20, depth: 1 << 25, metric: Metric::MultiTile };
    let mut beam = Beam::default();
    beam.start(&network, &network.root(&position).0, limits);
    assert!(beam.max_width() < limits.width);
    assert!(beam.advance(&network, limits.width, &mut { usize::MAX }));
    assert_eq!(beam.best().map(|best| best.depth), Some(2));
}
