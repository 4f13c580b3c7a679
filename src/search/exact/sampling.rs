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
    /// The nodes of the next depth so far.
    children: Vec<T::Node>,
    strata: Strata,
    nodes: f64,
}

impl<T: Tree + 'static> Stratified<T> {
    pub fn boxed(tree: T, root: T::Node) -> Box<dyn Sampling> {
        let batches = vec![(vec![root], 1.0)];
        let strata = Strata { members: BTreeMap::new(), random: Random::new(1) };
        Box::new(Self { tree, batches, children: Vec::new(), strata, nodes: 0.0 })
    }
}

impl<T: Tree + 'static> Sampling for Stratified<T> {
    fn step(&mut self) -> Option<f64> {
        for _ in 0..T::STEP_BATCHES {
            let Some((parents, weight)) = self.batches.pop() else {
                for (places, weight) in self.strata.draw(T::DRAWS) {
                    self.batches.push((places.iter().map(|&place| self.children[place].clone()).collect(), weight));
                }
                self.children.clear();
                return self.batches.is_empty().then_some(self.nodes);
            };
            let mut children = Vec::new();
            self.nodes += weight * self.tree.expand(&parents, &mut children) as f64;
            for child in children {
                self.strata.add(self.tree.stratum(&child), self.children.len(), weight);
                self.children.push(child);
            }
        }
        None
    }
}

/// The nodes of one depth, which it knows only by their places in a list. So all kinds of tree share its code.
struct Strata {
    /// By stratum: each node's place, and the nodes that it stands for.
    members: BTreeMap<u32, Vec<(usize, f64)>>,
    random: Random,
}

impl Strata {
    fn add(&mut self, stratum: u32, place: usize, weight: f64) {
        self.members.entry(stratum).or_default().push((place, weight));
    }

    /// Empties the strata, and gives batches of places with the weight of each node in them.
    ///
    /// It draws nodes in proportion to their weights, at even intervals from a random start. One that is drawn several
    /// times is still expanded only once.
    fn draw(&mut self, draws: usize) -> Vec<(Vec<usize>, f64)> {
        let mut batches = Vec::new();
        for members in std::mem::take(&mut self.members).into_values() {
            let weight = members.iter().map(|(_, weight)| weight).sum::<f64>() / draws as f64;
            let mut next = weight * (self.random.below(1 << 16) as f64 + 0.5) / 65536.0;
            let mut by_times_drawn = BTreeMap::<u32, Vec<_>>::new();
            for (place, own) in members {
                let times = ((own - next) / weight).ceil().max(0.0);
                next += times * weight - own;
                if times > 0.0 {
                    by_times_drawn.entry(times as u32).or_default().push(place);
                }
            }
            for (times, places) in by_times_drawn {
                batches.extend(places.chunks(BATCH).map(|batch| (batch.to_vec(), weight * f64::from(times))));
            }
        }
        batches
    }
}
