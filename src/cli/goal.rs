//! The flags that give a goal, and how they combine with the goals that boards come with.

use std::{path::PathBuf, str::FromStr};

use clap::{
    Args,
    builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser},
};
use serde_json::{Map, Value};

use super::source;
use crate::{
    puzzle::{
        Grouping, Layout,
        text::{self, Record},
    },
    rpc::proto,
};

const NO_GROUPING: &str = "none";

#[derive(Args, Clone, Default)]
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

    /// The goal of a record, which may have one of its own, or groups. Flags overrule both.
    pub fn message_for(&self, record: &Record) -> Result<proto::Goal, String> {
        let mut goal = message(self.given().or(record.goal.as_deref()).unwrap_or(self.text()))?;
        match (self.group_setting(), &record.groups) {
            (Some(setting), _) => setting.apply_to(&mut goal),
            (None, Some(own)) if !has_groups(&goal) => {
                let advise = |cause| format!("{cause}. If that is not meant for the goal, give --grouping none");
                own.parse::<GroupSetting>().map_err(advise)?.apply_to(&mut goal);
            }
            (None, Some(_)) if self.given().is_none() => return Err("it has groups both within and beside it".into()),
            (None, _) => {}
        }
        Ok(goal)
    }

    /// Whether a flag takes the place of a record's goal, or of its groups, and says something else.
    pub fn overrule(&self, record: &Record) -> bool {
        let differs = |(flag, own): (&str, &str)| {
            own != flag && Layout::named(own).is_none_or(|own| Layout::named(flag) != Some(own))
        };
        let groups_differ = |own: &String| match self.group_setting() {
            Some(setting) => own.parse().as_ref() != Ok(setting),
            None => self.given().is_some() && self.message().as_ref().is_some_and(has_groups),
        };
        self.given().zip(record.goal.as_deref()).is_some_and(differs)
            || record.groups.as_ref().is_some_and(groups_differ)
    }
}

fn has_groups(goal: &proto::Goal) -> bool {
    !goal.groups.is_empty() || goal.grouping != 0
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
#[derive(Clone, PartialEq)]
enum GroupSetting {
    Named(Option<Grouping>),
    /// Row by row. The call checks that there is a number for each cell.
    Cells(Vec<i32>),
}

fn grouping_names() -> Vec<&'static str> {
    Grouping::ALL.map(Grouping::name).into_iter().chain([NO_GROUPING]).collect()
}

impl GroupSetting {
    fn apply_to(&self, goal: &mut proto::Goal) {
        (goal.groups, goal.grouping) = match self {
            Self::Named(grouping) => (Vec::new(), grouping.map_or(0, |it| proto::Grouping::from(it).into())),
            Self::Cells(numbers) => (numbers.clone(), 0),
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
        let words = text.split(|c: char| c.is_whitespace() || ",;/|()[]".contains(c)).filter(|word| !word.is_empty());
        let words: Vec<_> = words.collect();
        let numbers = words.iter().map(|word| word.parse().ok()).collect::<Option<Vec<_>>>();
        let is_drawn = text.contains('/') && words.iter().all(|word| word.len() == words[0].len());
        let letters = || is_drawn.then(|| words.concat().chars().map(|letter| letter as i32).collect());
        numbers.or_else(letters).filter(|cells| cells.len() > 1).map(Self::Cells).ok_or_else(|| {
            format!("{text:.40} is neither a group for each cell nor one of {}", grouping_names().join(", "))
        })
    }
}
