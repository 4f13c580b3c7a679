//! One beam from a board that the [`Network`] knows to its goal.

use super::{
    back_pointers::Trace,
    beam::{Beam, Leaf, Limits, branching},
    network::Network,
    pace::STEP_WORK,
    score::MOVE,
    weights::WeightSet,
};
use crate::puzzle::{Board, Metric, Moves, Position, Shape, Symmetry};

/// The work of scoring one child, in the unit of [`STEP_WORK`].
const CHILD_WORK: usize = 5;
/// The words of back pointers that one step reads.
const TRACE_WORDS: usize = 100_000;
/// The narrowest that the beam gets when time runs short. Narrower ones lose their way.
const MIN_WIDTH: usize = 6;
/// A beam always plans for this many layers more, since it may overrun the expected length.
const LAST_LAYERS: usize = 4;
/// Over the last moves the score is so sure that a beam does as well with this fraction of its width, though with no less
/// than `ENDGAME_WIDTH`. On 6x6, the full width gains 0.03 moves over the last 30, and 0.2 over any 15 before them.
const ENDGAME_NARROWING: usize = 8;
const ENDGAME_WIDTH: usize = 400;
/// The score must fall by a move in this many layers, or it does not count as progress.
const SLOWEST_FALL: i32 = 16;
/// The layers without a better leaf after which a beam has stalled. Fewer would give up on beams that recover.
const SINGLE_TILE_PATIENCE: usize = 60;
const MULTI_TILE_PATIENCE: usize = 30;
/// The last moves, which count as the endgame.
const SINGLE_TILE_ENDGAME: usize = 30;
const MULTI_TILE_ENDGAME: usize = 12;
/// A beam has memory for this percent of the layers that its root's score expects, and for so many more.
const DEPTH_PERCENT: usize = 150;
const SPARE_LAYERS: usize = 100;
/// The work of a child in the multi-tile metric, in eighths of `CHILD_WORK`. A run has to be made as well as scored.
const RUN_WORK_EIGHTHS: usize = 9;
/// About the children of a state in the single-tile metric. Cells at the edges have fewer than three.
const MEAN_CHILDREN: usize = 2;

pub enum BeamStatus {
    Working,
    /// The beam is as deep as the known solution is long.
    NoShorter,
    /// The beam has lost its way after these moves.
    Stalled(Moves),
    Solved(Moves),
}

/// The best leaf that a beam has had, by which it is seen to arrive or to stall.
pub struct BestLeaf {
    leaf: Leaf,
    /// The depth of the last layer, or `usize::MAX` once the beam has died out.
    depth: usize,
    /// The layers without a better leaf after which the beam has stalled.
    patience: usize,
}

impl BestLeaf {
    pub fn new(beam: &Beam, metric: Metric) -> Self {
        let leaf = beam.best().expect("the root has a move");
        Self {
            leaf,
            depth: leaf.depth,
            patience: if metric == Metric::SingleTile { SINGLE_TILE_PATIENCE } else { MULTI_TILE_PATIENCE },
        }
    }

    /// Takes note of the layer that the beam has just completed.
    pub fn note(&mut self, beam: &Beam) {
        self.depth = beam.best().map_or(usize::MAX, |best| best.depth);
        let fall = |best: &Leaf| (best.depth - self.leaf.depth) as i32 * MOVE / SLOWEST_FALL;
        let better = beam.best().filter(|best| best.is_goal || best.score < self.leaf.score - fall(best));
        self.leaf = better.unwrap_or(self.leaf);
    }

    /// Whether the beam has arrived or stalled.
    pub fn is_final(&self) -> bool {
        self.leaf.is_goal || self.depth - self.leaf.depth > self.patience
    }

    pub fn leaf(&self) -> Leaf {
        self.leaf
    }

    pub fn depth(&self) -> usize {
        self.depth
    }
}

pub struct Finish {
    network: Network<'static>,
    symmetry: Symmetry,
    limits: Limits,
    state_work: usize,
    known: usize,
    best: BestLeaf,
    trace: Option<Trace>,
}

/// What a beam may use.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub width: usize,
    pub bytes: usize,
    /// The length of a solution that is known already.
    pub known: usize,
}

