//! Bringing a large board down to a core that the network knows.
//!
//! The moves come in short *legs*. Each is the beginning of the best path that a narrow beam finds
//! on a [`Patch`] around the blank. One tile, the *lead*, gives the blank somewhere to go, and the
//! beam picks among the many ways of moving it the one that does most for all the other tiles.
//!
//! A [`Sweep`] has brought nearly all tiles near their homes before the first leg. At first the lead
//! is one of the few that are still far, and is taken only some of the way, which is called *stirring*.
//! Once no tile is far, the legs *fill* lines: the lead is the next tile that the constructive solver
//! would place. That solver takes over for one tile whenever the legs get nowhere, and for all of them
//! when time runs out, so staging always ends.

use super::{
    beam::{Beam, Limits},
    leg::{self, Subgoal},
    pace::STEP_WORK,
    patch::Patch,
    projection::{self, Projection},
    sweep::Sweep,
    weights::WeightSet,
};
use crate::{
    puzzle::{Board, Metric, Moves, Position, Shape},
    search::constructive::{Construction, LAST_BLOCK_SIDE, Point},
};

/// Stirring ends when no tile is further than this from home. After that it gains too little a move.
const NEAR: i32 = 21;
/// Stirring also ends once it has given up on this many tiles. Ending at the first wastes most of its gain.
const MAX_ABANDONED: usize = 16;
/// A stirred tile is let go when this percent of its way home is left.
const LET_GO_PERCENT: i32 = 40;
/// In choosing a tile to stir, a cell from its home counts as much as this many from the blank.
const FETCH_CELLS: i32 = 5;
/// In judging progress, a cell between the lead and its home counts as this many between it and the blank.
const CARRY_CELLS: i32 = 3;

/// The narrowest beam that does better than the constructive solver.
const MIN_WIDTH: usize = 4;
/// Attempts differ in how far their legs look ahead, by fewer than this many moves.
const EXTRA_DEPTHS: usize = 4;
/// The single moves that a leg counts for each of its runs, in the multi-tile metric.
const MOVES_PER_RUN: usize = 2;

/// The work of a beam's layer apart from its children, and of cutting a patch.
const LAYER_WORK: usize = 6;
const PATCH_WORK: usize = 80;
/// What makes one unit of work: constructive moves, cells scanned, or moves counted in comparing two solutions.
const MOVES_PER_WORK: usize = 2;
const CELLS_PER_WORK: usize = 12;
const COUNTED_MOVES_PER_WORK: usize = 4;
/// This fraction of the time, up to about 0.2 s, is held back so that the core is sure to be
/// finished. On a huge board the core's own share would be a few milliseconds.
const RESERVE_DIVISOR: usize = 12;
const MAX_RESERVE: usize = 1000 * STEP_WORK;
/// The constructive solver makes up to four times the projected moves. It is allowed twice that, and some steps more.
const LAST_RESORT_FACTOR: usize = 8;
const LAST_RESORT_STEPS: usize = 2;

pub struct Staging {
    construction: Construction,
    sweep: Option<Sweep>,
    /// Made when the first leg needs it, which on most small boards is never.
    patch: Option<Patch>,
    beam: Beam,
    metric: Metric,
    /// How much further than usual this attempt looks ahead, which sets it on another course.
    extra_depth: usize,
    /// The longest side to leave to the network.
    core: usize,
    max_width: usize,
    /// The width of the latest leg.
    width: usize,
    projection: Projection,
    /// The work held back for the core, fixed at the first step.
    reserve: Option<usize>,
    is_stirring: bool,
    /// The tiles that stirring could not move.
    abandoned: Vec<Point>,
    /// The furthest subgoal so far. It does not go back when a leg takes a placed tile out again.
    subgoal: Option<Subgoal>,
    /// The least that the subgoal has had left to do, and the moves since.
    least_left: i32,
    moves_without_progress: usize,
    is_in_leg: bool,
}

