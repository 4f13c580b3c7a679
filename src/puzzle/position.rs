//! The one canonical problem behind every board and goal.
//!
//! Tiles are renamed after their home cells, and the grid is turned so that it is no wider than
//! high with the blank's home towards the top left. What remains of the goal is a [`Space`], so
//! tables and the cache serve every goal of that space. A [`Symmetry`] maps moves in and out.
//!
//! In a position with [`Groups`], each tile is named after one cell of its group, so that the whole
//! is solvable without the groups too. The groups may allow a shorter solution than those names do,
//! so the bounds and tables of its space do not apply to it.

use std::{fmt, sync::Arc};

use super::{Board, Direction, Groups, Metric, Moves, Shape, Symmetry};

/// A shape and the blank's home in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Space {
    pub shape: Shape,
    pub home: usize,
}

impl Space {
    /// The canonical space of a goal.
    pub fn of(goal: &Board) -> Self {
        let symmetry = Symmetry::canonical(goal);
        Self { shape: symmetry.shape(), home: symmetry.cell(goal.blank()) }
    }
}

impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (x, y) = self.shape.xy(self.home);
        write!(f, "{}-home-{x}-{y}", self.shape)
    }
}

/// A state of a [`Space`]: for each cell, the home of what lies there. The goal is `0, 1, 2, ..`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    space: Space,
    tiles: Box<[u16]>,
    blank: usize,
    groups: Option<Arc<Groups>>,
}

impl Position {
    /// The longest side of a position, and so of any board that is searched.
    pub const MAX_SIDE: usize = 100;

    pub fn fits(shape: Shape) -> bool {
        shape.width().max(shape.height()) <= Self::MAX_SIDE
    }

    /// Panics unless board and goal have one shape, which [fits](Self::fits).
    pub fn canonical(board: &Board, goal: &Board) -> (Self, Symmetry) {
        assert!(board.shape() == goal.shape() && Self::fits(board.shape()));
        let symmetry = Symmetry::canonical(goal);
        let homes = goal.cells_by_tile();
        let mut tiles = vec![0; homes.len()];
        for (cell, &tile) in board.tiles().iter().enumerate() {
            tiles[symmetry.cell(cell)] = symmetry.cell(homes[tile as usize] as usize) as u16;
        }
        let blank = symmetry.cell(board.blank());
        (Self { space: Space::of(goal), tiles: tiles.into(), blank, groups: None }, symmetry)
    }

    pub fn with_groups(self, groups: Option<Arc<Groups>>) -> Self {
        Self { groups, ..self }
    }

    pub fn groups(&self) -> Option<&Arc<Groups>> {
        self.groups.as_ref()
    }

    pub fn solved(space: Space) -> Self {
        Self { space, tiles: (0..space.shape.cells() as u16).collect(), blank: space.home, groups: None }
    }

    pub fn space(&self) -> Space {
        self.space
    }

    pub fn shape(&self) -> Shape {
        self.space.shape
    }

    /// The home of what lies in each cell. The blank's cell holds the blank's home.
    pub fn tiles(&self) -> &[u16] {
        &self.tiles
    }

    /// The cell of the blank.
    pub fn blank(&self) -> usize {
        self.blank
    }

    pub fn is_solved(&self) -> bool {
        (0..self.tiles.len()).all(|cell| self.is_settled(cell))
    }

    /// Whether what lies in a cell may end there.
    pub fn is_settled(&self, cell: usize) -> bool {
        let home = usize::from(self.tiles[cell]);
        cell == home || self.groups.as_ref().is_some_and(|groups| groups.of(cell) == groups.of(home))
    }

    /// The parity of every solution's length, if that is fixed. Each single-tile move changes the
    /// blank's colour on a checkerboard, so it is fixed where the blank must end on one colour.
    pub fn parity(&self, metric: Metric) -> Option<u32> {
        let home = self.space.home;
        let is_fixed = metric == Metric::SingleTile && self.groups().is_none_or(|groups| groups.has_one_colour(home));
        is_fixed.then(|| self.shape().distance(self.blank, home) as u32 % 2)
    }

    /// The least by which the lengths of two solutions can differ.
    pub fn length_step(&self, metric: Metric) -> u32 {
        1 + u32::from(self.parity(metric).is_some())
    }

    /// The first moves of a solution, up to where they first solve this position.
    pub fn until_solved(&self, moves: impl IntoIterator<Item = Direction>) -> Moves {
        let mut position = self.clone();
        let mut made = Moves::default();
        let mut astray = self.astray();
        for direction in moves {
            if astray == 0 {
                break;
            }
            position.slide_counting(direction, &mut astray);
            made.push_cancelling(direction);
        }
        made
    }

    /// The position without groups in which the tile in cell `cells[home]` is bound for `home`. It may be unsolvable.
    pub fn renamed(&self, cells: &[usize]) -> Self {
        let mut tiles = self.tiles.clone();
        cells.iter().enumerate().for_each(|(home, &cell)| tiles[cell] = home as u16);
        debug_assert_eq!(tiles[self.blank], self.tiles[self.blank]);
        Self { tiles, groups: None, ..*self }
    }

    /// Moves the blank. Panics if that takes it off the grid.
    pub fn slide(&mut self, direction: Direction) {
        let next = self.shape().step(self.blank, direction).expect("the move is legal");
        self.tiles.swap(self.blank, next);
        self.blank = next;
    }

    /// The number of cells that are not [settled](Self::is_settled).
    pub fn astray(&self) -> usize {
        (0..self.tiles.len()).filter(|&cell| !self.is_settled(cell)).count()
    }

    /// Moves the blank, and keeps a count of the cells that are [astray](Self::astray) up to date.
    pub fn slide_counting(&mut self, direction: Direction, astray: &mut usize) {
        let cells = [self.blank, self.shape().step(self.blank, direction).expect("the move is legal")];
        let settled = |position: &Self| cells.iter().filter(|&&cell| position.is_settled(cell)).count();
        *astray += settled(self);
        self.slide(direction);
        *astray -= settled(self);
    }

    /// The position that some moves lead to. Panics if one is illegal.
    pub fn after(&self, moves: &Moves) -> Self {
        let mut position = self.clone();
        moves.iter().for_each(|direction| position.slide(direction));
        position
    }

    /// The sum of the tiles' distances from their homes.
    #[cfg(any(test, feature = "service", feature = "internals"))]
    pub fn manhattan(&self) -> u32 {
        let tiles = self.tiles.iter().enumerate().filter(|&(cell, _)| cell != self.blank);
        tiles.map(|(cell, &home)| self.shape().distance(cell, home.into()) as u32).sum()
    }
}
