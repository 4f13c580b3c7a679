//! A board with the fields that it came among.

use std::{borrow::Cow, sync::Arc};

use csv::StringRecord;
use itertools::Itertools;

use super::{
    error::{Cause, Error},
    goal::GoalSpec,
    names::select,
    options::Options,
};
use crate::puzzle::{
    Board, Metric, Shape,
    text::{self, GroupText, Rules, message, quote},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    /// The fields are a name, a board and a goal, of which the first and the last may be empty.
    Lines,
    Table,
    /// The values are JSON.
    Json,
}

pub struct Record {
    pub container: Container,
    pub line: usize,
    pub names: Arc<StringRecord>,
    pub values: StringRecord,
    pub board: Result<Board, Error>,
    pub(super) given: Given,
}

/// An error here concerns the whole file. One that concerns a single record is in its `board`.
pub(super) type Records = Box<dyn Iterator<Item = Result<Record, Error>> + Send>;

impl Record {
    /// The text of the field at a place.
    pub fn text(&self, at: usize) -> Cow<'_, str> {
        let value = self.values.get(at).unwrap_or_default();
        if self.container == Container::Json { message::contents(value) } else { value.into() }
    }

    /// The text under a name, unless that is missing or empty.
    pub fn named(&self, name: &str) -> Option<Cow<'_, str>> {
        let at = self.names.iter().position(|other| other.trim_ascii().eq_ignore_ascii_case(name))?;
        Some(self.text(at)).filter(|text| !text.trim().is_empty())
    }

    /// The text of the field that has a name or a number. That of several is joined by commas.
    pub fn field(&self, name: &str) -> Result<String, Error> {
        Ok(select(&self.names, name)?.into_iter().map(|at| self.text(at)).join(","))
    }

    /// Takes on a field from outside itself, so that it reaches a data set's output, unless it has one of that name.
    pub(super) fn inherit(&mut self, name: &str, text: Option<&str>) {
        let Some(text) = text.filter(|_| self.named(name).is_none()) else { return };
        let value = if self.container == Container::Json { serde_json::json!(text).to_string() } else { text.into() };
        let others = self
            .names
            .iter()
            .zip(self.values.iter().chain(std::iter::repeat("")))
            .filter(|(other, _)| !other.eq_ignore_ascii_case(name));
        let (names, values): (StringRecord, _) = others.chain([(name, &*value)]).unzip();
        self.names = names.into();
        self.values = values;
    }
}

/// What a file says of how a board is to be solved, as it is written there.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Given {
    /// A layout's name, a board, or a goal's message in JSON.
    pub goal: Option<String>,
    /// Users have labels of their own by the names `groups` and `metric`, so these may be anything.
    pub groups: Vec<String>,
    pub metric: Option<String>,
}

/// What stands under the name of a setting.
pub(super) enum Value<T> {
    Setting(T),
    /// Something else, quoted.
    Label(String),
}

impl Given {
    /// These, or what holds for all boards where they say nothing.
    pub fn or(self, outer: &Self) -> Self {
        Self {
            goal: self.goal.or_else(|| outer.goal.clone()),
            groups: if self.groups.is_empty() { outer.groups.clone() } else { self.groups },
            metric: self.metric.or_else(|| outer.metric.clone()),
        }
    }

    pub fn groups(&self, shape: Shape) -> impl Iterator<Item = Result<Value<GroupText>, Cause>> {
        self.groups.iter().map(move |text| match text.parse().ok().filter(|groups: &GroupText| groups.fits(shape)) {
            Some(groups) if groups.is_unmistakable(text) => Ok(Value::Setting(groups)),
            Some(_) => Err(Cause::WordOrGroups(quote(text))),
            None => Ok(Value::Label(quote(text))),
        })
    }

    pub fn metric(&self) -> Option<Value<Metric>> {
        let text = self.metric.as_ref()?;
        Some(metric_named(text).map_or_else(|| Value::Label(quote(text)), Value::Setting))
    }

    /// The board in a cell or under a key.
    pub fn board(&self, text: &str, size: Option<Shape>, options: &Options) -> Result<Board, Cause> {
        // The grammar would take a list of one object for a board, and pass over its other keys.
        if text.starts_with('[') && message::begins(text) {
            return Err(text::Cause::Several.into());
        }
        let board = text::read(text, Rules { size, ..options.rules() });
        board.or_else(|error| self.with_repeats(text, size).ok_or(error.cause.into()))
    }

    /// Reads again a board that was refused, if its own goal repeats numbers so that it may too.
    pub fn with_repeats(&self, text: &str, size: Option<Shape>) -> Option<Board> {
        let goal: GoalSpec = self.goal.as_ref()?.parse().ok()?;
        let board = text::read_board_with_repeats(text, size).ok()?;
        goal.resolve(Some(board.shape())).ok()?.board().labels().map(|_| board)
    }
}

/// The metric of a name such as `multi-tile`, `MTM` or `METRIC_MULTI_TILE`.
pub(super) fn metric_named(name: &str) -> Option<Metric> {
    let mut letters = name.to_ascii_lowercase();
    letters.retain(char::is_alphanumeric);
    match letters.trim_start_matches("metric").trim_end_matches("metric") {
        "singletile" | "single" | "stm" | "unspecified" => Some(Metric::SingleTile),
        "multitile" | "multi" | "mtm" => Some(Metric::MultiTile),
        _ => None,
    }
}
