//! Decides which tables a subject should get next. It only weighs figures, and does no I/O.
//!
//! This is the problem of renting or buying skis: the searching that is still to come is taken to be
//! a multiple of what has been done, and the best set is the one for which getting it and then
//! doing that searching take the least time together.
//!
//! Times are in seconds on one core, fitted to `slided bench` and `slided tables build` for 4x4. A
//! faster machine scales them all alike, and being out by a factor of two only moves a build a little.

use crate::{
    puzzle::Metric,
    tables::{Form, Recipe, StoredFile},
};

pub const NODE_TIME: f64 = 50e-9;
/// A set that takes less than this share of the best one's time is got first, to search with meanwhile.
const STOPGAP_SHARE: f64 = 0.125;

/// How many times as fast a search is with a recipe's tables as with none.
pub fn speed(recipe: &Recipe) -> f64 {
    let form = match recipe.form {
        Form::Compact => 1.0,
        Form::Signposts | Form::Dynamic => 2.0,
    };
    2.0 + form * (recipe.entry_count() as f64 / 30_000.0).powf(0.7)
}

/// The seconds to build an entry, and its bytes.
fn per_entry(recipe: &Recipe) -> (f64, f64) {
    match (recipe.subject.metric, recipe.form) {
        (Metric::MultiTile, _) => (30e-9, 0.25),
        (Metric::SingleTile, Form::Compact) => (16e-9, 0.16),
        (Metric::SingleTile, Form::Signposts) => (26e-9, 1.27),
        (Metric::SingleTile, Form::Dynamic) => (5e-9, 0.1),
    }
}

pub fn build_time(recipe: &Recipe) -> f64 {
    1e-3 + per_entry(recipe).0 * recipe.entry_count() as f64
}

/// About the memory that a set takes while it is built.
pub fn build_bytes(recipe: &Recipe) -> usize {
    (2.0 * per_entry(recipe).1 * recipe.entry_count() as f64) as usize
}

/// How a file's tables get into memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loading {
    Copy,
    Map,
}

/// One way to get tables: from a file, or else by building them.
#[derive(Clone, Debug)]
pub struct Choice {
    pub recipe: Recipe,
    pub file: Option<StoredFile>,
    pub loading: Loading,
    /// The time that counts against it: what it takes, less what it would have saved earlier commands.
    pub price: f64,
}

impl Choice {
    pub fn new(recipe: Recipe, file: Option<StoredFile>, loading: Loading) -> Self {
        let unpriced = Self { recipe, file, loading, price: 0.0 };
        Self { price: unpriced.time(), ..unpriced }
    }

    /// The time that its file takes to load, or would if it had one.
    pub fn load_time(&self) -> f64 {
        let per_byte = if self.loading == Loading::Map { 0.25e-9 } else { 1.2e-9 };
        2e-3 + per_byte * per_entry(&self.recipe).1 * self.recipe.entry_count() as f64
    }

    pub fn time(&self) -> f64 {
        if self.file.is_some() { self.load_time() } else { build_time(&self.recipe) }
    }

    /// The time to get these tables and do some work, given as the time that it takes with none.
    pub fn total(&self, work: f64) -> f64 {
        self.price + work / speed(&self.recipe)
    }
}

/// The choice that does some work soonest, unless the present speed does.
pub fn best(choices: &[Choice], present_speed: f64, work: f64) -> Option<&Choice> {
    let best = choices.iter().min_by(|a, b| a.total(work).total_cmp(&b.total(work)))?;
    (best.total(work) < work / present_speed).then_some(best)
}

/// What to get first on the way to a target: the fastest of the choices that are far quicker to get.
pub fn first_step<'a>(choices: &'a [Choice], target: &'a Choice) -> &'a Choice {
    let is_stopgap = |choice: &&Choice| {
        choice.time() < STOPGAP_SHARE * target.time() && speed(&choice.recipe) < speed(&target.recipe)
    };
    let stopgap = choices.iter().filter(is_stopgap).max_by(|a, b| speed(&a.recipe).total_cmp(&speed(&b.recipe)));
    stopgap.map_or(target, |stopgap| first_step(choices, stopgap))
}

#[cfg(test)]
mod tests {
    use itertools::{Itertools, iproduct};

    use super::*;
    use crate::{
        puzzle::{Shape, Space},
        tables::Subject,
    };

    fn choices(width: usize, height: usize, metric: Metric) -> Vec<Choice> {
        let subject = Subject { space: Space { shape: Shape::of(width, height), home: 0 }, metric };
        Recipe::all(subject).into_iter().map(|recipe| Choice::new(recipe, None, Loading::Copy)).collect()
    }

    #[test]
    fn each_recipe_is_faster_than_the_last() {
        for (width, height, metric) in iproduct!(2..=5, 2..=12, [Metric::SingleTile, Metric::MultiTile]) {
            let choices = if width <= height { choices(width, height, metric) } else { continue };
            assert!(choices.iter().map(|choice| speed(&choice.recipe)).is_sorted_by(|a, b| a < b), "{choices:?}");
        }
    }

    #[test]
    fn more_work_buys_larger_tables_and_little_buys_none() {
        let choices = choices(4, 4, Metric::SingleTile);
        let bought = (-40..100).map(|power| best(&choices, 1.0, 1.25_f64.powi(power)).map(|choice| &choice.recipe));
        let expected = [None].into_iter().chain(choices.iter().map(|choice| Some(&choice.recipe)));
        assert_eq!(bought.dedup().collect_vec(), expected.collect_vec());
    }

    #[test]
    fn a_long_build_comes_after_a_short_one() {
        let choices = choices(4, 4, Metric::SingleTile);
        let (smallest, largest) = (&choices[0], &choices[choices.len() - 1]);
        assert!(first_step(&choices, largest).time() < 0.5);
        assert_eq!(first_step(&choices, smallest).recipe, smallest.recipe);
    }
}
