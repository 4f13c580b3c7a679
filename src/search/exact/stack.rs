//! The stack of a batched search.
//!
//! Nodes are self-contained, which lets a search give some of its stack to another worker.

use std::iter;

use super::{
    children::Children,
    path_tree::{Link, PathTree, Run},
};
use crate::{
    platform::memory::{self, Charge, Purpose},
    puzzle::{Direction, Moves},
};

/// The most nodes that are expanded together. More hide more latency, but stray further from
/// depth-first order, which lengthens the last iteration.
pub const BATCH: usize = 32;

#[derive(Clone, Copy)]
pub struct Node<S> {
    pub state: S,
    /// The moves left within the bound.
    pub left: u16,
    /// This node's index in the tree of paths.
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
    pub fn nodes(&self) -> &[Node<S>] {
        &self.nodes[..self.len]
    }

    #[inline(always)]
    pub fn parent(&self, child: usize, per_parent: usize) -> &Node<S> {
        &self.nodes[child / per_parent % BATCH]
    }
}

pub struct Stack<S> {
    /// Longer than its contents, so that a push checks for room only once.
    nodes: Vec<Node<S>>,
    len: usize,
    charge: Option<Charge>,
    paths: PathTree,
    /// The paths to the goal, each with its last state.
    pub solutions: Vec<(Moves, S)>,
}

impl<S: Copy> Stack<S> {
    /// An empty stack. The state only fills its memory.
    pub fn new(state: S) -> Self {
        let nodes = vec![Node { state, left: 0, link: PathTree::ROOT }];
        Self { nodes, len: 0, charge: None, paths: PathTree::new(), solutions: Vec::new() }
    }

    pub fn restart(&mut self, state: S, bound: u32) {
        self.clear();
        self.push_root(state, bound);
    }

    pub fn clear(&mut self) {
        self.len = 0;
        self.paths.clear();
        self.solutions.clear();
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Pushes a node that has no moves behind it.
    pub fn push_root(&mut self, state: S, left: u32) {
        self.push_after(&Moves::default(), state, left);
    }

    /// Pushes the node at the end of some single-tile moves. One with no moves left must be the goal.
    pub fn push_after(&mut self, moves: &Moves, state: S, left: u32) {
        if self.nodes.len() == self.len {
            self.grow(1);
        }
        self.nodes[self.len] = Node { state, left: left as u16, link: self.paths.add_path(moves) };
        if left == 0 {
            self.note_solutions(1);
        }
        self.len += 1;
    }

    /// Of the nodes from `first` on, keeps only the one whose last move was this, and returns whether it was there.
    pub fn keep_child(&mut self, first: usize, direction: Direction, count: usize) -> bool {
        let is_wanted = |run: Run| run.direction == direction && usize::from(run.count) == count;
        let child = self.nodes[first..self.len].iter().find(|node| is_wanted(self.paths.run(node.link))).copied();
        self.len = first + usize::from(child.is_some());
        child.map(|child| self.nodes[first] = child).is_some()
    }

    pub fn nodes(&self) -> &[Node<S>] {
        &self.nodes[..self.len]
    }

    pub fn empty_batch(&self) -> Batch<S> {
        Batch { nodes: [self.nodes[0]; _], len: 0 }
    }

    /// Moves the top nodes to a batch, and returns whether there were any.
    pub fn pop(&mut self, batch: &mut Batch<S>) -> bool {
        self.pop_up_to(BATCH, batch)
    }

    #[inline(always)]
    pub fn pop_up_to(&mut self, most: usize, batch: &mut Batch<S>) -> bool {
        if self.paths.is_due_a_sweep() {
            self.sweep();
        }
        batch.len = self.len.min(most);
        self.len -= batch.len;
        batch.nodes[..batch.len].copy_from_slice(&self.nodes[self.len..][..batch.len]);
        batch.len > 0
    }

    /// Only between batches is every node that needs its path on the stack.
    fn sweep(&mut self) {
        self.paths.sweep(self.nodes[..self.len].iter_mut().map(|node| &mut node.link));
    }

    /// Pushes children of a batch. If the next batch cannot take them all, those of the least
    /// `promise` are left for later, so that the last iteration ends sooner.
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
        self.push_in_order(children, parent, change)
    }

