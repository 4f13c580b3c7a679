//! Beam search for any [`Score`], in either metric.
//!
//! A layer holds states that are equally many moves from the root. Their [`Successor`]s are only
//! scored. The best `width` of those are then built a batch at a time, and each batch has its own
//! successors scored at once, while it is still in the cache. Successors stay in the order of their
//! parents, so memory is read in sequence and a layer can be left off at any point.
//!
//! Nothing here is exact, and nothing needs to be. The cut-off comes from a sample, so a layer has
//! only about `width` states. Repeats are found in a lossy table, which can forget a state or,
//! rarely, mistake one.

use std::collections::TryReserveError;

use super::{
    back_pointers::{BackPointer, BackPointers, MAX_RUN, Trace},
    layer::Layer,
    score::{Block, Root, Score},
    successors::{GOAL_RANK, Successor, Successors, TIE_BITS},
};
use crate::{
    platform::memory::{Charge, OutOfMemory, Purpose, prefetch},
    puzzle::{Direction, Metric, Shape},
};

/// The most candidates read to find a layer's cut-off. The width is then off by some 5%.
const SAMPLE: usize = 512;
/// The candidates that are held against the cut-off in one go. A byte numbers them.
const BATCH: usize = 256;
/// How many states before it is built a state's memory is asked for.
const PREFETCH_AHEAD: usize = 3;
/// The fewest slots for the states seen. A narrow beam thus remembers more layers, or it would go round in circles.
const MIN_SEEN: usize = 1024;
/// The bits of a hash from this one up choose its slot among the states seen, and the low 32 are kept there.
const SLOT_SHIFT: u32 = 36;
/// The table of states seen need not have more slots than this for each state that a whole search can keep.
const SLOTS_PER_STATE: usize = 4;
/// A layer has room for this fraction more states than its width, since its cut-off is only an estimate.
const SPARE_DIVISOR: usize = 8;

/// The most that a search will be asked for, and what its moves are.
#[derive(Clone, Copy)]
pub struct Limits {
    pub width: usize,
    pub depth: usize,
    pub metric: Metric,
}

/// The best child of a layer.
#[derive(Clone, Copy)]
pub struct Leaf {
    /// The moves from the root.
    pub depth: usize,
    pub score: i32,
    pub is_goal: bool,
    origin: BackPointer,
}

impl Leaf {
    /// Begins to find the moves to it.
    pub fn trace(self) -> Trace {
        Trace::new(self.depth - 1, self.origin)
    }
}

/// How far the building of a layer has come.
#[derive(Clone, Copy)]
struct Cursor {
    /// The next candidate to look at.
    next: usize,
    /// The worst rank to keep.
    cutoff: i32,
}

/// The buffers of a search, which serve again for the next.
#[derive(Default)]
pub struct Beam {
    /// The size of a state.
    blocks: usize,
    /// The layer that `candidates` came from, and the one being built of them.
    parents: Layer,
    states: Layer,
    built: usize,
    /// The width that there is memory for, and the most states that a layer of that width may have.
    max_width: usize,
    max_states: usize,
    candidates: Vec<Successor>,
    successors: Successors,
    best: Option<Leaf>,
    /// None between layers.
    cursor: Option<Cursor>,
    sample: Vec<i32>,
    seen: Vec<u32>,
    back_pointers: BackPointers,
    /// For the buffers on the heap. The layers count themselves.
    charge: Option<Charge>,
    nodes: u64,
}

