//! Builds a set of tables, one table after another.

use std::io;

use super::{
    Recipe, Schedule, TableSet,
    additive::{self, signposts},
    merged,
    set::Spec,
};

pub struct SetBuilder {
    recipe: Recipe,
    specs: Vec<Spec>,
}

impl SetBuilder {
    /// Lays the tables out, which for the largest shapes takes some tens of milliseconds.
    pub fn new(recipe: Recipe) -> Self {
        Self { specs: Spec::all(&recipe), recipe }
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
        for spec in self.specs {
            let share = spec.bytes() as f64 / total;
            let part = schedule.part(done, share);
            let entries = match &spec {
                Spec::Additive(pattern) => additive::build(pattern, &part)?,
                Spec::Signposts(layout) => signposts::build(layout, &part)?,
                Spec::Merged(merging) => merged::build(merging, &part)?,
            };
            built.push((spec, entries));
            done += share;
        }
        schedule.pause();
        Ok(TableSet::new(self.recipe, built))
    }
}
