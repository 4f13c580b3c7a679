//! The rows of the input as parts of requests, read ahead of their answers.

use std::{fmt::Display, path::Path, sync::mpsc, thread};

use anyhow::anyhow;
use itertools::Itertools;
use same_file::Handle;
use tonic::Code;

use super::{Failure, goal, output};
use crate::{
    input::{self, Census, FileError, Record},
    puzzle::Metric,
    rpc::proto,
};

/// Rows go between threads in chunks of about this [weight](Row::weight), and so many chunks may wait.
const CHUNK_WEIGHT: usize = 1 << 16;
const CHUNKS_AHEAD: usize = 16;
/// The weight of a row with no text.
const ROW_WEIGHT: usize = 100;
/// The rows that are searched for a column that a flag names. In JSON, some may lack it.
const ROWS_WITH_COLUMN: usize = 100;

pub struct Row(input::Row);

impl Row {
    pub fn record(&self) -> &Record {
        &self.0.record
    }

    /// The `board` and the `goal` of a request, or the refusal that this row gets.
    pub fn puzzle(&self) -> Result<(Option<proto::Board>, Option<proto::Goal>), Failure> {
        let (board, goal) = self.0.puzzle().map_err(refusal)?;
        Ok((Some(board.into()), Some(goal::message(goal))))
    }

    pub fn metric(&self) -> Metric {
        self.0.metric
    }

    /// The text in a column, or under a key.
    pub fn cell(&self, name: &str) -> Result<String, Failure> {
        self.record().field(name).map_err(refusal)
    }

    /// A measure of its memory: roughly a quarter of the bytes that it takes.
    fn weight(&self) -> usize {
        ROW_WEIGHT + self.record().values.as_slice().len()
    }
}

fn refusal(cause: impl Display) -> Failure {
    Failure::Call(proto::Error {
        code: Code::InvalidArgument.into(),
        reason: "INVALID_ARGUMENT".to_owned(),
        message: cause.to_string(),
        ..Default::default()
    })
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        match error.os_error() {
            Some(cause) => Self::BadInput(anyhow::Error::new(cause).context("cannot read the input")),
            None => Self::bad_input(error),
        }
    }
}

/// An error here concerns the whole input.
pub struct Rows(Box<dyn Iterator<Item = Result<Row, Failure>> + Send>);

impl Rows {
    pub fn new(rows: impl Iterator<Item = Result<input::Row, FileError>> + Send + 'static) -> Self {
        Self(Box::new(rows.map(|row| Ok(Row(row?)))))
    }

    pub fn first(mut self) -> Result<Row, Failure> {
        self.next().unwrap_or_else(|| Err(Failure::other(anyhow!("the input changed while it was read"))))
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
        Self(Box::new(chunks.into_iter().flatten()))
    }
}

impl Iterator for Rows {
    type Item = Result<Row, Failure>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next()
    }
}

/// The input of a command.
pub struct Boards {
    pub input: input::Input,
    /// The file that it is read from, under any name.
    pub file: Option<Handle>,
}

impl Boards {
    /// The rows that hold boards, and what is known of them. If any is bad, there are none.
    pub fn checked(&self) -> Result<(Rows, Census), Failure> {
        let mut census = self.input.check()?;
        census.notes().for_each(|note| output::note(format_args!("slided: {note}")));
        let rows = Rows::new(self.input.checked_rows(&mut census)?);
        Ok((if census.boards() > 1 { rows.read_ahead() } else { rows }, census))
    }

    /// Refuses a column's name, which a flag gave, unless one of the first rows has it.
    pub fn require_column(&self, flag: &str, name: &str) -> Result<(), Failure> {
        let rows = self.input.rows()?.take(ROWS_WITH_COLUMN);
        let cells: Vec<_> = rows.map_ok(|row| row.record.field(name)).try_collect()?;
        match cells.into_iter().find_or_first(Result::is_ok) {
            Some(Err(error)) => Err(Failure::bad_input(anyhow!("{flag}: {error}"))),
            _ => Ok(()),
        }
    }

    pub fn is_at(&self, path: &Path) -> bool {
        path.is_file() && self.file.is_some() && self.file == Handle::from_path(path).ok()
    }
}
