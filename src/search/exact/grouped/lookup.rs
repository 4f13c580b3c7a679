//! The bound from a set of tables for groups.

use std::sync::Arc;

use super::{
    super::{
        heuristic::{Grid, Heuristic, Shift},
        iteration::Wanted,
    },
    spans::Spans,
    visited::Visited,
};
use crate::{
    puzzle::{Direction, Metric, Position},
    tables::grouped::{GroupedRecipe, GroupedSet, Index, MAX_CELLS, Place},
};

/// Where a board on the present path lies in each table, and the bound that they give.
#[derive(Clone, Copy, Default)]
struct Places {
    in_tables: [Place; GroupedRecipe::MAX_TABLES],
    whole: Place,
    distance: u32,
}

#[derive(Clone)]
pub struct TableBound {
    spans: Spans,
    set: Arc<GroupedSet>,
    /// The group of the tile in each cell. That of the blank's cell means nothing.
    groups: [u8; MAX_CELLS],
    blank: usize,
    /// From the root to the present board, and beyond that room for more.
    path: Vec<Places>,
    depth: usize,
    /// Whether boards that have been seen may be passed over, and those that have in this iteration.
    may_skip: bool,
    visited: Option<Arc<Visited>>,
}

impl TableBound {
    pub fn new(position: &Position, spans: Spans, set: Arc<GroupedSet>, wanted: Wanted) -> Self {
        let mut groups = [0; MAX_CELLS];
        let blank = position.blank();
        let mut root = Places::default();
        for (group, &home) in groups.iter_mut().zip(position.tiles()) {
            *group = set.recipe.goal.groups.of(home.into()) as u8;
        }
        let place = |index: &Index| index.place(|cell| index.classes[usize::from(groups[cell])], blank);
        root.in_tables.iter_mut().zip(&set.tables).for_each(|(slot, table)| *slot = place(&table.index));
        root.whole = set.whole.as_ref().map(place).unwrap_or_default();
        root.distance = distance(&set, &root, blank);
        let may_skip = wanted == Wanted::One && set.whole.is_some();
        Self { spans, set, groups, blank, path: vec![root], depth: 0, may_skip, visited: None }
    }

    #[inline(always)]
    fn move_blank(&mut self, grid: &Grid, shift: &Shift) {
        let to = grid.blank();
        self.groups[self.blank] = self.groups[to];
        self.blank = to;
        self.spans.update(grid, shift);
    }
}

#[inline(always)]
fn distance(set: &GroupedSet, places: &Places, blank: usize) -> u32 {
    let each = set.tables.iter().zip(places.in_tables);
    let each = each.map(|(table, place)| table.distance(table.index.entry(place, blank)));
    if set.recipe.is_additive { each.sum() } else { each.fold(0, u32::max) }
}

impl Heuristic for TableBound {
    fn metric(&self) -> Metric {
        self.spans.metric()
    }

    #[inline(always)]
    fn update(&mut self, grid: &Grid, shift: &Shift) {
        self.depth += 1;
        if self.depth == self.path.len() {
            self.path.push(Places::default());
        }
        let [parent, child] = &mut self.path[self.depth - 1..=self.depth] else { unreachable!() };
        let after = |index: &Index, place| {
            let class_at = |cell: usize| index.classes[usize::from(self.groups[cell % MAX_CELLS])];
            index.after(place, class_at, self.blank, shift.direction)
        };
        // All places come before any look-up, so that the cache misses overlap.
        for ((table, &from), to) in self.set.tables.iter().zip(&parent.in_tables).zip(&mut child.in_tables) {
            *to = after(&table.index, from);
        }
        if let (Some(index), Some(visited)) = (&self.set.whole, &self.visited) {
            child.whole = after(index, parent.whole);
            visited.prefetch(index.entry(child.whole, grid.blank()));
        }
        child.distance = distance(&self.set, child, grid.blank());
        self.move_blank(grid, shift);
    }

    #[inline(always)]
    fn undo(&mut self, grid: &Grid, shift: &Shift) {
        self.depth -= 1;
        self.move_blank(grid, shift);
    }

    #[inline(always)]
    fn remaining(&self, last: Option<Direction>) -> u32 {
        // A run that is under way may go on to a board that is one nearer.
        let is_in_run = last.is_some() && self.metric() == Metric::MultiTile;
        self.path[self.depth].distance.saturating_sub(is_in_run.into()).max(self.spans.remaining(last))
    }

    fn at_root(&self, bound: u32) -> u32 {
        self.spans.at_root(bound)
    }

    fn is_solved(&self) -> bool {
        self.spans.is_solved()
    }

    fn forget(&mut self, has_next: bool) {
        let last = self.visited.take();
        self.visited = (self.may_skip && has_next).then(|| Visited::after(last)).flatten().map(Arc::new);
    }

    #[inline(always)]
    fn is_repeat(&self, cost: u32) -> bool {
        let (Some(index), Some(visited)) = (&self.set.whole, &self.visited) else { return false };
        visited.is_repeat(index.entry(self.path[self.depth].whole, self.blank), cost)
    }
}
