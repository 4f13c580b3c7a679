//! Estimates the nodes of an iteration without making it, by stratified sampling (Chen 1992).
//!
//! The tree is followed a depth at a time. Nodes that look alike to the heuristic form a *stratum*,
//! and a few of them are drawn to stand for the weight of all. The rare nodes with much slack, which
//! have most of the tree below them, are so never lost among the many with little.

use std::collections::BTreeMap;

use super::stack::BATCH;
use crate::puzzle::scramble::Random;

/// An estimate in the making.
pub trait Sampling: Send {
    /// Works for about a tenth of a millisecond, and ends with the nodes that the iteration generates.
    fn step(&mut self) -> Option<f64>;
}

/// The tree of one iteration.
pub trait Tree: Send {
    type Node: Clone + Send;

    /// The nodes that are drawn from each stratum. The time goes with them, and the error with the inverse of their root.
    const DRAWS: usize = BATCH;
    /// The calls of [`Self::expand`] in a step.
    const STEP_BATCHES: usize = 8;

    /// Adds the children of up to [`BATCH`] nodes that are within the bound, and returns the number generated.
    fn expand(&mut self, parents: &[Self::Node], children: &mut Vec<Self::Node>) -> u64;

    fn stratum(&self, node: &Self::Node) -> u32;
}

pub struct Stratified<T: Tree> {
    tree: T,
    /// The batches of this depth that are yet to be expanded, and the nodes that each of their nodes stands for.
    batches: Vec<(Vec<T::Node>, f64)>,
    /// The children so far, by stratum.
    children: BTreeMap<u32, Vec<(T::Node, f64)>>,
    random: Random,
    nodes: f64,
}

impl<T: Tree + 'static> Stratified<T> {
    pub fn boxed(tree: T, root: T::Node) -> Box<dyn Sampling> {
        let batches = vec![(vec![root], 1.0)];
        let children = BTreeMap::new();
        Box::new(Self { tree, batches, children, random: Random::new(1), nodes: 0.0 })
    }

    /// Draws nodes in proportion to their weights, at even intervals from a random start. One that is drawn
    /// several times is still expanded only once.
    fn draw(&mut self, nodes: Vec<(T::Node, f64)>) {
        let weight = nodes.iter().map(|(_, weight)| weight).sum::<f64>() / T::DRAWS as f64;
        let mut next = weight * (self.random.below(1 << 16) as f64 + 0.5) / 65536.0;
        let mut by_times_drawn = BTreeMap::<u32, Vec<_>>::new();
        for (node, own) in nodes {
            let times = ((own - next) / weight).ceil().max(0.0);
            next += times * weight - own;
            if times > 0.0 {
                by_times_drawn.entry(times as u32).or_default().push(node);
            }
        }
        for (times, nodes) in by_times_drawn {
            self.batches.extend(nodes.chunks(BATCH).map(|batch| (batch.to_vec(), weight * f64::from(times))));
        }
    }
}

impl<T: Tree + 'static> Sampling for Stratified<T> {
    fn step(&mut self) -> Option<f64> {
        let mut children = Vec::new();
        for _ in 0..T::STEP_BATCHES {
            let Some((parents, weight)) = self.batches.pop() else {
                std::mem::take(&mut self.children).into_values().for_each(|nodes| self.draw(nodes));
                return self.batches.is_empty().then_some(self.nodes);
            };
            self.nodes += weight * self.tree.expand(&parents, &mut children) as f64;
            for child in children.drain(..) {
                self.children.entry(self.tree.stratum(&child)).or_default().push((child, weight));
            }
        }
        None
    }
}