    /// Each child starts as a copy of its `parent`, for `change` to work on. One with no moves left
    /// must be the goal. Returns the new nodes.
    #[inline(always)]
    pub fn push_in_order<'a>(
        &mut self,
        children: &Children,
        parent: impl Fn(usize) -> &'a Node<S>,
        change: impl Fn(usize, &mut S) -> Run,
    ) -> &[Node<S>]
    where
        S: 'a,
    {
        if self.nodes.len() < self.len + children.len() {
            self.grow(children.len());
        }
        let nodes = &mut self.nodes[self.len..];
        let (first_link, links) = self.paths.add(children.len());
        let mut at_goal = false;
        for (at, (&child, (node, link))) in iter::zip(&**children, iter::zip(nodes, links)).enumerate() {
            let parent = parent(child.into());
            debug_assert!(parent.left > 0, "only the goal has no moves left, and its children are pruned");
            *node = *parent;
            node.left = parent.left - 1;
            node.link = first_link + at as u32;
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
        let filler = self.nodes[0];
        self.charge = Some(memory::grow(&mut self.nodes, 2 * (self.len + room), filler, Purpose::Searches));
    }

    /// Adds to the solutions those of the nodes pushed last that are the goal with moves to spare.
    #[inline(always)]
    pub fn note_early_solutions(&mut self, pushed: usize, is_goal: impl Fn(&Node<S>) -> bool) {
        for node in self.nodes[self.len - pushed..self.len].iter().filter(|node| is_goal(node)) {
            self.solutions.push((self.paths.moves_to(node.link), node.state));
        }
    }

    #[cold]
    fn note_solutions(&mut self, pushed: usize) {
        let goals = self.nodes[self.len..][..pushed].iter().filter(|node| node.left == 0);
        self.solutions.extend(goals.map(|node| (self.paths.moves_to(node.link), node.state)));
    }

    /// Gives away every other node, so that both sides get as many near the root.
    pub fn split(&mut self) -> Option<Self> {
        if self.len < 2 * BATCH {
            return None;
        }
        self.sweep();
        let mut give = false;
        let given = self.nodes.extract_if(..self.len, |_| {
            give = !give;
            give
        });
        let nodes: Vec<_> = given.collect();
        self.len -= nodes.len();
        Some(Self { len: nodes.len(), nodes, charge: None, paths: self.paths.fork(), solutions: Vec::new() })
    }
}

#[cfg(test)]
mod tests {
    use xxhash_rust::xxh3::xxh3_64_with_seed;

    use super::*;

    #[test]
    fn memory_follows_the_depth_and_not_the_nodes_and_every_path_survives() {
        // A ragged tree with 1.2 children a node, like a search's. A node's state spells its path.
        const DEPTH: u32 = 60;
        const WAYS: [Direction; 2] = [Direction::Up, Direction::Left];
        let ways = |node: &Node<u64>| match xxh3_64_with_seed(&node.state.to_le_bytes(), node.left.into()) % 5 {
            _ if node.left > 54 => 0b11,
            draw => [0, 0b01, 0b10, 0b11, 0b11][draw as usize],
        };
        let mut stack = Stack::new(0);
        let mut leaves = 0;
        let mut batch = stack.empty_batch();
        stack.restart(0, DEPTH);
        while stack.pop(&mut batch) {
            let mut children = Children::new();
            for (first, node) in batch.parents(2).filter(|(_, node)| node.left > 0) {
                children.push_set(first, ways(node));
            }
            let change = |child: usize, path: &mut u64| {
                *path = *path << 1 | child as u64 & 1;
                Run { direction: WAYS[child % 2], count: 1 }
            };
            let pushed = stack.push(&mut children, |child| batch.parent(child, 2), |_| 0, change).to_vec();
            for (leaf, (moves, _)) in iter::zip(pushed.iter().filter(|node| node.left == 0), stack.solutions.drain(..))
            {
                assert!(moves.iter().eq((0..DEPTH).rev().map(|bit| WAYS[(leaf.state >> bit) as usize % 2])));
                leaves += 1;
            }
        }
        assert!(leaves > 1_000_000, "{leaves}");
        assert!(stack.paths.capacity() < 32 * BATCH * DEPTH as usize, "{}", stack.paths.capacity());
    }
}
