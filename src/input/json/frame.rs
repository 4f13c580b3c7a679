//! A table as pandas' `to_json` writes it, turned into an object for each row.

use std::borrow::Cow;

use itertools::Itertools;

use super::{Member, elements};
use crate::{
    input::MAX_RECORD_BYTES,
    puzzle::text::message::{self, Object},
};

#[derive(Default)]
pub struct Frame {
    /// The objects, one after another and on one line.
    pub text: String,
    /// Each is named by its index.
    pub rows: Vec<Member>,
}

impl Frame {
    /// The rows, if an object has the form of a table.
    pub fn of(object: &Object) -> Option<Self> {
        Self::of_split(object).or_else(|| Self::of_columns(object))
    }

    /// `{"columns": ["id", "board"], "index": [0], "data": [["a", "1 2/0 3"]]}`
    fn of_split(object: &Object) -> Option<Self> {
        if !object.0.iter().all(|(key, _)| ["columns", "index", "data"].contains(&&**key)) {
            return None;
        }
        let names = elements(object.get("columns")?).into_iter().map(message::contents).collect_vec();
        let mut index = object.get("index").map(elements).unwrap_or_default().into_iter().map(message::contents);
        let mut frame = Self::default();
        for cells in elements(object.get("data")?).into_iter().map(elements) {
            if cells.len() != names.len() {
                return None;
            }
            frame.add(index.next().map(Cow::into_owned), names.iter().map(|name| &**name).zip(cells))?;
        }
        Some(frame)
    }

    /// `{"id": {"0": "a"}, "board": {"0": "1 2/0 3"}}`
    fn of_columns(object: &Object) -> Option<Self> {
        let columns = object.0.iter().map(|(_, column)| Object::parse(column)).collect::<Option<Vec<_>>>()?;
        let index = columns.first()?.0.iter().map(|(key, _)| key);
        let has_that_index = |column: &Object| column.0.iter().map(|(key, _)| key).eq(index.clone());
        if !index.clone().all(|key| key.parse::<u64>().is_ok()) || !columns.iter().all(has_that_index) {
            return None;
        }
        let mut frame = Self::default();
        for (row, name) in index.enumerate() {
            let cells = columns.iter().map(|column| column.0[row].1);
            frame.add(Some(name.clone()), object.0.iter().map(|(name, _)| &**name).zip(cells))?;
        }
        Some(frame)
    }

    /// Adds a row of names and raw values, unless the rows would be longer than one object may be.
    fn add<'a>(&mut self, name: Option<String>, cells: impl Iterator<Item = (&'a str, &'a str)>) -> Option<()> {
        let start = self.text.len();
        let members = cells.map(|(name, value)| format!("{}:{}", serde_json::json!(name), value.replace('\n', " ")));
        self.text += &format!("{{{}}}", members.format(","));
        self.rows.push(Member { name, place: start..self.text.len() });
        (self.text.len() <= MAX_RECORD_BYTES).then_some(())
    }
}
