//! Exact search: the iterations of IDA*, each resumable and divisible.
//!
//! An [`Iteration`] explores every path that its heuristic allows within one bound. Whoever drives
//! it starts from a proven lower bound and raises that each time an iteration ends with nothing
//! found, so the first solution is optimal.
//!
//! With tables, searches run in batches (`batched`), and `additive`, `signposts` or `merged` expands
//! the nodes. Without, `backtracking` searches any shape with a `heuristic` that needs none. It also
//! searches every goal with groups, with a heuristic from `grouped`. With tables that make many
//! partitions, `dynamic` chooses among them as it goes, and searches from both ends. `guard` keeps any of them from
//! believing a table whose file has changed.
//!
//! For long proofs, [`prefixes`] divides an iteration among machines, `sampling` forecasts its size, and
//! [`Potential`] looks for a solution that would spare it.

mod additive;
mod backtracking;
mod batched;
mod children;
mod dynamic;
mod grouped;
mod guard;
mod heuristic;
mod iteration;
mod merged;
mod path_tree;
pub mod prefixes;
#[cfg(test)]
mod published;
mod sampling;
mod signposts;
mod stack;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use backtracking::Backtracking;
pub use dynamic::Potential;
use heuristic::{Conflicts, Crossings, Grid, Heuristic};
pub use iteration::{Iteration, StepResult, Wanted};
pub use sampling::Sampling;

use crate::{
    puzzle::{Metric, Moves, Position},
    tables::{Automaton, TableSet, Tables},
};

/// A lower bound on a position's distance that needs no tables and no search.
pub fn lower_bound(position: &Position, metric: Metric) -> u32 {
    match (position.groups(), metric) {
        (Some(groups), _) => grouped::lower_bound(position, groups, metric),
        (None, Metric::SingleTile) => Conflicts::new(&Grid::new(position)).remaining(None),
        (None, Metric::MultiTile) => Crossings::new(&Grid::new(position)).remaining(None),
    }
}

/// An optimal solution of an unsolved position, if one of its tables has the exact distance.
pub fn read_off(position: &Position, tables: Tables) -> Option<Moves> {
    match &tables? {
        tables @ TableSet::Additive(set) if set.tables.len() == 1 => {
            guard::checked(tables, || additive::read_off(position, &set.tables[0]))
        }
        TableSet::Grouped(set) => grouped::read_off(position, set),
        _ => None,
    }
}

/// A search of a solvable position, with the tables of its goal and metric.
///
/// If those are read from a file that changes, the search stalls: it reports nothing more, and has to be replaced.
pub fn iteration(position: &Position, metric: Metric, tables: Tables, wanted: Wanted) -> Box<dyn Iteration> {
    let Some(tables) = tables else { return without_tables(position, metric) };
    guard::iteration(&tables, || {
        with_tables(position, &tables, wanted).unwrap_or_else(|| without_tables(position, metric))
    })
}

/// `None` if the tables have no partition for the position, or there is no memory for an automaton.
fn with_tables(position: &Position, tables: &TableSet, wanted: Wanted) -> Option<Box<dyn Iteration>> {
    let automaton = |of_set: &Arc<Automaton>| match wanted {
        Wanted::One => Some(of_set.clone()),
        Wanted::All => Automaton::both_ways(position.shape(), Automaton::LOSSLESS).ok().map(Arc::new),
    };
    match tables {
        TableSet::Grouped(set) => Some(grouped::with_tables(position, set.clone(), wanted)),
        // The other kinds take every tile to be distinct, and would overestimate.
        _ if position.groups().is_some() => None,
        TableSet::Additive(set) => Some(additive::iteration(position, set.clone(), automaton(&set.automaton)?)),
        TableSet::Signposts(set) => Some(signposts::iteration(position, set.clone(), automaton(&set.automaton)?)),
        TableSet::Dynamic(set) => dynamic::iteration(position, set.clone(), automaton(&set.automaton)?),
        TableSet::Merged(set) => Some(merged::iteration(position, set.clone())),
    }
}

fn without_tables(position: &Position, metric: Metric) -> Box<dyn Iteration> {
    match (position.groups(), metric) {
        (Some(_), _) => grouped::without_tables(position, metric),
        (None, Metric::SingleTile) => Backtracking::boxed(position, Conflicts::new),
        (None, Metric::MultiTile) => Backtracking::boxed(position, Crossings::new),
    }
}
