//! A solution at once, for any board: the way a person solves one.
//!
//! An outer [`Line`] that does not hold the blank's home is filled tile by tile and never touched
//! again, which leaves a smaller board. The last 2x2 block is turned until it is right. On a large
//! random board that takes nearly four times the Manhattan sum in moves, and a few nanoseconds for
//! each of them.
//!
//! [`Construction`] is also the working board of the shortener's staged search, which makes most
//! moves itself and asks for [`Construction::place_next`] when it is stuck.
//!
//! With groups, [`naming`] chooses the tiles: each place takes the nearest one that may lie there.

mod carry;
mod naming;
mod region;
mod workspace;

use carry::Carrier;
use naming::Naming;
pub use region::{Line, Point, Region};
pub use workspace::Workspace;

use crate::puzzle::{Direction, Moves, Position};

/// The moves made and cells checked in one step: about 0.1 ms.
const STEP_WORK: usize = 8000;
/// The side of the block that is left when no more lines can be filled.
pub const LAST_BLOCK_SIDE: usize = 2;
/// The states of that block, which form one ring.
const LAST_BLOCK_STATES: usize = 12;

/// A constructive solution in the making.
#[derive(Clone)]
pub struct Construction {
    workspace: Workspace,
    /// The cells outside every finished line.
    region: Region,
    /// The side of the region that is being filled.
    line: Option<Line>,
    naming: Option<Box<Naming>>,
}

impl Construction {
    /// The position must be solvable.
    pub fn new(position: &Position) -> Self {
        let workspace = Workspace::new(position);
        let region = Region::of(position.shape());
        Self { workspace, region, line: None, naming: Naming::of(position).map(Box::new) }
    }

    /// Works for a fraction of a millisecond, and returns the solution once it is whole.
    pub fn step(&mut self) -> Option<Moves> {
        if self.workspace.moves().is_empty() {
            self.retrace();
        }
        let mut work = 0;
        while work < STEP_WORK {
            let Some((line, place)) = self.next_gap(LAST_BLOCK_SIDE) else {
                return self.finish();
            };
            let before = self.workspace.moves().len();
            work += self.naming.as_mut().map_or(0, |naming| naming.choose(&mut self.workspace, line.cell(place)));
            Carrier::new(&mut self.workspace, line, place).fill();
            work += place + 1 + self.workspace.moves().len().abs_diff(before);
        }
        None
    }

