//! Plain breadth-first search, which tests hold everything cleverer against.

use std::collections::VecDeque;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Board, Direction, Goal, Groups, Layout, Metric, Position, Shape, Space, scramble::Random};

/// The distance to `goal` of every board that can reach it.
pub fn distances(goal: &Board, metric: Metric) -> FxHashMap<Board, u32> {
    distances_from(vec![goal.clone()], metric)
}

/// The same for a goal with groups: the distance to the nearest board that has every tile in a cell of its group.
pub fn distances_to(goal: &Goal, metric: Metric) -> FxHashMap<Board, u32> {
    let board = goal.board();
    let cells = 0..goal.shape().cells();
    let groups = cells.into_group_map_by(|&cell| goal.group_of(cell)).into_values().collect_vec();
    let orders = groups.iter().map(|cells| cells.iter().permutations(cells.len())).multi_cartesian_product();
    let end = |orders: Vec<Vec<&usize>>| {
        let mut tiles = board.tiles().to_vec();
        groups.iter().flatten().zip(orders.concat()).for_each(|(&to, &from)| tiles[to] = board.tiles()[from]);
        Board::new(Some(goal.shape()), &tiles).unwrap()
    };
    distances_from(orders.map(end).collect(), metric)
}

/// Any board as a goal, with from two groups to nearly one for each cell.
pub fn random_groups(shape: Shape, seed: u64) -> Goal {
    let mut random = Random::new(seed);
    let board = random.uniform(&goal(shape, 0));
    loop {
        let names = 2 + random.below(2 * shape.cells());
        let goal = Goal::grouped(board.clone(), Groups::new(shape, (0..shape.cells()).map(|_| random.below(names))));
        if goal.groups().is_some() {
            return goal;
        }
    }
}

fn distances_from(ends: Vec<Board>, metric: Metric) -> FxHashMap<Board, u32> {
    let mut found: FxHashMap<_, _> = ends.iter().map(|end| (end.clone(), 0)).collect();
    let mut queue = VecDeque::from(ends);
    while let Some(board) = queue.pop_front() {
        let distance = found[&board] + 1;
        for direction in Direction::ALL {
            let mut next = board.clone();
            while next.slide(direction).is_some() {
                found.entry(next.clone()).or_insert_with(|| {
                    queue.push_back(next.clone());
                    distance
                });
                if metric == Metric::SingleTile {
                    break;
                }
            }
        }
    }
    found
}

/// A goal with the blank at `home`.
pub fn goal(shape: Shape, home: usize) -> Board {
    let mut goal = Layout::BlankFirst.board(shape);
    goal.swap(0, home);
    goal
}

/// A uniformly random solvable position, of a goal with the blank at `home`.
pub fn random_position(shape: Shape, home: usize, seed: u64) -> Position {
    let goal = goal(shape, home);
    Position::canonical(&Random::new(seed).uniform(&goal), &goal).0
}

/// The same for any goal.
pub fn grouped_position(goal: &Goal, seed: u64) -> Position {
    goal.canonical(&Random::new(seed).uniform_for(goal)).unwrap().0
}

/// Whether the moves take a position to its goal.
pub fn solves(position: &Position, moves: impl IntoIterator<Item = Direction>) -> bool {
    let mut position = position.clone();
    moves.into_iter().for_each(|direction| position.slide(direction));
    position.is_solved()
}

/// The position after a random walk from the goal that turns back only where it must.
pub fn walk(space: Space, steps: usize, seed: u64) -> Position {
    let mut position = Position::solved(space);
    let mut random = Random::new(seed);
    let mut back = None;
    for _ in 0..steps {
        let ways: Vec<_> =
            space.shape.neighbours(position.blank()).map(|(way, _)| way).filter(|&way| Some(way) != back).collect();
        let way = if ways.is_empty() { back.expect("the board has two cells") } else { ways[random.below(ways.len())] };
        position.slide(way);
        back = Some(way.opposite());
    }
    position
}
