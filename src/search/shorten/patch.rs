//! The score of staging: a few cells of a large board, judged by where their tiles want to go.
//!
//! A patch is cut afresh for each leg, so its states are small enough to copy whatever the size of
//! the board. Its tiles are numbered by the cells they start in. The cost of a tile is convex in
//! its distance from home. With a plain Manhattan distance, half of all moves gain and the rest
//! lose alike, and a patch soon has no gain left; a convex cost still finds it worthwhile to set a
//! near tile back for a far one.
//!
//! The network's costs for pairs of neighbours see only offsets, so they hold here too.

use std::array;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

use super::{
    pairs::{self, Around, BLANK_CODE, BYTE_VALUES, Codes, Pairs, WALL_CODE},
    score::{Block, MOVE, NO_GOAL_HASH, Root, Score, Step},
    weights::WeightSet,
};
use crate::{
    puzzle::{Metric, Position, Shape},
    search::constructive::{Construction, Point},
};

/// The side of a patch. On a board that is narrower, a patch is higher, and has about as many cells.
const SIDE: i32 = 13;
const CELLS: usize = (SIDE * SIDE) as usize;
/// More than `CELLS`, so that with the lead a state fills six cache lines.
const CELL_SLOTS: usize = 188;
/// The blank may be this far from the lead at no cost.
const SLACK: i32 = 1;

/// What a tile costs, in moves, beyond its straight distance from home: for being away at all, for each cell of its
/// Manhattan distance, and for the square of the straight one. They were tuned with the settings of the legs.
const AWAY_COST: f32 = 0.2;
const MANHATTAN_COST: f32 = 0.12;
const SQUARE_COST: f32 = 0.12;
/// What the network's costs for pairs count for, against `FULL_GAIN`.
const FULL_GAIN: i32 = 16;
const SINGLE_TILE_PAIR_GAIN: i32 = 20;
const MULTI_TILE_PAIR_GAIN: i32 = 32;
/// The patch's centre is moved from the blank towards the lead by at most this fraction of its side.
const LEAN_DIVISOR: i32 = 4;

