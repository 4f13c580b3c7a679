//! What is in memory or on its way there, and the accounting of that memory.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tokio::sync::Notify;

use super::{
    policy::{self, Budget, Resident, Resources},
    settings::TableSettings,
};
use crate::{
    engine::pool::Pool,
    platform::{Instant, Mutex, Runtime},
    tables::{Origin, Recipe, StoredFile, Subject, TableSet},
};

/// The most subjects that are kept in mind before a goal with groups has to take another's place. Those without groups
/// always have one, since there are only a few hundred of them.
const MAX_SUBJECTS: usize = 512;
/// A goal with groups has its first update after this much work. Most never get so far, and need no thread.
const FIRST_UPDATE_WITH_GROUPS: f64 = 250e-6;

/// What the manager and its threads share.
pub struct Context {
    pub settings: TableSettings,
    pub budget: Budget,
    pub pool: Arc<Pool>,
    pub runtime: Runtime,
    pub state: Mutex<State>,
    /// Woken when a build gets further, a set arrives or an update ends.
    pub changed: Notify,
}

#[derive(Default)]
pub struct State {
    pub entries: FxHashMap<Subject, Entry>,
    /// Sets that have been replaced or evicted, until no search holds them.
    retired: Vec<TableSet>,
    /// The updates that are under way.
    pub updates: usize,
    /// The boards that a caller last said were to come, and the searches that have begun since.
    pub expected_boards: usize,
    pub searches_since: usize,
    pub is_closing: bool,
    pub has_warned_of_writes: bool,
}

/// All that is known of one subject.
pub struct Entry {
    pub current: Option<Current>,
    pub incoming: Option<Incoming>,
    pub wanted: Option<Wanted>,
    /// The searches so far, and their [work](policy).
    pub searches: usize,
    pub work: f64,
    pub last_used: Instant,
    pub is_updating: bool,
    /// An update is due when the work is above this, or at that time.
    pub update_after_work: f64,
    pub update_at: Option<Instant>,
    /// Whether a request has waited for a table of every position, which only the first does.
    pub has_awaited_whole_table: bool,
    pub notes: FxHashMap<Recipe, Notes>,
    /// The files that could not be used.
    pub failed_files: Vec<FailedFile>,
}

/// The set that searches are given.
pub struct Current {
    pub set: TableSet,
    pub speedup: f64,
    pub bytes: usize,
    pub origin: Origin,
    pub seconds_to_get: f64,
}

/// A set that is being loaded, built or saved.
pub struct Incoming {
    pub recipe: Recipe,
    pub stage: Stage,
    /// The memory that is set aside for it, until it is ready.
    pub reserved_bytes: usize,
    pub will_be_saved: bool,
    /// From 0 to 1.
    pub share_built: f64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Loading,
    Building,
    /// It is in use already.
    Saving,
}

/// The sets that a caller wants, whatever the work so far.
#[derive(Clone, PartialEq)]
pub enum Wanted {
    /// One that a user named. It stays in memory, and no faster one is built.
    Named(Recipe),
    /// The fastest that fits, up to this one.
    UpTo(Recipe),
    /// The fastest that is saved or quick. It stays in memory, and no other comes after it.
    #[cfg(feature = "cli")]
    SavedOrQuick,
}

/// What attempts to get a recipe have shown.
#[derive(Default)]
pub struct Notes {
    /// The most memory that its build takes.
    pub peak_bytes: Option<usize>,
    /// When the system last had no memory for it.
    pub refused_at: Option<Instant>,
    pub is_announced: bool,
}

#[derive(PartialEq)]
pub struct FailedFile {
    pub file: StoredFile,
    pub is_worth_retrying: bool,
}

impl Entry {
    fn new(subject: &Subject, now: Instant) -> Self {
        Self {
            current: None,
            incoming: None,
            wanted: None,
            searches: 0,
            work: 0.0,
            last_used: now,
            is_updating: false,
            update_after_work: FIRST_UPDATE_WITH_GROUPS,
            update_at: subject.groups.is_none().then_some(now),
            has_awaited_whole_table: false,
            notes: FxHashMap::default(),
            failed_files: Vec::new(),
        }
    }

    pub fn speedup(&self) -> f64 {
        self.current.as_ref().map_or(1.0, |current| current.speedup)
    }

