//! Which tile of a group goes to which of its cells, decided as late as can be.
//!
//! A tile is named after the cell that it is bound for, so deciding is exchanging two names. Each
//! exchange changes the parity of the board, which is put right at the end.

use std::sync::Arc;

use super::{Line, Point, Region, Workspace};
use crate::puzzle::{Groups, Position};

/// The moves that carrying a tile one cell takes, on average.
const CARRYING: i32 = 4;

#[derive(Clone)]
pub struct Naming {
    start: Position,
    groups: Arc<Groups>,
    background: Option<usize>,
    /// For each group, the cells that have not been given their tiles for good.
    open: Vec<Vec<Point>>,
    /// By cell, whether it has been given its tile for good.
    is_decided: Vec<bool>,
    /// By a tile's name, the cell that it started in.
    origins: Vec<usize>,
    /// Whether the number of exchanges is odd, which makes the board unsolvable.
    is_odd: bool,
    /// The latest tile that was named while there was a choice, and one that could have been.
    last_choice: Option<[Point; 2]>,
}

impl Naming {
    /// `None` where there is nothing to decide. In one row or column, tiles cannot pass each other.
    pub fn of(position: &Position) -> Option<Self> {
        let groups = position.groups().filter(|_| !position.shape().is_line())?.clone();
        let shape = position.shape();
        let mut open = vec![Vec::new(); groups.count()];
        let mut origins = vec![0; shape.cells()];
        for (cell, &home) in position.tiles().iter().enumerate() {
            open[groups.of(home.into())].extend((cell != position.blank()).then(|| Point::of(shape, home.into())));
            origins[usize::from(home)] = cell;
        }
        let start = position.clone();
        let background = groups.background();
        let is_decided = vec![false; shape.cells()];
        Some(Self { start, groups, background, open, is_decided, origins, is_odd: false, last_choice: None })
    }

    /// The same goal, for a second pass in which every tile keeps its name.
    pub fn fixed(self) -> Self {
        Self { open: vec![Vec::new(); self.groups.count()], is_odd: false, ..self }
    }

    pub fn start(&self) -> &Position {
        &self.start
    }

    fn group(&self, cell: Point) -> usize {
        self.groups.of(cell.cell(self.groups.shape()))
    }

    /// Whether the tile in a cell has that cell's name, or may still be given it.
    fn may_stay(&self, workspace: &Workspace, cell: Point) -> bool {
        let tile = workspace.tile_at(cell);
        let group = self.group(cell);
        tile == cell || (tile != workspace.home() && self.group(tile) == group && !self.open[group].is_empty())
    }

    /// Which line to fill first: one that is full, or else one with no background cell. Once those lines are done, the
    /// rest may be all background, and so done too.
    pub fn priority(&self, workspace: &Workspace, line: Line) -> u8 {
        let is_full = line.cells().all(|cell| self.may_stay(workspace, cell));
        2 * u8::from(is_full) + u8::from(line.cells().all(|cell| Some(self.group(cell)) != self.background))
    }

    /// Names the tiles at the beginning of a line after their cells, as far as they may stay there.
    pub fn accept(&mut self, workspace: &mut Workspace, line: Line) {
        for cell in line.cells() {
            if !self.may_stay(workspace, cell) {
                break;
            }
            if !self.is_decided[cell.cell(self.groups.shape())] {
                self.decide(workspace, cell, workspace.tile_at(cell));
            }
        }
    }

    /// Gives a cell the tile that takes least to fetch, and returns the number of tiles that it compared.
    pub fn choose(&mut self, workspace: &mut Workspace, cell: Point) -> usize {
        let open = &self.open[self.group(cell)];
        let effort = |&tile: &Point| {
            let at = workspace.cell_of(tile);
            CARRYING * at.distance(cell) + at.distance(workspace.blank())
        };
        let compared = open.len();
        if let Some(tile) = open.iter().copied().min_by_key(effort) {
            self.decide(workspace, cell, tile);
        }
        compared
    }

    /// Gives a cell a tile for good.
    fn decide(&mut self, workspace: &mut Workspace, cell: Point, tile: Point) {
        self.exchange(workspace, cell, tile);
        self.is_decided[cell.cell(self.groups.shape())] = true;
        let group = self.group(cell);
        let open = &mut self.open[group];
        if let Some(place) = open.iter().position(|&other| other == cell) {
            open.swap_remove(place);
            self.last_choice = open.first().map(|&other| [cell, other]).or(self.last_choice);
        }
    }

    fn exchange(&mut self, workspace: &mut Workspace, a: Point, b: Point) {
        workspace.exchange_names(a, b);
        self.origins.swap(a.cell(self.groups.shape()), b.cell(self.groups.shape()));
        self.is_odd ^= a != b;
    }

    /// Makes the last block solvable by exchanging two names in it. Where it has no two tiles alike,
    /// returns the start with all tiles named as they are now, but for the last choice.
    pub fn mend_parity(&mut self, workspace: &mut Workspace, block: Region) -> Option<Position> {
        if !self.is_odd {
            return None;
        }
        if let Some(&[a, b]) = block.cells().find_map(|cell| self.open[self.group(cell)].first_chunk()) {
            self.exchange(workspace, a, b);
            return None;
        }
        let [a, b] = self.last_choice.expect("an exchange was a choice");
        self.exchange(workspace, a, b);
        Some(self.start.renamed(&self.origins))
    }
}
