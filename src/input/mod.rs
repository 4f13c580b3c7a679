//! Files of boards, as people save them. Nothing here guesses: a file is read in the one way that fits it, or refused.
//!
//! 1. A [`Source`] decodes the bytes, as often as it is asked to.
//! 2. [`detect`] lists the [`Dialect`]s that the file could be in, and tries each on its head. It accepts when those
//!    that succeed give the same boards, and otherwise refuses, naming the readings and the flag that chooses.
//! 3. The dialect's reader, for [`lines`], a [`table`] or [`json`], yields [`Record`]s. It refuses any board that it
//!    would otherwise pass over. The last two share the [`roles`] of their fields.
//! 4. A record and the user's [`Options`] make a [`Row`]: a board, its goal and its metric.
//!
//! A file is never held in memory. It is read for a [`Census`], so that a refusal comes before any work, and again for
//! its answers.

mod caption;
mod census;
mod detect;
mod dialect;
mod error;
mod goal;
mod json;
mod lines;
mod names;
mod options;
mod record;
mod roles;
mod row;
mod scramble;
mod source;
mod table;
#[cfg(test)]
mod tests;

use itertools::Itertools;

pub use self::{
    census::Census,
    error::{Error, FileError},
    options::Options,
    row::Row,
    source::Source,
};
use self::{dialect::Dialect, error::Cause};
#[cfg(any(test, feature = "cli"))]
pub use self::{
    goal::{GoalForm, GoalSpec},
    record::Record,
};
#[cfg(feature = "cli")]
pub use self::{record::Container, scramble::scrambled};

use crate::puzzle::text::quote;

/// The longest line, row or JSON object.
const MAX_RECORD_BYTES: usize = 64 << 20;

/// A file whose dialect is known.
#[derive(Clone)]
pub struct Input {
    source: Source,
    options: Options,
    dialect: Dialect,
}

impl Input {
    pub fn open(source: Source, options: Options) -> Result<Self, FileError> {
        let options = options.completed();
        let dialect = detect::dialect(&source, &options).map_err(|error| source.explain(error))?;
        Ok(Self { source, options, dialect })
    }

    #[cfg(any(test, feature = "cli"))]
    pub fn source(&self) -> &Source {
        &self.source
    }

    #[cfg(any(test, feature = "cli"))]
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Every row from the first, the bad ones too. An error concerns the whole file, and is the last item.
    pub fn rows(&self) -> Result<impl Iterator<Item = Result<Row, FileError>> + Send + use<>, FileError> {
        let Self { source, options, dialect } = self.clone();
        let records = dialect.records(&source, &options).map_err(|error| source.explain(error))?;
        let rows = records.map_ok(move |record| Row::new(record, &options));
        Ok(rows.take_while_inclusive(Result::is_ok).map(move |row| row.map_err(|error| source.explain(error))))
    }

    /// Reads the whole file, and shows each row to `look`.
    pub fn census(&self, mut look: impl FnMut(&Row) -> Result<(), Error>) -> Result<Census, FileError> {
        let commented_board = self.source.text().and_then(caption::first_commented_board);
        let commented_board = commented_board.map_err(|error| self.source.explain(error.into()))?;
        let commented_board = commented_board.map(|line| format!("line {line} is a comment, so its board is left out"));
        let mut census = Census::new(&self.options, self.dialect.note().into_iter().chain(commented_board).collect());
        for row in self.rows()? {
            let row = row?;
            census.add(&row).and_then(|()| look(&row)).map_err(|error| self.source.explain(error))?;
        }
        // A table has refused a missing column already, but any object may lack a key.
        if let (Dialect::Json(_), Some(key), false) = (&self.dialect, &self.options.goal_column, census.has_own_goal) {
            return Err(self.source.explain(Cause::NoGoalKey(quote(key)).into()));
        }
        if census.rows() == 0 { Err(self.source.explain(Cause::NO_BOARD.into())) } else { Ok(census) }
    }

    /// The same, but the file is refused if any row is bad, or none has a board.
    pub fn check(&self) -> Result<Census, FileError> {
        let mut goals = row::GoalCheck::default();
        let census = self.census(|row| if row.has_no_board() { Ok(()) } else { goals.check(row, &self.options) })?;
        if census.boards() == 0 { Err(self.source.explain(Cause::NO_BOARD.into())) } else { Ok(census) }
    }
}
