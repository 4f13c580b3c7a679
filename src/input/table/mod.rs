//! Tables as a container: a record a row, with the board in one column or in a run of them.

mod rows;

use std::{borrow::Cow, io::Read, sync::Arc};

use csv::StringRecord;
use itertools::Itertools;

pub(super) use self::rows::{CsvRow, CsvRows, filled};
use super::{
    caption::{self, Meaning},
    error::{Cause, Error},
    names,
    options::Options,
    record::{Container, Given, Record, Records},
    roles::Roles,
};
use crate::puzzle::{
    Board,
    text::{self, fold::normalise, line, quote},
};

/// What a spreadsheet's row of sums is called.
const TOTALS: [&str; 12] =
    ["total", "totals", "sum", "mean", "average", "avg", "median", "count", "min", "max", "unit", "units"];

#[derive(Clone)]
pub(super) struct TableDialect {
    pub delimiter: u8,
    pub has_header: bool,
    /// The rows of titles and the header, not counting comments.
    pub skipped: usize,
    pub names: Arc<StringRecord>,
    /// The cells that most rows have, up to their last that is not empty.
    pub width: usize,
    pub roles: Roles,
    /// Whether a row that begins with `#` has been commented out. Otherwise that is part of its name.
    pub has_comment_rows: bool,
    /// Whether only the cells show which columns hold the board.
    pub is_found_by_cells: bool,
}

impl TableDialect {
    /// Whether there is more to it than a board a line.
    pub fn has_other_columns(&self) -> bool {
        self.has_header || self.roles.board.columns.len() < self.width
    }

    /// Says which columns were taken for the board, unless that is plain.
    pub fn note(&self) -> Option<String> {
        let columns = &self.roles.board.columns;
        let first = columns[0] + 1;
        let last = columns[0] + columns.len();
        (self.is_found_by_cells && first < last && (first > 2 || last < self.width))
            .then(|| format!("columns {first} to {last} are read as the board; --board-columns names others"))
    }

    /// A row's board, and what it says of its goal.
    pub fn read(&self, row: &StringRecord, outer: &Given, options: &Options) -> (Result<Board, Cause>, Given) {
        let cells = |at: usize| Cow::Borrowed(row.get(at).unwrap_or_default());
        let given = self.roles.given(&cells).or(outer);
        let columns = &self.roles.board.columns;
        let found = filled(row);
        // Where the board ends the row, it may be of any size. Elsewhere a cell too few or too many moves its tiles.
        let ends_row = columns.iter().any(|&at| at + 1 >= self.width);
        let is_short = row.len() < self.width && columns.len() > 1;
        // Between spaces no cell is empty, so a row with fewer has lost one or has a shorter name.
        let is_shifted = row.len() <= columns[0]
            || (is_short && self.delimiter == b' ')
            || (!ends_row && (is_short || found > self.names.len()));
        let is_comment = self.has_comment_rows && row[0].len() > 1 && line::uncommented(&row[0], false).is_empty();
        let is_total = || {
            let first = row.iter().find(|cell| !cell.trim().is_empty()).unwrap_or_default();
            names::words(first).any(|word| TOTALS.contains(&&*word))
        };
        let joined = self.fitted(row);
        let cells = |at: usize| Cow::Borrowed(joined.get(at).unwrap_or_default());
        let board = match self.roles.board(&cells, &given, options.size, options) {
            _ if is_comment => Err(Cause::Comment),
            Err(_) if is_total() => Err(Cause::NO_BOARD),
            Err(Cause::NO_BOARD) if !is_shifted || line::is_title(&row.iter().join(" ")) => Err(Cause::NO_BOARD),
            _ if is_shifted => Err(Cause::Cells { found, width: self.width }),
            Err(Cause::Text(text::Cause::NeedsSize { cells, .. })) if cells < columns.len() && !ends_row => {
                Err(Cause::EmptyTile)
            }
            board => board,
        };
        (board, given)
    }

    /// A row whose cells beyond the last column have joined that, so that none is lost.
    fn fitted<'a>(&self, row: &'a StringRecord) -> Cow<'a, StringRecord> {
        let columns = self.names.len();
        if row.len() <= columns {
            return Cow::Borrowed(row);
        }
        let last = row.iter().take(filled(row).max(columns)).skip(columns - 1).join(",");
        Cow::Owned(row.iter().take(columns - 1).chain([&*last]).collect())
    }

    /// Whether a row's quoted line breaks hide other rows. Two stray quotes can look like a pair.
    fn hides_rows(&self, row: &StringRecord, options: &Options) -> bool {
        let text = row.iter().join(&char::from(self.delimiter).to_string());
        let lines = CsvRows::new(text.as_bytes(), self.delimiter, false).flatten();
        let is_row =
            |line: &CsvRow| line.cells.len() > 1 && self.read(&line.cells, &Given::default(), options).0.is_ok();
        lines.filter(is_row).nth(1).is_some()
    }
}

