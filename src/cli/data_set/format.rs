//! Rows as CSV, TSV or JSON Lines: writing them, and reading back those that an earlier run wrote.

use std::{
    borrow::Cow,
    collections::HashMap,
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
    path::Path,
};

use anyhow::anyhow;
use itertools::Itertools;
use serde_json::{Map, Value};

use super::{
    survey::Survey,
    tally::{ERROR_NAMES, Tally},
};
use crate::{
    cli::{Failure, rows::Rows},
    puzzle::text::{Container, Record},
};

const BUFFER_BYTES: usize = 1 << 16;

#[derive(Clone, Copy)]
pub enum Format {
    Delimited(u8),
    JsonLines,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        match &*path.extension()?.to_str()?.to_ascii_lowercase() {
            "csv" => Some(Self::Delimited(b',')),
            "tsv" => Some(Self::Delimited(b'\t')),
            "jsonl" | "ndjson" => Some(Self::JsonLines),
            _ => None,
        }
    }
}

/// The columns of an output.
pub struct OutputColumns {
    format: Format,
    input: Survey,
    /// The place of each of the input's names.
    places: HashMap<String, usize>,
    answer: Vec<String>,
}

impl OutputColumns {
    pub fn new(format: Format, input: Survey, answer: &[&str]) -> Self {
        // The input's own `length` or `moves` is often what the answer's is to be compared with.
        let is_taken = |name: &String| input.names.iter().any(|other| other.trim().eq_ignore_ascii_case(name));
        let unique = |name: &&str| {
            let mut names = std::iter::successors(Some(name.to_string()), |name| Some(format!("slided_{name}")));
            names.find(|name| !is_taken(name)).expect("the input has only so many names")
        };
        let answer = answer.iter().chain(&ERROR_NAMES).map(unique).collect();
        Self { format, places: input.names.iter().cloned().zip(0..).collect(), input, answer }
    }

    fn header(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.input.names.iter().chain(&self.answer).map(|name| escape_formula(name.into()))
    }

    /// A record's own cells, one for each column.
    fn cells<'a>(&self, record: &'a Record) -> Vec<Cow<'a, str>> {
        let mut cells = vec![Cow::Borrowed(""); self.input.names.len()];
        for (at, name) in record.names.iter().enumerate() {
            let place = if record.container == Container::Table { Some(&at) } else { self.places.get(name) };
            if let Some(cell) = place.and_then(|&place| cells.get_mut(place)) {
                *cell = escape_formula(record.text(at));
            }
        }
        cells
    }

    /// A record's own keys and values, as the beginning of an object.
    fn write_keys(&self, record: &Record, out: &mut impl Write) -> io::Result<()> {
        out.write_all(b"{")?;
        for (at, name) in record.names.iter().enumerate().filter(|(_, name)| self.places.contains_key(*name)) {
            serde_json::to_writer(&mut *out, name)?;
            out.write_all(b":")?;
            match record.container {
                // No string of JSON has a line break in it.
                Container::Json => record.values[at]
                    .split(['\n', '\r'])
                    .try_for_each(|line| out.write_all(line.trim_ascii().as_bytes()))?,
                _ => serde_json::to_writer(&mut *out, &record.text(at))?,
            }
            out.write_all(b",")?;
        }
        Ok(())
    }

    /// Takes the rows that an output has off `rows`, and adds their answers to a tally. Returns the bytes that they
    /// take, without a last one that was cut short.
    pub fn read_back(&self, file: &File, rows: &mut Rows, tally: &mut Tally) -> Result<u64, Failure> {
        let mut take = |answer: &dyn Fn(&Record) -> Option<Vec<String>>| {
            let mismatch =
                || Failure::bad_input(anyhow!("its row {} is not that of this input and command", tally.rows + 1));
            let answer = rows.next().transpose()?.and_then(|row| answer(&row.record)).ok_or_else(mismatch)?;
            tally.add(&answer);
            Ok::<_, Failure>(())
        };
        let mut kept = 0;
        let Format::Delimited(delimiter) = self.format else {
            let (mut reader, mut line) = (BufReader::new(file), Vec::new());
            while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
                take(&|record| self.json_answer(record, &line))?;
                kept += std::mem::take(&mut line).len() as u64;
            }
            return Ok(kept);
        };
        // A row that was cut short, even inside quotes, runs on into this mark.
        let source = file.chain(&b"\0"[..]);
        let mut reader =
            csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(source);
        let (mut row, length) = (csv::ByteRecord::new(), file.metadata()?.len());
        while reader.read_byte_record(&mut row).map_err(Failure::other)? && reader.position().byte() <= length {
            if kept > 0 {
                take(&|record| self.delimited_answer(record, &row))?;
            } else if !row.iter().eq(self.header().collect_vec().iter().map(|name| name.as_bytes())) {
                return Err(Failure::bad_input(anyhow!("its columns are not those of this input and command")));
            }
            kept = reader.position().byte();
        }
        Ok(kept)
    }

    /// The answer in a row, if that is the row of a record.
    fn delimited_answer(&self, record: &Record, row: &csv::ByteRecord) -> Option<Vec<String>> {
        let (own, mut cells) = (self.cells(record), row.iter());
        let is_same =
            row.len() == own.len() + self.answer.len() && own.iter().all(|cell| cells.next() == Some(cell.as_bytes()));
        is_same.then(|| cells.map(|cell| String::from_utf8_lossy(cell).into_owned()).collect())
    }

    fn json_answer(&self, record: &Record, line: &[u8]) -> Option<Vec<String>> {
        let mut own = Vec::new();
        self.write_keys(record, &mut own).ok()?;
        let answer: Map<_, _> = serde_json::from_slice(&[b"{", line.strip_prefix(&*own)?].concat()).ok()?;
        let cells = self.answer.iter().map(|name| Some(text(answer.get(name)?).into_owned()));
        cells.collect::<Option<_>>().filter(|_| answer.len() == self.answer.len())
    }
}

