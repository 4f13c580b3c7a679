//! One subject's review, on a thread of its own: gets the sets that its work repays, and saves them.

use std::{io, sync::Arc, time::Duration};

use itertools::Itertools;

use super::{
    context::TableContext,
    info::{TableKind, TableState},
    ledger::Ledger,
    plan::{self, Choice, Loading},
    schedule::PoolSchedule,
    settings::{Lifetime, TableSettings},
    state::{Fetch, State, SubjectState},
};
use crate::{
    engine::pool::BuildShare,
    tables::{Claim, Form, Recipe, SaveReason, SetBuilder, Store, StoreError, StoredFile, Subject, TableSet},
};

/// The next review comes when the work has grown by this factor, or after this long, to look for new files.
const WORK_GROWTH: f64 = 1.25;
const INTERVAL: Duration = Duration::from_secs(2);
/// Builds of more seconds than this go one at a time, and those of fewer than this are not worth a file.
pub const LONG_BUILD: f64 = 2.0;
const BRIEF_BUILD: f64 = 0.1;
/// A build uses a worker for each so many seconds, since sharing out a level has a cost of its own.
pub const WORK_PER_WORKER: f64 = 0.02;
/// A large set takes gigabytes, so it is never built on more than this much [reuse](TableSettings::reuse).
const LARGE_REUSE: f64 = 10.0;
/// Later commands are expected to gain this many times what earlier ones would have.
const LEDGER_REUSE: f64 = 2.0;
/// More than the indexes and automaton of any set take.
const MOST_INDEX_BYTES: u64 = 32 << 20;

/// Every set that a subject can have, from its file where `recipe_of` finds one that can be used.
pub fn choices(
    subject: Subject,
    settings: &TableSettings,
    mut recipe_of: impl FnMut(&StoredFile) -> Option<Recipe>,
) -> Vec<Choice> {
    let (store, loading) = (settings.store.iter(), settings.loading(subject));
    let files = store.flat_map(|store| store.list("tables")).filter(|file| file.subject == subject);
    let saved = files.filter_map(|file| Some(Choice::new(recipe_of(&file)?, Some(file), loading)));
    let all = saved.chain(Recipe::all(subject).into_iter().map(|recipe| Choice::new(recipe, None, loading)));
    all.unique_by(|choice| choice.recipe.clone()).collect()
}

/// The memory of a file's set. Its indexes and automaton are not in the file.
fn loaded_bytes(file: &StoredFile) -> usize {
    (file.bytes + file.bytes.clamp(MOST_INDEX_BYTES / 256, MOST_INDEX_BYTES)) as usize
}

fn would_be_second_long_build(state: &State, recipe: &Recipe) -> bool {
    let is_long = |recipe: &Recipe| plan::build_time(recipe) > LONG_BUILD;
    is_long(recipe) && state.fetches().any(|fetch| fetch.state == TableState::Building && is_long(&fetch.recipe))
}

/// The sole right to change a subject's tables.
pub struct Review {
    shared: Arc<TableContext>,
    subject: Subject,
    is_frozen: bool,
}

impl Review {
    pub fn begin(shared: Arc<TableContext>, state: &mut State, subject: Subject) -> Self {
        state.entry(subject, shared.clock.now()).is_in_review = true;
        state.reviews += 1;
        Self { shared, subject, is_frozen: false }
    }

    /// Keeps the subject's tables as they are from now on.
    pub fn freeze(mut self) {
        self.is_frozen = true;
    }

    fn with_entry<T>(&self, action: impl FnOnce(&mut SubjectState) -> T) -> T {
        action(self.shared.state.lock().entry(self.subject, self.shared.clock.now()))
    }

    pub fn run(mut self) {
        let mut tried = Vec::new();
        loop {
            let mut choices = self.choices();
            choices.retain(|choice| !tried.contains(&(choice.recipe.clone(), choice.file.is_some())));
            let Some((choice, is_requested, share)) = self.choose(choices) else { break };
            self.fetch(&choice, is_requested, share);
            tried.push((choice.recipe, choice.file.is_some()));
        }
    }

    pub fn choices(&self) -> Vec<Choice> {
        let is_ruled_out = |file: &StoredFile| self.with_entry(|entry| entry.failed.contains(&(file.clone(), false)));
        let recipe_of = |file: &StoredFile| (!is_ruled_out(file)).then(|| self.usable(file, file.recipe()))?;
        choices(self.subject, &self.shared.settings, recipe_of)
    }

