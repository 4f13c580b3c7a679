//! Where the answers of a command go: to standard output, or into a data set.

use serde::Serialize;
use serde_json::Value;

use super::{
    Failure, Outcome,
    data_set::{Columns, DataSet, Writer},
    output::{Output, Printer},
    rows::{Boards, Row, Rows},
};

pub enum Report {
    Printed { printer: Printer, rows: usize },
    Written(Box<Writer>),
}

impl Report {
    /// Gives the rows that are to be answered too. `settings` is an object of whatever else the answers depend on.
    pub fn open(
        boards: &Boards,
        output: &Output,
        data_set: &DataSet,
        columns: Columns,
        settings: Value,
    ) -> Result<(Rows, Self), Failure> {
        if let Some((rows, writer)) = data_set.open(boards, columns, settings)? {
            return Ok((rows, Self::Written(Box::new(writer))));
        }
        let (all, rows) = boards.checked()?;
        Ok((all, Self::Printed { printer: Printer::new(output, rows), rows }))
    }

    /// The number of rows to be answered.
    pub fn rows(&self) -> usize {
        match self {
            Self::Printed { rows, .. } => *rows,
            Self::Written(writer) => writer.rows(),
        }
    }

    pub fn printer(&mut self) -> Option<&mut Printer> {
        if let Self::Printed { printer, .. } = self { Some(printer) } else { None }
    }

    /// Takes the next row's result, which `describe` puts into words and `cells` into the columns.
    pub fn add<T: Serialize>(
        &mut self,
        row: &Row,
        result: Result<T, Failure>,
        describe: impl FnOnce(&T) -> (Outcome, String),
        cells: impl FnOnce(T) -> Vec<Value>,
    ) -> Result<(), Failure> {
        match self {
            Self::Printed { printer, .. } => printer.result(result, describe),
            Self::Written(writer) => writer.write(&row.record, result.map(cells)),
        }
    }

    pub fn finish(self) -> Result<Outcome, Failure> {
        match self {
            Self::Printed { printer, .. } => Ok(printer.finish()),
            Self::Written(writer) => writer.finish(),
        }
    }
}
