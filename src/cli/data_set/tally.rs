//! The closing summary and the exit status. Both come from the cells, so they cover a resumed run's earlier rows.

use std::{collections::BTreeMap, fmt};

use indicatif::HumanCount;
use itertools::Itertools;

use crate::cli::{Outcome, wording};

/// The columns that follow those of every command.
pub const ERROR_NAMES: [&str; 2] = ["error", "error_message"];

/// The columns of a command's answers, and how they are summed up.
#[derive(Clone, Copy)]
pub struct Columns {
    pub names: &'static [&'static str],
    /// Each is a column, a value to count in it, and what such rows are called.
    pub counted: &'static [(&'static str, &'static str, &'static str)],
    /// A column whose mean is given.
    pub mean: Option<&'static str>,
    /// The column and the value that mean yes, where an answer can mean no.
    pub yes: Option<(&'static str, &'static str)>,
}

pub struct Tally {
    pub columns: Columns,
    pub rows: usize,
    pub outcome: Outcome,
    counts: Vec<u64>,
    /// The sum and the number of the values in the column of the mean.
    sum: (u64, u64),
    /// By reason: how many rows have it, and the first of those with its message.
    errors: BTreeMap<String, (i64, usize, String)>,
}

impl Tally {
    pub fn new(columns: Columns) -> Self {
        let counts = vec![0; columns.counted.len()];
        Self { columns, rows: 0, outcome: Outcome::Yes, counts, sum: (0, 0), errors: BTreeMap::new() }
    }

    /// Takes the text of an answer's cells, with those of its error.
    pub fn add(&mut self, cells: &[impl AsRef<str>]) {
        let Columns { names, counted, mean, yes } = self.columns;
        let cell = |name| names.iter().position(|&other| other == name).map_or("", |at| cells[at].as_ref());
        let [reason, message] = [0, 1].map(|at| cells[names.len() + at].as_ref());
        self.rows += 1;
        for (count, &(name, value, _)) in self.counts.iter_mut().zip(counted) {
            *count += u64::from(cell(name) == value);
        }
        if let Some(value) = mean.and_then(|name| cell(name).parse::<u32>().ok()) {
            self.sum = (self.sum.0 + u64::from(value), self.sum.1 + 1);
        }
        if !reason.is_empty() {
            self.errors.entry(reason.to_owned()).or_insert_with(|| (0, self.rows, message.to_owned())).0 += 1;
        }
        self.outcome = self.outcome.max(match reason {
            "" => Outcome::yes_if(yes.is_none_or(|(name, value)| cell(name) == value)),
            "UNSOLVABLE" => Outcome::No,
            "INVALID_ARGUMENT" => Outcome::BadInput,
            _ => Outcome::Failed,
        });
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = self
            .counts
            .iter()
            .zip(self.columns.counted)
            .map(|(&count, (.., name))| format!("{} {name}", HumanCount(count)));
        let failed: i64 = self.errors.values().map(|(count, ..)| count).sum();
        let failed = (failed > 0).then(|| format!("{} with an error", HumanCount(failed as u64)));
        write!(f, "Of {}: {}.", wording::count(self.rows as i64, "row"), counts.chain(failed).format(", "))?;
        if let Some(name) = self.columns.mean.filter(|_| self.sum.1 > 0) {
            let (mean, rows) = (self.sum.0 as f64 / self.sum.1 as f64, wording::count(self.sum.1 as i64, "row"));
            write!(f, " The mean {name} is {mean:.2}, over {rows}.")?;
        }
        self.errors.iter().try_for_each(|(reason, (count, first, message))| {
            write!(f, "\n{reason} in {}, first in row {first}: {message}", wording::count(*count, "row"))
        })
    }
}
