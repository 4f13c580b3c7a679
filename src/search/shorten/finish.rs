//! One beam from a board of up to 10x10 to its goal, scored by the [`Network`].

use super::{
    back_pointers::Trace,
    beam::{Beam, Limits, MOVE, Progress},
    network::Network,
    pace::STEP_WORK,
    weights::Weights,
};
use crate::puzzle::{Board, Metric, Moves, Position, Symmetry};

/// The work of one state, in the unit of [`STEP_WORK`].
pub const STATE_WORK: usize = 3;
/// The words of back pointers that one step reads.
const TRACE_WORDS: usize = 100_000;
/// The narrowest that the beam gets when time runs short. Narrower ones lose their way.
const MIN_WIDTH: usize = 12;
/// A beam always plans for this many layers more, since it may overrun the expected length.
const LAST_LAYERS: usize = 8;

pub enum Outcome {
    Working,
    /// The beam is as deep as the known solution is long.
    NoShorter,
    /// The beam has lost its way, though there was room for a shorter solution.
    Stranded,
    Solved(Moves),
}

pub struct Finish {
    network: Network,
    symmetry: Symmetry,
    max_width: usize,
    expected_depth: usize,
    max_depth: usize,
    known: usize,
    trace: Option<Trace>,
}

/// What a beam may use.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub width: usize,
    pub bytes: usize,
    /// The single-tile length of a solution that is known already.
    pub known: usize,
}

impl Finish {
    /// Starts `beam` on a board that is not yet at its goal.
    pub fn start(beam: &mut Beam<Network>, board: &Board, goal: &Board, metric: Metric, allowance: Allowance) -> Self {
        let (position, symmetry) = Position::canonical(board, goal);
        let network = Network::new(Weights::shipped(position.shape()), position.space());
        let (mut root, estimate) = network.root(&position, Limits { width: 0, depth: 0, metric });
        let estimate = ((estimate.sum + estimate.outlook) / MOVE).max(position.manhattan() as i32) as usize;
        // Solutions with long runs take more single moves.
        let (expected_depth, max_depth) = match metric {
            Metric::SingleTile => (estimate.min(allowance.known), allowance.known.min(estimate * 3 / 2 + 60)),
            Metric::MultiTile => (estimate * 5 / 4, 2 * estimate + 100),
        };
        let max_width = allowance.width.max(MIN_WIDTH).min(Beam::<Network>::widest(allowance.bytes, max_depth));
        root.limits = Limits { width: max_width, depth: max_depth, metric };
        beam.start(&network, root);
        Self { network, symmetry, max_width, expected_depth, max_depth, known: allowance.known, trace: None }
    }

    pub fn width(&self) -> usize {
        self.max_width
    }

    /// Does one step, with the beam narrowed if `work_left` would not see it to the end.
    pub fn step(&mut self, beam: &mut Beam<Network>, work_left: usize) -> Outcome {
        if let Some(trace) = &mut self.trace {
            let path = trace.advance(beam.back_pointers(), TRACE_WORDS);
            return path.map_or(Outcome::Working, |path| Outcome::Solved(self.symmetry.outward(path.into_iter())));
        }
        // The further a beam has overrun, the further it is likely still to go.
        let layers = self.expected_depth.abs_diff(beam.depth()) + LAST_LAYERS;
        let width = (work_left / STATE_WORK / layers).max(MIN_WIDTH).min(self.max_width);
        let mut states = STEP_WORK / STATE_WORK;
        loop {
            match beam.advance(&self.network, width, &mut states) {
                Progress::Paused => return Outcome::Working,
                Progress::Solved(goal) => {
                    self.trace = Some(beam.trace(goal));
                    return Outcome::Working;
                }
                Progress::Layer if beam.depth() >= self.max_depth || beam.has_died_out() => {
                    return if self.max_depth < self.known { Outcome::Stranded } else { Outcome::NoShorter };
                }
                Progress::Layer => {}
            }
        }
    }
}
