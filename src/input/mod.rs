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
//! its answers, unless it has only one row.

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
/// How much of a refused file is looked at to see whether it is a list of scrambles.
const MOVES_HEAD_BYTES: u64 = 1 << 16;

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
            census.add(&row).and_then(|()| look(&row)).map_err(|error| self.refusal(error))?;
            census.only_row = (census.rows() == 1).then_some(row);
        }
        // A table has refused a missing column already, but any object may lack a key.
        if let (Dialect::Json(_), Some(key), false) = (&self.dialect, &self.options.goal_column, census.has_own_goal) {
            return Err(self.source.explain(Cause::NoGoalKey(quote(key)).into()));
        }
        if census.rows() == 0 { Err(self.refusal(Cause::NO_BOARD.into())) } else { Ok(census) }
    }

    /// The same, but the file is refused if any row is bad, or none has a board.
    pub fn check(&self) -> Result<Census, FileError> {
        let mut goals = row::GoalCheck::default();
        let census = self.census(|row| if row.has_no_board() { Ok(()) } else { goals.check(row, &self.options) })?;
        if census.boards() == 0 { Err(self.refusal(Cause::NO_BOARD.into())) } else { Ok(census) }
    }

    /// The rows that have boards, of a file that has passed its [check](Self::check).
    #[cfg(feature = "cli")]
    pub fn checked_rows(
        &self,
        census: &mut Census,
    ) -> Result<impl Iterator<Item = Result<Row, FileError>> + Send + use<>, FileError> {
        Ok(match census.only_row.take() {
            Some(row) => itertools::Either::Left(std::iter::once(Ok(row))),
            None => itertools::Either::Right(self.rows()?.filter_ok(|row| !row.has_no_board())),
        })
    }

    /// An error, unless its cause is that the file has scrambles where boards were expected.
    fn refusal(&self, error: Error) -> FileError {
        let has_moves = matches!(self.dialect, Dialect::Lines(_))
            && self.options.scramble_column.is_none()
            && self.source.head(MOVES_HEAD_BYTES).is_ok_and(|head| scramble::is_list(&head));
        self.source.explain(if has_moves { Cause::Moves.into() } else { error })
    }
}
