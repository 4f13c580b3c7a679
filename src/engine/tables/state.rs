//! What is in memory or on its way there, and the accounting of that memory.

use std::{collections::BTreeMap, sync::Arc, time::Instant};

use super::{eviction, grouped::GroupState, info::TableState, plan, settings::Budget};
use crate::tables::{Recipe, StoredFile, Subject, TableSet};

/// All that is known of one subject.
pub struct SubjectState {
    pub tables: Option<Arc<TableSet>>,
    /// How fast searches are with those tables, and the seconds that getting them took.
    pub speed: f64,
    pub cost: f64,
    /// Whether a user asked for those tables.
    pub is_requested: bool,
    /// The searches so far, and the seconds that they would have taken with no tables.
    pub searches: usize,
    pub work: f64,
    pub used: Instant,
    /// The set that `--prepare` names. A subject that has one keeps its tables.
    pub prepared: Option<Recipe>,
    /// Whether a request has waited for a table of every position, which only the first does.
    pub has_been_waited_for: bool,
    /// Whether a thread has the subject in hand, and the work or time after which one should.
    pub is_in_review: bool,
    pub next_review: (f64, Instant),
    pub fetch: Option<Fetch>,
    /// The memory that builds turned out to need, by their recipes' labels.
    pub peaks: BTreeMap<String, usize>,
    /// The files that could not be used, and whether they are worth another try.
    pub failed: Vec<(StoredFile, bool)>,
}

/// A set that is being loaded or built.
pub struct Fetch {
    pub recipe: Recipe,
    pub state: TableState,
    pub reserved: usize,
    pub will_be_saved: bool,
    /// The share that is done, from 0 to 1.
    pub share: f64,
}

#[derive(Default)]
pub struct State {
    /// Only spaces of up to 25 cells have an entry, so there are a few hundred at most.
    pub entries: BTreeMap<Subject, SubjectState>,
    /// Sets that have been replaced, until no search holds them.
    pub retired: Vec<Arc<TableSet>>,
    pub grouped: GroupState,
    pub reviews: usize,
    pub is_closing: bool,
    pub has_warned_of_writes: bool,
}

fn is_unheld(set: &Arc<TableSet>) -> bool {
    Arc::strong_count(set) == 1
}

impl State {
    pub fn entry(&mut self, subject: Subject, now: Instant) -> &mut SubjectState {
        self.entries.entry(subject).or_insert_with(|| SubjectState {
            tables: None,
            speed: 1.0,
            cost: 0.0,
            is_requested: false,
            searches: 0,
            work: 0.0,
            used: now,
            prepared: None,
            has_been_waited_for: false,
            is_in_review: false,
            next_review: (0.0, now),
            fetch: None,
            peaks: BTreeMap::new(),
            failed: Vec::new(),
        })
    }

    pub fn fetches(&self) -> impl Iterator<Item = &Fetch> {
        self.entries.values().filter_map(|entry| entry.fetch.as_ref())
    }

    pub fn bytes(&self) -> usize {
        let sets = self.entries.values().filter_map(|entry| entry.tables.as_ref()).chain(&self.retired);
        sets.map(|set| set.bytes).chain(self.fetches().map(|fetch| fetch.reserved)).sum::<usize>()
            + self.grouped.bytes()
    }

    /// Takes the retired sets that no search holds. Freeing them is slow, so the caller does it with no lock.
    pub fn sweep(&mut self) -> Vec<Arc<TableSet>> {
        self.retired.extract_if(.., |set| is_unheld(set)).collect()
    }

