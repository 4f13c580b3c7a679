//! Moves as they were written, and how they play on a board.

use std::iter;

use itertools::Itertools;

use super::{MAX_MOVES, NotationError, error::Cause};
use crate::puzzle::{Board, Direction, Metric, Moves};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Instruction {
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
    pub(super) steps: Vec<Instruction>,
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
        let played = play(start, metric, self.steps.iter().copied())?;
        match self.steps.first() {
            _ if played.moves.len() > MAX_MOVES => Err(Cause::TooMany.into()),
            // The numbers of `2R 3U` or `1 up, 2 left` were most likely never meant as tiles.
            Some(&Instruction::Tile { tile, blank_direction: Some(_) })
                if self.has_bare_numbers && played.moves.is_empty() =>
            {
                Err(Cause::FirstTileMisfits(tile).into())
            }
            _ => Ok(played),
        }
    }

    /// The moves, if they can have ended at `end` with each tile that they name moving alone. How many
    /// others a tile has pushed cannot be seen afterwards.
    #[cfg(any(test, feature = "cli"))]
    pub fn leading_to(&self, end: &Board) -> Option<Moves> {
        // Moving a tile again takes its move back.
        let undo = |&step| match step {
            Instruction::Run { blank_direction, count } => {
                Instruction::Run { blank_direction: blank_direction.opposite(), count }
            }
            Instruction::Tile { tile, blank_direction } => {
                Instruction::Tile { tile, blank_direction: blank_direction.map(Direction::opposite) }
            }
        };
        let back = play(end, Metric::SingleTile, self.steps.iter().rev().map(undo)).ok()?;
        (!back.illegal).then(|| back.moves.undoing().collect())
    }

    /// The moves, if they can be told with no board.
    #[cfg(any(test, feature = "cli"))]
    pub fn directions(&self) -> Option<Moves> {
        let mut moves = Moves::default();
        for &step in &self.steps {
            match step {
                Instruction::Run { blank_direction, count } => {
                    moves.extend(iter::repeat_n(blank_direction, count as usize))
                }
                Instruction::Tile { blank_direction, .. } => {
                    moves.push(blank_direction.filter(|_| !self.has_bare_numbers)?)
                }
            }
        }
        Some(moves)
    }
}

/// Follows steps up to the first illegal one, or until there are too many moves.
fn play(start: &Board, metric: Metric, steps: impl Iterator<Item = Instruction>) -> Result<Played, Cause> {
    let (mut board, mut moves) = (start.clone(), Moves::default());
    for step in steps {
        let run = match step {
            Instruction::Run { blank_direction, count } => Some((blank_direction, count as usize)),
            Instruction::Tile { tile, blank_direction } => {
                let ambiguous = |_| Cause::AlikeTiles { tile, number: moves.len() + 1 };
                runs_to(&board, tile, blank_direction, metric).into_iter().at_most_one().map_err(ambiguous)?
            }
        };
        let slide = |direction| board.slide(direction).map(|_| moves.push(direction));
        let is_legal =
            run.is_some_and(|(direction, count)| iter::repeat_n(direction, count).try_for_each(slide).is_some());
        if !is_legal || moves.len() > MAX_MOVES {
            return Ok(Played { moves, illegal: true });
        }
    }
    Ok(Played { moves, illegal: false })
}

/// The direction and length of each run of the blank that ends by moving a tile of some label. A tile
/// beside the blank is meant before any that would push others.
fn runs_to(board: &Board, label: u32, named: Option<Direction>, metric: Metric) -> Vec<(Direction, usize)> {
    let within = |longest: usize| {
        let directions = Direction::ALL.into_iter().filter(|&way| named.is_none_or(|named| named == way));
        let runs = directions.flat_map(|way| {
            let cells = iter::successors(Some(board.blank()), move |&cell| board.shape().step(cell, way));
            let cells = cells.enumerate().skip(1).take(longest);
            cells.filter(|&(_, cell)| board.label(board.tiles()[cell]) == label).map(move |(count, _)| (way, count))
        });
        runs.collect::<Vec<_>>()
    };
    let beside = within(1);
    if beside.is_empty() && metric == Metric::MultiTile { within(usize::MAX) } else { beside }
}
