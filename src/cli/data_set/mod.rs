//! `--output`: every row of the input, with its own columns and then those of its answer.
//!
//! Rows are written in order and flushed as they come, so whatever ends a run leaves the first part of the
//! whole. `--resume` holds that part against the input, cuts off any half row, and goes on. While the
//! output is unfinished, a file beside it keeps the flags that its answers depend on.

mod format;
mod survey;
mod tally;

use std::{
    fs::{self, File},
    io::{Seek, SeekFrom},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, anyhow};
use clap::{
    Args,
    builder::{PathBufValueParser, TypedValueParser},
};
use indicatif::{HumanCount, HumanDuration, ProgressBar};
use itertools::Itertools;
use serde_json::{Map, Value, json};
use tonic::Code;

pub use self::tally::Columns;
use self::{
    format::{Format, OutputColumns, Sink},
    survey::Survey,
    tally::Tally,
};
use super::{
    Failure, Outcome,
    flags::Share,
    output,
    rows::{Boards, Rows},
    wording,
};
use crate::puzzle::text::Record;

/// The most work that is lost when the process is killed, beside that on the rows in hand.
const FLUSH_EVERY: Duration = Duration::from_millis(100);

#[derive(Args)]
#[command(next_help_heading = "Data sets")]
pub struct DataSet {
    /// Write each row of the input and its answer to a .csv, .tsv or .jsonl file. A bad row gets its error there
    #[arg(long, short, value_name = "PATH", conflicts_with = "json", value_parser = PathBufValueParser::new().try_map(with_format))]
    output: Option<(PathBuf, Format)>,
    /// Keep the rows that the output has, and go on after them
    #[arg(long, requires = "output")]
    resume: bool,
    /// Do only the Ith of N equal runs of rows, counted from 0
    #[arg(long, requires = "output", value_name = "I/N")]
    part: Option<Share>,
}

fn with_format(path: PathBuf) -> Result<(PathBuf, Format), &'static str> {
    Format::of(&path).map(|format| (path, format)).ok_or("its name must end in .csv, .tsv or .jsonl")
}

impl DataSet {
    /// The rows that are left to answer and their writer, if there is to be an output.
    pub fn open(
        &self,
        boards: &Boards,
        columns: Columns,
        mut settings: Value,
    ) -> Result<Option<(Rows, Writer)>, Failure> {
        let Some((path, format)) = &self.output else { return Ok(None) };
        let refuse = |cause: &str| Failure::bad_input(anyhow!("--output: {} {cause}", path.display()));
        if boards.source.is_at(path) {
            return Err(refuse("is the input, which is never overwritten"));
        }
        let (survey, Share { index, count }) = (Survey::of(boards)?, self.part.unwrap_or(Share::WHOLE));
        let [first, end] =
            [index, index + 1].map(|index| (survey.rows as u128 * u128::from(index) / u128::from(count)) as usize);
        let mut rows = Rows::new(boards.rows()?.take(end).skip(first)).read_ahead();

        let cannot_write = |error| write_failure(path, error);
        let mut file =
            File::options().read(true).write(true).create(true).truncate(false).open(path).map_err(cannot_write)?;
        if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(refuse("is being written by another run"));
        }
        let mark = path.with_added_extension("unfinished");
        settings["goal"] = format!("{:?}", boards.goal).into();
        settings["way of reading"] = format!("{:?}", boards.options).into();
        settings["part"] = json!([index, count]);
        let earlier = fs::read(&mark).ok().filter(|_| file.metadata().is_ok_and(|file| file.len() > 0));
        let earlier = earlier.map(|text| serde_json::from_slice::<Value>(&text).unwrap_or_default());
        if let Some(earlier) = &earlier {
            let names = [earlier, &settings].into_iter().filter_map(Value::as_object).flat_map(Map::keys);
            let changed = names.unique().filter(|&name| earlier[name] != settings[name]).join(" and ");
            if !self.resume {
                return Err(refuse("is unfinished; go on with --resume, or remove it"));
            } else if !changed.is_empty() {
                return Err(refuse(&format!(
                    "was begun with other flags, for its {changed}; give those, or remove it"
                )));
            }
        }

        let (layout, mut tally) = (OutputColumns::new(*format, survey, columns.names), Tally::new(columns));
        let kept = match self.resume {
            true => layout.read_back(&file, &mut rows, &mut tally).map_err(|failure| match failure {
                Failure::BadInput(error) => {
                    Failure::BadInput(error.context(format!("cannot resume {}", path.display())))
                }
                failure => failure,
            })?,
            false => 0,
        };
        file.set_len(kept).and_then(|()| file.seek(SeekFrom::Start(kept))).map_err(cannot_write)?;
        if earlier.is_none() {
            fs::write(&mark, settings.to_string()).map_err(|error| write_failure(&mark, error))?;
            if tally.rows > 0 {
                let name = path.display();
                output::note(format_args!("slided: the rows of {name} are kept, whichever flags they were made with"));
            }
        }
        let sink = Sink::new(layout, file, kept == 0).map_err(cannot_write)?;

