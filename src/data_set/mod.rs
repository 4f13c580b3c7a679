//! A data set: every row of a file, with its own columns and then those of its answer.
//!
//! Rows are written in order and flushed as they come, so whatever ends a run leaves the first part of the whole.
//! Going on holds that part against the input, cuts off any half row, answers the rest, and last answers again the
//! rows that failed for want of time. [`files`] sees to it that no finished output is lost on the way, and the
//! [`manifest`] that rows made with different settings are never mixed.

mod answer;
mod columns;
mod earlier;
mod error;
mod files;
mod manifest;
mod manifest_1;
mod settings;
mod sink;
mod survey;
mod tally;
mod writer;

use std::{path::PathBuf, time::Duration};

use itertools::Itertools;

pub use self::{
    answer::{Columns, Counted, RowError},
    columns::Format,
    error::Error,
    settings::Settings,
    tally::Tally,
    writer::Writer,
};
use self::{columns::OutputColumns, earlier::Earlier, files::Files, manifest::Manifest, survey::Survey};
use crate::{
    input::{FileError, Input, Row},
    proof::Share,
};

/// What is to be written.
pub struct Request {
    pub path: PathBuf,
    pub format: Format,
    pub columns: Columns,
    /// Whatever the answers depend on, beside the way that the input is read.
    pub settings: Settings,
    /// That of each row, unless it is not known.
    pub time_limit: Option<Duration>,
    /// Whether the rows that the output has are kept.
    pub resume: bool,
    /// Which of how many equal ranges of rows is wanted, counted from 0.
    pub part: Share,
}

/// A data set that is ready to be written.
pub struct Opened {
    /// The rows to answer. Each goes to the writer with its answer, in this order.
    pub rows: Box<dyn Iterator<Item = Result<Row, FileError>> + Send>,
    pub writer: Writer,
    /// What the user should know of how the input was read.
    pub notes: Vec<String>,
}

pub fn open(input: &Input, request: Request) -> Result<Opened, Error> {
    let (survey, census) = Survey::of(input)?;
    let notes = census.notes().chain(survey.note.clone()).collect();
    let Share { index, count } = request.part;
    let [first, end] =
        [index, index + 1].map(|index| (census.rows() as u128 * u128::from(index) / u128::from(count)) as usize);
    let all_rows = || Ok::<_, Error>(input.rows()?.take(end).skip(first));

    let settings = request.settings.with_reading(input.options(), census.metric(), request.part);
    let columns = OutputColumns::new(request.format, survey, request.columns.names);
    let mut files = Files::lock(&request.path)?;
    let begun = files.earlier_manifest(&settings, request.resume)?;
    let mut tally = Tally::new(request.columns);
    let mut rest = all_rows()?;
    let mut manifest = Manifest::new(settings, request.time_limit);
    let mut earlier = Earlier::default();
    if let Some(begun) = begun {
        files.take_up_retries(&columns)?;
        let has_more_time = begun.gave_less_time_than(request.time_limit);
        earlier = Earlier::read(&files, &columns, &mut rest, has_more_time, &mut tally)?;
        if earlier.has_time_outs && has_more_time {
            // Until they are answered again, some rows have had only the old limit.
            manifest = begun;
        }
    }

    let places = earlier.retries.iter().map(|retry| retry.row).collect_vec();
    let retried = if places.is_empty() { None } else { Some(rows_at(places, all_rows()?)) };
    let writer = Writer::start(files, columns, manifest, request.time_limit, earlier, tally, end - first)?;
    Ok(Opened { rows: Box::new(rest.chain(retried.into_iter().flatten())), writer, notes })
}

/// The rows at some places, which are in order, and any error before the last of them.
fn rows_at<R: Iterator<Item = Result<Row, FileError>>>(places: Vec<usize>, rows: R) -> impl Iterator<Item = R::Item> {
    let rows = rows.take(places.last().map_or(0, |last| last + 1)).enumerate();
    rows.filter(move |(at, row)| row.is_err() || places.binary_search(at).is_ok()).map(|(_, row)| row)
}
