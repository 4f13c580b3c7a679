//! One board from the rows that it is given: first its cells, then its shape, then its tiles.

use itertools::Itertools;

use super::{
    Cause, Numbering, Rules, TextError,
    error::quote,
    goal, hole,
    scan::{Enclosure, Joint, TextRow},
    word::{self, Mark, Word, words},
};
use crate::puzzle::{Board, BoardError, Shape};

/// A size that is stated for a board.
#[derive(Clone, Copy)]
pub(super) struct Stated {
    pub shape: Shape,
    pub order: Order,
}

/// How sure it is that a stated size has the width first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    /// A field or an option.
    Certain,
    /// `4x3`, which some write with the rows first: the board's own rows overrule it.
    Likely,
    /// `4 3`.
    Unknown,
}

/// The rows of one board.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub rows: &'a [TextRow],
    /// How many of the first cells are the board's number or name.
    pub name: usize,
    pub heading: Option<Stated>,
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

impl<'a> Piece<'a> {
    pub fn board(&self) -> Result<Board, TextError> {
        let (mut cells, arrangement) = self.grid()?;
        // A stray 0 between boards is not one more of them.
        let is_meant = self.rules.size.or(self.rows[0].label).is_some() || self.rows[0].frame == Enclosure::Drawn;
        if cells.len() == 1 && !is_meant && !(cells[0] == Mark::Number(0) && self.is_alone) {
            return Err(self.fault(Cause::Lone(quote(self.rows[0].text.trim()))));
        }
        let (shape, other) = self.shapes(arrangement, cells.len()).map_err(|cause| self.fault(cause))?;
        self.mark_blank(shape, &mut cells);
        let line_of = |cell: usize| self.lengths().nth(cell / shape.width()).map_or(&self.rows[0], |it| it.0).line;
        let board = board(shape, &cells, self.rules.numbering).map_err(|error| match error {
            BoardError::Repeated { tile: 0, cell, .. } => Cause::Blanks.at(line_of(cell)),
            BoardError::Repeated { cell, .. } | BoardError::OutOfRange { cell, .. } => {
                Cause::from(error).at(line_of(cell))
            }
            _ => self.fault(error.into()),
        })?;
        other.map_or(Ok(board), |other| Err(self.fault(Cause::WhichShape(shape, other))))
    }

    /// The cause of a refusal that lies outside any one cell of the piece, if there is such a cause.
    pub fn wider_cause(&self) -> Option<TextError> {
        let (cells, first) = (self.marks().collect_vec(), &self.rows[0]);
        let counts = cells.iter().filter_map(|mark| mark.tile()).counts();
        let (copies, tiles) = (counts.get(&1).copied().unwrap_or(0), counts.keys().filter(|&&tile| tile > 0).count());
        if tiles >= 3
            && copies > 1
            && counts.get(&0) != Some(&1)
            && (1..=tiles as u32).all(|tile| counts.get(&tile) == Some(&copies))
        {
            return Some(self.fault(Cause::SideBySide(copies)));
        }
        // A title that has just the tiles that are missing is the first row, with a mistake in it.
        let (title, line) = first.caption.as_deref().filter(|(_, line)| line + 1 == first.line)?;
        let top = words(title).take(first.marks.len() + 1).collect_vec();
        let wrong = top.iter().filter(|word| !word.mark.is_number()).collect_vec();
        let whole = top.iter().map(|word| word.mark).chain(cells).collect_vec();
        let fits = top.len() == first.marks.len() && wrong.len() < top.len() && misplaced(&whole) == wrong.len();
        wrong.first().filter(|_| fits).map(|word| Cause::Word(quote(word.text)).at(*line))
    }

    /// How far this is from a board, in cells that would have to change.
    pub fn misfits(&self) -> usize {
        let cells = self.cells();
        // Two signs of a bad division: a scrap of a board, and a narrow board's top row taken for its size.
        let bare_numbers = self.heading.filter(|heading| heading.order == Order::Unknown);
        let lost_row = self.rows[0].marks.len() < 3 && bare_numbers.is_some_and(|it| it.shape.cells() != cells.len());
        misplaced(&cells) + usize::from(cells.len() < 4) + usize::from(lost_row)
    }

