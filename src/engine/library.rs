//! Decides which tables are in memory, and gets them there.
//!
//! Searches ask for a subject's tables after every slice, and say how many nodes they have spent.
//! The library answers at once with the best it has. Meanwhile it reads full tables from disk on a
//! thread of their own, or builds the next quick set on the pool once searches have earned it.

use std::{
    collections::BTreeMap,
    fs, io,
    sync::Arc,
    thread,
    time::{Duration, Instant, SystemTime},
};

use parking_lot::Mutex;

use super::pool::{self, Account, Pool, Slice, Task};
use crate::tables::{Recipe, SetBuilder, Stage, Store, Subject, TableSet, additive};

/// The memory of all quick tables together, with those being built.
const QUICK_BUDGET: usize = 256 << 20;
/// A stronger quick set is built once searches have generated a node for this many of its entries.
/// A node costs as much as some ten entries, so this is eager: a shape that is used is used again.
const ENTRIES_PER_NODE: u64 = 128;
/// How long a look for a file, or for room in the budget, holds good.
const RETRY: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TableKind {
    Quick,
    Full,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableState {
    OnDisk,
    Building,
    Loading,
    Ready,
}

impl TableKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Quick => "quick",
            Self::Full => "full",
        }
    }
}

impl TableState {
    pub fn name(self) -> &'static str {
        match self {
            Self::OnDisk => "on-disk",
            Self::Building => "building",
            Self::Loading => "loading",
            Self::Ready => "ready",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct TableInfo {
    pub subject: Subject,
    pub kind: TableKind,
    pub state: TableState,
    /// 0 until it is known.
    pub bytes: u64,
}

/// All that the library knows of one subject.
struct Shelf {
    tables: Option<Arc<TableSet>>,
    /// Where the full tables are. `None` while there are none.
    full: Option<TableState>,
    /// The quick recipes, and how many of them have been built.
    ladder: Vec<Recipe>,
    rung: usize,
    /// While a quick set is being built, its share of the budget.
    reserved: Option<usize>,
    /// The nodes generated since the last build began.
    demand: u64,
    used: Instant,
    next_look: Instant,
    next_build: Instant,
    /// The file that was last read, so that an unusable one is not read again and again.
    file_read: Option<(SystemTime, u64)>,
}

impl Shelf {
    fn new(subject: Subject) -> Self {
        let (ladder, now) = (Recipe::quick(subject), Instant::now());
        Self {
            tables: None,
            full: None,
            ladder,
            rung: 0,
            reserved: None,
            demand: 0,
            used: now,
            next_look: now,
            next_build: now,
            file_read: None,
        }
    }

    fn quick(&self) -> Option<&Arc<TableSet>> {
        self.tables.as_ref().filter(|_| self.full != Some(TableState::Ready))
    }

    fn quick_bytes(&self) -> usize {
        self.quick().map_or(0, |set| set.bytes()) + self.reserved.unwrap_or(0)
    }
}

pub struct Library {
    store: Option<Store>,
    pool: Arc<Pool>,
    /// Only spaces of up to 25 cells have a shelf, so there are a few hundred at most.
    shelves: Mutex<BTreeMap<Subject, Shelf>>,
}

impl Library {
    pub fn new(store: Option<Store>, pool: Arc<Pool>) -> Arc<Self> {
        Arc::new(Self { store, pool, shelves: Mutex::default() })
    }

    fn with<T>(&self, subject: Subject, action: impl FnOnce(&mut Shelf) -> T) -> T {
        action(self.shelves.lock().entry(subject).or_insert_with(|| Shelf::new(subject)))
    }

    /// The best tables in memory for a subject, on which searches have spent `nodes` more.
    pub fn request(self: &Arc<Self>, subject: Subject, nodes: u64) -> Option<Arc<TableSet>> {
        if subject.space.shape.cells() > additive::MAX_CELLS {
            return None;
        }
        let now = Instant::now();
        let (tables, look, build) = self.with(subject, |shelf| {
            (shelf.used, shelf.demand) = (now, shelf.demand + nodes);
            let look = shelf.full.is_none() && now >= shelf.next_look;
            if look {
                shelf.next_look = now + RETRY;
            }
            let free = shelf.reserved.is_none() && now >= shelf.next_build;
            let needed = free && shelf.full != Some(TableState::Ready);
            let earned = |recipe: &&Recipe| shelf.rung == 0 || shelf.demand * ENTRIES_PER_NODE >= recipe.entry_count();
            let build = shelf.ladder.get(shelf.rung).filter(|_| needed).filter(earned).cloned();
            if build.is_some() {
                (shelf.reserved, shelf.demand) = (Some(0), 0);
            }
            (shelf.tables.clone(), look, build)
        });
        if look {
            self.look_for_file(subject);
        }
        if let Some(recipe) = build {
            self.pool.submit(0, Account::default(), QuickBuild { library: self.clone(), recipe, builder: None });
        }
        tables
    }

    fn look_for_file(self: &Arc<Self>, subject: Subject) {
        let Some(store) = self.store.clone() else { return };
        let Ok(file) = fs::metadata(store.path(subject)).and_then(|found| Ok((found.modified()?, found.len()))) else {
            return;
        };
        let is_new = |shelf: &mut Shelf| shelf.full.is_none() && shelf.file_read.replace(file) != Some(file);
        if self.with(subject, |shelf| is_new(shelf).then(|| shelf.full = Some(TableState::Loading))).is_some() {
            let library = self.clone();
            thread::spawn(move || library.install_full(subject, store.load_or_set_aside(subject)));
        }
    }

    fn install_full(&self, subject: Subject, set: Option<TableSet>) {
        if set.is_some() {
            tracing::info!(tables = %subject, "full tables are in use");
        }
        self.with(subject, |shelf| {
            shelf.full = set.is_some().then_some(TableState::Ready);
            shelf.tables = set.map(Arc::new).or(shelf.tables.take());
        });
    }

    fn install_quick(&self, rung: usize, set: TableSet) {
        self.with(set.recipe.subject, |shelf| {
            if shelf.full != Some(TableState::Ready) {
                (shelf.tables, shelf.rung) = (Some(Arc::new(set)), rung);
            }
        });
    }

    /// Gets a subject's best tables into memory before returning: the full ones if they are on
    /// disk, or else the strongest quick ones.
    pub fn warm(&self, subject: Subject) -> io::Result<Option<TableKind>> {
        if let Some(set) = self.store.as_ref().and_then(|store| store.load_or_set_aside(subject)) {
            self.install_full(subject, Some(set));
            return Ok(Some(TableKind::Full));
        }
        let mut ladder = Recipe::quick(subject);
        let (rung, Some(strongest)) = (ladder.len(), ladder.pop()) else { return Ok(None) };
        self.install_quick(rung, SetBuilder::new(strongest).run(|_| ())?);
        Ok(Some(TableKind::Quick))
    }

    /// Loads or builds full tables in the background, one after another, at the lowest priority.
    pub fn prepare(self: &Arc<Self>, recipes: Vec<Recipe>) -> Result<(), rayon::ThreadPoolBuildError> {
        let threads = rayon::ThreadPoolBuilder::new().num_threads(self.pool.workers());
        let threads =
            threads.thread_name(|index| format!("tables-{index}")).start_handler(|_| pool::be_nice(19)).build()?;
        let library = self.clone();
        threads.spawn(move || {
            for recipe in recipes {
                let subject = recipe.subject;
                if !library.begin_full(subject) {
                    continue;
                }
                let set = library.load_or_build(recipe);
                let failed =
                    |error: &io::Error| tracing::error!(tables = %subject, "cannot build full tables: {error}");
                library.install_full(subject, set.inspect_err(failed).ok());
            }
        });
        Ok(())
    }

    /// Takes on the getting of a subject's full tables, unless a request has found their file first.
    fn begin_full(&self, subject: Subject) -> bool {
        loop {
            match self.with(subject, |shelf| *shelf.full.get_or_insert(TableState::Building)) {
                TableState::Loading => thread::sleep(RETRY),
                state => return state == TableState::Building,
            }
        }
    }

    fn load_or_build(&self, recipe: Recipe) -> io::Result<TableSet> {
        let subject = recipe.subject;
        let unsaved = |error| tracing::warn!(tables = %subject, "{error}; keeping the tables in memory only");
        let mut claim = None;
        if let Some(store) = &self.store {
            let waiting = || tracing::info!(tables = %subject, "waiting for another process that is building them");
            let stored = store.load_or_set_aside(subject).or_else(|| {
                claim = store.claim(&recipe, waiting).map_err(unsaved).ok();
                claim.as_ref().and_then(|_| store.load_or_set_aside(subject))
            });
            if let Some(set) = stored {
                if set.recipe.form != recipe.form {
                    tracing::warn!(tables = %subject, "the file has another form; `slided tables build` replaces it");
                }
                return Ok(set);
            }
        }
        tracing::info!(tables = %subject, "building full tables");
        let set = SetBuilder::new(recipe).run(|_| ())?;
        if let Some(claim) = claim {
            claim.save(&set).unwrap_or_else(unsaved);
        }
        Ok(set)
    }

    /// Takes a share of the quick budget, evicting the least recently used sets that no search holds.
    fn reserve(&self, subject: Subject, bytes: usize) -> bool {
        let mut shelves = self.shelves.lock();
        while shelves.values().map(Shelf::quick_bytes).sum::<usize>() + bytes > QUICK_BUDGET {
            let unheld = |shelf: &&mut Shelf| {
                shelf.reserved.is_none() && shelf.quick().is_some_and(|set| Arc::strong_count(set) == 1)
            };
            let Some(shelf) = shelves.values_mut().filter(unheld).min_by_key(|shelf| shelf.used) else { return false };
            (shelf.tables, shelf.rung, shelf.demand) = (None, 0, 0);
        }
        shelves.entry(subject).and_modify(|shelf| shelf.reserved = Some(bytes));
        true
    }

    /// Every set that is on disk, in memory or on its way there.
    pub fn inventory(&self) -> Vec<TableInfo> {
        let mut found = BTreeMap::new();
        let mut note =
            |subject, kind, state, bytes| found.insert((subject, kind), TableInfo { subject, kind, state, bytes });
        for (subject, bytes) in self.store.iter().flat_map(Store::list) {
            note(subject, TableKind::Full, TableState::OnDisk, bytes);
        }
        for (&subject, shelf) in self.shelves.lock().iter() {
            let bytes = shelf.tables.as_ref().map_or(0, |set| set.bytes() as u64);
            if let Some(state) = shelf.full {
                note(subject, TableKind::Full, state, if state == TableState::Ready { bytes } else { 0 });
            }
            match (shelf.quick(), shelf.reserved) {
                (Some(_), _) => note(subject, TableKind::Quick, TableState::Ready, bytes),
                (None, Some(_)) => note(subject, TableKind::Quick, TableState::Building, 0),
                (None, None) => None,
            };
        }
        found.into_values().collect()
    }
}

/// Builds the next quick set of a subject, as pool work.
struct QuickBuild {
    library: Arc<Library>,
    recipe: Recipe,
    builder: Option<SetBuilder>,
}

impl Task for QuickBuild {
    fn run(&mut self, slice: &Slice<'_>) -> bool {
        let subject = self.recipe.subject;
        let (rung, superseded) =
            self.library.with(subject, |shelf| (shelf.rung, shelf.full == Some(TableState::Ready)));
        if superseded {
            return false;
        }
        let Some(mut builder) = self.builder.take() else {
            let builder = self.builder.insert(SetBuilder::new(self.recipe.clone()));
            return self.library.reserve(subject, builder.peak_bytes());
        };
        loop {
            match builder.step(false) {
                Ok(Stage::Working(_)) if slice.is_over() => break self.builder = Some(builder),
                Ok(Stage::Working(_)) => {}
                Ok(Stage::Done) => break self.library.install_quick(rung + 1, builder.finish()),
                Err(error) => break tracing::warn!(tables = %subject, "cannot build quick tables: {error}"),
            }
        }
        self.builder.is_some()
    }
}

impl Drop for QuickBuild {
    fn drop(&mut self) {
        self.library.with(self.recipe.subject, |shelf| {
            shelf.reserved = None;
            if shelf.tables.as_ref().is_none_or(|set| set.recipe != self.recipe) {
                shelf.next_build = Instant::now() + RETRY;
            }
        });
    }
}
