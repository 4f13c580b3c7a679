//! The figures of the closing summary. They come from the cells, so they cover a resumed run's earlier rows.

use std::collections::BTreeMap;

use super::answer::{Columns, Counted};

/// The rows that have one reason for their error.
pub struct Failures {
    pub count: usize,
    /// Counted from 1.
    pub first_row: usize,
    pub first_message: String,
}

pub struct Tally {
    pub columns: Columns,
    pub rows: usize,
    /// One for each of those that the columns count.
    pub counts: Vec<u64>,
    /// The sum and the number of the values in the column of the mean.
    pub sum: u64,
    pub summed: usize,
    /// Whether any answer means no.
    pub has_no: bool,
    pub failures: BTreeMap<String, Failures>,
}

impl Tally {
    pub(super) fn new(columns: Columns) -> Self {
        let counts = vec![0; columns.counted.len()];
        Self { columns, rows: 0, counts, sum: 0, summed: 0, has_no: false, failures: BTreeMap::new() }
    }

    /// The reason of the error among an answer's cells, which is empty if it has none.
    pub(super) fn reason_in<'a>(&self, cells: &'a [impl AsRef<str>]) -> &'a str {
        cells[self.columns.names.len()].as_ref()
    }

    /// Takes the text of an answer's cells, with those of its error, for the row at a place.
    pub(super) fn add(&mut self, place: usize, cells: &[impl AsRef<str>]) {
        let Columns { names, counted, mean, yes, .. } = self.columns;
        self.rows += 1;
        let reason = self.reason_in(cells);
        if !reason.is_empty() {
            let first_message = || cells[names.len() + 1].as_ref().to_owned();
            let first = || Failures { count: 0, first_row: place + 1, first_message: first_message() };
            let failures = self.failures.entry(reason.to_owned()).or_insert_with(first);
            if place + 1 < failures.first_row {
                *failures = Failures { count: failures.count, ..first() };
            }
            failures.count += 1;
            return;
        }
        let cell = |name| names.iter().position(|&other| other == name).map_or("", |at| cells[at].as_ref());
        for (count, &Counted { column, value, .. }) in self.counts.iter_mut().zip(counted) {
            *count += u64::from(cell(column) == value);
        }
        if let Some(value) = mean.and_then(|name| cell(name).parse::<u32>().ok()) {
            self.sum += u64::from(value);
            self.summed += 1;
        }
        self.has_no |= yes.is_some_and(|(name, value)| cell(name) != value);
    }
}
