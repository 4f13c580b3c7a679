//! What the answers of a data set depend on.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{input::Options, proof::Share, puzzle::Metric};

/// The values of the flags that answers depend on, by their names. One that is empty is left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings(BTreeMap<String, String>);

impl Settings {
    pub fn with(mut self, flag: &str, value: impl ToString) -> Self {
        self.0.extend(Some(value.to_string()).filter(|text| !text.is_empty()).map(|text| (flag.to_owned(), text)));
        self
    }

    pub fn with_optional(self, flag: &str, value: Option<impl ToString>) -> Self {
        self.with(flag, value.map(|value| value.to_string()).unwrap_or_default())
    }

    pub fn with_switch(self, flag: &str, is_on: bool) -> Self {
        self.with_optional(flag, is_on.then_some(true))
    }

    /// `metric` is that of all rows, unless they differ. Options that change a row's own cells need no record.
    pub(super) fn with_reading(self, options: &Options, metric: Option<Metric>, Share { index, count }: Share) -> Self {
        self.with_optional("goal", options.goal.as_ref())
            .with_optional("groups", options.groups.as_ref())
            .with("metric", metric.map_or("that of each row", Metric::name))
            .with("notation", options.notation.name())
            .with_optional("size", options.size)
            .with_optional("board-columns", options.board_columns.as_ref())
            .with_optional("goal-column", options.goal_column.as_ref())
            .with_optional("scramble-column", options.scramble_column.as_ref())
            .with_switch("pairs", options.pairs)
            .with("part", format_args!("{index}/{count}"))
    }

    /// The flags that differ, unless none does.
    pub(super) fn differences(&self, other: &Self) -> Option<String> {
        let flags = self.0.keys().merge(other.0.keys()).dedup();
        let different = flags.filter(|&flag| self.0.get(flag) != other.0.get(flag)).join(" and ");
        Some(different).filter(|flags| !flags.is_empty())
    }
}
