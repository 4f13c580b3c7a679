//! Depth-first search a node at a time, for any shape, goal and metric.
//!
//! A large board is too big to copy for each node, so this search makes and takes back moves on
//! one grid, a tile at a time. In the multi-tile metric a move that goes on in the last direction
//! is free.

use std::marker::PhantomData;

use super::{
    heuristic::{Grid, Heuristic},
    iteration::{Iteration, StepResult},
    sampling::{Sampling, Stratified, Tree},
};
use crate::puzzle::{Direction, Metric, Moves, Position};

/// The nodes that one step generates on a board of this height. Each costs more as lines grow longer.
const STEP_NODES: usize = 4096;
const STEP_HEIGHT: usize = 4;
/// A node takes as long as its board's height and this, in the time to read one cell of a line.
const NODE_OVERHEAD: usize = 12;

/// A node on the present path.
#[derive(Clone, Copy)]
struct Frame {
    /// The move that led here.
    last: Option<Direction>,
    cost: u32,
    /// The directions not yet tried, as a set of bits.
    untried: u8,
}

#[derive(Clone)]
pub struct Backtracking<H> {
    grid: Grid,
    heuristic: H,
    estimate: u32,
    bound: u32,
    path: Vec<Frame>,
    /// The prefixes that are yet to be searched.
    prefixes: Vec<Moves>,
    step_nodes: usize,
}

impl<H: Heuristic> Backtracking<H> {
    pub fn boxed(position: &Position, heuristic: impl FnOnce(&Grid) -> H) -> Box<dyn Iteration> {
        let grid = Grid::new(position);
        let heuristic = heuristic(&grid);
        let step_nodes = STEP_NODES * (NODE_OVERHEAD + STEP_HEIGHT) / (NODE_OVERHEAD + usize::from(grid.sides()[1]));
        let estimate = heuristic.at_root(heuristic.remaining(None));
        Box::new(Self { estimate, grid, heuristic, bound: 0, path: Vec::new(), prefixes: Vec::new(), step_nodes })
    }

    /// Goes back to the root, and has nothing left to search.
    fn clear(&mut self) {
        while !self.path.is_empty() {
            self.retreat();
        }
        self.prefixes.clear();
    }

    #[inline(always)]
    fn take_back(&mut self, direction: Direction) {
        let shift = self.grid.slide(direction.opposite());
        self.heuristic.undo(&self.grid, &shift);
    }

    /// Makes the next untried move from the end of the path, and keeps it if it is within the bound.
    #[inline(always)]
    fn try_next(&mut self) -> bool {
        let frame = self.path.last_mut().expect("the path has a node");
        let direction = Direction::from_bits(frame.untried.trailing_zeros() as usize);
        frame.untried &= frame.untried - 1;
        let last = Some(direction);
        let has_runs = self.heuristic.metric() == Metric::MultiTile;
        let cost = frame.cost + u32::from(!has_runs || frame.last != last);
        let shift = self.grid.slide(direction);
        self.heuristic.update(&self.grid, &shift);
        if cost + self.heuristic.remaining(last) > self.bound {
            self.take_back(direction);
            return false;
        }
        let mut untried = self.grid.open() & !(1 << direction.opposite() as u8);
        if self.heuristic.is_solved() {
            untried = 0;
        } else if has_runs && cost + self.heuristic.remaining(None) > self.bound {
            // The run may not end here.
            untried &= 1 << direction as u8;
        }
        self.path.push(Frame { last, cost, untried });
        true
    }

    /// Prunes the end of the path if its board has been reached before at no greater cost. Only the run that is under
    /// way goes on, since the earlier visit may have had to pay for it.
    #[inline(always)]
    fn pass_over_repeat(&mut self) {
        if let Some(Frame { last: Some(last), cost, untried }) = self.path.last_mut()
            && self.heuristic.is_repeat(*cost)
        {
            *untried &= u8::from(self.heuristic.metric() == Metric::MultiTile) << *last as u8;
        }
    }

