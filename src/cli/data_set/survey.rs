//! What must be known of the whole input before the first row is written.

use std::{collections::HashSet, sync::Arc};

use anyhow::anyhow;

use crate::{
    cli::{
        Failure, output,
        rows::{Boards, Notes},
        source,
    },
    puzzle::text::{Container, TextError},
};

/// Room for a board and a goal of 100x100 at one tile a column, several times over.
const MAX_COLUMNS: usize = 100_000;

pub struct Survey {
    pub rows: usize,
    /// A table's columns, or else each name that some row has, in the order in which they first come.
    pub names: Vec<String>,
    pub is_ascii: bool,
}

impl Survey {
    pub fn of(boards: &Boards) -> Result<Self, Failure> {
        let mut survey = Self { rows: 0, names: Vec::new(), is_ascii: true };
        let mut notes = Notes::new(boards, |note: &str| output::note(format_args!("slided: {note}")));
        let (mut known, mut last_names, mut is_warned) = (HashSet::new(), None, false);
        for row in boards.rows()? {
            let record = row?.record;
            notes.take(&record);
            survey.rows += 1;
            let are_known = record.container != Container::Text
                && last_names.as_ref().is_some_and(|last| Arc::ptr_eq(last, &record.names) || *last == record.names);
            for text in [record.values.as_slice(), if are_known { "" } else { record.names.as_slice() }] {
                survey.is_ascii &= text.is_ascii() && !(record.container == Container::Json && text.contains("\\u"));
                if source::is_garbled(text) && !std::mem::replace(&mut is_warned, true) {
                    let cause = format!("line {} or the header has a cell that would be garbled", record.line);
                    // With the encoding named, the damage may well be in the file itself.
                    boards
                        .source
                        .encoding
                        .ok_or_else(|| Failure::bad_input(anyhow!("{cause}. {}", boards.source.advice())))?;
                    output::note(format_args!("slided: {cause}, and is written as it is read"));
                }
            }
            if are_known {
                continue;
            }
            for (at, name) in record.names.iter().enumerate() {
                let is_used = record.container != Container::Text || !record.values[at].is_empty();
                if record.container == Container::Table || (is_used && !known.contains(name)) {
                    known.insert(name.to_owned());
                    survey.names.push(name.to_owned());
                }
            }
            if survey.names.len() > MAX_COLUMNS {
                return Err(boards.refuse(anyhow!("there are more than {MAX_COLUMNS} columns or keys")));
            }
            last_names = Some(Arc::clone(&record.names));
        }
        if survey.rows > 0 { Ok(survey) } else { Err(boards.refuse(TextError::no_board())) }
    }
}
