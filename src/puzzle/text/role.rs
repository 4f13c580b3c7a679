//! What the name of a column, a key or a label says of its value.

use std::iter;

use super::{
    Cause, line,
    word::{self, Mark},
};
use crate::puzzle::{Board, BoardError, Layout, Shape};

/// Of two names for a board or for a goal, the earlier role is believed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Start,
    Board,
    Goal,
    /// A goal, or else what a model should learn.
    Target,
    /// A goal, or else a time, a verdict or the last of some puzzles.
    End,
    Width,
    Height,
    Size,
}

/// The words that may stand before or after a name, as in `the goal state is`. Longer ones come first.
#[rustfmt::skip]
const FILLERS: [&str; 23] = [
    "states", "state", "boards", "board", "configuration", "config", "positions", "position", "locations", "puzzle",
    "grid", "tiles", "tile", "layout", "matrix", "node", "arrangement", "foreach", "the", "of", "is", "enter", "your",
];

impl Role {
    pub fn of(name: &str) -> Option<Self> {
        let mut letters = Some(name).filter(|name| name.len() < 100)?.to_ascii_lowercase();
        letters.retain(char::is_alphabetic);
        let cores = iter::successors(Some(&*letters), |core| {
            FILLERS.iter().find_map(|filler| core.strip_suffix(filler).or(core.strip_prefix(filler)))
        });
        cores.take(6).find_map(|core| match core {
            "start" | "starting" | "initial" | "init" | "begin" | "scrambled" | "shuffled" => Some(Self::Start),
            "state" | "board" | "puzzle" | "grid" | "tiles" | "tile" => Some(Self::Board),
            "goal" => Some(Self::Goal),
            "target" | "desired" => Some(Self::Target),
            "end" | "ending" | "final" | "finish" | "solved" => Some(Self::End),
            "width" | "columns" | "cols" => Some(Self::Width),
            "height" | "rows" => Some(Self::Height),
            "size" if core == letters => Some(Self::Size),
            _ => None,
        })
    }

    pub fn is_goal(self) -> bool {
        matches!(self, Self::Goal | Self::Target | Self::End)
    }

    /// Whether a value under a name of this role is the goal of a board, and not a figure or a remark.
    pub fn holds_goal(self, value: &str, board: Option<&Board>) -> bool {
        let cells = board.map_or(4, |board| board.shape().cells());
        let is_long = value.matches(|c: char| c.is_ascii_hexdigit() || "?*".contains(c)).count() + 1 >= cells;
        let mut words = word::words(value).filter(|word| word.mark == Mark::Other);
        match self {
            _ if Layout::named(value).is_some() => self.is_goal(),
            Self::Goal => is_long || value.parse::<f64>().is_err(),
            _ => {
                self.is_goal()
                    && is_long
                    && words.all(|word| line::tiles_in(word) > 0 || word.text.contains(['?', '*']))
            }
        }
    }
}

/// The size that fields state, which must agree with any from outside.
pub(super) fn size<'a>(field: impl Fn(Role) -> Option<&'a str>, outer: Option<Shape>) -> Result<Option<Shape>, Cause> {
    let sides = match [Role::Width, Role::Height, Role::Size].map(field) {
        [None, None, None] => return Ok(outer),
        [Some(width), Some(height), _] => (width, height),
        [None, None, Some(size)] => size.split_once(['x', 'X']).unwrap_or((size, size)),
        _ => return Err(Cause::Message("needs both a width and a height, or neither")),
    };
    let side = |text: &str| {
        let side = text.trim_matches([' ', '"']).trim_end_matches(".0").parse();
        side.or(Err(Cause::Message("needs whole numbers for its size")))
    };
    match (outer, Shape::new(side(sides.0)?, side(sides.1)?).map_err(BoardError::from)?) {
        (Some(stated), found) if stated != found => Err(Cause::Disagrees { stated, found }),
        (_, found) => Ok(Some(found)),
    }
}
