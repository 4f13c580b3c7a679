//! `--output`: its flags, its progress and its closing summary.

use std::{
    fmt::Write,
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::anyhow;
use clap::{
    Args,
    builder::{PathBufValueParser, TypedValueParser},
};
use indicatif::{HumanCount, HumanDuration, ProgressBar};
use itertools::Itertools;
use serde_json::Value;
use tonic::Code;

use super::{
    Failure, Outcome, interrupt, output,
    rows::{Boards, Rows},
    wording,
};
use crate::{
    data_set::{self, Columns, Format, Opened, Request, RowError, Settings, Tally, Writer},
    input::Record,
    proof::Share,
};

/// How often the bar is moved.
const SHOW_EVERY: Duration = Duration::from_millis(100);

#[derive(Args)]
#[command(next_help_heading = "Data sets")]
pub struct DataSetFlags {
    /// Write each row of the input and its answer to a .csv, .tsv or .jsonl file. A bad row gets its error there
    #[arg(long, short, value_name = "PATH", conflicts_with = "json", value_parser = PathBufValueParser::new().try_map(with_format))]
    output: Option<(PathBuf, Format)>,
    /// Keep the rows that the output has, and go on after them. With more time, try again those that ran out of it
    #[arg(long, requires = "output")]
    resume: bool,
    /// Do only the Ith of N equal runs of rows, counted from 0
    #[arg(long, requires = "output", value_name = "I/N")]
    part: Option<Share>,
}

fn with_format(path: PathBuf) -> Result<(PathBuf, Format), &'static str> {
    Format::of(&path).map(|format| (path, format)).ok_or("its name must end in .csv, .tsv or .jsonl")
}

/// What a command's answers are, and what they depend on.
pub struct Answers {
    pub columns: Columns,
    pub settings: Settings,
    /// That of each row, unless a daemon may lower it.
    pub time_limit: Option<Duration>,
}

impl From<data_set::Error> for Failure {
    fn from(error: data_set::Error) -> Self {
        match error {
            data_set::Error::Input(error) => error.into(),
            data_set::Error::Refused { .. } => Self::bad_input(error),
            data_set::Error::Write { .. } | data_set::Error::InputChanged => Self::other(error),
        }
    }
}

impl DataSetFlags {
    /// The rows that are left to answer and their run, if there is to be an output.
    pub fn open(&self, boards: &Boards, answers: Answers) -> Result<Option<(Rows, Run)>, Failure> {
        let Some((path, format)) = self.output.clone() else { return Ok(None) };
        if boards.is_at(&path) {
            return Err(Failure::bad_input(anyhow!(
                "--output: {} is the input, which is never overwritten",
                path.display()
            )));
        }
        let Answers { columns, settings, time_limit } = answers;
        let request = Request {
            path: path.clone(),
            format,
            columns,
            settings,
            time_limit,
            resume: self.resume,
            part: self.part.unwrap_or(Share::WHOLE),
        };
        let Opened { rows, writer, notes } = data_set::open(&boards.input, request)?;
        notes.iter().for_each(|note| output::note(format_args!("slided: {note}")));

        let template = "{bar:30} {human_pos}/{human_len} rows, {rate} a second, {eta} left";
        let progress = output::progress_bar((writer.kept() + writer.left()) as u64, template);
        progress.set_position(writer.kept() as u64);
        progress.reset_eta();
        interrupt::set_last_words(unfinished(writer.working_path()));
        let now = Instant::now();
        let run = Run { path, writer, progress, next_show: now, next_status: now + output::FIRST_STATUS };
        Ok(Some((Rows::new(rows).read_ahead(), run)))
    }
}

pub struct Run {
    path: PathBuf,
    writer: Writer,
    progress: ProgressBar,
    next_show: Instant,
    next_status: Instant,
}

impl Run {
    /// The number of rows that this run has to answer.
    pub fn rows(&self) -> usize {
        self.writer.written() + self.writer.left()
    }

