//! What searches and callers ask about tables.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use itertools::Itertools;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::{
    history::History,
    policy,
    settings::TableSettings,
    state::{Context, Entry, Incoming, Stage, State, Wanted},
    tidy,
    update::{self, Update},
};
use crate::{
    engine::pool::Pool,
    platform::{Mutex, Runtime, Task, memory},
    puzzle::{Metric, Position},
    tables::{Origin, Recipe, Subject, Tables, additive},
};

/// The most subjects that searches have updated at once. Only one of them may be a long build.
const MAX_UPDATES: usize = 4;

/// Why a set that was asked for is not in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PrepareError {
    #[error("the tables need {} MiB, and all tables may take {}", needed >> 20, budget >> 20)]
    TooLarge { needed: usize, budget: usize },
    #[error("there is no room for the tables yet")]
    NoRoom,
}

pub struct TableManager {
    context: Arc<Context>,
    has_searched: Arc<AtomicBool>,
    /// Whatever waits in [`Self::idle`] holds a clone.
    waiters: Arc<()>,
    /// The lock only lets threads share the manager.
    _tidying: Mutex<Task<()>>,
}

impl TableManager {
    pub(in crate::engine) fn new(settings: TableSettings, pool: Arc<Pool>, runtime: Runtime) -> Self {
        let budget = settings.budget(memory::limit());
        let context =
            Arc::new(Context { settings, budget, pool, runtime, state: Mutex::default(), changed: Notify::new() });
        let has_searched = Arc::<AtomicBool>::default();
        let tidying = context.runtime.spawn(tidy::run(context.clone(), has_searched.clone()));
        Self { context, has_searched, waiters: Arc::default(), _tidying: tidying.into() }
    }

    /// The best tables in memory for a position. With no `nodes`, a search is beginning.
    pub(in crate::engine) fn request(&self, position: &Position, metric: Metric, nodes: Option<u64>) -> Tables {
        if !self.has_searched.load(Relaxed) {
            self.has_searched.store(true, Relaxed);
        }
        self.request_for(&Subject::of(position, metric)?, nodes)
    }

    pub(in crate::engine) fn request_for(&self, subject: &Subject, nodes: Option<u64>) -> Tables {
        let now = self.context.runtime.now();
        let mut state = self.context.state.lock();
        let may_update = state.updates < MAX_UPDATES;
        state.searches_since += usize::from(nodes.is_none());
        let entry = state.entry(subject, now)?;
        entry.searches += usize::from(nodes.is_none());
        entry.work += nodes.unwrap_or(0) as f64 * policy::NODE_SECONDS * entry.speedup();
        entry.last_used = now;
        let tables = entry.current.as_ref().map(|current| current.set.clone());
        if tables.as_ref().and_then(|set| set.mapped_file()).is_some_and(|file| file.is_known_to_have_changed()) {
            entry.update_at = Some(now);
            state.replace(subject, None);
            drop(state);
            tracing::warn!("a file of the tables for {subject} changed while it was in use; getting them again");
            return None;
        }
        if may_update && entry.is_due_an_update(now) {
            let update = Update::begin(&self.context, &mut state, subject);
            drop(state);
            update.start(());
        }
        tables
    }

    /// Says that so many boards are about to be solved, which makes tables worth getting sooner.
    pub fn expect_boards(&self, boards: usize) {
        let mut state = self.context.state.lock();
        state.expected_boards = boards;
        state.searches_since = 0;
    }

