//! Turns text into a [`Sheet`], a line at a time.
//!
//! Slashes and brackets cut a line into stretches. A stretch is one row, unless it has two kinds of
//! separator, as `1 2 3; 4 5 6` does: then the stronger kind parts rows.

use std::ops::Range;

use super::{
    Cause, Fault, Limits, line,
    sheet::{Cell, Frame, Joint, Row, Sheet},
    word::{self, Mark},
};
use crate::puzzle::{BoardError, Shape, ShapeError};

/// The separators other than spaces, the strongest first.
const DELIMITERS: [u8; 5] = *b"|;,:\t";

/// What to make of a `#` that could be either.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Hash {
    Comment,
    Blank,
}

pub(super) fn hash_may_be_blank(text: &str) -> bool {
    text.contains('#') && text.lines().any(line::hash_may_be_blank)
}

pub(super) fn scan(text: &str, hash: Hash, limits: Limits) -> Result<Sheet<'_>, Fault> {
    let mut scanner = Scanner {
        sheet: Sheet { text, numbering: limits.numbering, cells: Vec::with_capacity(32), rows: Vec::with_capacity(8) },
        limits,
        placed: 0,
        joint: Joint::Gap,
        label: None,
        titled: [None; 2],
        after_rule: false,
        brackets: Brackets::default(),
    };
    let mut start = 0;
    for whole in text.split('\n') {
        let line = line::uncommented(whole, hash == Hash::Blank && line::hash_may_be_blank(whole));
        if !line.trim_ascii().is_empty() {
            scanner.line(start, line)?;
        } else if line.len() == whole.len() && scanner.brackets.depth == 0 {
            scanner.joint = scanner.joint.max(Joint::Gap);
        }
        start += whole.len() + 1;
    }
    match scanner.brackets.depth {
        0 => Ok(scanner.sheet),
        _ => Err(Cause::Unclosed.at(scanner.brackets.outermost)),
    }
}

struct Scanner<'a> {
    sheet: Sheet<'a>,
    limits: Limits,
    /// How many cells belong to a row. The rest are those of the current line.
    placed: usize,
    /// The strongest joint since the last row.
    joint: Joint,
    /// The size in a label that has had no row yet.
    label: Option<Shape>,
    /// The width and the height that titles last named.
    titled: [Option<i64>; 2],
    after_rule: bool,
    brackets: Brackets,
}

#[derive(Default)]
struct Brackets {
    depth: usize,
    /// The offset of the first bracket that is still open.
    outermost: usize,
    /// Whether a bracket was closed, and none opened since.
    closing: bool,
    /// The last row, while it could go on in the next line.
    open_row: Option<Wrap>,
}

/// How a list is broken into lines.
#[derive(Clone, Copy)]
struct Wrap {
    /// The cells in its first line.
    width: usize,
    /// Whether all its lines have as many.
    even: bool,
}