pub struct Sink {
    layout: OutputColumns,
    file: File,
    writer: Encoder,
}

enum Encoder {
    Delimited(Box<csv::Writer<File>>),
    JsonLines(BufWriter<File>),
}

impl Sink {
    pub fn new(layout: OutputColumns, file: File, is_empty: bool) -> io::Result<Self> {
        let mut out = file.try_clone()?;
        let Format::Delimited(delimiter) = layout.format else {
            return Ok(Self { layout, file, writer: Encoder::JsonLines(BufWriter::with_capacity(BUFFER_BYTES, out)) });
        };
        // Without a byte-order mark, Excel takes a file for the code page of its machine.
        if is_empty && !layout.input.is_ascii {
            out.write_all("\u{FEFF}".as_bytes())?;
        }
        let mut writer = csv::WriterBuilder::new().delimiter(delimiter).buffer_capacity(BUFFER_BYTES).from_writer(out);
        if is_empty {
            writer.write_record(layout.header().map(Cow::into_owned))?;
        }
        Ok(Self { layout, file, writer: Encoder::Delimited(Box::new(writer)) })
    }

    /// Writes a record and the cells of its answer, which come as values and as their [`text`].
    pub fn write(&mut self, record: &Record, values: &[Value], texts: &[Cow<str>]) -> io::Result<()> {
        match &mut self.writer {
            Encoder::Delimited(writer) => {
                let answer = texts.iter().map(|cell| escape_formula(Cow::Borrowed(cell)));
                self.layout.cells(record).into_iter().chain(answer).try_for_each(|cell| writer.write_field(&*cell))?;
                Ok(writer.write_record(None::<&str>)?)
            }
            Encoder::JsonLines(out) => {
                self.layout.write_keys(record, out)?;
                for (at, (name, value)) in self.layout.answer.iter().zip(values).enumerate() {
                    out.write_all(if at == 0 { b"" } else { b"," })?;
                    serde_json::to_writer(&mut *out, name)?;
                    out.write_all(b":")?;
                    serde_json::to_writer(&mut *out, value)?;
                }
                out.write_all(b"}\n")
            }
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        match &mut self.writer {
            Encoder::Delimited(writer) => writer.flush(),
            Encoder::JsonLines(out) => out.flush(),
        }
    }

    pub fn sync(&mut self) -> io::Result<()> {
        self.flush().and_then(|()| self.file.sync_all())
    }
}

/// A value as the cell of a table.
pub fn text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        value => value.to_string().into(),
    }
}

/// A cell that no spreadsheet takes for a formula. A number stays one.
fn escape_formula(cell: Cow<'_, str>) -> Cow<'_, str> {
    let is_formula =
        cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) && cell.trim().len() > 1;
    let is_number = || cell.trim().parse::<f64>().is_ok_and(f64::is_finite);
    if is_formula && !is_number() { format!("'{cell}").into() } else { cell }
}
