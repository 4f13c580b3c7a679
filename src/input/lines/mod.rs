//! Text as a container: boards one after another, some of which are labelled as the goals of the others.
//!
//! ```text
//! file  = [count] {[size] board}
//! ```
//!
//! [`Boards`] reads counts, sizes and labels off the text's [`rows`], the [`cutter`] takes each board as far as its
//! [`extent`] goes, and [`goals`] gives each start its goal.

mod boards;
mod cutter;
mod extent;
mod goals;
mod rows;

use std::io::BufRead;

pub(super) use self::boards::{Boards, Event};
use super::{options::Options, record::Records};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct LinesDialect {
    /// Whether the first line gives the number of boards.
    pub has_count: bool,
    pub sizes: SizeLines,
    /// Whether an empty line or a rule ends a board. Otherwise they may stand between its rows.
    pub gaps_end_boards: bool,
    pub figure: Option<Figure>,
    /// Whether a `#` with no letter after it is the blank, and not the start of a comment.
    pub hash_is_blank: bool,
}

impl Default for LinesDialect {
    fn default() -> Self {
        Self { has_count: false, sizes: SizeLines::Short, gaps_end_boards: true, figure: None, hash_is_blank: false }
    }
}

/// Which lines of one or two numbers above a board give its size. Above a narrow board, they look like its rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SizeLines {
    /// Those that are too short to be a row.
    Short,
    /// Those, and the one above the first board.
    First,
    All,
    None,
}

/// Where each line has a number that is not a tile.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Figure {
    Before,
    After,
}

pub(super) fn records(text: impl BufRead + Send + 'static, dialect: LinesDialect, options: &Options) -> Records {
    Box::new(goals::WithGoals::new(Boards::new(text, dialect, options), options))
}
