//! The rows that an earlier run wrote.

use std::ops::Range;

use super::{
    columns::{Format, OutputColumns},
    error::{Error, Refusal},
    files::Files,
    tally::Tally,
};
use crate::input::{FileError, Row};

/// A row that is to be answered again.
pub struct Retry {
    /// Counted from 0.
    pub row: usize,
    pub bytes: Range<u64>,
}

#[derive(Default)]
pub struct Earlier {
    pub rows: usize,
    /// Those of the header and the whole rows.
    pub bytes: u64,
    pub retries: Vec<Retry>,
    pub has_time_outs: bool,
}

impl Earlier {
    /// Takes the rows that the working file has off `rows`, and adds to a tally the answers that will stay.
    pub fn read(
        files: &Files,
        columns: &OutputColumns,
        rows: &mut impl Iterator<Item = Result<Row, FileError>>,
        has_more_time: bool,
        tally: &mut Tally,
    ) -> Result<Self, Error> {
        let mut earlier = Self::default();
        for line in columns.lines(files.working()).map_err(files.failure())? {
            let (line, end) = line.map_err(files.failure())?;
            let bytes = std::mem::replace(&mut earlier.bytes, end)..end;
            if bytes.start == 0 && matches!(columns.format, Format::Delimited(_)) {
                columns.is_header(&line).then_some(()).ok_or_else(|| files.refuse(Refusal::OtherColumns))?;
                continue;
            }
            let answer = rows.next().transpose()?.and_then(|row| columns.answer_in(&line, &row.record));
            let answer = answer.ok_or_else(|| files.refuse(Refusal::OtherRow(earlier.rows + 1)))?;
            let reason = tally.reason_in(&answer);
            earlier.has_time_outs |= reason == "TIME_RAN_OUT";
            // Release 0.2.0 stored the faults of a run as its rows' errors.
            if reason == "INTERNAL" || (reason == "TIME_RAN_OUT" && has_more_time) {
                earlier.retries.push(Retry { row: earlier.rows, bytes });
            } else {
                tally.add(earlier.rows, &answer);
            }
            earlier.rows += 1;
        }
        Ok(earlier)
    }
}
