//! Why a text is not a list of moves, and where.

use std::fmt;

use super::MAX_MOVES;
use crate::puzzle::{Direction, text::MAX_QUOTED};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("move {number} could be of more than one tile numbered {tile}; add its direction, or write letters")]
    AlikeTiles { tile: u32, number: usize },
    #[error(
        "{0:?} is not a move: moves are U, D, L and R, words such as up, or arrows, with counts as in R2, \
         or tile numbers. A comment starts with //"
    )]
    Unknown(String),
    #[error(
        "a number stands alone: a count comes directly after one direction, as in R2, \
         and a list of tiles needs the tile-numbers notation"
    )]
    StrayNumber,
    #[error("a count must follow a direction that names no tile, as in R2")]
    StrayCount,
    #[error("the count is 0, and must be at least 1")]
    ZeroCount,
    #[error("there is a direction with no tile, but this notation lists tile numbers, as in 8 7 4")]
    DirectionAmongTiles,
    #[error("the number may be a tile, a cell or a count: list the tiles alone, as in 8 7 4")]
    NotPlainlyATile,
    #[error("the blank is named with no direction after it")]
    BlankGoesNowhere,
    #[error(
        "the moves change their form: either all of them name what moves, as in \"tile 7 left\", or none does. \
         A count is written as in R2"
    )]
    MixedForms,
    #[error("arrows are mixed with letters or words, so an arrow may be a move or may only separate two")]
    MixedArrows,
    #[error("\"->\" separates two moves, and there is none before it: a move to the right is R or →")]
    StrayLink,
    #[error("a prime may mean the opposite move or a quote: write the direction itself")]
    Prime,
    #[error("a second labelled list begins: send one list, or turn the labels into // comments")]
    SecondList,
    #[error("a boxed or tagged answer follows other moves, which it may repeat: send one list")]
    SecondAnswer,
    #[error("the first line announces {announced} moves, but {found} follow")]
    WrongTotal { announced: u32, found: usize },
    #[error(
        "a number before a direction is read as the tile that moves, and tile {0} cannot go that way. \
         A count is written as in R2, and a move's number as in \"1. R\""
    )]
    FirstTileMisfits(u32),
    #[error("there are more than {MAX_MOVES} moves")]
    TooMany,
    #[error("move {number} cannot be made: {reason}")]
    Illegal { number: usize, reason: Illegality },
}

/// Why a move cannot be made. Each direction is the blank's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Illegality {
    #[error("no tile can go {}, since the blank is in the {}", tile_word(*.0), edge_name(*.0))]
    AtEdge(Direction),
    #[error("the board has no tile {0}")]
    NoSuchTile(u32),
    #[error("tile {0} is not beside the blank")]
    NotBeside(u32),
    #[error("tile {0} is not in the blank's row or column")]
    NotInLine(u32),
    #[error("tile {} cannot go {}", .0, tile_word(*.1))]
    WrongWay(u32, Direction),
}

fn tile_word(blank_direction: Direction) -> &'static str {
    ["up", "down", "left", "right"][blank_direction.opposite() as usize]
}

fn edge_name(blank_direction: Direction) -> &'static str {
    ["top row", "bottom row", "leftmost column", "rightmost column"][blank_direction as usize]
}

impl Cause {
    pub fn unknown(found: &str) -> Self {
        Self::Unknown(found.chars().take(MAX_QUOTED).collect())
    }
}

/// A cause, after the offset of its first byte in the text.
pub type Misreading = (usize, Cause);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct NotationError {
    /// The line, and the character within it, both from 1.
    place: Option<(usize, usize)>,
    cause: Cause,
}

impl NotationError {
    pub(super) fn locate(text: &str, (offset, cause): Misreading) -> Self {
        let before = &text[..offset];
        let is_local = cause != Cause::TooMany;
        let line = before.rsplit('\n').next().unwrap_or_default();
        Self { place: is_local.then(|| (before.matches('\n').count() + 1, line.chars().count() + 1)), cause }
    }

    /// The line, and the character within it, both from 1.
    #[cfg(feature = "service")]
    pub fn place(&self) -> Option<(usize, usize)> {
        self.place
    }

    /// Whether the text has directions where tile numbers were expected.
    pub fn is_direction_among_tiles(&self) -> bool {
        self.cause == Cause::DirectionAmongTiles
    }
}

impl From<Cause> for NotationError {
    fn from(cause: Cause) -> Self {
        Self { place: None, cause }
    }
}

impl fmt::Display for NotationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place {
            None => self.cause.fmt(f),
            Some((1, position)) => write!(f, "at position {position}, {}", self.cause),
            Some((line, position)) => write!(f, "at position {position} of line {line}, {}", self.cause),
        }
    }
}