    pub fn cells(&self) -> Vec<Mark> {
        self.unpacked().map_or_else(|| self.marks().collect(), |rows| rows.concat())
    }

    pub fn marks(&self) -> impl Iterator<Item = Mark> + Clone {
        self.rows.iter().flat_map(|row| &row.marks).copied().skip(self.name)
    }

    /// All the words, those of the name too, each with its line.
    pub fn words(&self) -> impl Iterator<Item = (usize, Word<'a>)> + use<'a> {
        self.rows.iter().flat_map(|row| words(&row.text).map(|word| (row.line, word)))
    }

    /// The rows and their lengths, without the board's name.
    fn lengths(&self) -> impl Iterator<Item = (&'a TextRow, usize)> + Clone + use<'a> {
        let lengths = self.rows.iter().scan(self.name, |name, row| {
            let dropped = row.marks.len().min(*name);
            *name -= dropped;
            Some((row, row.marks.len() - dropped))
        });
        lengths.filter(|&(_, length)| length > 0)
    }

    fn fault(&self, cause: Cause) -> TextError {
        cause.at(self.rows[0].line)
    }

    fn shape(&self, width: usize, height: usize) -> Result<Shape, TextError> {
        Shape::new(width as i64, height as i64).map_err(|error| self.fault(BoardError::from(error).into()))
    }

    fn grid(&self) -> Result<(Vec<Mark>, Arrangement), TextError> {
        if let Some(row) = self.rows[1..].iter().find(|row| row.joint == Joint::Title) {
            let (title, line) = row.caption.as_deref().map_or(("", row.line), |(title, line)| (title, *line));
            let word = words(title).find(|word| word.mark == Mark::Other);
            return Err(Cause::Word(quote(word.map_or(title, |word| word.text))).at(line));
        }
        if let Some(rows) = self.unpacked() {
            let width = usual(rows.iter().map(Vec::len));
            if let Some((index, row)) = rows.iter().find_position(|row| row.len() != width) {
                let line = self.rows.get(index).unwrap_or(&self.rows[0]).line;
                return Err(Cause::Ragged { row: index + 1, found: row.len(), width }.at(line));
            }
            let (flat, grid) =
                (Arrangement::Flat(self.rows[0].hint), Arrangement::Rows(self.shape(width, rows.len())?));
            return Ok((rows.concat(), if rows.len() == 1 { flat } else { grid }));
        }
        let wrong = self.marks().position(|mark| mark.tile().is_none());
        if let Some((line, word)) = wrong.and_then(|index| self.words().nth(self.name + index)) {
            return Err(Cause::Word(quote(word.text)).at(line));
        }
        match self.lengths().at_most_one() {
            Ok(Some((row, _))) => Ok(self.list(row)),
            Ok(None) => Err(self.fault(BoardError::Empty.into())),
            Err(_) => self.table(),
        }
    }

    /// One cell for each character, by the word, if each word is a row or the whole board.
    fn unpacked(&self) -> Option<Vec<Vec<Mark>>> {
        let (count, has) = (self.marks().count(), |tile| self.marks().contains(&Mark::Number(tile)));
        // Words of two characters are also how tiles look when they are padded with zeros.
        if !(1..=word::MAX_PACKED).contains(&count)
            || (has(1) && (has(0) || has(2)))
            || ![1, count].contains(&self.lengths().count())
        {
            return None;
        }
        let cells = |word: Word| Some(word::packed(word.text)?.bytes().filter_map(Mark::of_character).collect());
        self.words().skip(self.name).map(|(_, word)| cells(word)).collect()
    }

    fn list(&self, row: &TextRow) -> (Vec<Mark>, Arrangement) {
        let mut cells = self.marks().collect_vec();
        // A list that has as many tiles as its highest has lost its blank, or has that tile for one.
        // A separator at its end is an empty cell only if the count needs it.
        let is_whole = |count: usize| self.stated().next().map_or(count.isqrt().pow(2), |it| it.shape.cells()) == count;
        if !has_blank(&cells)
            && let Some(hole) = hole::in_list(row)
            && (hole < row.marks.len() || row.frame == Enclosure::Drawn || !is_whole(cells.len()))
            && let Some(hole) = hole.checked_sub(row.marks.len() - cells.len())
        {
            cells.insert(hole, Mark::Blank);
        }
        let arrangement = match (row.frame, self.shape(cells.len(), 1)) {
            (Enclosure::Drawn, Ok(shape)) if self.stated().all(|it| it.shape == shape) => Arrangement::Rows(shape),
            (Enclosure::Nested, Ok(shape)) if self.is_alone && self.rows.len() == 1 => Arrangement::Line(shape),
            _ => Arrangement::Flat(row.hint),
        };
        (cells, arrangement)
    }

    fn table(&self) -> Result<(Vec<Mark>, Arrangement), TextError> {
        let (mut cells, lengths) = (self.marks().collect_vec(), self.lengths());
        let (width, height) = (usual(lengths.clone().map(|(_, len)| len)), lengths.clone().count());
        for (index, (row, found)) in lengths.enumerate().filter(|&(_, (_, found))| found != width) {
            if found + 1 != width || has_blank(&cells) {
                return Err(Cause::Ragged { row: index + 1, found, width }.at(row.line));
            }
            let full = self.rows.iter().rfind(|full| full.marks.len() == width).filter(|_| found == row.marks.len());
            let hole = full.and_then(|full| hole::in_row(row, full));
            cells.insert(index * width + hole.ok_or(Cause::Short { row: index + 1, width }.at(row.line))?, Mark::Blank);
        }
        let mut lines = lines(self.rows).map(<[TextRow]>::len);
        let arrangement = match lines.clone().count() {
            1 => Arrangement::Rows(self.shape(width, height)?),
            count if count < height => match lines.all_equal_value() {
                // Here slashes part cells, not rows.
                Ok(per_line) if width == 1 => Arrangement::Rows(self.shape(per_line, count)?),
                _ => return Err(self.fault(Cause::MixedRows)),
            },
            _ if width > 1 || self.rows[0].frame != Enclosure::Bare => Arrangement::Rows(self.shape(width, height)?),
            _ => self.shape(1, height).map_or(Arrangement::Flat(None), Arrangement::Line),
        };
        Ok((cells, arrangement))
    }

    /// The sizes stated for this board, the surest first.
    fn stated(&self) -> impl Iterator<Item = Stated> {
        let size = self.rules.size.map(|shape| Stated { shape, order: Order::Certain });
        let label = self.rows[0].label.map(|shape| Stated { shape, order: Order::Likely });
        [size, label, self.heading].into_iter().flatten()
    }

    /// The shape that the board has, and another if it could as well have that.
    fn shapes(&self, arrangement: Arrangement, count: usize) -> Result<(Shape, Option<Shape>), Cause> {
        let square = Shape::new(count.isqrt() as i64, count.isqrt() as i64).ok();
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
        // The latter is not believed of a single row or column, nor of `1234 5678`, which has more likely lost its blank.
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

pub(super) fn lines(rows: &[TextRow]) -> impl Iterator<Item = &[TextRow]> + Clone {
    rows.chunk_by(|_, next| next.joint == Joint::Slash)
}

/// How many cells are words, repeats or out of range.
pub(super) fn misplaced(cells: &[Mark]) -> usize {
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
fn needs_size(cells: usize) -> Cause {
    const MOST_NAMED: usize = 12;
    let widths = (1..=cells.min(Shape::MAX_SIDE)).filter(|&width| cells.is_multiple_of(width));
    let shapes = widths.filter_map(|width| Shape::new(width as i64, (cells / width) as i64).ok());
    match shapes.sorted_by_key(|shape| shape.width().abs_diff(shape.height())).take(MOST_NAMED).collect_vec() {
        shapes if shapes.is_empty() => BoardError::NeedsSize { cells }.into(),
        shapes => Cause::NeedsSize { cells, shapes },
    }
}
