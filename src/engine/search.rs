//! A request's side of a job: it waits, reads progress, and leaves by being dropped.

use std::{
    hash::BuildHasher,
    sync::Arc,
    time::{Duration, Instant},
};

use dashmap::Entry;
use tokio::sync::watch;

use super::{
    Error, Shared,
    bounds::Bounds,
    cache::Key,
    job::{Job, Quality, State},
    lane::{Caller, Lane},
};
use crate::puzzle::Problem;

/// The time that mapping back, replaying and writing out take for each move. A search ends that
/// much early, which matters when there are millions.
const FINISHING_PER_MOVE: Duration = Duration::from_nanos(25);

pub struct Search {
    shared: Arc<Shared>,
    job: Arc<Job>,
    key: (Key, Quality),
    state: watch::Receiver<State>,
    deadline: Instant,
}

impl Search {
    /// Joins the job for this problem and quality, starting it if there is none.
    pub(super) fn join(
        shared: &Arc<Shared>,
        problem: &Problem,
        quality: Quality,
        known: Bounds,
        deadline: Instant,
        caller: Caller,
    ) -> Self {
        let key = (Key::new(&problem.position, problem.metric), quality);
        let job = match shared.jobs.entry(key.clone()) {
            Entry::Occupied(running) if running.get().join(deadline) => {
                running.get().learn(known);
                running.get().clone()
            }
            entry => {
                let job = Arc::new(Job::new(problem.position.clone(), problem.metric, quality, known, deadline));
                drop(entry.insert(job.clone()));
                shared.metrics.searches.inc();
                Lane::start(job.clone(), shared, shared.jobs.hasher().hash_one(&key), caller);
                job
            }
        };
        Self { shared: shared.clone(), state: job.watch(), job, key, deadline }
    }

    pub fn bounds(&self) -> Bounds {
        self.job.bounds()
    }

    pub fn nodes(&self) -> u64 {
        self.job.nodes()
    }

    /// Waits until the quality is met or the time is up. Cancelling this loses nothing.
    pub async fn wait(&mut self) -> Result<Bounds, Error> {
        self.wait_until(|_| false).await
    }

    /// Like [`Self::wait`], but also ends once the bounds say `enough`.
    pub(super) async fn wait_until(&mut self, enough: impl Fn(&Bounds) -> bool) -> Result<Bounds, Error> {
        let (quality, mut time_is_up) = (self.job.quality, false);
        loop {
            let State { bounds, panicked } = self.state.borrow_and_update().clone();
            if panicked {
                return Err(Error::Internal("the search panicked"));
            } else if quality.is_met(&bounds) || enough(&bounds) {
                return Ok(bounds);
            } else if time_is_up && quality == Quality::Optimal {
                return Err(self.shared.out_of_time(Error::Unproven { lower: bounds.lower, upper: bounds.upper() }));
            } else if time_is_up && !quality.needs_first_solution(&bounds) {
                return Ok(bounds);
            }
            let finishing = FINISHING_PER_MOVE * bounds.best.map_or(0, |plan| plan.all.len() as u32);
            let end = self.deadline.checked_sub(finishing).unwrap_or(self.deadline);
            tokio::select! {
                biased;
                () = self.shared.sleep_until(end), if !time_is_up => time_is_up = true,
                _ = self.state.changed() => {}
            }
        }
    }
}

impl Drop for Search {
    /// Whatever was proven is kept, so that asking again goes on from there.
    fn drop(&mut self) {
        if !self.state.borrow().panicked {
            self.shared.cache.store(&self.job.position, self.job.metric, &self.job.bounds());
        }
        if self.job.leave(self.deadline) {
            self.shared.jobs.remove_if(&self.key, |_, job| Arc::ptr_eq(job, &self.job));
        }
    }
}
