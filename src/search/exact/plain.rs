//! Depth-first search without tables, for any shape and either metric.
//!
//! A large board is too big to copy for each node, so this search makes and takes back moves on
//! one grid, a tile at a time. In the multi-tile metric a move that goes on in the last direction
//! is free.

use super::{
    Iteration, Outcome,
    estimate::{Estimate, Grid},
};
use crate::puzzle::{Direction, Metric, Position};

/// The nodes that one step generates on a small board. Each costs more as lines grow longer.
const STEP_NODES: usize = 4096;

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
pub struct Plain<H> {
    grid: Grid,
    heuristic: H,
    estimate: u32,
    bound: u32,
    path: Vec<Frame>,
    step_nodes: usize,
}

impl<H: Estimate> Plain<H> {
    pub fn new(position: &Position) -> Self {
        let grid = Grid::new(position);
        let (heuristic, step_nodes) = (H::new(&grid), STEP_NODES * 16 / (12 + position.shape().height()));
        Self { estimate: heuristic.remaining(None), grid, heuristic, bound: 0, path: Vec::new(), step_nodes }
    }

    fn slide(&mut self, direction: Direction) {
        let shift = self.grid.slide(direction);
        self.heuristic.update(&self.grid, &shift);
    }

    fn retreat(&mut self) {
        if let Some(Frame { last: Some(last), .. }) = self.path.pop() {
            self.slide(last.opposite());
        }
    }
}

impl<H: Estimate> Iteration for Plain<H> {
    fn estimate(&self) -> u32 {
        self.estimate
    }

    fn restart(&mut self, bound: u32) {
        while !self.path.is_empty() {
            self.retreat();
        }
        self.bound = bound;
        self.path.push(Frame { last: None, cost: 0, untried: self.grid.open() });
    }

    fn step(&mut self, nodes: &mut u64) -> Outcome {
        let pause = *nodes + self.step_nodes as u64;
        while *nodes < pause {
            let Some(frame) = self.path.last_mut() else { return Outcome::Exhausted };
            if frame.untried == 0 {
                self.retreat();
                continue;
            }
            let direction = Direction::from_bits(frame.untried.trailing_zeros() as usize);
            frame.untried &= frame.untried - 1;
            let last = Some(direction);
            let cost = frame.cost + u32::from(H::METRIC == Metric::SingleTile || frame.last != last);
            *nodes += 1;
            self.slide(direction);
            if cost + self.heuristic.remaining(last) > self.bound {
                self.slide(direction.opposite());
            } else if self.heuristic.is_solved() {
                self.path.push(Frame { last, cost, untried: 0 });
                return Outcome::Found(self.path.iter().filter_map(|frame| frame.last).collect());
            } else {
                self.path.push(Frame { last, cost, untried: self.grid.open() & !(1 << direction.opposite() as u8) });
            }
        }
        Outcome::Paused
    }

    fn split(&mut self) -> Option<Box<dyn Iteration>> {
        // What is untried nearest the root is the largest piece.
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
