//! IDA* that chooses its partitions, and the end that it searches from, again for each subtree.
//!
//! Each move of slack multiplies a subtree by about ten, so nearly all nodes have little, and the few
//! with more can afford to be slow. Those at the `top` take the greatest sum of hundreds of partitions.
//! Each `subtree` below them keeps to the four that are best at its own root.
//!
//! What lies between a node and the goal can be searched from either end, and the two trees often differ
//! several times in size. So the nodes with the most slack try both, and go on from the better. That is
//! dual search (Zahavi and others 2008).

mod junction;
mod margins;
mod potential;
mod sample;
mod search;
mod state;
mod subtree;
mod top;

use std::sync::Arc;

pub use self::potential::Potential;
use self::search::{Dynamic, SUBTREE_SLACK};
use super::{
    iteration::{Iteration, StepResult},
    sampling::Sampling,
};
use crate::{
    puzzle::{Moves, Position},
    tables::{Automaton, dynamic::DynamicSet},
};

/// A search of a position, if the tables have partitions for it.
pub fn iteration(position: &Position, set: Arc<DynamicSet>, automaton: Arc<Automaton>) -> Option<Box<dyn Iteration>> {
    Some(Box::new(Dynamic::of(position, set, automaton)?))
}

impl Iteration for Dynamic {
    fn estimate(&self) -> u32 {
        self.context.root.estimate
    }

    fn restart(&mut self, bound: u32) {
        self.restart_within(bound, &[Moves::default()]);
    }

    fn finds_shorter(&self) -> bool {
        // The goal with two moves left must be a node of a subtree, since only those are checked.
        const { assert!(SUBTREE_SLACK >= 1) };
        true
    }

    fn restart_within(&mut self, bound: u32, prefixes: &[Moves]) {
        self.begin(bound, prefixes);
    }

    fn sample(&self, bound: u32) -> Box<dyn Sampling> {
        sample::begin(Self::new(self.context.clone(), bound))
    }

    fn step(&mut self, nodes: &mut u64) -> StepResult {
        self.advance(nodes)
    }

    fn split(&mut self) -> Option<Box<dyn Iteration>> {
        let fresh = |this: &Self| Self::new(this.context.clone(), this.bound);
        let mut turns = [true, false].into_iter().cycle();
        Some(Box::new(match (self.prefixes.len(), self.top.len()) {
            (count @ 2.., _) => Self { prefixes: self.prefixes.split_off(count / 2), ..fresh(self) },
            (_, 2..) => Self { top: self.top.extract_if(.., |_| turns.next() == Some(true)).collect(), ..fresh(self) },
            _ => Self { stack: self.stack.split()?, ..fresh(self) },
        }))
    }
}
