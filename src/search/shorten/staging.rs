//! Bringing a large board down to a core that the network knows.
//!
//! The moves come in short *legs*. Each is the beginning of the best path that a narrow beam finds
//! on a [`Patch`] around the blank. One tile, the *lead*, gives the blank somewhere to go, and the
//! beam picks among the many ways of moving it the one that does most for all the other tiles.
//!
//! A [`Sweep`] has brought nearly all tiles near their homes before the first leg. At first the lead
//! is one of the few that are still far, and is taken only some of the way. Once no
//! tile is far, the lead is the next tile that the constructive solver would place. That solver
//! takes over for one tile whenever the legs get nowhere, and for all of them when time runs out,
//! so staging always ends.

use super::{
    beam::{Beam, Limits},
    pace::STEP_WORK,
    patch::{Lead, Patch},
    score::MOVE,
    sweep::Sweep,
    weights::WeightSet,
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

/// A narrow beam wanders when it looks far ahead, so the depth and stride of filling grow with its width.
const FILLING: LegSettings =
    LegSettings { depth: 0, stride: 0, urgency: 13 * MOVE / 5, pull: 17 * MOVE / 10, patience: 26 };
const DEPTH_TENTHS: Growth = Growth { base: 35, per_doubling: 26 };
const STRIDE_QUARTERS: Growth = Growth { base: 10, per_doubling: 5 };

/// A number that grows with the logarithm of a beam's width.
struct Growth {
    base: usize,
    per_doubling: usize,
}

impl LegSettings {
    fn filling(width: usize) -> Self {
        let at_width = |growth: Growth| growth.base + growth.per_doubling * width.ilog2() as usize;
        Self { depth: at_width(DEPTH_TENTHS) / 10, stride: at_width(STRIDE_QUARTERS) / 4, ..FILLING }
    }
}

/// The single moves that a leg counts for each of its runs, in the multi-tile metric.
const MOVES_PER_RUN: usize = 2;
/// Stirring ends when no tile is further than this from home. After that it gains too little a move.
const NEAR: i32 = 21;
/// Stirring also ends once it has given up on this many tiles. Ending at the first wastes most of its gain.
const MAX_ABANDONED: usize = 16;
/// The percent of its distance from home at which a stirred tile is left.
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
const PULL_PER_IDLE_MOVE: i32 = 3;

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
/// This fraction of the time, up to about 0.15 s, is held back so that the core is sure to be
/// finished. On a huge board the core's own share would be a few milliseconds.
const RESERVE_DIVISOR: usize = 12;
const MAX_RESERVE: usize = 1000 * STEP_WORK;
/// The core is given the time of this many moves.
const CORE_MOVES: usize = 2500;
/// On a board up to this wide, tiles cannot pass each other freely.
const THIN_WIDTH: usize = 3;
/// About the moves for each cell that a tile is from home, on a thin board and on others, and the cells that fetching it adds.
const THIN_MOVES_PER_CELL: usize = 3;
const MOVES_PER_CELL: usize = 2;
const FETCHING_CELLS: usize = 3;
/// About the children of two states.
const CHILDREN_OF_TWO: usize = 5;
/// The constructive solver makes up to four times the projected moves, and is allowed twice that.
const LAST_RESORT_FACTOR: usize = 8;
/// The moves that one unit of work counts, when a solution is compared with the best.
const COUNTED_MOVES_PER_WORK: usize = 4;
/// The projection is made again after this fraction of its moves. Each time costs a scan of the board.
const REPROJECT_DIVISOR: usize = 16;
/// In judging progress, a cell between the lead and its home counts as this many between it and the blank.
const CARRY_CELLS: i32 = 3;
/// How many tiles after the lead get `NEXT_URGENCY`.
const NEXT_TILES: i32 = 3;
/// Attempts differ by looking up to one less than this many moves further ahead.
const EXTRA_DEPTHS: usize = 4;
/// The side of the block that the constructive solver finishes by turning it.
const SMALLEST_CORE: usize = 2;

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
    renew_at: usize,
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
    least_left: i32,
    moves_without_progress: usize,
    is_in_leg: bool,
}

impl Staging {
    /// About what tiles at these distances from home take.
    fn moves_for(board_width: usize, distances: impl Iterator<Item = usize>) -> usize {
        let per_cell = if board_width <= THIN_WIDTH { THIN_MOVES_PER_CELL } else { MOVES_PER_CELL };
        distances.filter(|&distance| distance > 0).map(|distance| per_cell * (distance + FETCHING_CELLS)).sum()
    }