impl Scanner<'_> {
    fn line(&mut self, start: usize, line: &str) -> Result<(), Fault> {
        self.joint = self.joint.max(Joint::Line);
        let outside = self.brackets.depth == 0;
        if outside && line::is_rule(line) {
            // One rule under a drawn row may be inside its box. A second is the top of the next box.
            let inside = !self.after_rule && self.sheet.rows.last().is_some_and(|row| row.frame == Frame::Drawn);
            self.joint = self.joint.max(if inside { Joint::Line } else { Joint::Gap });
            self.after_rule = true;
            return Ok(());
        }
        self.after_rule = false;
        self.read_cells(start, line)?;
        let (cells, mut span) = (&self.sheet.cells[self.placed..], start..start + line.len());
        if outside && line::is_title(&self.sheet, line, cells) {
            self.take_title(start);
            return Ok(());
        }
        if cells.is_empty() && outside && line::inside_box(line).is_none() {
            self.joint = self.joint.max(Joint::Gap);
        }
        if outside && let Some(end) = line::label_end(&self.sheet, start, line, cells) {
            self.take_label(start..end)?;
            span.start = end;
        }
        let rest = &self.sheet.text[span.clone()];
        if outside && rest.ends_with(']') && line::has_bracketed_cells(rest, self.sheet.cells.len() - self.placed) {
            return self.row(span, Some(b']'), Frame::Bare);
        }
        self.stretches(span)
    }

    fn read_cells(&mut self, start: usize, line: &str) -> Result<(), Fault> {
        let cells = &mut self.sheet.cells;
        if line::is_blank_in_box(line) {
            cells.push(Cell::new(start..start + line.len(), Mark::Blank));
            return Ok(());
        }
        let cell = |at: usize, word: &str| Cell::new(start + at..start + at + word.len(), Mark::of(word));
        let mut push = |cell| {
            cells.push(cell);
            if cells.len() > self.limits.cells { Err(Cause::TooMuch.at(start)) } else { Ok(()) }
        };
        for (at, word) in word::words(line) {
            let whole = cell(at, word);
            match whole.mark.tile().is_none().then(|| word::chained(word)).flatten() {
                Some(mut parts) => parts.try_for_each(|(inner, part)| push(cell(at + inner, part)))?,
                None => push(whole)?,
            }
        }
        Ok(())
    }

    /// Drops the line's cells, but for any size that they name.
    fn take_title(&mut self, start: usize) {
        let mut previous = "";
        for &cell in &self.sheet.cells[self.placed..] {
            let word = self.sheet.word(cell);
            let follows = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(previous));
            match (word::size(word), cell.mark) {
                (Some(shape), _) => self.titled = [shape.width(), shape.height()].map(|side| Some(side as i64)),
                (_, Mark::Number(side)) if follows(&["width", "columns", "cols"]) => self.titled[0] = Some(side.into()),
                (_, Mark::Number(side)) if follows(&["height", "rows"]) => self.titled[1] = Some(side.into()),
                _ => {}
            }
            previous = word;
        }
        self.sheet.cells.truncate(self.placed);
        self.joint = Joint::Title(start as u32);
    }

    /// Drops the label's cells, but for any size that they name.
    fn take_label(&mut self, span: Range<usize>) -> Result<(), Fault> {
        let text = self.sheet.text[span.clone()].trim_end_matches([':', '=']);
        let cells = self.placed..self.placed + self.cells_before(span.end);
        self.label = match text.parse() {
            Ok(shape) => Some(shape),
            Err(ShapeError::Syntax) => word::words(text).find_map(|(_, word)| word::size(word)),
            Err(error) => return Err(Cause::from(BoardError::from(error)).at(span.start)),
        };
        self.sheet.cells.drain(cells);
        Ok(())
    }

    /// Cuts a line at its slashes and brackets.
    fn stretches(&mut self, span: Range<usize>) -> Result<(), Fault> {
        let (text, mut from) = (self.sheet.text, span.start);
        for (at, byte) in span.clone().zip(text[span.clone()].bytes()) {
            // A closing bracket with no opening one is that of `1)`.
            let closes = self.brackets.depth > 0 && line::CLOSING.contains(&byte.into());
            let opens = line::OPENING.contains(&byte.into());
            if !(opens || closes || byte == b'/' || byte == b'\\') {
                continue;
            }
            self.stretch(from..at)?;
            from = at + 1;
            let brackets = &mut self.brackets;
            brackets.open_row = None;
            if opens {
                brackets.outermost = if brackets.depth == 0 { at } else { brackets.outermost };
                (brackets.depth, brackets.closing) = (brackets.depth + 1, false);
                self.joint = self.joint.max(Joint::Line);
            } else if closes {
                self.joint = self.joint.max(if brackets.closing { Joint::Gap } else { Joint::Line });
                (brackets.depth, brackets.closing) = (brackets.depth - 1, true);
            }
        }
        self.stretch(from..span.end)
    }

    /// Makes one row of a stretch, or one of each of its fields.
    fn stretch(&mut self, mut span: Range<usize>) -> Result<(), Fault> {
        let (count, mut text) = (self.cells_before(span.end), &self.sheet.text[span.clone()]);
        if count == 0 {
            return Ok(());
        }
        let frame = match (self.brackets.depth, line::inside_box(text)) {
            (0, Some(inside)) => {
                let start = span.end - text.trim_ascii_start().len() + 1;
                (span, text) = (start..start + inside.len(), inside);
                Frame::Drawn
            }
            (0, None) => Frame::Bare,
            (1, _) => Frame::List,
            _ => Frame::Nested,
        };
        let delimiter = strongest_delimiter(text);
        let Some(between_rows) = delimiter.and_then(|delimiter| self.row_separator(count, delimiter)) else {
            return self.row(span, delimiter, frame);
        };
        let mut from = span.start;
        for field in text.split(char::from(between_rows)) {
            self.row(from..from + field.len(), strongest_delimiter(field), frame)?;
            from += field.len() + 1;
        }
        Ok(())
    }

    /// What parts the rows among the next `count` cells, if they are not one row.
    fn row_separator(&self, count: usize, delimiter: u8) -> Option<u8> {
        let pairs = self.sheet.cells[self.placed..][..count].array_windows();
        let gaps = pairs.map(|[a, b]| &self.sheet.text.as_bytes()[a.end()..b.start()]);
        let mut delimited = gaps.filter(|gap| gap.contains(&delimiter));
        match 1 + delimited.clone().count() {
            fields if fields == count => None,
            // `1 2; 3 0`. Rows have two cells or more, though one may be a line's number or lack its blank.
            fields if 2 * fields <= count + 1 => Some(delimiter),
            // `1,2 3,0`.
            _ => delimited.all(|gap| !gap.contains(&b' ')).then_some(b' '),
        }
    }

    /// Makes a row of the cells in a span, or adds them to a list that began on an earlier line.
    fn row(&mut self, span: Range<usize>, delimiter: Option<u8>, frame: Frame) -> Result<(), Fault> {
        let (count, at) = (self.cells_before(span.end), span.start);
        if count == 0 {
            return Ok(());
        }
        let joint = std::mem::replace(&mut self.joint, Joint::Slash);
        let mut row = Row::new(self.placed..self.placed + count, span, joint, frame);
        self.placed += count;
        if let (Some(wrap), Some(list)) = (&mut self.brackets.open_row, self.sheet.rows.last_mut())
            && joint != Joint::Slash
            && list.joint != Joint::Slash
        {
            list.absorb(&row);
            wrap.even &= count == wrap.width;
            let lines = Shape::new(count as i64, (list.len() / count) as i64).ok();
            list.hint = lines.filter(|_| wrap.even && count > 1).or(list.hint);
            return Ok(());
        }
        self.brackets.open_row = (self.brackets.depth > 0).then_some(Wrap { width: count, even: true });
        (row.delimiter, row.label) = (delimiter, self.label.take());
        if let [Some(width), Some(height)] = self.titled {
            row.hint = Shape::new(width, height).ok();
        }
        self.sheet.rows.push(row);
        if self.sheet.rows.len() > self.limits.rows { Err(Cause::TooMuch.at(at)) } else { Ok(()) }
    }

    /// How many cells that are in no row yet start before an offset.
    fn cells_before(&self, end: usize) -> usize {
        self.sheet.cells[self.placed..].iter().take_while(|cell| cell.start() < end).count()
    }
}

fn strongest_delimiter(text: &str) -> Option<u8> {
    let present = text.bytes().filter_map(|byte| DELIMITERS.iter().position(|&delimiter| delimiter == byte));
    present.min().map(|rank| DELIMITERS[rank])
}
