//! Boards and moves.

use std::{fmt, str::FromStr};

use super::Error;
use crate::puzzle::{self, Moves, Shape, text};

/// The tiles of a board, with 0 for the blank.
///
/// It parses from text in any form that the command line reads, and displays as `1 2 3/4 5 6/7 8 0`.
///
/// ```
/// use slided::{Board, Direction};
///
/// let board: Board = "1 2 3/4 0 5".parse()?;
/// assert_eq!(board, Board::new(3, 2, &[1, 2, 3, 4, 0, 5])?);
/// assert_eq!(board.after(&[Direction::Left]).unwrap().to_string(), "1 2 3/4 5 0");
/// # Ok::<(), slided::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Board(pub(super) puzzle::Board);

pub(super) fn shape(width: usize, height: usize) -> Result<Shape, Error> {
    Shape::counted(width, height).map_err(Error::invalid)
}

impl Board {
    /// Takes every tile once, row by row. Sides go up to 1000.
    pub fn new(width: usize, height: usize, tiles: &[u32]) -> Result<Self, Error> {
        puzzle::Board::new(Some(shape(width, height)?), tiles).map(Self).map_err(Error::invalid)
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.0.shape().width()
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.0.shape().height()
    }

    /// The tiles, row by row.
    pub fn tiles(&self) -> &[u32] {
        self.0.tiles()
    }

    /// The board after some moves, unless one of them cannot be made.
    pub fn after(&self, moves: &[Direction]) -> Option<Self> {
        self.0.after(moves.iter().map(|direction| direction.of_blank())).map(Self)
    }
}

impl FromStr for Board {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        text::read_board(text, None).map(Self).map_err(Error::invalid)
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Board({self})")
    }
}

/// A move: the way that a tile slides into the blank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// The tile below the blank slides up.
    Up,
    /// The tile above it slides down.
    Down,
    /// The tile on its right slides left.
    Left,
    /// The tile on its left slides right.
    Right,
}

impl Direction {
    const ALL: [Self; 4] = [Self::Up, Self::Down, Self::Left, Self::Right];

    /// `U`, `D`, `L` or `R`.
    pub fn letter(self) -> char {
        self.of_blank().opposite().letter()
    }

    pub(super) fn from_blank(direction: puzzle::Direction) -> Self {
        Self::ALL[direction.opposite() as usize]
    }

    pub(super) fn of_blank(self) -> puzzle::Direction {
        puzzle::Direction::from_bits(self as usize).opposite()
    }
}

pub(super) fn blank_moves(moves: &[Direction]) -> Moves {
    moves.iter().map(|direction| direction.of_blank()).collect()
}