    /// The subjects whose sets must go to make room for so many bytes of a recipe, if that can be done. Only for a
    /// recipe that is being prepared does one go before it is idle.
    pub fn victims(
        &self,
        recipe: &Recipe,
        bytes: usize,
        is_requested: bool,
        budget: Budget,
        now: Instant,
    ) -> Option<Vec<Subject>> {
        let is_prepared = |entry: &SubjectState| entry.prepared.as_ref() == Some(recipe);
        let is_urgent = self.entries.get(&recipe.subject).is_some_and(is_prepared);
        let gives_way = |entry: &SubjectState| {
            let is_idle = is_urgent || eviction::is_idle(entry.used, entry.cost, now);
            is_prepared(entry) || (is_idle && !entry.is_in_review && entry.prepared.is_none())
        };
        let sets = self.entries.values().filter_map(|entry| Some((entry, entry.tables.as_ref()?)));
        let requested: usize = sets.clone().filter(|(entry, _)| entry.is_requested).map(|(_, set)| set.bytes).sum();
        let most = if is_requested { budget.all } else { budget.all.min(budget.unasked.saturating_add(requested)) };
        // Where the bound on unasked sets is the one that binds, evicting a requested set makes no room.
        let helps = |entry: &SubjectState| most == budget.all || !entry.is_requested;
        let sets = sets.filter(|(entry, set)| gives_way(entry) && helps(entry) && is_unheld(set));
        let excess = self.bytes().saturating_sub(most.checked_sub(bytes)?);
        eviction::victims(sets.map(|(entry, set)| (set.recipe.subject, entry.used, set.bytes)), excess)
    }

    /// Takes a subject's set away. It must be earned again.
    pub fn evict(&mut self, subject: Subject, now: Instant) -> Option<Arc<TableSet>> {
        let entry = self.entry(subject, now);
        (entry.speed, entry.searches, entry.work, entry.next_review) = (1.0, 0, 0.0, (0.0, now));
        entry.tables.take()
    }

    /// Gives searches a set that took so many seconds to get.
    pub fn install(&mut self, set: Arc<TableSet>, cost: f64, is_requested: bool, now: Instant) {
        let entry = self.entry(set.recipe.subject, now);
        (entry.speed, entry.cost, entry.is_requested, entry.used) = (plan::speed(&set.recipe), cost, is_requested, now);
        entry.fetch.iter_mut().for_each(|fetch| fetch.reserved = 0);
        let replaced = entry.tables.replace(set);
        self.retired.extend(replaced);
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::tables::{SetBuilder, TwoThreads};

    fn recipe(home: &str) -> Recipe {
        Recipe::quick(Subject::named(&format!("2x4-home-{home}-single-tile")).unwrap()).remove(0)
    }

    /// A state that holds one set, which took a second to get, and that set's bytes.
    fn holding(is_requested: bool, now: Instant) -> (State, usize) {
        let (mut state, set) = (State::default(), SetBuilder::new(recipe("0-0")).run(&TwoThreads).unwrap());
        let bytes = set.bytes;
        state.install(set.into(), 1.0, is_requested, now);
        (state, bytes)
    }

    #[test]
    fn a_requested_set_leaves_the_others_their_own_budget() {
        let now = Instant::now();
        let (state, bytes) = holding(true, now);
        let victims =
            |needed| state.victims(&recipe("0-1"), needed, false, Budget { unasked: 100, all: 2 * bytes }, now);
        assert_eq!([victims(100), victims(101)], [Some(vec![]), None]);
    }

    #[test]
    fn a_set_in_use_gives_way_only_to_one_that_is_being_prepared() {
        let now = Instant::now();
        let ((mut state, bytes), other) = (holding(true, now), recipe("0-1"));
        let victims = |state: &State, seconds| {
            state.victims(
                &other,
                bytes,
                true,
                Budget { unasked: bytes, all: bytes },
                now + Duration::from_secs(seconds),
            )
        };
        let evicted = Some(vec![recipe("0-0").subject]);
        assert_eq!([victims(&state, 9), victims(&state, 10)], [None, evicted.clone()]);
        state.entry(other.subject, now).prepared = Some(other.clone());
        assert_eq!(victims(&state, 0), evicted);
    }
}
