//! What it takes to deal no board twice: a record of those dealt, and a count or list of all that there are.

use std::ops::RangeInclusive;

#[cfg(any(test, feature = "cli"))]
use itertools::Itertools;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

#[cfg(any(test, feature = "cli"))]
use super::random::swap_first_two_tiles;
use crate::puzzle::{Board, Direction, Goal, Metric};

/// The most cells, over all boards, that a listing visits: room for every 3x3 board, and for 4x4 ones up to
/// 15 moves from the goal. It decides which boards a seed gives, so it can never change.
const MAX_LISTED_CELLS: usize = 2_000_000;

/// The boards that have been dealt, in eight bytes each however large they are.
///
/// Boards that differ only within groups are the same puzzle, and count as one. Two others that share a
/// hash would only keep the second from being dealt, and would on every machine.
pub struct Dealt {
    hashes: FxHashSet<u64>,
    /// By tile, a number that those of one group share. The blank has its own.
    kinds: Vec<u32>,
}

impl Dealt {
    pub fn new(goal: &Goal) -> Self {
        let mut kinds: Vec<_> = goal.groups_by_tile().into_iter().map(|group| group as u32).collect();
        kinds[0] = u32::MAX;
        Self { hashes: FxHashSet::default(), kinds }
    }

    /// Returns whether the board is new.
    pub fn insert(&mut self, board: &Board) -> bool {
        self.hashes.insert(self.hash(board))
    }

    pub fn contains(&self, board: &Board) -> bool {
        self.hashes.contains(&self.hash(board))
    }

    fn hash(&self, board: &Board) -> u64 {
        xxh3_64(&board.tiles().iter().flat_map(|&tile| self.kinds[tile as usize].to_le_bytes()).collect::<Vec<_>>())
    }
}

/// The number of distinct boards that can reach a goal, unless that is too large to hold.
#[cfg(any(test, feature = "cli"))]
pub fn solvable_boards(goal: &Goal) -> Option<usize> {
    let shape = goal.shape();
    let mut dealt = Dealt::new(goal);
    if shape.is_line() {
        return Some(shape.cells() * ends(goal).filter(|end| dealt.insert(&end.with_blank_at(0))).count());
    }
    // A multinomial coefficient, a factor at a time so that each quotient is whole.
    let places = dealt.kinds.iter().counts().into_values().flat_map(|alike| 1..=alike);
    let orders = places.zip(1..).try_fold(1_usize, |orders, (place, all)| Some(orders.checked_mul(all)? / place))?;
    let mut odd = goal.board().clone();
    swap_first_two_tiles(&mut odd);
    Some(if goal.is_reachable_from(&odd) { orders } else { orders / 2 })
}

/// A board that meets the goal for each cell that the blank may end in.
fn ends(goal: &Goal) -> impl Iterator<Item = Board> {
    let home = goal.board().blank();
    (0..goal.shape().cells()).filter(move |&cell| goal.group_of(cell) == goal.group_of(home)).map(move |cell| {
        let mut end = goal.board().clone();
        end.swap(home, cell);
        end
    })
}

/// Every board at some distances, in the order of a breadth-first search, unless that has too many to visit.
pub(super) fn boards_at(goal: &Goal, metric: Metric, distances: &RangeInclusive<u32>) -> Option<Vec<Board>> {
    let mut visited = Dealt::new(goal);
    let mut first_wanted = None;
    let most = MAX_LISTED_CELLS / goal.shape().cells();
    let mut boards: Vec<_> = ends(goal).filter(|end| visited.insert(end)).take(most + 1).collect();
    let longest_run = if metric == Metric::SingleTile { 1 } else { usize::MAX };
    let mut level = 0..boards.len();
    for distance in 0.. {
        if distance == *distances.start() {
            first_wanted = Some(level.start);
        }
        if distance == *distances.end() || level.is_empty() {
            break;
        }
        for (parent, direction) in itertools::iproduct!(level.clone(), Direction::ALL) {
            let mut board = boards[parent].clone();
            let mut run = 0;
            while run < longest_run && board.slide(direction).is_some() {
                run += 1;
                boards.extend(visited.insert(&board).then(|| board.clone()));
            }
            if boards.len() > most {
                return None;
            }
        }
        level = level.end..boards.len();
    }
    (boards.len() <= most).then(|| boards.split_off(first_wanted.unwrap_or(boards.len())))
}
