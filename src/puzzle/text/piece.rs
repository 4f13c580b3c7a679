//! One board from the rows that a reading gives it: first its cells, then its shape, then its tiles.

use std::borrow::Cow;

use itertools::Itertools;

use super::{
    Cause, Fault, Numbering,
    error::Quote,
    goal, hole,
    sheet::{Cell, Frame, Joint, Row, Sheet},
    word::{self, Mark},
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
    pub sheet: &'a Sheet<'a>,
    pub rows: &'a [Row],
    /// Whether the first cell is the board's number or name.
    pub numbered: bool,
    pub size: Option<Shape>,
    pub heading: Option<Stated>,
}

/// The cells of a board, with what their arrangement says of its shape.
struct Grid<'a> {
    cells: Cow<'a, [Cell]>,
    arrangement: Arrangement,
}

#[derive(Clone, Copy)]
enum Arrangement {
    Rows(Shape),
    /// A flat list, which is square unless it has the shape that it hints at.
    Flat(Option<Shape>),
    /// A single row or column that could as well be a flat list.
    Line(Shape),
}

impl<'a> Piece<'a> {
    pub fn board(&self) -> Result<Board, Fault> {
        let grid = self.grid()?;
        let tiles = self.tiles(&grid.cells)?;
        let (shape, other) = self.shapes(&grid)?;
        let board = self.arrange(&grid.cells, shape, tiles)?;
        other.map_or(Ok(board), |other| Err(self.fault(Cause::WhichShape(shape, other))))
    }

    /// How far this is from a board, in cells that would have to change.
    pub fn misfits(&self) -> usize {
        let cells = self.unpacked().map_or(Cow::Borrowed(self.cells()), |(unpacked, _)| Cow::Owned(unpacked));
        // Two signs of a bad division: a scrap of a board, and a narrow board's top row taken for its size.
        let is_scrap = cells.len() < 4;
        let bare_numbers = self.heading.filter(|heading| heading.order == Order::Unknown);
        let lost_row = self.rows[0].len() < 3 && bare_numbers.is_some_and(|it| it.shape.cells() != cells.len());
        misplaced(&cells) + usize::from(is_scrap) + usize::from(lost_row)
    }

    pub fn has_each_tile_once(&self) -> bool {
        misplaced(self.cells()) == 0
    }