/// Empties a buffer. One that is too small is freed first, so that its contents are not copied.
fn make_room<T>(buffer: &mut Vec<T>, capacity: usize) -> Result<(), TryReserveError> {
    buffer.clear();
    if buffer.capacity() < capacity {
        *buffer = Vec::new();
    }
    buffer.try_reserve_exact(capacity)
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
        let layer = blocks * size_of::<Block>() + branching(shape, metric) * size_of::<Successor>();
        // Back pointers share their words, so this is the mean over many states.
        const MANY: usize = 1024;
        let pointers = BackPointers::bytes(MANY, depth, metric).div_ceil(MANY);
        let per_state = 2 * layer + 2 * S::LAYERS_SEEN * size_of::<u32>() + pointers;
        let states = bytes.saturating_sub(BackPointers::bytes(1, depth, metric)) / per_state;
        (states * (SPARE_DIVISOR - 1) / SPARE_DIVISOR).min(width).max(1)
    }

    /// Forgets the last search and scores the children of a root, which must not be the goal.
    ///
    /// While the system refuses the memory, the width is halved. If it refuses that of a single state, this unwinds
    /// with [`OutOfMemory`], as exact searches do.
    pub fn start<S: Score>(&mut self, score: &S, root: &Root, mut limits: Limits) {
        loop {
            self.blocks = root.state.len();
            let Err(refusal) = self.allocate::<S>(score.shape(), limits) else { break };
            *self = Self { nodes: self.nodes, ..Self::default() };
            if limits.width == 1 {
                std::panic::resume_unwind(Box::new(refusal));
            }
            limits.width /= 2;
        }
        self.successors.set_rules(score.shape(), limits.metric, self.blocks);

        self.states.blocks_mut()[..self.blocks].copy_from_slice(&root.state);
        self.built = 1;
        self.successors.lowest = None;
        self.is_new(root.hash);
        let parent = Successor { hash: root.hash, sum: root.sum, blank: root.blank as u16, ..Successor::default() };
        self.successors.list(0, parent, None);
        self.successors.score(score, self.states.blocks());
        self.end_layer();
    }

    /// Goes on with the current layer, or begins the next with about `width` states, and takes the
    /// children that it scores off `work`. Returns whether the layer is complete.
    pub fn advance<S: Score>(&mut self, score: &S, width: usize, work: &mut usize) -> bool {
        let Cursor { mut next, cutoff } =
            self.cursor.unwrap_or_else(|| Cursor { next: 0, cutoff: self.begin_layer(width.min(self.max_width)) });
        while next < self.candidates.len() {
            self.cursor = Some(Cursor { next, cutoff });
            if *work == 0 {
                return false;
            }
            // Which candidates are kept cannot be predicted, so neither loop branches on it.
            let end = self.candidates.len().min(next + BATCH);
            let mut kept = [0; BATCH];
            let mut count = 0;
            for (offset, candidate) in self.candidates[next..end].iter().enumerate() {
                kept[count % BATCH] = offset as u8;
                count += usize::from(candidate.rank <= cutoff);
            }
            let mut fresh = 0;
            for index in 0..count {
                let offset = kept[index];
                kept[fresh] = offset;
                fresh += usize::from(self.is_new(self.candidates[next + usize::from(offset)].hash));
            }
            let before = self.successors.all.len();
            self.build(score, next, &kept[..fresh.min(self.max_states - self.built)]);
            self.successors.score(score, self.states.blocks());
            next = end;
            *work = work.saturating_sub(self.successors.all.len() - before + 1);
        }
        self.end_layer();
        true
    }

    /// The best child of the last complete layer. There is none once every state within reach has been seen.
    pub fn best(&self) -> Option<Leaf> {
        self.best
    }

    /// The width that the latest search was started with, or less if the system had no memory for that.
    pub fn max_width(&self) -> usize {
        self.max_width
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

    /// Makes the buffers ready for a search. They hold what they can of it even if that fails.
    fn allocate<S: Score>(&mut self, shape: Shape, Limits { width, depth, metric }: Limits) -> Result<(), OutOfMemory> {
        self.max_width = width;
        self.max_states = width + width / SPARE_DIVISOR;
        let successors = branching(shape, metric) * (self.max_states + 1);
        let seen = (S::LAYERS_SEEN * width).max(MIN_SEEN.min(SLOTS_PER_STATE * width * depth)).next_power_of_two();
        let refused = |bytes| OutOfMemory { bytes, purpose: Purpose::Beams };
        for list in [&mut self.candidates, &mut self.successors.all] {
            make_room(list, successors).map_err(|_| refused(successors * size_of::<Successor>()))?;
        }
        self.seen = bytemuck::try_zeroed_vec(seen).map_err(|()| refused(seen * size_of::<u32>()))?;
        let pointers = self.back_pointers.reset(self.max_states, depth, metric);
        pointers.map_err(|_| refused(BackPointers::bytes(self.max_states, depth, metric)))?;
        let lists = (self.candidates.capacity() + self.successors.all.capacity()) * size_of::<Successor>();
        self.charge =
            Some(Charge::new(Purpose::Beams, lists + size_of_val(&*self.seen) + self.back_pointers.heap_bytes()));
        // These come last, because they are refused unless they leave room for the rest of the process.
        self.parents.make_room(self.max_states * self.blocks)?;
        self.states.make_room(self.max_states * self.blocks)
    }

    /// Returns the worst rank to keep.
    fn begin_layer(&mut self, width: usize) -> i32 {
        self.back_pointers.begin_layer(self.built);
        self.built = 0;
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
        let depth = self.back_pointers.layers() + 1;
        self.best = self.successors.lowest.take().map(|(rank, origin)| {
            let is_goal = rank == GOAL_RANK;
            Leaf { depth, score: if is_goal { 0 } else { rank >> TIE_BITS }, is_goal, origin }
        });
        self.nodes += self.successors.all.len() as u64;
        std::mem::swap(&mut self.parents, &mut self.states);
        std::mem::swap(&mut self.candidates, &mut self.successors.all);
        self.successors.all.clear();
        self.cursor = None;
    }

    #[inline(always)]
    fn is_new(&mut self, hash: u64) -> bool {
        let slot = (hash >> SLOT_SHIFT) as usize & (self.seen.len() - 1);
        std::mem::replace(&mut self.seen[slot], hash as u32) != hash as u32
    }

    /// Builds the states of the candidates at some offsets from `first`, and lists their successors.
    fn build<S: Score>(&mut self, score: &S, first: usize, offsets: &[u8]) {
        let blocks = self.blocks;
        let parents = self.parents.blocks();
        let states = self.states.blocks_mut();
        let chosen = |at: usize| self.candidates[first + usize::from(offsets[at.min(offsets.len() - 1)])];
        for at in 0..offsets.len() {
            let candidate = chosen(at);
            let coming = chosen(at + PREFETCH_AHEAD).origin.parent();
            for block in 0..blocks {
                prefetch(parents.as_ptr().wrapping_add(coming * blocks + block));
                prefetch(states.as_ptr().wrapping_add((self.built + PREFETCH_AHEAD) * blocks + block));
            }
            let state = &mut states[self.built * blocks..][..blocks];
            state.copy_from_slice(&parents[candidate.origin.parent() * blocks..][..blocks]);
            self.successors.steps_to(candidate).for_each(|step| score.slide(state, step));
            self.back_pointers.keep(candidate.origin);
            self.successors.list(self.built, candidate, Some(candidate.origin.direction()));
            self.built += 1;
        }
    }
}
