//! Bringing a large board down to a core that the network knows.
//!
//! The moves come in short *legs*. Each is the first part of the best path that a narrow beam finds
//! on a [`Patch`] around the blank. One tile, the *lead*, gives the blank somewhere to go, and the
//! beam picks among the many ways of moving it the one that does most for all the other tiles.
//!
//! A [`Sweep`] has brought nearly all tiles near their homes before the first leg. At first the lead
//! is one of the few that are still far, and is taken only part of the way. Once no
//! tile is far, the lead is the next tile that the constructive solver would place. That solver
//! takes over for one tile whenever the legs get nowhere, and for all of them when time runs out,
//! so staging always ends.

use super::{
    beam::{Beam, Limits},
    pace::STEP_WORK,
    patch::{Lead, Patch},
    score::MOVE,
    sweep::Sweep,
    weights::Set,
};
use crate::{
    puzzle::{Board, Metric, Moves, Position, Shape},
    search::constructive::{Construction, Line, Point},
};

/// How the legs of one kind are searched.
#[derive(Clone, Copy)]
struct LegSettings {
    /// The moves that a leg looks ahead, and the most of them that it makes.
    depth: usize,
    stride: usize,
    /// What a cell between the lead and its home costs, beyond what it costs any tile.
    urgency: i32,
    /// What a cell between the blank and the lead costs.
    pull: i32,
    /// The moves without progress after which the lead is given up on.
    patience: usize,
}

// The numbers for filling were tuned together by an evolution strategy on random 20x20 and 40x40
// boards, for the shortest solutions at equal work. Those for stirring are estimates.
const STIRRING: LegSettings =
    LegSettings { depth: 32, stride: 20, urgency: 5 * MOVE / 2, pull: 4 * MOVE, patience: 200 };

impl LegSettings {
    /// A narrow beam wanders when it looks far ahead, and is better off with short legs.
    fn filling(width: usize) -> Self {
        let doublings = width.ilog2() as usize;
        let (depth, stride) = ((35 + 26 * doublings) / 10, (10 + 5 * doublings) / 4);
        Self { depth, stride, urgency: 13 * MOVE / 5, pull: 17 * MOVE / 10, patience: 26 }
    }
}

/// The single moves that a leg counts for each of its runs, in the multi-tile metric.
const MOVES_PER_RUN: usize = 2;
/// Stirring ends when no tile is further than this from home. After that it gains too little a move.
const NEAR: i32 = 21;
/// Stirring also ends once it has given up on this many tiles. Ending at the first wastes most of its gain.
const MAX_ABANDONED: usize = 16;
/// The part of its distance from home at which a stirred tile is left, in percent.
const LEFT_AT: i32 = 40;
/// In choosing a tile to stir, a cell from its home counts as much as this many from the blank.
const FETCH_CELLS: i32 = 5;
/// The urgency of tiles already in the line, of the few after the lead, and of the rest of two lines.
const PLACED_URGENCY: i32 = 3 * MOVE / 4;
const NEXT_URGENCY: i32 = 3 * MOVE / 10;
const LATER_URGENCY: i32 = 2 * MOVE / 7;

/// A lead that is to be left further from home than this pulls harder, in proportion.
const STEEP: i32 = 12;
/// The percent by which a stirred lead pulls harder for each move without progress.
const INSISTENCE: i32 = 3;

/// The beam layers that are searched for each move made, over a whole board.
const LAYERS_PER_MOVE: usize = 2;
/// The work of a child on a patch, of a layer apart from its children, and of cutting a patch.
const CHILD_WORK: usize = 3;
const LAYER_WORK: usize = 6;
const PATCH_WORK: usize = 80;
/// The constructive moves, and the cells scanned, that make one unit of work.
const MOVES_PER_WORK: usize = 2;
const CELLS_PER_WORK: usize = 12;
/// The distance from home at which tiles are taken to be after a sweep.
const SWEPT_DISTANCE: usize = 4;
/// The narrowest beam that does better than the constructive solver.
const MIN_WIDTH: usize = 4;
/// One part in this many of the time, up to about 0.15 s, is held back so that the core is sure to be
/// finished. On a huge board the core's own share would be a few milliseconds.
const RESERVE_PARTS: usize = 12;
const MAX_RESERVE: usize = 1000 * STEP_WORK;
/// The core is given the time of this many moves.
const CORE_MOVES: usize = 2500;

