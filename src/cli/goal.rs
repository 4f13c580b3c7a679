//! The flags that give a goal, and how they combine with the goals that boards come with.

use std::{path::PathBuf, str::FromStr};

use clap::{
    Args,
    builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser},
};
use itertools::Itertools;
use serde_json::{Map, Value};

use super::source;
use crate::{
    puzzle::{
        Board, Grouping, Layout, Shape,
        text::{self, Record},
    },
    rpc::{self, proto},
};

const NO_GROUPING: &str = "none";

#[derive(Args, Clone, Debug, Default, PartialEq)]
pub struct GoalFlags {
    /// blank-last, blank-first, spiral, snake, or any board, with ? for the tiles that do not matter [default: the one in the input, or blank-last]
    #[arg(long, allow_hyphen_values = true, value_parser = checked)]
    goal: Option<String>,
    /// Read the goal from a file that holds one board
    #[arg(long, value_name = "PATH", conflicts_with = "goal", value_parser = PathBufValueParser::new().try_map(goal_file))]
    goal_file: Option<String>,
    /// Let tiles end anywhere in their group. With none, a grouping in the input is left out
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(grouping_names()).try_map(|name| name.parse::<GroupSetting>()))]
    grouping: Option<GroupSetting>,
    /// The same for any groups, as a number or a letter for each cell of the goal, such as '1 1 1/2 2 2/2 2 0' or AAA/BBB/BB.
    #[arg(long, value_name = "TEXT", conflicts_with = "grouping", value_parser = GroupSetting::from_str)]
    groups: Option<GroupSetting>,
}

impl GoalFlags {
    /// A layout's name, a board or a message, if a flag gives one.
    pub fn given(&self) -> Option<&str> {
        self.goal_file.as_deref().or(self.goal.as_deref())
    }

    pub fn text(&self) -> &str {
        self.given().unwrap_or(Layout::BlankLast.name())
    }

    fn group_setting(&self) -> Option<&GroupSetting> {
        self.groups.as_ref().or(self.grouping.as_ref())
    }

    /// The goal by the flags alone.
    pub fn message(&self) -> Option<proto::Goal> {
        let mut goal = message(self.text()).expect("the flag has been checked");
        self.group_setting().inspect(|setting| setting.apply_to(&mut goal));
        Some(goal)
    }

    /// The same for boards of a known shape.
    pub fn message_of(&self, shape: Shape) -> anyhow::Result<Option<proto::Goal>> {
        self.check_drawing(shape).map_err(anyhow::Error::msg).map(|()| self.message())
    }

    fn check_drawing(&self, shape: Shape) -> Result<(), String> {
        match &self.groups {
            Some(GroupSetting::Cells(_, Some(drawn))) if *drawn != shape => {
                Err(format!("--groups is {drawn}, and the board is {shape}"))
            }
            _ => Ok(()),
        }
    }

    /// The goal of a record, which may have one of its own, or groups. Flags overrule both.
    pub fn message_for(&self, record: &Record) -> Result<proto::Goal, String> {
        let text = self.given().or(record.goal.as_deref()).unwrap_or(self.text());
        let (mut goal, shape) = (message(text)?, record.board.as_ref().ok().map(Board::shape));
        if let Some(setting) = self.group_setting() {
            shape.map(|shape| self.check_drawing(shape)).transpose()?;
            setting.apply_to(&mut goal);
            return Ok(goal);
        }
        for setting in own_groups(record).flatten() {
            let has_groups = rpc::goal(&Some(goal.clone()), shape).is_ok_and(|goal| goal.groups().is_some());
            match (has_groups, self.given()) {
                (false, _) => setting.apply_to(&mut goal),
                (true, None) => return Err("its groups are given in two ways".to_owned()),
                (true, Some(_)) => {}
            }
        }
        Ok(goal)
    }

    /// Whether the flags change the goal that a record gives, or its groups.
    pub fn overrule(&self, record: &Record) -> bool {
        if *self == Self::default() || (record.goal.is_none() && own_groups(record).flatten().next().is_none()) {
            return false;
        }
        let shape = record.board.as_ref().ok().map(Board::shape);
        match [&Self::default(), self].map(|flags| rpc::goal(&flags.message_for(record).ok(), shape)) {
            [Ok(own), Ok(used)] => {
                (record.goal.is_some() && own.board() != used.board())
                    || own.groups().is_some_and(|groups| Some(groups) != used.groups())
            }
            [_, used] => used.is_ok(),
        }
    }

    /// Why a record's `grouping` or `groups` is not taken for its goal's. Users have labels of their own by those names.
    pub fn passed_over(&self, record: &Record) -> Option<String> {
        own_groups(record).find_map(Result::err).filter(|_| self.group_setting().is_none())
    }
}

