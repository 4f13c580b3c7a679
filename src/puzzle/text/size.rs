//! Sizes that are written beside a board.

use super::{
    Cause,
    scan::{Break, Enclosure, TextRow},
    word::Mark,
};
use crate::puzzle::{BoardError, Shape};

/// A size that is stated for a board.
#[derive(Clone, Copy)]
pub struct Stated {
    pub shape: Shape,
    pub order: Order,
}

/// How sure it is that a stated size has the width first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// A field or an option.
    Certain,
    /// `4x3`, which some write with the rows first: the board's own rows overrule it.
    Likely,
    /// `4 3`.
    Unknown,
}

/// Whether so many cells make a board of a size, or else a square.
pub fn fits(cells: usize, size: Option<Shape>) -> bool {
    size.map_or(cells.isqrt().pow(2), Shape::cells) == cells
}

/// Whether the first row has a line to itself above other rows, and no more words than `4 x 3` has.
pub fn is_heading(rows: &[TextRow]) -> bool {
    let [row, next, ..] = rows else { return false };
    row.begins_line
        && row.enclosure == Enclosure::Bare
        && row.size.is_none()
        && next.after != Break::Slash
        && row.marks.len() <= 3
}

/// The size that the first row would state: `4`, `4 3`, `4x3` or `4 x 3`.
pub fn heading(rows: &[TextRow]) -> Option<Stated> {
    let row = rows.first().filter(|_| is_heading(rows))?;
    let (width, height) = match row.marks[..] {
        [Mark::Number(side)] if !row.text.trim().starts_with('0') => (side, side),
        [Mark::Number(a), Mark::Number(b)] => (a, b),
        _ => {
            let shape = row.text.trim_matches(|c: char| !c.is_alphanumeric()).parse().ok()?;
            return Some(Stated { shape, order: Order::Likely });
        }
    };
    Some(Stated { shape: Shape::new(width.into(), height.into()).ok()?, order: Order::Unknown })
}

/// Whether the first row states a size, and is too short to be a row of the board below it.
pub fn stands_out(rows: &[TextRow]) -> bool {
    heading(rows).is_some_and(|size| size.order == Order::Likely || rows[0].marks.len() + 1 < rows[1].cells().len())
}

/// The size that the fields of a message or a table state. It must agree with any that is known already.
pub fn of_fields(
    width: Option<&str>,
    height: Option<&str>,
    size: Option<&str>,
    known: Option<Shape>,
) -> Result<Option<Shape>, Cause> {
    let side = |text: &str| {
        let side = text.trim_matches([' ', '"']).trim_end_matches(".0").parse();
        side.or(Err(Cause::Fields("the width and the height must be whole numbers")))
    };
    let found = match (width, height) {
        (Some(width), Some(height)) => Some(Shape::new(side(width)?, side(height)?).map_err(BoardError::from)?),
        // A `size` that is one number may be a side, or the 15 of the 15-puzzle. A square needs none.
        (None, None) => size.and_then(|size| size.trim_matches([' ', '"']).parse().ok()),
        _ => return Err(Cause::Fields("give both a width and a height, or neither")),
    };
    match (known, found) {
        (Some(stated), Some(found)) if stated != found => Err(Cause::Disagrees { stated, found }),
        _ => Ok(found.or(known)),
    }
}