#[derive(Clone, Copy, PartialEq)]
enum Subgoal {
    /// Take a tile to within a distance of its home.
    Stir { tile: Point, until: i32 },
    /// Fill a place of a line.
    Fill { line: Line, place: usize },
}

/// A guess at the moves that staging will have made in the end, and when to guess again.
#[derive(Default)]
struct Projection {
    total: usize,
    review_at: usize,
}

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
    stirring: bool,
    /// The tiles that stirring could not move.
    abandoned: Vec<Point>,
    /// The furthest that the work has got. A leg may take placed tiles out again, but that does not turn this back.
    subgoal: Option<Subgoal>,
    /// The least that the subgoal has had left to do, and the moves since.
    record: (i32, usize),
    is_in_leg: bool,
}

impl Staging {
    /// About what tiles at these distances from home take. On a thin board they cannot pass each other freely.
    fn moves_for(board_width: usize, distances: impl Iterator<Item = usize>) -> usize {
        let per_cell = if board_width <= 3 { 3 } else { 2 };
        distances.filter(|&distance| distance > 0).map(|distance| per_cell * (distance + 3)).sum()
    }

    /// About what is left for the legs, once a position has been swept.
    pub fn expected_moves(position: &Position) -> usize {
        let shape = position.shape();
        let distances = position.tiles().iter().enumerate().map(|(cell, &home)| shape.distance(cell, home.into()));
        let most = if shape.width() > 3 { SWEPT_DISTANCE } else { usize::MAX };
        Self::moves_for(shape.width(), distances.map(|distance| distance.min(most)))
    }

    /// The work of staging and finishing a board, for each unit of width. A state has two or three children.
    pub fn work_per_width(expected_moves: usize) -> usize {
        (expected_moves + CORE_MOVES) * LAYERS_PER_MOVE * 5 * CHILD_WORK / 2
    }