    pub fn is_due_an_update(&self, now: Instant) -> bool {
        #[cfg(feature = "cli")]
        if self.wanted == Some(Wanted::SavedOrQuick) && self.current.is_some() {
            return false;
        }
        let is_due = self.work > self.update_after_work || self.update_at.is_some_and(|time| now >= time);
        is_due && !self.is_updating
    }

    /// Its set, as the policy sees it.
    pub fn resident(&self, now: Instant) -> Option<Resident> {
        let Current { ref set, bytes, origin, seconds_to_get, .. } = *self.current.as_ref()?;
        Some(Resident {
            bytes,
            origin,
            seconds_to_get,
            idle_seconds: now.saturating_duration_since(self.last_used).as_secs_f64(),
            is_in_use: set.is_shared(),
            is_pinned: self.is_updating || self.wanted.is_some(),
            is_replaced: false,
        })
    }
}

impl State {
    /// A subject's entry, which is made if there is none and there is room for one.
    pub fn entry(&mut self, subject: &Subject, now: Instant) -> Option<&mut Entry> {
        if subject.groups.is_some() && self.entries.len() >= MAX_SUBJECTS && !self.entries.contains_key(subject) {
            self.forget_a_goal_with_groups(now)?;
        }
        Some(self.entries.entry(subject.clone()).or_insert_with(|| Entry::new(subject, now)))
    }

    /// Forgets the one with the least to lose, if any may go.
    fn forget_a_goal_with_groups(&mut self, now: Instant) -> Option<()> {
        let may_go = |entry: &Entry| entry.resident(now).map_or(!entry.is_updating, |resident| resident.is_idle());
        let goals = self.entries.iter().filter(|(subject, entry)| subject.groups.is_some() && may_go(entry));
        let (subject, _) =
            goals.min_by_key(|(_, entry)| (entry.current.as_ref().map(|it| it.bytes), entry.last_used))?;
        let entry = self.entries.remove(&subject.clone())?;
        self.retired.extend(entry.current.map(|current| current.set));
        Some(())
    }

    pub fn incoming(&self) -> impl Iterator<Item = &Incoming> {
        self.entries.values().filter_map(|entry| entry.incoming.as_ref())
    }

    /// The memory as the policy sees it for one subject, and the subject of each resident.
    pub fn resources(&self, replaced: &Subject, budget: Budget, now: Instant) -> (Resources, Vec<Subject>) {
        let resident = |(subject, entry): (&Subject, &Entry)| {
            Some((Resident { is_replaced: subject == replaced, ..entry.resident(now)? }, subject.clone()))
        };
        let (residents, subjects) = self.entries.iter().filter_map(resident).unzip();
        let is_long_build = |incoming: &Incoming| {
            incoming.stage == Stage::Building && incoming.recipe.costs().build_seconds > policy::LONG_BUILD
        };
        let has_long_build = self.incoming().any(is_long_build);
        (Resources { budget, residents, other_bytes: self.other_bytes(), has_long_build }, subjects)
    }

    fn other_bytes(&self) -> usize {
        self.retired.iter().map(TableSet::bytes).chain(self.incoming().map(|incoming| incoming.reserved_bytes)).sum()
    }

    /// The memory that tables hold or have reserved.
    #[cfg(test)]
    pub fn bytes(&self) -> usize {
        self.other_bytes()
            + self.entries.values().filter_map(|entry| Some(entry.current.as_ref()?.bytes)).sum::<usize>()
    }

    /// Gives a subject's searches another set, or none.
    pub fn replace(&mut self, subject: &Subject, new: Option<Current>) {
        let old = self.entries.get_mut(subject).and_then(|entry| std::mem::replace(&mut entry.current, new));
        self.retired.extend(old.map(|old| old.set));
    }

    /// Takes a subject's set away, and forgets its work, so that only new work brings it back.
    pub fn evict(&mut self, subject: &Subject, now: Instant) {
        self.replace(subject, None);
        if let Some(entry) = self.entries.get_mut(subject).filter(|entry| !entry.is_updating) {
            *entry = Entry { notes: std::mem::take(&mut entry.notes), ..Entry::new(subject, now) };
        }
    }

    /// Takes the retired sets that no search holds. Freeing them is slow, so the caller does it with no lock.
    pub fn take_unused(&mut self) -> Vec<TableSet> {
        self.retired.extract_if(.., |set| !set.is_shared()).collect()
    }
}
