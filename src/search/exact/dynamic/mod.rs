//! IDA* that chooses its partitions, and the end that it searches from, again for each subtree.
//!
//! Each move of slack multiplies a subtree by about ten, so nearly all nodes have little, and the few
//! with more can afford to be slow. Those at the `top` take the greatest sum of hundreds of partitions.
//! Each `subtree` below them keeps to the four that are best at its own root.
//!
//! What lies between a node and the goal can be searched from either end, and the two trees often differ
//! several times in size. So the nodes with the most slack try both, and go on from the better. That is
//! dual search (Zahavi and others 2008).

mod potential;
mod sample;
mod subtree;
mod top;

use std::sync::Arc;

use itertools::Itertools;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

pub use self::potential::Potential;
use self::{
    potential::Margins,
    subtree::{State, SubtreeExpander},
    top::{Top, TopNode},
};
use super::{
    Iteration, Outcome,
    sampling::Sampling,
    stack::{BATCH, Batch, Stack},
};
use crate::{
    puzzle::{Moves, Position},
    tables::{Automaton, TableSet},
};

/// The most slack of a subtree's root. One less saves a fifth of the nodes, and takes nearly twice the
/// time. Tests have less, so that small spaces have a top.
const SUBTREE_SLACK: u32 = if cfg!(test) { 1 } else { 2 };
/// The least slack at which the ends are compared. A comparison takes as long as some 15,000 nodes, and
/// saves a quarter of those below it.
const TURNING_SLACK: u32 = SUBTREE_SLACK + if cfg!(test) { 1 } else { 2 };
/// A comparison searches from both ends with ever more slack, until that takes so many nodes. More tell no better.
const PROBE_NODES: u64 = 500;
/// The work of a step in nodes of subtrees, and what a move at the top counts for.
const STEP_WORK: u64 = 4096;
const TOP_WORK: u64 = 32;

/// A search of a position, if the tables have partitions for it.
pub fn iteration(position: &Position, tables: Arc<TableSet>, automaton: Arc<Automaton>) -> Option<Box<dyn Iteration>> {
    Some(Box::new(Dynamic::of(position, tables, automaton)?))
}

/// What the pieces of a search share.
struct Context {
    top: Top,
    root: TopNode,
    /// Any state, to fill memory with.
    filler: State,
    /// For each prefix that has been followed, the least bound that lets a search go on from it.
    least_bounds: Mutex<FxHashMap<Moves, u32>>,
}

struct Dynamic {
    context: Arc<Context>,
    bound: u32,
    /// There are none, except in a [`Potential`] search.
    margins: Margins,
    /// What is left to explore. Each feeds the next when that runs low.
    prefixes: Vec<Moves>,
    top: Vec<TopNode>,
    stack: Stack<State>,
    batch: Batch<State>,
}

impl Dynamic {
    fn of(position: &Position, tables: Arc<TableSet>, automaton: Arc<Automaton>) -> Option<Self> {
        let top = Top::new(tables, automaton);
        let root = top.root(position)?;
        let filler = top.narrow(&root, root.estimate);
        Some(Self::new(Arc::new(Context { top, root, filler, least_bounds: Mutex::default() }), 0))
    }

    fn new(context: Arc<Context>, bound: u32) -> Self {
        let (stack, margins) = (Stack::new(context.filler), Margins::NONE);
        Self { context, bound, margins, prefixes: Vec::new(), top: Vec::new(), batch: stack.empty_batch(), stack }
    }

    /// The moves that may now lead away from the goal, unless the node is beyond the bound.
    fn slack(&self, node: &TopNode) -> Option<u32> {
        let left = self.bound.checked_sub(node.depth())?;
        (left.checked_sub(node.estimate)? / 2).checked_sub(self.margins.at(left))
    }

    /// Puts a node where it will be explored, unless it is beyond the bound.
    fn admit(&mut self, node: TopNode) {
        // A subtree goes on with the slack that its margin gives back, and would outgrow its views.
        let most = SUBTREE_SLACK - u32::from(self.margins != Margins::NONE);
        match self.slack(&node) {
            None => {}
            Some(slack) if slack <= most => {
                let left = self.bound - node.depth();
                let state = self.context.top.narrow(&node, left - 2 * self.margins.at(left));
                self.stack.push_after(&node.path(), state, left);
                self.stack.note_early_solutions(1, subtree::is_goal_with_two_left);
            }
            Some(_) => self.top.push(node),
        }
    }

