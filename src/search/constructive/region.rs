//! Rectangles of cells, and their sides seen from a frame in which every side is the top row.

use std::ops::{Add, Sub};

use crate::puzzle::{Direction, Shape};

/// A cell, or the offset between two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

impl Point {
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    pub const fn of(shape: Shape, cell: usize) -> Self {
        let (x, y) = shape.xy(cell);
        Self::new(x as i32, y as i32)
    }

    pub const fn unit(direction: Direction) -> Self {
        const UNITS: [Point; 4] = [Point::new(0, -1), Point::new(0, 1), Point::new(-1, 0), Point::new(1, 0)];
        UNITS[direction as usize]
    }

    pub const fn distance(self, other: Self) -> i32 {
        (self.x - other.x).abs() + (self.y - other.y).abs()
    }

    /// The number of this cell on a board.
    pub const fn cell(self, shape: Shape) -> usize {
        shape.cell(self.x as usize, self.y as usize)
    }

    /// The way to `other`, if that is a neighbour.
    pub fn direction_to(self, other: Self) -> Option<Direction> {
        Direction::ALL.into_iter().find(|&direction| self + Self::unit(direction) == other)
    }

    const fn along(self, direction: Direction) -> i32 {
        self.x * Self::unit(direction).x + self.y * Self::unit(direction).y
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

/// A rectangle of cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The top left cell.
    pub corner: Point,
    pub width: i32,
    pub height: i32,
}

impl Region {
    pub const fn of(shape: Shape) -> Self {
        Self { corner: Point::new(0, 0), width: shape.width() as i32, height: shape.height() as i32 }
    }

    pub fn shape(self) -> Shape {
        Shape::of(self.width as usize, self.height as usize)
    }

    /// The cells, row by row.
    pub fn cells(self) -> impl Iterator<Item = Point> {
        (0..self.height).flat_map(move |y| (0..self.width).map(move |x| self.corner + Point::new(x, y)))
    }

    /// The side from which `inward` leads into the region, starting at its end nearer to `near`.
    pub(super) fn side(self, inward: Direction, near: Point) -> Line {
        let first = self.corner;
        let last = first + Point::new(self.width - 1, self.height - 1);
        let along = match inward.is_vertical() {
            true if near.x - first.x <= last.x - near.x => Direction::Right,
            true => Direction::Left,
            false if near.y - first.y <= last.y - near.y => Direction::Down,
            false => Direction::Up,
        };
        let (length, depth) = if inward.is_vertical() { (self.width, self.height) } else { (self.height, self.width) };
        let heads = |direction| along == direction || inward == direction;
        let x = if heads(Direction::Left) { last.x } else { first.x };
        let y = if heads(Direction::Up) { last.y } else { first.y };
        Line { origin: Point::new(x, y), along, inward, length, depth }
    }

    /// What is left without one of the sides.
    pub(super) fn without(self, side: Line) -> Self {
        let Point { x, y } = Point::unit(side.inward);
        let corner = self.corner + Point::new(x.max(0), y.max(0));
        Self { corner, width: self.width - x.abs(), height: self.height - y.abs() }
    }
}

/// A side of a region. In its frame it is the top row and is filled from the left: `x` counts
/// along the line and `y` into the region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    origin: Point,
    along: Direction,
    inward: Direction,
    pub length: i32,
    /// The region's extent away from the line, the line included.
    pub depth: i32,
}

impl Line {
    /// A cell of the board, as a point of the frame.
    pub fn locate(self, cell: Point) -> Point {
        let offset = cell - self.origin;
        Point::new(offset.along(self.along), offset.along(self.inward))
    }

    /// The cell of the board at a place along the line.
    pub fn cell(self, place: usize) -> Point {
        let unit = Point::unit(self.along);
        self.origin + Point::new(unit.x * place as i32, unit.y * place as i32)
    }

    pub(super) fn cells(self) -> impl Iterator<Item = Point> {
        (0..self.length as usize).map(move |place| self.cell(place))
    }

    /// A direction of the frame, as one of the board.
    pub(super) fn on_board(self, direction: Direction) -> Direction {
        [self.inward.opposite(), self.inward, self.along.opposite(), self.along][direction as usize]
    }
}
