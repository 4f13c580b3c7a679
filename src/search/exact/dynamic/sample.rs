//! The tree of a dynamic search, as a sample sees it.

use std::sync::Arc;

use super::{search::Dynamic, state::State, subtree::SubtreeExpander, top::TopNode};
use crate::search::exact::{
    sampling::{Sampling, Stratified, Tree},
    stack::Node,
};

/// Comparing ends is slow, so a sample does that only for so many nodes, which are the nearest to the root. On twelve of
/// Korf's 50, comparing at all nodes gives no better a forecast.
const COMPARISONS: u32 = 64;

pub fn begin(search: Dynamic) -> Box<dyn Sampling> {
    let root = Sampled::Top(Arc::new(search.context.root.clone()));
    Stratified::boxed(DynamicTree { search, comparisons: 0 }, root)
}

struct DynamicTree {
    search: Dynamic,
    comparisons: u32,
}

#[derive(Clone)]
enum Sampled {
    Top(Arc<TopNode>),
    Below(Node<State>),
}

impl DynamicTree {
    fn expand_top(&mut self, mut node: TopNode) -> u64 {
        if self.comparisons < COMPARISONS && self.search.is_due_a_comparison(&mut node) {
            self.comparisons += 1;
            return self.search.admit_better_end(node);
        }
        self.search.expand_top(&node)
    }
}

impl Tree for DynamicTree {
    type Node = Sampled;

    const DRAWS: usize = 128;
    const STEP_BATCHES: usize = 1;

    fn expand(&mut self, parents: &[Sampled], children: &mut Vec<Sampled>) -> u64 {
        self.search.stack.clear();
        let mut generated = 0;
        for parent in parents {
            match parent {
                Sampled::Top(node) => generated += self.expand_top(TopNode::clone(node)),
                Sampled::Below(node) => self.search.stack.push_root(node.state, node.left.into()),
            }
        }
        // The parents are of one stratum, so all are of one kind.
        let search = &mut self.search;
        if matches!(parents, [Sampled::Below(_), ..]) && search.stack.pop(&mut search.batch) {
            generated +=
                SubtreeExpander::below(&search.context.top, search.margins).expand(&search.batch, &mut search.stack);
        }
        children.extend(search.stack.nodes().iter().filter(|child| child.left > 0).copied().map(Sampled::Below));
        children.extend(search.top.drain(..).map(|child| Sampled::Top(child.into())));
        generated
    }

    fn stratum(&self, node: &Sampled) -> u32 {
        match node {
            Sampled::Top(node) => 1 << 16 | self.search.slack(node).unwrap_or(0),
            Sampled::Below(node) => node.state.stratum(),
        }
    }
}
