//! The tables in memory for goals with groups.
//!
//! A goal has ever larger recipes. The next is built once the searching that is expected with the
//! present tables would take as long as that build. Such tables have half of the budget at most.

use std::{sync::Arc, time::Instant};

use rustc_hash::FxHashMap;

use super::{
    context::TableContext,
    eviction,
    plan::NODE_TIME,
    review::{LONG_BUILD, WORK_PER_WORKER},
    schedule::PoolSchedule,
};
use crate::{
    engine::pool::BuildShare,
    tables::grouped::{GroupRecipe, GroupSubject, GroupTables},
};

/// The most goals that are kept in mind, and the most that have a build under way.
const MAX_SUBJECTS: usize = 256;
const MAX_BUILDS: usize = 2;
/// The seconds to build an entry, on the scale of the `plan`.
const ENTRY_TIME: f64 = 30e-9;
/// The seconds of expected searching after which a goal's recipes are first looked at.
const FIRST_PRICE: f64 = 2e-3;
/// The most searching that a goal is expected to have ahead, as a multiple of what it has had.
const MOST_REUSE: f64 = 8.0;

struct GroupEntry {
    tables: Option<Arc<GroupTables>>,
    /// The searches so far, and the seconds that they have taken with the present tables.
    searches: usize,
    work: f64,
    /// The expected work that earns the next build.
    price: f64,
    used: Instant,
    /// While a thread has this goal in hand, the memory that it has taken for a build.
    reserved: Option<usize>,
}

impl GroupEntry {
    fn recipe(&self) -> Option<&GroupRecipe> {
        self.tables.as_ref().map(|tables| &tables.recipe)
    }

    fn bytes(&self) -> usize {
        self.recipe().map_or(0, GroupRecipe::bytes) + self.reserved.unwrap_or(0)
    }

    fn may_go(&self, now: Instant) -> bool {
        let is_held = self.tables.as_ref().is_some_and(|tables| Arc::strong_count(tables) > 1);
        self.reserved.is_none() && !is_held && eviction::is_idle(self.used, self.recipe().map_or(0.0, build_time), now)
    }
}

#[derive(Default)]
pub struct GroupState(FxHashMap<GroupSubject, GroupEntry>);

impl GroupState {
    pub fn bytes(&self) -> usize {
        self.0.values().map(GroupEntry::bytes).sum()
    }

    /// A new goal takes the place of the one with the least to lose, if any may go.
    fn entry(&mut self, subject: &GroupSubject, now: Instant) -> Option<&mut GroupEntry> {
        if self.0.len() >= MAX_SUBJECTS && !self.0.contains_key(subject) {
            let idle = self.0.iter().filter(|(_, entry)| entry.may_go(now));
            let least = idle.min_by_key(|(_, entry)| (entry.bytes(), entry.used))?.0.clone();
            self.0.remove(&least);
        }
        let new = || GroupEntry { tables: None, searches: 0, work: 0.0, price: FIRST_PRICE, used: now, reserved: None };
        Some(self.0.entry(subject.clone()).or_insert_with(new))
    }

    /// Takes away the entries that have gone unused for longest, if that can free so many bytes.
    fn evict(&mut self, bytes: usize, now: Instant) -> Option<Vec<GroupEntry>> {
        let idle = self.0.iter().filter(|(_, entry)| entry.tables.is_some() && entry.may_go(now));
        let victims =
            eviction::victims(idle.map(|(subject, entry)| (subject.clone(), entry.used, entry.bytes())), bytes)?;
        Some(victims.iter().filter_map(|subject| self.0.remove(subject)).collect())
    }
}

fn build_time(recipe: &GroupRecipe) -> f64 {
    ENTRY_TIME * recipe.entries()
}