    /// Admits the node at the end of a prefix, and returns the moves that this has made.
    fn follow(&mut self, prefix: Moves) -> u64 {
        let Context { top, root, least_bounds, .. } = &*self.context;
        if least_bounds.lock().get(&prefix).is_some_and(|&least| least > self.bound) {
            return 0;
        }
        let node = top.after(root, prefix.iter());
        least_bounds.lock().insert(prefix, node.as_ref().map_or(u32::MAX, |node| node.depth() + node.estimate));
        let Some(node) = node else { return 0 };
        let moves = node.depth();
        self.admit(node);
        moves.into()
    }

    /// Admits a node's children, and returns their number. Those with the least slack are explored first, since they
    /// cost the least. The other order ends the last iteration no sooner.
    fn expand_top(&mut self, parent: &TopNode) -> u64 {
        let children = self.context.top.children(parent).sorted_by_key(|child| child.estimate);
        children.map(|child| self.admit(child)).count() as u64
    }

    /// Whether a node's ends are to be compared, which they are once for each move of slack that is spent.
    /// Takes them to have been from now on.
    fn is_due_a_comparison(&self, node: &mut TopNode) -> bool {
        let slack = self.slack(node).unwrap_or(0);
        slack >= TURNING_SLACK && slack < std::mem::replace(&mut node.compared_with_slack, slack)
    }

    /// Admits a node from the end that has the smaller tree. Returns the nodes that it took to tell.
    fn admit_better_end(&mut self, node: TopNode) -> u64 {
        let (mut nodes, mut is_turned) = (0, false);
        let turned = self.context.top.turned(&node);
        if let Some(turned) = &turned {
            for left in (node.estimate.min(turned.estimate)..self.bound - node.depth()).step_by(2) {
                let [ours, theirs] = [&node, turned].map(|end| self.probe(end, left));
                (nodes, is_turned) = (nodes + ours + theirs, theirs < ours);
                if nodes >= PROBE_NODES {
                    break;
                }
            }
        }
        self.admit(turned.filter(|_| is_turned).unwrap_or(node));
        nodes
    }

    /// The nodes below one that has so many moves left, up to a limit.
    fn probe(&mut self, node: &TopNode, left: u32) -> u64 {
        let (mut stack, mut nodes) = (Stack::new(self.context.filler), 0);
        if node.estimate <= left {
            stack.push_root(self.context.top.narrow(node, left), left);
        }
        let mut expander = SubtreeExpander::below(&self.context.top, Margins::NONE);
        while nodes < 20 * PROBE_NODES && stack.pop(&mut self.batch) {
            nodes += expander.expand(&self.batch, &mut stack);
        }
        nodes
    }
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
        (self.bound, self.prefixes) = (bound, prefixes.to_vec());
        self.top.clear();
        self.stack.clear();
    }

    fn sample(&self, bound: u32) -> Box<dyn Sampling> {
        sample::begin(Self::new(self.context.clone(), bound))
    }

    fn step(&mut self, nodes: &mut u64) -> Outcome {
        let context = self.context.clone();
        let (mut expander, mut work) = (SubtreeExpander::below(&context.top, self.margins), 0);
        loop {
            let is_low = self.stack.len() < BATCH;
            let (generated, weight) = if let Some((path, last)) = self.stack.solutions.pop() {
                return last.junction.solution(&path).map_or(Outcome::Paused, Outcome::Found);
            } else if work >= STEP_WORK {
                return Outcome::Paused;
            } else if let Some(mut node) = self.top.pop_if(|_| is_low) {
                if self.is_due_a_comparison(&mut node) {
                    *nodes += self.admit_better_end(node);
                    return Outcome::Paused;
                }
                (self.expand_top(&node), TOP_WORK)
            } else if let Some(prefix) = self.prefixes.pop_if(|_| is_low) {
                (self.follow(prefix), TOP_WORK)
            } else if self.stack.pop(&mut self.batch) {
                (expander.expand(&self.batch, &mut self.stack), 1)
            } else {
                return Outcome::Exhausted;
            };
            (*nodes, work) = (*nodes + generated, work + generated * weight);
        }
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
