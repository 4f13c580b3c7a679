//! One subject's update, on a thread of its own: gets the sets that the policy chooses, and saves them.

use std::{io, sync::Arc, time::Duration};

use itertools::Itertools;

use super::{
    candidates::Source,
    history::History,
    policy::{self, Candidate, Demand},
    schedule::PoolSchedule,
    state::{Context, Current, Entry, FailedFile, Incoming, Stage, State, Wanted},
};
use crate::{
    engine::pool::BuildShare,
    platform::memory::MappedFile,
    tables::{Claim, Loading, Origin, Recipe, Store, StoreError, StoredFile, Subject, TableSet},
};

/// The next update comes when the work has grown by this factor, or after this long, to look for new files and room.
const WORK_GROWTH: f64 = 1.25;
const INTERVAL: Duration = Duration::from_secs(2);
/// How long a set that the system had no memory for is left alone.
const RETRY_AFTER: Duration = Duration::from_secs(60);
/// Builds of fewer seconds than this are not worth a file.
const BRIEF_BUILD: f64 = 0.1;
/// A build uses a worker for each so many seconds, since sharing out a level has a cost of its own.
const SECONDS_PER_WORKER: f64 = 0.02;
/// A build that no one asked for is announced if it takes this much memory.
const ANNOUNCED_BYTES: usize = 256 << 20;
/// A mapped file is ready sooner, but may lack huge pages. So it serves only so many searches, unless it is to be shared,
/// and only boards of so many cells, whose searches are short.
const MOST_MAPPED_SEARCHES: usize = 10_000;
const MOST_MAPPED_CELLS: usize = 16;
/// How many times as fast a search is with a copy, on 4x4.
const COPY_SPEEDUP: f64 = 1.2;

/// How a subject's files are loaded.
pub fn loading(context: &Context, state: &State, subject: &Subject) -> Loading {
    let searches = state.entries.get(subject).map_or(0, |entry| entry.searches).max(state.expected_boards);
    let is_brief = searches <= MOST_MAPPED_SEARCHES && !context.settings.long_lived;
    let is_small = subject.space.shape.cells() <= MOST_MAPPED_CELLS;
    if is_small && (is_brief || context.settings.shares_files) { Loading::Map } else { Loading::Copy }
}

/// The sole right to change a subject's tables.
pub struct Update {
    context: Arc<Context>,
    subject: Subject,
    loading: Loading,
}

/// What an update does next.
enum Action {
    /// Finds out how much memory a build takes, and then decides again.
    Measure(Source),
    /// Gets a set for which memory has been set aside.
    Get(Source, Candidate, BuildShare),
}

impl Update {
    /// The subject must have an entry, and no other update.
    pub fn begin(context: &Arc<Context>, state: &mut State, subject: &Subject) -> Self {
        let update =
            Self { context: context.clone(), subject: subject.clone(), loading: loading(context, state, subject) };
        update.entry(state).is_updating = true;
        state.updates += 1;
        update
    }

