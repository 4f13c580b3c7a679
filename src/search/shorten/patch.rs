//! The score of staging: a few cells of a large board, judged by where their tiles want to go.
//!
//! A patch is cut afresh for each leg, so its states are small enough to copy whatever the size of
//! the board. Its tiles are numbered by the cells they start in. The cost of a tile is convex in
//! its distance from home. With a plain Manhattan distance, half of all moves gain and the rest
//! lose alike, and a patch soon has no gain left; a convex cost still finds it worthwhile to set a
//! near tile back for a far one.

use std::array;

use super::beam::{Limits, MOVE, Root, Score, Step};
use crate::{
    puzzle::{Direction, Position, Shape},
    search::constructive::{Construction, Point},
};

/// The side of a patch, or its area's root on a thin board. A state then fills four cache lines.
const SIDE: i32 = 15;
const CELLS: usize = (SIDE * SIDE) as usize;
/// The blank may be this far from the lead at no cost.
const SLACK: i32 = 1;

/// The cost of a tile's offset from home, in moves. The terms come from a coordinate search on
/// random 20x20 boards.
fn cost(dx: usize, dy: usize) -> f32 {
    let square = (dx * dx + dy * dy) as f32;
    0.3 * square.min(1.0) + 0.2 * (dx + dy) as f32 + 0.7 * square.sqrt() + 0.08 * square
}

#[derive(Clone)]
#[repr(align(64))]
pub struct State {
    tiles: [u8; CELLS],
    /// The lead's cell, which may be outside the patch.
    lead: Point,
}

/// The tile that draws the blank until it is home, and the cost of each cell between the two.
#[derive(Clone, Copy)]
pub struct Lead {
    pub tile: Point,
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
    xy: [[i16; 2]; 256],
    tiles: [Tile; 256],
    lead: Lead,
}

impl Patch {
    pub fn new(board: Shape) -> Self {
        let slope = |along, across| ((cost(along + 1, across) - cost(along, across)) * MOVE as f32) as i16;
        Self {
            slopes: (0..board.height()).map(|across| array::from_fn(|along| slope(along, across))).collect(),
            xy: [[0; 2]; 256],
            tiles: [Tile::default(); 256],
            lead: Lead { tile: Point::new(0, 0), pull: 0 },
        }
    }

    /// Moves the patch to the blank, leaning towards the lead. `urgency` is what each cell between
    /// a tile and its home costs beyond the usual.
    pub fn cut(
        &mut self,
        board: &Construction,
        lead: Lead,
        urgency: impl Fn(Point) -> i32,
        limits: Limits,
    ) -> Root<State> {
        let (workspace, region) = (board.workspace(), board.region());
        let width = region.width.min(SIDE);
        let height = region.height.min(CELLS as i32 / width);
        let (blank, lead_cell) = (workspace.blank(), workspace.cell_of(lead.tile));
        let start = |blank: i32, lead: i32, size: i32, first: i32, room: i32| {
            (blank + (lead - blank).clamp(-size / 4, size / 4) - size / 2).clamp(first, first + room - size)
        };
        let corner = Point::new(
            start(blank.x, lead_cell.x, width, region.corner.x, region.width),
            start(blank.y, lead_cell.y, height, region.corner.y, region.height),
        );
        for y in 0..height {
            for x in 0..width {
                let (cell, tile) = ((y * width + x) as usize, workspace.tile_at(corner + Point::new(x, y)));
                let home = [tile.x - corner.x, tile.y - corner.y].map(|at| at as i16);
                self.xy[cell] = [x as i16, y as i16];
                self.tiles[cell] = Tile { home, urgency: urgency(tile), is_lead: tile == lead.tile };
            }
        }
        self.lead = Lead { tile: lead.tile - corner, ..lead };
        let state = State { tiles: array::from_fn(|cell| cell as u8), lead: lead_cell - corner };
        let blank = ((blank.y - corner.y) * width + blank.x - corner.x) as u8;
        Root { shape: Shape::of(width as usize, height as usize), state, blank, goal: None, limits }
    }

    #[inline(always)]
    fn point(&self, cell: u8) -> Point {
        let [x, y] = self.xy[usize::from(cell)];
        Point::new(x.into(), y.into())
    }

    #[inline(always)]
    fn lead_after(&self, state: &State, step: Step) -> Point {
        if self.tiles[usize::from(Self::tile(state, step.to))].is_lead { self.point(step.from) } else { state.lead }
    }
}

impl Score for Patch {
    type State = State;

    #[inline(always)]
    fn tile(state: &State, cell: u8) -> u8 {
        state.tiles[usize::from(cell)]
    }

    #[inline(always)]
    fn change(&self, state: &State, step: Step, direction: Direction) -> i32 {
        let (tile, axis) = (&self.tiles[usize::from(Self::tile(state, step.to))], usize::from(direction.is_vertical()));
        let distance = |cell: u8, axis: usize| self.xy[usize::from(cell)][axis].abs_diff(tile.home[axis]);
        let (old, new) = (distance(step.to, axis), distance(step.from, axis));
        let slope = self.slopes[usize::from(distance(step.to, 1 - axis))][usize::from(old.min(new))];
        (i32::from(new) - i32::from(old)) * (i32::from(slope) + tile.urgency)
    }

    #[inline(always)]
    fn outlook(&self, state: &State, step: Step, _: Direction) -> i32 {
        let lead = self.lead_after(state, step);
        i32::from(lead != self.lead.tile) * self.lead.pull * (lead.distance(self.point(step.to)) - SLACK).max(0)
    }

    #[inline(always)]
    fn slide(&self, state: &State, step: Step, _: Direction, child: &mut State) {
        child.clone_from(state);
        child.lead = self.lead_after(state, step);
        child.tiles[usize::from(step.from)] = Self::tile(state, step.to);
    }
}
