//! Depth-first search that expands many nodes at a time.
//!
//! A table look-up may miss the cache for two hundred nanoseconds, but dozens can be in flight at
//! once. So the search takes a batch of nodes off its stack, and an [`Expander`] asks for many
//! entries before it reads any.

use std::sync::Arc;

use super::{
    Iteration, Outcome,
    stack::{Batch, Stack},
};

/// The nodes that one step generates.
const STEP_NODES: u64 = 8192;

/// The rules and heuristic of a batched search.
pub trait Expander: Send + Sync + 'static {
    type State: Copy + Send;
    /// Working memory for one batch.
    type Scratch: Send;

    fn estimate(&self) -> u32;

    fn root(&self, bound: u32) -> Self::State;

    fn scratch(&self) -> Self::Scratch;

    /// Pushes each child that the heuristic allows within the bound, and returns the number generated.
    fn expand(&self, batch: &Batch<Self::State>, scratch: &mut Self::Scratch, stack: &mut Stack<Self::State>) -> u64;
}

pub struct Batched<E: Expander> {
    expander: Arc<E>,
    stack: Stack<E::State>,
    batch: Batch<E::State>,
    scratch: E::Scratch,
}

impl<E: Expander> Batched<E> {
    pub fn boxed(expander: E) -> Box<dyn Iteration> {
        let stack = Stack::new(expander.root(expander.estimate()));
        Self::with(Arc::new(expander), stack)
    }

    fn with(expander: Arc<E>, stack: Stack<E::State>) -> Box<dyn Iteration> {
        Box::new(Self { batch: stack.empty_batch(), scratch: expander.scratch(), expander, stack })
    }
}

impl<E: Expander> Iteration for Batched<E> {
    fn estimate(&self) -> u32 {
        self.expander.estimate()
    }

    fn restart(&mut self, bound: u32) {
        self.stack.restart(self.expander.root(bound), bound);
    }

    fn step(&mut self, nodes: &mut u64) -> Outcome {
        let pause = *nodes + STEP_NODES;
        loop {
            if let Some(solution) = self.stack.solutions.pop() {
                return Outcome::Found(solution);
            } else if *nodes >= pause {
                return Outcome::Paused;
            } else if !self.stack.pop(&mut self.batch) {
                return Outcome::Exhausted;
            }
            *nodes += self.expander.expand(&self.batch, &mut self.scratch, &mut self.stack);
        }
    }

    fn split(&mut self) -> Option<Box<dyn Iteration>> {
        Some(Self::with(self.expander.clone(), self.stack.split()?))
    }
}
