//! One worker's share of a dynamic search: the nodes at the top, and the subtrees below them.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{
    margins::Margins,
    state::{self, State},
    subtree::SubtreeExpander,
    top::{Top, TopNode},
};
use crate::{
    platform::Mutex,
    puzzle::{Moves, Position},
    search::exact::{
        iteration::StepResult,
        stack::{BATCH, Batch, Stack},
    },
    tables::{Automaton, dynamic::DynamicSet},
};

/// The most slack of a subtree's root. One less saves a fifth of the nodes, and takes nearly twice the
/// time.
pub const SUBTREE_SLACK: u32 = 2;
/// The least slack at which the ends are compared. A comparison takes as long as some 15,000 nodes, and
/// saves a quarter of those below it.
const TURNING_SLACK: u32 = SUBTREE_SLACK + 2;
/// A comparison searches from both ends with ever more slack, until that takes so many nodes. More tell no better.
const PROBE_NODES: u64 = 500;
/// One more move of slack can multiply a probe, so it is cut off at so many nodes.
const MOST_PROBE_NODES: u64 = 20 * PROBE_NODES;
/// The work of a step in nodes of subtrees, and what a move at the top counts for.
const STEP_WORK: u64 = 4096;
const TOP_WORK: u64 = 32;

/// What all workers of a search share.
pub struct Context {
    pub top: Top,
    pub root: TopNode,
    /// Any state, to fill memory with.
    filler: State,
    /// For each prefix that has been followed, the least bound that lets a search go on from it.
    least_bounds: Mutex<FxHashMap<Moves, u32>>,
}

pub struct Dynamic {
    pub context: Arc<Context>,
    pub bound: u32,
    /// There are none, except in a potential search.
    pub margins: Margins,
    /// What is left to explore. Each feeds the next when that runs low.
    pub prefixes: Vec<Moves>,
    pub top: Vec<TopNode>,
    pub stack: Stack<State>,
    pub batch: Batch<State>,
}

impl Dynamic {
    pub fn of(position: &Position, set: Arc<DynamicSet>, automaton: Arc<Automaton>) -> Option<Self> {
        let top = Top::new(set, automaton);
        let root = top.root(position)?;
        let filler = top.narrow(&root, root.estimate);
        Some(Self::new(Arc::new(Context { top, root, filler, least_bounds: Mutex::default() }), 0))
    }

    pub fn new(context: Arc<Context>, bound: u32) -> Self {
        let stack = Stack::new(context.filler);
        let margins = Margins::NONE;
        Self { context, bound, margins, prefixes: Vec::new(), top: Vec::new(), batch: stack.empty_batch(), stack }
    }

    /// The moves that may now lead away from the goal, unless the node is beyond the bound.
    pub fn slack(&self, node: &TopNode) -> Option<u32> {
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
                self.stack.note_early_solutions(1, state::is_goal_with_two_left);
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
    pub fn expand_top(&mut self, parent: &TopNode) -> u64 {
        let children = self.context.top.children(parent).sorted_by_key(|child| child.estimate);
        children.map(|child| self.admit(child)).count() as u64
    }

    /// Whether a node's ends are to be compared, which they are once for each move of slack that is spent.
    /// If so, it is marked as compared.
    pub fn is_due_a_comparison(&self, node: &mut TopNode) -> bool {
        let slack = self.slack(node).unwrap_or(0);
        slack >= TURNING_SLACK && slack < std::mem::replace(&mut node.compared_with_slack, slack)
    }

    /// Admits a node from the end that has the smaller tree. Returns the nodes that it took to tell.
    pub fn admit_better_end(&mut self, node: TopNode) -> u64 {
        let mut nodes = 0;
        let mut is_turned = false;
        let turned = self.context.top.turned(&node);
        if let Some(turned) = &turned {
            for left in (node.estimate.min(turned.estimate)..self.bound - node.depth()).step_by(2) {
                let [ours, theirs] = [&node, turned].map(|end| self.probe(end, left));
                nodes += ours + theirs;
                is_turned = theirs < ours;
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
        let mut stack = Stack::new(self.context.filler);
        let mut nodes = 0;
        if node.estimate <= left {
            stack.push_root(self.context.top.narrow(node, left), left);
        }
        let mut expander = SubtreeExpander::below(&self.context.top, Margins::NONE);
        while nodes < MOST_PROBE_NODES && stack.pop(&mut self.batch) {
            nodes += expander.expand(&self.batch, &mut stack);
        }
        nodes
    }

    /// Starts afresh, on the paths that begin with one of some prefixes.
    pub fn begin(&mut self, bound: u32, prefixes: &[Moves]) {
        self.bound = bound;
        self.prefixes = prefixes.to_vec();
        self.top.clear();
        self.stack.clear();
    }

    /// Takes one step.
    pub fn advance(&mut self, nodes: &mut u64) -> StepResult {
        let context = self.context.clone();
        let mut expander = SubtreeExpander::below(&context.top, self.margins);
        let mut work = 0;
        loop {
            let is_low = self.stack.len() < BATCH;
            let (generated, weight) = if let Some((path, last)) = self.stack.solutions.pop() {
                return last.junction.solution(&path).map_or(StepResult::Paused, StepResult::Found);
            } else if work >= STEP_WORK {
                return StepResult::Paused;
            } else if let Some(mut node) = self.top.pop_if(|_| is_low) {
                if self.is_due_a_comparison(&mut node) {
                    *nodes += self.admit_better_end(node);
                    return StepResult::Paused;
                }
                (self.expand_top(&node), TOP_WORK)
            } else if let Some(prefix) = self.prefixes.pop_if(|_| is_low) {
                (self.follow(prefix), TOP_WORK)
            } else if self.stack.pop(&mut self.batch) {
                (expander.expand(&self.batch, &mut self.stack), 1)
            } else {
                return StepResult::Exhausted;
            };
            *nodes += generated;
            work += generated * weight;
        }
    }
}
