//! Builds a set of tables, one table after another.

use std::{io, sync::Arc};

use super::{
    Recipe, Schedule, TableSet,
    additive::{self, signposts},
    merged,
    set::Spec,
};

pub struct SetBuilder {
    recipe: Recipe,
    specs: Vec<Spec>,
    at_hand: Option<Arc<TableSet>>,
}

impl SetBuilder {
    /// Lays the tables out, which for the largest shapes takes some tens of milliseconds.
    pub fn new(recipe: Recipe) -> Self {
        Self { specs: Spec::all(&recipe), recipe, at_hand: None }
    }

    /// Offers a set that is in memory, since signposts can be made from its compact tables.
    pub fn reusing(self, at_hand: Option<Arc<TableSet>>) -> Self {
        Self { at_hand, ..self }
    }

    /// The most memory that the build takes.
    pub fn peak_bytes(&self) -> usize {
        let mut built = 0;
        let peaks = self.specs.iter().map(|spec| {
            built += spec.bytes();
            built + spec.working_bytes()
        });
        peaks.max().unwrap_or(0) + Spec::index_bytes(&self.specs)
    }

    pub fn run(self, schedule: &dyn Schedule) -> io::Result<TableSet> {
        let total = self.specs.iter().map(Spec::bytes).sum::<usize>() as f64;
        let (mut built, mut done) = (Vec::new(), 0.0);
        let at_hand = self.at_hand.as_ref().map_or(&[][..], |set| &set.additive);
        for spec in self.specs {
            let share = spec.bytes() as f64 / total;
            let part = schedule.part(done, share);
            let entries = match &spec {
                Spec::Additive(pattern) => additive::build(pattern, &part)?,
                Spec::Signposts(pattern) => signposts::build(pattern, at_hand, &part)?,
                Spec::Merged(merging) => merged::build(merging, &part)?,
            };
            built.push((spec, entries));
            done += share;
        }
        schedule.pause();
        Ok(TableSet::new(self.recipe, built))
    }
}
