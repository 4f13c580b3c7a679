//! What it takes to deal no board twice: a record of those dealt, and a count or list of all that there are.

use std::ops::RangeInclusive;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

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
        let kinds = board.tiles().iter().map(|&tile| self.kinds[tile as usize].to_le_bytes()).collect_vec();
        xxh3_64(kinds.as_flattened())
    }
}

/// The number of distinct boards that can reach a goal, unless that is too large to hold.
pub fn solvable_boards(goal: &Goal) -> Option<usize> {
    let shape = goal.shape();
    let mut dealt = Dealt::new(goal);
    if shape.is_line() {
        return Some(shape.cells() * ends(goal).filter(|end| dealt.insert(&end.with_blank_at(0))).count());
    }
    // A multinomial coefficient, a factor at a time so that each quotient is whole.
    let places = dealt.kinds.iter().counts().into_values().flat_map(|alike| 1..=alike as u64);
    let orders = places.zip(1..).try_fold(1_u64, |orders, (place, all)| Some(orders.checked_mul(all)? / place))?;
    let mut odd = goal.board().clone();
    swap_first_two_tiles(&mut odd);
    usize::try_from(if goal.is_reachable_from(&odd) { orders } else { orders / 2 }).ok()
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

/// The boards at one distance from a goal, in the order of a breadth-first search.
pub struct Level {
    boards: Vec<Board>,
    visited: Dealt,
    metric: Metric,
}

impl Level {
    /// Those that meet the goal, unless they are more than `most`.
    pub fn first(goal: &Goal, metric: Metric, most: usize) -> Option<Self> {
        let mut visited = Dealt::new(goal);
        let boards = ends(goal).filter(|end| visited.insert(end)).take(most.saturating_add(1)).collect_vec();
        (boards.len() <= most).then_some(Self { boards, visited, metric })
    }

    pub fn boards(&self) -> &[Board] {
        &self.boards
    }

    /// Those that are one move farther, unless they are more than `most`.
    pub fn next(mut self, most: usize) -> Option<Self> {
        let longest_run = self.metric.longest_run();
        let mut boards = Vec::new();
        for (parent, direction) in itertools::iproduct!(&self.boards, Direction::ALL) {
            let mut board = parent.clone();
            let mut run = 0;
            while run < longest_run && board.slide(direction).is_some() {
                run += 1;
                boards.extend(self.visited.insert(&board).then(|| board.clone()));
            }
            if boards.len() > most {
                return None;
            }
        }
        Some(Self { boards, ..self })
    }
}

/// Every board at some distances, in the order of a breadth-first search, unless that has too many to visit.
pub(super) fn boards_at(goal: &Goal, metric: Metric, distances: &RangeInclusive<u32>) -> Option<Vec<Board>> {
    let mut room = MAX_LISTED_CELLS / goal.shape().cells();
    let mut level = Level::first(goal, metric, room)?;
    let mut boards = Vec::new();
    for distance in 0.. {
        if distances.contains(&distance) {
            boards.extend_from_slice(&level.boards);
        }
        if distance == *distances.end() || level.boards.is_empty() {
            break;
        }
        room -= level.boards.len();
        level = level.next(room)?;
    }
    Some(boards)
}