/// The best tables in memory for a goal. With no `nodes`, a search is beginning.
pub fn request(shared: &Arc<TableContext>, subject: GroupSubject, nodes: Option<u64>) -> Option<Arc<GroupTables>> {
    let (now, mut state) = (shared.clock.now(), shared.state.lock());
    let entry = state.grouped.entry(&subject, now)?;
    entry.work += nodes.unwrap_or(0) as f64 * NODE_TIME;
    (entry.searches, entry.used) = (entry.searches + usize::from(nodes.is_none()), now);
    let (tables, expected) = (entry.tables.clone(), entry.work * shared.settings.reuse(entry.searches).min(MOST_REUSE));
    let is_due = entry.reserved.is_none() && expected >= entry.price;
    if is_due && state.grouped.0.values().filter(|entry| entry.reserved.is_some()).count() < MAX_BUILDS {
        state.grouped.entry(&subject, now)?.reserved = Some(0);
        drop(state);
        let (build, present) =
            (Build { shared: shared.clone(), subject }, tables.as_ref().map(|it| it.recipe.entries()));
        // If the system has no thread to give, the build is dropped and begun again later.
        let _ = shared.runtime.spawn_thread("tables", move || build.improve_on(present.unwrap_or(0.0), expected));
    }
    tables
}

/// Builds the strongest tables that fit, and no others after them. Returns whether there are any.
pub fn warm(shared: &Arc<TableContext>, subject: GroupSubject) -> bool {
    let build = Build { shared: shared.clone(), subject };
    build.with_entry(|entry| (entry.price, entry.reserved) = (f64::INFINITY, Some(0)));
    GroupRecipe::all(&build.subject).iter().rev().any(|recipe| build.run(recipe))
}

/// The sole right to change a goal's tables.
struct Build {
    shared: Arc<TableContext>,
    subject: GroupSubject,
}

impl Build {
    fn with_entry<T>(&self, action: impl FnOnce(&mut GroupEntry) -> T) -> Option<T> {
        self.shared.state.lock().grouped.entry(&self.subject, self.shared.clock.now()).map(action)
    }

    /// Builds the largest recipe that some work earns, of those with more than so many entries.
    fn improve_on(self, entries: f64, work: f64) {
        let larger = GroupRecipe::all(&self.subject).into_iter().filter(|recipe| recipe.entries() > entries);
        let (earned, dearer): (Vec<_>, Vec<_>) = larger.partition(|recipe| build_time(recipe) <= work);
        let next = dearer.first().map_or(f64::INFINITY, build_time);
        let built = earned.iter().rev().position(|recipe| self.run(recipe));
        // What did not fit may fit later.
        let price = if earned.is_empty() || built == Some(0) { next } else { 2.0 * work };
        self.with_entry(|entry| entry.price = price);
    }

    /// Returns whether the tables fitted and are in use.
    fn run(&self, recipe: &GroupRecipe) -> bool {
        let Some(evicted) = self.reserve(recipe.bytes()) else { return false };
        drop(evicted);
        let time = build_time(recipe);
        let share = if time < LONG_BUILD { BuildShare::Most } else { BuildShare::Half };
        let schedule = PoolSchedule::new(&self.shared.pool, share, (time / WORK_PER_WORKER) as usize, &|_| ());
        let Ok(tables) = GroupTables::build(recipe.clone(), &schedule) else { return false };
        let _replaced = self.with_entry(|entry| {
            (entry.work, entry.reserved) = (0.0, Some(0));
            entry.tables.replace(tables.into())
        });
        true
    }

    /// Takes memory from the budget. Freeing what made room is slow, so the caller does it with no lock.
    fn reserve(&self, bytes: usize) -> Option<Vec<GroupEntry>> {
        let (budget, now, mut state) = (self.shared.budget, self.shared.clock.now(), self.shared.state.lock());
        let (held, others) = (state.grouped.bytes(), state.bytes() - state.grouped.bytes());
        let most = (budget.unasked / 2).min(budget.all.saturating_sub(others));
        let evicted = state.grouped.evict(held.saturating_sub(most.checked_sub(bytes)?), now)?;
        state.grouped.entry(&self.subject, now)?.reserved = Some(bytes);
        Some(evicted)
    }
}

impl Drop for Build {
    fn drop(&mut self) {
        self.with_entry(|entry| entry.reserved = None);
    }
}
