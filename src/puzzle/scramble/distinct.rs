//! What it takes to deal no board twice: a record of those dealt, and a count or list of all that there are.

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use crate::puzzle::{Board, Direction, Goal, Metric, Shape};

/// The most cells, over all boards, that a listing visits: room for every 3x3 board, and for 4x4 ones up to
/// 15 moves from the goal. It decides which boards a seed gives, so it can never change.
const MAX_LISTED_CELLS: usize = 2_000_000;

/// The boards that have been dealt, in eight bytes each however large they are.
///
/// Two that share a hash would only keep the second from being dealt, and would on every machine.
#[derive(Default)]
pub struct Dealt(FxHashSet<u64>);

impl Dealt {
    /// Returns whether the board is new.
    pub fn insert(&mut self, board: &Board) -> bool {
        self.0.insert(hash(board))
    }

    pub fn contains(&self, board: &Board) -> bool {
        self.0.contains(&hash(board))
    }
}

fn hash(board: &Board) -> u64 {
    xxh3_64(&board.tiles().iter().flat_map(|tile| tile.to_le_bytes()).collect::<Vec<_>>())
}

/// The number of boards that can reach a goal of some shape, unless that is too large to hold.
pub fn solvable_boards(shape: Shape) -> Option<usize> {
    if shape.is_line() { Some(shape.cells()) } else { (3..=shape.cells()).try_fold(1, usize::checked_mul) }
}

/// Every board at some distances, in the order of a breadth-first search, unless that has too many to visit.
pub(super) fn boards_at(goal: &Goal, metric: Metric, distances: &RangeInclusive<u32>) -> Option<Vec<Board>> {
    let (mut visited, mut boards, mut first_wanted) = (Dealt::default(), vec![goal.board().clone()], None);
    visited.insert(goal.board());
    let longest_run = if metric == Metric::SingleTile { 1 } else { usize::MAX };
    let mut level = 0..1;
    for distance in 0.. {
        if distance == *distances.start() {
            first_wanted = Some(level.start);
        }
        if distance == *distances.end() || level.is_empty() {
            break;
        }
        for (parent, direction) in itertools::iproduct!(level.clone(), Direction::ALL) {
            let (mut board, mut run) = (boards[parent].clone(), 0);
            while run < longest_run && board.slide(direction).is_some() {
                run += 1;
                boards.extend(visited.insert(&board).then(|| board.clone()));
            }
            if boards.len() * goal.shape().cells() > MAX_LISTED_CELLS {
                return None;
            }
        }
        level = level.end..boards.len();
    }
    Some(boards.split_off(first_wanted.unwrap_or(boards.len())))
}
