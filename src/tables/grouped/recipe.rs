//! Which tables serve a goal with groups.

use std::io;

use itertools::{Itertools, iproduct};

use super::{goal::GroupedGoal, index::Index};
use crate::{
    puzzle::{Groups, Metric},
    tables::{
        kind::{Costs, EntryCosts, Kind, Sizes},
        subject::Subject,
    },
};

/// The most entries of each table, in ever larger sets.
const ENTRY_LIMITS: [f64; 4] = [1.2e5, 1e6, 1e7, 2.7e8];
/// The most tables of a set that takes their maximum. Each costs a look-up for every node.
const MAX_ALTERNATIVES: usize = 4;
const ENTRY: EntryCosts = EntryCosts { relative_speed: 1.0, build_seconds: 30e-9, bytes: 1.0 };
/// An exact table leaves nothing to search, so it counts as this many times as fast as others of its size.
const EXACT_SPEEDUP: f64 = 8.0;

/// Everything that decides the contents of a set of tables for groups.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GroupedRecipe {
    pub goal: GroupedGoal,
    /// For each table, the class of each group.
    pub abstractions: Vec<Vec<u8>>,
    /// Whether the tables count no moves of class 0, and have no group in another class twice, so that
    /// they add up. Otherwise they count every move, and the greatest holds.
    pub is_additive: bool,
}

impl GroupedRecipe {
    /// The most tables of a set.
    pub const MAX_TABLES: usize = 8;

    /// Ever larger sets, up to an exact table if that is small enough.
    pub fn all(subject: &Subject) -> Vec<Self> {
        Self::up_to(subject, &ENTRY_LIMITS)
    }

    /// A set for each limit on the entries of a table, unless it would be empty or the same as the last.
    pub fn up_to(subject: &Subject, limits: &[f64]) -> Vec<Self> {
        let Some(goal) = GroupedGoal::of(subject) else { return Vec::new() };
        let recipes = limits.iter().map(|&entries| Self::within(&goal, entries));
        recipes.filter(|recipe| !recipe.abstractions.is_empty()).dedup().collect()
    }

    fn within(goal: &GroupedGoal, entries: f64) -> Self {
        let groups = &goal.groups;
        let orders = goal.orders();
        let recipe = |abstractions, is_additive| Self { goal: goal.clone(), abstractions, is_additive };
        let class_per_group = (0..groups.count() as u8).collect_vec();
        if goal.entries(&class_per_group) <= entries {
            return recipe(vec![class_per_group], false);
        }
        // Where most tiles matter, most moves are of those, and counting them all is what helps.
        if goal.metric == Metric::SingleTile && 2 * groups.count() > groups.shape().cells() + 1 {
            let mut order = &orders[0][..];
            let patterns = std::iter::from_fn(|| goal.take(&mut order, 1, entries));
            return recipe(patterns.take(Self::MAX_TABLES).collect(), true);
        }
        // A class for each group, one for all of them, or one for each two.
        let all = iproduct!([1, usize::MAX, 2], &orders);
        let all = all.filter_map(|(per_class, order)| goal.take(&mut &order[..], per_class, entries));
        let in_order = |classes: &Vec<u8>| Groups::new(groups.shape(), goal.classes_by_cell(classes));
        recipe(all.unique_by(in_order).take(MAX_ALTERNATIVES).collect(), false)
    }

    pub fn is_exact(&self) -> bool {
        self.abstractions[0].iter().all_unique() && !self.is_additive
    }

    fn table_entries(&self) -> impl Iterator<Item = f64> {
        self.abstractions.iter().map(|classes| self.goal.entries(classes))
    }
}

impl Kind for GroupedRecipe {
    fn subject(&self) -> Subject {
        self.goal.subject()
    }

    fn label(&self) -> String {
        format!("{}-entries", self.table_entries().sum::<f64>())
    }

    fn is_sound(&self) -> bool {
        (1..=Self::MAX_TABLES).contains(&self.abstractions.len())
    }

    fn costs(&self) -> Costs {
        // The largest table decides how much a search knows.
        let speedup = ENTRY.times(self.table_entries().fold(0.0, f64::max)).speedup;
        let speedup = if self.is_exact() { EXACT_SPEEDUP * speedup } else { speedup };
        Costs { speedup, ..ENTRY.times(self.table_entries().sum()) }
    }

    fn sizes(&self) -> io::Result<Sizes> {
        // A build has two flags for each rank. Only the index of all groups together can be large.
        let cells = self.goal.groups.shape().cells();
        let bytes = self.table_entries().map(|entries| (entries as usize, 2 * entries as usize / cells));
        Ok(Sizes::of(bytes, if self.is_exact() { 0 } else { Index::MAX_BYTES }))
    }
}
