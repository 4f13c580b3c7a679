//! Whether a board can reach a goal, and why.
//!
//! Read the tiles along a snake, leaving the blank out. A horizontal move keeps that order, and a
//! vertical one carries a tile past an even number of others, so no move changes the parity of the
//! pairs that are out of order. On two or more rows and columns, that is the only obstacle.

use itertools::Itertools;

use super::{Board, Layout, layout::snake};

/// The verdict on a board and a goal of one shape.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solvability {
    /// The pairs of tiles that are in opposite order along the snake.
    pub inversions: u64,
    /// For an unsolvable board, two tiles whose swap makes it solvable, if there are such.
    pub repair: Option<[u32; 2]>,
    line: bool,
}

impl Solvability {
    pub fn of(board: &Board, goal: &Board) -> Self {
        let (order, wanted) = order(board, goal);
        let mut verdict = Self { inversions: inversions(&order), repair: None, line: board.shape().is_line() };
        if !verdict.is_solvable() {
            // Any swap mends a board that is not a line. This one also puts a tile in its place.
            let mut misplaced = (0..).zip(&order).filter(|&(place, &rank)| place != rank);
            let only_swap = misplaced.clone().count() == 2;
            let first = misplaced.next().filter(|_| only_swap || !verdict.line);
            verdict.repair = first.map(|(place, &rank)| [wanted[place as usize], wanted[rank as usize]]);
        }
        verdict
    }

    pub fn is_solvable(&self) -> bool {
        if self.line { self.inversions == 0 } else { self.inversions.is_multiple_of(2) }
    }

    pub fn explanation(&self) -> String {
        let pairs = match self.inversions {
            1 => "1 pair of tiles is".to_owned(),
            count => format!("{count} pairs of tiles are"),
        };
        let (reading, reason) = match (self.line, self.is_solvable()) {
            (true, true) => ("along the line", "Only the blank has to move, so the board is solvable"),
            (true, false) => ("along the line", "Tiles in one line cannot pass each other, so the board is unsolvable"),
            (false, true) => ("as a snake", "That number is even, so the board is solvable"),
            (false, false) => {
                ("as a snake", "That number is odd and no move can make it even, so the board is unsolvable")
            }
        };
        format!("Read {reading} without the blank, {pairs} in the opposite order to the goal. {reason}.")
    }

    /// What to do about an unsolvable board that can reach some other layouts.
    pub fn advice(&self, reachable: &[Layout]) -> String {
        let repair = match self.repair {
            Some([a, b]) => format!("Swapping tiles {a} and {b} would make it solvable."),
            None => "No single swap would make it solvable.".to_owned(),
        };
        match reachable.iter().map(|layout| layout.name()).join(" or ") {
            none if none.is_empty() => repair,
            layouts => format!("{repair} As it is, it can reach the layout {layouts}."),
        }
    }
}

/// The verdict alone, in linear time.
pub fn is_solvable(board: &Board, goal: &Board) -> bool {
    let (mut order, _) = order(board, goal);
    if board.shape().is_line() {
        return order.is_sorted();
    }
    let mut even = true;
    for place in 0..order.len() {
        while order[place] as usize != place {
            let rank = order[place] as usize;
            order.swap(place, rank);
            even = !even;
        }
    }
    even
}

/// The rank in the goal's snake of each tile along the board's snake, and the goal's snake.
fn order(board: &Board, goal: &Board) -> (Vec<u32>, Vec<u32>) {
    let read = |board: &Board| {
        let mut tiles = Vec::with_capacity(board.tiles().len());
        let cells = snake(board.shape(), board.shape().height() - 1);
        cells.map(|cell| board.tiles()[cell]).filter(|&tile| tile != 0).for_each(|tile| tiles.push(tile));
        tiles
    };
    let (mut order, wanted, mut ranks) = (read(board), read(goal), vec![0; goal.tiles().len()]);
    for (rank, &tile) in (0..).zip(&wanted) {
        ranks[tile as usize] = rank;
    }
    for tile in &mut order {
        *tile = ranks[*tile as usize];
    }
    (order, wanted)
}

/// Counts the inversions of a permutation in O(n log n), with a Fenwick tree of the values seen.
fn inversions(order: &[u32]) -> u64 {
    let (mut tree, mut in_order) = (vec![0_u32; order.len()], 0);
    for &value in order {
        let mut below = value as usize;
        while below > 0 {
            in_order += u64::from(tree[below - 1]);
            below &= below - 1;
        }
        let mut node = value as usize;
        while let Some(count) = tree.get_mut(node) {
            *count += 1;
            node |= node + 1;
        }
    }
    let count = order.len() as u64;
    count * count.saturating_sub(1) / 2 - in_order
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::puzzle::{Layout, Shape, oracle};

    #[test]
    fn verdicts_and_repairs_agree_with_breadth_first_search() {
        let shapes = [(1, 1), (5, 1), (1, 4), (2, 2), (3, 2), (2, 3), (4, 2)].map(|(w, h)| Shape::of(w, h));
        for (shape, layout) in shapes.into_iter().cartesian_product(Layout::ALL) {
            let goal = layout.board(shape);
            let reachable = oracle::distances(&goal, crate::puzzle::Metric::SingleTile);
            for tiles in (0..shape.cells() as u32).permutations(shape.cells()) {
                let mut board = Board::new(Some(shape), &tiles).unwrap();
                let verdict = Solvability::of(&board, &goal);
                assert_eq!(verdict.is_solvable(), reachable.contains_key(&board), "{board}");
                assert_eq!(verdict.is_solvable(), is_solvable(&board, &goal), "{board}");
                assert!(verdict.repair.is_some() != verdict.is_solvable() || shape.is_line());
                if let Some([a, b]) = verdict.repair {
                    let cells = board.cells_by_tile();
                    board.swap(cells[a as usize] as usize, cells[b as usize] as usize);
                    assert!(a != 0 && b != 0 && reachable.contains_key(&board), "{board}");
                }
            }
        }
    }

    #[test]
    fn inversions_are_the_pairs_out_of_order() {
        for order in (0..6).permutations(6) {
            let pairs = order.iter().array_combinations().filter(|[a, b]| a > b).count();
            assert_eq!(inversions(&order), pairs as u64);
        }
    }

    #[test]
    fn loyds_puzzle_is_mended_by_swapping_14_and_15() {
        let goal = Layout::BlankLast.board(Shape::of(4, 4));
        let mut board = goal.clone();
        board.swap(13, 14);
        assert_eq!(Solvability::of(&board, &goal).repair, Some([14, 15]));
    }
}