fn own_groups(record: &Record) -> impl Iterator<Item = Result<GroupSetting, String>> {
    let read = |name| {
        let (text, shape) = (record.named(name)?, record.board.as_ref().ok()?.shape());
        let setting = text.parse().ok().filter(|setting: &GroupSetting| setting.fits(shape));
        Some(setting.ok_or_else(|| format!("under {name:?}, {}", refusal(&text))))
    };
    text::GROUP_FIELDS.into_iter().filter_map(read).filter(|setting| *setting != Ok(GroupSetting::Named(None)))
}

/// Catches a misspelt layout or message. Whether the rest is a board depends on the size, so the call decides.
fn message(text: &str) -> Result<proto::Goal, String> {
    let of_kind = |kind| Ok(proto::Goal { kind: Some(kind), ..Default::default() });
    if let Some(layout) = Layout::named(text) {
        return of_kind(proto::goal::Kind::Layout(proto::Layout::from(layout).into()));
    }
    if text.trim_start().starts_with('{') {
        // Any other object may be a board, but the reader of boards would pass over its groups.
        let has_groups = |keys: Map<_, Value>| keys.keys().any(|key| key.to_lowercase().starts_with("group"));
        match serde_json::from_str(text) {
            Ok(goal) => return Ok(goal),
            Err(error) if serde_json::from_str(text).is_ok_and(has_groups) => {
                return Err(format!("it has groups, but is not a Goal message: {error}"));
            }
            Err(_) => {}
        }
    }
    if !text.contains(char::is_numeric) && text::read_goal(text, None).is_err() {
        return Err(format!("it is neither a board nor one of {}", Layout::ALL.map(Layout::name).join(", ")));
    }
    of_kind(proto::goal::Kind::Board(proto::Board { text: text.to_owned(), ..Default::default() }))
}

fn checked(text: &str) -> Result<String, String> {
    message(text).map(|_| text.to_owned())
}

fn goal_file(path: PathBuf) -> Result<String, String> {
    let text = source::read_text(&path).map_err(|error| format!("{error:#}"))?;
    if text.trim().is_empty() { Err("the file is empty".to_owned()) } else { checked(&text) }
}

/// The groups of a goal, as a flag or a field gives them.
#[derive(Clone, Debug, PartialEq)]
enum GroupSetting {
    Named(Option<Grouping>),
    /// A number for each cell, row by row, and their shape if they were written in rows.
    Cells(Vec<i32>, Option<Shape>),
}

fn refusal(text: &str) -> String {
    format!("'{text:.40}' is neither a group for each cell nor one of {}", grouping_names().join(", "))
}

fn grouping_names() -> Vec<&'static str> {
    Grouping::ALL.map(Grouping::name).into_iter().chain([NO_GROUPING]).collect()
}

impl GroupSetting {
    fn fits(&self, shape: Shape) -> bool {
        match self {
            Self::Named(_) => true,
            Self::Cells(numbers, drawn) => numbers.len() == shape.cells() && drawn.is_none_or(|drawn| drawn == shape),
        }
    }

    fn apply_to(&self, goal: &mut proto::Goal) {
        (goal.groups, goal.grouping) = match self {
            Self::Named(grouping) => (Vec::new(), grouping.map_or(0, |it| proto::Grouping::from(it).into())),
            Self::Cells(numbers, _) => (numbers.clone(), 0),
        };
    }
}

impl FromStr for GroupSetting {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.trim().trim_start_matches("GROUPING_");
        let grouping = Grouping::named(name);
        if grouping.is_some() || name.eq_ignore_ascii_case(NO_GROUPING) || name == "UNSPECIFIED" {
            return Ok(Self::Named(grouping));
        }
        let is_separator = |c: char| c.is_whitespace() || ",;/|()[]\"'".contains(c);
        let numbers = text.split(is_separator).filter(|word| !word.is_empty()).map(|word| word.parse().ok());
        // One word in lower case is more likely a misspelt name than a drawing.
        let is_drawing = text.contains(is_separator) || !text.contains(char::is_lowercase);
        let letters = || text.chars().filter(|&c| !is_separator(c)).map(|letter| letter as i32).collect_vec();
        let cells = numbers.collect::<Option<Vec<_>>>().or_else(|| is_drawing.then(letters));
        let cells = cells.filter(|cells| !cells.is_empty()).ok_or_else(|| refusal(text))?;
        let height = text.split('/').filter(|row| !row.trim().is_empty()).count();
        let is_in_rows = height > 1 && cells.len().is_multiple_of(height);
        let shape = Shape::new((cells.len() / height.max(1)) as i64, height as i64).ok().filter(|_| is_in_rows);
        Ok(Self::Cells(cells, shape))
    }
}
