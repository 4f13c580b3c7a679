//! Which tables serve a goal with groups.

use std::sync::Arc;

use itertools::{Itertools, iproduct};

use super::MAX_CELLS;
use crate::puzzle::{Groups, Metric, Position};

/// The most entries of each table, and the most tables, in ever larger sets.
const SIZES: [(f64, usize); 4] = [(1.2e5, 4), (1e6, 4), (1e7, 4), (2.7e8, 4)];

/// What a set of tables for groups is for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GroupSubject {
    pub groups: Arc<Groups>,
    pub blank_group: usize,
    pub metric: Metric,
}

impl GroupSubject {
    /// That of a position with groups, if it is small enough for tables.
    pub fn of(position: &Position, metric: Metric) -> Option<Self> {
        let (groups, shape) = (position.groups()?.clone(), position.shape());
        let blank_group = groups.of(position.space().home);
        (shape.cells() <= MAX_CELLS && !shape.is_line()).then_some(Self { groups, blank_group, metric })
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
        let factorial = |number: usize| (1..=number).map(|factor| factor as f64).product::<f64>();
        let alike: f64 = self.tiles_by_class(classes).into_iter().map(factorial).product();
        factorial(self.groups.shape().cells()) / alike
    }

    /// The groups that have tiles, but for the background: from each of the four sides inwards.
    fn orders(&self) -> [Vec<usize>; 4] {
        let (shape, background) = (self.groups.shape(), self.groups.background());
        let groups = (0..self.groups.count()).filter(|&group| self.tiles(group) > 0 && Some(group) != background);
        let centre = |group: usize| {
            let cells = self.groups.cells(group).map(|cell| shape.xy(cell));
            let (x, y) = cells.fold((0, 0), |sum, (x, y)| (sum.0 + x, sum.1 + y));
            [x, y].map(|sum| (1000 * sum / self.groups.size(group)) as isize)
        };
        [(1, -1), (0, -1), (1, 1), (0, 1)].map(|(axis, sign)| {
            let key = |&group: &usize| [axis, 1 - axis].map(|axis| sign * centre(group)[axis]);
            groups.clone().sorted_by_key(key).collect()
        })
    }

    /// Takes groups off the front for as long as the table stays within `most` entries, and makes a class of
    /// each so many. All others are class 0.
    fn take(&self, order: &mut &[usize], per_class: usize, most: f64) -> Option<Vec<u8>> {
        let (mut classes, mut taken) = (vec![0; self.groups.count()], 0);
        while let Some((&group, rest)) = order.split_first() {
            classes[group] = (1 + taken / per_class) as u8;
            // A class of most of the tiles tells as little as one of the few others.
            let tiles = self.tiles_by_class(&classes)[usize::from(classes[group])];
            if self.entries(&classes) > most || 2 * tiles > self.groups.shape().cells() {
                classes[group] = 0;
                break;
            }
            (*order, taken) = (rest, taken + 1);
        }
        (taken > 0).then_some(classes)
    }
}

/// Everything that decides the contents of a set of tables for groups.
#[derive(Clone, Debug, PartialEq)]
pub struct GroupRecipe {
    pub subject: GroupSubject,
    /// For each table, the class of each group.
    pub abstractions: Vec<Vec<u8>>,
    /// Whether the tables count no moves of class 0, and have no group in another class twice, so that
    /// they add up. Otherwise they count every move, and the greatest holds.
    pub is_additive: bool,
}

impl GroupRecipe {
    /// The most tables of a set.
    pub const MAX_TABLES: usize = 8;

    /// Ever larger sets, up to an exact table if that is small enough.
    pub fn all(subject: &GroupSubject) -> Vec<Self> {
        let recipes = SIZES.into_iter().map(|(entries, tables)| Self::within(subject, entries, tables));
        recipes.filter(|recipe| !recipe.abstractions.is_empty()).dedup().collect()
    }

    pub fn within(subject: &GroupSubject, entries: f64, tables: usize) -> Self {
        let (groups, orders) = (&subject.groups, subject.orders());
        let recipe = |abstractions, is_additive| Self { subject: subject.clone(), abstractions, is_additive };
        let class_per_group = (0..groups.count() as u8).collect_vec();
        if subject.entries(&class_per_group) <= entries {
            return recipe(vec![class_per_group], false);
        }
        // Where most tiles matter, most moves are of those, and counting them all is what helps.
        if subject.metric == Metric::SingleTile && 2 * groups.count() > groups.shape().cells() + 1 {
            let mut order = &orders[0][..];
            let patterns = std::iter::from_fn(|| subject.take(&mut order, 1, entries));
            return recipe(patterns.take(Self::MAX_TABLES).collect(), true);
        }
        let all = iproduct!([1, usize::MAX, 2], &orders);
        let all = all.filter_map(|(per_class, order)| subject.take(&mut &order[..], per_class, entries));
        let in_order = |classes: &Vec<u8>| Groups::new(groups.shape(), subject.classes_by_cell(classes));
        recipe(all.unique_by(in_order).take(tables).collect(), false)
    }

    pub fn is_exact(&self) -> bool {
        self.abstractions[0].iter().all_unique() && !self.is_additive
    }

    pub fn entries(&self) -> f64 {
        self.abstractions.iter().map(|classes| self.subject.entries(classes)).sum()
    }

    /// The memory that the set takes, with what its build and its indexes need.
    pub fn bytes(&self) -> usize {
        let entries = self.entries() as usize;
        entries + 2 * entries / self.subject.groups.shape().cells() + if self.is_exact() { 1 << 20 } else { 5 << 20 }
    }
}

impl GroupSubject {
    fn classes_by_cell<'a>(&'a self, classes: &'a [u8]) -> impl Iterator<Item = u8> {
        (0..self.groups.shape().cells()).map(|cell| classes[self.groups.of(cell)])
    }
}
