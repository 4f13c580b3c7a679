//! Beam search on a grid of up to 256 cells, for any [`Score`].
//!
//! A layer holds states that are equally many moves from the root. Their children are only scored,
//! as small [`Candidate`]s. The best `width` of those are then built, and each has its own children
//! scored at once, while it is still in the cache. Candidates stay in the order of their parents,
//! so memory is read in sequence and a layer can be left off at any point.
//!
//! Nothing here is exact, and nothing needs to be. The cut-off comes from a sample, so a layer has
//! only about `width` states. Repeats are found in a lossy table, which can forget a state or,
//! rarely, mistake one.

use multiversion::multiversion;

use super::back_pointers::{BackPointers, Origin, Trace};
use crate::puzzle::{Direction, Metric, Shape};

/// One move, in the fixed-point unit of all scores.
pub const MOVE: i32 = 256;

/// The most candidates read to find a layer's cut-off. The width is then off by some 5%.
const SAMPLE: usize = 512;
/// The candidates held against the cut-off in one go, so that the test needs no branch.
const BATCH: usize = 64;
/// Slots in the table of seen states for each state of a layer, so about the layers remembered.
const SEEN_PER_STATE: usize = 4;
/// What a change of direction adds to a score in the multi-tile metric.
const TURN_TOLL: i32 = 2 * MOVE;

/// A move of the blank.
#[derive(Clone, Copy, Default)]
pub struct Step {
    pub from: u8,
    pub to: u8,
}

/// An estimate of the moves that a state still needs, in two parts: one that adds up along the
/// path, and one that is taken afresh at its end. Implementations must inline, so that they are
/// compiled for the processor that [`Beam::advance`] finds.
pub trait Score {
    type State: Clone;

    /// A number for the tile in a cell, unique on the grid.
    fn tile(state: &Self::State, cell: u8) -> u8;
    /// What the step adds to the first part.
    fn change(&self, state: &Self::State, step: Step, direction: Direction) -> i32;
    /// The second part, after the step.
    fn outlook(&self, state: &Self::State, step: Step, direction: Direction) -> i32;
    /// Makes `child` the state after the step.
    fn slide(&self, state: &Self::State, step: Step, direction: Direction, child: &mut Self::State);
}

/// The most that a search will be asked for, and how it counts moves.
#[derive(Clone, Copy)]
pub struct Limits {
    pub width: usize,
    pub depth: usize,
    pub metric: Metric,
}

/// Where a search starts.
pub struct Root<State> {
    pub shape: Shape,
    pub state: State,
    pub blank: u8,
    /// The blank's home, if the search is to stop where every tile's number is that of its cell.
    pub goal: Option<u8>,
    pub limits: Limits,
}

/// A child that has been scored but not built.
#[derive(Clone, Copy, Default)]
pub struct Candidate {
    hash: u64,
    /// The changes along its path, and the tolls.
    sum: i32,
    /// The score above six bits of the hash, which break ties.
    rank: i32,
    origin: Origin,
    step: Step,
}

impl Candidate {
    /// The score, less the first part of the root's.
    pub fn score(self) -> i32 {
        self.rank >> 6
    }
}

pub enum Progress {
    /// The work allowed is used up.
    Paused,
    /// A layer is complete, and its children are scored.
    Layer,
    Solved(Candidate),
}

/// The buffers of a search, which serve again for the next.
pub struct Beam<S: Score> {
    /// For each cell, its neighbour in each direction, or itself at the edge.
    neighbours: Vec<[u8; 4]>,
    toll: i32,
    goal_hash: Option<u64>,
    solved: Option<Candidate>,
    /// The layer that `candidates` came from, and the one being built of them.
    parents: Vec<S::State>,
    states: Vec<S::State>,
    built: usize,
    max_states: usize,
    candidates: Vec<Candidate>,
    children: Vec<Candidate>,
    /// The next candidate to look at, and the worst rank to keep. None between layers.
    cursor: Option<(usize, i32)>,
    sample: Vec<i32>,
    seen: Vec<u32>,
    back_pointers: BackPointers,
    nodes: u64,
}

