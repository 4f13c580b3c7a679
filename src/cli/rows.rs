//! The rows of the input, each a board with its goal.
//!
//! The input is never held in memory. It is read once to count and check its rows, and again to answer them.

use std::{fmt::Display, sync::mpsc, thread};

use anyhow::anyhow;
use itertools::Itertools;
use tonic::Code;

use super::{Failure, goal::GoalFlags, output, source::Source, wording};
use crate::{
    puzzle::text::{self, Container, Options, Record, TextError},
    rpc::{self, proto},
};

/// Rows go between threads in chunks of about this weight, and so many chunks may wait.
const CHUNK_WEIGHT: usize = 1 << 16;
const CHUNKS_AHEAD: usize = 16;

pub struct Row {
    pub record: Record,
    goal: Result<proto::Goal, String>,
}

impl Row {
    /// The `board` and the `goal` of a request, or the refusal that this row gets.
    pub fn puzzle(&self) -> Result<(Option<proto::Board>, Option<proto::Goal>), Failure> {
        let board = self.record.board.as_ref().map_err(refusal)?;
        let goal = self.goal.as_ref().map_err(|cause| refusal(self.goal_fault(cause)))?;
        Ok((Some(board.into()), Some(goal.clone())))
    }

    /// Whether this is a row of a table that has a title, or nothing, where its board would be.
    pub fn is_title(&self) -> bool {
        self.record.container == Container::Table && self.record.board.as_ref().is_err_and(TextError::is_no_board)
    }

    fn goal_fault(&self, cause: impl Display) -> anyhow::Error {
        anyhow!("the goal of the board at line {}: {cause}", self.record.line)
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
    Failure::Call(proto::Error { code, reason, message: cause.to_string(), ..Default::default() })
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
    pub fn chunk(&mut self, count: usize, weight: usize) -> Vec<Result<Row, Failure>> {
        let mut total = 0;
        let is_light = |row: &Result<Row, Failure>| {
            total += row.as_ref().map_or(weight, Row::weight);
            total < weight
        };
        self.take(count).take_while_inclusive(is_light).collect()
    }

    /// The same rows, read by another thread while these are answered.
    pub fn read_ahead(mut self) -> Self {
        let (sender, chunks) = mpsc::sync_channel(CHUNKS_AHEAD);
        thread::spawn(move || {
            let chunks = std::iter::repeat_with(|| self.chunk(usize::MAX, CHUNK_WEIGHT));
            chunks.take_while(|chunk| !chunk.is_empty()).try_for_each(|chunk| sender.send(chunk).ok())
        });
        Self::new(chunks.into_iter().flatten())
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
    pub goal: GoalFlags,
}

impl Boards {
    pub fn new(source: Source, options: Options, goal: GoalFlags) -> Self {
        // If the goal repeats numbers, its boards may too.
        let repeating = text::read_goal(goal.text(), options.size).ok().filter(|goal| goal.board().labels().is_some());
        let size = options.size.or(repeating.as_ref().map(|goal| goal.shape()));
        Self { source, options: Options { size, repeats: repeating.is_some(), ..options }, goal }
    }

    /// Every row from the first, the bad ones too.
    pub fn rows(&self) -> Result<Rows, Failure> {
        let (source, goal) = (self.source.clone(), self.goal.clone());
        let records = text::records(source.text().map_err(Failure::BadInput)?, &self.options);
        Ok(Rows::new(records.map_err(|error| self.refuse(error))?.map(move |record| {
            let record = record.map_err(|error| Failure::BadInput(source.explain(error)))?;
            Ok(Row { goal: goal.message_for(&record), record })
        })))
    }

    /// The rows that hold boards, and their number. If any is bad, there are none.
    pub fn checked(&self) -> Result<(Rows, usize), Failure> {
        let count = self.count(|note| output::note(format_args!("slided: {note}")))?;
        let rows = Rows::new(self.rows()?.filter_ok(|row| !row.is_title()));
        Ok((if count > 1 { rows.read_ahead() } else { rows }, count))
    }

    /// Counts the rows that hold boards, unless one is bad. Shows `note` what the user should know of them.
    pub fn count(&self, note: impl FnMut(&str)) -> Result<usize, Failure> {
        let (mut notes, mut count, mut titles) = (Notes::new(self, note), 0, None);
        for row in self.rows()? {
            let row = row?;
            let Row { record, goal } = &row;
            notes.take(record);
            if row.is_title() {
                titles.get_or_insert((record.line, 0)).1 += 1;
                continue;
            }
            let shape = record.board.as_ref().map_err(|error| self.refuse(error.clone()))?.shape();
            let goal = goal.as_ref().map_err(|cause| self.refuse(row.goal_fault(cause)))?;
            if record.goal.is_some() && self.goal.given().is_none() {
                rpc::goal(&Some(goal.clone()), Some(shape)).map_err(|fault| self.refuse(row.goal_fault(fault)))?;
            }
            count += 1;
        }
        if let Some((line, count)) = titles {
            (notes.show)(&format!("{} with no board passed over, from line {line}", wording::count(count, "row")));
        }
        if count > 0 { Ok(count) } else { Err(self.refuse(TextError::no_board())) }
    }

    /// Refuses a column's name, which a flag gave, unless one of the first rows has it, or has no need of it.
    pub fn require_column(&self, flag: &str, name: &str, is_served: fn(&Record) -> bool) -> Result<(), Failure> {
        let cell = |row: Row| if is_served(&row.record) { Ok(()) } else { row.record.field(name).map(drop) };
        let cells: Vec<_> = self.rows()?.take(100).map_ok(cell).try_collect()?;
        match cells.into_iter().find_or_first(Result::is_ok) {
            Some(Err(error)) => Err(Failure::bad_input(anyhow!("{flag}: {error}"))),
            _ => Ok(()),
        }
    }

    pub fn refuse(&self, error: impl Into<anyhow::Error>) -> Failure {
        Failure::BadInput(self.source.explain(error))
    }
}

/// Tells the user how the input was read, each kind of thing once.
pub struct Notes<'a, F> {
    goal: &'a GoalFlags,
    show: F,
    is_shown: [bool; 4],
}

impl<'a, F: FnMut(&str)> Notes<'a, F> {
    pub fn new(boards: &'a Boards, show: F) -> Self {
        Self { goal: &boards.goal, show, is_shown: [false; 4] }
    }

    pub fn take(&mut self, record: &Record) {
        let names_metric = || record.named("metric").is_some_and(|name| name.to_lowercase().contains("multi"));
        let notes: [&dyn Fn() -> Option<String>; 4] = [
            &|| record.note.clone(),
            &|| {
                self.goal
                    .overrule(record)
                    .then(|| "the goal on the command line is used, and not the one in the input".into())
            },
            &|| self.goal.passed_over(record).map(|cause| format!("line {}: {cause}, and is passed over", record.line)),
            &|| {
                names_metric().then(|| "the metric in the input is not read; --metric gives that of every board".into())
            },
        ];
        for (note, is_shown) in notes.iter().zip(&mut self.is_shown).filter(|(_, is_shown)| !**is_shown) {
            *is_shown = note().inspect(|note| (self.show)(note)).is_some();
        }
    }
}