    fn entry<'a>(&self, state: &'a mut State) -> &'a mut Entry {
        state.entries.get_mut(&self.subject).expect("an entry stays while it is being updated")
    }

    fn with_entry<T>(&self, action: impl FnOnce(&mut Entry) -> T) -> T {
        action(self.entry(&mut self.context.state.lock()))
    }

    /// Gets one set after another, for as long as the policy chooses any. Only files block it.
    async fn run(self) {
        let mut tried = Vec::new();
        loop {
            let mut sources = self.sources();
            sources.retain(|source| !tried.contains(source));
            let replaced = self.context.state.lock().take_unused();
            drop(replaced);
            match self.decide(sources) {
                None => return,
                Some(Action::Measure(source)) => match source.recipe.sizes() {
                    Ok(sizes) => self.with_entry(|entry| {
                        entry.notes.entry(source.recipe).or_default().peak_bytes = Some(sizes.peak)
                    }),
                    Err(error) => {
                        self.note_failure(&source.recipe, &error);
                        tried.push(source);
                    }
                },
                Some(Action::Get(source, candidate, share)) => {
                    match &source.file {
                        Some(file) => self.load(file, &candidate),
                        None => self.build(&source.recipe, &candidate, share).await,
                    }
                    self.with_entry(|entry| entry.incoming = None);
                    self.context.changed.notify_waiters();
                    tried.push(source);
                }
            }
        }
    }

    fn sources(&self) -> Vec<Source> {
        let is_ruled_out = |file: &StoredFile| {
            self.with_entry(|entry| {
                entry.failed_files.iter().any(|failed| failed.file == *file && !failed.is_worth_retrying)
            })
        };
        let recipe_of = |file: &StoredFile| (!is_ruled_out(file)).then(|| self.usable(file, file.recipe()))?;
        Source::all(&self.subject, self.context.settings.store(), recipe_of)
    }

    /// Asks the policy. If that chooses a set whose memory is known, evicts what must go and sets that memory aside.
    fn decide(&self, mut sources: Vec<Source>) -> Option<Action> {
        let Context { settings, budget, runtime, state, .. } = &*self.context;
        let store =
            settings.writable_store().filter(|_| settings.builds_for_later_runs && self.subject.groups.is_none());
        let history = store.map(|store| History::read(&store, &self.subject));
        let now = runtime.now();

        let mut state = state.lock();
        let entry = state.entries.get(&self.subject).filter(|_| !state.is_closing)?;
        let refused_at = |source: &Source| entry.notes.get(&source.recipe)?.refused_at;
        sources.retain(|source| refused_at(source).is_none_or(|time| now >= time + RETRY_AFTER));
        let peak_bytes =
            |source: &Source| entry.notes.get(&source.recipe)?.peak_bytes.filter(|_| source.file.is_none());
        let candidate = |source: &Source| {
            let candidate = source.candidate(self.loading);
            Candidate {
                wanted: entry.wanted.as_ref().and_then(|wanted| wanted_as(wanted, source)),
                bytes: peak_bytes(source).unwrap_or(candidate.bytes),
                earlier_saving: history.as_ref().map_or(0.0, |history| history.saving(&source.recipe)),
                ..candidate
            }
        };
        let candidates = sources.iter().map(candidate).collect_vec();
        let (resources, residents) = state.resources(&self.subject, *budget, now);
        let decision = policy::decide(&self.demand(&state, entry), &candidates, &resources)?;

        let source = sources.swap_remove(decision.get);
        if source.file.is_none() && peak_bytes(&source).is_none() {
            return Some(Action::Measure(source));
        }
        let candidate = candidates[decision.get];
        decision.evict.into_iter().for_each(|place| state.evict(&residents[place], now));
        self.entry(&mut state).incoming = Some(Incoming {
            recipe: source.recipe.clone(),
            stage: if source.file.is_some() { Stage::Loading } else { Stage::Building },
            reserved_bytes: candidate.bytes,
            will_be_saved: false,
            share_built: 0.0,
        });
        let evicted = state.take_unused();
        drop(state);
        drop(evicted);
        Some(Action::Get(source, candidate, decision.share))
    }

    fn demand(&self, state: &State, entry: &Entry) -> Demand {
        // A mapped set that has served many searches can be replaced by a copy of itself.
        let is_mapped = entry.current.as_ref().is_some_and(|current| current.set.mapped_file().is_some());
        let slowdown = if is_mapped && self.loading == Loading::Copy { COPY_SPEEDUP } else { 1.0 };
        Demand {
            searches: entry.searches,
            work: entry.work,
            boards_left: state.expected_boards.saturating_sub(state.searches_since),
            long_lived: self.context.settings.long_lived,
            has_groups: self.subject.groups.is_some(),
            speedup: entry.speedup() / slowdown,
            most_speedup: match &entry.wanted {
                Some(Wanted::Named(recipe)) => recipe.costs().speedup,
                #[cfg(feature = "cli")]
                Some(Wanted::SavedOrQuick) => 0.0,
                Some(Wanted::UpTo(_)) | None => f64::INFINITY,
            },
        }
    }

    fn is_sharing(&self) -> bool {
        self.context.settings.shares_files && self.loading == Loading::Map
    }

    fn load(&self, file: &StoredFile, candidate: &Candidate) {
        if self.is_sharing() {
            MappedFile::wait_until_old_enough(&file.path);
        }
        if let Some(set) = self.usable(file, file.load(self.loading)) {
            self.install(set, candidate);
            if self.context.settings.save {
                file.mark_used();
            }
        }
    }

    async fn build(&self, recipe: &Recipe, candidate: &Candidate, share: BuildShare) {
        let is_worth_saving = recipe.can_be_saved() && candidate.build_seconds > BRIEF_BUILD;
        let store = self.context.settings.writable_store().filter(|_| is_worth_saving);
        let claim = match store.as_ref().map(|store| self.claim(store, recipe, candidate)) {
            Some(Ok(Some(claim))) => Some(claim),
            // Another process has built it or is building it, and an update will find its file.
            Some(Ok(None)) => return,
            Some(Err(error)) => {
                self.warn_unsaved(&error);
                None
            }
            None => None,
        };
        self.with_incoming(|incoming| incoming.will_be_saved = claim.is_some());
        self.announce(recipe, candidate, store.as_ref().filter(|_| claim.is_some()));

        let report = |share_built| self.with_incoming(|incoming| incoming.share_built = share_built);
        let workers = (candidate.build_seconds / SECONDS_PER_WORKER) as usize;
        let at_hand = self.with_entry(|entry| Some(entry.current.as_ref()?.set.clone()));
        let schedule = PoolSchedule::new(&self.context.pool, &self.context.runtime, share, workers, &report);
        let built = TableSet::build(recipe.clone(), at_hand.as_ref(), &schedule).await;
        drop(schedule);
        // What was made from a file that has changed meanwhile may be wrong.
        if at_hand.is_some_and(|set| set.mapped_file().is_some_and(|file| !file.is_intact())) {
            return;
        }
        let Ok(set) = built.inspect_err(|error| self.note_failure(recipe, error)) else { return };
        self.install(set.clone(), candidate);
        if let Some((claim, store)) = claim.zip(store) {
            // Even if the set cannot be saved, or each later command would build it again.
            History::read(&store, &self.subject).clear();
            drop(claim.save(&set).inspect_err(|error| self.warn_unsaved(error)));
            // The file then takes the place of this process's own copy.
            if self.is_sharing()
                && let Some(file) = self.file_of(recipe)
            {
                self.load(&file, candidate);
            }
        }
    }

    fn with_incoming(&self, change: impl FnOnce(&mut Incoming)) {
        self.with_entry(|entry| entry.incoming.as_mut().map(change));
        self.context.changed.notify_waiters();
    }

    /// The right to save a set, unless another process has it or has just saved that set.
    fn claim(&self, store: &Store, recipe: &Recipe, candidate: &Candidate) -> Result<Option<Claim>, StoreError> {
        let waits = || {
            if candidate.wanted.is_some() {
                tracing::info!(tables = %self.subject, "waiting for another process that is building them");
            }
            candidate.wanted.is_some()
        };
        let claim = store.claim(recipe, candidate.origin(), waits)?;
        Ok(claim.filter(|_| self.file_of(recipe).is_none()))
    }

    fn file_of(&self, recipe: &Recipe) -> Option<StoredFile> {
        self.sources().into_iter().find(|source| source.recipe == *recipe)?.file
    }

    fn install(&self, set: TableSet, candidate: &Candidate) {
        let recipe = set.recipe();
        let current = Current {
            bytes: set.bytes(),
            set,
            speedup: candidate.speedup,
            origin: candidate.origin(),
            seconds_to_get: candidate.seconds(),
        };
        let mut state = self.context.state.lock();
        state.replace(&self.subject, Some(current));
        let entry = self.entry(&mut state);
        entry.last_used = self.context.runtime.now();
        entry.incoming.iter_mut().for_each(|incoming| {
            incoming.stage = Stage::Saving;
            incoming.reserved_bytes = 0;
        });
        drop(state);
        if !recipe.is_quick() {
            tracing::info!(tables = %self.subject, form = recipe.label(), "full tables are in use");
        }
    }

    /// Logs a build that is beginning. A large one that no one asked for is also explained, the first time.
    fn announce(&self, recipe: &Recipe, candidate: &Candidate, saved_in: Option<&Store>) {
        if !recipe.is_quick() {
            tracing::info!(tables = %self.subject, form = recipe.label(), "building full tables");
        }
        let is_first = |entry: &mut Entry| {
            !std::mem::replace(&mut entry.notes.entry(recipe.clone()).or_default().is_announced, true)
        };
        if candidate.origin() == Origin::Requested || candidate.bytes < ANNOUNCED_BYTES || !self.with_entry(is_first) {
            return;
        }
        let kept = match saved_in.map(|store| store.folder(Origin::Automatic)) {
            Some(folder) => format!("They will be saved in {}, which `slided tables clean` empties", folder.display()),
            None => "They will not be saved".to_owned(),
        };
        let mebibytes = candidate.bytes >> 20;
        let message = format!(
            "building tables for {} to speed up its searches, in up to {mebibytes} MiB of memory. {kept}",
            self.subject
        );
        // A server's log shows what is routine, and a command's shows only warnings.
        if self.context.settings.long_lived {
            tracing::info!("{message}");
        } else {
            tracing::warn!("{message}");
        }
    }

    fn note_failure(&self, recipe: &Recipe, error: &io::Error) {
        let now = self.context.runtime.now();
        let is_first =
            self.with_entry(|entry| entry.notes.entry(recipe.clone()).or_default().refused_at.replace(now).is_none());
        // A build is interrupted when the engine stops.
        if is_first && error.kind() != io::ErrorKind::Interrupted {
            tracing::warn!(tables = %self.subject, form = recipe.label(), "{error}; searching with smaller tables");
        }
    }

    fn warn_unsaved(&self, error: &StoreError) {
        if !std::mem::replace(&mut self.context.state.lock().has_warned_of_writes, true) {
            tracing::warn!("{error}; keeping tables in memory only");
        }
    }

    /// What was read from a file. A failure is logged once, and a damaged file is set aside.
    fn usable<T>(&self, file: &StoredFile, read: Result<T, StoreError>) -> Option<T> {
        let error = match read {
            Ok(read) => return Some(read),
            Err(error) if file.may_be_arriving(&error) => return None,
            Err(error) => error,
        };
        let failure = FailedFile { file: file.clone(), is_worth_retrying: error.is_transient() };
        let is_new = self.with_entry(|entry| {
            let is_new = !entry.failed_files.contains(&failure);
            entry.failed_files.retain(|other| other.file.path != file.path);
            entry.failed_files.push(failure);
            is_new
        });
        match (error.is_damage() && self.context.settings.save).then(|| file.set_aside()) {
            Some(Ok(aside)) => tracing::warn!("{error}; moved it to {}", aside.display()),
            _ if is_new => tracing::warn!("{error}"),
            _ => {}
        }
        None
    }

    /// Runs it in the background, and then drops `guard`. If the system has no thread to give, it ends here and is made later.
    pub fn start(self, guard: impl Send + 'static) {
        let runtime = self.context.runtime.clone();
        let _ = runtime.spawn_thread("tables", move || async {
            self.run().await;
            drop(guard);
        });
    }
}

/// Whether a source is one of those wanted, and so whether its set counts as requested.
fn wanted_as(wanted: &Wanted, source: &Source) -> Option<Origin> {
    match wanted {
        Wanted::Named(recipe) => (source.recipe == *recipe).then_some(Origin::Requested),
        Wanted::UpTo(recipe) => (source.recipe.costs().speedup <= recipe.costs().speedup).then_some(Origin::Automatic),
        #[cfg(feature = "cli")]
        Wanted::SavedOrQuick => (source.file.is_some() || source.recipe.is_quick()).then_some(Origin::Automatic),
    }
}

impl Drop for Update {
    fn drop(&mut self) {
        let mut state = self.context.state.lock();
        let entry = self.entry(&mut state);
        entry.is_updating = false;
        entry.incoming = None;
        entry.wanted.take_if(|wanted| matches!(wanted, Wanted::UpTo(_)));
        entry.update_after_work = WORK_GROWTH * entry.work;
        entry.update_at = Some(self.context.runtime.now() + INTERVAL);
        state.updates -= 1;
        drop(state);
        self.context.changed.notify_waiters();
    }
}
