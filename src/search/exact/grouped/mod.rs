//! The heuristics of the [`Backtracking`] search for goals with groups.

mod downhill;
mod lookup;
mod spans;
#[cfg(test)]
mod tests;
mod visited;

use std::sync::Arc;

pub use downhill::read_off;
use lookup::TableBound;
use spans::Spans;

use super::{
    backtracking::Backtracking,
    heuristic::{Grid, Heuristic},
    iteration::{Iteration, Wanted},
};
use crate::{
    puzzle::{Groups, Metric, Position, matching},
    tables::grouped::GroupedSet,
};

/// The comparisons that a lower bound may spend on a matching, which take a few milliseconds.
const MATCHING_BUDGET: usize = 1 << 20;

pub fn with_tables(position: &Position, set: Arc<GroupedSet>, wanted: Wanted) -> Box<dyn Iteration> {
    let metric = set.recipe.goal.metric;
    Backtracking::boxed(position, |grid| TableBound::new(position, Spans::new(position, metric, grid), set, wanted))
}

pub fn without_tables(position: &Position, metric: Metric) -> Box<dyn Iteration> {
    Backtracking::boxed(position, |grid| Spans::new(position, metric, grid))
}

/// A lower bound that needs no tables.
pub fn lower_bound(position: &Position, groups: &Groups, metric: Metric) -> u32 {
    let spans = Spans::new(position, metric, &Grid::new(position));
    let tiles = position.tiles().iter().enumerate();
    let tiles = tiles.map(|(cell, &home)| (cell != position.blank()).then(|| groups.of(home.into())));
    let sum = (metric == Metric::SingleTile).then(|| matching::least_distance(groups, tiles, MATCHING_BUDGET));
    spans.at_root(spans.remaining(None).max(sum.flatten().unwrap_or(0) as u32))
}
