//! Beam search for any [`Score`], in either metric.
//!
//! A layer holds states that are equally many moves from the root. Their children are only scored,
//! as small [`Candidate`]s. The best `width` of those are then built, and each has its own children
//! scored at once, while it is still in the cache. Candidates stay in the order of their parents,
//! so memory is read in sequence and a layer can be left off at any point.
//!
//! Nothing here is exact, and nothing needs to be. The cut-off comes from a sample, so a layer has
//! only about `width` states. Repeats are found in a lossy table, which can forget a state or,
//! rarely, mistake one.

use super::{
    back_pointers::{BackPointers, MAX_RUN, Origin, Trace},
    score::{Block, Root, Score, Step, hash_after},
};
use crate::puzzle::{Direction, Metric, Shape};

/// The most candidates read to find a layer's cut-off. The width is then off by some 5%.
const SAMPLE: usize = 512;
/// The candidates held against the cut-off in one go, so that the test needs no branch.
const BATCH: usize = 64;
/// A narrow beam remembers more layers, lest it go round in circles.
const MIN_SEEN: usize = 1024;
/// The bits of the hash below the score in a rank, which break ties.
const TIE_BITS: u32 = 6;
/// Sets of directions, with a bit for each.
const VERTICAL: u8 = 0b0011;
const HORIZONTAL: u8 = 0b1100;

/// The most that a search will be asked for, and what its moves are.
#[derive(Clone, Copy)]
pub struct Limits {
    pub width: usize,
    pub depth: usize,
    pub metric: Metric,
}

/// A child that has been scored but not built.
#[derive(Clone, Copy, Default)]
struct Candidate {
    hash: u64,
    /// The first part of its score.
    sum: i32,
    rank: i32,
    origin: Origin,
    blank: u16,
}

/// The best child of a layer.
#[derive(Clone, Copy)]
pub struct Leaf {
    /// The moves from the root.
    pub depth: usize,
    pub score: i32,
    pub is_goal: bool,
    origin: Origin,
}

impl Leaf {
    /// Begins to find the moves to it.
    pub fn trace(self) -> Trace {
        Trace::new(self.depth - 1, self.origin)
    }
}

/// The buffers of a search, which serve again for the next.
#[derive(Default)]
pub struct Beam {
    /// The shape that `open` is for, with the directions that stay on the grid from each cell.
    shape: Option<Shape>,
    open: Vec<u8>,
    /// What each direction adds to the number of a cell.
    strides: [isize; 4],
    has_runs: bool,
    /// The size of a state.
    blocks: usize,
    /// The layer that `candidates` came from, and the one being built of them.
    parents: Vec<Block>,
    states: Vec<Block>,
    /// The state in the course of a run.
    scratch: Vec<Block>,
    built: usize,
    max_states: usize,
    candidates: Vec<Candidate>,
    children: Vec<Candidate>,
    /// The lowest rank among the children so far, and that child's origin. A goal ranks lowest of all.
    lowest: (i32, Origin),
    best: Option<Leaf>,
    /// The next candidate to look at, and the worst rank to keep. None between layers.
    cursor: Option<(usize, i32)>,
    sample: Vec<i32>,
    seen: Vec<u32>,
    back_pointers: BackPointers,
    nodes: u64,
}

/// Empties a buffer. One that is too small is freed first, so that its contents are not copied.
fn make_room<T>(buffer: &mut Vec<T>, capacity: usize) {
    buffer.clear();
    if buffer.capacity() < capacity {
        *buffer = Vec::new();
        buffer.reserve_exact(capacity);
    }
}

/// The most children of a state other than the root.
pub fn branching(shape: Shape, metric: Metric) -> usize {
    match metric {
        Metric::SingleTile => 3,
        Metric::MultiTile => (shape.width().max(shape.height()) - 1).min(2 * MAX_RUN),
    }
}

