//! Decides which tables are in memory, and gets them there.
//!
//! Searches ask for a subject's tables after every slice, and say how many nodes they have spent.
//! The manager answers at once with the best that it has. Whenever that work has grown, a thread
//! makes a `review`: it asks the `plan` whether another set would repay its cost, and loads or builds
//! it within the memory that the `state` accounts for. No worker ever waits for a disk. Tables for goals
//! with groups are never on one, and `grouped` looks after them.

mod context;
mod eviction;
mod grouped;
mod info;
mod ledger;
mod plan;
mod review;
mod schedule;
mod settings;
mod state;

use std::{collections::BTreeMap, io, sync::Arc, time::Duration};

use parking_lot::{Condvar, Mutex, RwLock};

use self::{context::TableContext, ledger::Ledger, plan::Choice, review::Review, schedule::PoolSchedule, state::State};
pub use self::{
    info::{TableInfo, TableKind, TableState},
    settings::{Lifetime, TableSettings},
};
use super::pool::{BuildShare, Pool};
use crate::{
    platform::Runtime,
    puzzle::{Metric, Position},
    tables::{FileStamp, Recipe, SetBuilder, Subject, TableSet, Tables, additive, grouped::GroupSubject},
};

/// The most subjects that are reviewed at once. Only one of them may be a long build.
const MAX_REVIEWS: usize = 4;
/// How often whoever waits for a build hears of its progress.
const REPORT_EVERY: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct TableManager(Arc<TableContext>);

impl TableManager {
    pub(super) fn new(settings: TableSettings, pool: Arc<Pool>, runtime: Runtime) -> Self {
        let clock = runtime.clock().clone();
        let (budget, state, mapped) =
            (settings.budget(crate::platform::memory::limit()), Mutex::default(), RwLock::default());
        Self(Arc::new(TableContext {
            settings,
            budget,
            pool,
            clock,
            runtime,
            state,
            review_ended: Condvar::new(),
            mapped,
        }))
    }

    /// The best tables in memory for a position. With no `nodes`, a search is beginning.
    pub(super) fn request(&self, position: &Position, metric: Metric, nodes: Option<u64>) -> Tables {
        if position.groups().is_none() {
            return self.request_set(Subject { space: position.space(), metric }, nodes).into();
        }
        let tables = GroupSubject::of(position, metric).and_then(|subject| grouped::request(&self.0, subject, nodes));
        tables.map_or(Tables::None, Tables::Grouped)
    }

    /// In a command with several boards, blocks until there is a table of every position, if a space is small enough
    /// for one. Each solution is then read off it, and so is the same wherever the command began.
    pub(super) fn wait_for_whole_table(&self, position: &Position, metric: Metric) {
        let subject = Subject { space: position.space(), metric };
        let has_one = metric == Metric::SingleTile && position.tiles().len() <= additive::MAX_PATTERN + 1;
        if self.0.settings.boards < 2 || !has_one || position.groups().is_some() {
            return;
        }
        let (now, mut state) = (self.0.clock.now(), self.0.state.lock());
        self.0.review_ended.wait_while(&mut state, |state| state.entry(subject, now).is_in_review);
        if !std::mem::replace(&mut state.entry(subject, now).has_been_waited_for, true) {
            let mut review = Review::begin(self.0.clone(), &mut state, subject);
            drop(state);
            let whole = review.choices().into_iter().max_by_key(|choice| choice.recipe.entry_count());
            whole.inspect(|whole| _ = review.fetch(whole, false, BuildShare::Most));
        }
    }

    pub(super) fn request_set(&self, subject: Subject, nodes: Option<u64>) -> Option<Arc<TableSet>> {
        if subject.space.shape.cells() > additive::MAX_CELLS {
            return None;
        }
        let (now, mut state) = (self.0.clock.now(), self.0.state.lock());
        let has_room = state.reviews < MAX_REVIEWS;
        let entry = state.entry(subject, now);
        entry.work += nodes.unwrap_or(0) as f64 * plan::NODE_TIME * entry.speed;
        (entry.searches, entry.used) = (entry.searches + usize::from(nodes.is_none()), now);
        let (tables, (work, time)) = (entry.tables.clone(), entry.next_review);
        if has_room && !entry.is_in_review && (entry.work > work || now >= time) {
            let review = Review::begin(self.0.clone(), &mut state, subject);
            drop(state);
            // If the system has no thread to give, the review ends here and is made later.
            let _ = self.0.runtime.spawn_thread("tables", move || review.run());
        }
        tables
    }

    /// The seconds that a search will take with the tables that it is going to earn, given those that it would
    /// take with the present ones. That is only as good as the `plan`'s figures.
    pub(super) fn time_with_better(&self, position: &Position, metric: Metric, seconds: f64) -> f64 {
        let (subject, state) = (Subject { space: position.space(), metric }, self.0.state.lock());
        let Some(entry) = state.entries.get(&subject).filter(|_| position.groups().is_none()) else { return seconds };
        let fastest = entry.prepared.as_ref().map_or(f64::INFINITY, plan::speed);
        let may_come = |recipe: &Recipe| {
            let fits = plan::build_bytes(recipe) <= self.0.budget.unasked;
            (fits || entry.prepared.as_ref() == Some(recipe)) && plan::speed(recipe) <= fastest
        };
        let time_with = |recipe: Recipe| {
            let share_left = match entry.fetch.as_ref().filter(|fetch| fetch.recipe == recipe) {
                Some(fetch) if fetch.state == TableState::Loading => 0.0,
                fetch => 1.0 - fetch.map_or(0.0, |fetch| fetch.share),
            };
            let building = share_left * plan::build_time(&recipe) / self.0.pool.workers() as f64;
            building + seconds * entry.speed / plan::speed(&recipe)
        };
        Recipe::all(subject).into_iter().filter(may_come).map(time_with).fold(seconds, f64::min)
    }