/// Odd random numbers. A state's hash is the sum over its tiles of `KEYS[tile] * KEYS[256 + cell]`.
static KEYS: [u64; 512] = {
    let (mut keys, mut index, mut key) = ([0; 512], 0, 1_u64);
    while index < keys.len() {
        key = (key ^ key >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(index as u64);
        keys[index] = (key ^ key >> 32) | 1;
        index += 1;
    }
    keys
};

#[inline(always)]
fn key(tile: u8, cell: u8) -> u64 {
    KEYS[usize::from(tile)].wrapping_mul(KEYS[256 + usize::from(cell)])
}

/// Empties a buffer. One that is too small is freed first, so that its contents are not copied.
fn make_room<T>(buffer: &mut Vec<T>, capacity: usize) {
    buffer.clear();
    if buffer.capacity() < capacity {
        *buffer = Vec::new();
        buffer.reserve_exact(capacity);
    }
}

impl<S: Score> Default for Beam<S> {
    fn default() -> Self {
        Self {
            neighbours: Vec::new(),
            toll: 0,
            goal_hash: None,
            solved: None,
            parents: Vec::new(),
            states: Vec::new(),
            built: 0,
            max_states: 0,
            candidates: Vec::new(),
            children: Vec::new(),
            cursor: None,
            sample: Vec::new(),
            seen: Vec::new(),
            back_pointers: BackPointers::default(),
            nodes: 0,
        }
    }
}

impl<S: Score> Beam<S> {
    /// The greatest width at which a search of this depth stays within `bytes`.
    pub fn widest(bytes: usize, depth: usize) -> usize {
        let buffers = 2 * (size_of::<S::State>() + 3 * size_of::<Candidate>()) + 2 * SEEN_PER_STATE * size_of::<u32>();
        let per_state = buffers + depth.div_ceil(2);
        (bytes.saturating_sub(BackPointers::bytes(1, depth)) / per_state * 7 / 8).max(1)
    }

    /// Forgets the last search and scores the children of a root, which must not be the goal.
    pub fn start(&mut self, score: &S, root: Root<S::State>) {
        let Root { shape, state, blank, goal, limits: Limits { width: max_width, depth: max_depth, metric } } = root;
        let (width, height) = (shape.width(), shape.height());
        self.neighbours.clear();
        for y in 0..height {
            self.neighbours.extend((0..width).map(|x| {
                let ends =
                    [(x, y.max(1) - 1), (x, (y + 1).min(height - 1)), (x.max(1) - 1, y), ((x + 1).min(width - 1), y)];
                ends.map(|(x, y)| shape.cell(x, y) as u8)
            }));
        }
        self.toll = if metric == Metric::MultiTile { TURN_TOLL } else { 0 };

        self.max_states = max_width + max_width / 8;
        for states in [&mut self.parents, &mut self.states] {
            make_room(states, self.max_states);
        }
        for candidates in [&mut self.candidates, &mut self.children] {
            make_room(candidates, 3 * self.max_states + 1);
        }
        self.seen = vec![0; (SEEN_PER_STATE * max_width).next_power_of_two().max(1024)];
        self.back_pointers.reset(self.max_states, max_depth);

        let hash_of = |blank: u8, tile: &dyn Fn(u8) -> u8| {
            let cells = (0..shape.cells()).map(|cell| cell as u8).filter(|&cell| cell != blank);
            cells.fold(0, |hash: u64, cell| hash.wrapping_add(key(tile(cell), cell)))
        };
        self.goal_hash = goal.map(|home| hash_of(home, &|cell| cell));
        let hash = goal.map_or(1 << 31, |_| hash_of(blank, &|cell| S::tile(&state, cell)));
        (self.solved, self.cursor, self.built) = (None, None, 1);
        self.states.push(state);
        self.is_new(hash);
        self.expand(score, 0, Candidate { hash, step: Step { from: blank, to: blank }, ..Candidate::default() });
        self.end_layer();
    }

    /// Goes on with the current layer, or begins the next with about `width` states, and takes
    /// the states that it builds off `work`.
    pub fn advance(&mut self, score: &S, width: usize, work: &mut usize) -> Progress {
        advance_with_simd(self, score, width, work)
    }

    /// The moves from the root to the current candidates.
    pub fn depth(&self) -> usize {
        self.back_pointers.layers() + usize::from(self.cursor.is_none())
    }

    /// Whether the last layer left no child: every state within reach has been seen.
    pub fn has_died_out(&self) -> bool {
        self.candidates.is_empty()
    }

    /// The best child of the last layer.
    pub fn best(&self) -> Option<Candidate> {
        self.candidates.iter().copied().min_by_key(|candidate| candidate.rank)
    }

    /// The states scored, over all searches.
    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    pub fn back_pointers(&self) -> &BackPointers {
        &self.back_pointers
    }

    /// Begins to find the moves to a candidate that the last call of [`Self::advance`] left.
    pub fn trace(&self, candidate: Candidate) -> Trace {
        Trace::new(&self.back_pointers, candidate.origin)
    }

    /// The whole of [`Self::trace`] at once, for narrow beams.
    pub fn path_to(&self, candidate: Candidate) -> Vec<Direction> {
        self.trace(candidate).advance(&self.back_pointers, usize::MAX).expect("the trace has no limit")
    }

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
        self.nodes += self.children.len() as u64;
        std::mem::swap(&mut self.parents, &mut self.states);
        std::mem::swap(&mut self.candidates, &mut self.children);
        self.children.clear();
        self.cursor = None;
    }

    #[inline(always)]
    fn is_new(&mut self, hash: u64) -> bool {
        let slot = (hash >> 36) as usize & (self.seen.len() - 1);
        std::mem::replace(&mut self.seen[slot], hash as u32) != hash as u32
    }

    /// Builds a candidate's state and scores its children.
    #[inline(always)]
    fn build(&mut self, score: &S, candidate: Candidate) {
        let (index, parent) = (self.built, &self.parents[candidate.origin.parent()]);
        if index == self.states.len() {
            self.states.push(parent.clone());
        }
        score.slide(parent, candidate.step, candidate.origin.direction(), &mut self.states[index]);
        self.back_pointers.keep(candidate.origin);
        self.built += 1;
        self.expand(score, index, candidate);
    }

    #[inline(always)]
    fn expand(&mut self, score: &S, index: usize, parent: Candidate) {
        let (state, blank) = (&self.states[index], parent.step.to);
        let neighbours = self.neighbours[usize::from(blank)];
        // As a mask, the open directions cost one unpredictable branch rather than four.
        let is_open = |way: usize| u32::from(neighbours[way] != blank && neighbours[way] != parent.step.from) << way;
        let mut open = is_open(0) | is_open(1) | is_open(2) | is_open(3);
        while open != 0 {
            let direction = Direction::from_bits(open.trailing_zeros() as usize);
            open &= open - 1;
            let step = Step { from: blank, to: neighbours[direction as usize] };
            let tile = S::tile(state, step.to);
            let hash = parent.hash.wrapping_add(key(tile, step.from)).wrapping_sub(key(tile, step.to));
            let toll = if direction == parent.origin.direction() { 0 } else { self.toll };
            let sum = parent.sum + toll + score.change(state, step, direction);
            let rank = (sum + score.outlook(state, step, direction)) << 6 | (hash >> 58) as i32;
            let child = Candidate { hash, sum, rank, origin: Origin::new(index, direction), step };
            if Some(hash) == self.goal_hash {
                self.solved = Some(child);
            }
            self.children.push(child);
        }
    }
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx512dq+bmi1+bmi2", "x86_64+avx2+bmi1+bmi2"))]
fn advance_with_simd<S: Score>(beam: &mut Beam<S>, score: &S, width: usize, work: &mut usize) -> Progress {
    if let Some(goal) = beam.solved {
        return Progress::Solved(goal);
    }
    let (mut next, cutoff) = beam.cursor.unwrap_or_else(|| (0, beam.begin_layer(width)));
    while next < beam.candidates.len() {
        beam.cursor = Some((next, cutoff));
        if *work == 0 {
            return Progress::Paused;
        }
        let end = beam.candidates.len().min(next + BATCH);
        let (mut kept, mut count) = ([0; BATCH], 0);
        for index in next..end {
            kept[count % BATCH] = index as u32;
            count += usize::from(beam.candidates[index].rank <= cutoff);
        }
        let mut fresh = 0;
        for index in 0..count {
            let candidate = kept[index];
            kept[fresh] = candidate;
            fresh += usize::from(beam.is_new(beam.candidates[candidate as usize].hash));
        }
        for &index in &kept[..fresh.min(beam.max_states - beam.built)] {
            beam.build(score, beam.candidates[index as usize]);
        }
        (next, *work) = (end, work.saturating_sub(fresh + 1));
    }
    beam.end_layer();
    beam.solved.map_or(Progress::Layer, Progress::Solved)
}