    /// Where several boards are expected and a space is small enough for a table of every position, waits for that.
    /// Each solution is then read off it, and so does not depend on when it arrived. Returns whether there may be one.
    pub(in crate::engine) async fn await_whole_table(&self, position: &Position, metric: Metric) -> bool {
        let is_small = position.tiles().len() <= additive::MAX_PATTERN + 1 && position.groups().is_none();
        if !is_small || metric != Metric::SingleTile || self.context.settings.long_lived {
            return false;
        }
        let has_several = self.context.state.lock().expected_boards > 1;
        let whole =
            Subject::of(position, metric).filter(|_| has_several).and_then(|subject| Recipe::all(&subject).pop());
        let Some(whole) = whole else { return false };
        let is_first = |entry: &mut Entry| !std::mem::replace(&mut entry.has_awaited_whole_table, true);
        get(&self.context, &whole.subject(), Wanted::UpTo(whole), is_first).await;
        true
    }

    /// Loads or builds a set, whatever the work so far.
    ///
    /// A [requested](Origin::Requested) one stays in memory, and is saved for good. Any other is treated as if searches
    /// had called for it, and if it does not fit, the fastest that does is got in its place.
    pub fn prepare(
        &self,
        recipe: Recipe,
        origin: Origin,
    ) -> impl Future<Output = Result<(), PrepareError>> + Send + use<> {
        let context = self.context.clone();
        async move {
            let subject = recipe.subject();
            let (wanted, budget) = match origin {
                Origin::Requested => (Wanted::Named(recipe.clone()), context.budget.all),
                Origin::Automatic => (Wanted::UpTo(recipe.clone()), context.budget.unasked),
            };
            get(&context, &subject, wanted, |_| true).await;
            let mut state = context.state.lock();
            let entry = state.entries.get_mut(&subject).ok_or(PrepareError::NoRoom)?;
            if entry.speedup() >= recipe.costs().speedup {
                return Ok(());
            }
            let needed = entry.notes.get(&recipe).and_then(|notes| notes.peak_bytes);
            let needed = needed.unwrap_or(recipe.costs().bytes as usize);
            entry.wanted.take_if(|_| needed > budget);
            Err(if needed > budget { PrepareError::TooLarge { needed, budget } } else { PrepareError::NoRoom })
        }
    }

    /// Gets a subject's fastest saved set, or its strongest quick one, and no other after that.
    #[cfg(feature = "cli")]
    pub async fn warm(&self, subject: &Subject) -> Option<super::TableKind> {
        use super::TableKind;

        get(&self.context, subject, Wanted::SavedOrQuick, |_| true).await;
        let is_quick = self.context.state.lock().entries.get(subject)?.current.as_ref()?.set.recipe().is_quick();
        Some(if is_quick { TableKind::Quick } else { TableKind::Full })
    }

    /// Is ready when no set is on its way.
    pub fn idle(&self) -> impl Future<Output = ()> + Send + use<> {
        let context = self.context.clone();
        let waiter = self.waiters.clone();
        async move {
            wait_for(&context, |state| (state.updates == 0).then_some(())).await;
            drop(waiter);
        }
    }

    /// Whether anything is waiting in [`Self::idle`].
    #[cfg(feature = "cli")]
    pub fn is_awaited(&self) -> bool {
        Arc::strong_count(&self.waiters) > 1
    }

    /// Is ready when a build next gets further, a set arrives or an update ends.
    #[cfg(feature = "cli")]
    pub fn changed(&self) -> impl Future<Output = ()> + Send {
        self.context.changed.notified()
    }

    /// A build that is under way, and the share of it that is done.
    pub fn building(&self) -> Option<(Subject, f64)> {
        let state = self.context.state.lock();
        let build = state.incoming().find(|incoming| incoming.stage == Stage::Building)?;
        Some((build.recipe.subject(), build.share_built))
    }

