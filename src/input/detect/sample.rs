//! What one dialect makes of the head of a file.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::{
    input::{
        dialect::Dialect,
        error::Error,
        lines::{Boards, Event, LinesDialect},
        options::Options,
        source::Source,
    },
    puzzle::{Board, text},
};

/// The records that are compared. Fewer do once they have so many bytes, as a few 100x100 boards have.
pub const RECORDS: usize = 32;
pub const BYTES: usize = 1 << 18;
/// The records that are compared however large they are.
const FEWEST_RECORDS: usize = 4;

/// The first of some records, each of which has `bytes`.
pub fn head<T>(records: impl Iterator<Item = T>, bytes: impl Fn(&T) -> usize) -> Vec<T> {
    let mut total = 0;
    let wants_more = |(index, record): &(usize, T)| {
        total += bytes(record);
        index + 1 < FEWEST_RECORDS || total < BYTES
    };
    records.take(RECORDS).enumerate().take_while_inclusive(wants_more).map(|(_, record)| record).collect()
}

#[derive(Clone)]
pub struct Sample {
    pub dialect: Dialect,
    pub boards: Vec<Board>,
    /// The records whose board is bad.
    pub bad: usize,
    /// Whether the reader refused the whole file.
    pub is_refused: bool,
    /// Whether any board is, or may be, labelled as a goal.
    pub has_goals: bool,
    /// Whether every line has each tile once, and so no number to spare for a name or a figure.
    pub has_no_spare_numbers: bool,
}

impl Sample {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, boards: Vec::new(), bad: 0, is_refused: false, has_goals: false, has_no_spare_numbers: false }
    }

    pub fn add(&mut self, board: Result<Board, Error>) {
        match board {
            Ok(board) => self.boards.push(board),
            Err(error) => self.bad += usize::from(!error.is_no_board()),
        }
    }

    pub fn of(dialect: Dialect, source: &Source, options: &Options) -> Result<Self, Error> {
        let records = dialect.records(source, &Options { pairs: false, ..options.clone() })?;
        let mut sample = Self::new(dialect);
        for record in head(records, |record| record.as_ref().map_or(0, |it| it.values.as_slice().len())) {
            sample.is_refused |= record.map(|record| sample.add(record.board)).is_err();
        }
        Ok(sample)
    }

    /// The same for lines, without waiting to see whether a goal follows them.
    pub fn of_lines(dialect: LinesDialect, source: &Source, options: &Options) -> Result<Self, Error> {
        let mut sample = Self { has_no_spare_numbers: true, ..Self::new(Dialect::Lines(dialect)) };
        let bytes = |event: &_| if let Ok(Event::Board(item)) = event { item.text.len() } else { 0 };
        let events = head(Boards::new(source.text()?, dialect, options), bytes);
        let has_goal_board = events.iter().any(|event| matches!(event, Ok(Event::Board(item)) if item.is_goal));
        for event in events {
            match event {
                Ok(Event::Board(item)) => {
                    sample.has_goals |= item.is_goal;
                    sample.has_no_spare_numbers &= item.has_each_tile_once;
                    // Beside a goal, a board may have wildcards or repeats.
                    let as_goal = || {
                        let goal = text::read_goal(&item.text, item.size).ok()?;
                        goal.groups().map(|_| goal.board().clone())
                    };
                    sample.add(item.board.or_else(|error| has_goal_board.then(as_goal).flatten().ok_or(error)));
                }
                Ok(Event::Doubt { .. }) => sample.has_goals = true,
                Ok(Event::Layout(..)) => {}
                Err(_) => sample.is_refused = true,
            }
        }
        sample.has_no_spare_numbers &= sample.boards.len() + sample.bad > 0;
        Ok(sample)
    }

    pub fn is_clean(&self) -> bool {
        self.is_mostly_good() && self.bad == 0 && !self.is_refused
    }

    /// A dialect can be right in spite of some bad rows, each of which then gets its own refusal.
    pub fn is_mostly_good(&self) -> bool {
        self.boards.len() > self.bad
    }

    /// The fewer the better. Clean samples are all equal, and so must agree.
    pub fn faults(&self) -> (usize, usize, Reverse<usize>) {
        let faults = self.bad + usize::from(self.is_refused);
        (faults, self.bad, Reverse(if faults > 0 { self.boards.len() } else { 0 }))
    }

    /// Whether two readings give the same boards, as far as both go.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let is_cut_short = self.boards.len().min(other.boards.len()) >= FEWEST_RECORDS;
        (is_cut_short || self.boards.len() == other.boards.len())
            && self.bad == other.bad
            && self.boards.iter().zip(&other.boards).all(|(one, other)| one == other)
    }
}
