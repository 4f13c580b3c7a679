//! The rows of a table, each with its line.

use std::io::{self, Read};

use csv::StringRecord;

use crate::{
    input::{
        MAX_RECORD_BYTES,
        error::{Cause, Error},
    },
    puzzle::text::line,
};

/// The most cells of a row whose quotes are checked. Each check reads the whole row.
const MAX_CHECKED_CELLS: usize = 64;

pub struct CsvRow {
    pub line: usize,
    pub cells: StringRecord,
    /// Whether the whole line is a comment.
    pub is_comment: bool,
    /// Whether a cell runs over several lines, and its quotes are not a pair.
    pub has_stray_quote: bool,
}

/// Keeps what has been read since the last row ended. The CSV reader gives neither a row's text nor its true line.
struct Recorder<R> {
    source: R,
    bytes: Vec<u8>,
    /// How many of those belong to earlier rows, and how many bytes of the file do.
    used: usize,
    position: u64,
}

impl<R: Read> Read for Recorder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.drain(..std::mem::take(&mut self.used));
        if self.bytes.len() > MAX_RECORD_BYTES {
            return Err(io::Error::other(Cause::TooLong));
        }
        let count = self.source.read(buffer)?;
        self.bytes.extend(&buffer[..count]);
        Ok(count)
    }
}

impl<R> Recorder<R> {
    /// The text since the last call, up to a position in the file.
    fn take_until(&mut self, position: u64) -> &[u8] {
        let start = self.used;
        self.used += (position - self.position) as usize;
        self.position = position;
        &self.bytes[start..self.used]
    }
}

/// The rows, but for empty ones, rules and the fences of Markdown.
pub struct CsvRows<R> {
    reader: csv::Reader<Recorder<R>>,
    delimiter: u8,
    cells: StringRecord,
    line: usize,
    /// The last byte that was counted for that.
    last_byte: u8,
}

impl<R: Read> CsvRows<R> {
    pub fn new(source: R, delimiter: u8, has_quotes: bool) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(delimiter).quoting(has_quotes).has_headers(false).flexible(true);
        let reader = builder.from_reader(Recorder { source, bytes: Vec::new(), used: 0, position: 0 });
        Self { reader, delimiter, cells: StringRecord::new(), line: 1, last_byte: 0 }
    }

    fn read(&mut self) -> Result<Option<CsvRow>, Error> {
        let failed = |error: csv::Error| Error {
            line: Some(self.line),
            ..match error.into_kind() {
                csv::ErrorKind::Io(error) => error.into(),
                _ => unreachable!("the text is UTF-8, and rows may have any length"),
            }
        };
        if !self.reader.read_record(&mut self.cells).map_err(failed)? {
            return Ok(None);
        }
        let end = self.reader.position().byte();
        let text = self.reader.get_mut().take_until(end);
        let mut first_line = None;
        for &byte in text {
            match byte {
                b'\n' if self.last_byte == b'\r' => {}
                b'\n' | b'\r' => self.line += 1,
                _ => _ = first_line.get_or_insert(self.line),
            }
            self.last_byte = byte;
        }
        let line = first_line.unwrap_or(self.line);
        // The reader takes any quote for the end of a quoted cell, and goes on with what follows it.
        let is_whole =
            |cell: &str| String::from_utf8_lossy(text).contains(&format!("\"{}\"", cell.replace('"', "\"\"")));
        let has_stray_quote = self.cells.as_slice().contains(['\n', '\r'])
            && !self.cells.iter().filter(|cell| cell.contains(['\n', '\r'])).take(MAX_CHECKED_CELLS).all(is_whole);
        let mut cells = StringRecord::with_capacity(self.cells.as_slice().len(), self.cells.len());
        // Runs of spaces count as one.
        cells.extend(self.cells.iter().filter(|cell| self.delimiter != b' ' || !cell.is_empty()));
        let is_one_text = cells.iter().skip(1).all(str::is_empty) || self.delimiter == b' ';
        let is_comment = is_one_text && line::uncommented(cells.as_slice().trim_start(), false).is_empty();
        Ok(Some(CsvRow { line, cells, is_comment, has_stray_quote }))
    }
}

impl<R: Read> Iterator for CsvRows<R> {
    type Item = Result<CsvRow, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let has_text = |row: &CsvRow| {
            let text = row.cells.as_slice().trim_matches(|c: char| c.is_whitespace() || c.is_control());
            let is_fence = text.strip_prefix("```").is_some_and(|language| language.chars().all(char::is_alphabetic));
            !text.is_empty() && !line::is_rule(text) && !is_fence
        };
        std::iter::from_fn(|| self.read().transpose()).find(|row| row.as_ref().map_or(true, has_text))
    }
}

/// The cells of a row, up to its last that is not empty.
pub fn filled(row: &StringRecord) -> usize {
    row.len() - row.iter().rev().take_while(|cell| cell.trim().is_empty()).count()
}
