//! Bringing a large board down to a core that the network knows.
//!
//! The moves come in short *legs*. Each is the first part of the best path that a narrow beam finds
//! on a [`Patch`] around the blank. One tile, the *lead*, gives the blank somewhere to go, and the
//! beam picks among the many ways of moving it the one that does most for all the other tiles.
//!
//! At first the lead is a tile that is far from home, and is taken only part of the way. That sends
//! the blank to wherever there is most to gain, and stirs the whole board towards its goal. Once no
//! tile is far, the lead is the next tile that the constructive solver would place. That solver
//! takes over for one tile whenever the legs get nowhere, and for all of them when time runs out,
//! so staging always ends.

use super::{
    beam::{Beam, Limits, MOVE, Progress},
    pace::STEP_WORK,
    patch::{Lead, Patch},
    weights::MAX_SIDE,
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

// Most of these numbers were tuned on random 10x10 and 20x20 boards, for the shortest solutions at
// equal work. `FILLING`, `WIDE`, `STEEP` and `INSISTENCE` are estimates.
const STIRRING: LegSettings =
    LegSettings { depth: 32, stride: 20, urgency: 5 * MOVE / 2, pull: 4 * MOVE, patience: 200 };
const FILLING: LegSettings =
    LegSettings { depth: 32, stride: 16, urgency: 5 * MOVE / 2, pull: 5 * MOVE / 4, patience: 56 };
/// A beam narrower than `WIDE` wanders when it looks far ahead, and is better off with short legs.
const NARROW_FILLING: LegSettings =
    LegSettings { depth: 16, stride: 8, urgency: 3 * MOVE, pull: 3 * MOVE / 2, patience: 20 };
const WIDE: usize = 160;
/// Stirring ends when no tile is further than this from home. After that it gains too little a move.
const NEAR: i32 = 18;
/// Stirring also ends once it has given up on this many tiles. Ending at the first wastes most of its gain.
const MAX_ABANDONED: usize = 16;
/// The part of its distance from home at which a stirred tile is left, in percent.
const LEFT_AT: i32 = 40;
/// In choosing a tile to stir, a cell from its home counts as much as this many from the blank.
const FETCH_CELLS: i32 = 5;
/// The urgency of tiles already in the line, of the few after the lead, and of the rest of two lines.
const PLACED_URGENCY: i32 = 11 * MOVE / 10;
const NEXT_URGENCY: i32 = MOVE / 2;
const LATER_URGENCY: i32 = MOVE / 7;

/// A lead that is to be left further from home than this pulls harder, in proportion.
const STEEP: i32 = 12;
/// The percent by which a stirred lead pulls harder for each move without progress.
const INSISTENCE: i32 = 3;

/// The beam layers that are searched for each move made, over a whole board.
const LAYERS_PER_MOVE: usize = 2;
/// The work of a layer apart from its states, and of cutting a patch.
const LAYER_WORK: usize = 2;
const PATCH_WORK: usize = 25;
/// The constructive moves, and the cells scanned, that make one unit of work.
const MOVES_PER_WORK: usize = 3;
const CELLS_PER_WORK: usize = 24;
/// The narrowest beam that does better than the constructive solver.
const MIN_WIDTH: usize = 4;
/// One part in this many of the time, up to about 0.15 s, is held back so that the core is sure to be
/// finished. On a huge board the core's own share would be a few milliseconds.
const RESERVE_PARTS: usize = 12;
const MAX_RESERVE: usize = 1000 * STEP_WORK;
/// The core is given the time of this many moves.
const CORE_MOVES: usize = 1500;

#[derive(Clone, Copy, PartialEq)]
enum Subgoal {
    /// Take a tile to within a distance of its home.
    Stir { tile: Point, until: i32 },
    /// Fill a place of a line.
    Fill { line: Line, place: usize },
}

/// A guess at the moves that staging will have made in the end, and when to guess again.
#[derive(Default)]
struct Forecast {
    total: usize,
    review_at: usize,
}

pub struct Staging {
    construction: Construction,
    patch: Patch,
    beam: Beam<Patch>,
    metric: Metric,
    /// How much further than usual this variant looks ahead, which sets it on another course.
    extra_depth: usize,
    /// The longest side to leave to the network.
    core: usize,
    max_width: usize,
    forecast: Forecast,
    /// The work held back for the core, fixed at the first step.
    reserve: Option<usize>,
    stirring: bool,
    /// The tiles that stirring could not move.
    abandoned: Vec<Point>,
    /// The furthest that the work has got. A leg may take placed tiles out again, but that does not turn this back.
    subgoal: Option<Subgoal>,
    /// The least that the subgoal has had left to do, and the moves since.
    record: (i32, usize),
    /// The width of the leg being searched.
    leg: Option<usize>,
}

impl Staging {
    /// About what tiles at these distances from home take. On a thin board they cannot pass each other freely.
    pub fn moves_for(board_width: usize, distances: impl Iterator<Item = usize>) -> usize {
        let per_cell = if board_width <= 3 { 3 } else { 2 };
        distances.filter(|&distance| distance > 0).map(|distance| per_cell * (distance + 3)).sum()
    }

    /// The work of staging and finishing a board, for each unit of width.
    pub fn work_per_width(expected_moves: usize) -> usize {
        (expected_moves + CORE_MOVES) * LAYERS_PER_MOVE
    }

    pub fn new(position: &Position, metric: Metric, variant: usize, width: usize, bytes: usize) -> Self {
        Self {
            construction: Construction::new(position),
            patch: Patch::new(position.shape()),
            beam: Beam::default(),
            metric,
            extra_depth: variant % 4,
            core: position.shape().height().min(MAX_SIDE),
            max_width: width.max(MIN_WIDTH).min(Beam::<Patch>::widest(bytes, 2 * STIRRING.depth)),
            forecast: Forecast::default(),
            reserve: None,
            stirring: true,
            abandoned: Vec::new(),
            subgoal: None,
            record: (0, 0),
            leg: None,
        }
    }

    pub fn nodes(&self) -> u64 {
        self.beam.nodes()
    }

    pub fn moves(&self) -> usize {
        self.construction.workspace().moves().len()
    }

    /// Does one step, and returns the core and its goal once nothing else is left.
    pub fn step(&mut self, work_left: usize) -> Option<(Board, Board)> {
        let work_left =
            work_left.saturating_sub(*self.reserve.get_or_insert((work_left / RESERVE_PARTS).min(MAX_RESERVE)));
        let moves_left = self.moves_left();
        let affordable = (work_left / Self::work_per_width(moves_left)).saturating_sub(LAYER_WORK);
        // The constructive solver makes up to four times the moves of the forecast. Running late loses everything.
        let hurry = work_left < 8 * moves_left / MOVES_PER_WORK + 40 * CORE_MOVES;
        let mut work = STEP_WORK;
        while work > 0 {
            if let Some(width) = self.leg {
                self.search(width, &mut work);
                continue;
            }
            self.stirring &= !hurry;
            let Some(subgoal) = self.next_subgoal(&mut work) else { return Some(self.core_boards()) };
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
                self.begin_leg(subgoal, affordable.max(MIN_WIDTH).min(self.max_width));
                work = work.saturating_sub(PATCH_WORK);
            }
        }
        None
    }

    /// Makes the core smaller, unless it is already the least there is.
    pub fn shrink_core(&mut self) -> bool {
        let before = self.core;
        self.core = before.saturating_sub(2).max(2);
        self.core < before
    }

    pub fn into_moves(self) -> Moves {
        self.construction.into_moves()
    }

    fn moves_left(&mut self) -> usize {
        let moves = self.moves();
        if moves >= self.forecast.review_at {
            let (workspace, region) = (self.construction.workspace(), self.construction.region());
            let distances = region.cells().map(|cell| workspace.tile_at(cell).distance(cell) as usize);
            let left = Self::moves_for(region.width as usize, distances);
            self.forecast = Forecast { total: moves + left, review_at: moves + left / 16 };
        }
        self.forecast.total - moves
    }

    fn core_boards(&self) -> (Board, Board) {
        let (workspace, region) = (self.construction.workspace(), self.construction.region());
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
        let (tile, leg) = subgoal.lead(self.max_width);
        let cell = workspace.cell_of(tile);
        let left = 3 * cell.distance(tile) + cell.distance(workspace.blank());
        if Some(subgoal) == self.subgoal && left < self.record.0 {
            self.record = (left, 0);
        } else {
            self.record.1 += leg.stride;
        }
        self.record.1 > leg.patience
    }

    fn begin_leg(&mut self, subgoal: Subgoal, width: usize) {
        let (tile, leg) = subgoal.lead(self.max_width);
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
        let limits = Limits { width, depth: leg.depth + self.extra_depth, metric: self.metric };
        let root = self.patch.cut(&self.construction, lead, urgency, limits);
        self.beam.start(&self.patch, root);
        self.leg = Some(width);
    }

    /// Goes on with the leg's beam, and makes its moves once that is deep enough.
    fn search(&mut self, width: usize, work: &mut usize) {
        let subgoal = self.subgoal.expect("a leg has a subgoal");
        let (_, leg) = subgoal.lead(self.max_width);
        if let Progress::Paused = self.beam.advance(&self.patch, width, work) {
            return;
        }
        *work = work.saturating_sub(LAYER_WORK);
        if self.beam.depth() < leg.depth + self.extra_depth {
            return;
        }
        self.leg = None;
        let path = self.beam.best().map(|best| self.beam.path_to(best)).unwrap_or_default();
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
            Self::Fill { line, place } => (line.cell(place), if width < WIDE { NARROW_FILLING } else { FILLING }),
        }
    }
}
