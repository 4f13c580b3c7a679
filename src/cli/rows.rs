//! The rows of the input, each a board with its goal.
//!
//! The input is read twice, and never held: once to count and check its rows, and once to answer them.

use std::{fmt::Display, sync::mpsc, thread};

use anyhow::anyhow;
use itertools::Itertools;
use tonic::Code;

use super::{Failure, flags::Goal, output, source::Source};
use crate::{
    puzzle::{
        Grouping, Layout,
        text::{self, Container, Options, Record, TextError},
    },
    rpc::{self, proto},
};

/// Rows go between threads in bunches of about this weight, and so many bunches may wait.
const BUNCH_WEIGHT: usize = 1 << 16;
const BUNCHES_AHEAD: usize = 16;

pub struct Row {
    pub record: Record,
    pub goal: Option<proto::Goal>,
}

impl Row {
    /// The `board` of a request, or the refusal that this row gets.
    pub fn board(&self) -> Result<Option<proto::Board>, Failure> {
        self.record.board.as_ref().map(|board| Some(board.into())).map_err(refusal)
    }

    /// The text in a column, or under a key.
    pub fn cell(&self, name: &str) -> Result<String, Failure> {
        self.record.field(name).map_err(refusal)
    }

    /// Roughly a quarter of the bytes that it takes.
    pub fn weight(&self) -> usize {
        100 + self.record.values.as_slice().len()
    }
}

fn refusal(cause: impl Display) -> Failure {
    let (code, reason) = (Code::InvalidArgument.into(), "INVALID_ARGUMENT".to_owned());
    Failure::Call(proto::Error { code, reason, message: cause.to_string() })
}

/// An error here concerns the whole input.
pub struct Rows(Box<dyn Iterator<Item = Result<Row, Failure>> + Send>);

impl Rows {
    pub fn new(rows: impl Iterator<Item = Result<Row, Failure>> + Send + 'static) -> Self {
        Self(Box::new(rows))
    }

    pub fn first(mut self) -> Result<Row, Failure> {
        self.next().unwrap_or_else(|| Err(Failure::bad_input(TextError::no_board())))
    }

    /// The next rows: up to `count`, or until they weigh `weight`.
    pub fn bunch(&mut self, count: usize, weight: usize) -> Vec<Result<Row, Failure>> {
        let mut total = 0;
        let is_light = |row: &Result<Row, Failure>| {
            total += row.as_ref().map_or(weight, Row::weight);
            total < weight
        };
        self.take(count).take_while_inclusive(is_light).collect()
    }

    /// The same rows, read by another thread while these are answered.
    pub fn read_ahead(mut self) -> Self {
        let (sender, bunches) = mpsc::sync_channel(BUNCHES_AHEAD);
        thread::spawn(move || {
            let bunches = std::iter::repeat_with(|| self.bunch(usize::MAX, BUNCH_WEIGHT));
            bunches.take_while(|bunch| !bunch.is_empty()).try_for_each(|bunch| sender.send(bunch).ok())
        });
        Self::new(bunches.into_iter().flatten())
    }
}

impl Iterator for Rows {
    type Item = Result<Row, Failure>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next()
    }
}

/// The input, and what the flags say of it.
pub struct Boards {
    pub source: Source,
    pub options: Options,
    pub goal: Goal,
}

impl Boards {
    pub fn new(source: Source, options: Options, goal: Goal) -> Self {
        Self { source, options, goal }
    }

    /// Every row from the first, the bad ones too.
    pub fn rows(&self) -> Result<Rows, Failure> {
        let (source, goal) = (self.source.clone(), self.goal.clone());
        let records = text::records(source.text().map_err(Failure::BadInput)?, &self.options);
        Ok(Rows::new(records.map_err(|error| self.refuse(error))?.map(move |record| {
            let record = record.map_err(|error| Failure::BadInput(source.explain(error)))?;
            let column = record.names.iter().position(|name| name.eq_ignore_ascii_case("grouping"));
            let grouping = column.and_then(|at| Grouping::named(record.text(at).trim()));
            Ok(Row { goal: goal.message_or(record.goal.as_deref(), grouping), record })
        })))
    }

    /// The rows that hold boards, and their number. If any is bad, there are none.
    pub fn checked(&self) -> Result<(Rows, usize), Failure> {
        let count = self.count(|note| output::note(format_args!("slided: {note}")))?;
        let rows = Rows::new(self.rows()?.filter_ok(|row| !is_title(&row.record)));
        Ok((if count > 1 { rows.read_ahead() } else { rows }, count))
    }

    /// Counts the rows that hold boards, unless one is bad. Shows `note` what the user should know of them.
    pub fn count(&self, note: impl FnMut(&str)) -> Result<usize, Failure> {
        let (mut notes, mut count, mut titles) = (Notes::new(self, note), 0, None);
        for row in self.rows()? {
            let Row { record, goal } = row?;
            notes.take(&record);
            if is_title(&record) {
                titles.get_or_insert((record.line, 0)).1 += 1;
                continue;
            }
            let shape = record.board.map_err(|error| self.refuse(error))?.shape();
            if record.goal.is_some() && self.goal.given().is_none() {
                let refuse = |fault| self.refuse(anyhow!("the goal of the board at line {}: {fault}", record.line));
                rpc::goal(&goal, Some(shape)).map_err(refuse)?;
            }
            count += 1;
        }
        if let Some((line, count)) = titles {
            (notes.show)(&format!("{} with no board passed over, from line {line}", output::count(count, "row")));
        }
        if count > 0 { Ok(count) } else { Err(self.refuse(TextError::no_board())) }
    }

    /// Refuses a column's name, which a flag gave, unless one of the first rows has it.
    pub fn require_column(&self, flag: &str, name: &str) -> Result<(), Failure> {
        let cells: Vec<_> = self.rows()?.take(100).map_ok(|row| row.record.field(name)).try_collect()?;
        match cells.into_iter().find_or_first(Result::is_ok) {
            Some(Err(error)) => Err(Failure::bad_input(anyhow!("{flag}: {error}"))),
            _ => Ok(()),
        }
    }

    pub fn refuse(&self, error: impl Into<anyhow::Error>) -> Failure {
        Failure::BadInput(self.source.explain(error))
    }
}

/// Whether a row of a table has a title or nothing where its board would be.
fn is_title(record: &Record) -> bool {
    record.container == Container::Table && record.board.as_ref().is_err_and(TextError::is_no_board)
}

/// Tells the user how the input was read, each kind of thing once.
pub struct Notes<F> {
    show: F,
    has_shown: bool,
    /// The goal that a flag gives, until it has been seen to overrule one in the input.
    flag: Option<String>,
}

impl<F: FnMut(&str)> Notes<F> {
    pub fn new(boards: &Boards, show: F) -> Self {
        Self { show, has_shown: false, flag: boards.goal.given().map(str::to_owned) }
    }

    pub fn take(&mut self, record: &Record) {
        if let Some(note) = record.note.as_ref().filter(|_| !self.has_shown) {
            self.has_shown = true;
            (self.show)(note);
        }
        let layout = Layout::named;
        let differs = |flag: &mut String| {
            record
                .goal
                .as_ref()
                .is_some_and(|own| own != flag && (layout(own).is_none() || layout(own) != layout(flag)))
        };
        if self.flag.take_if(differs).is_some() {
            (self.show)("the goal on the command line is used, and not the one in the input");
        }
    }
}