    fn cells(&self) -> &'a [Cell] {
        &self.sheet.cells_of(self.rows)[usize::from(self.numbered)..]
    }

    /// The rows and their lengths, without the board's number.
    fn lengths(&self) -> impl Iterator<Item = (&'a Row, usize)> + Clone {
        let numbered = self.numbered;
        let rows = self.rows.iter().enumerate();
        rows.map(move |(index, row)| (row, row.len() - usize::from(numbered && index == 0))).filter(|&(_, len)| len > 0)
    }

    fn fault(&self, cause: Cause) -> Fault {
        cause.at(self.rows[0].span().start)
    }

    fn shape(&self, width: usize, height: usize) -> Result<Shape, Fault> {
        Shape::new(width as i64, height as i64).map_err(|error| self.fault(BoardError::from(error).into()))
    }

    fn grid(&self) -> Result<Grid<'a>, Fault> {
        for row in &self.rows[1..] {
            if let Joint::Title(at) = row.joint {
                let mut words = word::words(&self.sheet.text[at as usize..]).map(|(_, word)| word);
                let word = words.find(|word| Mark::of(word) == Mark::Other).unwrap_or_default();
                return Err(Cause::Word(Quote::of(word)).at(at as usize));
            }
        }
        if let Some((cells, height)) = self.unpacked() {
            return self.packed_grid(cells, height);
        }
        if let Some(&cell) = self.cells().iter().find(|cell| cell.mark.tile().is_none()) {
            return Err(Cause::Word(Quote::of(self.sheet.word(cell))).at(cell.start()));
        }
        match self.lengths().at_most_one() {
            Ok(Some((row, _))) => self.list(row),
            Ok(None) => Err(self.fault(BoardError::Empty.into())),
            Err(_) => self.table(),
        }
    }

    /// One cell for each character, and the number of rows, if each word is a row or the whole board.
    fn unpacked(&self) -> Option<(Vec<Cell>, usize)> {
        let words = self.cells();
        let in_line = self.lengths().count() == 1 || self.lengths().count() == words.len();
        let has = |tile| words.iter().any(|cell| cell.mark == Mark::Number(tile));
        // Words of two characters are also how tiles look when they are padded with zeros.
        if words.is_empty() || words.len() > word::MAX_PACKED || !in_line || (has(1) && (has(0) || has(2))) {
            return None;
        }
        let mut cells = Vec::new();
        for &cell in words {
            let characters = word::packed(self.sheet.word(cell))?;
            let marks = characters.bytes().filter_map(Mark::of_character);
            cells.extend(marks.zip(cell.end() - characters.len()..).map(|(mark, at)| Cell::new(at..at + 1, mark)));
        }
        Some((cells, words.len()))
    }

    fn packed_grid(&self, cells: Vec<Cell>, height: usize) -> Result<Grid<'a>, Fault> {
        let rows = cells.chunk_by(|a, b| a.end() == b.start());
        let width = usual(rows.clone().map(<[Cell]>::len));
        if let Some((index, row)) = rows.enumerate().find(|(_, row)| row.len() != width) {
            return Err(Cause::Ragged { row: index + 1, found: row.len(), width }.at(row[0].start()));
        }
        let arrangement = if height == 1 {
            Arrangement::Flat(self.rows[0].hint)
        } else {
            Arrangement::Rows(self.shape(width, height)?)
        };
        Ok(Grid { cells: cells.into(), arrangement })
    }

    fn list(&self, row: &Row) -> Result<Grid<'a>, Fault> {
        let mut cells = Cow::Borrowed(self.cells());
        // A list that has as many tiles as its highest has lost its blank, or has that tile for one.
        // A separator at its end is an empty cell only if the count needs it.
        let is_whole = |count: usize| self.stated().next().map_or(count.isqrt().pow(2), |it| it.shape.cells()) == count;
        if !has_blank(&cells)
            && let Some(hole) = hole::in_list(self.sheet, row)
            && (hole < row.len() || row.frame == Frame::Drawn || !is_whole(cells.len()))
            && let Some(hole) = hole.checked_sub(row.len() - cells.len())
        {
            cells.to_mut().insert(hole, blank_in(row));
        }
        let arrangement = match (row.frame, self.shape(cells.len(), 1)) {
            (Frame::Drawn, Ok(shape)) if self.stated().all(|it| it.shape == shape) => Arrangement::Rows(shape),
            (Frame::Nested, Ok(shape)) if self.sheet.rows.len() == 1 => Arrangement::Line(shape),
            _ => Arrangement::Flat(row.hint),
        };
        Ok(Grid { cells, arrangement })
    }

    fn table(&self) -> Result<Grid<'a>, Fault> {
        let (mut cells, lengths) = (Cow::Borrowed(self.cells()), self.lengths());
        let (width, height) = (usual(lengths.clone().map(|(_, len)| len)), lengths.clone().count());
        for (index, (row, found)) in lengths.clone().enumerate().filter(|&(_, (_, found))| found != width) {
            let at = row.span().start;
            if found + 1 != width || has_blank(&cells) {
                return Err(Cause::Ragged { row: index + 1, found, width }.at(at));
            }
            let full = self.rows.iter().rfind(|full| full.len() == width).filter(|_| found == row.len());
            let hole = full.and_then(|full| hole::in_row(self.sheet, row, full));
            let hole = hole.ok_or(Cause::Short { row: index + 1, width }.at(at))?;
            cells.to_mut().insert(index * width + hole, blank_in(row));
        }
        let mut lines = self.rows.chunk_by(|_, next| next.joint == Joint::Slash).map(<[Row]>::len);
        let arrangement = match lines.clone().count() {
            1 => Arrangement::Rows(self.shape(width, height)?),
            count if count < height => match lines.all_equal_value() {
                // Here slashes part cells, not rows.
                Ok(per_line) if width == 1 => Arrangement::Rows(self.shape(per_line, count)?),
                _ => return Err(self.fault(Cause::MixedRows)),
            },
            _ if width > 1 || self.rows[0].frame != Frame::Bare => Arrangement::Rows(self.shape(width, height)?),
            _ => self.shape(1, height).map_or(Arrangement::Flat(None), Arrangement::Line),
        };
        Ok(Grid { cells, arrangement })
    }

    /// The sizes stated for this board, the surest first.
    fn stated(&self) -> impl Iterator<Item = Stated> {
        let size = self.size.map(|shape| Stated { shape, order: Order::Certain });
        let label = self.rows[0].label.map(|shape| Stated { shape, order: Order::Likely });
        [size, label, self.heading].into_iter().flatten()
    }

    /// The shape that the board has, and another if it could as well have that.
    fn shapes(&self, grid: &Grid) -> Result<(Shape, Option<Shape>), Fault> {
        let count = grid.cells.len();
        let square = Shape::new(count.isqrt() as i64, count.isqrt() as i64).ok();
        let candidates = match (grid.arrangement, self.stated().next()) {
            (Arrangement::Rows(shape), _) => [Some(shape), None],
            (_, Some(Stated { shape, .. })) if shape.cells() != count => {
                return Err(self.fault(BoardError::Count { shape, found: count }.into()));
            }
            (Arrangement::Line(shape), Some(Stated { shape: stated, order: Order::Unknown })) if stated.is_line() => {
                [Some(shape), None]
            }
            (_, Some(Stated { shape, order })) => [Some(shape), (order == Order::Unknown).then(|| shape.transposed())],
            (Arrangement::Line(shape), None) => [square, Some(shape)],
            (Arrangement::Flat(hint), None) => [square, hint],
        };
        let mut candidates = candidates.into_iter().flatten().filter(|shape| shape.cells() == count).dedup();
        let Some(found) = candidates.next() else { return Err(self.fault(needs_size(count))) };
        let has_rows = matches!(grid.arrangement, Arrangement::Rows(_));
        for Stated { shape, order } in self.stated() {
            let may_turn = order == Order::Unknown || (order == Order::Likely && has_rows);
            if found != shape && !(may_turn && found == shape.transposed()) {
                return Err(self.fault(Cause::Disagrees { stated: shape, found }));
            }
        }
        Ok((found, candidates.next()))
    }

    fn tiles(&self, cells: &[Cell]) -> Result<Vec<u32>, Fault> {
        // A stray 0 between boards is not one more of them.
        if let &[cell] = cells
            && (cell.mark != Mark::Number(0) || self.sheet.cells.len() > 1)
            && self.size.or(self.rows[0].label).is_none()
            && self.rows[0].frame != Frame::Drawn
        {
            return Err(self.fault(Cause::Lone(Quote::of(self.sheet.word(cell)))));
        }
        let mut tiles = Vec::with_capacity(cells.len());
        tiles.extend(cells.iter().filter_map(|cell| cell.mark.tile()));
        if !tiles.contains(&0)
            && let Ok(letter) = cells.iter().positions(|cell| matches!(cell.mark, Mark::Letter(_))).exactly_one()
            && matches!(tiles[letter], 0xB | 0xE)
        {
            tiles[letter] = 0;
        }
        Ok(tiles)
    }

    fn arrange(&self, cells: &[Cell], shape: Shape, mut tiles: Vec<u32>) -> Result<Board, Fault> {
        // Numbering from 1 makes the highest tile the blank. That is not believed of a single row or
        // column, nor of `1234 5678`, where it is likelier that a blank was lost.
        let spaced_out = cells.len() > self.cells().len() + 1 && self.cells().len() > self.rows.len();
        if !tiles.contains(&0) && !shape.is_line() && !spaced_out && self.sheet.numbering == Numbering::Distinct {
            let count = tiles.len() as u32;
            tiles.iter_mut().filter(|tile| **tile == count).take(1).for_each(|tile| *tile = 0);
        }
        let written = |(&cell, &tile)| (self.sheet.word(cell) != "?").then_some(tile);
        let board = match self.sheet.numbering {
            Numbering::Distinct => Board::new(Some(shape), &tiles),
            Numbering::Repeated => Board::with_repeats(Some(shape), &tiles),
            Numbering::Wildcards => goal::fill(shape, &cells.iter().zip(&tiles).map(written).collect_vec()),
        };
        board.map_err(|error| match error {
            BoardError::Repeated { tile: 0, cell, .. } => Cause::Blanks.at(cells[cell].start()),
            BoardError::Repeated { cell, .. } | BoardError::OutOfRange { cell, .. } => {
                Cause::from(error).at(cells[cell].start())
            }
            _ => self.fault(error.into()),
        })
    }
}

/// How many cells are words, repeats or out of range.
fn misplaced(cells: &[Cell]) -> usize {
    let mut seen = vec![false; cells.len() + usize::from(!has_blank(cells))];
    let mut is_new = |tile: u32| seen.get_mut(tile as usize).is_some_and(|seen| !std::mem::replace(seen, true));
    cells.iter().filter(|cell| !cell.mark.tile().is_some_and(&mut is_new)).count()
}

fn has_blank(cells: &[Cell]) -> bool {
    cells.iter().any(|cell| cell.mark.tile() == Some(0))
}

fn blank_in(row: &Row) -> Cell {
    Cell::new(row.span().start..row.span().start, Mark::Blank)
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