    /// Begins nothing more, and leaves later processes what this one has made: the sets that are being written, with
    /// `wait_for_builds` those that are being built, and the history of what other sets would have saved.
    pub async fn close(&self, wait_for_builds: bool) {
        let context = &self.context;
        let Some(store) = context.settings.writable_store() else { return };
        context.state.lock().is_closing = true;
        let is_awaited = |set: &Incoming| set.will_be_saved && (wait_for_builds || set.stage == Stage::Saving);
        wait_for(context, |state| (!state.incoming().any(is_awaited)).then_some(())).await;

        let records = {
            let state = context.state.lock();
            let entries = state
                .entries
                .iter()
                .filter(|(subject, entry)| subject.groups.is_none() && entry.work > History::LEAST_SAVING);
            entries
                .map(|(subject, entry)| (subject.clone(), update::loading(context, &state, subject), entry.work))
                .collect_vec()
        };
        if !records.is_empty() {
            let ended = CancellationToken::new();
            let guard = ended.clone().drop_guard();
            // If the system has no thread to give, a later build is only delayed.
            let _ = context.runtime.spawn_thread("tables", || async move {
                records.iter().for_each(|(subject, loading, work)| History::record(&store, subject, *loading, *work));
                drop(guard);
            });
            ended.cancelled().await;
        }
    }

    /// The seconds that a search will take with the tables that it is going to get, given those that it would
    /// take with the present ones. That is only as good as the recipes' costs.
    pub(in crate::engine) fn time_with_better(&self, position: &Position, metric: Metric, seconds: f64) -> f64 {
        let Some(subject) = Subject::of(position, metric).filter(|subject| subject.groups.is_none()) else {
            return seconds;
        };
        let state = self.context.state.lock();
        let Some(entry) = state.entries.get(&subject) else { return seconds };
        let may_come = |recipe: &Recipe| {
            // A build takes about twice the memory of its set.
            let fits = 2.0 * recipe.costs().bytes <= self.context.budget.unasked as f64;
            match &entry.wanted {
                Some(Wanted::Named(named)) => {
                    recipe == named || (fits && recipe.costs().speedup <= named.costs().speedup)
                }
                _ => fits,
            }
        };
        let time_with = |recipe: Recipe| {
            let share_left = match entry.incoming.as_ref().filter(|incoming| incoming.recipe == recipe) {
                Some(incoming) if incoming.stage == Stage::Building => 1.0 - incoming.share_built,
                Some(_) => 0.0,
                None => 1.0,
            };
            let costs = recipe.costs();
            share_left * costs.build_seconds / self.context.pool.workers() as f64
                + seconds * entry.speedup() / costs.speedup
        };
        Recipe::all(&subject).into_iter().filter(may_come).map(time_with).fold(seconds, f64::min)
    }

    #[cfg(any(test, feature = "service"))]
    pub fn inventory(&self) -> Vec<super::TableInfo> {
        super::info::inventory(&self.context)
    }

    /// The memory that tables hold or have reserved.
    #[cfg(test)]
    pub fn bytes(&self) -> usize {
        self.context.state.lock().bytes()
    }
}

/// Waits for a subject's present update to end. Then, if `is_needed` says so, makes one for some sets and waits for that.
async fn get(context: &Arc<Context>, subject: &Subject, wanted: Wanted, is_needed: impl Fn(&mut Entry) -> bool) {
    let begin = |state: &mut State| {
        let Some(entry) = state.entry(subject, context.runtime.now()) else { return Some(None) };
        if entry.is_updating {
            return None;
        }
        if !is_needed(entry) {
            return Some(None);
        }
        // A set that a user named stays wanted.
        if matches!(wanted, Wanted::Named(_)) || !matches!(entry.wanted, Some(Wanted::Named(_))) {
            entry.wanted = Some(wanted.clone());
        }
        Some(Some(Update::begin(context, state, subject)))
    };
    if let Some(update) = wait_for(context, begin).await {
        let ended = CancellationToken::new();
        update.start(ended.clone().drop_guard());
        ended.cancelled().await;
    }
}

/// Waits until `check` gives a value. It is called again at each change.
async fn wait_for<T>(context: &Context, check: impl Fn(&mut State) -> Option<T>) -> T {
    loop {
        let changed = context.changed.notified();
        if let Some(value) = check(&mut context.state.lock()) {
            return value;
        }
        changed.await;
    }
}