    /// What to get next, whether a user asked for it, and its share of busy workers.
    fn choose(&self, mut choices: Vec<Choice>) -> Option<(Choice, bool, BuildShare)> {
        let settings = &self.shared.settings;
        let ledger = settings.writable_store().filter(|_| settings.lifetime == Lifetime::Command);
        let (ledger, large) = (ledger.map(|store| Ledger::read(store, self.subject)), Recipe::large(self.subject));
        let (budget, now) = (self.shared.budget, self.shared.clock.now());

        let state = self.shared.state.lock();
        let entry = state.entries.get(&self.subject).filter(|_| !state.is_closing)?;
        let (reuse, wanted) = (settings.reuse(entry.searches), entry.prepared.as_ref());
        let is_requested = |choice: &Choice| {
            wanted == Some(&choice.recipe)
                || choice.file.as_ref().is_some_and(|file| file.origin == SaveReason::Requested)
        };
        let is_eligible = |choice: &Choice| {
            let Choice { recipe, file, .. } = choice;
            let bytes = file.as_ref().map(loaded_bytes).or(entry.peaks.get(&recipe.label()).copied());
            let fits = state.victims(recipe, bytes.unwrap_or(0), is_requested(choice), budget, now).is_some();
            let is_too_large = Some(recipe) == large.as_ref() && choice.time() > LARGE_REUSE * entry.work / entry.speed;
            let must_wait = file.is_none() && (is_too_large || would_be_second_long_build(&state, recipe));
            // Whoever prepares a smaller form does not want the larger.
            let is_declined =
                !is_requested(choice) && wanted.is_some_and(|wanted| plan::speed(recipe) > plan::speed(wanted));
            plan::speed(recipe) > entry.speed && (wanted == Some(recipe) || (fits && !must_wait && !is_declined))
        };
        choices.retain(is_eligible);
        for choice in &mut choices {
            let owed = ledger.as_ref().map_or(0.0, |ledger| LEDGER_REUSE * ledger.saving(&choice.recipe));
            let is_free =
                wanted == Some(&choice.recipe) || (settings.lifetime == Lifetime::Daemon && is_requested(choice));
            choice.price = if is_free { 0.0 } else { (choice.price - owed).max(choice.load_time()) };
        }

        // Even before any search, a set that costs nothing is better than none.
        let target = plan::best(&choices, entry.speed, reuse * entry.work + f64::EPSILON)?;
        let next = plan::first_step(&choices, target);
        // Searches give up more of their time to a build that they will gain from themselves.
        let share = match (next.time() < LONG_BUILD, settings.lifetime) {
            (true, Lifetime::TimedCommand | Lifetime::Command) => BuildShare::Most,
            (is_short, _) if is_short || next.time() < 2.0 * entry.work / entry.speed => BuildShare::Half,
            _ => BuildShare::Fifth,
        };
        Some((next.clone(), is_requested(next), share))
    }

    /// Gets a set into memory, and returns whether that worked.
    pub fn fetch(&mut self, choice: &Choice, is_requested: bool, share: BuildShare) -> bool {
        let fetched = match &choice.file {
            Some(file) => self.load(choice, file, is_requested),
            None => self.build(&choice.recipe, is_requested, share),
        };
        self.with_entry(|entry| entry.fetch = None);
        fetched.is_some()
    }

    fn load(&self, choice: &Choice, file: &StoredFile, is_requested: bool) -> Option<()> {
        self.reserve(&choice.recipe, TableState::Loading, loaded_bytes(file), is_requested)?;
        let set = match choice.loading {
            Loading::Copy => self.usable(file, file.load())?,
            Loading::Map => {
                let (set, stamp) = self.usable(file, file.map())?;
                self.shared.mapped.write().push(stamp);
                set
            }
        };
        self.install(Arc::new(set), choice.load_time(), is_requested);
        self.shared.settings.writable_store().inspect(|_| file.mark_used());
        Some(())
    }

    fn build(&self, recipe: &Recipe, is_requested: bool, share: BuildShare) -> Option<()> {
        let (subject, builder, cost) = (self.subject, SetBuilder::new(recipe.clone()), plan::build_time(recipe));
        let bytes = builder.peak_bytes();
        self.with_entry(|entry| entry.peaks.insert(recipe.label(), bytes));
        self.reserve(recipe, TableState::Building, bytes, is_requested)?;
        let store = self.shared.settings.writable_store().filter(|_| cost > BRIEF_BUILD);
        let claim = match store.map(|store| self.claim(store, recipe, is_requested)) {
            Some(Ok(Some(claim))) => Some(claim),
            // Another process has built it or is building it, and a review will find its file.
            Some(Ok(None)) => return None,
            Some(Err(error)) => self.warn_unsaved(&error),
            None => None,
        };
        self.with_entry(|entry| entry.fetch.iter_mut().for_each(|fetch| fetch.will_be_saved = claim.is_some()));

        if TableKind::of(recipe) == TableKind::Full {
            tracing::info!(tables = %subject, form = recipe.label(), "building full tables");
        }
        let report = |done| self.with_entry(|entry| entry.fetch.iter_mut().for_each(|fetch| fetch.share = done));
        let builder = builder.reusing(self.with_entry(|entry| entry.tables.clone()));
        let built =
            builder.run(&PoolSchedule::new(&self.shared.pool, share, (cost / WORK_PER_WORKER) as usize, &report));
        let failed = |error: &io::Error| {
            if error.kind() != io::ErrorKind::Interrupted {
                tracing::error!(tables = %subject, "cannot build tables: {error}");
            }
        };
        let set = Arc::new(built.inspect_err(failed).ok()?);
        self.install(set.clone(), cost, is_requested);
        if let Some((claim, store)) = claim.zip(store) {
            // Even if the set cannot be saved, or each later command would build it again.
            Ledger::read(store, subject).clear();
            drop(claim.save(&set).inspect_err(|error| _ = self.warn_unsaved(error)));
        }
        Some(())
    }