impl Beam {
    /// The greatest width, up to that of `limits`, at which a search stays within `bytes`.
    pub fn widest<S: Score>(
        bytes: usize,
        shape: Shape,
        blocks: usize,
        Limits { width, depth, metric }: Limits,
    ) -> usize {
        let layer = blocks * size_of::<Block>() + branching(shape, metric) * size_of::<Candidate>();
        let pointers = BackPointers::bytes(1024, depth, metric).div_ceil(1024);
        let per_state = 2 * layer + 2 * S::LAYERS_SEEN * size_of::<u32>() + pointers;
        (bytes.saturating_sub(BackPointers::bytes(1, depth, metric)) / per_state * 7 / 8).min(width).max(1)
    }

    /// Forgets the last search and scores the children of a root, which must not be the goal.
    pub fn start<S: Score>(&mut self, score: &S, root: &Root, Limits { width, depth, metric }: Limits) {
        let shape = score.shape();
        if self.shape.replace(shape) != Some(shape) {
            let open = |cell| shape.neighbours(cell).map(|(way, _)| 1 << way as u8).sum::<u8>();
            self.open = (0..shape.cells()).map(open).collect();
            self.strides = [-(shape.width() as isize), shape.width() as isize, -1, 1];
        }
        (self.has_runs, self.blocks) = (metric == Metric::MultiTile, root.state.len());
        self.max_states = width + width / 8;
        for states in [&mut self.parents, &mut self.states] {
            make_room(states, self.max_states * self.blocks);
        }
        for candidates in [&mut self.candidates, &mut self.children] {
            make_room(candidates, branching(shape, metric) * (self.max_states + 1));
        }
        self.scratch.clone_from(&root.state);
        self.seen = vec![0; (S::LAYERS_SEEN * width).max(MIN_SEEN.min(4 * width * depth)).next_power_of_two()];
        self.back_pointers.reset(self.max_states, depth, metric);

        self.states.extend_from_slice(&root.state);
        (self.built, self.lowest.0) = (1, i32::MAX);
        self.is_new(root.hash);
        let candidate = Candidate { hash: root.hash, sum: root.sum, blank: root.blank as u16, ..Candidate::default() };
        self.expand(score, candidate, None);
        self.end_layer();
    }

    /// Goes on with the current layer, or begins the next with about `width` states, and takes the
    /// children that it scores off `work`. Returns whether the layer is complete.
    pub fn advance<S: Score>(&mut self, score: &S, width: usize, work: &mut usize) -> bool {
        let (mut next, cutoff) = self.cursor.unwrap_or_else(|| (0, self.begin_layer(width)));
        while next < self.candidates.len() {
            self.cursor = Some((next, cutoff));
            if *work == 0 {
                return false;
            }
            let end = self.candidates.len().min(next + BATCH);
            let (mut kept, mut count) = ([0; BATCH], 0);
            for index in next..end {
                kept[count % BATCH] = index as u32;
                count += usize::from(self.candidates[index].rank <= cutoff);
            }
            let mut fresh = 0;
            for index in 0..count {
                let candidate = kept[index];
                kept[fresh] = candidate;
                fresh += usize::from(self.is_new(self.candidates[candidate as usize].hash));
            }
            let before = self.children.len();
            for &index in &kept[..fresh.min(self.max_states - self.built)] {
                self.build(score, self.candidates[index as usize]);
            }
            (next, *work) = (end, work.saturating_sub(self.children.len() - before + 1));
        }
        self.end_layer();
        true
    }

    /// The best child of the last complete layer. There is none once every state within reach has been seen.
    pub fn best(&self) -> Option<Leaf> {
        self.best
    }

    /// The states scored, over all searches.
    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    pub fn back_pointers(&self) -> &BackPointers {
        &self.back_pointers
    }

    /// The whole of [`Leaf::trace`] at once, for narrow beams.
    pub fn path_to(&self, leaf: Leaf) -> Vec<Direction> {
        leaf.trace().advance(&self.back_pointers, usize::MAX).expect("the trace has no limit")
    }

