//! Reads a solution off a table that has the exact distance of every board of a goal with groups.

use std::iter;

use crate::{
    puzzle::{Direction, Moves, Position, Shape},
    tables::grouped::{GroupedSet, MAX_CELLS, Place, Table},
};

/// A board, and where it lies in the table.
struct Walk<'a> {
    table: &'a Table,
    shape: Shape,
    /// The class of the tile in each cell. That of the blank's cell means nothing.
    classes: [u8; MAX_CELLS],
    blank: usize,
    place: Place,
}

/// An optimal solution, unless the set is not exact or the position is too far for its entries.
pub fn read_off(position: &Position, set: &GroupedSet) -> Option<Moves> {
    let table = set.exact_table()?;
    let goal = &set.recipe.goal;
    let mut classes = [0; MAX_CELLS];
    for (class, &home) in iter::zip(&mut classes, position.tiles()) {
        *class = table.index.classes[goal.groups.of(home.into())];
    }
    let blank = position.blank();
    let place = table.index.place(|cell| classes[cell], blank);
    let mut walk = Walk { table, shape: position.shape(), classes, blank, place };
    let longest_run = goal.metric.longest_run();
    let mut moves = Moves::default();
    for distance in (0..walk.distance()).rev() {
        let back = moves.last().map(Direction::opposite);
        let mut directions = Direction::ALL.into_iter().filter(|&direction| Some(direction) != back);
        let (direction, tiles) = directions.find_map(|way| Some((way, walk.run_to(distance, way, longest_run)?)))?;
        (0..tiles).for_each(|_| moves.push(direction));
    }
    Some(moves)
}

impl Walk<'_> {
    #[inline(always)]
    fn distance(&self) -> u32 {
        self.table.distance(self.table.index.entry(self.place, self.blank))
    }

    /// Makes the shortest run in a direction that ends at a distance, if there is one, and returns its tiles.
    #[inline(always)]
    fn run_to(&mut self, distance: u32, direction: Direction, longest: usize) -> Option<usize> {
        let start = (self.place, self.blank);
        let mut tiles = 0;
        while let Some(next) = self.shape.step(self.blank, direction).filter(|_| tiles < longest) {
            self.place =
                self.table.index.after(self.place, |cell| self.classes[cell % MAX_CELLS], self.blank, direction);
            self.move_blank(next);
            tiles += 1;
            if self.distance() == distance {
                return Some(tiles);
            }
        }
        while self.blank != start.1 {
            self.move_blank(self.shape.step(self.blank, direction.opposite())?);
        }
        self.place = start.0;
        None
    }

    #[inline(always)]
    fn move_blank(&mut self, to: usize) {
        self.classes[self.blank % MAX_CELLS] = self.classes[to % MAX_CELLS];
        self.blank = to;
    }
}
