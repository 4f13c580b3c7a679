//! Boards as people type and save them.
//!
//! A *container* yields [`Record`]s of named fields: a [`table`], [`json`] messages, or [`labelled`] text.
//! [`record`] tells which one a file is. One grammar then reads a field as a board:
//!
//! 1. [`fold`] turns the characters that matter into ASCII.
//! 2. [`scan`] cuts each [`line`](mod@line) into [`word`]s and gathers those into rows.
//! 3. [`divide`] finds where each board ends.
//! 4. [`piece`] makes one board of its rows, and [`hole`] finds its empty cell.
//!
//! Most forms are ambiguous on their face: `3 4` may be a size or a row, and `9` a tile or the blank.
//! But a board holds each tile exactly once, which a wrong reading almost never does, so that decides.
//! Every step streams, and memory follows the size of a board and not that of the file.

mod divide;
mod error;
mod fold;
mod goal;
mod hole;
mod json;
mod labelled;
mod line;
mod piece;
mod record;
mod role;
mod scan;
mod table;
#[cfg(test)]
mod tests;
mod word;

use error::Cause;
pub use error::TextError;
pub use goal::read_goal;
pub use record::{Container, GROUP_FIELDS, Options, Record, records};

use super::{Board, Layout, Shape};

/// The longest text of one board.
pub const MAX_BYTES: usize = 16 << 20;
/// The longest line, row or message of a file.
const MAX_RECORD_BYTES: usize = 64 << 20;
/// Room for the largest board with some heading.
const MAX_CELLS: usize = Shape::MAX_SIDE * (Shape::MAX_SIDE + 1);

/// What the cells of a board may hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Numbering {
    /// Each tile once.
    Distinct,
    /// A number may stand for several tiles.
    Repeated,
    /// Each tile once at most, and `?` for the others.
    Wildcards,
}

/// What the grammar is told of a text.
#[derive(Clone, Copy)]
struct Rules {
    size: Option<Shape>,
    numbering: Numbering,
    /// Whether it may hold no more than one board can, which bounds the work on a client's text.
    is_one_board: bool,
}

/// Reads exactly one board, which must be of `size` if that is given. Safe on hostile text.
pub fn read_board(text: &str, size: Option<Shape>) -> Result<Board, TextError> {
    read_one(text, size, Numbering::Distinct)
}

/// The same where a number may stand for several tiles. More mistakes pass, so it is only for goals that do the same.
pub fn read_board_with_repeats(text: &str, size: Option<Shape>) -> Result<Board, TextError> {
    read_one(text, size, Numbering::Repeated)
}

fn read_one(text: &str, size: Option<Shape>, numbering: Numbering) -> Result<Board, TextError> {
    if text.len() > MAX_BYTES {
        return Err(Cause::TooLong { max_bytes: MAX_BYTES }.into());
    }
    if let Some(board) = plain(text, size) {
        return Ok(board);
    }
    let text = fold::normalise(text);
    let mut records = record::in_text(text, Rules { size, numbering, is_one_board: true }, &Options::default(), 0)?;
    let Record { board, goal, container, .. } = records.next().ok_or(Cause::Empty)??;
    let has_goal = goal.is_some_and(|goal| container == Container::Json || Layout::named(&goal).is_none());
    match (board?, records.next()) {
        (_, Some(second)) => second?.board.and(Err(Cause::Several.into())),
        (_, None) if has_goal => Err(Cause::HasGoal.into()),
        (board, None) => Ok(board),
    }
}

/// A short cut for what programs write: numbers with one kind of separator, in a list or in rows between slashes.
fn plain(text: &str, size: Option<Shape>) -> Option<Board> {
    let list = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
    let (separator, mut tiles, mut width) = (if list.contains(',') { ',' } else { ' ' }, Vec::with_capacity(16), None);
    for row in list.split('/') {
        let before = tiles.len();
        for word in row.split([separator]) {
            tiles.push(word.trim_start_matches(' ').parse::<u32>().ok().filter(|_| tiles.len() < MAX_CELLS)?);
        }
        width = Some(tiles.len() - before).filter(|&found| found > 1 && width.is_none_or(|width| width == found));
        width?;
    }
    let rows =
        width.filter(|&width| width < tiles.len()).map(|width| Shape::new(width as i64, (tiles.len() / width) as i64));
    let shape = rows.transpose().ok()?.or(size);
    Board::new(shape, &tiles).ok().filter(|_| size.is_none() || size == shape)
}
