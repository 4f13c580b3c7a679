//! An output's columns, and its rows as CSV, TSV or JSON Lines.

use std::{
    borrow::Cow,
    collections::HashMap,
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, Write},
    iter,
    path::Path,
};

use serde_json::{Map, Value};

use super::{answer::ERROR_NAMES, survey::Survey};
use crate::input::{Container, Record};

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

/// A whole row of an output, or its header.
pub enum Line {
    Cells(csv::ByteRecord),
    Json(Vec<u8>),
}

type Lines<'a> = Box<dyn Iterator<Item = io::Result<(Line, u64)>> + 'a>;

pub struct OutputColumns {
    pub format: Format,
    pub input: Survey,
    /// The place of each of the input's names.
    places: HashMap<String, usize>,
    pub answer: Vec<String>,
}

impl OutputColumns {
    pub fn new(format: Format, input: Survey, answer: &[&str]) -> Self {
        // The input's own `length` or `moves` is often what the answer's is to be compared with.
        let is_taken = |name: &String| input.names.iter().any(|other| other.trim().eq_ignore_ascii_case(name));
        let unique = |name: &&str| {
            let mut names = iter::successors(Some(name.to_string()), |name| Some(format!("slided_{name}")));
            names.find(|name| !is_taken(name)).expect("the input has only so many names")
        };
        let answer = answer.iter().chain(&ERROR_NAMES).map(unique).collect();
        Self { format, places: input.names.iter().cloned().zip(0..).collect(), input, answer }
    }

    pub fn header(&self) -> impl Iterator<Item = &str> {
        self.input.names.iter().chain(&self.answer).map(String::as_str)
    }

    /// A record's own cells, one for each column.
    pub fn cells<'a>(&self, record: &'a Record) -> Vec<Cow<'a, str>> {
        let mut cells = vec![Cow::Borrowed(""); self.input.names.len()];
        for (at, name) in record.names.iter().enumerate().take(record.values.len()) {
            let place = if record.container == Container::Table { Some(&at) } else { self.places.get(name) };
            if let Some(cell) = place.and_then(|&place| cells.get_mut(place)) {
                *cell = record.text(at);
            }
        }
        cells
    }

    /// A record's own keys and values, as the beginning of an object.
    pub fn write_keys(&self, record: &Record, out: &mut impl Write) -> io::Result<()> {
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

    /// The lines of an output, each with the byte after its end, and without a last one that was cut short.
    pub fn lines<'a>(&self, file: &'a File) -> io::Result<Lines<'a>> {
        let length = file.metadata()?.len();
        let file = from_start(file)?;
        let Format::Delimited(delimiter) = self.format else {
            let mut reader = BufReader::new(file);
            let mut end = 0;
            let mut read = move || {
                let mut line = Vec::new();
                end += reader.read_until(b'\n', &mut line)? as u64;
                Ok(line.ends_with(b"\n").then_some((Line::Json(line), end)))
            };
            return Ok(Box::new(iter::from_fn(move || read().transpose())));
        };
        // A row that was cut short, even inside quotes, runs on into this mark.
        let source = file.chain(&b"\0"[..]);
        let mut reader =
            csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(source);
        let mut read = move || {
            let mut cells = csv::ByteRecord::new();
            let is_whole = reader.read_byte_record(&mut cells)? && reader.position().byte() <= length;
            Ok(is_whole.then(|| (Line::Cells(cells), reader.position().byte())))
        };
        Ok(Box::new(iter::from_fn(move || read().transpose())))
    }

    /// How many whole lines an output has, up to `most`, and their bytes.
    pub fn whole_lines(&self, file: &File, most: usize) -> io::Result<(usize, u64)> {
        self.lines(file)?.take(most).try_fold((0, 0), |(count, _), line| Ok((count + 1, line?.1)))
    }

    pub fn is_header(&self, line: &Line) -> bool {
        let Line::Cells(cells) = line else { return false };
        cells.len() == self.header().count() && self.header().zip(cells).all(|(name, cell)| is_cell_of(name, cell))
    }

    /// The texts of the answer in a line, if that is the row of a record.
    pub fn answer_in(&self, line: &Line, record: &Record) -> Option<Vec<String>> {
        match line {
            Line::Cells(row) => {
                let own = self.cells(record);
                let is_same = row.len() == own.len() + self.answer.len()
                    && own.iter().zip(row).all(|(text, cell)| is_cell_of(text, cell));
                is_same.then(|| row.iter().skip(own.len()).map(|cell| String::from_utf8_lossy(cell).into()).collect())
            }
            Line::Json(line) => {
                let mut own = Vec::new();
                self.write_keys(record, &mut own).ok()?;
                let answer: Map<_, _> = serde_json::from_slice(&[b"{", line.strip_prefix(&*own)?].concat()).ok()?;
                let cells = self.answer.iter().map(|name| Some(text(answer.get(name)?).into_owned()));
                cells.collect::<Option<_>>().filter(|_| answer.len() == self.answer.len())
            }
        }
    }
}

/// Whether a cell is a text as it is, or kept from being a formula. Release 0.2.0 did that to some numbers too.
fn is_cell_of(text: &str, cell: &[u8]) -> bool {
    cell == text.as_bytes() || cell.strip_prefix(b"'") == Some(text.as_bytes())
}

/// A value as the cell of a table.
pub fn text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        value => value.to_string().into(),
    }
}

pub fn from_start(mut file: &File) -> io::Result<impl Read> {
    file.rewind().map(|()| file)
}
