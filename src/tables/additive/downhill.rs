//! Looks up positions that have no parent, one at a time or many together.

use itertools::Itertools;

use super::{
    table::{Entry, Placement, PlacementDelta, Table},
    walk::{TileMove, Walk},
};
use crate::platform::memory::prefetch;

/// Looks up a position, given the tile in each cell. Returns its placement and, for each move of a shortest way home,
/// the cell that the tile leaves.
pub fn walk_home(table: &Table, tiles: &[u8], blank: usize) -> (Placement, Vec<usize>) {
    DownhillWalk::new(table, tiles, blank).finish()
}

/// A walk that takes only the moves that a table says lead towards home.
pub struct DownhillWalk<'a> {
    table: &'a Table,
    walk: Walk<'a>,
    start: Placement,
    here: Placement,
}

impl<'a> DownhillWalk<'a> {
    /// Takes the tile in each cell.
    pub fn new(table: &'a Table, tiles: &[u8], blank: usize) -> Self {
        let walk = Walk::new(&table.pattern, &table.entries, tiles, blank);
        // The distance's bit 0 is the map's parity, and bit 1 is the entry.
        let odd = table.pattern.parity(walk.map) as u64;
        let mut start =
            Placement(odd << Placement::DISTANCE | u64::from(walk.map) << Placement::MAP | u64::from(walk.rank));
        start.settle(table.entry(start, table.zones(start).block(blank)));
        Self { table, walk, start, here: start }
    }

    /// Returns the first placement and, for each move of a shortest way home, the cell that the tile leaves.
    pub fn finish(mut self) -> (Placement, Vec<usize>) {
        while let Some(tried) = self.walk.next_move() {
            self.judge(tried, self.entry(tried));
        }
        (self.start, self.walk.route)
    }

    #[inline(always)]
    fn after(&self, tried: TileMove) -> Placement {
        self.here.moved(PlacementDelta::new(tried.from, tried.to), tried.shift)
    }

    #[inline(always)]
    fn entry(&self, tried: TileMove) -> Entry<'a> {
        let next = self.after(tried);
        self.table.entry(next, self.table.zones(next).block(tried.from))
    }

    /// Makes a move if its entry says that it is downhill.
    #[inline(always)]
    fn judge(&mut self, tried: TileMove, entry: Entry<'_>) {
        let mut next = self.after(tried);
        if next.settle(entry) {
            self.here = next;
            self.walk.take(tried);
        }
    }
}

/// Takes all walks to their ends. Each tries one move in turn, so that their cache misses overlap.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
pub fn advance_together(walks: &mut [DownhillWalk<'_>]) {
    let mut going = walks.iter_mut().collect_vec();
    let mut tries = Vec::with_capacity(going.len());
    let mut entries = Vec::with_capacity(going.len());
    while !going.is_empty() {
        for downhill in going.drain(..) {
            let Some(tried) = downhill.walk.next_move() else { continue };
            prefetch(downhill.table.zones(downhill.after(tried)));
            tries.push((downhill, tried));
        }
        for (downhill, tried) in &tries {
            let entry = downhill.entry(*tried);
            prefetch(entry.byte);
            entries.push(entry);
        }
        for ((downhill, tried), entry) in tries.drain(..).zip(entries.drain(..)) {
            downhill.judge(tried, entry);
            going.push(downhill);
        }
    }
}
