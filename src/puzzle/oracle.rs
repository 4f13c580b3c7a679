//! Plain breadth-first search, which tests hold everything cleverer against.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{Board, Direction, Layout, Metric, Position, Shape, Space, scramble::Random};

/// The distance to `goal` of every board that can reach it.
pub fn distances(goal: &Board, metric: Metric) -> FxHashMap<Board, u32> {
    let mut found = FxHashMap::from_iter([(goal.clone(), 0)]);
    let mut queue = VecDeque::from([goal.clone()]);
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

/// Whether the moves take a position to its goal.
pub fn solves(position: &Position, moves: impl IntoIterator<Item = Direction>) -> bool {
    let mut position = position.clone();
    moves.into_iter().for_each(|direction| position.slide(direction));
    position.is_solved()
}

/// The position after a random walk from the goal that turns back only where it must.
pub fn walk(space: Space, steps: usize, seed: u64) -> Position {
    let (mut position, mut random, mut back) = (Position::solved(space), Random::new(seed), None);
    for _ in 0..steps {
        let ways: Vec<_> =
            space.shape.neighbours(position.blank()).map(|(way, _)| way).filter(|&way| Some(way) != back).collect();
        let way = if ways.is_empty() { back.expect("the board has two cells") } else { ways[random.below(ways.len())] };
        position.slide(way);
        back = Some(way.opposite());
    }
    position
}
