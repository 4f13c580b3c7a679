//! Generates and scores the successors of a beam's states, a batch at a time.
//!
//! Each term of a score reads a table that is larger than the first-level cache, through a chain of
//! dependent loads. So each term has a loop of its own over the whole batch. The processor then overlaps
//! the chains, and related states find the same lines still in the cache.

use std::iter;

use super::{
    back_pointers::{BackPointer, MAX_RUN},
    score::{Block, Score, Step, hash_after},
};
use crate::puzzle::{Direction, Metric, Shape};

/// The bits of the hash below the score in a rank, which break ties.
pub const TIE_BITS: u32 = 6;
/// The rank of the goal, which is below all others.
pub const GOAL_RANK: i32 = i32::MIN;

/// A state that has been scored but not built.
#[derive(Clone, Copy, Default)]
pub struct Successor {
    pub hash: u64,
    /// The first term of its score.
    pub sum: i32,
    pub rank: i32,
    pub origin: BackPointer,
    pub blank: u16,
}

/// A way from a state to one successor, or in the multi-tile metric to one after another.
#[derive(Clone, Copy)]
struct Ray {
    /// The first block of its state.
    state: u32,
    /// The index of the successor that its next step leads to.
    successor: u32,
    from: u16,
    direction: Direction,
    steps_left: u8,
}

/// The successors of the layer that is being built.
#[derive(Default)]
pub struct Successors {
    pub all: Vec<Successor>,
    /// The lowest rank among them, with the first origin that has it.
    pub lowest: Option<(i32, BackPointer)>,
    /// What `reach` and `strides` are for.
    rules: Option<(Shape, Metric)>,
    /// The steps that one move can make from each cell, in each direction.
    reach: Vec<[u8; 4]>,
    /// What each direction adds to the number of a cell.
    strides: [isize; 4],
    /// The size of a state.
    blocks: usize,
    /// The rays of the batch.
    rays: Vec<Ray>,
    /// The states of rays that have gone beyond their first step.
    scratch: Vec<Block>,
}

impl Successors {
    pub fn set_rules(&mut self, shape: Shape, metric: Metric, blocks: usize) {
        self.blocks = blocks;
        if self.rules.replace((shape, metric)) != Some((shape, metric)) {
            let most = if metric == Metric::MultiTile { MAX_RUN } else { 1 };
            let line = |cell, way| iter::successors(shape.step(cell, way), move |&cell| shape.step(cell, way));
            let reach = |cell| Direction::ALL.map(|way| line(cell, way).take(most).count() as u8);
            self.reach = (0..shape.cells()).map(reach).collect();
            self.strides = [-(shape.width() as isize), shape.width() as isize, -1, 1];
        }
    }

    /// The steps of the move that leads to a successor.
    #[inline(always)]
    pub fn steps_to(&self, Successor { origin, blank, .. }: Successor) -> impl Iterator<Item = Step> {
        let direction = origin.direction();
        let stride = self.strides[direction as usize];
        (1..origin.tiles() as isize + 1)
            .rev()
            .map(move |behind| step(&self.strides, usize::from(blank).wrapping_add_signed(-behind * stride), direction))
    }

    /// Adds the successors of a state to the batch, as copies of their parent. `last` is the move that led to that.
    #[inline(always)]
    pub fn list(&mut self, state: usize, parent: Successor, last: Option<Direction>) {
        let reach = self.reach[usize::from(parent.blank)];
        let has_runs = self.has_runs();
        // No move takes back the last, and no run goes on with it.
        let closed = last.map_or(0, |last| 1 << last.opposite() as u8 | u8::from(has_runs) << last as u8);
        // As a set of bits, the open directions cost one unpredictable branch rather than four.
        let mut open = (0..4).fold(0, |open, way| open | u8::from(reach[way] > 0) << way) & !closed;
        while open != 0 {
            let direction = Direction::from_bits(open.trailing_zeros() as usize);
            open &= open - 1;
            let first_block = (state * self.blocks) as u32;
            let steps_left = reach[direction as usize];
            let successor = self.all.len() as u32;
            self.rays.push(Ray { state: first_block, successor, from: parent.blank, direction, steps_left });
            for tiles in 1..usize::from(steps_left) + 1 {
                self.all.push(Successor { origin: BackPointer::new(state, direction, tiles), ..parent });
            }
        }
    }

    /// Scores the batch, whose parents are among `states`: the first step of every ray, then the second, and so on.
    pub fn score<S: Score>(&mut self, score: &S, states: &[Block]) {
        self.score_steps(score, states);
        if !self.has_runs() {
            return self.rays.clear();
        }
        let mut scratch = std::mem::take(&mut self.scratch);
        scratch.clear();
        self.rays.retain(|ray| ray.steps_left > 1);
        for ray in &mut self.rays {
            let state = std::mem::replace(&mut ray.state, scratch.len() as u32);
            scratch.extend_from_slice(&states[state as usize..][..self.blocks]);
        }
        while !self.rays.is_empty() {
            for ray in &mut self.rays {
                let made = step(&self.strides, ray.from.into(), ray.direction);
                score.slide(&mut scratch[ray.state as usize..][..self.blocks], made);
                let Successor { hash, sum, .. } = self.all[ray.successor as usize];
                ray.successor += 1;
                ray.from = made.to as u16;
                ray.steps_left -= 1;
                let next = &mut self.all[ray.successor as usize];
                next.hash = hash;
                next.sum = sum;
            }
            self.score_steps(score, &scratch);
            self.rays.retain(|ray| ray.steps_left > 1);
        }
        self.scratch = scratch;
    }

    #[inline(always)]
    fn has_runs(&self) -> bool {
        matches!(self.rules, Some((_, Metric::MultiTile)))
    }

    #[inline(never)]
    fn score_steps<S: Score>(&mut self, score: &S, states: &[Block]) {
        let blocks = self.blocks;
        let strides = self.strides;
        let all = &mut self.all[..];
        let steps = self.rays.iter().map(|ray| {
            let state = &states[ray.state as usize..][..blocks];
            (state, step(&strides, ray.from.into(), ray.direction), ray.successor as usize)
        });
        for (state, step, at) in steps.clone() {
            let successor = &mut all[at];
            successor.hash = hash_after(successor.hash, score.tile(state, step.to), step);
            successor.sum += score.change(state, step);
            successor.blank = step.to as u16;
        }
        for (state, step, at) in steps {
            let successor = &mut all[at];
            let estimate = successor.sum + score.nonlinear_term(state, step);
            successor.rank = estimate << TIE_BITS | (successor.hash >> (u64::BITS - TIE_BITS)) as i32;
            let ranked = (if successor.hash == 0 { GOAL_RANK } else { successor.rank }, successor.origin);
            if self.lowest.is_none_or(|lowest| ranked < lowest) {
                self.lowest = Some(ranked);
            }
        }
    }
}

#[inline(always)]
fn step(strides: &[isize; 4], from: usize, direction: Direction) -> Step {
    Step { from, to: from.wrapping_add_signed(strides[direction as usize]), direction }
}
