//! What must be known of the whole input before the first row is written.

use std::{collections::HashSet, sync::Arc};

use csv::StringRecord;

use crate::input::{Census, Container, Error, FileError, Input, Record, Source};

/// Room for a board and a goal of 100x100 at one tile a column, several times over.
const MAX_COLUMNS: usize = 100_000;

pub struct Survey {
    /// A table's columns, or else each name that some row has, in the order in which they first come.
    pub names: Vec<String>,
    pub is_ascii: bool,
    pub note: Option<String>,
    known: HashSet<String>,
    last_names: Arc<StringRecord>,
}

impl Survey {
    pub fn of(input: &Input) -> Result<(Self, Census), FileError> {
        let mut survey =
            Self { names: Vec::new(), is_ascii: true, note: None, known: HashSet::new(), last_names: Arc::default() };
        let census = input.census(|row| survey.add(&row.record, input.source()))?;
        Ok((survey, census))
    }

    fn add(&mut self, record: &Record, source: &Source) -> Result<(), Error> {
        let has_last_names = Arc::ptr_eq(&self.last_names, &record.names) || self.last_names == record.names;
        let are_known = record.container != Container::Lines && has_last_names;
        for text in [record.values.as_slice(), if are_known { "" } else { record.names.as_slice() }] {
            self.is_ascii &= text.is_ascii() && !(record.container == Container::Json && text.contains("\\u"));
            if self.note.is_none() && Source::is_garbled(text) {
                let cause = "this row or the header has a cell that would be garbled";
                // With the encoding named, the damage may well be in the file itself.
                if !source.has_named_encoding() {
                    return Err(Error::garbled(record.line, cause));
                }
                self.note = Some(format!("line {}: {cause}, and is written as it is read", record.line));
            }
        }
        if are_known {
            return Ok(());
        }
        for (at, name) in record.names.iter().enumerate() {
            let is_used = record.container != Container::Lines || !record.values[at].is_empty();
            if record.container == Container::Table || (is_used && !self.known.contains(name)) {
                self.known.insert(name.to_owned());
                self.names.push(name.to_owned());
            }
        }
        if !has_last_names {
            self.last_names = record.names.clone();
        }
        let too_many = || Error::other(record.line, format_args!("there are more than {MAX_COLUMNS} columns or keys"));
        (self.names.len() <= MAX_COLUMNS).then_some(()).ok_or_else(too_many)
    }
}