    fn begin_layer(&mut self, width: usize) -> i32 {
        self.back_pointers.begin_layer(self.built);
        (self.built, self.lowest.0) = (0, i32::MAX);
        let count = self.candidates.len();
        if count <= width {
            return i32::MAX;
        }
        self.sample.clear();
        self.sample.extend(self.candidates.iter().step_by(count.div_ceil(SAMPLE)).map(|candidate| candidate.rank));
        let last = (self.sample.len() * width).div_ceil(count) - 1;
        *self.sample.select_nth_unstable(last).1
    }

    fn end_layer(&mut self) {
        let ((rank, origin), depth) = (self.lowest, self.back_pointers.layers() + 1);
        let (is_goal, has_children) = (rank == i32::MIN, !self.children.is_empty());
        let score = if is_goal { 0 } else { rank >> TIE_BITS };
        self.best = has_children.then_some(Leaf { depth, score, is_goal, origin });
        self.nodes += self.children.len() as u64;
        std::mem::swap(&mut self.parents, &mut self.states);
        std::mem::swap(&mut self.candidates, &mut self.children);
        self.children.clear();
        self.states.clear();
        self.cursor = None;
    }

    #[inline(always)]
    fn is_new(&mut self, hash: u64) -> bool {
        let slot = (hash >> 36) as usize & (self.seen.len() - 1);
        std::mem::replace(&mut self.seen[slot], hash as u32) != hash as u32
    }

    #[inline(always)]
    fn step(&self, from: usize, direction: Direction) -> Step {
        Step { from, to: from.wrapping_add_signed(self.strides[direction as usize]), direction }
    }

    /// Builds a candidate's state and scores its children.
    #[inline(always)]
    fn build<S: Score>(&mut self, score: &S, candidate: Candidate) {
        let (origin, start) = (candidate.origin, self.states.len());
        let (direction, stride) = (origin.direction(), self.strides[origin.direction() as usize]);
        self.states.extend_from_slice(&self.parents[origin.parent() * self.blocks..][..self.blocks]);
        for behind in (1..origin.tiles() as isize + 1).rev() {
            let step = self.step(usize::from(candidate.blank).wrapping_add_signed(-behind * stride), direction);
            score.slide(&mut self.states[start..], step);
        }
        self.back_pointers.keep(origin);
        self.built += 1;
        self.expand(score, candidate, Some(direction));
    }

    /// Scores the children of the state that was built last.
    #[inline(always)]
    fn expand<S: Score>(&mut self, score: &S, parent: Candidate, last: Option<Direction>) {
        let (index, blank) = (self.built - 1, usize::from(parent.blank));
        let closed = last.map_or(0, |last| match self.has_runs {
            true if last.is_vertical() => VERTICAL,
            true => HORIZONTAL,
            false => 1 << last.opposite() as u8,
        });
        // As a mask, the open directions cost one unpredictable branch rather than four.
        let mut open = self.open[blank] & !closed;
        while open != 0 {
            let direction = Direction::from_bits(open.trailing_zeros() as usize);
            open &= open - 1;
            let (mut step, mut child) = (self.step(blank, direction), parent);
            for tiles in 1..MAX_RUN + 1 {
                let state = if tiles == 1 { &self.states[index * self.blocks..] } else { &self.scratch };
                child.hash = hash_after(child.hash, score.tile(state, step.to), step);
                child.sum += score.change(state, step);
                let estimate = child.sum + score.outlook(state, step);
                child.rank = estimate << TIE_BITS | (child.hash >> (u64::BITS - TIE_BITS)) as i32;
                (child.origin, child.blank) = (Origin::new(index, direction, tiles), step.to as u16);
                let rank = if child.hash == 0 { i32::MIN } else { child.rank };
                if rank < self.lowest.0 {
                    self.lowest = (rank, child.origin);
                }
                self.children.push(child);
                if !self.has_runs || self.open[step.to] & 1 << direction as u8 == 0 {
                    break;
                }
                if tiles == 1 {
                    self.scratch.copy_from_slice(&self.states[index * self.blocks..]);
                }
                score.slide(&mut self.scratch, step);
                step = self.step(step.to, direction);
            }
        }
    }
}