struct Reader {
    dialect: TableDialect,
    options: Options,
    skipped: usize,
    has_rows: bool,
    /// What titles and comments have said.
    outer: Given,
}

impl Reader {
    fn record(&mut self, CsvRow { line, cells, is_comment, has_stray_quote }: CsvRow) -> Result<Option<Record>, Error> {
        if has_stray_quote {
            return Err(Cause::StrayQuote.at(line));
        } else if is_comment {
            return self.comment(&cells).map(|()| None).map_err(|cause| cause.at(line));
        } else if self.skipped < self.dialect.skipped {
            self.skipped += 1;
            let is_header = self.dialect.has_header && self.skipped == self.dialect.skipped;
            return if is_header {
                Ok(None)
            } else {
                self.title(&cells).map(|()| None).map_err(|cause| cause.at(line))
            };
        }
        self.has_rows = true;
        let Self { dialect, options, outer, .. } = self;
        if cells.as_slice().contains(['\n', '\r']) && dialect.hides_rows(&cells, options) {
            return Err(Cause::StrayQuote.at(line));
        }
        // With no header, a row that begins with a goal's label is not one more board.
        let label = cells[0].split([':', '=']).next().filter(|_| !dialect.has_header && options.goal.is_none());
        if let Some(label) = label.filter(|label| label.starts_with(char::is_alphabetic) && names::mentions_goal(label))
        {
            return Err(Cause::DoubtfulGoal(quote(label)).at(line));
        }
        let (board, given) = dialect.read(&cells, outer, options);
        if let Ok(board) = &board {
            let cell = |at: usize| Cow::Borrowed(cells.get(at).unwrap_or_default());
            dialect.roles.check_others(&cell, board, &given).map_err(|cause| cause.at(line))?;
        }
        let values = if cells.len() > dialect.names.len() { dialect.fitted(&cells).into_owned() } else { cells };
        let names = dialect.names.clone();
        let board = board.map_err(|cause| cause.at(line));
        if board.as_ref().is_err_and(|error| error.cause == Cause::NO_BOARD) && given.goal == outer.goal {
            self.title(&values).map_err(|cause| cause.at(line))?;
        }
        let mut record = Record { container: Container::Table, line, names, values, board, given };
        record.inherit("goal", self.outer.goal.as_deref());
        Ok(Some(record))
    }

    /// Refuses a comment whose `#` could as well be the blank of a board.
    fn comment(&mut self, cells: &StringRecord) -> Result<(), Cause> {
        let roles = &self.dialect.roles;
        let cell = |at: usize| Cow::Borrowed(cells.get(at).unwrap_or_default());
        if roles.board.columns.contains(&0) && roles.board(&cell, &self.outer, self.options.size, &self.options).is_ok()
        {
            return Err(text::Cause::WhichHash.into());
        }
        self.caption(cells)
    }

    /// Refuses a title that holds a board.
    fn title(&mut self, cells: &StringRecord) -> Result<(), Cause> {
        self.caption(cells)?;
        if caption::has_large_board(&normalise(&cells.iter().join(" "))) { Err(Cause::BoardInTitle) } else { Ok(()) }
    }

    /// Takes a layout that a title or a comment names above the first row.
    fn caption(&mut self, cells: &StringRecord) -> Result<(), Cause> {
        let has_column = self.dialect.roles.has_goal();
        match caption::meaning(&normalise(&cells.iter().join(" ")), &self.options)? {
            Some(Meaning::Layout(layout)) if !self.has_rows && !has_column => {
                self.outer.goal = Some(layout.name().to_owned())
            }
            _ if self.options.goal.is_some() => {}
            Some(Meaning::Layout(_)) => return Err(Cause::UNREAD_GOAL),
            Some(Meaning::Goal | Meaning::UnreadGoal) if !has_column => return Err(Cause::UNREAD_GOAL),
            _ => {}
        }
        Ok(())
    }
}

pub(super) fn records(text: impl Read + Send + 'static, dialect: &TableDialect, options: &Options) -> Records {
    let mut reader = Reader {
        dialect: dialect.clone(),
        options: options.clone(),
        skipped: 0,
        has_rows: false,
        outer: Given::default(),
    };
    let rows = CsvRows::new(text, dialect.delimiter, true);
    Box::new(rows.filter_map(move |row| row.and_then(|row| reader.record(row)).transpose()))
}
