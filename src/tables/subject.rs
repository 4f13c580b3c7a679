//! What a set of tables is for.

use std::{fmt, sync::Arc};

use itertools::Itertools;

use super::geometry::MAX_CELLS;
use crate::puzzle::{Groups, Metric, Position, Shape, Space};

/// The most cells of a goal with groups that has tables.
pub const MAX_CELLS_WITH_GROUPS: usize = 64;

/// A canonical goal and a metric. All positions of one subject can share tables.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Subject {
    /// With groups, the home is the first cell of the blank's group.
    pub space: Space,
    pub metric: Metric,
    pub groups: Option<Arc<Groups>>,
}

impl Subject {
    /// That of a goal whose tiles are all distinct.
    pub fn new(space: Space, metric: Metric) -> Self {
        Self { space, metric, groups: None }
    }

    /// That of a position, unless it is too large for any tables, or a single line that needs none.
    pub fn of(position: &Position, metric: Metric) -> Option<Self> {
        let Space { shape, home } = position.space();
        let most_cells = if position.groups().is_some() { MAX_CELLS_WITH_GROUPS } else { MAX_CELLS };
        if shape.cells() > most_cells || shape.is_line() {
            return None;
        }
        let groups = position.groups().cloned();
        let home = groups.as_ref().map_or(Some(home), |groups| groups.cells(groups.of(home)).next())?;
        Some(Self { space: Space { shape, home }, metric, groups })
    }

    /// The subject without groups that displays as a name, if it is one that can have tables.
    pub fn named(name: &str) -> Option<Self> {
        let (shape, _, x, y, metric) = name.splitn(5, '-').collect_tuple()?;
        let shape: Shape = shape.parse().ok()?;
        let (x, y): (usize, usize) = (x.parse().ok()?, y.parse().ok()?);
        let metric = Metric::ALL.into_iter().find(|known| known.name() == metric)?;
        let is_small = shape.cells() <= MAX_CELLS && x < shape.width() && y < shape.height();
        let subject = is_small.then(|| Self::new(Space { shape, home: shape.cell(x, y) }, metric))?;
        (subject.to_string() == name).then_some(subject)
    }
}

/// The name in files, logs and metrics. Goals with groups are too many to name, so those of a shape share one.
impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.groups {
            None => write!(f, "{}-{}", self.space, self.metric.name()),
            Some(_) => write!(f, "{}-groups-{}", self.space.shape, self.metric.name()),
        }
    }
}
