//! Searches one part of a proof.
//!
//! Its job is its own and stays out of the cache, since its bounds hold for the part alone.

use std::{sync::Arc, time::Duration};

use super::{
    bounds::{Bounds, Replayed},
    error::Error,
    handle::Monitor,
    job::{Job, Scope},
    offload::{Work, cost},
    request::Quality,
    shared::Shared,
    strategy::SearchTask,
};
use crate::{
    platform::{Instant, Mutex},
    puzzle::{Moves, Problem, Solution},
    search::exact::{
        self,
        prefixes::{Subpart, TreeCut},
    },
    tables::TableSet,
};

/// The most parts of a proof, and the longest solutions that one looks for.
pub const MAX_PARTS: u32 = 1_000_000;
pub const MAX_PART_LENGTH: u32 = 10_000;
/// About how long cutting the tree takes for each part, and at most.
const CUT_PER_PART: Duration = Duration::from_micros(100);
const LONGEST_CUT: Duration = Duration::from_secs(4);
const CHECKSUM_NANOS_PER_KIB: u64 = 100;

/// Some of the paths of up to a length.
pub struct Part {
    pub problem: Arc<Problem>,
    pub max_length: u32,
    /// Which of how many parts it is.
    pub index: u32,
    pub count: u32,
    pub subpart: Subpart,
}

impl Part {
    /// All of those paths.
    pub fn whole(problem: Arc<Problem>, max_length: u32) -> Self {
        Self { problem, max_length, index: 0, count: 1, subpart: Subpart::WHOLE }
    }
}

pub struct PartRequest {
    pub part: Part,
    pub deadline: Instant,
}

pub struct PartAnswer {
    /// The shortest that the part holds.
    pub solution: Option<Solution>,
    pub nodes: u64,
    /// Every set that the search used.
    pub tables: Vec<TableChecksum>,
}

pub struct TableChecksum {
    pub name: String,
    pub checksum: u64,
}

/// Gives a job up when it is dropped.
struct LeaveOnDrop {
    job: Arc<Job>,
    deadline: Instant,
}

impl Drop for LeaveOnDrop {
    fn drop(&mut self) {
        self.job.leave(self.deadline);
    }
}

pub(super) async fn search(shared: Arc<Shared>, request: PartRequest, monitor: Monitor) -> Result<PartAnswer, Error> {
    let PartRequest { part, deadline } = request;
    let Part { max_length, index, count, .. } = part;
    let problem = part.problem.clone();
    if problem.position.is_solved() {
        let solution = Solution::replayed(&problem, Moves::default(), 0);
        return Ok(PartAnswer { solution, nodes: 0, tables: Vec::new() });
    }
    let cuts = shared.cuts.clone();
    let cutting = shared.offload.run(Work::Admitted, (CUT_PER_PART * count).min(LONGEST_CUT), move || {
        Arc::new(job_for(&part, &cuts.get(&part.problem, count), deadline))
    });
    let job = in_time(&shared, deadline, cutting).await??;
    // A part's later bounds hold only for the paths that its automaton keeps, and a search from both ends can meet others.
    let lower = job.bounds().lower;

    let _leave = LeaveOnDrop { job: job.clone(), deadline };
    let mut states = job.watch();
    *monitor.lock() = Some(job.clone());
    shared.metrics.searches.inc();
    SearchTask::start(job.clone(), &shared, index.into(), false);
    let end = states.wait_for(|state| state.failure.is_some() || job.is_done(&state.bounds));
    let state = in_time(&shared, deadline, end).await?.map_err(|_| Error::Internal("the search was lost"))?.clone();
    let bounds = state.failure.map_or(Ok(state.bounds), Err)?;

    let replay = |best| {
        let replayed = Replayed::of(&problem, Bounds { lower, best: Some(best) });
        replayed.map(|(_, solution)| solution).ok_or(Error::Internal("a solution failed its replay"))
    };
    let solution = bounds.best.filter(|best| best.length <= max_length).map(replay).transpose()?;
    Ok(PartAnswer { solution, nodes: job.nodes(), tables: checksums(&shared, &job).await? })
}

async fn checksums(shared: &Shared, job: &Job) -> Result<Vec<TableChecksum>, Error> {
    let sets = job.scope.as_ref().map_or_else(Vec::new, |scope| scope.tables_used.lock().clone());
    // A set that this process has built is read through once, the first time that its checksum is asked for.
    let cost = cost(sets.iter().map(TableSet::bytes).sum::<usize>() >> 10, CHECKSUM_NANOS_PER_KIB);
    let checksum = |set: &TableSet| TableChecksum { name: set.name(), checksum: set.checksum() };
    shared.offload.run(Work::Admitted, cost, move || sets.iter().map(checksum).collect()).await
}

fn job_for(part: &Part, cut: &TreeCut, deadline: Instant) -> Job {
    let Problem { position, metric, .. } = &*part.problem;
    let scope = Scope {
        prefixes: cut.prefixes(part.index, part.subpart),
        share: 1.0 / (f64::from(part.count) * f64::from(part.subpart.count)),
        max_length: part.max_length,
        tables_used: Mutex::default(),
    };
    let bounds = Bounds { lower: exact::lower_bound(position, *metric), best: None };
    Job::new(position.clone(), *metric, Quality::Optimal, bounds, deadline).within(scope)
}

async fn in_time<T>(shared: &Shared, deadline: Instant, work: impl Future<Output = T>) -> Result<T, Error> {
    tokio::select! {
        biased;
        value = work => Ok(value),
        () = shared.sleep_until(deadline) => Err(shared.out_of_time(Error::PartUnfinished)),
    }
}
