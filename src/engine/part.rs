//! Searches one part of a proof.
//!
//! Its job is its own and stays out of the cache, since its bounds hold for the part alone.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    bounds::{Bounds, Replayed},
    error::Error,
    handle::Monitor,
    job::{Job, Scope},
    offload::Work,
    request::Quality,
    shared::Shared,
    strategy::SearchTask,
};
use crate::{
    puzzle::{Moves, Problem, Solution},
    search::exact::{
        self,
        prefixes::{Subpart, TreeCut},
    },
};

/// The most parts of a proof, and the longest solutions that one looks for.
pub const MAX_PARTS: u32 = 1_000_000;
pub const MAX_PART_LENGTH: u32 = 10_000;
/// About how long cutting the tree takes for each part, and at most.
const CUT_PER_PART: Duration = Duration::from_micros(100);
const LONGEST_CUT: Duration = Duration::from_secs(4);

pub struct PartRequest {
    pub problem: Arc<Problem>,
    pub max_length: u32,
    pub part: u32,
    pub parts: u32,
    pub subpart: Subpart,
    pub deadline: Instant,
}

pub struct PartAnswer {
    /// The shortest that the part holds. Its lower bound is zero.
    pub solution: Option<Solution>,
    pub nodes: u64,
}

/// Gives a job up when it is dropped.
struct Attendance(Arc<Job>, Instant);

impl Drop for Attendance {
    fn drop(&mut self) {
        self.0.leave(self.1);
    }
}

pub(super) async fn search(shared: Arc<Shared>, request: PartRequest, monitor: Monitor) -> Result<PartAnswer, Error> {
    let PartRequest { problem, max_length, part, parts, subpart, deadline } = request;
    if problem.position.is_solved() {
        return Ok(PartAnswer { solution: Solution::replayed(&problem, Moves::default(), 0), nodes: 0 });
    }
    let (position, metric, last_cut) = (problem.position.clone(), problem.metric, shared.last_cut.clone());
    let make_job = move || {
        let known = last_cut.lock().clone().filter(|cut| cut.is_of(&position, metric, parts));
        let cut = known.unwrap_or_else(|| TreeCut::new(&position, metric, parts));
        let share = 1.0 / (f64::from(parts) * f64::from(subpart.count));
        let scope = Scope { prefixes: cut.prefixes(part, subpart), share, max_length };
        *last_cut.lock() = Some(cut);
        let bounds = Bounds { lower: exact::lower_bound(&position, metric), best: None };
        Job::new(position, metric, Quality::Optimal, bounds, deadline).within(scope)
    };
    let job = tokio::select! {
        biased;
        job = shared.offload.run(Work::Admitted, (CUT_PER_PART * parts).min(LONGEST_CUT), make_job) => Arc::new(job?),
        () = shared.sleep_until(deadline) => return Err(shared.out_of_time(Error::PartUnfinished)),
    };
    let (_attendance, mut states) = (Attendance(job.clone(), deadline), job.watch());
    *monitor.lock() = Some(job.clone());
    shared.metrics.searches.inc();
    SearchTask::start(job.clone(), &shared, part.into(), false);
    let state = tokio::select! {
        biased;
        state = states.wait_for(|state| state.failure.is_some() || job.is_done(&state.bounds)) => state.map(|state| state.clone()).ok(),
        () = shared.sleep_until(deadline) => return Err(shared.out_of_time(Error::PartUnfinished)),
    };
    let state = state.ok_or(Error::Internal("the search was lost"))?;
    let bounds = state.failure.map_or(Ok(state.bounds), Err)?;
    let replay = |plan| {
        let replayed = Replayed::of(&problem, Bounds { lower: 0, best: Some(plan) });
        replayed.map(|(_, solution)| solution).ok_or(Error::Internal("a solution failed its replay"))
    };
    let solution = bounds.best.filter(|plan| plan.length <= max_length).map(replay).transpose()?;
    Ok(PartAnswer { solution, nodes: job.nodes() })
}
