//! Cuts the next board off the front of some rows.

use std::io::BufRead;

use super::{Figure, SizeLines, extent, rows::ScannedRows};
use crate::{
    input::{
        caption::Meaning,
        error::{Cause, Error},
    },
    puzzle::{
        Board,
        text::{
            self, Numbering, Rules,
            grid::{Grid, misplaced},
            line::FEWEST_CELLS,
            scan::{Break, Enclosure, TextRow, lines},
            size::{self, Stated},
            word::words,
        },
    },
};

/// The most rows that are looked at for the end of a board with a mistake in it.
const MAX_BLOCK: usize = 10_000;

/// The board before, if nothing separates it from the next.
#[derive(Clone, Copy)]
pub struct Previous {
    pub lines: usize,
    /// The cells of its first line.
    pub width: usize,
    pub is_valid: bool,
}

/// The rows, and what is known of the board that they begin with.
pub struct Cutter<'a, R> {
    pub rows: &'a mut ScannedRows<R>,
    pub rules: Rules,
    pub size_lines: SizeLines,
    /// The last size on a line of its own, and whether that line is directly above this board.
    pub size: Option<Stated>,
    pub has_own_size: bool,
    pub previous: Option<Previous>,
    pub is_goal: bool,
    /// Whether it has a goal, which may let it repeat tiles.
    pub may_repeat: bool,
}

