//! Builds a set of tables, one table or one batch of them after another.

use std::{io, sync::Arc};

use itertools::Itertools;

use super::{
    Form, Recipe, Schedule, TableSet,
    additive::{self, multi_source, signposts},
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

    /// The tables that are built at one time. Those of a dynamic set are many and alike.
    fn batches(&self) -> impl Iterator<Item = &[Spec]> {
        self.specs.chunks(if self.recipe.form == Form::Dynamic { multi_source::TABLES } else { 1 })
    }

    /// The most memory that the build takes.
    pub fn peak_bytes(&self) -> usize {
        let mut built = 0;
        let peaks = self.batches().map(|batch| {
            built += bytes(batch);
            match batch {
                [Spec::Additive(pattern), _, ..] => built + multi_source::working_bytes(pattern, batch.len()),
                _ => built + batch[0].working_bytes(),
            }
        });
        peaks.max().unwrap_or(0) + Spec::index_bytes(&self.specs)
    }

    pub fn run(self, schedule: &dyn Schedule) -> io::Result<TableSet> {
        let (total, mut built, mut done) = (bytes(&self.specs) as f64, Vec::new(), 0.0);
        let at_hand = self.at_hand.as_ref().map_or(&[][..], |set| &set.additive);
        for batch in self.batches() {
            let share = bytes(batch) as f64 / total;
            let part = schedule.part(done, share);
            match batch {
                [Spec::Additive(pattern)] => built.push(additive::build(pattern, &part)?),
                [Spec::Signposts(pattern)] => built.push(signposts::build(pattern, at_hand, &part)?),
                [Spec::Merged(merging)] => built.push(merged::build(merging, &part)?),
                _ => built.extend(multi_source::build(&batch.iter().filter_map(Spec::pattern).collect_vec(), &part)?),
            }
            done += share;
        }
        schedule.pause();
        Ok(TableSet::new(self.recipe, self.specs.into_iter().zip_eq(built).collect()))
    }
}

fn bytes(specs: &[Spec]) -> usize {
    specs.iter().map(Spec::bytes).sum()
}
