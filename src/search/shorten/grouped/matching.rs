//! Gives each tile a cell of its group, by exchanges that lower the sum of the squares of their
//! distances. Ways that cross then cost more than ways that do not, as they do in moves.

use crate::{
    puzzle::{Position, scramble::Random},
    search::constructive::Point,
};

/// The exchanges that one step tries.
const STEP_TRIES: usize = 10_000;

pub struct Matching {
    start: Position,
    random: Random,
    /// The homes of each group's tiles.
    members: Vec<Vec<usize>>,
    /// By home, the cell of the tile that is bound for it.
    cells: Vec<usize>,
    points: Vec<Point>,
    /// The homes that share their group.
    movable: Vec<usize>,
    tries_left: usize,
    /// Whether the number of exchanges is odd, which makes the position unsolvable.
    is_odd: bool,
    /// Of the latest tries that lowered nothing, the least rise and its two homes.
    cheapest: Option<(i32, [usize; 2])>,
}

impl Matching {
    pub fn new(start: Position, tries_per_tile: usize, random: Random) -> Self {
        let mut members = start.groups().expect("the position has groups").members();
        let shape = start.shape();
        members.iter_mut().for_each(|homes| homes.retain(|&home| home != start.space().home));
        let movable: Vec<_> = members.iter().filter(|homes| homes.len() > 1).flatten().copied().collect();
        let mut cells = vec![0; shape.cells()];
        start.tiles().iter().enumerate().for_each(|(cell, &home)| cells[usize::from(home)] = cell);
        let points = (0..shape.cells()).map(|cell| Point::of(shape, cell)).collect();
        let tries_left = tries_per_tile * movable.len();
        Self { start, random, members, cells, points, movable, tries_left, is_odd: false, cheapest: None }
    }

    /// Ends with a position that has no groups, and is solvable.
    pub fn step(&mut self) -> Option<Position> {
        let groups = self.start.groups().expect("the position has groups");
        for _ in 0..STEP_TRIES {
            // An odd number of exchanges needs one more, so the tries go on until there is one to make.
            if self.tries_left == 0 && (!self.is_odd || self.cheapest.is_some()) {
                if self.is_odd
                    && let Some((_, [a, b])) = self.cheapest
                {
                    self.cells.swap(a, b);
                }
                return Some(self.start.renamed(&self.cells));
            }
            self.tries_left = self.tries_left.saturating_sub(1);
            let a = self.movable[self.tries_left % self.movable.len()];
            let others = &self.members[groups.of(a)];
            let b = others[self.random.below(others.len())];
            let [homes, tiles] = [[a, b], [self.cells[a], self.cells[b]]].map(|[a, b]| self.points[a] - self.points[b]);
            // Half of what the exchange adds to the sum of squares.
            let rise = homes.x * tiles.x + homes.y * tiles.y;
            if rise < 0 {
                self.cells.swap(a, b);
                self.is_odd = !self.is_odd;
                self.cheapest = None;
            } else if a != b && self.cheapest.is_none_or(|(least, _)| rise < least) {
                self.cheapest = Some((rise, [a, b]));
            }
        }
        None
    }
}