impl<R: BufRead> Cutter<'_, R> {
    /// The board in some rows. A size from above an earlier board counts only if it fits.
    fn read(&self, rows: &[TextRow], has_own_size: bool) -> Result<Board, Error> {
        let is_alone = self.rows.are_alone(rows.len());
        let grid = |size| Grid { rows, size, rules: self.rules, is_alone };
        let board = match self.size {
            Some(_) if !has_own_size => grid(self.size).board().or_else(|_| grid(None).explained_board()),
            size => grid(size).explained_board(),
        };
        board.map_err(|error| match error.cause {
            text::Cause::Several => Error { line: error.line, cause: Cause::SideBySide },
            _ => error.into(),
        })
    }

    /// A board that has all the cells of its lines, of which the first has `width`.
    pub fn whole_lines(&mut self, width: usize) -> Result<(usize, Result<Board, Error>), Error> {
        let Self { previous, has_own_size, .. } = *self;
        // Boards of one width with nothing between them have one height. A row may lack its blank.
        if let Some(Previous { lines: height, .. }) = previous.filter(|it| it.width.abs_diff(width) <= 1) {
            let end = match height {
                1 => extent::rows_of(self.rows.all(), 1),
                _ => self.rows.end_by(|block| extent::rows_of(block, height))?,
            };
            let rows = self.rows.front(end);
            let found = lines(rows).count();
            let board = if found < height {
                Err(Cause::Truncated { found, height }.at(rows[0].line))
            } else {
                self.read(rows, false)
            };
            if board.is_ok() || previous.is_some_and(|it| it.width == width) {
                return Ok((end, board));
            }
        }
        if let Some(shape) = self.rules.size.filter(|_| self.rules.numbering == Numbering::Repeated) {
            let end = self.rows.end_by(|block| extent::of_shape(block, shape))?;
            return Ok((end, self.read(self.rows.front(end), has_own_size)));
        }
        let end = self.rows.end_by(extent::before_repeat)?;
        if let Ok(board) = self.read(self.rows.front(end), has_own_size)
            && self.is_followed_by_board(end)?
        {
            return Ok((end, Ok(board)));
        }
        let block = self.rows.end_by(|block| extent::rows_of(block, MAX_BLOCK))?;
        self.may_repeat |= self.rows.is_labelled(block, Meaning::Goal);
        Ok(self.refused(block))
    }

    /// The extent and the refusal of a board with a mistake in it, or of one that repeats tiles as its goal does.
    fn refused(&self, block: usize) -> (usize, Result<Board, Error>) {
        let Self { previous, has_own_size, is_goal, may_repeat, .. } = *self;
        let rows = self.rows.all();
        let next_size = (1..block).find(|&at| self.size.is_some() && extent::is_size(&rows[at..]));
        let block = &rows[..next_size.unwrap_or(block)];
        let end = match previous {
            _ if is_goal => extent::of_goal(block),
            Some(previous) => extent::rows_of(block, previous.lines),
            None => self
                .rules
                .size
                .map_or_else(|| extent::by_counting(block, may_repeat), |shape| extent::of_shape(block, shape)),
        };
        let board = self.read(&rows[..end], has_own_size);
        if board.is_ok() || is_goal || may_repeat || previous.is_some() {
            return (end, board);
        }
        // The cause may lie in more rows: boards side by side, or a title among the rows of one.
        let is_side_by_side = |error: &Error| error.cause == Cause::SideBySide;
        let wider = match extent::before_repeat(rows) {
            past_title if past_title > block.len() && rows[block.len()].after == Break::Title => past_title,
            _ if misplaced(&extent::cells(&rows[..end])) == 0 => end,
            _ if self.read(block, has_own_size).is_err_and(|error| is_side_by_side(&error)) => block.len(),
            _ => end,
        };
        if wider == end { (end, board) } else { (wider, self.read(&rows[..wider], has_own_size)) }
    }

    /// Whether a block ends after so many rows, or goes on with another board. If not, those rows are more likely the
    /// top of a board with a mistake further down, as `1 2 3 4` is.
    fn is_followed_by_board(&mut self, end: usize) -> Result<bool, Error> {
        let after = |block: &[TextRow]| end + extent::before_repeat(&block[end.min(block.len())..]);
        let next_end = self.rows.end_by(|block| after(block).min(block.len()))?;
        let next = &self.rows.all()[end..];
        let has_size = self.size_lines != SizeLines::None && size::heading(next).is_some();
        Ok(next_end <= end
            || (has_size && (self.size_lines == SizeLines::All || size::stands_out(next)))
            || self.read(&next[..next_end - end], false).is_ok())
    }

    /// A board that has a line to itself, apart from one figure. After a name, that may be left out.
    pub fn beside_figure(&self, end: usize, figure: Figure) -> (Result<Board, Error>, Option<String>) {
        let has_own_size = self.has_own_size;
        let line = self.rows.front(end);
        if let Some(Ok(board)) =
            line[0].caption.as_ref().filter(|it| it.line == line[0].line).map(|_| self.read(line, has_own_size))
        {
            return (Ok(board), None);
        }
        let mut rows = line.to_vec();
        let at = if figure == Figure::Before { 0 } else { end - 1 };
        let row = &line[at];
        let word = if figure == Figure::Before { words(&row.text).next() } else { words(&row.text).last() };
        let word = word.expect("a row has a word");
        let rest = match figure {
            Figure::Before => {
                row.text[word.end()..].strip_prefix([',', ';', '|', '\t']).unwrap_or(&row.text[word.end()..])
            }
            Figure::After => row.text[..word.at].strip_suffix([',', ';', '|', '\t']).unwrap_or(&row.text[..word.at]),
        };
        rows[at].marks = words(rest).map(|word| word.mark).collect();
        rows[at].text = rest.to_owned();
        rows.retain(|row| !row.marks.is_empty());
        let is_figure = matches!(row.enclosure, Enclosure::Bare | Enclosure::Drawn)
            && !word.mark.is_blank()
            && (figure == Figure::Before || word.mark.is_number() || word.text.parse::<f64>().is_ok());
        // `7 1230` is two figures.
        let is_long = rows.iter().map(|row| row.marks.len()).sum::<usize>() >= FEWEST_CELLS
            || extent::cells(&rows).len() > 2 * FEWEST_CELLS;
        if is_figure && is_long {
            (self.read(&rows, has_own_size), Some(word.text.to_owned()))
        } else {
            (self.read(line, has_own_size).and(Err(Cause::WhichFigure.at(row.line))), None)
        }
    }
}
