//! A goal's groups as text: the name of a grouping, or a number or a letter for each cell.

use std::{fmt, str::FromStr};

use itertools::Itertools;

use super::quote;
use crate::puzzle::{Goal, Grouping, Groups, Shape};

const NO_GROUPING: &str = "none";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GroupText {
    /// `none`: every tile has its own cell.
    None,
    Named(Grouping),
    /// A number for each cell, row by row, and their shape if they were written in rows.
    Cells(Vec<i32>, Option<Shape>),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GroupsError {
    #[error("{0} is neither a group for each cell nor one of {names}", names = GroupText::names().join(", "))]
    Unknown(String),
    #[error("the goal has groups already, by its wildcards or repeated numbers")]
    Twice,
    #[error("a {shape} goal has {} cells, but {found} were given", shape.cells())]
    Count { shape: Shape, found: usize },
    #[error("it has {0}, and groups are numbered from 0 up")]
    Negative(i32),
}

impl GroupText {
    pub fn names() -> Vec<&'static str> {
        Grouping::ALL.map(Grouping::name).into_iter().chain([NO_GROUPING]).collect()
    }

    /// A goal with these groups.
    pub fn apply(&self, goal: Goal) -> Result<Goal, GroupsError> {
        let shape = goal.shape();
        match self {
            Self::None => Ok(goal),
            _ if goal.groups().is_some() => Err(GroupsError::Twice),
            Self::Named(grouping) => Ok(Goal::with_grouping(goal.board().clone(), *grouping)),
            Self::Cells(numbers, _) if numbers.len() != shape.cells() => {
                Err(GroupsError::Count { shape, found: numbers.len() })
            }
            Self::Cells(numbers, _) => match numbers.iter().find(|&&number| number < 0) {
                Some(&number) => Err(GroupsError::Negative(number)),
                None => Ok(Goal::grouped(goal.board().clone(), Groups::new(shape, numbers))),
            },
        }
    }

    pub fn fits(&self, shape: Shape) -> bool {
        let Self::Cells(numbers, drawn) = self else { return true };
        numbers.len() == shape.cells() && drawn.is_none_or(|drawn| drawn == shape)
    }

    /// Whether a text can be nothing but groups. Letters with nothing between their rows could be any word.
    pub fn is_unmistakable(&self, text: &str) -> bool {
        let Self::Cells(numbers, drawn) = self else { return true };
        drawn.is_some() || text.contains(['\n', '[']) || words(text).count() == numbers.len()
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || ",;/|()[]\"'".contains(c)).filter(|word| !word.is_empty())
}

impl FromStr for GroupText {
    type Err = GroupsError;

    fn from_str(text: &str) -> Result<Self, GroupsError> {
        let name = text.trim().trim_start_matches("GROUPING_");
        if let Some(grouping) = Grouping::named(name) {
            return Ok(Self::Named(grouping));
        } else if name.eq_ignore_ascii_case(NO_GROUPING) || name == "UNSPECIFIED" {
            return Ok(Self::None);
        }
        let numbers = words(text).map(|word| word.parse().ok()).collect::<Option<Vec<_>>>();
        // One word in lower case is more likely a misspelt name than a drawing.
        let is_drawing = words(text).nth(1).is_some() || !text.contains(char::is_lowercase);
        let letters = || words(text).flat_map(str::chars).map(|letter| letter as i32).collect_vec();
        let cells = numbers.or_else(|| is_drawing.then(letters)).filter(|cells| !cells.is_empty());
        let cells = cells.ok_or_else(|| GroupsError::Unknown(quote(text)))?;
        let height = text.split('/').filter(|row| !row.trim().is_empty()).count();
        let is_in_rows = height > 1 && cells.len().is_multiple_of(height);
        let shape = is_in_rows.then(|| Shape::counted(cells.len() / height, height).ok()).flatten();
        Ok(Self::Cells(cells, shape))
    }
}

impl fmt::Display for GroupText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str(NO_GROUPING),
            Self::Named(grouping) => f.write_str(grouping.name()),
            Self::Cells(numbers, _) => numbers.iter().format(" ").fmt(f),
        }
    }
}
