//! Everything that a reader must be told of a file.

use std::iter;

use itertools::Itertools;

use super::{
    error::{Cause, Error},
    json::{self, JsonDialect},
    lines::{self, LinesDialect},
    options::Options,
    record::{Record, Records},
    source::Source,
    table::{self, TableDialect},
};

#[derive(Clone)]
pub(super) enum Dialect {
    Lines(LinesDialect),
    Table(Box<TableDialect>),
    Json(JsonDialect),
}

impl Dialect {
    pub fn records(&self, source: &Source, options: &Options) -> Result<Records, Error> {
        let records = match self {
            // This reader makes its own pairs, since a goal's text may have wildcards.
            Self::Lines(dialect) => return Ok(lines::records(source.text()?, *dialect, options)),
            Self::Table(dialect) => table::records(source.text()?, dialect, options),
            Self::Json(dialect) => json::records(source, *dialect, options)?,
        };
        Ok(if options.pairs { paired(records) } else { records })
    }

    /// What the user should know of it.
    pub fn note(&self) -> Option<String> {
        if let Self::Table(dialect) = self { dialect.note() } else { None }
    }
}

/// Makes every second board the goal of the one before.
fn paired(records: Records) -> Records {
    let mut records = records.filter_ok(|record| !record.board.as_ref().is_err_and(Error::is_no_board));
    let pair = |mut start: Record, goal: Option<Result<Record, Error>>| {
        if start.given.goal.is_some() {
            return Err(Cause::Unpaired("start has a goal of its own").at(start.line));
        }
        match goal.ok_or(Cause::Unpaired("start has none").at(start.line))??.board {
            Ok(goal) => start.given.goal = Some(goal.to_string()),
            Err(error) => start.board = start.board.and(Err(error)),
        }
        start.inherit("goal", Some(&start.given.goal.clone().unwrap_or_default()));
        Ok(start)
    };
    Box::new(iter::from_fn(move || Some(records.next()?.and_then(|start| pair(start, records.next())))))
}