        let progress = output::progress_bar(
            (end - first) as u64,
            "{bar:30} {human_pos}/{human_len} rows, {rate} a second, {eta} left",
        );
        progress.set_position(tally.rows as u64);
        progress.reset_eta();
        output::say_on_interrupt(unfinished(path));
        let (now, resumed) = (Instant::now(), tally.rows);
        let (next_flush, next_status) = (now, now + output::FIRST_STATUS);
        let (path, mark, total) = (path.clone(), Some(mark), end - first);
        Ok(Some((rows, Writer { path, mark, sink, tally, total, resumed, progress, next_flush, next_status })))
    }
}

pub struct Writer {
    path: PathBuf,
    /// The file of flags, until the output is finished.
    mark: Option<PathBuf>,
    sink: Sink,
    tally: Tally,
    total: usize,
    /// The rows that an earlier run wrote.
    resumed: usize,
    progress: ProgressBar,
    next_flush: Instant,
    next_status: Instant,
}

impl Writer {
    /// The number of rows that this run has to answer.
    pub fn rows(&self) -> usize {
        self.total - self.resumed
    }

    /// Writes a row with its answer or its error. A failure that is not the row's own ends the run.
    pub fn write(&mut self, record: &Record, answer: Result<Vec<Value>, Failure>) -> Result<(), Failure> {
        const OWN: [Code; 4] =
            [Code::InvalidArgument, Code::FailedPrecondition, Code::DeadlineExceeded, Code::Internal];
        let (mut cells, error) = match answer {
            Ok(cells) => (cells, [Value::Null, Value::Null]),
            Err(Failure::Call(error)) if !error.reason.is_empty() && OWN.contains(&error.code.into()) => {
                (vec![Value::Null; self.tally.columns.names.len()], [error.reason.into(), error.message.into()])
            }
            Err(failure) => return Err(failure),
        };
        cells.extend(error);
        let texts: Vec<_> = cells.iter().map(format::text).collect();
        self.tally.add(&texts);
        self.sink.write(record, &cells, &texts).map_err(|error| write_failure(&self.path, error))?;
        let now = Instant::now();
        if now >= self.next_flush {
            self.next_flush = now + FLUSH_EVERY;
            self.sink.flush().map_err(|error| write_failure(&self.path, error))?;
            self.progress.set_position(self.tally.rows as u64);
        }
        if now >= self.next_status && self.progress.is_hidden() {
            self.next_status = now + output::STATUS_EVERY;
            let [done, total] = [self.tally.rows, self.total].map(|rows| HumanCount(rows as u64));
            let left =
                HumanDuration(Duration::from_secs_f64(self.total.saturating_sub(self.tally.rows) as f64 / self.rate()));
            output::note(format_args!(
                "slided: {done} of {total} rows, {} a second, {left} left",
                wording::rate(self.rate())
            ));
        }
        Ok(())
    }

    fn rate(&self) -> f64 {
        (self.tally.rows - self.resumed) as f64 / self.progress.elapsed().as_secs_f64()
    }

    /// Makes the output durable, and sums it up.
    pub fn finish(mut self) -> Result<Outcome, Failure> {
        if self.tally.rows != self.total {
            return Err(Failure::other(anyhow!("the input changed while it was read")));
        }
        self.sink.sync().map_err(|error| write_failure(&self.path, error))?;
        if let Some(mark) = self.mark.take() {
            fs::remove_file(&mark)
                .with_context(|| format!("cannot remove {}", mark.display()))
                .map_err(Failure::Other)?;
        }
        let (written, time) = (wording::count(self.rows() as i64, "row"), self.progress.elapsed());
        let earlier = if self.resumed > 0 {
            format!(", after the {} that it had", HumanCount(self.resumed as u64))
        } else {
            String::new()
        };
        let rate = wording::rate(self.rate());
        self.progress.finish_and_clear();
        output::note(format_args!(
            "Wrote {written} to {}{earlier}, in {time:.1?}: {rate} a second.\n{}",
            self.path.display(),
            self.tally
        ));
        Ok(self.tally.outcome)
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        if self.mark.is_some() {
            self.progress.suspend(|| output::note(unfinished(&self.path)));
        }
    }
}

fn unfinished(path: &Path) -> String {
    format!("slided: {} is unfinished; the same command with --resume goes on from there", path.display())
}

fn write_failure(path: &Path, error: std::io::Error) -> Failure {
    Failure::other(anyhow!(error).context(format!("cannot write {}", path.display())))
}