    pub fn new(position: &Position, metric: Metric, seed: u64, width: usize, bytes: usize) -> Self {
        let (shape, side) = (position.shape(), Set::of(position.shape(), metric).side());
        let limits = Limits { width: width.max(MIN_WIDTH), depth: 2 * STIRRING.depth, metric };
        let mut construction = Construction::new(position);
        // Lines that are full already come off first, so that the sweep leaves them alone.
        let sweep = construction.next_gap(side).map(|_| Sweep::new(&construction, metric, seed));
        Self {
            construction,
            sweep,
            patch: None,
            beam: Beam::default(),
            metric,
            extra_depth: seed as usize % 4,
            core: shape.height().min(side),
            max_width: Beam::widest::<Patch>(bytes, shape, Patch::BLOCKS, limits),
            width: MIN_WIDTH,
            projection: Projection::default(),
            reserve: None,
            stirring: shape.height() > side,
            abandoned: Vec::new(),
            subgoal: None,
            record: (0, 0),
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
        let (moves_left, hurry) = (self.moves_left(), self.is_late(work_left));
        let reserve = *self.reserve.get_or_insert((work_left / RESERVE_PARTS).min(MAX_RESERVE));
        let affordable = (work_left.saturating_sub(reserve + self.last_resort()) / Self::work_per_width(moves_left))
            .saturating_sub(1);
        if hurry && self.moves() > 0 {
            self.core = 2;
        }
        let mut work = STEP_WORK;
        while work > 0 {
            if self.is_in_leg {
                self.search(&mut work);
                continue;
            }
            self.stirring &= !hurry;
            let Some(subgoal) = self.next_subgoal(&mut work) else { return Some(core_of(&self.construction)) };
            if hurry || self.is_stuck(subgoal) {
                let before = self.moves();
                match subgoal {
                    Subgoal::Stir { tile, .. } => {
                        self.abandoned.push(tile);
                        (self.stirring, self.subgoal) = (self.abandoned.len() < MAX_ABANDONED, None);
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

    /// Whether there is only just the time for the constructive solver to finish. Running late loses everything.
    pub fn is_late(&mut self, work_left: usize) -> bool {
        work_left < self.last_resort()
    }

    /// The work of finishing with the constructive solver. That makes up to four times the moves of
    /// the projection, and all moves then have to be counted.
    pub fn last_resort(&mut self) -> usize {
        8 * self.moves_left() / MOVES_PER_WORK + self.moves() / 4 + 2 * STEP_WORK
    }

    pub fn can_shrink(&self) -> bool {
        self.core > 2
    }

    /// Takes the moves of a beam that has stalled on the core, and makes the core smaller than what
    /// is still unsolved.
    pub fn shrink_core(&mut self, moves: &Moves) {
        moves.iter().for_each(|direction| self.construction.slide(direction));
        let smaller = (2..self.core).rev().find(|&core| self.construction.next_gap(core).is_some());
        (self.core, self.projection, self.reserve) = (smaller.unwrap_or(2), Projection::default(), None);
    }

    pub fn into_moves(self) -> Moves {
        self.construction.into_moves()
    }

    fn moves_left(&mut self) -> usize {
        let moves = self.moves();
        if moves >= self.projection.review_at {
            let (workspace, region) = (self.construction.workspace(), self.construction.region());
            let distances = region.cells().map(|cell| workspace.tile_at(cell).distance(cell) as usize);
            let left = Self::moves_for(region.width as usize, distances);
            self.projection = Projection { total: moves + left, review_at: moves + left / 16 };
        }
        self.projection.total.saturating_sub(moves)
    }

    fn next_subgoal(&mut self, work: &mut usize) -> Option<Subgoal> {
        let workspace = self.construction.workspace();
        let subgoal = match self.subgoal {
            Some(subgoal @ Subgoal::Stir { tile, until })
                if self.stirring && workspace.cell_of(tile).distance(tile) > until =>
            {
                subgoal
            }
            _ => self.far_tile(work).or_else(|| {
                self.stirring = false;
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
            (self.subgoal, self.record) = (Some(subgoal), (i32::MAX, 0));
        }
        Some(subgoal)
    }

    /// A tile that is far from its home and not too far from the blank.
    fn far_tile(&self, work: &mut usize) -> Option<Subgoal> {
        if !self.stirring {
            return None;
        }
        let (workspace, region) = (self.construction.workspace(), self.construction.region());
        *work = work.saturating_sub((region.width * region.height) as usize / CELLS_PER_WORK);
        let distance = |cell: Point| workspace.tile_at(cell).distance(cell);
        let far = region.cells().filter(|&cell| distance(cell) > NEAR && cell != workspace.blank());
        let far = far.filter(|&cell| !self.abandoned.contains(&workspace.tile_at(cell)));
        let cell = far.max_by_key(|&cell| FETCH_CELLS * distance(cell) - cell.distance(workspace.blank()))?;
        Some(Subgoal::Stir { tile: workspace.tile_at(cell), until: distance(cell) * LEFT_AT / 100 })
    }

    /// Notes the subgoal's progress, and says whether it has made none for too long.
    fn is_stuck(&mut self, subgoal: Subgoal) -> bool {
        let workspace = self.construction.workspace();
        let (tile, leg) = subgoal.lead(self.width);
        let cell = workspace.cell_of(tile);
        let left = 3 * cell.distance(tile) + cell.distance(workspace.blank());
        if Some(subgoal) == self.subgoal && left < self.record.0 {
            self.record = (left, 0);
        } else {
            self.record.1 += leg.stride;
        }
        self.record.1 > leg.patience
    }

    fn begin_leg(&mut self, subgoal: Subgoal) {
        let (tile, leg) = subgoal.lead(self.width);
        // Far tiles have steep costs, which the lead's must keep up with. It also insists as it waits.
        let percent = match subgoal {
            Subgoal::Stir { until, .. } => (until * 100 / STEEP).max(100) + INSISTENCE * self.record.1 as i32,
            Subgoal::Fill { .. } => 100,
        };
        let lead = Lead { tile, pull: leg.pull * percent / 100 };
        let urgency = |other: Point| match subgoal {
            _ if other == tile => leg.urgency * percent / 100,
            Subgoal::Stir { .. } => 0,
            Subgoal::Fill { line, place } => match line.locate(other) - Point::new(place as i32, 0) {
                Point { x: ..0, y: 0 } => PLACED_URGENCY,
                Point { x: ..=3, y: 0 } => NEXT_URGENCY,
                Point { y: ..=1, .. } => LATER_URGENCY,
                _ => 0,
            },
        };
        let limits = Limits { width: self.width, depth: self.depth(leg), metric: self.metric };
        let region = self.construction.region();
        let shape = Shape::of(region.width as usize, region.width.max(region.height) as usize);
        let patch = self.patch.get_or_insert_with(|| Patch::new(shape, self.metric));
        let root = patch.cut(&self.construction, lead, urgency);
        self.beam.start(patch, &root, limits);
        if self.beam.max_width() < self.width {
            self.max_width = self.beam.max_width();
        }
        self.is_in_leg = true;
    }

    /// The layers of a leg's beam.
    fn depth(&self, leg: LegSettings) -> usize {
        (leg.depth + self.extra_depth) / if self.metric == Metric::SingleTile { 1 } else { MOVES_PER_RUN }
    }

    /// Goes on with the leg's beam, and makes its moves once that is deep enough.
    fn search(&mut self, work: &mut usize) {
        let (subgoal, patch) = self.subgoal.zip(self.patch.as_ref()).expect("a leg has a subgoal and a patch");
        let ((_, leg), mut children) = (subgoal.lead(self.width), work.div_ceil(CHILD_WORK));
        let is_complete = self.beam.advance(patch, self.width, &mut children);
        *work = (children * CHILD_WORK).saturating_sub(LAYER_WORK);
        if !is_complete || self.beam.best().is_some_and(|best| best.depth < self.depth(leg)) {
            return;
        }
        self.is_in_leg = false;
        let path = self.beam.best().map(|best| self.beam.path_to(best)).unwrap_or_default();
        let leg = LegSettings { stride: path.len() * leg.stride / leg.depth, ..leg };
        let Subgoal::Fill { line, place } = subgoal else {
            return path.into_iter().take(leg.stride).for_each(|direction| self.construction.slide(direction));
        };
        // The last tile of a line goes in by a long manoeuvre, which must not be broken off.
        let stride = if place as i32 == line.length - 1 { path.len() } else { leg.stride };
        for direction in path.into_iter().take(stride) {
            self.construction.slide(direction);
            // Beyond this point the path had no lead to guide it.
            let workspace = self.construction.workspace();
            if (0..=place).rev().all(|place| workspace.tile_at(line.cell(place)) == line.cell(place)) {
                break;
            }
        }
    }
}

impl Subgoal {
    fn lead(self, width: usize) -> (Point, LegSettings) {
        match self {
            Self::Stir { tile, .. } => (tile, STIRRING),
            Self::Fill { line, place } => (line.cell(place), LegSettings::filling(width)),
        }
    }
}

/// What a construction has not finished, as a board and its goal.
pub fn core_of(construction: &Construction) -> (Board, Board) {
    let (workspace, region) = (construction.workspace(), construction.region());
    let shape = Shape::of(region.width as usize, region.height as usize);
    let number = |tile: Point| {
        let offset = tile - region.corner;
        (offset.y * region.width + offset.x) as usize
    };
    let board =
        super::board(shape, number(workspace.home()), region.cells().map(|cell| number(workspace.tile_at(cell))));
    let goal = super::board(shape, number(workspace.home()), 0..shape.cells());
    (board, goal)
}
