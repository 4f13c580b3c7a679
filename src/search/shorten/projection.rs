//! Estimates of the moves that staging has yet to make, and of their work. They decide how wide its beams can be.

use super::patch::Patch;
use crate::{puzzle::Position, search::constructive::Construction};

/// On a board up to this wide, tiles cannot pass each other freely.
const THIN_WIDTH: usize = 3;
/// About the moves for each cell that a tile is from home, on a thin board and on others.
const THIN_MOVES_PER_CELL: usize = 3;
const MOVES_PER_CELL: usize = 2;
/// Fetching a tile costs as much as carrying it so many cells.
const FETCHING_CELLS: usize = 3;
/// The distance from home at which tiles are taken to be after a sweep.
const SWEPT_DISTANCE: usize = 4;
/// The core is given the time of this many moves.
const CORE_MOVES: usize = 2500;
/// For each move made and each unit of width, a beam scores about two layers of two and a half children.
const CHILDREN_PER_MOVE: usize = 5;
/// A projection is made again after this fraction of its moves. Each time costs a scan of the board.
const RENEWAL_DIVISOR: usize = 16;

/// About the moves that bring home tiles at these distances.
fn moves_for(board_width: usize, distances: impl Iterator<Item = usize>) -> usize {
    let per_cell = if board_width <= THIN_WIDTH { THIN_MOVES_PER_CELL } else { MOVES_PER_CELL };
    distances.filter(|&distance| distance > 0).map(|distance| per_cell * (distance + FETCHING_CELLS)).sum()
}

/// About what will be left for the legs, once a position has been swept.
pub fn moves_after_sweep(position: &Position) -> usize {
    let shape = position.shape();
    let distances = position.tiles().iter().enumerate().map(|(cell, &home)| shape.distance(cell, home.into()));
    let most = if shape.width() > THIN_WIDTH { SWEPT_DISTANCE } else { usize::MAX };
    moves_for(shape.width(), distances.map(|distance| distance.min(most)))
}

/// The work of staging so many moves and finishing the core, for each unit of width.
pub fn work_per_width(moves: usize) -> usize {
    (moves + CORE_MOVES) * CHILDREN_PER_MOVE * Patch::CHILD_WORK
}

/// An estimate of the moves that staging will have made in the end.
#[derive(Default)]
pub struct Projection {
    total: usize,
    /// The moves made at which it is next brought up to date.
    renew_at: usize,
}

impl Projection {
    pub fn moves_left(&mut self, construction: &Construction) -> usize {
        let workspace = construction.workspace();
        let made = workspace.moves().len();
        if made >= self.renew_at {
            let region = construction.region();
            let distances = region.cells().map(|cell| workspace.tile_at(cell).distance(cell) as usize);
            let left = moves_for(region.width as usize, distances);
            *self = Self { total: made + left, renew_at: made + left / RENEWAL_DIVISOR };
        }
        self.total.saturating_sub(made)
    }
}
