//! Finds a distance in a table that holds only differences, by walking downhill to the goal.

use super::{
    order::{self, MAX_PATTERN},
    pattern::Pattern,
};
use crate::{
    platform::memory::Pages,
    tables::geometry::{cells, place},
};

/// Some moves: a word for each direction, the horizontal ones first, and in it a bit for the cell that the tile leaves.
type MoveSet = u128;
const IN_EACH_WORD: MoveSet = MoveSet::MAX / u32::MAX as MoveSet;

/// More moves than any pattern needs. A longer walk shows that the table is corrupt.
const MAX_ROUTE: usize = 1000;
/// Enough for nearly every walk.
const USUAL_ROUTE: usize = 64;

/// A pattern's tiles, on their way home.
pub struct Walk<'a> {
    pattern: &'a Pattern,
    /// The table that its moves are judged by.
    entries: &'a Pages,
    /// The homes of the tiles, by their numbers.
    homes: [u8; MAX_PATTERN],
    /// The numbers of the tiles, in reading order.
    order: [u8; MAX_PATTERN],
    pub rank: u32,
    pub map: u32,
    /// By direction: what it adds to a cell.
    steps: [isize; 4],
    towards_home: MoveSet,
    untried: MoveSet,
    is_home: bool,
    /// The cell that each move so far has left.
    pub route: Vec<usize>,
}

/// A move of one of the pattern's tiles, into the blank's zone.
#[derive(Clone, Copy)]
pub struct TileMove {
    pub from: usize,
    pub to: usize,
    /// The map and rank before it, and the change in rank.
    pub map: u32,
    pub rank: u32,
    pub shift: i32,
}

impl<'a> Walk<'a> {
    /// Takes the tile in each cell.
    pub fn new(pattern: &'a Pattern, entries: &'a Pages, tiles: &[u8], blank: usize) -> Self {
        let mut homes = [0; _];
        let mut order = [0; _];
        cells(pattern.tiles).zip(&mut homes).for_each(|(cell, home)| *home = cell as u8);
        let map = tiles.iter().enumerate().map(|(cell, tile)| (pattern.tiles >> tile & 1) << cell).sum();
        for (cell, number) in cells(map).zip(&mut order) {
            *number = place(pattern.tiles, tiles[cell].into()) as u8;
        }
        let rank = order::rank(&order[..pattern.len()]);
        let route = Vec::with_capacity(USUAL_ROUTE);
        let mut walk = Self {
            pattern,
            entries,
            homes,
            order,
            rank,
            map,
            steps: [0; _],
            towards_home: 0,
            untried: 0,
            is_home: false,
            route,
        };
        cells(map).for_each(|cell| walk.note_ways_home(cell));
        walk.look_around(blank);
        walk
    }

    /// Makes moves that are `downhill` until the tiles are home. Returns the cell that each leaves.
    pub fn finish(mut self, mut downhill: impl FnMut(TileMove) -> bool) -> Vec<usize> {
        while let Some(tried) = self.next_move() {
            if downhill(tried) {
                self.take(tried);
            }
        }
        self.route
    }

    /// The next move to try, unless the tiles are home. Those towards a tile's home are the likeliest to be downhill, and
    /// the entries of horizontal ones are cached, so they come in that order.
    #[inline(always)]
    pub fn next_move(&mut self) -> Option<TileMove> {
        if self.is_home {
            return None;
        }
        if self.untried == 0 || self.route.len() >= MAX_ROUTE {
            self.entries.panic_as_corrupt("the table does not lead home");
        }
        let likely = self.untried & self.towards_home;
        let bit = if likely != 0 { likely } else { self.untried }.trailing_zeros();
        self.untried ^= 1 << bit;
        let way = (bit / u32::BITS) as usize;
        let from = (bit % u32::BITS) as usize;
        let to = from.wrapping_add_signed(self.steps[way]);
        let shift =
            if way < 2 { 0 } else { order::shift(&self.order, place(self.map, from), place(self.map ^ 1 << from, to)) };
        Some(TileMove { from, to, map: self.map, rank: self.rank, shift })
    }

    /// Makes the move that was tried last.
    #[inline(always)]
    pub fn take(&mut self, TileMove { from, to, map, rank, shift }: TileMove) {
        // The tile changes places with each that it passes.
        if shift != 0 {
            let before = place(map, from);
            let after = place(map ^ 1 << from, to);
            (before..after).for_each(|at| self.order.swap(at, at + 1));
            (after..before).rev().for_each(|at| self.order.swap(at, at + 1));
        }
        self.map = map ^ (1 << from | 1 << to);
        self.rank = rank.wrapping_add_signed(shift);
        self.note_ways_home(to);
        self.look_around(from);
        self.route.push(from);
    }

    /// Notes which moves take the tile in a cell towards its home.
    #[inline(always)]
    fn note_ways_home(&mut self, cell: usize) {
        let home = usize::from(self.homes[usize::from(self.order[place(self.map, cell)])]);
        let [columns, rows] = &self.pattern.zones.coordinates;
        let (x, y) = (columns[home].cmp(&columns[cell]), rows[home].cmp(&rows[cell]));
        let ways = move_set([x.is_lt(), x.is_gt(), y.is_lt(), y.is_gt()].map(|is_way| u32::from(is_way) << cell));
        self.towards_home = self.towards_home & !(IN_EACH_WORD << cell) | ways;
    }

    /// Finds the moves from here, with the blank in a cell.
    #[inline(always)]
    fn look_around(&mut self, blank: usize) {
        let Pattern { space, tiles, zones, .. } = self.pattern;
        let block = zones.geometry.block(self.map, blank);
        let movable = block.movable(zones.geometry);
        self.untried = move_set(movable.map(|(tiles, _)| tiles));
        self.steps = movable.map(|(_, step)| step);
        self.is_home = self.map == *tiles && self.rank == 0 && block.zone >> space.home & 1 == 1;
    }
}

#[inline(always)]
fn move_set(by_direction: [u32; 4]) -> MoveSet {
    by_direction.into_iter().rfold(0, |set, cells| set << u32::BITS | MoveSet::from(cells))
}
