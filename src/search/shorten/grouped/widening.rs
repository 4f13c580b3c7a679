//! Ever wider beams with the [`Nearest`] score. Where one stalls, the constructive solver does the rest.

use std::task::Poll;

use super::{
    super::{
        Shorten, Time,
        beam::{Beam, Leaf, Limits, branching},
        comparison::Comparison,
        pace::{Pace, STEP_WORK},
    },
    nearest::{Nearest, SOLVED},
    random_prefix,
};
use crate::{
    puzzle::{Metric, Moves, Position, scramble::Random},
    search::constructive::Construction,
};

/// The width of the first attempt, and the ratio of each attempt's width to the last.
const FIRST_WIDTH: usize = 16;
const GROWTH: usize = 4;
/// The thirds of the time left that an attempt plans for, since this beam does not narrow when it runs late.
const TIME_THIRDS: usize = 2;
/// The quarters of the memory that the beam gets. The score's tables take the rest.
const MEMORY_QUARTERS: usize = 3;
/// Scoring a child takes this work, and a unit more for every so many cells.
const CHILD_WORK: usize = 2;
const CELLS_PER_WORK: usize = 100;
/// The layers without a better score after which a beam has stalled, for each cell along the board's two sides.
const PATIENCE: usize = 4;

pub struct Widening {
    position: Position,
    metric: Metric,
    max_bytes: usize,
    /// Made in the first step, since on the largest boards it takes as long as one.
    score: Option<Nearest>,
    beam: Beam,
    width: usize,
    is_widest: bool,
    pace: Pace,
    random: Random,
    /// The moves of the best solution that the present attempt keeps.
    kept: Moves,
    phase: Phase,
}

enum Phase {
    Idle,
    Searching { best_leaf: Leaf, most_layers: usize },
    Constructing(Construction),
    Comparing(Comparison),
}

impl Widening {
    pub fn new(position: &Position, metric: Metric, variant: usize, max_bytes: usize) -> Self {
        Self {
            position: position.clone(),
            metric,
            max_bytes,
            score: None,
            beam: Beam::default(),
            width: (FIRST_WIDTH + variant % FIRST_WIDTH) / GROWTH,
            // Odd variants keep a beginning of the best solution even in their first attempts.
            is_widest: variant % 2 == 1,
            pace: Pace::default(),
            random: Random::new(variant as u64),
            kept: Moves::default(),
            phase: Phase::Idle,
        }
    }

    /// The work of scoring a child, which looks at every cell.
    fn child_work(&self) -> usize {
        CHILD_WORK + self.position.tiles().len() / CELLS_PER_WORK
    }

    fn begin(&mut self, best: &Moves, work_left: usize) -> Phase {
        self.kept = if self.is_widest { random_prefix(best, &mut self.random) } else { Moves::default() };
        let start = self.position.after(&self.kept);
        let shape = self.position.shape();
        let metric = self.metric;
        if start.is_solved() {
            return Phase::Idle;
        }
        let depth = metric.length(&best.iter_from(self.kept.len()).collect()) as usize;
        let affordable = work_left / (self.child_work() * branching(shape, metric) * depth);
        let score = self.score.get_or_insert_with(|| Nearest::new(&start));
        let root = score.root(&start);
        let wanted = self.width * GROWTH;
        let limits = Limits { width: wanted.min(affordable * TIME_THIRDS / 3).max(FIRST_WIDTH), depth, metric };
        let width = Beam::widest::<Nearest>(self.max_bytes * MEMORY_QUARTERS / 4, shape, root.state.len(), limits);
        self.beam.start(score, &root, Limits { width, ..limits });
        self.width = self.beam.max_width();
        self.is_widest |= self.width < wanted;
        self.beam.best().map_or(Phase::Idle, |best_leaf| Phase::Searching { best_leaf, most_layers: depth })
    }

    fn search(&mut self, mut best_leaf: Leaf, most_layers: usize) -> Phase {
        let score = self.score.as_ref().expect("the search has begun");
        let shape = self.position.shape();
        let mut children = STEP_WORK / self.child_work();
        let patience = PATIENCE * (shape.width() + shape.height());
        while let Some(leaf) = self.beam.best() {
            best_leaf = if leaf.score < best_leaf.score { leaf } else { best_leaf };
            if best_leaf.score == SOLVED || leaf.depth >= most_layers.min(best_leaf.depth + patience) {
                break;
            }
            if !self.beam.advance(score, self.width, &mut children) {
                return Phase::Searching { best_leaf, most_layers };
            }
        }
        self.beam.path_to(best_leaf).into_iter().for_each(|direction| self.kept.push_cancelling(direction));
        Phase::Constructing(Construction::new(&self.position.after(&self.kept)))
    }
}

impl Shorten for Widening {
    fn step(&mut self, best: &Moves, time: Time) -> Option<Moves> {
        let work_left = self.pace.work_left(time);
        self.phase = match std::mem::replace(&mut self.phase, Phase::Idle) {
            Phase::Idle => self.begin(best, work_left),
            Phase::Searching { best_leaf, most_layers } => self.search(best_leaf, most_layers),
            Phase::Constructing(mut construction) => match construction.step() {
                Some(rest) => {
                    let whole = self.position.until_solved(self.kept.iter().chain(rest.iter()));
                    Phase::Comparing(Comparison::new(whole, self.metric))
                }
                None => Phase::Constructing(construction),
            },
            Phase::Comparing(mut comparison) => match comparison.step(best) {
                Poll::Ready(shorter) => return shorter,
                Poll::Pending => Phase::Comparing(comparison),
            },
        };
        None
    }

    fn nodes(&self) -> u64 {
        self.beam.nodes()
    }
}
