//! A text reduced to rows of cells, before anything is decided about boards.

use std::ops::Range;

use super::{Numbering, word::Mark};
use crate::puzzle::Shape;

pub(super) struct Sheet<'a> {
    pub text: &'a str,
    pub numbering: Numbering,
    /// The cells of all rows, in order and with none between them.
    pub cells: Vec<Cell>,
    pub rows: Vec<Row>,
}

impl Sheet<'_> {
    /// The cells of neighbouring rows, of which there is at least one.
    pub fn cells_of(&self, rows: &[Row]) -> &[Cell] {
        &self.cells[rows[0].cells.start as usize..rows[rows.len() - 1].cells.end as usize]
    }

    pub fn word(&self, cell: Cell) -> &str {
        &self.text[cell.start()..cell.end()]
    }
}

/// A word and its place in the text.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    start: u32,
    end: u32,
    pub mark: Mark,
}

impl Cell {
    pub fn new(span: Range<usize>, mark: Mark) -> Self {
        Self { start: span.start as u32, end: span.end as u32, mark }
    }

    pub fn start(self) -> usize {
        self.start as usize
    }

    pub fn end(self) -> usize {
        self.end as usize
    }
}

/// Cells that were written together: a row of a board, a whole flat board or a heading. Never empty.
pub(super) struct Row {
    cells: Range<u32>,
    span: Range<u32>,
    /// What is written between its cells, other than spaces.
    pub delimiter: Option<u8>,
    pub joint: Joint,
    pub frame: Frame,
    /// The size in a `4x3:` before it.
    pub label: Option<Shape>,
    /// A shape that a title or the breaking of a list into lines suggests, should it be a flat board.
    pub hint: Option<Shape>,
}

impl Row {
    pub fn new(cells: Range<usize>, span: Range<usize>, joint: Joint, frame: Frame) -> Self {
        let narrow = |range: Range<usize>| range.start as u32..range.end as u32;
        Self { cells: narrow(cells), span: narrow(span), delimiter: None, joint, frame, label: None, hint: None }
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// Its place in the text, with any empty cells at its ends.
    pub fn span(&self) -> Range<usize> {
        self.span.start as usize..self.span.end as usize
    }

    /// Takes in the row that follows.
    pub fn absorb(&mut self, next: &Self) {
        (self.cells.end, self.span.end) = (next.cells.end, next.span.end);
    }
}

/// What parts a row from the one before it, from the weakest to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Joint {
    /// `/` or the like. No board ends here.
    Slash,
    /// A line break or a bracket.
    Line,
    /// An empty line, a rule or `]]`. A board is likely to end here.
    Gap,
    /// A title that starts at this offset. No board goes on past it.
    Title(u32),
}

/// What surrounds a row, which says how surely it is a row and not a flat list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Frame {
    Bare,
    /// Brackets.
    List,
    /// Brackets within brackets.
    Nested,
    /// The sides of a box.
    Drawn,
}
