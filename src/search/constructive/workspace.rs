//! A board to work on: it knows where each tile is, and records its moves.

use super::Point;
use crate::puzzle::{Direction, Moves, Position};

/// Cells are numbered with a power of two to a row, so that no move needs a division.
const ROW: usize = Position::MAX_SIDE.next_power_of_two();

/// A tile is named by its home cell, and so is the blank.
#[derive(Clone)]
pub struct Workspace {
    tiles: Vec<u16>,
    /// The inverse of `tiles`.
    cells: Vec<u16>,
    blank: Point,
    home: Point,
    moves: Moves,
}

fn number(cell: Point) -> usize {
    cell.y as usize * ROW + cell.x as usize
}

fn point(number: u16) -> Point {
    Point::new(i32::from(number) % ROW as i32, i32::from(number) / ROW as i32)
}

impl Workspace {
    pub(super) fn new(position: &Position) -> Self {
        let shape = position.shape();
        let mut tiles = vec![0; shape.height() * ROW];
        let mut cells = tiles.clone();
        for (cell, &tile) in position.tiles().iter().enumerate() {
            let [cell, tile] = [cell, tile.into()].map(|cell| number(Point::of(shape, cell)));
            tiles[cell] = tile as u16;
            cells[tile] = cell as u16;
        }
        let blank = Point::of(shape, position.blank());
        let home = Point::of(shape, position.space().home);
        Self { tiles, cells, blank, home, moves: Moves::default() }
    }

    pub fn tile_at(&self, cell: Point) -> Point {
        point(self.tiles[number(cell)])
    }

    pub fn cell_of(&self, tile: Point) -> Point {
        point(self.cells[number(tile)])
    }

    pub fn blank(&self) -> Point {
        self.blank
    }

    /// The blank's home.
    pub fn home(&self) -> Point {
        self.home
    }

    /// The moves so far, without any that were taken back at once.
    pub fn moves(&self) -> &Moves {
        &self.moves
    }

    /// Gives two tiles each other's names.
    pub(super) fn exchange_names(&mut self, a: Point, b: Point) {
        let [a, b] = [a, b].map(number);
        self.tiles.swap(self.cells[a].into(), self.cells[b].into());
        self.cells.swap(a, b);
    }

    pub(super) fn take_moves(&mut self) -> Moves {
        std::mem::take(&mut self.moves)
    }

    pub(super) fn slide(&mut self, direction: Direction) {
        let next = self.blank + Point::unit(direction);
        let to = number(self.blank);
        let from = number(next);
        let home = number(self.home);
        let tile = self.tiles[from];
        self.tiles[to] = tile;
        self.cells[usize::from(tile)] = to as u16;
        self.tiles[from] = home as u16;
        self.cells[home] = from as u16;
        self.blank = next;
        self.moves.push_cancelling(direction);
    }
}
