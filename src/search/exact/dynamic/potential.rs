//! Looks for a solution within a bound in the likeliest part of the tree. It proves nothing.
//!
//! Most nodes of an iteration have spent all their slack early, whereas a solution spends it all along its way. So
//! a pass keeps only the nodes that have a *margin* of slack in hand, in proportion to the moves that they have left, and
//! each pass asks for less than the last. That is potential search (Stern, Puzis and Felner 2011) by iterative deepening.
//! It is slower than a beam on most boards, but finds a solution of many that mislead the learned score.

use std::{array, sync::Arc};

use super::Dynamic;
use crate::{
    puzzle::{Moves, Position},
    search::exact::{Iteration, Outcome},
    tables::TableSet,
};

/// The margin is at its greatest until this share of the moves is left, and is gone at that. Near the goal the estimate
/// is good. These were the best of five pairs on thirteen of Korf's 50.
const FALLS_FROM: f64 = 0.75;
const GONE_AT: f64 = 0.4;
/// What each pass takes off the greatest margin, which about doubles its nodes.
const PASS_STEP: f64 = 0.3;

/// The slack that a node must keep, by the moves that it has left.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Margins([u8; 256]);

impl Margins {
    pub const NONE: Self = Self([0; _]);

    fn up_to(greatest: f64, bound: u32) -> Self {
        let share = |left| ((left as f64 / f64::from(bound)).min(FALLS_FROM) - GONE_AT) / (FALLS_FROM - GONE_AT);
        Self(array::from_fn(|left| (greatest.max(0.0) * share(left)) as u8))
    }

    #[inline(always)]
    pub fn at(&self, left: u32) -> u32 {
        self.0[left.min(255) as usize].into()
    }
}

pub struct Potential {
    search: Dynamic,
    passes: u32,
}

impl Potential {
    /// `None` unless the tables are dynamic, and have partitions for the position.
    pub fn new(position: &Position, tables: &Arc<TableSet>) -> Option<Self> {
        tables.dynamic.as_ref()?;
        Some(Self { search: Dynamic::of(position, tables.clone(), tables.automaton.clone())?, passes: 0 })
    }

    /// Works for a step of an [`Iteration`], to find a solution of `bound` moves, which has the distance's parity.
    pub fn step(&mut self, bound: u32, nodes: &mut u64) -> Option<Moves> {
        if self.search.bound != bound {
            self.begin_pass(bound, 0);
        }
        match self.search.step(nodes) {
            Outcome::Found(moves) => return Some(moves),
            Outcome::Paused => {}
            Outcome::Exhausted => self.begin_pass(bound, self.passes + 1),
        }
        None
    }

    fn begin_pass(&mut self, bound: u32, passes: u32) {
        let (slack, search) = (bound.saturating_sub(self.search.estimate()) / 2, &mut self.search);
        search.restart_within(bound, &[]);
        search.margins = Margins::up_to(f64::from(slack) - PASS_STEP * f64::from(passes), bound);
        search.admit_better_end(search.context.root.clone());
        self.passes = passes;
    }
}