    /// Solves the last block, unless the tiles were so named that it cannot be. Then it starts again with better names.
    fn finish(&mut self) -> Option<Moves> {
        if let Some(naming) = &mut self.naming
            && let Some(renamed) = naming.mend_parity(&mut self.workspace, self.region)
        {
            let naming = self.naming.take().map(|naming| Box::new(naming.fixed()));
            *self = Self { naming, ..Self::new(&renamed) };
            return None;
        }
        self.turn_last_block();
        let moves = self.workspace.take_moves();
        Some(match &self.naming {
            Some(naming) => naming.start().until_solved(moves.iter()),
            None => moves,
        })
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    pub fn into_moves(mut self) -> Moves {
        self.workspace.take_moves()
    }

    pub fn region(&self) -> Region {
        self.region
    }

    /// Moves the blank, which must stay in the region.
    pub fn slide(&mut self, direction: Direction) {
        self.workspace.slide(direction);
    }

    /// The line being filled and the first place along it that lacks its tile, after taking
    /// finished lines off the region. None once neither side of the region is over `core`.
    pub fn next_gap(&mut self, core: usize) -> Option<(Line, usize)> {
        loop {
            let line = self.line.or_else(|| self.choose_line(core))?;
            self.line = Some(line);
            if let Some(naming) = &mut self.naming {
                naming.accept(&mut self.workspace, line);
            }
            if let Some(place) = self.gap_in(line) {
                return Some((line, place));
            }
            self.region = self.region.without(line);
            self.line = None;
        }
    }

    /// Fills the gap that [`Self::next_gap`] would return, if there is one.
    pub fn place_next(&mut self, core: usize) {
        if let Some((line, place)) = self.next_gap(core) {
            Carrier::new(&mut self.workspace, line, place).fill();
        }
    }

    fn gap_in(&self, line: Line) -> Option<usize> {
        line.cells().position(|cell| self.workspace.tile_at(cell) != cell)
    }

    /// A line that is already full if there is one. Otherwise a short side, because tiles travel
    /// least in a square, and of the two the one further from the blank's home.
    fn choose_line(&self, core: usize) -> Option<Line> {
        let home = self.workspace.home();
        let sides = Direction::ALL.into_iter().map(|inward| self.region.side(inward, self.workspace.blank()));
        let priority = |line| match &self.naming {
            Some(naming) => naming.priority(&self.workspace, line),
            None => u8::from(self.gap_in(line).is_none()),
        };
        sides
            .filter(|line| line.depth > core as i32 && line.locate(home).y > 0)
            .max_by_key(|&line| (priority(line), line.depth, line.locate(home).y))
    }

    /// Slides tiles home for as long as one move does that. This takes back any walk of the blank
    /// that never touched itself, and so solves a single column in the fewest moves.
    fn retrace(&mut self) {
        while let Some(direction) = self.workspace.blank().direction_to(self.workspace.cell_of(self.workspace.blank()))
        {
            self.workspace.slide(direction);
        }
    }

    /// The goal is within half of the ring of states, one way round or the other.
    fn turn_last_block(&mut self) {
        let corner = self.region.corner;
        let is_solved = |this: &Self| this.region.cells().all(|cell| this.workspace.tile_at(cell) == cell);
        for first_vertical in [true, false] {
            // The second way round begins by cancelling the moves of the first.
            for turn in 0..if first_vertical { LAST_BLOCK_STATES / 2 } else { LAST_BLOCK_STATES } {
                if is_solved(self) {
                    return;
                }
                let blank = self.workspace.blank();
                let direction = match (turn % 2 == 0) == first_vertical {
                    true if blank.y == corner.y => Direction::Down,
                    true => Direction::Up,
                    false if blank.x == corner.x => Direction::Right,
                    false => Direction::Left,
                };
                self.workspace.slide(direction);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;
    use crate::puzzle::{Goal, Grouping, Layout, Metric, Shape, Space, oracle, scramble::Random};

    fn construct(position: &Position) -> Moves {
        let mut construction = Construction::new(position);
        let moves = std::iter::repeat_with(|| construction.step()).flatten().next().unwrap();
        assert!(oracle::solves(position, moves.iter()), "{position:?}");
        moves
    }

    #[test]
    fn solves_every_shape_up_to_12x12_with_every_home() {
        for (width, height, seed) in iproduct!(1..=12, 1..=12, 0..2) {
            let shape = Shape::of(width, height);
            for home in 0..shape.cells() {
                construct(&oracle::random_position(shape, home, seed * 1000 + home as u64));
            }
        }
    }

    #[test]
    fn solves_every_board_of_small_shapes_and_the_smallest_optimally() {
        for (width, height, optimal) in [(1, 7, true), (2, 2, true), (2, 3, false), (2, 4, false)] {
            let shape = Shape::of(width, height);
            for goal in (0..shape.cells() / 2).map(|home| oracle::goal(shape, home)) {
                for (board, distance) in oracle::distances(&goal, Metric::SingleTile) {
                    let moves = construct(&Position::canonical(&board, &goal).0);
                    assert!(!optimal || moves.len() == distance as usize, "{board}");
                }
            }
        }
    }

    #[test]
    fn solves_any_groups_on_any_shape() {
        for (width, height, seed) in iproduct!(1..=9, 2..=9, 0..30) {
            construct(&oracle::grouped_position(&oracle::random_groups(Shape::of(width, height), seed), seed));
        }
    }

    #[test]
    fn named_groups_take_fewer_moves_than_their_plain_goal() {
        for (side, grouping) in iproduct!([6, 30], Grouping::ALL) {
            let board = Layout::BlankLast.board(Shape::of(side, side));
            let total =
                |goal: Goal| (0..5).map(|seed| construct(&oracle::grouped_position(&goal, seed)).len()).sum::<usize>();
            assert!(total(Goal::with_grouping(board.clone(), grouping)) < total(board.into()), "{side} {grouping:?}");
        }
    }

    #[test]
    fn solves_thin_boards() {
        for (width, home) in iproduct!(1..=4, [0, 1, 37, 99]) {
            construct(&oracle::random_position(Shape::of(width, 100), home, 7));
        }
    }

    #[test]
    fn solves_the_largest_board_in_under_four_times_its_manhattan_sum() {
        for home in [0, 4949] {
            let position = oracle::random_position(Shape::of(100, 100), home, 11);
            assert!(construct(&position).len() < 4 * position.manhattan() as usize);
        }
    }

    #[test]
    fn a_large_board_near_its_goal_gets_a_short_solution() {
        let mut random = Random::new(3);
        for (home, walk) in iproduct!([0, 30, 4040], 0..20) {
            let mut position = Position::solved(Space { shape: Shape::of(100, 100), home });
            for _ in 0..walk {
                let ways: Vec<_> = position.shape().neighbours(position.blank()).collect();
                position.slide(ways[random.below(ways.len())].0);
            }
            assert!(construct(&position).len() <= 20 * walk);
        }
    }
}
