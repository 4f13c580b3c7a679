//! A request's side of a job: it joins, waits, and leaves by being dropped.

use std::{hash::BuildHasher, sync::Arc};

use dashmap::Entry;
use rustc_hash::FxBuildHasher;

use super::{
    admission::Admission,
    bounds::Bounds,
    cache::Key,
    error::Error,
    job::{Job, JobState, search_end},
    request::{Quality, Request},
    shared::Shared,
    strategy::SearchTask,
};
use crate::platform::Instant;

pub struct Waiter<'a> {
    shared: &'a Shared,
    request: &'a Request,
    pub job: Arc<Job>,
    key: (Key, Quality),
    is_waiting: bool,
}

impl<'a> Waiter<'a> {
    /// Joins the job for this problem and quality, starting it if there is none.
    pub fn join(shared: &'a Arc<Shared>, request: &'a Request, known: Bounds) -> Self {
        let Request { problem, quality, deadline, admission, .. } = request;
        let key = (Key::new(&problem.position, problem.metric), *quality);
        let job = match shared.jobs.entry(key.clone()) {
            Entry::Occupied(running) if running.get().join(*deadline) => {
                running.get().learn(known);
                running.get().clone()
            }
            entry => {
                let job = Arc::new(Job::new(problem.position.clone(), problem.metric, *quality, known, *deadline));
                drop(entry.insert(job.clone()));
                shared.metrics.searches.inc();
                // Any other caller has more requests to start, at once or one after another.
                let caller_is_idle = !matches!(admission, Admission::Queue | Admission::Held(_));
                SearchTask::start(job.clone(), shared, FxBuildHasher.hash_one(&key), caller_is_idle);
                job
            }
        };
        Self { shared, request, job, key, is_waiting: true }
    }

    /// Waits until the request has what it wants or its time is up, and returns the bounds then.
    pub async fn wait(&mut self) -> Result<Bounds, Error> {
        let mut states = self.job.watch();
        let mut time_is_up = false;
        loop {
            let JobState { bounds, failure } = states.borrow_and_update().clone();
            if failure.is_some() || time_is_up || self.request.is_settled(&bounds) {
                self.is_waiting = false;
                return match failure {
                    // What was found until then is the best that this memory gives.
                    Some(Error::OutOfMemory(_)) if self.request.quality == Quality::Best => Ok(bounds),
                    Some(error) => Err(error),
                    None => Ok(bounds),
                };
            }
            tokio::select! {
                biased;
                () = self.shared.sleep_until(self.end(&bounds)) => time_is_up = true,
                _ = states.changed() => {}
            }
        }
    }

    fn end(&self, bounds: &Bounds) -> Instant {
        search_end(self.request.deadline, bounds.best.as_ref().map_or(0, |best| best.all.len()))
    }
}

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        // A request that is cancelled leaves its bound, so that asking again goes on from there. No
        // one is left to replay its solution, so that is not kept.
        if self.is_waiting
            && let JobState { bounds, failure: None } = &*self.job.watch().borrow()
            && !bounds.is_proven()
        {
            self.shared.cache.store_bound(&self.job.position, self.job.metric, bounds.lower);
        }
        if self.job.leave(self.request.deadline) {
            self.shared.jobs.remove_if(&self.key, |_, job| Arc::ptr_eq(job, &self.job));
        }
    }
}
