//! One board from the rows that it is given: first its cells, then its shape, then its tiles.

use itertools::Itertools;

use super::{
    Cause, Numbering, Rules, TextError, goal, hole, quote,
    scan::{Break, CaptionKind, Enclosure, TextRow, lines},
    size::{self, Order, Stated},
    word::{self, Mark, Word, words},
};
use crate::puzzle::{Board, BoardError, Shape};

/// The rows of one board.
#[derive(Clone, Copy)]
pub struct Grid<'a> {
    /// Never empty.
    pub rows: &'a [TextRow],
    /// The size on a line above.
    pub size: Option<Stated>,
    pub rules: Rules,
    /// Whether the text has no other rows.
    pub is_alone: bool,
}

/// What the way that cells are written says of their shape.
#[derive(Clone, Copy)]
enum Arrangement {
    Rows(Shape),
    /// A flat list, which is square unless it has the shape that it hints at.
    Flat(Option<Shape>),
    /// A single row or column that could as well be a flat list.
    Line(Shape),
}

impl<'a> Grid<'a> {
    pub fn board(&self) -> Result<Board, TextError> {
        let (mut cells, arrangement) = self.arranged_cells()?;
        // A stray 0 between boards is not one more of them.
        let is_meant = self.rules.size.or(self.rows[0].size).is_some() || self.rows[0].enclosure == Enclosure::Drawn;
        if cells.len() == 1 && !is_meant && !(cells[0] == Mark::Number(0) && self.is_alone) {
            return Err(self.fault(Cause::Lone(quote(self.rows[0].text.trim()))));
        }
        let (shape, other) = self.shapes(arrangement, cells.len()).map_err(|cause| self.fault(cause))?;
        self.mark_blank(shape, &mut cells);
        let line_of = |cell: usize| self.rows.get(cell / shape.width()).unwrap_or(&self.rows[0]).line;
        let board = board(shape, &cells, self.rules.numbering).map_err(|error| match error {
            BoardError::Repeated { tile: 0, cell, .. } => Cause::Blanks.at(line_of(cell)),
            BoardError::Repeated { cell, .. } | BoardError::OutOfRange { cell, .. } => {
                Cause::from(error).at(line_of(cell))
            }
            _ => self.fault(error.into()),
        })?;
        other.map_or(Ok(board), |other| Err(self.fault(Cause::WhichShape(shape, other))))
    }

    /// The same, but a refusal names any cause that lies outside one cell. That takes longer.
    pub fn explained_board(&self) -> Result<Board, TextError> {
        self.board().map_err(|error| self.several_boards().or_else(|| self.tile_in_caption()).unwrap_or(error))
    }

    /// The refusal of rows that have every tile several times.
    fn several_boards(&self) -> Option<TextError> {
        let counts = self.rows.iter().flat_map(|row| row.cells().into_owned()).filter_map(Mark::tile).counts();
        let copies = counts.get(&1).copied().filter(|&copies| copies > 1 && counts.get(&0) != Some(&1))?;
        let tiles = counts.keys().filter(|&&tile| tile > 0).count() as u32;
        (tiles >= 3 && (1..=tiles).all(|tile| counts.get(&tile) == Some(&copies))).then(|| self.fault(Cause::Several))
    }

    /// The refusal of rows whose caption has just the tiles that they lack, so that it is cells with a mistake in them.
    fn tile_in_caption(&self) -> Option<TextError> {
        let first = &self.rows[0];
        let caption = first.caption.as_deref()?;
        let top = words(&caption.text).take(first.marks.len() + 1).collect_vec();
        let wrong = top.iter().filter(|word| !word.mark.is_number()).collect_vec();
        let whole = top.iter().map(|word| word.mark).chain(self.marks()).collect_vec();
        let is_in_place = match caption.kind {
            CaptionKind::Title => {
                caption.line + 1 == first.line && top.len() == first.marks.len() && wrong.len() < top.len()
            }
            CaptionKind::Name => size::fits(whole.len(), None),
            CaptionKind::Label | CaptionKind::Comment | CaptionKind::Remark => false,
        };
        let word = wrong.first().filter(|_| is_in_place && misplaced(&whole) == wrong.len())?;
        Some(Cause::Word(quote(word.text)).at(caption.line))
    }

    fn marks(&self) -> impl Iterator<Item = Mark> + Clone {
        self.rows.iter().flat_map(|row| &row.marks).copied()
    }

