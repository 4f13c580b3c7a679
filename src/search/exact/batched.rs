//! Depth-first search that expands many nodes at a time.
//!
//! A table look-up may miss the cache for two hundred nanoseconds, but dozens can be in flight at
//! once. So the search takes a batch of nodes off its stack, and an [`Expander`] asks for many
//! entries before it reads any.

use std::sync::Arc;

use itertools::Itertools;

use super::{
    iteration::{Iteration, StepResult},
    sampling::{Sampling, Stratified, Tree},
    stack::{BATCH, Batch, Node, Stack},
};
use crate::puzzle::{Metric, Moves};

/// The nodes that one step generates.
const STEP_NODES: u64 = 8192;

/// The rules and heuristic of a batched search.
pub trait Expander: Send + Sync + 'static {
    type State: Copy + Send;
    /// Working memory for one batch.
    type Scratch: Send;

    const METRIC: Metric;

    fn estimate(&self) -> u32;

    fn root(&self, bound: u32) -> Self::State;

    fn scratch(&self) -> Self::Scratch;

    /// A number that is the same for nodes of one depth whose subtrees are likely of one size.
    fn stratum(&self, state: &Self::State) -> u32;

    /// Pushes each child that the heuristic allows within the bound, and returns the number generated.
    fn expand(&self, batch: &Batch<Self::State>, scratch: &mut Self::Scratch, stack: &mut Stack<Self::State>) -> u64;

    /// Whether moves that end with a heuristic of 0 reach the goal.
    fn is_solution(&self, _moves: &Moves) -> bool {
        true
    }
}

pub struct Batched<E: Expander> {
    expander: Arc<E>,
    stack: Stack<E::State>,
    batch: Batch<E::State>,
    scratch: E::Scratch,
    bound: u32,
    /// The prefixes that are yet to be put on the stack.
    prefixes: Vec<Moves>,
}

impl<E: Expander> Batched<E> {
    pub fn boxed(expander: E) -> Box<dyn Iteration> {
        Box::new(Self::new(Arc::new(expander)))
    }

    fn new(expander: Arc<E>) -> Self {
        let stack = Stack::new(expander.root(expander.estimate()));
        Self {
            batch: stack.empty_batch(),
            scratch: expander.scratch(),
            expander,
            stack,
            bound: 0,
            prefixes: Vec::new(),
        }
    }

    /// Pushes the node at the end of a prefix, unless it or one before it is pruned. Returns the nodes generated.
    #[cold]
    fn follow(&mut self, prefix: &Moves) -> u64 {
        let first = self.stack.len();
        let mut nodes = 0;
        self.stack.push_root(self.expander.root(self.bound), self.bound);
        for (count, direction) in prefix.iter().dedup_by_with_count(|a, b| E::METRIC == Metric::MultiTile && a == b) {
            self.stack.pop_up_to(1, &mut self.batch);
            nodes += self.expander.expand(&self.batch, &mut self.scratch, &mut self.stack);
            if !self.stack.keep_child(first, direction, count) {
                break;
            }
        }
        nodes
    }
}

impl<E: Expander> Iteration for Batched<E> {
    fn estimate(&self) -> u32 {
        self.expander.estimate()
    }

    fn restart(&mut self, bound: u32) {
        self.prefixes.clear();
        self.stack.restart(self.expander.root(bound), bound);
    }

    fn restart_within(&mut self, bound: u32, prefixes: &[Moves]) {
        self.bound = bound;
        self.prefixes = prefixes.to_vec();
        self.stack.clear();
    }

    fn sample(&self, bound: u32) -> Box<dyn Sampling> {
        let mut tree = Self::new(self.expander.clone());
        tree.restart(bound);
        let root = tree.stack.nodes()[0];
        Stratified::boxed(tree, root)
    }

    fn step(&mut self, nodes: &mut u64) -> StepResult {
        let pause = *nodes + STEP_NODES;
        loop {
            if let Some((solution, _)) = self.stack.solutions.pop() {
                if self.expander.is_solution(&solution) {
                    return StepResult::Found(solution);
                }
            } else if *nodes >= pause {
                return StepResult::Paused;
            } else if self.stack.len() < BATCH
                && let Some(prefix) = self.prefixes.pop()
            {
                *nodes += self.follow(&prefix);
            } else if self.stack.pop(&mut self.batch) {
                *nodes += self.expander.expand(&self.batch, &mut self.scratch, &mut self.stack);
            } else {
                return StepResult::Exhausted;
            }
        }
    }

    fn split(&mut self) -> Option<Box<dyn Iteration>> {
        let fresh = |this: &Self| Self { bound: this.bound, ..Self::new(this.expander.clone()) };
        Some(Box::new(match self.prefixes.len() {
            0 => Self { stack: self.stack.split()?, ..fresh(self) },
            count => Self { prefixes: self.prefixes.split_off(count / 2), ..fresh(self) },
        }))
    }
}

impl<E: Expander> Tree for Batched<E> {
    type Node = Node<E::State>;

    fn expand(&mut self, parents: &[Self::Node], children: &mut Vec<Self::Node>) -> u64 {
        self.stack.clear();
        parents.iter().for_each(|parent| self.stack.push_root(parent.state, parent.left.into()));
        self.stack.pop(&mut self.batch);
        let generated = self.expander.expand(&self.batch, &mut self.scratch, &mut self.stack);
        children.extend(self.stack.nodes().iter().filter(|child| child.left > 0));
        generated
    }

    fn stratum(&self, node: &Self::Node) -> u32 {
        self.expander.stratum(&node.state)
    }
}
