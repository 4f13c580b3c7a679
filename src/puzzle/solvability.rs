//! Whether a board can reach a goal, and why.
//!
//! Read the tiles along a snake, leaving the blank out. A horizontal move keeps that order, and a
//! vertical one carries a tile past an even number of others, so no move changes the parity of the
//! pairs that are out of order. On two or more rows and columns, that is the only obstacle.
//!
//! Groups mostly remove it, since two tiles of one group can end either way round.

use itertools::Itertools;

use super::{Board, Goal, Groups, Layout, layout::snake};

/// The verdict on a board and a goal of one shape.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solvability {
    /// For a goal without groups, the pairs of tiles that are in opposite order along the snake.
    pub inversions: Option<u64>,
    /// For an unsolvable board, two tiles whose swap makes it solvable, if there are such. These are labels.
    pub repair: Option<[u32; 2]>,
    reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Reason {
    /// The inversions along the snake.
    Snake(u64),
    /// Those along a single row or column.
    Line(u64),
    /// Two tiles of one group.
    Alike([u32; 2]),
    /// The blank shares its group with one tile, and their cells have one colour on a checkerboard.
    TwoHomes,
    LineOfGroups {
        is_in_order: bool,
    },
}

impl Solvability {
    pub fn of(board: &Board, goal: &Goal) -> Self {
        let wanted = goal.board();
        let is_line = board.shape().is_line();
        let (reason, repair) = match (goal.groups(), goal.alike_cells()) {
            (Some(groups), _) if is_line => {
                let is_in_order = goal.is_reachable_from(board);
                let repair = (!is_in_order).then(|| line_repair(board, goal, groups));
                (Reason::LineOfGroups { is_in_order }, repair.flatten())
            }
            (_, Some(cells)) => (Reason::Alike(cells.map(|cell| board.label(wanted.tiles()[cell]))), None),
            (Some(groups), None) if groups.has_one_colour(wanted.blank()) => (Reason::TwoHomes, None),
            _ => by_inversions(board, wanted),
        };
        let inversions = match reason {
            Reason::Snake(count) | Reason::Line(count) if goal.groups().is_none() => Some(count),
            _ => None,
        };
        Self { inversions, repair: repair.map(|tiles| tiles.map(|tile| board.label(tile))), reason }
    }

    pub fn is_solvable(&self) -> bool {
        self.reason.allows_solution()
    }

