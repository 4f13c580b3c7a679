//! Finds optimal solutions, one after another: by IDA* on the calling worker, or by requests.

use std::{ops::RangeInclusive, sync::Arc, time::Duration};

use crate::{
    engine::{
        admission::Admission,
        batch,
        bounds::{Bounds, KnownSolution, Replayed},
        cache::Key,
        engine::Engine,
        error::Error,
        request::{Quality, Request},
        shared::Shared,
    },
    platform::{self, Instant},
    puzzle::{Metric, Moves, Position, Problem, Solution},
    search::exact::{self, StepResult, Wanted},
    tables::{Subject, Tables},
};

/// How long tables are used before the manager is asked for better ones, which takes its lock.
const TABLES_INTERVAL: Duration = Duration::from_millis(1);

/// Why a prover gave no answer.
pub enum Stop {
    /// The search outlasted its trial, and is better served by all of the workers and by the shorteners.
    Hard,
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Stop {
    /// The same, with another error if time ran out. The bounds in a time-out may be those of a board that the caller
    /// knows nothing of.
    pub fn timing_out_as(self, time_out: Error) -> Self {
        match self {
            Self::Failed(error) if error.is_time_out() => Self::Failed(time_out),
            stop => stop,
        }
    }
}

/// An optimal solution, which has been replayed.
pub struct Optimum {
    pub length: u32,
    pub moves: Moves,
}

impl From<&Solution> for Optimum {
    fn from(solution: &Solution) -> Self {
        Self { length: solution.length(), moves: solution.moves().clone() }
    }
}

pub struct Prover {
    shared: Arc<Shared>,
    method: Method,
    time_limit: Duration,
    /// When the present row's time began to run.
    began: Instant,
}

enum Method {
    /// It runs in a task of the pool, and its futures are pending only to let that end its slice.
    Direct(DirectSearch),
    Requests(Arc<Engine>),
}

impl Prover {
    pub fn direct(shared: Arc<Shared>, time_limit: Duration, uses_cache: bool) -> Self {
        let search = DirectSearch {
            shared: shared.clone(),
            trial: batch::trial_time(time_limit),
            uses_cache,
            in_use: None,
            nodes: 0,
        };
        Self { began: shared.runtime.now(), shared, method: Method::Direct(search), time_limit }
    }

    pub fn by_requests(engine: Arc<Engine>, time_limit: Duration) -> Self {
        let shared = engine.shared.clone();
        Self { began: shared.runtime.now(), shared, method: Method::Requests(engine), time_limit }
    }

    /// Lets other work have a turn, and then starts the time limit afresh.
    pub async fn begin_row(&mut self) {
        platform::yield_now().await;
        self.began = self.shared.runtime.now();
    }

    pub fn is_out_of_time(&self) -> bool {
        self.shared.runtime.now() - self.began > self.time_limit
    }

    pub async fn optimum(&mut self, problem: &Problem) -> Result<Optimum, Stop> {
        Ok(self.optimum_within(problem, 0..=u32::MAX).await?.expect("every problem has a solution"))
    }

