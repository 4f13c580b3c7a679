//! Moves as text.

use super::{Board, Direction, Error, Puzzle, board::blank_moves};
use crate::puzzle::notation;

/// A way to write moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Notation {
    /// Where each tile goes: `RRUUL`.
    #[default]
    TileDirection,
    /// Where the blank goes: `LLDDR`.
    BlankDirection,
    /// Where each tile goes, with counts: `R2U2L`.
    TileRuns,
    /// The tiles moved: `8 7 4 1 2`.
    TileNumbers,
    /// The tiles to click, each of which slides a whole run: `24 9 7`.
    Clicks,
}

impl Notation {
    fn inner(self) -> notation::Notation {
        match self {
            Self::TileDirection => notation::Notation::TileDirection,
            Self::BlankDirection => notation::Notation::BlankDirection,
            Self::TileRuns => notation::Notation::TileRuns,
            Self::TileNumbers => notation::Notation::TileNumbers,
            Self::Clicks => notation::Notation::Clicks,
        }
    }
}

impl Puzzle {
    /// Reads moves from a board, in any form that the command line reads. It fails if one cannot be made.
    ///
    /// ```
    /// use slided::{Direction::*, Notation, Puzzle};
    ///
    /// let board = "1 2 3/4 5 6/0 7 8".parse()?;
    /// let puzzle = Puzzle::of(&board);
    /// let moves = puzzle.read_moves(&board, "7 8", Notation::TileNumbers)?;
    /// assert_eq!(moves, [Left, Left]);
    /// assert_eq!(puzzle.write_moves(&board, &moves, Notation::TileRuns)?, "L2");
    /// assert!(puzzle.read_moves(&board, "L3", Notation::TileRuns).is_err());
    /// # Ok::<(), slided::Error>(())
    /// ```
    pub fn read_moves(&self, board: &Board, text: &str, notation: Notation) -> Result<Vec<Direction>, Error> {
        let moves = notation::read_legal(notation.inner(), self.metric, self.fitting(board)?, text);
        Ok(moves.map_err(Error::invalid)?.iter().map(Direction::from_blank).collect())
    }

    /// Writes moves from a board. It fails if one cannot be made.
    pub fn write_moves(&self, board: &Board, moves: &[Direction], notation: Notation) -> Result<String, Error> {
        self.verify_legal(board, moves)?;
        notation::write(notation.inner(), &board.0, &blank_moves(moves), usize::MAX).map_err(Error::invalid)
    }
}
