//! Lower bounds that need no tables and hold on any shape.

use crate::puzzle::{Direction, Metric, Position, Shape};

/// A column and a row.
type Point = [u8; 2];

/// The axis of a direction, as an index of a [`Point`].
fn axis(direction: Direction) -> usize {
    usize::from(direction.is_vertical())
}

/// A position that can be moved quickly: the home of the tile in each cell.
#[derive(Clone)]
pub struct Grid {
    sides: Point,
    homes: Vec<Point>,
    blank: Point,
}

/// The home of the blank, which lies on no line.
const NOWHERE: Point = [u8::MAX; 2];

/// A tile's move along an axis.
pub struct Shift {
    axis: usize,
    pub home: Point,
    /// Where the blank has gone.
    pub direction: Direction,
    from: u8,
    to: u8,
}

impl Shift {
    /// The cells that the tile has left and come to, on the grid after the move.
    pub fn ends(&self, grid: &Grid) -> [Point; 2] {
        let mut to = grid.blank;
        to[self.axis] = self.to;
        [grid.blank, to]
    }

    /// The change in the tile's distance from home.
    fn gain(&self) -> i32 {
        i32::from(self.to.abs_diff(self.home[self.axis])) - i32::from(self.from.abs_diff(self.home[self.axis]))
    }
}

impl Grid {
    pub fn new(position: &Position) -> Self {
        let shape: Shape = position.shape();
        let point = |cell| <[usize; 2]>::from(shape.xy(cell)).map(|along| along as u8);
        let mut homes: Vec<_> = position.tiles().iter().map(|&home| point(home.into())).collect();
        homes[position.blank()] = NOWHERE;
        Self { sides: [shape.width() as u8, shape.height() as u8], homes, blank: point(position.blank()) }
    }

    pub fn sides(&self) -> Point {
        self.sides
    }

    pub fn cell(&self, [x, y]: Point) -> usize {
        usize::from(y) * usize::from(self.sides[0]) + usize::from(x)
    }

    pub fn blank(&self) -> usize {
        self.cell(self.blank)
    }

    /// Where each tile is, and its home.
    pub fn tiles(&self) -> impl Iterator<Item = (Point, Point)> {
        let rows = (0..).zip(self.homes.chunks(self.sides[0].into()));
        rows.flat_map(|(y, row)| (0..).zip(row).map(move |(x, &home)| ([x, y], home))).filter(|tile| tile.1 != NOWHERE)
    }

    /// The directions in which the blank can move, as a set of bits.
    pub fn open(&self) -> u8 {
        let [x, y] = self.blank;
        let [width, height] = self.sides;
        u8::from(y > 0) | u8::from(y + 1 < height) << 1 | u8::from(x > 0) << 2 | u8::from(x + 1 < width) << 3
    }

    pub fn slide(&mut self, direction: Direction) -> Shift {
        let axis = axis(direction);
        let before = self.blank;
        self.blank[axis] = if direction as u8 % 2 == 1 { before[axis] + 1 } else { before[axis] - 1 };
        let (from, to) = (self.cell(self.blank), self.cell(before));
        self.homes.swap(from, to);
        Shift { axis, home: self.homes[to], direction, from: self.blank[axis], to: before[axis] }
    }

    /// The sums of the tiles' distances from home along each axis.
    fn distances(&self) -> [u32; 2] {
        let add = |sums: [u32; 2], (at, home): (Point, Point)| {
            [0, 1].map(|axis| sums[axis] + u32::from(at[axis].abs_diff(home[axis])))
        };
        self.tiles().fold([0; 2], add)
    }

    /// How many tiles must leave their home column (axis 0) or row (axis 1) so that the rest are in
    /// order: those outside a longest rising subsequence.
    fn conflicts(&self, axis: usize, line: u8) -> u8 {
        let (first, stride) = if axis == 0 { (line.into(), self.sides[0].into()) } else { (self.cell([0, line]), 1) };
        let along = self.homes[first..].iter().step_by(stride).take(self.sides[1 - axis].into());
        // A bit for the least last value of a rising subsequence of each length.
        let mut tails = 0_u128;
        let mut conflicts = 0;
        for home in along.filter(|home| home[axis] == line) {
            let larger = tails & u128::MAX << home[1 - axis];
            conflicts += u8::from(larger != 0);
            tails ^= larger & larger.wrapping_neg() | 1 << home[1 - axis];
        }
        conflicts
    }
}

/// A heuristic that follows the moves on a [`Grid`].
pub trait Heuristic: Clone + Send + 'static {
    fn metric(&self) -> Metric;

    /// Takes note of a move that has just been made.
    fn update(&mut self, grid: &Grid, shift: &Shift);

    /// The same for a move that takes the last one back.
    #[inline(always)]
    fn undo(&mut self, grid: &Grid, shift: &Shift) {
        self.update(grid, shift);
    }

    /// A lower bound on the cost still to come after the move `last`. It is 0 at the goal.
    fn remaining(&self, last: Option<Direction>) -> u32;

    /// Raises a lower bound for the first board to a length that a solution can have.
    fn at_root(&self, bound: u32) -> u32 {
        bound
    }

    fn is_solved(&self) -> bool;

    /// Forgets the boards that have been seen, and says whether to remember those to come.
    fn forget(&mut self, _has_next: bool) {}

    /// Whether this board has been seen at no greater cost. If not, the caller must search it whole.
    #[inline(always)]
    fn is_repeat(&self, _cost: u32) -> bool {
        false
    }
}

