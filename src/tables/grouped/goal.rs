//! A goal with groups, and the ways to sort its groups into classes.

use std::sync::Arc;

use itertools::Itertools;

use crate::{
    puzzle::{Groups, Metric, Space},
    tables::{partition::permutations, subject::Subject},
};

/// Centres of groups are compared in this fraction of a cell.
const CENTRE_SCALE: usize = 1000;

/// A [`Subject`] that has groups.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GroupedGoal {
    pub groups: Arc<Groups>,
    pub blank_group: usize,
    pub metric: Metric,
}

impl GroupedGoal {
    pub fn of(subject: &Subject) -> Option<Self> {
        let groups = subject.groups.clone()?;
        Some(Self { blank_group: groups.of(subject.space.home), groups, metric: subject.metric })
    }

    pub fn subject(&self) -> Subject {
        let home = self.groups.cells(self.blank_group).next().expect("a group has a cell");
        Subject {
            space: Space { shape: self.groups.shape(), home },
            metric: self.metric,
            groups: Some(self.groups.clone()),
        }
    }

    fn tiles(&self, group: usize) -> usize {
        self.groups.size(group) - usize::from(group == self.blank_group)
    }

    /// The number of tiles in each class, given the class of each group.
    pub(super) fn tiles_by_class(&self, classes: &[u8]) -> Vec<usize> {
        let mut counts = vec![0; classes.iter().max().map_or(0, |&last| usize::from(last) + 1)];
        classes.iter().enumerate().for_each(|(group, &class)| counts[usize::from(class)] += self.tiles(group));
        counts
    }

    /// The number of boards of some classes.
    pub(super) fn entries(&self, classes: &[u8]) -> f64 {
        // The blank is one more kind of tile.
        permutations(self.tiles_by_class(classes).into_iter().chain([1]))
    }

    /// The groups that have tiles, but for the background: from each of the four sides inwards.
    pub(super) fn orders(&self) -> [Vec<usize>; 4] {
        let shape = self.groups.shape();
        let background = self.groups.background();
        let groups = (0..self.groups.count()).filter(|&group| self.tiles(group) > 0 && Some(group) != background);
        let centre = |group: usize| {
            let cells = self.groups.cells(group).map(|cell| shape.xy(cell));
            let (x, y) = cells.fold((0, 0), |sum, (x, y)| (sum.0 + x, sum.1 + y));
            [x, y].map(|sum| (CENTRE_SCALE * sum / self.groups.size(group)) as isize)
        };
        [(1, -1), (0, -1), (1, 1), (0, 1)].map(|(axis, sign)| {
            let key = |&group: &usize| [axis, 1 - axis].map(|axis| sign * centre(group)[axis]);
            groups.clone().sorted_by_key(key).collect()
        })
    }

    /// Takes groups off the front for as long as the table stays within `most` entries, and makes a class of
    /// each so many. All others are class 0.
    pub(super) fn take(&self, order: &mut &[usize], per_class: usize, most: f64) -> Option<Vec<u8>> {
        let mut classes = vec![0; self.groups.count()];
        let mut taken = 0;
        while let Some((&group, rest)) = order.split_first() {
            classes[group] = (1 + taken / per_class) as u8;
            // A class of most of the tiles tells as little as one of the few others.
            let tiles = self.tiles_by_class(&classes)[usize::from(classes[group])];
            if self.entries(&classes) > most || 2 * tiles > self.groups.shape().cells() {
                classes[group] = 0;
                break;
            }
            *order = rest;
            taken += 1;
        }
        (taken > 0).then_some(classes)
    }

    pub(super) fn classes_by_cell<'a>(&'a self, classes: &'a [u8]) -> impl Iterator<Item = u8> {
        (0..self.groups.shape().cells()).map(|cell| classes[self.groups.of(cell)])
    }
}
