//! Boards as people type and save them.
//!
//! Most forms are ambiguous on their face: `3 4` may be a size or a row, and `9` a tile or the blank.
//! But a board holds each tile exactly once, which a wrong guess almost never does. So nothing is
//! guessed. Every reading is tried, and one is accepted when no other makes different valid boards.
//!
//! 1. [`encoding`] decodes bytes, and folds the characters that matter to ASCII.
//! 2. [`json`] opens messages, and sends the text or list inside them down the same path.
//! 3. [`scan`] cuts each [`line`](mod@line) into [`word`]s and gathers those into the rows of a [`sheet`].
//! 4. [`reading`] proposes the ways to divide the rows among boards, and chooses.
//! 5. [`piece`] makes one board of the rows that a reading gives it, and [`hole`] finds its empty cell.
//!
//! There is a fixed number of readings and each takes one pass, so time is linear in the text.

mod encoding;
mod error;
mod goal;
mod hole;
mod json;
mod line;
mod piece;
mod reading;
mod scan;
mod sheet;
#[cfg(test)]
mod tests;
mod word;

pub use encoding::decode;
pub use error::TextError;
use error::{Cause, Fault};
pub use goal::read_goal;
use scan::Hash;

use super::{Board, Shape};

/// The longest text of one board.
pub const MAX_BYTES: usize = 16 << 20;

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

/// How much a text may hold. Reading stops there, which bounds its memory.
#[derive(Clone, Copy)]
struct Limits {
    boards: usize,
    rows: usize,
    cells: usize,
    numbering: Numbering,
}

impl Limits {
    /// Room for the largest board with some heading, or for 100x100 at one tile a line.
    const ONE_BOARD: Self =
        Self { boards: 1, rows: 20_000, cells: Shape::MAX_SIDE * (Shape::MAX_SIDE + 1), ..Self::NONE };
    const NONE: Self = Self { boards: usize::MAX, rows: usize::MAX, cells: usize::MAX, numbering: Numbering::Distinct };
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
    Ok(read_text(text, size, MAX_BYTES, Limits { numbering, ..Limits::ONE_BOARD })?.swap_remove(0))
}

/// Reads one board or more, which must all be of `size` if that is given.
pub fn read_boards(text: &str, size: Option<Shape>) -> Result<Vec<Board>, TextError> {
    read_many(text, size, Numbering::Distinct)
}

/// The same where a number may stand for several tiles.
pub fn read_boards_with_repeats(text: &str, size: Option<Shape>) -> Result<Vec<Board>, TextError> {
    read_many(text, size, Numbering::Repeated)
}

fn read_many(text: &str, size: Option<Shape>, numbering: Numbering) -> Result<Vec<Board>, TextError> {
    // Places in the text are kept in 32 bits.
    read_text(text, size, u32::MAX as usize, Limits { numbering, ..Limits::NONE })
}

fn read_text(text: &str, size: Option<Shape>, max_bytes: usize, limits: Limits) -> Result<Vec<Board>, TextError> {
    if text.len() > max_bytes {
        return Err(Cause::TooLong { max_bytes }.into());
    }
    let text = encoding::normalise(text);
    let boards = read_any(&text, size, limits, 0).map_err(|fault| fault.locate(&text))?;
    match boards.len() {
        0 => Err(Cause::Empty.into()),
        count if count > limits.boards => Err(Cause::Several.into()),
        _ => Ok(boards),
    }
}

/// Reads normalised text that lies `depth` JSON messages deep.
fn read_any(text: &str, size: Option<Shape>, limits: Limits, depth: usize) -> Result<Vec<Board>, Fault> {
    if json::holds_messages(text) {
        return json::read(text, size, limits, depth);
    }
    let read = |hash| reading::read(&scan::scan(text, hash, limits)?, size);
    if scan::hash_may_be_blank(text) {
        reading::choose([Hash::Comment, Hash::Blank].into_iter(), |&hash| read(hash), |_| 0)
    } else {
        read(Hash::Comment)
    }
}
