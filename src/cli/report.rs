//! Where the answers of a command go: to standard output, or into a data set.

use serde::Serialize;
use serde_json::Value;

use super::{
    Failure, Outcome,
    data_set::{Answers, DataSetFlags, Run},
    output::{OutputFlags, Printer},
    rows::{Boards, Row, Rows},
};
use crate::puzzle::Metric;

pub enum Report {
    /// The metric is that of all rows, unless they differ.
    Printed {
        printer: Printer,
        rows: usize,
        metric: Option<Metric>,
    },
    Written(Box<Run>),
}

impl Report {
    /// Gives the rows that are to be answered too.
    pub fn open(
        boards: &Boards,
        output: &OutputFlags,
        data_set: &DataSetFlags,
        answers: Answers,
    ) -> Result<(Rows, Self), Failure> {
        if let Some((rows, run)) = data_set.open(boards, answers)? {
            return Ok((rows, Self::Written(Box::new(run))));
        }
        let (rows, census) = boards.checked()?;
        let printer = Printer::new(output, census.boards());
        Ok((rows, Self::Printed { printer, rows: census.boards(), metric: census.metric() }))
    }

    /// The number of rows to be answered.
    pub fn rows(&self) -> usize {
        match self {
            Self::Printed { rows, .. } => *rows,
            Self::Written(run) => run.rows(),
        }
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
            Self::Written(run) => run.write(row.record(), result.map(cells)),
        }
    }

    pub fn finish(self) -> Result<Outcome, Failure> {
        match self {
            Self::Printed { printer, .. } => Ok(printer.finish()),
            Self::Written(run) => run.finish(),
        }
    }
}