    /// The right to save a set, unless another process has it or has just saved that set.
    fn claim(&self, store: &Store, recipe: &Recipe, is_requested: bool) -> Result<Option<Claim>, StoreError> {
        let waits = || {
            if is_requested {
                tracing::info!(tables = %self.subject, "waiting for another process that is building them");
            }
            is_requested
        };
        let claim =
            store.claim(recipe, if is_requested { SaveReason::Requested } else { SaveReason::Automatic }, waits)?;
        Ok(claim.filter(|_| !self.choices().iter().any(|choice| choice.recipe == *recipe && choice.file.is_some())))
    }

    fn warn_unsaved(&self, error: &StoreError) -> Option<Claim> {
        if !std::mem::replace(&mut self.shared.state.lock().has_warned_of_writes, true) {
            tracing::warn!("{error}; keeping tables in memory only");
        }
        None
    }

    /// Takes memory from the budget, and evicts what must make room.
    fn reserve(&self, recipe: &Recipe, doing: TableState, bytes: usize, is_requested: bool) -> Option<()> {
        let (budget, now) = (self.shared.budget, self.shared.clock.now());
        let mut state = self.shared.state.lock();
        let mut freed = state.sweep();
        let must_wait = doing == TableState::Building && !is_requested && would_be_second_long_build(&state, recipe);
        let victims = state.victims(recipe, bytes, is_requested, budget, now).filter(|_| !must_wait);
        if let Some(victims) = &victims {
            freed.extend(victims.iter().filter_map(|&victim| state.evict(victim, now)));
            let fetch =
                Fetch { recipe: recipe.clone(), state: doing, reserved: bytes, will_be_saved: false, share: 0.0 };
            state.entry(self.subject, now).fetch = Some(fetch);
        } else if let prepared = &mut state.entry(self.subject, now).prepared
            && prepared.take_if(|wanted| wanted == recipe && bytes > budget.all).is_some()
        {
            // The first release gave the compact form this set's name, so memory may have been allowed for that.
            *prepared = Recipe::compact(self.subject).filter(|_| recipe.form == Form::Dynamic);
            let [needed, budget] = [bytes, budget.all].map(|bytes| bytes >> 20);
            tracing::error!(tables = %self.subject, "the tables to prepare need {needed} MiB, and do not fit in a --table-mb of {budget}");
        }
        drop(state);
        victims.map(drop)
    }

    fn install(&self, set: Arc<TableSet>, cost: f64, is_requested: bool) {
        let (kind, form) = (TableKind::of(&set.recipe), set.recipe.label());
        self.shared.state.lock().install(set, cost, is_requested, self.shared.clock.now());
        if kind == TableKind::Full {
            tracing::info!(tables = %self.subject, form, "full tables are in use");
        }
    }

    /// What was read from a file. A failure is logged once, and a damaged file is set aside.
    fn usable<T>(&self, file: &StoredFile, read: Result<T, StoreError>) -> Option<T> {
        let error = match read {
            Ok(read) => return Some(read),
            Err(error) if file.may_be_arriving(&error) => return None,
            Err(error) => error,
        };
        let failure = (file.clone(), error.is_transient());
        let is_new = self.with_entry(|entry| {
            let is_new = !entry.failed.contains(&failure);
            entry.failed.retain(|(other, _)| other.path != file.path);
            entry.failed.push(failure);
            is_new
        });
        match (error.is_damage() && self.shared.settings.writes).then(|| file.set_aside()) {
            Some(Ok(aside)) => tracing::warn!("{error}; moved it to {}", aside.display()),
            _ if is_new => tracing::warn!("{error}"),
            _ => {}
        }
        None
    }
}

impl Drop for Review {
    fn drop(&mut self) {
        let (now, mut state) = (self.shared.clock.now(), self.shared.state.lock());
        let entry = state.entry(self.subject, now);
        (entry.is_in_review, entry.fetch) = (self.is_frozen, None);
        entry.next_review = (WORK_GROWTH * entry.work, now + INTERVAL);
        state.reviews -= 1;
        let _freed = state.sweep();
        drop(state);
        self.shared.review_ended.notify_all();
    }
}
