//! The flags that give a goal.

use std::{path::PathBuf, str::FromStr};

use clap::{
    Args,
    builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser},
};

use super::source;
use crate::{
    input::{GoalForm, GoalSpec, Options},
    puzzle::{Shape, text::GroupText},
    rpc::proto,
};

#[derive(Args, Clone, Debug, Default, PartialEq)]
pub struct GoalFlags {
    /// blank-last, blank-first, spiral, snake, or any board, with ? for the tiles that do not matter [default: the one in the input, or blank-last]
    #[arg(long, allow_hyphen_values = true, value_parser = GoalSpec::from_str)]
    goal: Option<GoalSpec>,
    /// Read the goal from a file that holds one board
    #[arg(long, value_name = "PATH", conflicts_with = "goal", value_parser = PathBufValueParser::new().try_map(goal_file))]
    goal_file: Option<GoalSpec>,
    /// Let tiles end anywhere in their group. With none, a grouping in the input is left out
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(GroupText::names()).try_map(|name| name.parse::<GroupText>()))]
    grouping: Option<GroupText>,
    /// The same for any groups, as a number or a letter for each cell of the goal, such as '1 1 1/2 2 2/2 2 0' or AAA/BBB/BB.
    #[arg(long, value_name = "TEXT", conflicts_with = "grouping", value_parser = GroupText::from_str)]
    groups: Option<GroupText>,
}

impl GoalFlags {
    /// The options for reading a file that these flags give.
    pub fn options(&self) -> Options {
        let goal = self.goal_file.as_ref().or(self.goal.as_ref()).cloned();
        Options { goal, groups: self.groups.as_ref().or(self.grouping.as_ref()).cloned(), ..Options::default() }
    }

    /// The goal for boards of a shape.
    pub fn message_of(&self, shape: Shape) -> anyhow::Result<Option<proto::Goal>> {
        Ok(Some(message(&self.options().goal_for(Some(shape))?)))
    }
}

pub fn message(GoalSpec { form, groups }: &GoalSpec) -> proto::Goal {
    let kind = Some(match form {
        GoalForm::Layout(layout) => proto::goal::Kind::Layout(proto::Layout::from(*layout).into()),
        GoalForm::Text(text) => proto::goal::Kind::Board(proto::Board { text: text.clone(), ..Default::default() }),
    });
    proto::Goal { kind, ..groups.into() }
}

fn goal_file(path: PathBuf) -> Result<GoalSpec, String> {
    let text = source::open(&path, None).and_then(|source| Ok(source.whole_text()?));
    let text = text.map_err(|error| format!("{error:#}"))?;
    if text.trim().is_empty() {
        Err("the file is empty".to_owned())
    } else {
        text.parse().map_err(|it| format!("{it}"))
    }
}
