//! The grid: its size, its cells and the ways between them.

use std::{fmt, str::FromStr};

/// One of the four ways across the grid. The order is the one in which searches try them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::Up, Self::Down, Self::Left, Self::Right];

    /// The inverse of `direction as usize`. Only the low two bits count.
    pub const fn from_bits(bits: usize) -> Self {
        match bits & 3 {
            0 => Self::Up,
            1 => Self::Down,
            2 => Self::Left,
            _ => Self::Right,
        }
    }

    pub const fn opposite(self) -> Self {
        Self::from_bits(self as usize ^ 1)
    }

    /// The same step with rows and columns exchanged.
    pub const fn transposed(self) -> Self {
        Self::from_bits(self as usize ^ 2)
    }

    pub const fn is_vertical(self) -> bool {
        matches!(self, Self::Up | Self::Down)
    }

    pub const fn letter(self) -> char {
        b"UDLR"[self as usize] as char
    }

    /// The inverse of [`Self::letter`], in either case. It looks in a table, since a branch could not be predicted.
    pub fn from_letter(letter: u8) -> Option<Self> {
        const BY_BYTE: [Option<Direction>; 256] = {
            let mut table = [None; 256];
            let mut bits = 0;
            while bits < 4 {
                let direction = Direction::from_bits(bits);
                table[direction.letter() as usize] = Some(direction);
                bits += 1;
            }
            table
        };
        BY_BYTE[usize::from(letter.to_ascii_uppercase())]
    }
}

/// A width and a height, each from 1 to [`Shape::MAX_SIDE`]. Cells are numbered row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Shape {
    width: u16,
    height: u16,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ShapeError {
    #[error("the {side} is {value}, and must be from 1 to {}", Shape::MAX_SIDE)]
    Side { side: &'static str, value: i64 },
    #[error("a size is written WIDTHxHEIGHT, such as 4x3")]
    Syntax,
}

impl Shape {
    /// The longest side of any board.
    pub const MAX_SIDE: usize = 1000;

    pub fn new(width: i64, height: i64) -> Result<Self, ShapeError> {
        let check = |side, value| match u16::try_from(value) {
            Ok(length) if (1..=Self::MAX_SIDE).contains(&length.into()) => Ok(length),
            _ => Err(ShapeError::Side { side, value }),
        };
        Ok(Self { width: check("width", width)?, height: check("height", height)? })
    }

    /// The same for sides that have been counted.
    pub fn counted(width: usize, height: usize) -> Result<Self, ShapeError> {
        let side = |side: usize| i64::try_from(side).unwrap_or(i64::MAX);
        Self::new(side(width), side(height))
    }

    /// Every shape that has so many cells, from the narrowest.
    pub fn with_cells(cells: usize) -> impl Iterator<Item = Self> {
        let widths = (1..=cells.min(Self::MAX_SIDE)).filter(move |&width| cells.is_multiple_of(width));
        widths.filter_map(move |width| Self::counted(width, cells / width).ok())
    }

    /// A shape whose sides are known to be in range. Panics if one is not.
    pub const fn of(width: usize, height: usize) -> Self {
        assert!(1 <= width && width <= Self::MAX_SIDE && 1 <= height && height <= Self::MAX_SIDE);
        Self { width: width as u16, height: height as u16 }
    }

    pub const fn width(self) -> usize {
        self.width as usize
    }

    pub const fn height(self) -> usize {
        self.height as usize
    }

    pub const fn cells(self) -> usize {
        self.width() * self.height()
    }

    /// Whether this is a single row or column, in which tiles cannot pass each other.
    pub const fn is_line(self) -> bool {
        self.width == 1 || self.height == 1
    }

    pub const fn transposed(self) -> Self {
        Self { width: self.height, height: self.width }
    }

    pub const fn cell(self, x: usize, y: usize) -> usize {
        y * self.width() + x
    }

    pub const fn xy(self, cell: usize) -> (usize, usize) {
        (cell % self.width(), cell / self.width())
    }

    /// The next cell in a direction, unless that is off the grid.
    pub fn step(self, cell: usize, direction: Direction) -> Option<usize> {
        // Directions come in no order that could be predicted, so nothing branches on them.
        let width = self.width();
        let x = (cell as u32 % u32::from(self.width)) as usize;
        let by_direction = [(width.wrapping_neg(), true), (width, true), (usize::MAX, x > 0), (1, x + 1 < width)];
        let (offset, stays_in_row) = by_direction[direction as usize];
        let next = cell.wrapping_add(offset);
        (stays_in_row & (next < self.cells())).then_some(next)
    }

    /// Each direction that stays on the grid, with the cell it leads to.
    pub fn neighbours(self, cell: usize) -> impl Iterator<Item = (Direction, usize)> {
        Direction::ALL.into_iter().filter_map(move |way| Some((way, self.step(cell, way)?)))
    }

    /// The way from one cell to another of its row or column.
    pub const fn direction(self, from: usize, to: usize) -> Direction {
        let horizontal = from / self.width() == to / self.width();
        Direction::from_bits(2 * horizontal as usize + (from < to) as usize)
    }

    /// The Manhattan distance between two cells.
    pub const fn distance(self, a: usize, b: usize) -> usize {
        let ((ax, ay), (bx, by)) = (self.xy(a), self.xy(b));
        ax.abs_diff(bx) + ay.abs_diff(by)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl FromStr for Shape {
    type Err = ShapeError;

    fn from_str(text: &str) -> Result<Self, ShapeError> {
        let (width, height) = text.split_once(['x', 'X', '×']).ok_or(ShapeError::Syntax)?;
        let side = |text: &str| text.trim().parse().map_err(|_| ShapeError::Syntax);
        Self::new(side(width)?, side(height)?)
    }
}
