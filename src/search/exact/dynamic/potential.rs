//! Looks for a solution within a bound in the likeliest part of the tree. It proves nothing.
//!
//! Most nodes of an iteration have spent all their slack early, whereas a solution spends it all along its way. So
//! a pass keeps only the nodes that have a *margin* of slack in hand, in proportion to the moves that they have left, and
//! each pass asks for less than the last. That is potential search (Stern, Puzis and Felner 2011) by iterative deepening.
//! It is slower than a beam on most boards, but finds a solution of many that mislead the learned score.

use super::{margins::Margins, search::Dynamic};
use crate::{
    puzzle::{Moves, Position},
    search::exact::{guard, iteration::StepResult},
    tables::TableSet,
};

/// What each pass takes off the greatest margin, which about doubles its nodes.
const PASS_STEP: f64 = 0.3;

pub struct Potential {
    search: Dynamic,
    tables: TableSet,
    passes: u32,
}

impl Potential {
    /// `None` unless the tables are dynamic, and have partitions for the position.
    pub fn new(position: &Position, tables: &TableSet) -> Option<Self> {
        let TableSet::Dynamic(set) = tables else { return None };
        let search = guard::checked(tables, || Dynamic::of(position, set.clone(), set.automaton.clone()))??;
        Some(Self { search, tables: tables.clone(), passes: 0 })
    }

    /// Works for a step of an [`Iteration`](crate::search::exact::Iteration), to find a solution of `bound` moves,
    /// which has the distance's parity.
    pub fn step(&mut self, bound: u32, nodes: &mut u64) -> Option<Moves> {
        guard::checked(&self.tables.clone(), || self.step_unchecked(bound, nodes))?
    }

    fn step_unchecked(&mut self, bound: u32, nodes: &mut u64) -> Option<Moves> {
        if self.search.bound != bound {
            self.begin_pass(bound, 0);
        }
        match self.search.advance(nodes) {
            StepResult::Found(moves) => return Some(moves),
            StepResult::Paused => {}
            StepResult::Exhausted => self.begin_pass(bound, self.passes + 1),
        }
        None
    }

    fn begin_pass(&mut self, bound: u32, passes: u32) {
        let slack = bound.saturating_sub(self.search.context.root.estimate) / 2;
        let search = &mut self.search;
        search.begin(bound, &[]);
        search.margins = Margins::up_to(f64::from(slack) - PASS_STEP * f64::from(passes), bound);
        search.admit_better_end(search.context.root.clone());
        self.passes = passes;
    }
}
