//! The stack of a batched search, and the paths that lead to its nodes.
//!
//! Nodes are self-contained, which lets a search give part of its stack to another worker.

use std::iter;

use super::children::Children;
use crate::puzzle::{Direction, Moves};

/// The most nodes that are expanded together. More hide more latency, but stray further from
/// depth-first order, which lengthens the last iteration.
pub const BATCH: usize = 32;

#[derive(Clone, Copy)]
pub struct Node<S> {
    pub state: S,
    /// The moves left within the bound.
    pub left: u16,
    /// This node's index in the trail.
    link: u32,
}

/// Nodes that have been taken off the stack.
pub struct Batch<S> {
    nodes: [Node<S>; BATCH],
    len: usize,
}

impl<S> Batch<S> {
    /// Each node, with the first of the `per_parent` numbers that its children may have.
    #[inline(always)]
    pub fn parents(&self, per_parent: usize) -> impl Iterator<Item = (u8, &Node<S>)> {
        self.nodes[..self.len].iter().enumerate().map(move |(index, node)| ((index * per_parent) as u8, node))
    }

    #[inline(always)]
    pub fn parent(&self, child: usize, per_parent: usize) -> &Node<S> {
        &self.nodes[child / per_parent % BATCH]
    }
}

/// A move: the blank goes `count` cells in a direction.
#[derive(Clone, Copy)]
pub struct Run {
    pub direction: Direction,
    pub count: u8,
}

/// The move that led to a node.
#[derive(Clone, Copy)]
struct Link {
    parent: u32,
    run: Run,
}

/// The link of the root.
const START: Link = Link { parent: 0, run: Run { direction: Direction::Up, count: 0 } };

/// Both arrays are kept longer than their contents, so that a push checks for room only once.
pub struct Stack<S> {
    nodes: Vec<Node<S>>,
    len: usize,
    /// The paths to the nodes. Links rise along the stack, so those above the top node's are free.
    trail: Vec<Link>,
    links: usize,
    pub solutions: Vec<Moves>,
}

impl<S: Copy> Stack<S> {
    /// An empty stack. The state only fills its memory.
    pub fn new(state: S) -> Self {
        Self { nodes: vec![Node { state, left: 0, link: 0 }], len: 0, trail: vec![START], links: 1, solutions: vec![] }
    }

    pub fn restart(&mut self, state: S, bound: u32) {
        (self.nodes[0], self.len) = (Node { state, left: bound as u16, link: 0 }, 1);
        self.solutions.clear();
    }

    pub fn empty_batch(&self) -> Batch<S> {
        Batch { nodes: [self.nodes[0]; _], len: 0 }
    }

    /// Moves the top nodes to a batch, and returns whether there were any.
    pub fn pop(&mut self, batch: &mut Batch<S>) -> bool {
        let Some(top) = self.nodes[..self.len].last() else { return false };
        (self.links, batch.len) = (top.link as usize + 1, self.len.min(BATCH));
        self.len -= batch.len;
        batch.nodes[..batch.len].copy_from_slice(&self.nodes[self.len..][..batch.len]);
        true
    }

    /// Pushes children of a batch. Each starts as a copy of its `parent`, for `change` to work on.
    /// A child with no moves left must be the goal. Returns the new nodes.
    ///
    /// If the next batch cannot take them all, those of the least `promise` are left for later, so
    /// that the last iteration ends sooner.
    #[inline(always)]
    pub fn push<'a>(
        &mut self,
        children: &mut Children,
        parent: impl Fn(usize) -> &'a Node<S>,
        promise: impl Fn(usize) -> i32,
        change: impl Fn(usize, &mut S) -> Run,
    ) -> &[Node<S>]
    where
        S: 'a,
    {
        if children.len() > BATCH {
            children.sort_by_key(promise);
        }
        if self.nodes.len() < self.len + children.len() || self.trail.len() < self.links + children.len() {
            self.grow(children.len());
        }
        let (first_link, mut at_goal) = (self.links, false);
        let (nodes, trail) = (&mut self.nodes[self.len..], &mut self.trail[first_link..]);
        for (at, (&child, (node, link))) in iter::zip(&**children, iter::zip(nodes, trail)).enumerate() {
            let parent = parent(child.into());
            *node = *parent;
            (node.left, node.link) = (parent.left - 1, (first_link + at) as u32);
            *link = Link { parent: parent.link, run: change(child.into(), &mut node.state) };
            at_goal |= parent.left == 1;
        }
        if at_goal {
            self.note_solutions(children.len());
        }
        self.len += children.len();
        &self.nodes[self.len - children.len()..self.len]
    }

    #[cold]
    fn grow(&mut self, room: usize) {
        self.nodes.resize(self.nodes.len().max(2 * (self.len + room)), self.nodes[0]);
        self.trail.resize(self.trail.len().max(2 * (self.links + room)), START);
    }

    #[cold]
    fn note_solutions(&mut self, pushed: usize) {
        for node in self.nodes[self.len..][..pushed].iter().filter(|node| node.left == 0) {
            let (mut link, mut backwards) = (node.link, Vec::new());
            while link != 0 {
                let Link { parent, run } = self.trail[link as usize];
                backwards.extend(iter::repeat_n(run.direction, run.count.into()));
                link = parent;
            }
            self.solutions.push(backwards.into_iter().rev().collect());
        }
    }

    /// Gives away every other node, so that both sides get as many near the root.
    pub fn split(&mut self) -> Option<Self> {
        if self.len < 2 * BATCH {
            return None;
        }
        let mut give = false;
        let given = self.nodes.extract_if(..self.len, |_| {
            give = !give;
            give
        });
        let nodes: Vec<_> = given.collect();
        self.len -= nodes.len();
        Some(Self { len: nodes.len(), nodes, trail: self.trail.clone(), links: 1, solutions: Vec::new() })
    }
}