    pub fn explanation(&self) -> String {
        let counted = |reading: &str, count: u64, reason: &str| {
            let pairs =
                if count == 1 { "1 pair of tiles is".to_owned() } else { format!("{count} pairs of tiles are") };
            format!("Read {reading} without the blank, {pairs} in the opposite order to the goal. {reason}")
        };
        let reason = match self.reason {
            Reason::Line(0) => counted("along the line", 0, "Only the blank has to move"),
            Reason::Line(count) => counted("along the line", count, "Tiles in one line cannot pass each other"),
            Reason::Snake(count) if count % 2 == 0 => counted("as a snake", count, "That number is even"),
            Reason::Snake(count) => counted("as a snake", count, "That number is odd and no move can make it even"),
            Reason::Alike([a, b]) => {
                let tiles = if a == b { format!("Two tiles numbered {a}") } else { format!("Tiles {a} and {b}") };
                format!("{tiles} may end in each other's cells. One of the two ways has the parity that moves keep")
            }
            Reason::TwoHomes => "The blank may end in either of two cells that are an even number of steps apart. \
                One of the two ways has the parity that moves keep"
                .to_owned(),
            Reason::LineOfGroups { is_in_order } => format!(
                "Tiles in one line cannot pass each other, and their groups are {}in an order that the goal allows",
                if is_in_order { "" } else { "not " }
            ),
        };
        format!("{reason}, so the board is {}solvable.", if self.is_solvable() { "" } else { "un" })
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

impl Reason {
    fn allows_solution(self) -> bool {
        match self {
            Self::Snake(inversions) => inversions % 2 == 0,
            Self::Line(inversions) => inversions == 0,
            Self::Alike(_) | Self::TwoHomes => true,
            Self::LineOfGroups { is_in_order } => is_in_order,
        }
    }
}

/// The reason and the repair for one goal board.
fn by_inversions(board: &Board, goal: &Board) -> (Reason, Option<[u32; 2]>) {
    let (order, wanted) = order(board, goal);
    let is_line = board.shape().is_line();
    let reason = if is_line { Reason::Line } else { Reason::Snake }(inversions(&order));
    if reason.allows_solution() {
        return (reason, None);
    }
    // Any swap mends a board that is not a line. This one also puts a tile in its place.
    let mut misplaced = (0..).zip(&order).filter(|&(place, &rank)| place != rank);
    let only_swap = misplaced.clone().count() == 2;
    let first = misplaced.next().filter(|_| only_swap || !is_line);
    (reason, first.map(|(place, &rank)| [wanted[place as usize], wanted[rank as usize]]))
}

/// Two tiles of a line that are the only ones outside their groups, with the blank somewhere in its own.
fn line_repair(board: &Board, goal: &Goal, groups: &Groups) -> Option<[u32; 2]> {
    let by_tile = goal.groups_by_tile();
    groups.cells(by_tile[0]).find_map(|blank| {
        let end = board.with_blank_at(blank);
        let astray = end.tiles().iter().enumerate().filter(|&(cell, &tile)| by_tile[tile as usize] != groups.of(cell));
        astray.map(|(_, &tile)| tile).collect_array()
    })
}

/// The verdict alone on one goal board, in linear time.
pub fn is_solvable(board: &Board, goal: &Board) -> bool {
    if board.shape().is_line() {
        return order(board, goal).0.is_sorted();
    }
    // A move exchanges two cells and takes the blank one step. So count the exchanges that sort the board.
    let mut count = board.shape().distance(board.blank(), goal.blank());
    let mut tiles = board.tiles().to_vec();
    let mut cells = board.cells_by_tile();
    for (home, &tile) in goal.tiles().iter().enumerate() {
        let cell = cells[tile as usize];
        let displaced = tiles[home];
        tiles[cell as usize] = displaced;
        cells[displaced as usize] = cell;
        count += usize::from(cell as usize != home);
    }
    count.is_multiple_of(2)
}

/// The rank in the goal's snake of each tile along the board's snake, and the goal's snake.
fn order(board: &Board, goal: &Board) -> (Vec<u32>, Vec<u32>) {
    let read = |board: &Board| {
        let mut tiles = Vec::with_capacity(board.tiles().len());
        let cells = snake(board.shape(), board.shape().height() - 1);
        cells.map(|cell| board.tiles()[cell]).filter(|&tile| tile != 0).for_each(|tile| tiles.push(tile));
        tiles
    };
    let mut order = read(board);
    let wanted = read(goal);
    let mut ranks = vec![0; goal.tiles().len()];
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
    let mut tree = vec![0_u32; order.len()];
    let mut in_order = 0;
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
                let verdict = Goal::from(goal.clone()).solvability(&board);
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
    fn so_do_those_for_groups() {
        let shapes = [(2, 1), (5, 1), (1, 4), (2, 2), (3, 2), (2, 3)].map(|(w, h)| Shape::of(w, h));
        for (shape, seed) in shapes.into_iter().cartesian_product(0..40) {
            let goal = oracle::random_groups(shape, seed);
            let reachable = oracle::distances_to(&goal, crate::puzzle::Metric::SingleTile);
            for tiles in (0..shape.cells() as u32).permutations(shape.cells()) {
                let board = Board::new(Some(shape), &tiles).unwrap();
                let verdict = goal.solvability(&board);
                let cells = board.cells_by_tile();
                assert_eq!(verdict.is_solvable(), reachable.contains_key(&board), "{board} to {goal:?}");
                assert_eq!(verdict.is_solvable(), goal.is_reachable_from(&board), "{board} to {goal:?}");
                let mends = |[a, b]: [u32; 2]| {
                    let mut mended = board.clone();
                    mended.swap(cells[a as usize] as usize, cells[b as usize] as usize);
                    !verdict.is_solvable() && reachable.contains_key(&mended)
                };
                let can_be_mended = (1..shape.cells() as u32).array_combinations().any(mends);
                assert_eq!(verdict.repair.map(mends), can_be_mended.then_some(true), "{board} to {goal:?}");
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
        assert_eq!(Goal::from(goal).solvability(&board).repair, Some([14, 15]));
    }
}