impl Staging {
    pub fn new(position: &Position, metric: Metric, seed: u64, width: usize, bytes: usize) -> Self {
        let shape = position.shape();
        let side = WeightSet::of(shape, metric).side();
        let limits = Limits { width: width.max(MIN_WIDTH), depth: leg::MAX_DEPTH, metric };
        let mut construction = Construction::new(position);
        // Lines that are full already come off first, so that the sweep leaves them alone.
        let sweep = construction.next_gap(side).map(|_| Sweep::new(&construction, metric, seed));
        Self {
            construction,
            sweep,
            patch: None,
            beam: Beam::default(),
            metric,
            extra_depth: seed as usize % EXTRA_DEPTHS,
            core: shape.height().min(side),
            max_width: Beam::widest::<Patch>(bytes, shape, Patch::BLOCKS, limits),
            width: MIN_WIDTH,
            projection: Projection::default(),
            reserve: None,
            is_stirring: shape.height() > side,
            abandoned: Vec::new(),
            subgoal: None,
            least_left: 0,
            moves_without_progress: 0,
            is_in_leg: false,
        }
    }

    pub fn nodes(&self) -> u64 {
        self.beam.nodes()
    }

    fn moves(&self) -> usize {
        self.construction.workspace().moves().len()
    }

    /// Does one step, and returns the core and its goal once nothing else is left.
    pub fn step(&mut self, work_left: usize) -> Option<(Board, Board)> {
        if let Some(sweep) = &mut self.sweep {
            sweep.step(&mut self.construction);
            self.sweep.take_if(|sweep| sweep.is_done());
            return None;
        }
        let work_per_width = projection::work_per_width(self.projection.moves_left(&self.construction));
        let is_late = self.is_late(work_left);
        let reserve = *self.reserve.get_or_insert((work_left / RESERVE_DIVISOR).min(MAX_RESERVE));
        let spare = work_left.saturating_sub(reserve + self.last_resort());
        let affordable = (spare / work_per_width).saturating_sub(1);
        if is_late && self.moves() > 0 {
            self.core = LAST_BLOCK_SIDE;
        }
        let mut work = STEP_WORK;
        while work > 0 {
            if self.is_in_leg {
                self.search(&mut work);
                continue;
            }
            self.is_stirring &= !is_late;
            let Some(subgoal) = self.next_subgoal(&mut work) else { return Some(core_of(&self.construction)) };
            if is_late || self.is_stuck(subgoal) {
                let before = self.moves();
                match subgoal {
                    Subgoal::Stir { tile, .. } => {
                        self.abandoned.push(tile);
                        self.is_stirring = self.abandoned.len() < MAX_ABANDONED;
                        self.subgoal = None;
                    }
                    Subgoal::Fill { .. } => self.construction.place_next(self.core),
                }
                work = work.saturating_sub(1 + self.moves().abs_diff(before) / MOVES_PER_WORK);
            } else {
                self.width = affordable.max(MIN_WIDTH).min(self.max_width);
                self.begin_leg(subgoal);
                work = work.saturating_sub(PATCH_WORK);
            }
        }
        None
    }

    /// Whether there is only just the time for the constructive solver to finish. A solution after the deadline is of no use.
    pub fn is_late(&mut self, work_left: usize) -> bool {
        work_left < self.last_resort()
    }

    /// The work of finishing with the constructive solver, and of counting all moves after that.
    pub fn last_resort(&mut self) -> usize {
        let constructing = LAST_RESORT_FACTOR * self.projection.moves_left(&self.construction) / MOVES_PER_WORK;
        constructing + self.moves() / COUNTED_MOVES_PER_WORK + LAST_RESORT_STEPS * STEP_WORK
    }

    pub fn can_shrink(&self) -> bool {
        self.core > LAST_BLOCK_SIDE
    }

    /// Takes the moves of a beam that has stalled on the core, and makes the core smaller than what
    /// is still unsolved.
    pub fn shrink_core(&mut self, moves: &Moves) {
        moves.iter().for_each(|direction| self.construction.slide(direction));
        let smaller = (LAST_BLOCK_SIDE..self.core).rev().find(|&core| self.construction.next_gap(core).is_some());
        self.core = smaller.unwrap_or(LAST_BLOCK_SIDE);
        self.projection = Projection::default();
        self.reserve = None;
    }

    pub fn into_moves(self) -> Moves {
        self.construction.into_moves()
    }

