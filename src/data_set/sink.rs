//! Encodes rows, and keeps users' text from running as a formula.

use std::{
    borrow::Cow,
    fs::File,
    io::{self, BufWriter, Write},
};

use serde_json::Value;

use super::columns::{Format, OutputColumns};
use crate::input::Record;

const BUFFER_BYTES: usize = 1 << 16;

pub enum Sink {
    Delimited(Box<csv::Writer<File>>),
    JsonLines(BufWriter<File>),
}

impl Sink {
    /// Writes from the file's present position.
    pub fn new(format: Format, file: &File) -> io::Result<Self> {
        let file = file.try_clone()?;
        Ok(match format {
            Format::JsonLines => Self::JsonLines(BufWriter::with_capacity(BUFFER_BYTES, file)),
            Format::Delimited(delimiter) => Self::Delimited(Box::new(
                csv::WriterBuilder::new().delimiter(delimiter).buffer_capacity(BUFFER_BYTES).from_writer(file),
            )),
        })
    }

    /// Begins an empty file. Returns the number of cells that were changed to keep them text.
    pub fn write_header(&mut self, columns: &OutputColumns) -> io::Result<usize> {
        let Self::Delimited(writer) = self else { return Ok(0) };
        // Without a byte-order mark, Excel takes a file for the code page of its machine.
        if !columns.input.is_ascii {
            writer.get_ref().write_all("\u{FEFF}".as_bytes())?;
        }
        write_cells(writer, columns.header().map(Cow::Borrowed))
    }

    /// Writes a record and the cells of its answer, which come as values and as their texts. Returns the same.
    pub fn write(
        &mut self,
        columns: &OutputColumns,
        record: &Record,
        values: &[Value],
        texts: &[Cow<str>],
    ) -> io::Result<usize> {
        match self {
            Self::Delimited(writer) => {
                write_cells(writer, columns.cells(record).into_iter().chain(texts.iter().map(|text| (&**text).into())))
            }
            Self::JsonLines(out) => {
                columns.write_keys(record, out)?;
                for (at, (name, value)) in columns.answer.iter().zip(values).enumerate() {
                    out.write_all(if at == 0 { b"" } else { b"," })?;
                    serde_json::to_writer(&mut *out, name)?;
                    out.write_all(b":")?;
                    serde_json::to_writer(&mut *out, value)?;
                }
                out.write_all(b"}\n").map(|()| 0)
            }
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::Delimited(writer) => writer.flush(),
            Self::JsonLines(out) => out.flush(),
        }
    }
}

fn write_cells<'a>(writer: &mut csv::Writer<File>, cells: impl Iterator<Item = Cow<'a, str>>) -> io::Result<usize> {
    let mut changed = 0;
    for cell in cells {
        let is_formula = is_formula(&cell);
        changed += usize::from(is_formula);
        writer.write_field(&*if is_formula { format!("'{cell}").into() } else { cell })?;
    }
    writer.write_record(None::<&str>)?;
    Ok(changed)
}

/// Whether a spreadsheet would run a cell.
fn is_formula(cell: &str) -> bool {
    let mut characters = cell.trim().chars();
    match (characters.next(), characters.as_str()) {
        (_, "") => false,
        (Some('+' | '-'), rest) => !is_number(rest),
        (first, _) => matches!(first, Some('=' | '@' | '＝' | '＋' | '－' | '＠')),
    }
}

/// Whether a text is a number with no sign, as any country writes one: `1.5e3`, `1 234,5`, `5%`, `$5` or `inf`.
fn is_number(text: &str) -> bool {
    let is_unit = |c: char| c.is_whitespace() || "%‰$€£¥°".contains(c);
    let mut digits = text.trim_matches(is_unit).to_owned();
    digits.retain(|c| !c.is_whitespace() && !".,'’".contains(c));
    digits == "∞" || (!digits.starts_with(['+', '-']) && digits.parse::<f64>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_no_formulas() {
        for cell in ["-inf", "-Infinity", "-1,5", "-5%", "+1 234,5 €", "-1.234,56", "-$5", "-1e-5", " -2.5", "-", "a=b"]
        {
            assert!(!is_formula(cell), "{cell}");
        }
        for cell in ["=1+1", "-1+1", "--1", "+cmd", "-A1", "@x", "\t=x", "-2+3+cmd|' /C calc'!A0", "＝1", "-1/2", "-%"]
        {
            assert!(is_formula(cell), "{cell}");
        }
    }
}
