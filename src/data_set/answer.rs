//! A command's answer to a row, and the columns that it fills.

use serde_json::Value;

/// A value for each of the command's columns.
pub type Answer = Result<Vec<Value>, RowError>;

/// A failure that is the row's own. One of the run, such as a lost daemon, is never written.
pub struct RowError {
    pub reason: String,
    pub message: String,
    /// What a search had found when its time ran out.
    pub lower_bound: Option<i32>,
    pub best_length: Option<i32>,
}

/// The columns that follow those of every command.
pub const ERROR_NAMES: [&str; 2] = ["error", "error_message"];

/// The columns of a command's answers, and how they are summed up.
#[derive(Clone, Copy)]
pub struct Columns {
    pub names: &'static [&'static str],
    pub counted: &'static [Counted],
    /// A column whose mean is given.
    pub mean: Option<&'static str>,
    /// The column and the value that mean yes, where an answer can mean no.
    pub yes: Option<(&'static str, &'static str)>,
    /// The column for the length of the best solution, in a row that ran out of time.
    pub best_length: &'static str,
}

/// Rows that the summary counts: those with a value in a column.
#[derive(Clone, Copy)]
pub struct Counted {
    pub column: &'static str,
    pub value: &'static str,
    pub called: &'static str,
}

impl Columns {
    /// The values of an answer, with those of its error.
    pub(super) fn values(&self, answer: Answer) -> Vec<Value> {
        match answer {
            Ok(values) => values.into_iter().chain([Value::Null, Value::Null]).collect(),
            Err(RowError { reason, message, lower_bound, best_length }) => {
                let bound = |&name: &&str| match name {
                    "lower_bound" => lower_bound.into(),
                    _ => best_length.filter(|_| name == self.best_length).into(),
                };
                self.names.iter().map(bound).chain([reason.into(), message.into()]).collect()
            }
        }
    }
}
