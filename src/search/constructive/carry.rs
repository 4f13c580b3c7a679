//! Bringing one tile to its place in a line without disturbing those before it.
//!
//! Everything here is in the line's frame, where it is the top row and fills from the left. The
//! blank walks up to the tile, and from then on keeps to the ring of eight cells around it: it goes
//! round to the side where the tile should go next, and the two change places. The region is at
//! least two wide and three deep, so walls and filled places never cut that ring in two, except at
//! the last place of the line, which has a fixed sequence of its own.

use super::{Line, Point, Workspace};
use crate::puzzle::Direction::{self, Down, Left, Right, Up};

const RING_CELLS: usize = 8;
/// The cells around a tile, clockwise from the one above it.
const RING: [Point; RING_CELLS] = [
    Point::new(0, -1),
    Point::new(1, -1),
    Point::new(1, 0),
    Point::new(1, 1),
    Point::new(0, 1),
    Point::new(-1, 1),
    Point::new(-1, 0),
    Point::new(-1, -1),
];
/// The move from each cell of the ring to the next.
const CLOCKWISE: [Direction; RING_CELLS] = [Right, Down, Down, Left, Left, Up, Up, Right];

/// With the last tile just below its place and the blank to its left, these put it in. They borrow
/// the two tiles before it and put them back.
const LAST_TILE: [Direction; 9] = [Left, Up, Right, Right, Down, Left, Up, Left, Down];
/// The same for a line of two, which has to find its room further down.
const LAST_OF_TWO: [Direction; 16] =
    [Up, Right, Down, Down, Left, Up, Up, Right, Down, Left, Down, Right, Up, Up, Left, Down];

pub struct Carrier<'a> {
    workspace: &'a mut Workspace,
    line: Line,
    /// The place to fill. Those before it must not be entered.
    place: i32,
    blank: Point,
    tile: Point,
}

/// A walk of the blank around the tile.
#[derive(Clone, Copy)]
struct Detour {
    start: usize,
    length: usize,
    clockwise: bool,
}

impl Detour {
    /// Each move, with the cell of the ring that it leads to.
    fn moves(self) -> impl Iterator<Item = (Direction, Point)> {
        (1..=self.length).map(move |count| {
            let index =
                (if self.clockwise { self.start + count } else { self.start + RING_CELLS - count }) % RING_CELLS;
            let direction = if self.clockwise {
                CLOCKWISE[(index + RING_CELLS - 1) % RING_CELLS]
            } else {
                CLOCKWISE[index].opposite()
            };
            (direction, RING[index])
        })
    }
}

impl<'a> Carrier<'a> {
    pub fn new(workspace: &'a mut Workspace, line: Line, place: usize) -> Self {
        let blank = line.locate(workspace.blank());
        let tile = line.locate(workspace.cell_of(line.cell(place)));
        Self { workspace, line, place: place as i32, blank, tile }
    }

    /// Fills the place, which must be the first of its line that lacks its tile.
    pub fn fill(mut self) {
        let target = Point::new(self.place, 0);
        if self.place < self.line.length - 1 {
            return self.carry_to(target);
        }
        if self.blank == target {
            self.slide(Down);
        }
        if self.tile != target {
            self.carry_to(Point::new(self.place, 1));
            self.walk(self.detour_to(Left).expect("the cell beside the tile is open"));
            let sequence: &[_] = if self.line.length == 2 { &LAST_OF_TWO } else { &LAST_TILE };
            sequence.iter().for_each(|&direction| self.slide(direction));
        }
    }

    /// Takes the nearer of the useful sides each time, which makes a staircase where one is
    /// possible: three moves a cell, against five in a straight line.
    fn carry_to(&mut self, target: Point) {
        self.approach();
        while self.tile != target {
            let across = (self.tile.x != target.x).then_some(if self.tile.x < target.x { Right } else { Left });
            let upward = (self.tile.y > target.y).then_some(Up);
            let ways = [across, upward].into_iter().flatten().filter_map(|way| Some((way, self.detour_to(way)?)));
            let (way, detour) = ways.min_by_key(|(_, detour)| detour.length).expect("a useful side is open");
            self.walk(detour);
            self.slide(way.opposite());
        }
    }

    /// Brings the blank onto the ring.
    fn approach(&mut self) {
        loop {
            let gap = self.tile - self.blank;
            let direction = match (gap.x, gap.y) {
                (-1..=1, -1..=1) => return,
                (2.., _) => Right,
                (..=-2, _) => Left,
                (_, 2..) => Down,
                _ => Up,
            };
            self.slide(if self.is_open(self.blank + Point::unit(direction)) { direction } else { Down });
        }
    }

    /// The shortest open walk to one side of the tile.
    fn detour_to(&self, side: Direction) -> Option<Detour> {
        let index = |offset| RING.iter().position(|&cell| cell == offset).expect("the cell is on the ring");
        let start = index(self.blank - self.tile);
        let ahead = (index(Point::unit(side)) + RING_CELLS - start) % RING_CELLS;
        let mut detours =
            [(ahead, true), (RING_CELLS - ahead, false)].map(|(length, clockwise)| Detour { start, length, clockwise });
        if ahead > RING_CELLS / 2 {
            detours.reverse();
        }
        detours.into_iter().find(|detour| detour.moves().all(|(_, offset)| self.is_open(self.tile + offset)))
    }

    fn is_open(&self, Point { x, y }: Point) -> bool {
        (0..self.line.length).contains(&x) && (0..self.line.depth).contains(&y) && (y > 0 || x >= self.place)
    }

    fn walk(&mut self, detour: Detour) {
        detour.moves().for_each(|(direction, _)| self.slide(direction));
    }

    fn slide(&mut self, direction: Direction) {
        let next = self.blank + Point::unit(direction);
        if next == self.tile {
            self.tile = self.blank;
        }
        self.blank = next;
        self.workspace.slide(self.line.on_board(direction));
    }
}
