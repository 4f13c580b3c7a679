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
        let (geometry, mut route, mut moves) = (zones.geometry, Vec::with_capacity(64), Vec::with_capacity(32));
        loop {
            // Moves towards a tile's home are the likeliest, and horizontal ones are cached.
            moves.clear();
            moves.extend(geometry.block(self.map, self.blank).moves(geometry).map(|(from, to)| {
                let home = usize::from(self.homes[usize::from(self.order[place(self.map, from)])]);
                (2 * u8::from(!geometry.is_towards(from, to, home)) + u8::from(from.abs_diff(to) > 1), from, to)
            }));
            let mut tries = (0..4).flat_map(|turn| moves.iter().filter(move |&&(kind, ..)| kind == turn));
            let Some(&(_, from, to)) = tries.find(|&&(_, from, to)| downhill(self.tile_move(from, to))) else { break };
            self.take(self.tile_move(from, to));
            route.push(from);
            assert!(route.len() < 1000, "the table has a cycle");
        }
        let home = self.map == *tiles && geometry.block(self.map, self.blank).zone >> space.home & 1 == 1;
        assert!(home && self.rank == 0, "the table does not lead home");
        route
    }

    fn places(&self, from: usize, to: usize) -> (usize, usize) {
        (place(self.map, from), place(self.map ^ 1 << from, to))
    }

    fn tile_move(&self, from: usize, to: usize) -> TileMove {
        let (before, after) = self.places(from, to);
        TileMove { from, to, map: self.map, rank: self.rank, shift: order::shift(&self.order, before, after) }
    }

    fn take(&mut self, TileMove { from, to, map, rank, shift }: TileMove) {
        let (before, after) = self.places(from, to);
        if before != after {
            let tile = self.order.remove(before);
            self.order.insert(after, tile);
        }
        (self.map, self.rank, self.blank) = (map ^ (1 << from | 1 << to), rank.wrapping_add_signed(shift), from);
    }
}