    /// All the words, each with its line.
    fn words(&self) -> impl Iterator<Item = (usize, Word<'a>)> + use<'a> {
        self.rows.iter().flat_map(|row| words(&row.text).map(|word| (row.line, word)))
    }

    fn fault(&self, cause: Cause) -> TextError {
        cause.at(self.rows[0].line)
    }

    fn shape(&self, width: usize, height: usize) -> Result<Shape, TextError> {
        Shape::counted(width, height).map_err(|error| self.fault(BoardError::from(error).into()))
    }

    fn arranged_cells(&self) -> Result<(Vec<Mark>, Arrangement), TextError> {
        if let Some(row) = self.rows[1..].iter().find(|row| row.after == Break::Title) {
            return Err(stray_caption(row));
        }
        if let Some(rows) = self.unpacked() {
            let width = usual(rows.iter().map(Vec::len));
            if let Some((index, row)) = rows.iter().find_position(|row| row.len() != width) {
                let line = self.rows.get(index).unwrap_or(&self.rows[0]).line;
                return Err(Cause::Ragged { row: index + 1, found: row.len(), width }.at(line));
            }
            let arrangement = match rows.len() {
                1 => Arrangement::Flat(self.rows[0].hint),
                height => Arrangement::Rows(self.shape(width, height)?),
            };
            return Ok((rows.concat(), arrangement));
        }
        let wrong = self.marks().position(|mark| mark.tile().is_none());
        if let Some((line, word)) = wrong.and_then(|index| self.words().nth(index)) {
            return Err(Cause::Word(quote(word.text)).at(line));
        }
        if let [row] = self.rows { Ok(self.list(row)) } else { self.table() }
    }

    /// The cells of each word, if the words have a character for each cell and each is a row or the whole board.
    fn unpacked(&self) -> Option<Vec<Vec<Mark>>> {
        let count = self.marks().count();
        let has = |tile| self.marks().contains(&Mark::Number(tile));
        // Words of two characters are also how tiles look when they are padded with zeros.
        let is_padded = has(1) && (has(0) || has(2));
        if count > word::MAX_PACKED || is_padded || ![1, count].contains(&self.rows.len()) {
            return None;
        }
        self.words().map(|(_, word)| word::unpack(word.text)).collect()
    }

    fn list(&self, row: &TextRow) -> (Vec<Mark>, Arrangement) {
        let mut cells = row.marks.clone();
        // A list that has as many tiles as its highest has lost its blank, or has that tile for one.
        // A separator at its end is an empty cell only if the count needs it.
        let is_whole = |count: usize| size::fits(count, self.stated().next().map(|stated| stated.shape));
        if !has_blank(&cells)
            && let Some(hole) = hole::in_list(row)
            && (hole < cells.len() || row.enclosure == Enclosure::Drawn || !is_whole(cells.len()))
        {
            cells.insert(hole, Mark::Blank);
        }
        let arrangement = match (row.enclosure, self.shape(cells.len(), 1)) {
            (Enclosure::Drawn, Ok(shape)) if self.stated().all(|it| it.shape == shape) => Arrangement::Rows(shape),
            (Enclosure::Nested, Ok(shape)) if self.is_alone => Arrangement::Line(shape),
            _ => Arrangement::Flat(row.hint),
        };
        (cells, arrangement)
    }

    fn table(&self) -> Result<(Vec<Mark>, Arrangement), TextError> {
        let mut cells = self.marks().collect_vec();
        let width = usual(self.rows.iter().map(|row| row.marks.len()));
        let height = self.rows.len();
        for (index, row) in self.rows.iter().enumerate().filter(|(_, row)| row.marks.len() != width) {
            let found = row.marks.len();
            if found < width && row.caption.as_ref().is_some_and(|caption| caption.kind == CaptionKind::Name) {
                return Err(stray_caption(row));
            } else if found + 1 != width || has_blank(&cells) {
                return Err(Cause::Ragged { row: index + 1, found, width }.at(row.line));
            }
            let hole = self.rows.iter().rfind(|full| full.marks.len() == width).and_then(|it| hole::in_row(row, it));
            cells.insert(index * width + hole.ok_or(Cause::Short { row: index + 1, width }.at(row.line))?, Mark::Blank);
        }
        let mut lines = lines(self.rows).map(<[TextRow]>::len);
        let arrangement = match lines.clone().count() {
            1 => Arrangement::Rows(self.shape(width, height)?),
            count if count < height => match lines.all_equal_value() {
                // Here slashes separate cells, not rows.
                Ok(per_line) if width == 1 => Arrangement::Rows(self.shape(per_line, count)?),
                _ => return Err(self.fault(Cause::MixedRows)),
            },
            _ if width > 1 || self.rows[0].enclosure != Enclosure::Bare => {
                Arrangement::Rows(self.shape(width, height)?)
            }
            _ => self.shape(1, height).map_or(Arrangement::Flat(None), Arrangement::Line),
        };
        Ok((cells, arrangement))
    }

    /// The sizes stated for this board, the surest first.
    fn stated(&self) -> impl Iterator<Item = Stated> {
        let given = self.rules.size.map(|shape| Stated { shape, order: Order::Certain });
        let label = self.rows[0].size.map(|shape| Stated { shape, order: Order::Likely });
        [given, label, self.size].into_iter().flatten()
    }

    /// The shape that the board has, and another if it could as well have that.
    fn shapes(&self, arrangement: Arrangement, count: usize) -> Result<(Shape, Option<Shape>), Cause> {
        let square = Shape::counted(count.isqrt(), count.isqrt()).ok();
        let candidates = match (arrangement, self.stated().next()) {
            (Arrangement::Rows(shape), _) => [Some(shape), None],
            (_, Some(Stated { shape, .. })) if shape.cells() != count => {
                return Err(BoardError::Count { shape, found: count }.into());
            }
            (Arrangement::Line(shape), Some(Stated { shape: stated, order: Order::Unknown })) if stated.is_line() => {
                [Some(shape), None]
            }
            (_, Some(Stated { shape, order })) => [Some(shape), (order == Order::Unknown).then(|| shape.transposed())],
            (Arrangement::Line(shape), None) => [square, Some(shape)],
            (Arrangement::Flat(hint), None) => [square, hint],
        };
        let mut candidates = candidates.into_iter().flatten().filter(|shape| shape.cells() == count).dedup();
        let found = candidates.next().ok_or_else(|| needs_size(count))?;
        let has_rows = matches!(arrangement, Arrangement::Rows(_));
        for Stated { shape, order } in self.stated() {
            let may_turn = order == Order::Unknown || (order == Order::Likely && has_rows);
            if found != shape && !(may_turn && found == shape.transposed()) {
                return Err(Cause::Disagrees { stated: shape, found });
            }
        }
        Ok((found, candidates.next()))
    }

    /// Finds the blank among cells that have none: a lone `b` or `e`, or else the highest tile, as in numbering from 1.
    fn mark_blank(&self, shape: Shape, cells: &mut [Mark]) {
        if has_blank(cells) {
            return;
        }
        // A single row or column is not taken to be numbered from 1. Nor is `1234 5678`, which has lost its blank.
        let words = self.marks().count();
        let is_spaced_out = cells.len() > words + 1 && words > self.rows.len();
        let from_one = !shape.is_line() && !is_spaced_out && self.rules.numbering == Numbering::Distinct;
        let letter = cells.iter().positions(|mark| matches!(mark, Mark::Letter(_))).exactly_one().ok();
        let highest = cells.iter().position(|mark| from_one && mark.tile() == Some(cells.len() as u32));
        if let Some(blank) = letter.filter(|&at| matches!(cells[at], Mark::Letter(0xB | 0xE))).or(highest) {
            cells[blank] = Mark::Blank;
        }
    }
}

/// The last step: the board of a grid in which each cell is a tile, the blank or a wildcard.
fn board(shape: Shape, cells: &[Mark], numbering: Numbering) -> Result<Board, BoardError> {
    let tiles = || cells.iter().filter_map(|mark| mark.tile()).collect_vec();
    let written = |&mark: &Mark| mark.tile().filter(|_| mark != Mark::Wildcard);
    match numbering {
        Numbering::Distinct => Board::new(Some(shape), &tiles()),
        Numbering::Repeated => Board::with_repeats(Some(shape), &tiles()),
        Numbering::Wildcards => goal::fill(shape, &cells.iter().map(written).collect_vec()),
    }
}

/// The refusal of words that stand among a board's cells, before a row.
fn stray_caption(row: &TextRow) -> TextError {
    let (text, line) = row.caption.as_deref().map_or(("", row.line), |caption| (&caption.text, caption.line));
    let word = words(text).find(|word| word.mark == Mark::Other);
    Cause::Word(quote(word.map_or(text, |word| word.text))).at(line)
}

/// How many cells are words, repeats or out of range.
pub fn misplaced(cells: &[Mark]) -> usize {
    let mut seen = vec![false; cells.len() + usize::from(!has_blank(cells))];
    let mut is_new = |tile: u32| seen.get_mut(tile as usize).is_some_and(|seen| !std::mem::replace(seen, true));
    cells.iter().filter(|mark| !mark.tile().is_some_and(&mut is_new)).count()
}

fn has_blank(cells: &[Mark]) -> bool {
    cells.iter().any(|mark| mark.tile() == Some(0))
}

/// The length that most rows have, if the wrong ones are few. Of two rows, the longer is believed.
fn usual(lengths: impl Iterator<Item = usize>) -> usize {
    match lengths.take(3).collect_vec()[..] {
        [a, b, c] if a == b || a == c => a,
        [_, b, c] if b == c => b,
        ref few => few.iter().copied().max().unwrap_or(0),
    }
}

/// The refusal of a flat list that is not square, with the squarest shapes that it could have.
pub fn needs_size(cells: usize) -> Cause {
    const MOST_NAMED: usize = 12;
    let squarest_first = Shape::with_cells(cells).sorted_by_key(|shape| shape.width().abs_diff(shape.height()));
    match squarest_first.take(MOST_NAMED).collect_vec() {
        shapes if shapes.is_empty() => BoardError::NeedsSize { cells }.into(),
        shapes => Cause::NeedsSize { cells, shapes },
    }
}
