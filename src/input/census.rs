//! What one pass over a file finds: how many boards it has, and what the user should know of how they were read.

use itertools::Itertools;

use super::{
    error::{Cause, Error},
    goal::GoalSpec,
    options::Options,
    record::Value,
    row::Row,
};
use crate::puzzle::{Metric, Shape, text::GroupText};

/// The most sizes that a summary lists.
const MAX_SHAPES: usize = 4;
/// The most characters of a goal that a summary shows: those of a 5x5 board.
const MAX_GOAL_CHARS: usize = 70;

pub struct Census {
    options: Options,
    /// What there is to say of the file apart from its rows.
    file_notes: Vec<String>,
    rows: usize,
    /// The row of a file that has no other, so that a large board need not be read again.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub(super) only_row: Option<Row>,
    /// The rows that have no board, and the line of the first.
    empty_rows: Option<(usize, usize)>,
    /// One more than are listed, at most.
    shapes: Vec<Shape>,
    first_goal: Option<GoalSpec>,
    goals_differ: bool,
    pub(super) has_own_goal: bool,
    is_overruled: bool,
    groups: SettingColumn,
    metric: SettingColumn,
    has_single_tile: bool,
    has_multi_tile: bool,
}

/// A column that has the name of a setting. It holds that setting in every row, or else labels of the user's own.
struct SettingColumn {
    what: &'static str,
    flag: &'static str,
    has_settings: bool,
    /// The first, with its line.
    label: Option<(usize, String)>,
}

impl SettingColumn {
    fn new(what: &'static str, flag: &'static str) -> Self {
        Self { what, flag, has_settings: false, label: None }
    }

    fn add<T>(&mut self, line: usize, value: Value<T>, is_default: impl Fn(&T) -> bool) -> Result<(), Error> {
        match value {
            Value::Setting(setting) => self.has_settings |= !is_default(&setting),
            Value::Label(text) => _ = self.label.get_or_insert((line, text)),
        }
        let Some((line, value)) = self.label.as_ref().filter(|_| self.has_settings) else { return Ok(()) };
        Err(Cause::MixedSetting { value: value.clone(), what: self.what, flag: self.flag }.at(*line))
    }

    fn note(&self) -> Option<String> {
        let (line, value) = self.label.as_ref()?;
        Some(format!("line {line}: {value} is not {}, and is passed over", self.what))
    }
}

impl Census {
    pub(super) fn new(options: &Options, file_notes: Vec<String>) -> Self {
        Self {
            options: options.clone(),
            file_notes,
            rows: 0,
            only_row: None,
            empty_rows: None,
            shapes: Vec::new(),
            first_goal: None,
            goals_differ: false,
            has_own_goal: false,
            is_overruled: false,
            groups: SettingColumn::new("a grouping, nor a group for each cell", "--grouping"),
            metric: SettingColumn::new("a metric", "--metric"),
            has_single_tile: false,
            has_multi_tile: false,
        }
    }

    pub(super) fn add(&mut self, row: &Row) -> Result<(), Error> {
        let line = row.record.line;
        let given = &row.record.given;
        self.rows += 1;
        if row.has_no_board() {
            self.empty_rows.get_or_insert((0, line)).0 += 1;
        }
        let Ok(board) = &row.record.board else { return Ok(()) };
        if self.shapes.len() <= MAX_SHAPES && !self.shapes.contains(&board.shape()) {
            self.shapes.push(board.shape());
        }
        for value in given.groups(board.shape()).filter(|_| self.options.groups.is_none()) {
            self.groups.add(line, value.map_err(|cause| cause.at(line))?, |groups| *groups == GroupText::None)?;
        }
        if let Some(value) = given.metric().filter(|_| self.options.metric.is_none()) {
            self.metric.add(line, value, |_| false)?;
        }
        self.has_single_tile |= row.metric == Metric::SingleTile;
        self.has_multi_tile |= row.metric == Metric::MultiTile;
        self.has_own_goal |= given.goal.is_some();
        let gives_goal = given.goal.is_some() || !given.groups.is_empty();
        if gives_goal && (self.options.goal.is_some() || self.options.groups.is_some()) && !self.is_overruled {
            self.is_overruled = row.is_overruled();
        }
        if let Ok(goal) = &row.goal {
            self.goals_differ |= goal != self.first_goal.get_or_insert_with(|| goal.clone());
        }
        Ok(())
    }

    /// The number of rows, with those that have no board.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of rows that have a board, good or bad.
    pub fn boards(&self) -> usize {
        self.rows - self.empty_rows.map_or(0, |(count, _)| count)
    }

    /// The metric of all rows, unless they differ.
    pub fn metric(&self) -> Option<Metric> {
        match (self.has_single_tile, self.has_multi_tile) {
            (true, true) => None,
            (false, true) => Some(Metric::MultiTile),
            (_, false) => Some(self.options.metric.unwrap_or(Metric::SingleTile)),
        }
    }

    /// What the user should know, a sentence each.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let overruled = "the goal on the command line is used, and not the one in the input";
        let empty_rows = self.empty_rows.map(|(count, line)| match count {
            1 => format!("line {line} has no board"),
            _ => format!("{count} rows have no board, from line {line}"),
        });
        let summary = (self.boards() > 1).then(|| self.summary());
        let overruled = self.is_overruled.then(|| overruled.to_owned());
        itertools::chain!(
            summary,
            self.file_notes.clone(),
            overruled,
            self.groups.note(),
            self.metric.note(),
            empty_rows
        )
    }

    /// How many boards there are, their size, and their goal with where it came from.
    fn summary(&self) -> String {
        let sizes = match &self.shapes[..] {
            [] => String::new(),
            shapes if shapes.len() > MAX_SHAPES => " of many sizes".to_owned(),
            shapes => format!(" of {}", shapes.iter().format(" and ")),
        };
        let origin = match (self.options.goal.is_some(), self.has_own_goal) {
            (true, _) => "from the command line",
            (false, true) => "from the input",
            (false, false) => "by default",
        };
        let goal = match self.first_goal.as_ref().filter(|_| !self.goals_differ) {
            Some(GoalSpec { form, groups }) => {
                let form = one_line(&GoalSpec::from(form.clone()).to_string());
                let groups = (*groups != GroupText::None).then(|| format!(" and the groups {groups}"));
                format!("the goal {form} {origin}{}", one_line(&groups.unwrap_or_default()))
            }
            None => "goals that the input gives".to_owned(),
        };
        let metric = match self.metric() {
            None => ", in the metrics that the input gives",
            Some(Metric::MultiTile) if self.options.metric.is_none() => ", in the multi-tile metric as the input says",
            Some(_) => "",
        };
        format!("read {} boards{sizes}, with {goal}{metric}", self.boards())
    }
}

/// A goal's text with slashes for its line breaks, and cut short.
fn one_line(text: &str) -> String {
    let mut shown = text.chars().map(|c| if c == '\n' { '/' } else { c }).filter(|c| !c.is_control());
    let start: String = shown.by_ref().take(MAX_GOAL_CHARS).collect();
    if shown.next().is_some() { start + "..." } else { start }
}
