//! Finds a distance in a table that holds only differences, by walking downhill to the goal.

use super::{MAX_PATTERN, Pattern, order};
use crate::tables::geometry::{cells, place};

/// A pattern's tiles, on their way home.
pub struct Walk<'a> {
    pattern: &'a Pattern,
    /// The homes of the tiles, by their numbers.
    homes: [u8; MAX_PATTERN],
    /// The numbers of the tiles, in reading order.
    order: Vec<u8>,
    pub rank: u32,
    pub map: u32,
    blank: usize,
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
    pub fn new(pattern: &'a Pattern, tiles: &[u8], blank: usize) -> Self {
        let (mut homes, mut order, mut map) = ([0; _], Vec::with_capacity(MAX_PATTERN), 0);
        cells(pattern.tiles).zip(&mut homes).for_each(|(cell, home)| *home = cell as u8);
        for (cell, &tile) in tiles.iter().enumerate().filter(|&(_, &tile)| pattern.tiles >> tile & 1 == 1) {
            order.push(place(pattern.tiles, tile.into()) as u8);
            map |= 1 << cell;
        }
        Self { pattern, homes, rank: order::rank(&order), order, map, blank }
    }

    /// Makes moves that are `downhill` until there is none. Returns the cell that each leaves.
    pub fn finish(mut self, mut downhill: impl FnMut(TileMove) -> bool) -> Vec<usize> {
        let Pattern { space, tiles, zones, .. } = self.pattern;
        let mut route = Vec::with_capacity(64);
        while let Some(made) = self.find(&mut downhill) {
            self.take(made);
            route.push(made.from);
            assert!(route.len() < 1000, "the table has a cycle");
        }
        let home = self.map == *tiles && zones.geometry.block(self.map, self.blank).zone >> space.home & 1 == 1;
        assert!(home && self.rank == 0, "the table does not lead home");
        route
    }

    /// The first move that is downhill. Those towards a tile's home are the likeliest, and the entries
    /// of horizontal ones are cached, so they are tried in that order.
    fn find(&self, downhill: &mut impl FnMut(TileMove) -> bool) -> Option<TileMove> {
        let geometry = self.pattern.zones.geometry;
        let mut untried = geometry.block(self.map, self.blank).movable(geometry);
        for only_towards in [true, false] {
            for (movable, step) in &mut untried {
                for from in cells(*movable) {
                    let to = from.wrapping_add_signed(*step);
                    if only_towards && !self.is_towards_home(from, to) {
                        continue;
                    }
                    *movable ^= 1 << from;
                    let tried = self.tile_move(from, to);
                    if downhill(tried) {
                        return Some(tried);
                    }
                }
            }
        }
        None
    }

    fn is_towards_home(&self, from: usize, to: usize) -> bool {
        let home = usize::from(self.homes[usize::from(self.order[place(self.map, from)])]);
        let lines = &self.pattern.zones.coordinates[usize::from(from.abs_diff(to) > 1)];
        lines[home].cmp(&lines[from]) == to.cmp(&from)
    }

    fn tile_move(&self, from: usize, to: usize) -> TileMove {
        let shift = if from.abs_diff(to) == 1 {
            0
        } else {
            order::shift(&self.order, place(self.map, from), place(self.map ^ 1 << from, to))
        };
        TileMove { from, to, map: self.map, rank: self.rank, shift }
    }

    fn take(&mut self, TileMove { from, to, map, rank, shift }: TileMove) {
        // The tile changes places with each that it passes.
        if shift != 0 {
            let (before, after) = (place(map, from), place(map ^ 1 << from, to));
            (before..after).for_each(|at| self.order.swap(at, at + 1));
            (after..before).rev().for_each(|at| self.order.swap(at, at + 1));
        }
        (self.map, self.rank, self.blank) = (map ^ (1 << from | 1 << to), rank.wrapping_add_signed(shift), from);
    }
}