    /// About what is left for the legs, once a position has been swept.
    pub fn expected_moves(position: &Position) -> usize {
        let shape = position.shape();
        let distances = position.tiles().iter().enumerate().map(|(cell, &home)| shape.distance(cell, home.into()));
        let most = if shape.width() > THIN_WIDTH { SWEPT_DISTANCE } else { usize::MAX };
        Self::moves_for(shape.width(), distances.map(|distance| distance.min(most)))
    }

    /// The work of staging and finishing a board, for each unit of width.
    pub fn work_per_width(expected_moves: usize) -> usize {
        (expected_moves + CORE_MOVES) * LAYERS_PER_MOVE * CHILDREN_OF_TWO * CHILD_WORK / 2
    }

    pub fn new(position: &Position, metric: Metric, seed: u64, width: usize, bytes: usize) -> Self {
        let shape = position.shape();
        let side = WeightSet::of(position.shape(), metric).side();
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
            extra_depth: seed as usize % EXTRA_DEPTHS,
            core: shape.height().min(side),
            max_width: Beam::widest::<Patch>(bytes, shape, Patch::BLOCKS, limits),
            width: MIN_WIDTH,
            projection: Projection::default(),
            reserve: None,
            stirring: shape.height() > side,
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
        let moves_left = self.moves_left();
        let hurry = self.is_late(work_left);
        let reserve = *self.reserve.get_or_insert((work_left / RESERVE_DIVISOR).min(MAX_RESERVE));
        let affordable = (work_left.saturating_sub(reserve + self.last_resort()) / Self::work_per_width(moves_left))
            .saturating_sub(1);
        if hurry && self.moves() > 0 {
            self.core = SMALLEST_CORE;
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
                        self.stirring = self.abandoned.len() < MAX_ABANDONED;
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
        LAST_RESORT_FACTOR * self.moves_left() / MOVES_PER_WORK + self.moves() / COUNTED_MOVES_PER_WORK + 2 * STEP_WORK
    }

    pub fn can_shrink(&self) -> bool {
        self.core > SMALLEST_CORE
    }

    /// Takes the moves of a beam that has stalled on the core, and makes the core smaller than what
    /// is still unsolved.
    pub fn shrink_core(&mut self, moves: &Moves) {
        moves.iter().for_each(|direction| self.construction.slide(direction));
        let smaller = (SMALLEST_CORE..self.core).rev().find(|&core| self.construction.next_gap(core).is_some());
        self.core = smaller.unwrap_or(SMALLEST_CORE);
        self.projection = Projection::default();
        self.reserve = None;
    }

    pub fn into_moves(self) -> Moves {
        self.construction.into_moves()
    }

    fn moves_left(&mut self) -> usize {
        let moves = self.moves();
        if moves >= self.projection.renew_at {
            let workspace = self.construction.workspace();
            let region = self.construction.region();
            let distances = region.cells().map(|cell| workspace.tile_at(cell).distance(cell) as usize);
            let left = Self::moves_for(region.width as usize, distances);
            self.projection = Projection { total: moves + left, renew_at: moves + left / REPROJECT_DIVISOR };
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
            self.subgoal = Some(subgoal);
            self.least_left = i32::MAX;
            self.moves_without_progress = 0;
        }
        Some(subgoal)
    }

    /// A tile that is far from its home and not too far from the blank.
    fn far_tile(&self, work: &mut usize) -> Option<Subgoal> {
        if !self.stirring {
            return None;
        }
        let workspace = self.construction.workspace();
        let region = self.construction.region();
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
        let (tile, leg) = subgoal.lead(self.width);
        // Far tiles have steep costs, which the lead's must keep up with. It also pulls harder the longer it has made no progress.
        let percent = match subgoal {
            Subgoal::Stir { until, .. } => {
                (until * 100 / STEEP).max(100) + PULL_PER_IDLE_MOVE * self.moves_without_progress as i32
            }
            Subgoal::Fill { .. } => 100,
        };
        let lead = Lead { tile, pull: leg.pull * percent / 100 };
        let urgency = |other: Point| match subgoal {
            _ if other == tile => leg.urgency * percent / 100,
            Subgoal::Stir { .. } => 0,
            Subgoal::Fill { line, place } => match line.locate(other) - Point::new(place as i32, 0) {
                Point { x: ..0, y: 0 } => PLACED_URGENCY,
                Point { x: ..=NEXT_TILES, y: 0 } => NEXT_URGENCY,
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
        let (_, leg) = subgoal.lead(self.width);
        let mut children = work.div_ceil(CHILD_WORK);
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
    let workspace = construction.workspace();
    let region = construction.region();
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
