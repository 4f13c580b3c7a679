//! Exact search: the iterations of IDA*, each resumable and divisible.
//!
//! An [`Iteration`] explores every path that its heuristic allows within one bound. Whoever drives
//! it starts from a proven lower bound and raises that each time an iteration ends with nothing
//! found, so the first solution is optimal.
//!
//! With tables, searches run in batches (`batched`), and `additive`, `signposts` or `merged` expands
//! the nodes. Without, `plain` searches any shape with a heuristic from `estimate`. It also
//! searches every goal with groups, with a heuristic from `grouped`. With tables that make many
//! partitions, `dynamic` chooses among them as it goes, and searches from both ends.
//!
//! For long proofs, [`prefixes`] divides an iteration among machines, `sampling` forecasts its size, and
//! [`Potential`] looks for a solution that would spare it.

mod additive;
mod batched;
mod children;
mod dynamic;
mod estimate;
mod grouped;
mod merged;
mod path_tree;
mod plain;
pub mod prefixes;
mod sampling;
mod signposts;
mod stack;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use dynamic::Potential;
use estimate::{Conflicts, Estimate, Grid, Runs};
use plain::Plain;
pub use sampling::Sampling;

use crate::{
    puzzle::{Metric, Moves, Position},
    tables::{Automaton, Form, Tables},
};

/// Why [`Iteration::step`] returned.
#[derive(Debug)]
pub enum Outcome {
    /// There is more to explore.
    Paused,
    /// A solution of the bound's length, or [shorter](Iteration::finds_shorter). Further steps look for more.
    Found(Moves),
    /// Nothing is left.
    Exhausted,
}

/// One bound's search, or a part of it.
pub trait Iteration: Send {
    /// The heuristic's lower bound for the position.
    fn estimate(&self) -> u32;

    /// Starts afresh, on all paths of up to `bound` moves. The bound must be a true lower bound of
    /// at least 1 and at least the estimate, and of the position's [parity](Position::parity) if it has one.
    ///
    /// With [`Wanted::All`] it may also be above the distance. Every solution of that length is then found
    /// once, among shorter ones and ones that pass through the goal.
    fn restart(&mut self, bound: u32);

    /// Whether the bound may also be two above a true lower bound, since solutions of that length are found too.
    fn finds_shorter(&self) -> bool {
        false
    }

    /// The same as [`Self::restart`], on the paths that begin with one of some [`prefixes`]. The bound need be true only of those.
    fn restart_within(&mut self, bound: u32, prefixes: &[Moves]);

    /// Starts to estimate the nodes of the whole iteration with a bound, which is as for [`Self::restart`].
    fn sample(&self, bound: u32) -> Box<dyn Sampling>;

    /// Works for about a tenth of a millisecond, and adds the nodes it generates to `nodes`.
    fn step(&mut self, nodes: &mut u64) -> Outcome;

    /// Gives away part of what is left to explore, if there is enough.
    fn split(&mut self) -> Option<Box<dyn Iteration>>;
}

/// Which of the optimal solutions a search must be able to find.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    One,
    All,
}

/// A lower bound on a position's distance that needs no tables and no search.
pub fn lower_bound(position: &Position, metric: Metric) -> u32 {
    match (position.groups(), metric) {
        (Some(groups), _) => grouped::lower_bound(position, groups, metric),
        (None, Metric::SingleTile) => Conflicts::new(&Grid::new(position)).remaining(None),
        (None, Metric::MultiTile) => Runs::new(&Grid::new(position)).remaining(None),
    }
}

/// An optimal solution of an unsolved position, if one of its tables has the exact distance.
pub fn read_off(position: &Position, tables: Tables) -> Option<Moves> {
    match tables {
        Tables::None => None,
        Tables::Plain(tables) => additive::read_off(position, &tables),
        Tables::Grouped(tables) => grouped::read_off(position, tables),
    }
}

/// A search of a solvable position, with the tables of its goal and metric.
pub fn iteration(position: &Position, metric: Metric, tables: impl Into<Tables>, wanted: Wanted) -> Box<dyn Iteration> {
    match (tables.into(), metric) {
        (tables, _) if position.groups().is_some() => grouped::iteration(position, metric, tables, wanted),
        (Tables::Plain(tables), Metric::SingleTile) => {
            let automaton = match wanted {
                Wanted::One => tables.automaton.clone(),
                Wanted::All => Arc::new(Automaton::both_ways(position.shape(), Automaton::LOSSLESS)),
            };
            match tables.recipe.form {
                Form::Compact => additive::iteration(position, tables, automaton),
                Form::Signposts => signposts::iteration(position, tables, automaton),
                Form::Dynamic => dynamic::iteration(position, tables, automaton)
                    .unwrap_or_else(|| iteration(position, metric, Tables::None, wanted)),
            }
        }
        (Tables::Plain(tables), Metric::MultiTile) => merged::iteration(position, tables),
        (_, Metric::SingleTile) => Plain::boxed(position, Conflicts::new),
        (_, Metric::MultiTile) => Plain::boxed(position, Runs::new),
    }
}

/// How many moves may lead away from the goal within a single-tile bound, since each spends two.
/// More than 127 would allow more moves than any board with tables needs, so the cap loses nothing.
fn slack(bound: u32, estimate: u32) -> u8 {
    debug_assert!(estimate == 0 || bound % 2 == estimate % 2, "bounds have the parity of the distance");
    ((bound - estimate) / 2).min(127) as u8
}
