//! Lists of moves as text.
//!
//! Reading goes from a `line` without its label and comment, through its `token`s, to a [`Script`], which
//! `parse` builds. Only playing that needs a board.

mod error;
mod line;
mod parse;
mod script;
#[cfg(feature = "cli")]
mod several;
#[cfg(test)]
mod tests;
mod token;
mod write;

pub use error::NotationError;
pub use parse::parse;
pub use script::Played;
#[cfg(feature = "service")]
pub use script::Script;
#[cfg(feature = "cli")]
pub use several::may_be_several_lists;
pub use write::{write, write_directions};

use super::{Board, Direction, Metric, Moves};

/// The most moves that one text may stand for. A few bytes of counts could ask for any number.
pub const MAX_MOVES: usize = 4_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Notation {
    /// `RRUUL`: where the tile goes.
    #[default]
    TileDirection,
    /// `LLDDR`: where the blank goes.
    BlankDirection,
    /// `R2U2L`: where the tile goes, with counts.
    TileRuns,
    /// `8 7 4 1 2`: the tiles moved.
    TileNumbers,
    /// `24 9 7`: the farthest tile of each run.
    Clicks,
    /// No text is written. Any that is read is taken as `TileDirection`.
    #[cfg(any(test, feature = "service"))]
    None,
}

impl Notation {
    #[cfg(feature = "cli")]
    pub fn name(self) -> &'static str {
        match self {
            Self::TileDirection => "tile-direction",
            Self::BlankDirection => "blank-direction",
            Self::TileRuns => "tile-runs",
            Self::TileNumbers => "tile-numbers",
            Self::Clicks => "clicks",
            Self::None => "none",
        }
    }

    /// Whether it lists tiles, which can be read or written only with a board.
    pub fn names_tiles(self) -> bool {
        matches!(self, Self::TileNumbers | Self::Clicks)
    }

    /// Turns the blank's direction into the one that a letter names, and back.
    fn orient(self, direction: Direction) -> Direction {
        if self == Self::BlankDirection { direction } else { direction.opposite() }
    }
}

/// Plays a text from `start` for as long as it is legal.
pub fn read(notation: Notation, metric: Metric, start: &Board, text: &str) -> Result<Played, NotationError> {
    parse(notation, text)?.play(start, metric)
}

/// Plays a text whose moves must all be legal. The refusal of one that is not says where it stands, and why.
pub fn read_legal(notation: Notation, metric: Metric, start: &Board, text: &str) -> Result<Moves, NotationError> {
    let (moves, illegal) = parse(notation, text)?.play_to_refusal(start, metric)?;
    illegal.map_or(Ok(moves), |misreading| Err(NotationError::locate(text, misreading)))
}
