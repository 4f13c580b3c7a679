//! A board as its user numbers it.

use std::{fmt, sync::Arc};

use itertools::Itertools;

use super::{Click, Direction, Move, Moves, Shape, ShapeError, decimal::push_number};

/// Every tile from 1 to `cells - 1` and the blank, 0, each in one cell.
///
/// Tiles that look alike still differ here. They only share a *label*, which is the number that users see.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Board {
    shape: Shape,
    tiles: Box<[u32]>,
    blank: usize,
    /// By tile, unless each is labelled with its own number.
    labels: Option<Arc<[u32]>>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BoardError {
    #[error(transparent)]
    Shape(#[from] ShapeError),
    #[error("there are no tiles")]
    Empty,
    #[error("a {shape} board has {} cells, but {found} were given", shape.cells())]
    Count { shape: Shape, found: usize },
    #[error("tile {tile} is out of range: a {shape} board has tiles 1 to {}, and 0 for the blank", shape.cells() - 1)]
    OutOfRange { shape: Shape, tile: i64, cell: usize },
    #[error("tile {tile} appears more than once, and {missing} is missing")]
    Repeated { tile: u32, missing: u32, cell: usize },
    #[error("{cells} cells do not make a square, so the size is needed{}", list_shapes(*cells))]
    NeedsSize { cells: usize },
}

/// The shapes that a flat list could have, as the end of a sentence.
fn list_shapes(cells: usize) -> String {
    match Shape::with_cells(cells).join(", ") {
        none if none.is_empty() => format!("; no board with sides up to {} has so many", Shape::MAX_SIDE),
        list => format!(": it could be {list} (width x height)"),
    }
}

impl Board {
    /// Checks tiles given row by row. With no shape, the board must be square.
    pub fn new<T: Copy + Into<i64>>(shape: Option<Shape>, tiles: &[T]) -> Result<Self, BoardError> {
        let cells = tiles.len();
        let shape = match shape {
            Some(shape) if shape.cells() == cells => shape,
            Some(shape) => return Err(BoardError::Count { shape, found: cells }),
            None => Self::square(cells)?,
        };
        let mut seen = vec![false; cells];
        let mut repeat = None;
        let mut blank = 0;
        for (cell, tile) in tiles.iter().map(|&tile| tile.into()).enumerate() {
            let slot = usize::try_from(tile).ok().and_then(|tile| seen.get_mut(tile));
            if std::mem::replace(slot.ok_or(BoardError::OutOfRange { shape, tile, cell })?, true) {
                repeat = repeat.or(Some((tile as u32, cell)));
            } else if tile == 0 {
                blank = cell;
            }
        }
        if let Some((tile, cell)) = repeat {
            let missing = seen.iter().take_while(|&&seen| seen).count() as u32;
            return Err(BoardError::Repeated { tile, missing, cell });
        }
        Ok(Self { shape, tiles: tiles.iter().map(|&tile| tile.into() as u32).collect(), blank, labels: None })
    }

    /// The shape of so many tiles that come with no size.
    pub fn square(cells: usize) -> Result<Shape, BoardError> {
        match cells.isqrt() {
            0 => Err(BoardError::Empty),
            side if side * side == cells => Ok(Shape::counted(side, side)?),
            _ => Err(BoardError::NeedsSize { cells }),
        }
    }

    /// As [`Self::new`], where tiles may share a number. Boards that repeat the same numbers get the same labels.
    pub fn with_repeats<T: Copy + Into<i64>>(shape: Option<Shape>, numbers: &[T]) -> Result<Self, BoardError> {
        let number = |cell: usize| numbers[cell].into();
        let missing = match Self::new(shape, numbers) {
            Err(BoardError::Repeated { tile, missing, .. }) if tile != 0 && missing != 0 => missing,
            plain => return plain,
        };
        let cells = (0..numbers.len()).sorted_by_key(|&cell| number(cell)).collect_vec();
        if number(cells[1]) == 0 {
            return Err(BoardError::Repeated { tile: 0, missing, cell: cells[1] });
        }
        let mut tiles = vec![0; cells.len()];
        (0..).zip(&cells).for_each(|(tile, &cell)| tiles[cell] = tile);
        Ok(Self::new::<u32>(shape, &tiles)?.labelled(Some(cells.iter().map(|&cell| number(cell) as u32).collect())))
    }

    pub(super) fn labelled(self, labels: Option<Arc<[u32]>>) -> Self {
        Self { labels, ..self }
    }

    /// The board that has tiles 1, 2, .. and then the blank along a route through every cell.
    pub(super) fn along(shape: Shape, route: impl Iterator<Item = usize>) -> Self {
        let mut tiles = vec![0; shape.cells()];
        for (cell, tile) in route.zip(1..shape.cells() as u32) {
            tiles[cell] = tile;
        }
        let blank = tiles.iter().take_while(|&&tile| tile != 0).count();
        Self { shape, tiles: tiles.into(), blank, labels: None }
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub fn tiles(&self) -> &[u32] {
        &self.tiles
    }

    /// The label of each tile, if some are alike.
    pub fn labels(&self) -> Option<&[u32]> {
        self.labels.as_deref()
    }

    pub fn label(&self, tile: u32) -> u32 {
        self.labels().map_or(tile, |labels| labels[tile as usize])
    }

    /// The label in each cell.
    pub fn shown(&self) -> impl Iterator<Item = u32> {
        self.tiles.iter().map(|&tile| self.label(tile))
    }

    /// The cell of the blank.
    pub fn blank(&self) -> usize {
        self.blank
    }

    /// The cell of each tile, indexed by tile.
    pub fn cells_by_tile(&self) -> Vec<u32> {
        // Any values will do here, and copying is quicker than asking for zeroed memory.
        let mut cells = self.tiles.to_vec();
        for (cell, &tile) in (0..).zip(&self.tiles) {
            cells[tile as usize] = cell;
        }
        cells
    }

    /// The move that would take the blank in a direction, if there is room.
    #[inline]
    pub fn peek(&self, blank_direction: Direction) -> Option<Move> {
        let from = self.shape.step(self.blank, blank_direction)?;
        Some(Move { tile: self.label(self.tiles[from]), from, to: self.blank, blank_direction })
    }

    pub fn legal_moves(&self) -> impl Iterator<Item = Move> {
        Direction::ALL.into_iter().filter_map(|way| self.peek(way))
    }

    /// The clicks that would take the blank in a direction, the shortest first.
    pub fn clicks(&self, blank_direction: Direction) -> impl Iterator<Item = Click> {
        let cells = std::iter::successors(Some(self.blank), move |&cell| self.shape.step(cell, blank_direction));
        let click = move |(count, cell)| Click { tile: self.label(self.tiles[cell]), cell, count, blank_direction };
        cells.enumerate().skip(1).map(click)
    }

    /// The first run of some legal moves.
    pub fn first_click(&self, moves: &Moves) -> Option<Click> {
        let direction = moves.get(0)?;
        self.clicks(direction).zip(moves.iter()).take_while(|&(_, way)| way == direction).last().map(|(click, _)| click)
    }

    /// Moves the blank in a direction, if there is room.
    #[inline]
    pub fn slide(&mut self, blank_direction: Direction) -> Option<Move> {
        let made = self.peek(blank_direction)?;
        self.tiles.swap(made.from, made.to);
        self.blank = made.from;
        Some(made)
    }

    /// Exchanges the contents of any two cells, which no legal move need be able to do.
    pub fn swap(&mut self, a: usize, b: usize) {
        self.tiles.swap(a, b);
        if self.blank == a || self.blank == b {
            self.blank ^= a ^ b;
        }
    }

    /// The board after some moves of the blank, unless one is illegal.
    pub fn after(&self, moves: impl IntoIterator<Item = Direction>) -> Option<Self> {
        let mut board = self.clone();
        // Every solution is replayed here, and `slide` is slower, since it also names the tile.
        for direction in moves {
            let next = self.shape.step(board.blank, direction)?;
            board.tiles.swap(board.blank, next);
            board.blank = next;
        }
        Some(board)
    }

    /// A single row or column after the blank has gone to a cell.
    pub(super) fn with_blank_at(&self, cell: usize) -> Self {
        debug_assert!(self.shape.is_line());
        let mut board = self.clone();
        while board.blank != cell {
            board.swap(board.blank, if board.blank < cell { board.blank + 1 } else { board.blank - 1 });
        }
        board
    }

    /// The same tiles with rows and columns exchanged.
    #[cfg(any(test, feature = "service"))]
    pub fn transposed(&self) -> Self {
        let shape = self.shape.transposed();
        let source = |cell| {
            let (x, y) = shape.xy(cell);
            self.tiles[self.shape.cell(y, x)]
        };
        let (x, y) = self.shape.xy(self.blank);
        let tiles = (0..shape.cells()).map(source).collect();
        Self { shape, tiles, blank: shape.cell(y, x), labels: self.labels.clone() }
    }

    /// The sum of the tiles' distances from their cells in `goal`.
    #[cfg(any(test, feature = "service"))]
    pub fn manhattan(&self, goal: &Self) -> usize {
        let homes = goal.cells_by_tile();
        let tiles = self.tiles.iter().enumerate().filter(|&(_, &tile)| tile != 0);
        tiles.map(|(cell, &tile)| self.shape.distance(cell, homes[tile as usize] as usize)).sum()
    }
}

/// One line that reads back as the same board: `1 2 3/4 5 6/7 8 0`.
impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.shape.height() == 1 {
            // Without a slash, this would read as a flat list.
            write!(f, "{}:", self.shape)?;
        }
        let mut text = String::with_capacity(3 * self.tiles.len());
        for row in self.tiles.chunks(self.shape.width()) {
            for &tile in row {
                push_number(&mut text, self.label(tile) as usize);
                text.push(' ');
            }
            text.pop();
            text.push('/');
        }
        f.write_str(text.trim_end_matches('/'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(shape: Option<Shape>, tiles: &[i32]) -> String {
        Board::new(shape, tiles).unwrap_err().to_string()
    }

    #[test]
    fn each_refusal_names_its_cause() {
        assert_eq!(refusal(None, &[]), "there are no tiles");
        assert!(refusal(Some(Shape::of(2, 2)), &[1, 2, 0]).contains("4 cells, but 3"));
        assert!(refusal(None, &[1, 1, 2, 0]).contains("tile 1 appears more than once, and 3 is missing"));
        assert!(refusal(None, &[1, 2, -3, 0]).contains("tile -3 is out of range"));
        assert!(refusal(None, &[1, 2, 3, 4, 5, 0]).contains("1x6, 2x3, 3x2, 6x1"));
    }

    #[test]
    fn the_blank_does_not_wrap_round_an_edge() {
        let board = Board::new(None, &[1, 0, 2, 3]).unwrap();
        let tiles: Vec<_> = board.legal_moves().map(|made| made.tile).collect();
        assert_eq!(tiles, [3, 1]);
    }
}
