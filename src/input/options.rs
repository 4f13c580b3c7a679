//! What the user says of a file.

#[cfg(any(test, feature = "cli"))]
use super::error::Error;
use super::{error::Cause, goal::GoalSpec};
use crate::puzzle::{
    Metric, Shape,
    notation::Notation,
    text::{GroupText, Numbering, Rules},
};

/// Columns are given as names or numbers from 1, and ranges such as `first:last`, separated by commas.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub size: Option<Shape>,
    /// Whether a table's first row names its columns.
    pub header: Option<bool>,
    pub board_columns: Option<String>,
    pub goal_column: Option<String>,
    /// The column of moves that make each board from its goal.
    pub scramble_column: Option<String>,
    /// How those moves are written.
    pub notation: Notation,
    /// Whether the boards come in twos: a start, and then its goal.
    pub pairs: bool,
    /// These three overrule what the file gives.
    pub goal: Option<GoalSpec>,
    pub groups: Option<GroupText>,
    pub metric: Option<Metric>,
    /// Whether that goal repeats numbers, so that boards may too. [`Input::open`](super::Input::open) works it out.
    pub repeats: bool,
}

impl Options {
    pub(super) fn completed(self) -> Self {
        let goal = self.goal.as_ref().and_then(|goal| goal.resolve(self.size).ok());
        // Where tiles may repeat, only the size shows where a board ends.
        let size_of_repeats = goal.filter(|goal| goal.board().labels().is_some()).map(|goal| goal.shape());
        Self { size: self.size.or(size_of_repeats), repeats: size_of_repeats.is_some(), ..self }
    }

    pub(super) fn rules(&self) -> Rules {
        Rules { size: self.size, numbering: if self.repeats { Numbering::Repeated } else { Numbering::Distinct } }
    }

    /// Whether the user has said that the file is a table or JSON.
    pub(super) fn names_columns(&self) -> bool {
        self.header == Some(true) || [&self.board_columns, &self.goal_column, &self.scramble_column] != [&None; 3]
    }

    /// The goal by these options alone, for boards of a shape if that is known.
    #[cfg(any(test, feature = "cli"))]
    pub fn goal_for(&self, shape: Option<Shape>) -> Result<GoalSpec, Error> {
        Ok(self.with_groups(self.goal.clone().unwrap_or_default(), shape)?)
    }

    pub(super) fn with_groups(&self, goal: GoalSpec, shape: Option<Shape>) -> Result<GoalSpec, Cause> {
        match (&self.groups, shape) {
            (&Some(GroupText::Cells(_, Some(drawn))), Some(shape)) if drawn != shape => {
                Err(Cause::DrawnGroups { drawn, shape })
            }
            (Some(groups), _) => Ok(GoalSpec { groups: groups.clone(), ..goal }),
            (None, _) => Ok(goal),
        }
    }
}
