//! The heuristics of the [`Plain`] search for goals with groups.

mod lookup;
mod spans;
#[cfg(test)]
mod tests;
mod visited;

use std::sync::Arc;

use lookup::TableBound;
use spans::Spans;

use super::{
    Iteration, Outcome, Wanted,
    estimate::{Estimate, Grid},
    plain::Plain,
};
use crate::{
    puzzle::{Groups, Metric, Moves, Position, matching},
    tables::{Tables, grouped::GroupTables},
};

/// The comparisons that a lower bound may spend on a matching, which take a few milliseconds.
const MATCHING_BUDGET: usize = 1 << 20;

/// A search of a position with groups, with the tables of its goal and metric if there are any.
pub fn iteration(position: &Position, metric: Metric, tables: Tables, wanted: Wanted) -> Box<dyn Iteration> {
    let spans = |grid: &Grid| Spans::new(position, metric, grid);
    match tables {
        Tables::Grouped(tables) => {
            Plain::boxed(position, |grid| TableBound::new(position, spans(grid), tables, wanted))
        }
        Tables::None | Tables::Plain(_) => Plain::boxed(position, spans),
    }
}

/// A lower bound that needs no tables.
pub fn lower_bound(position: &Position, groups: &Groups, metric: Metric) -> u32 {
    let spans = Spans::new(position, metric, &Grid::new(position));
    let tiles = position.tiles().iter().enumerate();
    let tiles = tiles.map(|(cell, &home)| (cell != position.blank()).then(|| groups.of(home.into())));
    let sum = (metric == Metric::SingleTile).then(|| matching::least_distance(groups, tiles, MATCHING_BUDGET));
    spans.at_root(spans.remaining(None).max(sum.flatten().unwrap_or(0) as u32))
}

/// An optimal solution of an unsolved position, if a table has its exact distance.
pub fn read_off(position: &Position, tables: Arc<GroupTables>) -> Option<Moves> {
    let metric = tables.recipe.is_exact().then_some(tables.recipe.subject.metric)?;
    let mut search = iteration(position, metric, Tables::Grouped(tables), Wanted::One);
    search.restart(search.estimate());
    match search.step(&mut 0) {
        Outcome::Found(moves) => Some(moves),
        Outcome::Paused | Outcome::Exhausted => None,
    }
}
