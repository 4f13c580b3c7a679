//! Takes the answers: first those of the rows that the output lacks, and then those that replace earlier ones.

use std::{
    io::{self, Read, Seek, SeekFrom},
    mem,
    ops::Range,
    path::PathBuf,
    time::{Duration, Instant},
    vec,
};

use super::{
    answer::Answer,
    columns::{self, OutputColumns},
    earlier::{Earlier, Retry},
    error::Error,
    files::Files,
    manifest::{Manifest, Writes},
    sink::Sink,
    tally::Tally,
};
use crate::input::Record;

/// The most work that is lost when the process is killed, beside that on the rows in hand.
const FLUSH_EVERY: Duration = Duration::from_millis(100);

pub struct Writer {
    /// Dropped first, which flushes it.
    sink: Option<Sink>,
    files: Files,
    columns: OutputColumns,
    manifest: Manifest,
    time_limit: Option<Duration>,
    tally: Tally,
    /// The places of the rows that the output lacks.
    missing: Range<usize>,
    retries: vec::IntoIter<Retry>,
    /// How much of the output has been copied or replaced, once retries have begun.
    copied_bytes: Option<u64>,
    kept: usize,
    written: usize,
    changed_cells: usize,
    next_flush: Instant,
}

impl Writer {
    pub(super) fn start(
        mut files: Files,
        columns: OutputColumns,
        manifest: Manifest,
        time_limit: Option<Duration>,
        earlier: Earlier,
        tally: Tally,
        rows: usize,
    ) -> Result<Self, Error> {
        files.begin(&manifest, earlier.bytes)?;
        let mut sink = Sink::new(columns.format, files.working()).map_err(files.failure())?;
        let changed_cells = if earlier.bytes == 0 { sink.write_header(&columns).map_err(files.failure())? } else { 0 };
        let mut writer = Self {
            sink: Some(sink),
            files,
            columns,
            manifest,
            time_limit,
            tally,
            missing: earlier.rows..rows,
            kept: earlier.rows - earlier.retries.len(),
            retries: earlier.retries.into_iter(),
            copied_bytes: None,
            written: 0,
            changed_cells,
            next_flush: Instant::now(),
        };
        writer.finish_if_whole()?;
        Ok(writer)
    }

    /// The rows of earlier runs that stay as they are.
    pub fn kept(&self) -> usize {
        self.kept
    }

    pub fn written(&self) -> usize {
        self.written
    }

    pub fn left(&self) -> usize {
        self.missing.len() + self.retries.len()
    }

    /// The cells that this run has put an apostrophe before, to keep them from running as formulas.
    pub fn changed_cells(&self) -> usize {
        self.changed_cells
    }

    /// Of all rows, this run's and those that it kept.
    pub fn tally(&self) -> &Tally {
        &self.tally
    }

    /// The file that has the rows so far.
    pub fn working_path(&self) -> PathBuf {
        self.files.working_path()
    }

    /// Writes the next row. With the last, the output is finished and durable.
    pub fn write(&mut self, record: &Record, answer: Answer) -> Result<(), Error> {
        let place = match self.missing.next() {
            Some(place) => place,
            None => self.begin_retry()?,
        };
        let values = self.tally.columns.values(answer);
        let texts: Vec<_> = values.iter().map(columns::text).collect();
        self.tally.add(place, &texts);
        self.written += 1;
        let sink = self.sink.as_mut().expect("a row is left");
        self.changed_cells +=
            sink.write(&self.columns, record, &values, &texts).map_err(|it| self.files.failure()(it))?;
        let now = Instant::now();
        if now >= self.next_flush {
            self.next_flush = now + FLUSH_EVERY;
            self.flush()?;
        }
        self.finish_if_whole()
    }

    fn flush(&mut self) -> Result<(), Error> {
        self.sink.as_mut().map_or(Ok(()), Sink::flush).map_err(self.files.failure())
    }

    /// Copies the output as far as the next row to be replaced, and gives that row's place.
    fn begin_retry(&mut self) -> Result<usize, Error> {
        let Retry { row, bytes } = self.retries.next().ok_or(Error::InputChanged)?;
        if self.copied_bytes.is_none() {
            self.files.begin_partial(&self.manifest, Writes::Retries)?;
            self.sink = Some(Sink::new(self.columns.format, self.files.working()).map_err(self.files.failure())?);
        }
        let from = self.copied_bytes.replace(bytes.end).unwrap_or(0);
        self.copy(from..bytes.start).map(|()| row)
    }

    fn copy(&mut self, bytes: Range<u64>) -> Result<(), Error> {
        self.flush()?;
        let mut output = self.files.output();
        let copied = output.seek(SeekFrom::Start(bytes.start));
        let copied =
            copied.and_then(|_| io::copy(&mut output.take(bytes.end - bytes.start), &mut self.files.working()));
        copied.map(drop).map_err(self.files.failure())
    }

    /// Finishes the working file if it has every row: once before any retries, and once after them.
    fn finish_if_whole(&mut self) -> Result<(), Error> {
        if !self.missing.is_empty() || (self.copied_bytes.is_some() && self.retries.len() > 0) {
            return Ok(());
        }
        if let Some(from) = self.copied_bytes {
            self.copy(from..u64::MAX)?;
            self.manifest = Manifest::new(mem::take(&mut self.manifest.settings), self.time_limit);
        }
        self.flush()?;
        self.files.finish(&self.manifest)?;
        self.sink = None;
        Ok(())
    }

    /// Ends a run, which may have failed. Returns the file that is left unfinished, if there is one.
    pub fn close(&mut self) -> Option<PathBuf> {
        let path = self.sink.take().map(|_| self.working_path())?;
        let is_abandoned = self.written == 0 && self.files.abandon();
        (!is_abandoned).then_some(path)
    }
}
