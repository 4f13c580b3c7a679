//! Builds a set of tables, in steps that are short enough for the worker pool.

use std::io;

use super::{
    Pages, Recipe, TableSet,
    additive::{self, signposts},
    merged,
    set::Spec,
};

/// How far a build has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    /// The share that is done, from 0 to 1.
    Working(f64),
    Done,
}

/// Fills one table.
pub trait Fill: Send {
    /// Does a fraction of a millisecond of work, or with `parallel` much more on rayon's threads.
    fn step(&mut self, parallel: bool) -> Stage;

    /// The table's entries, once [`Self::step`] has returned [`Stage::Done`].
    fn finish(self: Box<Self>) -> Pages;
}

/// Builds a set, one table after another.
pub struct SetBuilder {
    recipe: Recipe,
    specs: Vec<Spec>,
    built: Vec<Pages>,
    current: Option<Box<dyn Fill>>,
}

impl SetBuilder {
    pub fn new(recipe: Recipe) -> Self {
        Self { specs: Spec::all(&recipe), recipe, built: Vec::new(), current: None }
    }

    /// The most memory that entries take during the build. The table in hand needs up to twice its size.
    pub fn peak_bytes(&self) -> usize {
        let sizes = self.specs.iter().map(Spec::bytes);
        sizes.clone().sum::<usize>() + sizes.max().unwrap_or(0)
    }

    /// Takes a [step](Fill::step) for the table in hand.
    pub fn step(&mut self, parallel: bool) -> io::Result<Stage> {
        let Some(spec) = self.specs.get(self.built.len()) else { return Ok(Stage::Done) };
        let mut builder: Box<dyn Fill> = match (self.current.take(), spec) {
            (Some(builder), _) => builder,
            (None, Spec::Additive(pattern)) => Box::new(additive::Builder::new(pattern.clone())?),
            (None, Spec::Signposts(pattern)) => Box::new(signposts::Builder::new(pattern.clone())?),
            (None, Spec::Merged(merging)) => Box::new(merged::Builder::new(merging.clone())?),
        };
        let mut in_hand = 0.0;
        match builder.step(parallel) {
            Stage::Working(share) => (in_hand, self.current) = (share * spec.bytes() as f64, Some(builder)),
            Stage::Done => self.built.push(builder.finish()),
        }
        let bytes = |specs: &[Spec]| specs.iter().map(Spec::bytes).sum::<usize>() as f64;
        Ok(Stage::Working((bytes(&self.specs[..self.built.len()]) + in_hand) / bytes(&self.specs)))
    }

    /// The set, once [`Self::step`] has returned [`Stage::Done`].
    pub fn finish(self) -> TableSet {
        assert_eq!(self.built.len(), self.specs.len(), "the build is not done");
        TableSet::new(self.recipe, self.specs.into_iter().zip(self.built))
    }

    /// Builds the whole set on rayon's threads, reporting the share that is done.
    pub fn run(mut self, mut report: impl FnMut(f64)) -> io::Result<TableSet> {
        while let Stage::Working(share) = self.step(true)? {
            report(share);
        }
        Ok(self.finish())
    }
}
