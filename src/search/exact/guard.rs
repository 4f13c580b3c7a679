//! Keeps a search from believing tables whose file has changed under it.
//!
//! Such tables hold anything. A search of them may prune what it should not, find what is no solution, or panic. So
//! whatever it concludes is passed on only if the file is still intact afterwards, and otherwise the search stalls.
//! A stalled search proves nothing, and the table manager soon gives its job other tables.

use std::panic::{self, AssertUnwindSafe};

use super::{
    iteration::{Iteration, StepResult},
    sampling::Sampling,
};
use crate::{puzzle::Moves, tables::TableSet};

/// A search that concludes nothing is checked after so many steps, so that it does not run on for long in vain.
const STEPS_PER_CHECK: u32 = 16;

/// The result of some work on a set, unless its file has changed.
pub fn checked<T>(tables: &TableSet, work: impl FnOnce() -> T) -> Option<T> {
    checked_if(tables, work, |_| true)
}

/// The same, but a result is passed on unchecked unless it `needs_check`.
fn checked_if<T>(tables: &TableSet, work: impl FnOnce() -> T, needs_check: impl FnOnce(&T) -> bool) -> Option<T> {
    let Some(file) = tables.mapped_file() else { return Some(work()) };
    if file.is_known_to_have_changed() {
        return None;
    }
    match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => (!needs_check(&result) || file.is_intact()).then_some(result),
        Err(cause) if file.is_intact() => panic::resume_unwind(cause),
        Err(_) => None,
    }
}

/// The search that `begin` makes with a set, guarded if the set is a mapped file.
pub fn iteration(tables: &TableSet, begin: impl FnOnce() -> Box<dyn Iteration>) -> Box<dyn Iteration> {
    match tables.mapped_file() {
        Some(_) => Box::new(Guarded::new(tables, checked(tables, begin))),
        None => begin(),
    }
}

struct Guarded<T> {
    tables: TableSet,
    /// `None` once it has stalled.
    inner: Option<T>,
    steps: u32,
}

impl<T> Guarded<T> {
    fn new(tables: &TableSet, inner: Option<T>) -> Self {
        Self { tables: tables.clone(), inner, steps: 0 }
    }

    fn run<R>(&mut self, work: impl FnOnce(&mut T) -> R, needs_check: impl FnOnce(&R) -> bool) -> Option<R> {
        let inner = self.inner.as_mut()?;
        let result = checked_if(&self.tables, || work(inner), needs_check);
        self.inner.take_if(|_| result.is_none());
        result
    }
}

impl Iteration for Guarded<Box<dyn Iteration>> {
    /// It was looked up when the search began, and checked then.
    fn estimate(&self) -> u32 {
        self.inner.as_ref().map_or(0, |inner| inner.estimate())
    }

    fn restart(&mut self, bound: u32) {
        self.run(|inner| inner.restart(bound), |()| false);
    }

    fn finds_shorter(&self) -> bool {
        self.inner.as_ref().is_some_and(|inner| inner.finds_shorter())
    }

    fn restart_within(&mut self, bound: u32, prefixes: &[Moves]) {
        self.run(|inner| inner.restart_within(bound, prefixes), |()| false);
    }

    fn sample(&self, bound: u32) -> Box<dyn Sampling> {
        let sampling = self.inner.as_ref().and_then(|inner| checked(&self.tables, || inner.sample(bound)));
        Box::new(Guarded::new(&self.tables, sampling))
    }

    fn step(&mut self, nodes: &mut u64) -> StepResult {
        self.steps = (self.steps + 1) % STEPS_PER_CHECK;
        let is_due = self.steps == 0;
        self.run(|inner| inner.step(nodes), |outcome| is_due || !matches!(outcome, StepResult::Paused))
            .unwrap_or(StepResult::Paused)
    }

    fn split(&mut self) -> Option<Box<dyn Iteration>> {
        let given = self.run(|inner| inner.split(), |_| false)??;
        Some(Box::new(Self::new(&self.tables, Some(given))))
    }
}

impl Sampling for Guarded<Box<dyn Sampling>> {
    fn step(&mut self) -> Option<f64> {
        self.run(|inner| inner.step(), Option::is_some)?
    }
}