    /// Writes a row with its answer or its error. A failure that is not the row's own ends the run.
    pub fn write(&mut self, record: &Record, answer: Result<Vec<Value>, Failure>) -> Result<(), Failure> {
        const OWN: [Code; 3] = [Code::InvalidArgument, Code::FailedPrecondition, Code::DeadlineExceeded];
        let answer = match answer {
            Ok(values) => Ok(values),
            Err(Failure::Call(error)) if !error.reason.is_empty() && OWN.contains(&error.code.into()) => {
                Err(RowError {
                    reason: error.reason,
                    message: error.message,
                    lower_bound: error.lower_bound,
                    best_length: error.best_length,
                })
            }
            Err(failure) => return Err(failure),
        };
        self.writer.write(record, answer)?;
        let now = Instant::now();
        if now >= self.next_show {
            self.next_show = now + SHOW_EVERY;
            self.show_progress(now);
        }
        Ok(())
    }

    fn show_progress(&mut self, now: Instant) {
        let done = self.writer.kept() + self.writer.written();
        self.progress.set_position(done as u64);
        if now >= self.next_status && self.progress.is_hidden() {
            self.next_status = now + output::STATUS_EVERY;
            let [done, total] = [done, done + self.writer.left()].map(|rows| HumanCount(rows as u64));
            let left = HumanDuration(Duration::from_secs_f64(self.writer.left() as f64 / self.rate()));
            let rate = wording::rate(self.rate());
            output::note(format_args!("slided: {done} of {total} rows, {rate} a second, {left} left"));
        }
    }

    fn rate(&self) -> f64 {
        self.writer.written() as f64 / self.progress.elapsed().as_secs_f64()
    }

    /// Sums the output up.
    pub fn finish(self) -> Result<Outcome, Failure> {
        if self.writer.left() > 0 {
            return Err(data_set::Error::InputChanged.into());
        }
        let written = wording::count(self.writer.written() as i64, "row");
        let earlier = match self.writer.kept() {
            0 => String::new(),
            kept => format!(", after the {} that it had", HumanCount(kept as u64)),
        };
        let changed = match self.writer.changed_cells() {
            0 => String::new(),
            cells => format!(" A ' keeps {} from running as a formula.", wording::count(cells as i64, "cell")),
        };
        let time = self.progress.elapsed();
        let rate = wording::rate(self.rate());
        self.progress.finish_and_clear();
        let path = self.path.display();
        output::note(format_args!("Wrote {written} to {path}{earlier}, in {time:.1?}: {rate} a second.{changed}"));
        output::note(summary(self.writer.tally()));
        Ok(outcome(self.writer.tally()))
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        if let Some(path) = self.writer.close() {
            self.progress.suspend(|| output::note(unfinished(path)));
        }
    }
}

fn unfinished(path: PathBuf) -> String {
    format!("slided: {} is unfinished; the same command with --resume goes on from there", path.display())
}

fn outcome(tally: &Tally) -> Outcome {
    let of_reason = |reason: &String| match &**reason {
        "UNSOLVABLE" => Outcome::No,
        "INVALID_ARGUMENT" => Outcome::BadInput,
        _ => Outcome::Failed,
    };
    tally.failures.keys().map(of_reason).fold(Outcome::yes_if(!tally.has_no), Outcome::max)
}

fn summary(tally: &Tally) -> String {
    let rows = |count: usize| wording::count(count as i64, "row");
    let counts = tally.counts.iter().zip(tally.columns.counted);
    let counts = counts.map(|(&count, counted)| format!("{} {}", HumanCount(count), counted.called));
    let failed: usize = tally.failures.values().map(|failures| failures.count).sum();
    let failed = (failed > 0).then(|| format!("{} with an error", HumanCount(failed as u64)));
    let mut text = format!("Of {}: {}.", rows(tally.rows), counts.chain(failed).format(", "));
    if let Some(name) = tally.columns.mean.filter(|_| tally.summed > 0) {
        let mean = tally.sum as f64 / tally.summed as f64;
        let _ = write!(text, " The mean {name} is {mean:.2}, over {}.", rows(tally.summed));
    }
    for (reason, failures) in &tally.failures {
        let count = rows(failures.count);
        let first = failures.first_row;
        let _ = write!(text, "\n{reason} in {count}, first in row {first}: {}", failures.first_message);
    }
    text
}