    /// An optimal solution, unless the distance is beyond a range. The start of the range must be a true lower bound.
    pub async fn optimum_within(
        &mut self,
        problem: &Problem,
        lengths: RangeInclusive<u32>,
    ) -> Result<Option<Optimum>, Stop> {
        match &mut self.method {
            Method::Direct(search) => search.solve(problem, lengths, self.began).await,
            Method::Requests(engine) => Ok(request(engine, problem, lengths, self.began + self.time_limit).await?),
        }
    }
}

async fn request(
    engine: &Engine,
    problem: &Problem,
    lengths: RangeInclusive<u32>,
    deadline: Instant,
) -> Result<Option<Optimum>, Error> {
    let (least, most) = lengths.into_inner();
    // A solution of the least length needs no proof, so it ends the request as if it were too short.
    let distances = least + 1..=most;
    let request = Request { distances, ..Request::new(problem.clone(), Quality::Optimal, deadline, Admission::Queue) };
    let solution = match engine.solve(request)?.await {
        Ok(answer) => answer.solution,
        Err(Error::Unproven(unproven)) if unproven.lower_bound > most => return Ok(None),
        Err(Error::Unproven(unproven)) if unproven.best_length() == Some(least) => {
            unproven.best.expect("it has a length")
        }
        Err(error) => return Err(error),
    };
    Ok((solution.length() <= most).then(|| Optimum::from(&solution)))
}

/// IDA* with no job around it.
struct DirectSearch {
    shared: Arc<Shared>,
    trial: Duration,
    uses_cache: bool,
    in_use: Option<TablesInUse>,
    /// Those that the table manager has not been told of.
    nodes: u64,
}

struct TablesInUse {
    tables: Tables,
    subject: Option<Subject>,
    since: Instant,
}

impl DirectSearch {
    /// `now` may be a little while ago.
    async fn solve(
        &mut self,
        problem: &Problem,
        lengths: RangeInclusive<u32>,
        now: Instant,
    ) -> Result<Option<Optimum>, Stop> {
        let Problem { position, metric, .. } = problem;
        let (least, most) = lengths.into_inner();
        let tables = self.tables(position, *metric, now);
        let at_hand = Bounds::read_off(position, *metric, || tables.clone());
        let uses_cache = self.uses_cache && at_hand.is_none();
        let mut bounds = match at_hand {
            Some(bounds) => bounds,
            None if uses_cache => self.cached(position, *metric),
            None => Bounds::default(),
        };
        bounds.raise(least);
        self.search(position, *metric, tables, &mut bounds, most).await?;

        if bounds.lower > most {
            if uses_cache {
                self.shared.cache.store_bound(position, *metric, bounds.lower);
            }
            return Ok(None);
        }
        let replayed = Replayed::of(problem, bounds).filter(|(_, solution)| solution.is_optimal());
        let (replayed, solution) = replayed.ok_or(Error::Internal("a solution failed its replay"))?;
        if uses_cache {
            self.shared.cache.store(position, *metric, &replayed);
        }
        Ok(Some(Optimum::from(&solution)))
    }

    fn cached(&self, position: &Position, metric: Metric) -> Bounds {
        let mut bounds = self.shared.cache.get(&Key::new(position, metric)).unwrap_or_default();
        if !bounds.is_proven() {
            bounds.merge(self.shared.cache.around(position, metric));
        }
        bounds
    }

    /// Searches until the bounds meet, or the lower one is above `most`.
    async fn search(
        &mut self,
        position: &Position,
        metric: Metric,
        mut tables: Tables,
        bounds: &mut Bounds,
        most: u32,
    ) -> Result<(), Stop> {
        let is_open = |bounds: &Bounds| !bounds.is_proven() && bounds.lower <= most;
        let mut trial_end = None;
        'with_new_tables: while is_open(bounds) {
            let mut iteration = exact::iteration(position, metric, tables.clone(), Wanted::One);
            let lower = bounds.lower.max(iteration.estimate()).max(1);
            bounds.raise(lower + position.parity(metric).map_or(0, |parity| (lower + parity) % 2));
            while is_open(bounds) {
                iteration.restart(bounds.lower);
                loop {
                    match iteration.step(&mut self.nodes) {
                        StepResult::Found(moves) => {
                            bounds.offer(KnownSolution::new(moves, metric));
                            return Ok(());
                        }
                        StepResult::Exhausted => break,
                        StepResult::Paused => platform::yield_now().await,
                    }
                    let now = self.shared.runtime.now();
                    if now >= *trial_end.get_or_insert(now + self.trial) {
                        return Err(Stop::Hard);
                    }
                    let best_tables = self.tables(position, metric, now);
                    if best_tables != tables {
                        tables = best_tables;
                        continue 'with_new_tables;
                    }
                }
                bounds.raise(bounds.lower + position.length_step(metric));
            }
        }
        Ok(())
    }

    fn tables(&mut self, position: &Position, metric: Metric, now: Instant) -> Tables {
        // With groups, the subject can depend on where the blank is bound.
        let subject = Subject::of(position, metric);
        match &self.in_use {
            Some(in_use) if in_use.subject == subject && now < in_use.since + TABLES_INTERVAL => in_use.tables.clone(),
            _ => {
                self.report_nodes();
                let tables = self.shared.tables.request(position, metric, None);
                self.in_use = Some(TablesInUse { tables: tables.clone(), subject, since: now });
                tables
            }
        }
    }

    /// Tells the table manager of the work so far, which decides what it builds.
    fn report_nodes(&mut self) {
        let nodes = std::mem::take(&mut self.nodes);
        if let Some(TablesInUse { subject: Some(subject), .. }) = self.in_use.as_ref().filter(|_| nodes > 0) {
            self.shared.tables.request_for(subject, Some(nodes));
        }
    }
}

impl Drop for DirectSearch {
    fn drop(&mut self) {
        self.report_nodes();
    }
}
