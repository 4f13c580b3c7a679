//! A goal as a flag or a field gives it, before the size of its board is known.

use std::{fmt, str::FromStr};

use super::error::{Cause, Error};
use crate::puzzle::{
    Goal, Grouping, Layout, Shape,
    text::{
        self, GroupText,
        message::{self, Object},
        quote,
    },
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GoalForm {
    Layout(Layout),
    /// A board, perhaps with wildcards or repeated numbers.
    Text(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GoalSpec {
    pub form: GoalForm,
    pub groups: GroupText,
}

impl Default for GoalSpec {
    fn default() -> Self {
        GoalForm::Layout(Layout::BlankLast).into()
    }
}

impl From<GoalForm> for GoalSpec {
    fn from(form: GoalForm) -> Self {
        Self { form, groups: GroupText::None }
    }
}

impl GoalSpec {
    /// The goal for boards of a shape. A layout needs the shape, and a board need only fit it.
    pub fn resolve(&self, shape: Option<Shape>) -> Result<Goal, Error> {
        let goal = match &self.form {
            GoalForm::Layout(layout) => Goal::of(*layout, shape.ok_or(Cause::ScrambleNeedsSize)?),
            GoalForm::Text(text) => text::read_goal(text, shape).map_err(|error| Cause::Text(error.cause))?,
        };
        Ok(self.groups.apply(goal).map_err(Cause::Groups)?)
    }

    /// Reads the API's `Goal` message, or a board's message.
    fn of_message(object: &Object, text: &str) -> Result<Self, Cause> {
        const KEYS: [&str; 4] = ["layout", "board", "groups", "grouping"];
        if let Some((key, _)) = object.0.iter().find(|(key, _)| !KEYS.contains(&&**key)) {
            return match object.get("groups").or(object.get("grouping")) {
                Some(_) => Err(Cause::GoalMessage(format!("it has the key {}", quote(key)))),
                None => Ok(GoalForm::Text(text.to_owned()).into()),
            };
        }
        let [layout, board, groups, grouping] = KEYS.map(|key| object.get(key).map(message::contents));
        let form = match (layout, board) {
            (Some(_), Some(_)) => return Err(Cause::Other("it has both a layout and a board".to_owned())),
            (None, Some(board)) => GoalForm::Text(board.into_owned()),
            (layout, None) => GoalForm::Layout(layout.map_or(Ok(Layout::BlankLast), |name| api_layout(&name))?),
        };
        let groups = groups.map(|numbers| numbers.parse()).transpose()?;
        let grouping = grouping.map(|name| api_grouping(&name)).transpose()?.filter(|it| *it != GroupText::None);
        match (groups, grouping) {
            (Some(_), Some(_)) => Err(Cause::GroupsTwice),
            (groups, grouping) => Ok(Self { form, groups: groups.or(grouping).unwrap_or(GroupText::None) }),
        }
    }
}

fn unknown_goal() -> Cause {
    Cause::UnknownGoal(Layout::ALL.map(Layout::name).join(", "))
}

/// A value of the API's `Layout`, by its name or its number.
fn api_layout(value: &str) -> Result<Layout, Cause> {
    let numbered = || Layout::ALL.get(value.parse::<usize>().ok()?.checked_sub(1)?).copied();
    let name = value.trim_start_matches("LAYOUT_").replace("UNSPECIFIED", Layout::BlankLast.name());
    Layout::named(&name).or_else(numbered).ok_or_else(unknown_goal)
}

/// The same for its `Grouping`, in which 1 is none.
fn api_grouping(value: &str) -> Result<GroupText, Cause> {
    match value.parse::<usize>() {
        Ok(1) => Ok(GroupText::None),
        Ok(number @ 2..) if number - 2 < Grouping::ALL.len() => Ok(GroupText::Named(Grouping::ALL[number - 2])),
        _ => Ok(value.parse()?),
    }
}

/// Catches a misspelt layout or message. Whether the rest is a board depends on the size.
impl FromStr for GoalSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if let Some(layout) = Layout::named(text) {
            Ok(GoalForm::Layout(layout).into())
        } else if let Some(object) = Object::parse(text) {
            Ok(Self::of_message(&object, text)?)
        } else if text.contains(char::is_numeric) || text::read_goal(text, None).is_ok() {
            Ok(GoalForm::Text(text.to_owned()).into())
        } else {
            Err(unknown_goal().into())
        }
    }
}

/// A layout's name or the board's text, and then any groups.
impl fmt::Display for GoalSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match &self.form {
            GoalForm::Layout(layout) => layout.name(),
            GoalForm::Text(text) => text,
        })?;
        if self.groups == GroupText::None { Ok(()) } else { write!(f, " with the groups {}", self.groups) }
    }
}