    /// Sets out from the root along a prefix, as far as the bound allows. Its last move is left for the
    /// search to make, since that may reach the goal.
    fn follow(&mut self, prefix: &Moves) {
        self.path.push(Frame { last: None, cost: 0, untried: self.grid.open() });
        for (made, direction) in (1..).zip(prefix.iter()) {
            let frame = self.path.last_mut().expect("the path has a node");
            frame.untried &= 1 << direction as u8;
            if made == prefix.len() || frame.untried == 0 || !self.try_next() {
                break;
            }
        }
    }

    fn retreat(&mut self) {
        if let Some(Frame { last: Some(last), .. }) = self.path.pop() {
            self.take_back(last);
        }
    }
}

impl<H: Heuristic> Iteration for Backtracking<H> {
    fn estimate(&self) -> u32 {
        self.estimate
    }

    fn restart(&mut self, bound: u32) {
        self.restart_within(bound, &[Moves::default()]);
    }

    fn restart_within(&mut self, bound: u32, prefixes: &[Moves]) {
        self.clear();
        self.heuristic.forget(!prefixes.is_empty());
        self.bound = bound;
        self.prefixes = prefixes.to_vec();
    }

    fn sample(&self, bound: u32) -> Box<dyn Sampling> {
        let mut root = self.clone();
        root.restart_within(bound, &[]);
        root.follow(&Moves::default());
        Stratified::boxed(Clones(PhantomData), root)
    }

    fn step(&mut self, nodes: &mut u64) -> StepResult {
        let pause = *nodes + self.step_nodes as u64;
        while *nodes < pause {
            let Some(frame) = self.path.last() else {
                let Some(prefix) = self.prefixes.pop() else { return StepResult::Exhausted };
                *nodes += prefix.len() as u64;
                self.follow(&prefix);
                continue;
            };
            if frame.untried == 0 {
                self.retreat();
                continue;
            }
            *nodes += 1;
            if !self.try_next() {
                continue;
            }
            if self.heuristic.is_solved() {
                return StepResult::Found(self.path.iter().filter_map(|frame| frame.last).collect());
            }
            self.pass_over_repeat();
        }
        StepResult::Paused
    }

    fn split(&mut self) -> Option<Box<dyn Iteration>> {
        if !self.prefixes.is_empty() && (self.prefixes.len() > 1 || !self.path.is_empty()) {
            let prefixes = self.prefixes.split_off(self.prefixes.len() / 2);
            let mut given = self.clone();
            given.clear();
            given.prefixes = prefixes;
            return Some(Box::new(given));
        }
        // What is untried nearest the root is the largest share.
        let depth =
            self.path.iter().position(|frame| frame.untried != 0).filter(|depth| depth + 1 < self.path.len())?;
        let mut given = self.clone();
        while given.path.len() > depth + 1 {
            given.retreat();
        }
        self.path[depth].untried = 0;
        Some(Box::new(given))
    }
}

/// A tree whose nodes are whole searches, each at the end of its path.
struct Clones<H>(PhantomData<H>);

impl<H: Heuristic> Tree for Clones<H> {
    type Node = Backtracking<H>;

    fn expand(&mut self, parents: &[Backtracking<H>], children: &mut Vec<Backtracking<H>>) -> u64 {
        let mut generated = 0;
        for parent in parents {
            // Only the last frame is ever used again.
            let mut search = parent.clone();
            search.path.drain(..search.path.len() - 1);
            while search.path[0].untried != 0 {
                generated += 1;
                if search.try_next() {
                    children.push(search.clone());
                    search.retreat();
                }
            }
        }
        generated
    }

    fn stratum(&self, node: &Backtracking<H>) -> u32 {
        let Frame { last, cost, .. } = node.path[node.path.len() - 1];
        cost + node.heuristic.remaining(last)
    }
}