/// The work of one state of a beam, with its children.
pub fn state_work(shape: Shape, metric: Metric) -> usize {
    if metric == Metric::SingleTile {
        MEAN_CHILDREN * CHILD_WORK
    } else {
        CHILD_WORK * branching(shape, metric) * RUN_WORK_EIGHTHS / 8
    }
}

/// The moves of an endgame.
fn endgame(metric: Metric) -> usize {
    if metric == Metric::SingleTile { SINGLE_TILE_ENDGAME } else { MULTI_TILE_ENDGAME }
}

/// The time of a wide beam of some layers, in layers of full width. Those of its endgame are narrower.
pub fn full_layers(layers: usize, metric: Metric) -> usize {
    layers.saturating_sub(endgame(metric)) + layers.min(endgame(metric)).div_ceil(ENDGAME_NARROWING)
}

impl Finish {
    /// Starts `beam` on a board that is not yet at its goal.
    pub fn start(beam: &mut Beam, board: &Board, goal: &Board, metric: Metric, allowance: Allowance) -> Self {
        let (position, symmetry) = Position::canonical(board, goal);
        let shape = position.shape();
        let network = Network::new(WeightSet::of(shape, metric).shipped(), position.space());
        let (root, estimate) = network.root(&position);
        let depth = allowance.known.min((estimate.max(0) / MOVE) as usize * DEPTH_PERCENT / 100 + SPARE_LAYERS);
        let mut limits = Limits { width: allowance.width.max(MIN_WIDTH), depth, metric };
        limits.width = Beam::widest::<Network>(allowance.bytes, shape, root.state.len(), limits);
        beam.start(&network, &root, limits);
        limits.width = beam.max_width();
        let state_work = state_work(shape, metric);
        let best = BestLeaf::new(beam, metric);
        Self { network, symmetry, limits, state_work, known: allowance.known, best, trace: None }
    }

    pub fn width(&self) -> usize {
        self.limits.width
    }

    /// Ends the beam at its best leaf so far, as if it had stalled.
    pub fn give_up(&mut self) {
        self.trace.get_or_insert_with(|| self.best.leaf().trace());
    }

    /// The width of the next layer, with `layers` to go and time for `states` in all of them. An endgame is narrow
    /// even if there is time to spare, since that is better spent on a wider attempt.
    fn affordable_width(&self, states: usize, layers: usize) -> usize {
        let endgame = endgame(self.limits.metric);
        let narrow = ENDGAME_WIDTH.max(self.limits.width / ENDGAME_NARROWING);
        if layers <= endgame && states / layers > self.limits.width {
            return narrow;
        }
        let before_endgame = states.saturating_sub(endgame * narrow).checked_div(layers.saturating_sub(endgame));
        before_endgame.unwrap_or(0).max(states / layers)
    }

    /// Does one step, with the beam narrowed if `work_left` would not see it to the end.
    pub fn step(&mut self, beam: &mut Beam, work_left: usize) -> BeamStatus {
        let leaf = self.best.leaf();
        if let Some(trace) = &mut self.trace {
            let Some(path) = trace.advance(beam.back_pointers(), TRACE_WORDS) else { return BeamStatus::Working };
            let moves = self.symmetry.outward(path.into_iter());
            return if leaf.is_goal { BeamStatus::Solved(moves) } else { BeamStatus::Stalled(moves) };
        }
        // The longer a beam has gone without progress, the further it is likely still to go.
        let expected = (leaf.score.max(0) / MOVE) as usize + self.best.depth() - leaf.depth;
        let layers = expected.min(self.known.saturating_sub(self.best.depth())) + LAST_LAYERS;
        let width = self.affordable_width(work_left / self.state_work, layers).max(MIN_WIDTH).min(self.limits.width);
        let mut children = STEP_WORK / CHILD_WORK;
        while !self.best.is_final() && self.best.depth() < self.limits.depth {
            if !beam.advance(&self.network, width, &mut children) {
                return BeamStatus::Working;
            }
            self.best.note(beam);
        }
        if !self.best.is_final() && self.limits.depth == self.known {
            return BeamStatus::NoShorter;
        }
        self.trace = Some(self.best.leaf().trace());
        BeamStatus::Working
    }
}
