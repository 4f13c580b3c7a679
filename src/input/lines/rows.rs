//! The rows at the front of a text, scanned as far ahead as is needed.
//!
//! Memory follows the size of a board, and not that of the file.

use std::{
    borrow::Cow,
    collections::VecDeque,
    io::{BufRead, Read},
    mem,
};

use super::LinesDialect;
use crate::{
    input::{
        MAX_RECORD_BYTES,
        caption::{self, Meaning},
        error::{Cause, Error},
        options::Options,
    },
    puzzle::{
        Board,
        text::{
            self,
            fold::normalise,
            scan::{Break, Caption, CaptionKind, Scanner, TextRow},
        },
    },
};

pub struct ScannedRows<R> {
    /// Until it ends.
    source: Option<R>,
    options: Options,
    gaps_end_boards: bool,
    /// The line being scanned, and how much of it has been.
    text: String,
    scanned: usize,
    scanner: Scanner,
    /// The number of rows that have been taken.
    pub taken: usize,
    /// The captions that mean something, for rows that have not been taken.
    captions: VecDeque<(Caption, Meaning)>,
    /// The line of the last title that holds a board, and that board's cells.
    pub board_in_title: Option<(usize, usize)>,
}

impl<R: BufRead> ScannedRows<R> {
    pub fn new(source: R, dialect: LinesDialect, options: &Options) -> Self {
        Self {
            source: Some(source),
            options: options.clone(),
            gaps_end_boards: dialect.gaps_end_boards,
            text: String::new(),
            scanned: 0,
            scanner: Scanner::new(dialect.hash_is_blank),
            taken: 0,
            captions: VecDeque::new(),
            board_in_title: None,
        }
    }

    /// Those that have been scanned and not taken.
    pub fn all(&self) -> &[TextRow] {
        self.scanner.rows.as_slices().0
    }

    /// Whether so many rows are the whole text.
    pub fn are_alone(&self, count: usize) -> bool {
        self.taken == 0 && self.source.is_none() && count == self.all().len()
    }

    /// The next of the captions before the first row.
    pub fn next_caption(&mut self) -> Option<(Caption, Meaning)> {
        self.captions.pop_front_if(|(caption, _)| caption.row <= self.taken)
    }

    /// Whether the row at a place has a label of this meaning.
    pub fn is_labelled(&self, at: usize, label: Meaning) -> bool {
        self.captions.iter().any(|(caption, meaning)| caption.row == self.taken + at && *meaning == label)
    }

    /// Takes the next line with its number, unscanned, if it has a board of so many cells as programs write it.
    pub fn plain_line(&mut self, cells: usize) -> Result<Option<(usize, Board)>, Error> {
        if !self.captions.is_empty() || !self.scanner.is_at_rest() {
            return Ok(None);
        }
        let size = self.options.size;
        let part = self.peek()?;
        let length = part.len();
        let board = part.strip_suffix('\n').and_then(|line| text::plain(line, size));
        let Some(board) = board.filter(|board| board.shape().cells() == cells) else { return Ok(None) };
        self.scanned += length;
        Ok(Some((self.scanner.skip_line(), board)))
    }

    /// The next line or part of one, which is empty at the end of the text.
    fn peek(&mut self) -> Result<&str, Error> {
        if let Some(source) = self.source.as_mut().filter(|_| self.scanned == self.text.len()) {
            self.scanned = 0;
            self.text.clear();
            match source.take(MAX_RECORD_BYTES as u64 + 1).read_line(&mut self.text)? {
                0 => self.source = None,
                1..=MAX_RECORD_BYTES => {}
                _ => return Err(Cause::TooLong.at(self.scanner.next_line())),
            }
            if let Cow::Owned(folded) = normalise(&self.text) {
                self.text = folded;
            }
        }
        Ok(Scanner::next_part(&self.text[self.scanned..]))
    }

    /// Scans until there are so many whole rows, or the text ends.
    pub fn fill(&mut self, rows: usize) -> Result<(), Error> {
        while self.source.is_some() && self.scanner.whole_rows() < rows {
            let length = self.peek()?.len();
            if length > 0 {
                self.scanner.feed(&self.text[self.scanned..][..length])?;
            }
            self.scanned += length;
            mem::take(&mut self.scanner.captions).into_iter().try_for_each(|caption| self.note(caption))?;
        }
        self.scanner.rows.make_contiguous();
        Ok(if self.source.is_none() { self.scanner.finish() } else { Ok(()) }?)
    }

    fn note(&mut self, caption: Caption) -> Result<(), Error> {
        let meaning = if caption.kind == CaptionKind::Remark { caption::meaning_of_remark } else { caption::meaning };
        let meaning = meaning(&caption.text, &self.options).map_err(|cause| cause.at(caption.line))?;
        if let Some(cells) = caption::board_in(&caption.text).filter(|_| caption.kind == CaptionKind::Title) {
            self.board_in_title = Some((caption.line, cells));
        }
        if caption::begins_with_number(&caption.text) && caption::has_large_board(&caption.text) {
            return Err(Cause::NumberOrComment.at(caption.line));
        }
        if let Some(meaning) = meaning {
            self.scanner.stars_are_cells = meaning == Meaning::Goal;
            // Of many that mean the same, the first does for all.
            let is_repeat = |(other, known): &(Caption, Meaning)| other.row == caption.row && *known == meaning;
            if !self.captions.iter().any(is_repeat) {
                self.captions.push_back((caption, meaning));
            }
        }
        Ok(())
    }

    pub fn take(&mut self, count: usize) {
        self.scanner.rows.drain(..count);
        self.taken += count;
    }

    /// Whether the row at a place cannot be of the same board as the one before.
    pub fn begins_block(&self, at: usize) -> bool {
        let after = self.scanner.rows[at].after;
        after == Break::Title
            || (after == Break::Gap && self.gaps_end_boards)
            || self.is_labelled(at, Meaning::Start)
            || self.is_labelled(at, Meaning::Goal)
    }

    /// Scans until `extent`, which is given the block at the front, ends within what has been scanned.
    pub fn end_by(&mut self, extent: impl Fn(&[TextRow]) -> usize) -> Result<usize, Error> {
        let mut wanted = 4;
        loop {
            self.fill(wanted)?;
            let whole = if self.source.is_some() { self.scanner.whole_rows() } else { self.scanner.rows.len() };
            let rows = self.all();
            // Rows that are separated by slashes go together.
            let limit = (wanted..whole).find(|&at| rows[at].after != Break::Slash).unwrap_or(whole);
            let block = (1..limit).find(|&at| self.begins_block(at)).unwrap_or(limit);
            let end = extent(&self.all()[..block]);
            let is_all = block < limit || (self.source.is_none() && limit == whole);
            // A size is known by the row after it.
            if is_all || end + 2 <= block {
                return Ok(end);
            }
            wanted = 2 * limit;
        }
    }

    pub fn front(&self, count: usize) -> &[TextRow] {
        &self.all()[..count]
    }
}
