//! Tables as a container: a record a row, with the board in one column or in a run of them.

mod find;

use std::{
    borrow::Cow,
    io::{BufRead, Read},
    iter,
    sync::Arc,
};

use csv::{Position, StringRecord};
use itertools::Itertools;

use super::{
    Cause, Container, MAX_RECORD_BYTES, Options, Record, TextError,
    error::quote,
    line, read_one,
    record::Records,
    role::{self, Role},
    word::words,
};
use crate::puzzle::{Board, Shape};

#[derive(Clone)]
pub(super) struct Table {
    pub delimiter: u8,
    pub has_header: bool,
    options: Options,
    /// The rows of titles and the header.
    skipped: usize,
    names: Arc<StringRecord>,
    /// The cells that most rows have, up to their last that is not empty.
    width: usize,
    board: Vec<usize>,
    goal: Option<(Role, Vec<usize>)>,
    sizes: Vec<(Role, usize)>,
}

impl Table {
    /// Whether there is more to it than a board a line.
    pub fn has_other_columns(&self) -> bool {
        self.has_header || self.board.len() < self.width
    }

    fn size(&self, row: &StringRecord) -> Result<Option<Shape>, Cause> {
        let cell = |role| row.get(self.sizes.iter().find(|it| it.0 == role)?.1).filter(|cell| !cell.is_empty());
        role::size(cell, self.options.size)
    }

    fn board(&self, row: &StringRecord, columns: &[usize]) -> Result<Board, TextError> {
        read_one(&joined(row, columns), self.size(row)?, self.options.rules().numbering)
    }

    /// Says which columns were taken for the board, where only their numbers show it.
    pub fn note(&self) -> Option<String> {
        let (first, last) = (self.board[0] + 1, self.board[0] + self.board.len());
        (first < last && (first > 2 || last < self.width))
            .then(|| format!("columns {first} to {last} are read as the board; --board-columns names others"))
    }

    pub fn records<'a>(self, source: impl BufRead + Send + 'a) -> Records<'a> {
        Box::new(rows(source, self.delimiter).skip(self.skipped).map_ok(move |row| self.record(row)))
    }

    fn record(&self, mut row: StringRecord) -> Record {
        let (line, found, columns) =
            (row.position().map_or(0, Position::line) as usize, filled(&row), self.names.len());
        if row.len() > columns {
            // The cells beyond the last column join it, so that none is lost.
            let last = row.iter().take(found.max(columns)).skip(columns - 1).join(",");
            row = row.iter().take(columns - 1).chain([&*last]).collect();
        }
        // Where the board ends the row, it may be of any size. Elsewhere a cell too few or too many moves its tiles.
        let is_open = self.board.iter().any(|&at| at + 1 >= self.width);
        let is_short = row.len() < self.width && self.board.len() > 1;
        let is_shifted = row.len() <= self.board[0] || (!is_open && (is_short || found > columns));
        let is_comment =
            self.options.header != Some(true) && row[0].len() > 1 && line::uncommented(&row[0], false).is_empty();
        let board = match self.board(&row, &self.board).map_err(|error| error.cause) {
            _ if is_comment => Err(Cause::Comment),
            Err(Cause::Empty) if line::is_title(&row.iter().join(" ")) => Err(Cause::Empty),
            _ if is_shifted => Err(Cause::Cells { found, width: self.width }),
            Err(Cause::NeedsSize { cells, .. }) if cells < self.board.len() && !is_open => Err(Cause::EmptyTile),
            board => board,
        };
        let refused = (board.is_err() && !is_shifted)
            .then(|| Some((joined(&row, &self.board).into_owned(), self.size(&row).ok()?)));
        let goal = self.goal.as_ref().and_then(|(role, columns)| {
            let text = joined(&row, columns).trim().to_owned();
            (words(&text).next().is_some() && role.holds_goal(&text, board.as_ref().ok())).then_some(text)
        });
        let record = Record::new(Container::Table, line, &self.names, row, board.map_err(|cause| cause.at(line)));
        Record { goal, refused: refused.flatten(), ..record }
    }
}