    /// Whether all tables that searches have used are as they were when they were checked.
    pub(super) fn are_intact(&self) -> bool {
        self.0.mapped.read().iter().all(FileStamp::holds)
    }

    /// Loads or builds sets in the background, one after another, and keeps them in memory.
    pub fn prepare(&self, recipes: Vec<Recipe>) -> io::Result<()> {
        let manager = self.clone();
        self.0.runtime.spawn_thread("tables", move || {
            recipes.into_iter().for_each(|recipe| manager.review_for(recipe).run());
        })
    }

    /// The same for one set, blocking until it is there and reporting the share of its build that is done.
    pub fn prepare_now(&self, recipe: Recipe, report: impl Fn(Subject, f64)) {
        let review = self.review_for(recipe);
        // If the system has no thread to give, searches go on with the tables that they have.
        let _ = self.0.runtime.spawn_thread("tables", move || review.run());
        self.wait(report);
    }

    fn review_for(&self, recipe: Recipe) -> Review {
        let (subject, review) = (recipe.subject, self.wait_for_review(recipe.subject));
        self.0.state.lock().entry(subject, self.0.clock.now()).prepared = Some(recipe);
        review
    }

    /// Gets a subject's fastest saved set into memory, or its strongest quick one, and no other after that.
    /// A second call for one subject would wait for ever.
    pub fn warm(&self, subject: Subject) -> Option<TableKind> {
        let mut review = self.wait_for_review(subject);
        let mut choices = review.choices();
        choices.retain(|choice| choice.file.is_some() || TableKind::of(&choice.recipe) == TableKind::Quick);
        choices.sort_by(|a, b| plan::speed(&b.recipe).total_cmp(&plan::speed(&a.recipe)));
        let ready = choices.into_iter().find(|choice| review.fetch(choice, true, BuildShare::Half));
        review.freeze();
        ready.map(|Choice { recipe, .. }| TableKind::of(&recipe))
    }

    /// Builds the strongest tables that fit for a goal with groups, and returns whether there are any.
    pub fn warm_grouped(&self, subject: GroupSubject) -> bool {
        grouped::warm(&self.0, subject)
    }

    fn wait_for_review(&self, subject: Subject) -> Review {
        let mut state = self.0.state.lock();
        self.0.review_ended.wait_while(&mut state, |state| state.entry(subject, self.0.clock.now()).is_in_review);
        Review::begin(self.0.clone(), &mut state, subject)
    }

    /// Builds a set on the workers, and hands it over. It hears of the share that is done.
    pub fn build(&self, builder: SetBuilder, report: &dyn Fn(f64)) -> io::Result<TableSet> {
        builder.run(&PoolSchedule::new(&self.0.pool, BuildShare::Half, usize::MAX, report))
    }

    /// Blocks while any set is on its way, and reports each build's share that is done.
    pub fn wait(&self, report: impl Fn(Subject, f64)) {
        self.wait_while(|state| state.reviews > 0, report);
    }

    /// Ends a command: blocks until what is being built has been saved, and records what other sets would have saved.
    pub fn finish(&self, report: impl Fn(Subject, f64)) {
        let Some(store) = self.0.settings.writable_store() else { return };
        self.0.state.lock().is_closing = true;
        let is_patient = self.0.settings.lifetime == Lifetime::Command;
        // A set that is in use already only needs writing, which is brief beside its build.
        let is_awaited = |fetch: &state::Fetch| fetch.will_be_saved && (is_patient || fetch.reserved == 0);
        self.wait_while(|state| state.fetches().any(is_awaited), report);
        let work: Vec<_> = self.0.state.lock().entries.iter().map(|(&subject, entry)| (subject, entry.work)).collect();
        for (subject, work) in work.into_iter().filter(|&(_, work)| work > Ledger::LEAST_SAVING) {
            Ledger::read(store, subject)
                .record(&review::choices(subject, &self.0.settings, |file| file.recipe().ok()), work);
        }
    }

    fn wait_while(&self, is_busy: impl Fn(&State) -> bool, report: impl Fn(Subject, f64)) {
        let mut state = self.0.state.lock();
        while is_busy(&state) {
            if self.0.review_ended.wait_for(&mut state, REPORT_EVERY).timed_out() {
                let building = state.fetches().find(|fetch| fetch.state == TableState::Building);
                building.inspect(|fetch| report(fetch.recipe.subject, fetch.share));
            }
        }
    }

    /// For each subject and kind, the set that is nearest to being used. Quick sets on disk are left out.
    pub fn inventory(&self) -> Vec<TableInfo> {
        let mut found = BTreeMap::new();
        let mut note =
            |subject, kind, state, bytes| found.insert((subject, kind), TableInfo { subject, kind, state, bytes });
        for file in self.0.settings.store.iter().flat_map(|store| store.list("tables")) {
            if !Recipe::quick(file.subject).iter().any(|quick| file.is_labelled(quick)) {
                note(file.subject, TableKind::Full, TableState::OnDisk, file.bytes);
            }
        }
        for (&subject, entry) in &self.0.state.lock().entries {
            if let Some(fetch) = &entry.fetch {
                note(subject, TableKind::of(&fetch.recipe), fetch.state, 0);
            }
            if let Some(set) = &entry.tables {
                note(subject, TableKind::of(&set.recipe), TableState::Ready, set.bytes as u64);
            }
        }
        found.into_values().collect()
    }

    /// The memory that tables hold or have reserved.
    #[cfg(test)]
    pub fn bytes(&self) -> usize {
        self.0.state.lock().bytes()
    }
}
