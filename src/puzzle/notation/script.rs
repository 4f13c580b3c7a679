//! Moves as they were written, and how they play on a board.

use std::iter;

use super::{MAX_MOVES, NotationError, error::Cause};
use crate::puzzle::{Board, Direction, Metric, Moves};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    /// Counts are spelled out only as far as they can be played, so the work is in proportion to the text.
    Run {
        blank_direction: Direction,
        count: u32,
    },
    Tile {
        tile: u32,
        blank_direction: Option<Direction>,
    },
}

/// A well-formed text of moves, which may or may not be legal.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Script {
    pub(super) steps: Vec<Step>,
    /// Whether some number has no word before it, as `tile` or `move`, to say that it is a tile.
    pub(super) has_bare_numbers: bool,
}

/// How far a text could be played.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Played {
    /// The moves before the first illegal one.
    pub moves: Moves,
    /// Whether the text goes on with a move off the board, or with a tile that cannot move as it says.
    pub illegal: bool,
}

impl Script {
    /// Plays for as long as the moves are legal. In the multi-tile metric a tile may be anywhere in line with
    /// the blank, and pushes those between.
    pub fn play(&self, start: &Board, metric: Metric) -> Result<Played, NotationError> {
        let played = play(start, metric, self.steps.iter().copied());
        match self.steps.first() {
            _ if played.moves.len() > MAX_MOVES => Err(Cause::TooMany.into()),
            // The numbers of `2R 3U` or `1 up, 2 left` were most likely never meant as tiles.
            Some(&Step::Tile { tile, blank_direction: Some(_) })
                if self.has_bare_numbers && played.moves.is_empty() =>
            {
                Err(Cause::FirstTileMisfits(tile).into())
            }
            _ => Ok(played),
        }
    }

    /// The moves, if they can have ended at `end` with each tile that they name moving alone. How many
    /// others a tile has pushed cannot be seen afterwards.
    pub fn leading_to(&self, end: &Board) -> Option<Moves> {
        // Moving a tile again takes its move back.
        let undo = |&step| match step {
            Step::Run { blank_direction, count } => Step::Run { blank_direction: blank_direction.opposite(), count },
            Step::Tile { tile, blank_direction } => {
                Step::Tile { tile, blank_direction: blank_direction.map(Direction::opposite) }
            }
        };
        let back = play(end, Metric::SingleTile, self.steps.iter().rev().map(undo));
        (!back.illegal).then(|| back.moves.undoing().collect())
    }

    /// The moves, if they can be told with no board.
    pub fn directions(&self) -> Option<Moves> {
        let mut moves = Moves::default();
        for &step in &self.steps {
            match step {
                Step::Run { blank_direction, count } => moves.extend(iter::repeat_n(blank_direction, count as usize)),
                Step::Tile { blank_direction, .. } => moves.push(blank_direction.filter(|_| !self.has_bare_numbers)?),
            }
        }
        Some(moves)
    }
}

/// Follows steps up to the first illegal one, or until there are too many moves.
fn play(start: &Board, metric: Metric, mut steps: impl Iterator<Item = Step>) -> Played {
    let (mut board, mut cells, mut moves) = (start.clone(), start.cells_by_tile(), Moves::default());
    let legal = steps.try_for_each(|step| {
        let (direction, count) = match step {
            Step::Run { blank_direction, count } => (blank_direction, count as usize),
            Step::Tile { tile, blank_direction } => {
                let (direction, count) = towards(&board, *cells.get(tile as usize).filter(|_| tile != 0)? as usize)?;
                let fits = blank_direction.is_none_or(|named| named == direction);
                (fits && (count == 1 || metric == Metric::MultiTile)).then_some((direction, count))?
            }
        };
        for _ in 0..count {
            let made = board.slide(direction)?;
            cells[made.tile as usize] = made.to as u32;
            moves.push(direction);
        }
        (moves.len() <= MAX_MOVES).then_some(())
    });
    Played { moves, illegal: legal.is_none() }
}

/// The way from the blank to another cell, and how far that is, if they are in one row or column.
fn towards(board: &Board, cell: usize) -> Option<(Direction, usize)> {
    let (shape, blank) = (board.shape(), board.blank());
    let ((x, y), (blank_x, blank_y)) = (shape.xy(cell), shape.xy(blank));
    (x == blank_x || y == blank_y).then(|| (shape.direction(blank, cell), shape.distance(blank, cell)))
}