/// The Manhattan distance, plus two for each tile that must step out of its line.
#[derive(Clone)]
pub struct Conflicts {
    total: u32,
    lines: [Vec<u8>; 2],
}

impl Conflicts {
    pub fn new(grid: &Grid) -> Self {
        let lines: [Vec<u8>; 2] =
            [0, 1].map(|axis| (0..grid.sides[axis]).map(|line| grid.conflicts(axis, line)).collect());
        let conflicts = lines.iter().flatten().map(|&count| 2 * u32::from(count));
        Self { total: grid.distances().into_iter().chain(conflicts).sum(), lines }
    }
}

impl Heuristic for Conflicts {
    fn metric(&self) -> Metric {
        Metric::SingleTile
    }

    fn update(&mut self, grid: &Grid, shift: &Shift) {
        let line = shift.home[shift.axis];
        let mut change = shift.gain();
        if line == shift.from || line == shift.to {
            let now = grid.conflicts(shift.axis, line);
            change += 2
                * (i32::from(now) - i32::from(std::mem::replace(&mut self.lines[shift.axis][usize::from(line)], now)));
        }
        self.total = self.total.wrapping_add_signed(change);
    }

    fn remaining(&self, _: Option<Direction>) -> u32 {
        self.total
    }

    fn is_solved(&self) -> bool {
        self.total == 0
    }
}

/// The fewest slides after the move `last`, if each axis needs so many. Slides alternate between the axes.
pub fn alternating_slides(needed: [u32; 2], last: Option<Direction>) -> u32 {
    let starting_along = |axis: usize| (2 * needed[axis]).saturating_sub(1).max(2 * needed[1 - axis]);
    match last {
        // The slide under way has been paid for, and may go on.
        Some(direction) => starting_along(axis(direction)).saturating_sub(1),
        None => starting_along(0).min(starting_along(1)),
    }
}

/// For the multi-tile metric: a slide takes at most one tile across each border between two columns or two rows, and all
/// in one direction. So each direction needs as many slides as its busiest border has tiles that must cross it.
#[derive(Clone)]
pub struct Crossings {
    /// By axis: towards the lower coordinates, and towards the higher.
    borders: [[Borders; 2]; 2],
}

/// The tiles that must cross each border of an axis in one direction. Border `n` lies between the lines `n` and `n + 1`.
#[derive(Clone)]
struct Borders {
    tiles: Vec<u16>,
    most: u16,
}

impl Borders {
    /// Takes the lower and the higher line of each journey along a side. One whose ends are the other way round is left out.
    fn new(side: u8, journeys: impl Iterator<Item = (u8, u8)>) -> Self {
        let mut changes = vec![0; side.into()];
        for (lower, higher) in journeys.filter(|(lower, higher)| lower < higher) {
            changes[usize::from(lower)] += 1;
            changes[usize::from(higher)] -= 1;
        }
        let running_sum = |sum: &mut i32, change| {
            *sum += change;
            Some(*sum as u16)
        };
        let tiles: Vec<_> = changes.into_iter().scan(0, running_sum).collect();
        Self { most: tiles.iter().copied().fold(0, u16::max), tiles }
    }

    #[inline(always)]
    fn add(&mut self, border: usize) {
        self.tiles[border] += 1;
        self.most = self.most.max(self.tiles[border]);
    }

    #[inline(always)]
    fn remove(&mut self, border: usize) {
        self.tiles[border] -= 1;
        if self.tiles[border] + 1 == self.most && !self.tiles.contains(&self.most) {
            self.most -= 1;
        }
    }
}

impl Crossings {
    pub fn new(grid: &Grid) -> Self {
        let borders = [0, 1].map(|axis| {
            let falling = grid.tiles().map(|(at, home)| (home[axis], at[axis]));
            let rising = grid.tiles().map(|(at, home)| (at[axis], home[axis]));
            [Borders::new(grid.sides[axis], falling), Borders::new(grid.sides[axis], rising)]
        });
        Self { borders }
    }

    fn needed(&self) -> [u32; 2] {
        self.borders.each_ref().map(|[falling, rising]| u32::from(falling.most + rising.most))
    }
}

impl Heuristic for Crossings {
    fn metric(&self) -> Metric {
        Metric::MultiTile
    }

    #[inline(always)]
    fn update(&mut self, _: &Grid, shift: &Shift) {
        let border = shift.from.min(shift.to);
        let is_home_higher = shift.home[shift.axis] > border;
        let homeward = &mut self.borders[shift.axis][usize::from(is_home_higher)];
        if shift.gain() < 0 { homeward.remove(border.into()) } else { homeward.add(border.into()) }
    }

    #[inline(always)]
    fn remaining(&self, last: Option<Direction>) -> u32 {
        alternating_slides(self.needed(), last)
    }

    fn is_solved(&self) -> bool {
        self.needed() == [0, 0]
    }
}
