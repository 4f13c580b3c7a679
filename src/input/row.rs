//! A record with the goal and the metric that it is to be solved by.

use super::{
    error::{Cause, Error},
    goal::GoalSpec,
    options::Options,
    record::{Container, Record, Value},
};
use crate::puzzle::{Board, Goal, Metric, Shape, text::GroupText};

pub struct Row {
    pub record: Record,
    pub goal: Result<GoalSpec, Error>,
    pub metric: Metric,
}

impl Row {
    pub(super) fn new(record: Record, options: &Options) -> Self {
        let metric = options.metric.unwrap_or_else(|| match record.given.metric() {
            Some(Value::Setting(metric)) => metric,
            _ => Metric::SingleTile,
        });
        Self { goal: goal(&record, options).map_err(|cause| in_goal(&record, cause)), metric, record }
    }

    /// Whether this is a row of a table that has a title, a total or nothing where its board would be.
    pub fn has_no_board(&self) -> bool {
        self.record.container != Container::Lines && self.record.board.as_ref().is_err_and(Error::is_no_board)
    }

    /// The board and its goal, or the refusal that this row gets.
    pub fn puzzle(&self) -> Result<(&Board, &GoalSpec), &Error> {
        Ok((self.record.board.as_ref()?, self.goal.as_ref()?))
    }

    /// The goal by the file alone.
    pub fn own_goal(&self) -> Option<Goal> {
        let shape = self.record.board.as_ref().ok()?.shape();
        goal(&self.record, &Options::default()).ok()?.resolve(Some(shape)).ok()
    }

    /// Whether options have changed the goal or the groups that the file gives.
    pub(super) fn is_overruled(&self) -> bool {
        let Ok((board, used)) = self.puzzle() else { return false };
        match (self.own_goal(), used.resolve(Some(board.shape())).ok()) {
            (Some(own), Some(used)) => {
                (self.record.given.goal.is_some() && own.board() != used.board())
                    || own.groups().is_some_and(|groups| Some(groups) != used.groups())
            }
            (_, used) => used.is_some(),
        }
    }
}

fn in_goal(record: &Record, cause: Cause) -> Error {
    Cause::Goal { line: record.line, cause: cause.into() }.into()
}

fn goal(record: &Record, options: &Options) -> Result<GoalSpec, Cause> {
    let shape = record.board.as_ref().ok().map(Board::shape);
    let mut goal = match (&options.goal, &record.given.goal) {
        (None, Some(text)) => text.parse().map_err(|error: Error| error.cause)?,
        (goal, _) => goal.clone().unwrap_or_default(),
    };
    let Some(shape) = shape.filter(|_| options.groups.is_none()) else { return options.with_groups(goal, shape) };
    for value in record.given.groups(shape) {
        let Value::Setting(groups @ (GroupText::Named(_) | GroupText::Cells(..))) = value? else { continue };
        if !goal.resolve(Some(shape)).is_ok_and(|goal| goal.groups().is_some()) {
            goal.groups = groups;
        } else if options.goal.is_none() {
            return Err(Cause::GroupsTwice);
        }
    }
    Ok(goal)
}

/// Checks rows, and remembers the last goal that passed, since the next row most likely has it too.
#[derive(Default)]
pub(super) struct GoalCheck(Option<(GoalSpec, Shape)>);

impl GoalCheck {
    /// A goal from the options is left to the call, which may refuse it for some boards only.
    pub fn check(&mut self, row: &Row, options: &Options) -> Result<(), Error> {
        let (board, goal) = row.puzzle().map_err(Clone::clone)?;
        let is_known = self.0.as_ref().is_some_and(|(last, shape)| last == goal && *shape == board.shape());
        if options.goal.is_none() && row.record.given.goal.is_some() && !is_known {
            goal.resolve(Some(board.shape())).map_err(|error| in_goal(&row.record, error.cause))?;
            self.0 = Some((goal.clone(), board.shape()));
        }
        Ok(())
    }
}