/// The cost of a tile's offset from home, in moves.
fn cost(dx: usize, dy: usize) -> f32 {
    let square = (dx * dx + dy * dy) as f32;
    AWAY_COST * square.min(1.0) + MANHATTAN_COST * (dx + dy) as f32 + square.sqrt() + SQUARE_COST * square
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct State {
    /// The code of the tile in each cell. One more stands for what lies beyond the edges.
    codes: [u8; CELL_SLOTS],
    tiles: [u8; CELL_SLOTS],
    /// The lead's cell, which may be outside the patch.
    lead: [i32; 2],
}

/// The tile that draws the blank until it is home.
#[derive(Clone, Copy)]
pub struct Lead {
    pub tile: Point,
    /// What a cell between it and its home costs, beyond what it costs any tile.
    pub urgency: i32,
    /// What a cell between it and the blank costs.
    pub pull: i32,
}

#[derive(Clone, Copy, Default)]
struct Tile {
    home: [i16; 2],
    urgency: i32,
    is_lead: bool,
}

/// All coordinates are from the patch's top left cell.
pub struct Patch {
    /// What one cell more along an axis costs, by the offset across it and then the one along it.
    slopes: Vec<[i16; Position::MAX_SIDE]>,
    pairs: &'static Pairs,
    pair_gain: i32,
    shape: Shape,
    xy: [[i16; 2]; BYTE_VALUES],
    around: [Around; BYTE_VALUES],
    tiles: [Tile; BYTE_VALUES],
    lead: Lead,
}

#[inline(always)]
fn view(state: &[Block]) -> &State {
    &cast_slice(&state[..Patch::BLOCKS])[0]
}

impl Patch {
    pub const BLOCKS: usize = size_of::<State>() / size_of::<Block>();
    /// The work of scoring one child.
    pub const CHILD_WORK: usize = 3;

    pub fn new(board: Shape, metric: Metric) -> Self {
        let slope = |along, across| ((cost(along + 1, across) - cost(along, across)) * MOVE as f32) as i16;
        Self {
            slopes: (0..board.height()).map(|across| array::from_fn(|along| slope(along, across))).collect(),
            pairs: &WeightSet::of(board, metric).shipped().pairs,
            pair_gain: if metric == Metric::SingleTile { SINGLE_TILE_PAIR_GAIN } else { MULTI_TILE_PAIR_GAIN },
            shape: Shape::of(1, 1),
            xy: [[0; 2]; BYTE_VALUES],
            around: [Around::default(); BYTE_VALUES],
            tiles: [Tile::default(); BYTE_VALUES],
            lead: Lead { tile: Point::new(0, 0), urgency: 0, pull: 0 },
        }
    }

    /// Moves the patch to the blank, leaning towards the lead. `urgency` is what each cell between
    /// another tile and its home costs beyond the usual.
    pub fn cut(&mut self, board: &Construction, lead: Lead, urgency: impl Fn(Point) -> i32) -> Root {
        let workspace = board.workspace();
        let region = board.region();
        let width = region.width.min(SIDE);
        let height = region.height.min(CELLS as i32 / width);
        self.reshape(Shape::of(width as usize, height as usize));
        let blank = workspace.blank();
        let lead_cell = workspace.cell_of(lead.tile);
        let start = |blank: i32, lead: i32, size: i32, first: i32, room: i32| {
            (blank + (lead - blank).clamp(-size / LEAN_DIVISOR, size / LEAN_DIVISOR) - size / 2)
                .clamp(first, first + room - size)
        };
        let corner = Point::new(
            start(blank.x, lead_cell.x, width, region.corner.x, region.width),
            start(blank.y, lead_cell.y, height, region.corner.y, region.height),
        );
        let mut state = State { lead: [lead_cell.x - corner.x, lead_cell.y - corner.y], ..State::zeroed() };
        for cell in 0..self.shape.cells() {
            let tile = workspace.tile_at(corner + self.point(cell));
            let home = [tile.x - corner.x, tile.y - corner.y].map(|at| at as i16);
            let is_lead = tile == lead.tile;
            self.tiles[cell] = Tile { home, urgency: if is_lead { lead.urgency } else { urgency(tile) }, is_lead };
            state.tiles[cell] = cell as u8;
            state.codes[cell] = self.code(cell, home);
        }
        self.lead = Lead { tile: lead.tile - corner, ..lead };
        let blank = (blank - corner).cell(self.shape);
        state.codes[blank] = BLANK_CODE as u8;
        state.codes[CELLS] = WALL_CODE as u8;
        Root { state: cast_slice(&[state]).to_vec(), blank, sum: 0, hash: NO_GOAL_HASH }
    }

    fn reshape(&mut self, shape: Shape) {
        if std::mem::replace(&mut self.shape, shape) != shape {
            for cell in 0..shape.cells() {
                let (x, y) = shape.xy(cell);
                self.xy[cell] = [x as i16, y as i16];
                self.around[cell] = pairs::around(shape, cell, CELLS);
            }
        }
    }

    #[inline(always)]
    fn point(&self, cell: usize) -> Point {
        let [x, y] = self.xy[cell % BYTE_VALUES];
        Point::new(x.into(), y.into())
    }

    #[inline(always)]
    fn code(&self, cell: usize, home: [i16; 2]) -> u8 {
        let [x, y] = self.xy[cell % BYTE_VALUES];
        pairs::code((home[0] - x).into(), (home[1] - y).into()) as u8
    }

    #[inline(always)]
    fn lead_after(&self, state: &State, step: Step) -> Point {
        let is_lead = self.tiles[usize::from(state.tiles[step.to])].is_lead;
        if is_lead { self.point(step.from) } else { Point::new(state.lead[0], state.lead[1]) }
    }
}

impl Score for Patch {
    #[inline(always)]
    fn shape(&self) -> Shape {
        self.shape
    }

    #[inline(always)]
    fn tile(&self, state: &[Block], cell: usize) -> usize {
        view(state).tiles[cell].into()
    }

    #[inline(always)]
    fn change(&self, state: &[Block], step: Step) -> i32 {
        let tile = &self.tiles[self.tile(state, step.to)];
        let axis = usize::from(step.direction.is_vertical());
        let distance = |cell: usize, axis: usize| self.xy[cell % BYTE_VALUES][axis].abs_diff(tile.home[axis]);
        let old = distance(step.to, axis);
        let new = distance(step.from, axis);
        let slope = self.slopes[usize::from(distance(step.to, 1 - axis))][usize::from(old.min(new))];
        let own = (i32::from(new) - i32::from(old)) * (i32::from(slope) + tile.urgency);
        let codes: &Codes = cast_slice(state).first_chunk().expect("the codes come first");
        let moved = [codes[step.to % BYTE_VALUES], self.code(step.from, tile.home)];
        let around = [step.to, step.from].map(|cell| &self.around[cell % BYTE_VALUES]);
        own + self.pairs.change(codes, step.direction, moved, around) * self.pair_gain / FULL_GAIN
    }

    #[inline(always)]
    fn nonlinear_term(&self, state: &[Block], step: Step) -> i32 {
        let lead = self.lead_after(view(state), step);
        i32::from(lead != self.lead.tile) * self.lead.pull * (lead.distance(self.point(step.to)) - SLACK).max(0)
    }

    #[inline(always)]
    fn slide(&self, state: &mut [Block], step: Step) {
        let state: &mut State = &mut cast_slice_mut(&mut state[..Self::BLOCKS])[0];
        let lead = self.lead_after(state, step);
        let tile = state.tiles[step.to];
        state.lead = [lead.x, lead.y];
        state.tiles[step.from] = tile;
        state.codes[step.from] = self.code(step.from, self.tiles[usize::from(tile)].home);
        state.codes[step.to] = BLANK_CODE as u8;
    }
}
