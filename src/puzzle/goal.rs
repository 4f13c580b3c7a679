//! What a board must become.

use std::{borrow::Cow, fmt, sync::Arc};

use itertools::Itertools;

#[cfg(any(test, feature = "service"))]
use super::matching;
use super::{Board, Grouping, Groups, Layout, Position, Shape, Solvability, Symmetry, is_solvable};

/// The comparisons that a matching may take. That is about a second, and enough for every named grouping up to 100x100.
#[cfg(any(test, feature = "service"))]
const MATCHING_BUDGET: usize = 1 << 28;

/// The boards that count as solved: one board, and with groups also those that differ from it only within groups.
///
/// Whatever depends on that is asked here, so that callers need not know what a goal is made of.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Goal {
    board: Board,
    /// None where every tile has its own cell.
    groups: Option<Arc<GoalGroups>>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct GoalGroups {
    on_board: Groups,
    /// The same in the canonical space of the goal's board, if it is small enough to have one.
    canonical: Option<Arc<Groups>>,
}

/// Tiles of one label are a group.
impl From<Board> for Goal {
    fn from(board: Board) -> Self {
        let groups = board.labels().map(|_| Groups::new(board.shape(), board.shown()));
        Self::new(board, groups)
    }
}

/// The board, and then any groups.
impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.board.fmt(f)?;
        let Some(groups) = self.groups() else { return Ok(()) };
        write!(f, " with the groups {}", (0..self.shape().cells()).map(|cell| groups.of(cell)).format(" "))
    }
}

impl Goal {
    fn new(board: Board, groups: Option<Groups>) -> Self {
        let with_canonical = |on_board: Groups| {
            let canonical = Position::fits(board.shape()).then(|| Symmetry::canonical(&board).groups(&on_board).into());
            Arc::new(GoalGroups { on_board, canonical })
        };
        Self { groups: groups.map(with_canonical), board }
    }

    pub fn of(layout: Layout, shape: Shape) -> Self {
        layout.board(shape).into()
    }

    /// Takes groups of the board's shape.
    pub fn grouped(board: Board, groups: Groups) -> Self {
        assert_eq!(board.shape(), groups.shape());
        let groups = Some(groups).filter(|groups| groups.count() < board.tiles().len());
        Self::new(board, groups)
    }

    pub fn with_grouping(board: Board, grouping: Grouping) -> Self {
        let groups = grouping.groups(&board);
        Self::grouped(board, groups)
    }

    /// A board that meets the goal.
    pub fn board(&self) -> &Board {
        &self.board
    }

    pub fn groups(&self) -> Option<&Groups> {
        self.groups.as_ref().map(|groups| &groups.on_board)
    }

    pub fn shape(&self) -> Shape {
        self.board.shape()
    }

    /// The group of each tile, by its number. The blank is the first.
    pub fn groups_by_tile(&self) -> Vec<usize> {
        self.board.cells_by_tile().into_iter().map(|home| self.group_of(home as usize)).collect()
    }

    /// The group of a cell. Without groups, each is its own.
    pub fn group_of(&self, cell: usize) -> usize {
        self.groups().map_or(cell, |groups| groups.of(cell))
    }

    pub fn is_met_by(&self, board: &Board) -> bool {
        let Some(groups) = self.groups() else { return board.tiles() == self.board.tiles() };
        let homes = self.board.cells_by_tile();
        board
            .tiles()
            .iter()
            .enumerate()
            .all(|(cell, &tile)| groups.of(homes[tile as usize] as usize) == groups.of(cell))
    }

    /// Whether a board of the same shape can reach the goal.
    pub fn is_reachable_from(&self, board: &Board) -> bool {
        self.end_from(board).is_some()
    }

    /// A board that meets the goal and can be reached from another, if there is one.
    fn end_from(&self, start: &Board) -> Option<Cow<'_, Board>> {
        let Some(groups) = self.groups() else {
            return is_solvable(start, &self.board).then_some(Cow::Borrowed(&self.board));
        };
        let home = self.board.blank();
        if self.shape().is_line() {
            let ends = groups.cells(groups.of(home)).sorted_by_key(|cell| cell.abs_diff(start.blank()));
            return ends.map(|cell| start.with_blank_at(cell)).find(|end| self.is_met_by(end)).map(Cow::Owned);
        }
        // Exchanging two tiles changes the parity. Exchanging the blank with one may.
        let with_blank = groups.cells(groups.of(home)).find(|&cell| cell != home).map(|cell| [home, cell]);
        let swapped = |[a, b]: [usize; 2]| {
            let mut end = self.board.clone();
            end.swap(a, b);
            Cow::Owned(end)
        };
        let others = std::iter::once_with(|| self.alike_cells().or(with_blank)).flatten().map(swapped);
        [Cow::Borrowed(&self.board)].into_iter().chain(others).find(|end| is_solvable(start, end))
    }

    /// The homes of two tiles of one group.
    pub(super) fn alike_cells(&self) -> Option<[usize; 2]> {
        let groups = self.groups()?;
        let home = self.board.blank();
        let group =
            (0..groups.count()).find(|&group| groups.size(group) > 1 + usize::from(group == groups.of(home)))?;
        groups.cells(group).filter(|&cell| cell != home).next_array()
    }

    /// The same verdict, with its reason and a repair.
    pub fn solvability(&self, board: &Board) -> Solvability {
        Solvability::of(board, self)
    }

    /// The least sum of the tiles' distances from cells where the goal wants them. With groups of
    /// many hundreds of tiles, that may take too long to find.
    #[cfg(any(test, feature = "service"))]
    pub fn manhattan(&self, board: &Board) -> Option<usize> {
        let Some(groups) = self.groups() else { return Some(board.manhattan(&self.board)) };
        let by_tile = self.groups_by_tile();
        let tiles = board.tiles().iter().map(|&tile| (tile != 0).then(|| by_tile[tile as usize]));
        matching::least_distance(groups, tiles, MATCHING_BUDGET)
    }

    /// A board's position in the goal's canonical space, and the symmetry that maps moves in and out.
    /// `None` if it cannot reach the goal.
    pub fn canonical(&self, board: &Board) -> Option<(Position, Symmetry)> {
        let end = self.end_from(board)?;
        let (position, symmetry) = Position::canonical(board, &end);
        let groups = self.groups.as_ref().map(|groups| match &groups.canonical {
            Some(canonical) if end.blank() == self.board.blank() => canonical.clone(),
            _ => symmetry.groups(&groups.on_board).into(),
        });
        Some((position.with_groups(groups), symmetry))
    }
}