/// The rows, but for empty ones, rules and whole lines of comment. Each has the line on which it begins.
fn rows(mut source: impl BufRead, delimiter: u8) -> impl Iterator<Item = Result<StringRecord, TextError>> {
    // A last line with the mark that ends a file in DOS. If that turns up in a cell, a quote has swallowed the rest.
    let has_returns = source.fill_buf().is_ok_and(|head| head.contains(&b'\r'));
    let end = if has_returns { "\r\n\u{1A}" } else { "\n\u{1A}" };
    let source = source.chain(end.as_bytes()).take(0);
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(source);
    let mut read = StringRecord::new();
    let rows = iter::from_fn(move || {
        reader.get_mut().set_limit(MAX_RECORD_BYTES as u64);
        let first = reader.position().line() as usize;
        match reader.read_record(&mut read) {
            Ok(false) => return None,
            Err(error) => return Some(Err(Cause::Io(error.to_string()).into())),
            _ if reader.get_ref().limit() == 0 => {
                return Some(Err(Cause::TooLong { max_bytes: MAX_RECORD_BYTES }.at(first)));
            }
            _ => {}
        }
        // The reader's own position for a row is before any empty lines, and before the `\n` of a `\r\n`.
        let (mut position, is_open) = (reader.position().clone(), read.as_slice().ends_with(end));
        let breaks =
            read.as_slice().bytes().filter(|&byte| byte == b'\n').count() + usize::from(!has_returns && !is_open);
        position.set_line(position.line().saturating_sub(breaks as u64).max(position.record()));
        if is_open {
            return Some(Err(Cause::Unclosed("quote").at(position.line() as usize)));
        }
        let mut row = StringRecord::with_capacity(read.as_slice().len(), read.len());
        row.extend(read.iter().filter(|cell| delimiter != b' ' || !cell.is_empty()));
        row.set_position(Some(position));
        Some(Ok(row))
    });
    rows.filter_ok(move |row| {
        let text = row.as_slice().trim_matches(|c: char| c.is_whitespace() || c.is_control());
        let is_comment = (row.len() == 1 || delimiter == b' ') && line::uncommented(text, false).is_empty();
        !(text.is_empty() || is_comment || line::is_rule(text))
    })
}

/// The columns that a list of names, numbers from 1 and ranges stands for.
pub(super) fn select(names: &StringRecord, list: &str) -> Result<Vec<usize>, Cause> {
    let named = |name: &str| {
        let exact = names.iter().position(|other| other == name);
        exact.or_else(|| names.iter().position(|other| other.trim().eq_ignore_ascii_case(name.trim())))
    };
    let column = |name: &str| {
        let numbered = || name.trim().parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < names.len());
        named(name)
            .or_else(numbered)
            .ok_or_else(|| Cause::NoColumn(quote(name), quote(names.get(0).unwrap_or("")), names.len()))
    };
    let range = |item: &str| match item.split_once(':').or(item.split_once("..")).filter(|_| named(item).is_none()) {
        Some((first, last)) => Ok(column(first)?.min(column(last)?)..=column(last)?.max(column(first)?)),
        None => column(item).map(|at| at..=at),
    };
    named(list).map_or_else(|| list.split(',').map(range).flatten_ok().collect(), |at| Ok(vec![at]))
}

fn joined<'a>(row: &'a StringRecord, columns: &[usize]) -> Cow<'a, str> {
    if let &[at] = columns {
        return row.get(at).unwrap_or_default().into();
    }
    let mut text = String::with_capacity(row.as_slice().len() + row.len());
    text.extend(columns.iter().filter_map(|&at| row.get(at)).flat_map(|cell| [",", cell]).skip(1));
    text.into()
}

/// The cells of a row, up to its last that is not empty.
fn filled(row: &StringRecord) -> usize {
    row.len() - row.iter().rev().take_while(|cell| cell.trim().is_empty()).count()
}