    fn next_subgoal(&mut self, work: &mut usize) -> Option<Subgoal> {
        let workspace = self.construction.workspace();
        let subgoal = match self.subgoal {
            Some(subgoal @ Subgoal::Stir { tile, until })
                if self.is_stirring && workspace.cell_of(tile).distance(tile) > until =>
            {
                subgoal
            }
            _ => self.far_tile(work).or_else(|| {
                self.is_stirring = false;
                self.construction.next_gap(self.core).map(|(line, place)| Subgoal::Fill { line, place })
            })?,
        };
        let is_new = match (self.subgoal, subgoal) {
            (Some(Subgoal::Fill { line: old_line, place: old }), Subgoal::Fill { line, place }) => {
                line != old_line || place > old
            }
            (old, _) => old != Some(subgoal),
        };
        if is_new {
            self.subgoal = Some(subgoal);
            self.least_left = i32::MAX;
            self.moves_without_progress = 0;
        }
        Some(subgoal)
    }

    /// A tile that is far from its home and not too far from the blank.
    fn far_tile(&self, work: &mut usize) -> Option<Subgoal> {
        if !self.is_stirring {
            return None;
        }
        let workspace = self.construction.workspace();
        let region = self.construction.region();
        *work = work.saturating_sub(region.shape().cells() / CELLS_PER_WORK);
        let distance = |cell: Point| workspace.tile_at(cell).distance(cell);
        let far = region.cells().filter(|&cell| distance(cell) > NEAR && cell != workspace.blank());
        let far = far.filter(|&cell| !self.abandoned.contains(&workspace.tile_at(cell)));
        let cell = far.max_by_key(|&cell| FETCH_CELLS * distance(cell) - cell.distance(workspace.blank()))?;
        Some(Subgoal::Stir { tile: workspace.tile_at(cell), until: distance(cell) * LET_GO_PERCENT / 100 })
    }

    /// Notes the subgoal's progress, and says whether it has made none for too long.
    fn is_stuck(&mut self, subgoal: Subgoal) -> bool {
        let workspace = self.construction.workspace();
        let tile = subgoal.tile();
        let leg = subgoal.settings(self.width);
        let cell = workspace.cell_of(tile);
        let left = CARRY_CELLS * cell.distance(tile) + cell.distance(workspace.blank());
        if Some(subgoal) == self.subgoal && left < self.least_left {
            self.least_left = left;
            self.moves_without_progress = 0;
        } else {
            self.moves_without_progress += leg.stride;
        }
        self.moves_without_progress > leg.patience
    }

    fn begin_leg(&mut self, subgoal: Subgoal) {
        let limits = Limits { width: self.width, depth: self.layers(subgoal), metric: self.metric };
        let region = self.construction.region();
        let shape = Shape::of(region.width as usize, region.width.max(region.height) as usize);
        let patch = self.patch.get_or_insert_with(|| Patch::new(shape, self.metric));
        let lead = subgoal.lead(self.width, self.moves_without_progress);
        let root = patch.cut(&self.construction, lead, |tile| subgoal.urgency(tile));
        self.beam.start(patch, &root, limits);
        if self.beam.max_width() < self.width {
            self.max_width = self.beam.max_width();
        }
        self.is_in_leg = true;
    }

    /// The depth of a leg's beam.
    fn layers(&self, subgoal: Subgoal) -> usize {
        let moves = subgoal.settings(self.width).depth + self.extra_depth;
        if self.metric == Metric::SingleTile { moves } else { moves / MOVES_PER_RUN }
    }

    /// Goes on with the leg's beam, and makes its moves once that is deep enough.
    fn search(&mut self, work: &mut usize) {
        let (subgoal, patch) = self.subgoal.zip(self.patch.as_ref()).expect("a leg has a subgoal and a patch");
        let mut children = work.div_ceil(Patch::CHILD_WORK);
        let is_complete = self.beam.advance(patch, self.width, &mut children);
        *work = (children * Patch::CHILD_WORK).saturating_sub(LAYER_WORK);
        if !is_complete || self.beam.best().is_some_and(|best| best.depth < self.layers(subgoal)) {
            return;
        }
        self.is_in_leg = false;
        let path = self.beam.best().map(|best| self.beam.path_to(best)).unwrap_or_default();
        subgoal.follow(&path, self.width, &mut self.construction);
    }
}

/// What a construction has not finished, as a board and its goal.
pub fn core_of(construction: &Construction) -> (Board, Board) {
    let workspace = construction.workspace();
    let region = construction.region();
    let shape = region.shape();
    let number = |tile: Point| (tile - region.corner).cell(shape);
    let home = number(workspace.home());
    let board = super::board(shape, home, region.cells().map(|cell| number(workspace.tile_at(cell))));
    (board, super::board(shape, home, 0..shape.cells()))
}
