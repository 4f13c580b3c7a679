//! Depth-first search that expands many nodes at a time.
//!
//! A table look-up is a cache miss of a hundred nanoseconds, but dozens can be in flight at once.
//! So the search takes a batch of nodes off its stack, and an [`Expander`] asks for all their
//! children's entries before it reads any. Nodes are self-contained, which also lets a search give
//! part of its stack to another worker.

use std::sync::Arc;

use super::{Iteration, Outcome};
use crate::puzzle::{Direction, Moves};

/// The nodes expanded together. More hide more latency, but stray further from depth-first order
/// and crowd the first-level cache.
pub const BATCH: usize = 32;
/// The nodes that one step generates.
const STEP_NODES: u64 = 8192;

/// The rules and heuristic of a batched search.
pub trait Expander: Send + Sync + 'static {
    type State: Copy + Send;
    /// Working memory for one batch.
    type Scratch: Default + Send;

    fn estimate(&self) -> u32;

    fn root(&self, bound: u32) -> Self::State;

    /// Pushes each child of up to [`BATCH`] nodes that the heuristic allows within the bound, and
    /// returns the number generated.
    fn expand(&self, parents: &[Node<Self::State>], scratch: &mut Self::Scratch, stack: &mut Stack<Self::State>)
    -> u64;
}

#[derive(Clone, Copy)]
pub struct Node<S> {
    pub state: S,
    /// The moves left within the bound.
    pub left: u16,
    /// This node's index in the trail.
    link: u32,
}

/// The move that led to a node: the blank went `count` cells in a direction.
#[derive(Clone, Copy)]
struct Link {
    parent: u32,
    direction: Direction,
    count: u8,
}

pub struct Stack<S> {
    nodes: Vec<Node<S>>,
    /// The paths to the nodes. Links rise along the stack, so those above the top node's are free.
    trail: Vec<Link>,
    solutions: Vec<Moves>,
}

impl<S: Copy> Stack<S> {
    /// Pushes a copy of `parent`, one move deeper, for the caller to turn into the child.
    #[inline(always)]
    pub fn push(&mut self, parent: &Node<S>, direction: Direction, count: u8, change: impl FnOnce(&mut S)) {
        let link = self.trail.len() as u32;
        self.trail.push(Link { parent: parent.link, direction, count });
        if parent.left == 1 {
            return self.found(link);
        }
        self.nodes.push(*parent);
        let child = self.nodes.last_mut().expect("it was just pushed");
        (child.left, child.link) = (parent.left - 1, link);
        change(&mut child.state);
    }

    #[cold]
    fn found(&mut self, mut link: u32) {
        let mut backwards = Vec::new();
        while link != 0 {
            let Link { parent, direction, count } = self.trail[link as usize];
            backwards.extend(std::iter::repeat_n(direction, count.into()));
            link = parent;
        }
        self.solutions.push(backwards.into_iter().rev().collect());
    }
}

/// Sorts the first `count` children of a batch, so that those that seem nearest the goal go on top
/// of the stack and the last iteration ends sooner. It is a counting sort, with no branch to
/// mispredict, and tells values apart from -4 to 11.
#[inline(always)]
pub fn nearest_last<const N: usize>(children: &[u8; N], count: usize, nearness: impl Fn(u8) -> i32) -> [u8; N] {
    const KEYS: usize = 16;
    let (mut keys, mut places, mut sorted) = ([0; N], [0_u8; KEYS], [0; N]);
    for (&child, key) in children[..count].iter().zip(&mut keys) {
        *key = (nearness(child) + 4).clamp(0, KEYS as i32 - 1) as u8;
        places[usize::from(*key)] += 1;
    }
    places.iter_mut().fold(0, |before, place| before + std::mem::replace(place, before));
    for (&child, &key) in children[..count].iter().zip(&keys) {
        let place = &mut places[usize::from(key) % KEYS];
        sorted[usize::from(*place) % N] = child;
        *place += 1;
    }
    sorted
}

pub struct Batched<E: Expander> {
    expander: Arc<E>,
    stack: Stack<E::State>,
    parents: Vec<Node<E::State>>,
    scratch: Box<E::Scratch>,
}

impl<E: Expander> Batched<E> {
    pub fn boxed(expander: E) -> Box<dyn Iteration> {
        Self::with(Arc::new(expander), Vec::new(), Vec::new())
    }

    fn with(expander: Arc<E>, nodes: Vec<Node<E::State>>, trail: Vec<Link>) -> Box<dyn Iteration> {
        let stack = Stack { nodes, trail, solutions: Vec::new() };
        Box::new(Self { expander, stack, parents: Vec::with_capacity(BATCH), scratch: Box::default() })
    }
}

impl<E: Expander> Iteration for Batched<E> {
    fn estimate(&self) -> u32 {
        self.expander.estimate()
    }

    fn restart(&mut self, bound: u32) {
        self.stack.nodes.clear();
        self.stack.nodes.push(Node { state: self.expander.root(bound), left: bound as u16, link: 0 });
        self.stack.trail.clear();
        self.stack.trail.push(Link { parent: 0, direction: Direction::Up, count: 0 });
        self.stack.solutions.clear();
    }

    fn step(&mut self, nodes: &mut u64) -> Outcome {
        let (stack, pause) = (&mut self.stack, *nodes + STEP_NODES);
        loop {
            if let Some(solution) = stack.solutions.pop() {
                return Outcome::Found(solution);
            }
            let Some(top) = stack.nodes.last() else { return Outcome::Exhausted };
            if *nodes >= pause {
                return Outcome::Paused;
            }
            stack.trail.truncate(top.link as usize + 1);
            let rest = stack.nodes.len().saturating_sub(BATCH);
            self.parents.clear();
            self.parents.extend_from_slice(&stack.nodes[rest..]);
            stack.nodes.truncate(rest);
            *nodes += self.expander.expand(&self.parents, &mut self.scratch, stack);
        }
    }

    fn split(&mut self) -> Option<Box<dyn Iteration>> {
        if self.stack.nodes.len() < 2 * BATCH {
            return None;
        }
        // Every other node, so that both sides get as many near the root.
        let mut give = false;
        let given = self.stack.nodes.extract_if(.., |_| {
            give = !give;
            give
        });
        Some(Self::with(self.expander.clone(), given.collect(), self.stack.trail.clone()))
    }
}
