//! One board as people type it. Files of boards are read by `input`, which builds on this.
//!
//! ```text
//! text  = message | [size] row {row}
//! size  = number | number number | number "x" number      on a line of its own
//! row   = [label] cell {separator cell}                   ended by a line break, a slash or a bracket
//! cell  = number | blank | hexadecimal letter             or one character of a word such as 413705826
//! ```
//!
//! Titles, comments, rules and empty lines may stand anywhere. The steps are:
//!
//! 1. [`fold`] turns the characters that matter into ASCII.
//! 2. [`scan`] cuts each [`line`](mod@line) into [`word`]s and gathers those into rows.
//! 3. [`grid`] makes a board of the rows, with a [`size`] that is stated and a blank that is a [`hole`].
//!
//! The grammar leaves two things open: whether a short first line is a size or a row, and whether `#` is the blank or
//! begins a comment. Every reading is tried, and a text is refused unless all that give a board give the same one.

mod error;
pub mod fold;
mod goal;
pub mod grid;
mod groups;
mod hole;
pub mod line;
pub mod message;
pub mod scan;
pub mod size;
pub mod word;

pub use error::{Cause, MAX_QUOTED, TextError, cells, quote};
pub use goal::read_goal;
pub use groups::{GroupText, GroupsError};
use itertools::Itertools;

use self::{
    grid::Grid,
    scan::{Scanner, TextRow},
    word::Mark,
};
use super::{Board, Shape};

/// The longest text of one board.
pub const MAX_BYTES: usize = 16 << 20;
/// Room for the largest board with some heading.
const MAX_CELLS: usize = Shape::MAX_SIDE * (Shape::MAX_SIDE + 1);

/// What the cells of a board may hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Numbering {
    /// Each tile once.
    Distinct,
    /// A number may stand for several tiles.
    Repeated,
    /// Each tile once at most, and `?` for the others.
    Wildcards,
}

/// What the grammar is told of a text.
#[derive(Clone, Copy)]
pub struct Rules {
    pub size: Option<Shape>,
    pub numbering: Numbering,
}

/// Reads exactly one board, which must be of `size` if that is given. Safe on hostile text.
pub fn read_board(text: &str, size: Option<Shape>) -> Result<Board, TextError> {
    read(text, Rules { size, numbering: Numbering::Distinct })
}

/// The same where a number may stand for several tiles. More mistakes pass, so it is only for goals that do the same.
pub fn read_board_with_repeats(text: &str, size: Option<Shape>) -> Result<Board, TextError> {
    read(text, Rules { size, numbering: Numbering::Repeated })
}

pub fn read(text: &str, rules: Rules) -> Result<Board, TextError> {
    if text.len() > MAX_BYTES {
        return Err(Cause::TooLong { max_bytes: MAX_BYTES }.into());
    }
    if let Some(board) = plain(text, rules.size) {
        return Ok(board);
    }
    let text = fold::normalise(text);
    if message::begins(&text) { message::read(&text, rules) } else { read_lines(&text, rules) }
}

fn read_lines(text: &str, rules: Rules) -> Result<Board, TextError> {
    let read = |hash_is_blank| read_rows(&Scanner::of_one_board(text, hash_is_blank)?, rules);
    if !line::has_hash_that_may_be_blank(text) {
        return read(false);
    }
    match (read(false), read(true)) {
        (Ok(comment), Ok(blank)) if comment != blank => Err(Cause::WhichHash.into()),
        (Err(_), Ok(board)) => Ok(board),
        (comment, _) => comment,
    }
}

fn read_rows(rows: &[TextRow], rules: Rules) -> Result<Board, TextError> {
    let first = rows.first().ok_or(Cause::Empty)?;
    // A file of one board may begin with that count.
    let after_count = (first.marks == [Mark::Number(1)] && size::is_heading(rows)).then_some(1);
    let grid_from = |start: usize, size| Grid { rows: &rows[start..], size, rules, is_alone: start == 0 };
    let sized_grid_from = |start: usize| Some(grid_from(start + 1, Some(size::heading(&rows[start..])?)));
    let grids = after_count.into_iter().chain([0]).flat_map(|at| [Some(grid_from(at, None)), sized_grid_from(at)]);
    let boards = grids.flatten().filter_map(|grid| grid.board().ok()).dedup().collect_vec();
    match &boards[..] {
        [board] => Ok(board.clone()),
        [one, other, ..] => Err(Cause::WhichShape(one.shape(), other.shape()).at(first.line)),
        [] => sized_grid_from(0).filter(|_| size::stands_out(rows)).unwrap_or(grid_from(0, None)).explained_board(),
    }
}

/// A short cut for what programs write: numbers with one kind of separator, in a list or in rows between slashes.
pub fn plain(text: &str, size: Option<Shape>) -> Option<Board> {
    let list = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
    let separator = if list.contains(',') { ',' } else { ' ' };
    let mut tiles = Vec::with_capacity(16);
    let mut width = None;
    for row in list.split('/') {
        let before = tiles.len();
        for word in row.split([separator]) {
            tiles.push(word.trim_start_matches(' ').parse::<u32>().ok().filter(|_| tiles.len() < MAX_CELLS)?);
        }
        width = Some(tiles.len() - before).filter(|&found| found > 1 && width.is_none_or(|width| width == found));
        width?;
    }
    let rows = width.filter(|&width| width < tiles.len()).map(|width| Shape::counted(width, tiles.len() / width));
    let shape = rows.transpose().ok()?.or(size);
    Board::new(shape, &tiles).ok().filter(|_| size.is_none() || size == shape)
}
