//! A table as pandas' `to_json` or `to_dict` writes it, turned into an object for each row.

use std::borrow::Cow;

use itertools::Itertools;

use super::{Member, elements};
use crate::{
    input::{
        MAX_RECORD_BYTES,
        names::{self, Role},
    },
    puzzle::{
        Grouping, Layout,
        text::{
            message::{self, Object},
            read_goal,
        },
    },
};

#[derive(Default)]
pub struct Frame {
    /// The objects, one after another and on one line.
    pub text: String,
    /// Each is named by its index, if there is one.
    pub rows: Vec<Member>,
}

impl Frame {
    /// The rows, if an object has the form of a table.
    pub fn of(object: &Object) -> Option<Self> {
        Self::of_split(object).or_else(|| Self::of_columns(object)).or_else(|| Self::of_lists(object))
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

    /// `{"board": ["1 2/0 3", "1 0/3 2"], "goal": ["spiral", "snake"]}`. Without a setting for each row, that is just
    /// a list of boards.
    fn of_lists(object: &Object) -> Option<Self> {
        if !object.0.iter().any(|(key, value)| is_list_of_settings(key, value)) {
            return None;
        }
        let columns = object.0.iter().map(|(_, column)| elements(column)).collect_vec();
        let rows = columns.iter().map(Vec::len).all_equal_value().ok()?;
        let mut frame = Self::default();
        for row in 0..rows {
            frame.add(None, object.0.iter().map(|(name, _)| &**name).zip(columns.iter().map(|column| column[row])))?;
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

/// Whether a key has several goals, groupings or metrics, and not the rows of one goal or of its groups.
fn is_list_of_settings(key: &str, value: &str) -> bool {
    let is_setting: fn(&str) -> bool = match Role::of(key) {
        Some(Role::Metric) => |_| true,
        Some(Role::Groups) => |text| Grouping::named(text).is_some(),
        _ if names::mentions_goal(key) => |text| Layout::named(text).is_some() || read_goal(text, None).is_ok(),
        _ => return false,
    };
    let values = elements(value);
    values.len() > 1 && values.into_iter().all(|value| value == "null" || is_setting(&message::contents(value)))
}
