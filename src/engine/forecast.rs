//! How long a job's proof will still take.
//!
//! The iterations that are left are sized by sampling. The rate is that of the proof's steps with the present
//! tables, on as many workers as the job has had. A shorter solution may turn up, and better tables, and either ends it sooner.

use std::time::Duration;

use super::{
    exact_search::{ExactSearch, WorkUnit},
    job::Job,
    pool::Account,
    tables::TableManager,
};
use crate::{platform::Instant, search::exact::Sampling, tables::Tables};

/// How long a search runs before its first forecast, and with new tables before the next.
const FIRST_AFTER: Duration = Duration::from_millis(750);
const RATE_TIME: Duration = Duration::from_millis(250);
/// How often a forecast is made while nothing changes but the nodes.
const PUBLISH_EVERY: Duration = Duration::from_millis(50);
/// The last iterations are sampled. Each is several times the one before, so the rest count for little.
const SAMPLED: usize = 2;
/// Beyond this bound even a sample would take too long, and no proof is within reach.
const MAX_SAMPLED_BOUND: u32 = 400;
/// A sample holds boards at every depth, so where the bound times the cells is above this, there is no forecast.
const MAX_SAMPLED_CELLS: usize = 40_000;
/// The longest forecast: 10,000 years, which is the most that a protobuf `Duration` holds.
pub const LONGEST_FORECAST: Duration = Duration::from_secs(315_576_000_000);
/// An iteration that has overrun its estimate is taken to have this share of it left.
const OVERRUN: f64 = 0.1;
/// A shorter solution spares the last iteration, so the forecast leaves out a share of that iteration equal to the chance of
/// finding one. This is the chance at first, and the nodes of proof after which it is half of that.
const MAY_BE_SPARED: f64 = 0.5;
const HALVED_AFTER: f64 = 2e7;

/// What a job has had by some time.
#[derive(Clone, Copy)]
pub struct Snapshot {
    at: Instant,
    nodes: u64,
    /// The time of all workers together: on its proof, and on everything.
    proving: Duration,
    all: Duration,
}

impl Snapshot {
    pub fn of(exact_search: &ExactSearch, account: &Account, at: Instant) -> Self {
        Self { at, nodes: exact_search.nodes(), proving: exact_search.time(), all: account.served() }
    }

    /// The nodes a second that the proof will search. Shortening and sampling take their time mostly early on.
    fn rate_since(self, then: Self) -> f64 {
        let workers = (self.all - then.all).div_duration_f64(self.at - then.at);
        (self.nodes - then.nodes) as f64 / (self.proving - then.proving).as_secs_f64() * workers
    }
}

#[derive(Default)]
pub struct Forecast {
    began: Option<Instant>,
    /// The tables that the fields below are for, and what had been spent when they came into use.
    tables: Tables,
    baseline: Option<Snapshot>,
    /// The nodes of the iterations that have been sampled, by bound.
    sizes: Vec<(u32, f64)>,
    sampling: Option<(u32, Box<dyn Sampling>)>,
    /// When the job's forecast was made, and the best length then.
    published_at: Option<Instant>,
    published_for: Option<u32>,
}

impl Forecast {
    /// Samples until `is_over`, if anything is left to sample, and gives the job its forecast once there is one.
    pub fn update(
        &mut self,
        job: &Job,
        exact_search: &ExactSearch,
        unit: &WorkUnit,
        manager: &TableManager,
        snapshot: Snapshot,
        is_over: impl Fn() -> bool,
    ) {
        let now = snapshot.at;
        if self.baseline.is_none() || self.tables != *unit.tables() {
            *self = Self {
                began: self.began.or(Some(now)),
                tables: unit.tables().clone(),
                baseline: Some(snapshot),
                ..Self::default()
            };
        }
        let Some((began, then)) = self.began.zip(self.baseline) else { return };
        if now - began < FIRST_AFTER || now - then.at < RATE_TIME || snapshot.nodes == then.nodes {
            return;
        }
        let bounds = job.bounds();
        let rate = snapshot.rate_since(then);
        let is_searched = |&(from_last, bound): &(usize, u32)| {
            bound == unit.bound() || (bound > unit.bound() && (from_last != 1 || !unit.may_skip(job)))
        };
        let left = job.iterations_left(&bounds).rev().enumerate().filter(is_searched);
        let left: Vec<_> = left.map(|(_, bound)| bound).take(SAMPLED).collect();
        if left.is_empty() {
            return;
        } else if left[0] > MAX_SAMPLED_BOUND {
            return job.set_time_left(LONGEST_FORECAST);
        } else if left[0] as usize * job.position.tiles().len() > MAX_SAMPLED_CELLS {
            return;
        }
        let has_sampled = self.sample_any(&left, unit, is_over);
        let is_recent = self.published_at.is_some_and(|at| now - at < PUBLISH_EVERY);
        if !has_sampled && is_recent && self.published_for == bounds.upper() {
            return;
        }
        let mut nodes = 0.0;
        for &bound in &left {
            let Some(size) = self.sampled(bound).or_else(|| extrapolate(&self.sizes, bound)) else { return };
            let size = size * job.scope.as_ref().map_or(1.0, |scope| scope.share);
            let share_left =
                if bound == unit.bound() { (1.0 - exact_search.round_nodes() as f64 / size).max(OVERRUN) } else { 1.0 };
            let may_be_spared = job.scope.is_none() && bound == left[0];
            let spared = if may_be_spared { MAY_BE_SPARED / (1.0 + snapshot.nodes as f64 / HALVED_AFTER) } else { 0.0 };
            nodes += size * share_left * (1.0 - spared);
        }
        // Whoever searches parts has chosen the tables for them.
        let seconds = match job.scope {
            Some(_) => nodes / rate,
            None => manager.time_with_better(&job.position, job.metric, nodes / rate),
        };
        self.published_at = Some(now);
        self.published_for = bounds.upper();
        job.set_time_left(
            Duration::try_from_secs_f64(seconds).map_or(LONGEST_FORECAST, |time| time.min(LONGEST_FORECAST)),
        );
    }

    fn sampled(&self, bound: u32) -> Option<f64> {
        self.sizes.iter().find(|&&(sampled, _)| sampled == bound).map(|&(_, size)| size)
    }

    /// Goes on with the first of some bounds that has not been sampled, and returns whether that is now done.
    fn sample_any(&mut self, bounds: &[u32], unit: &WorkUnit, is_over: impl Fn() -> bool) -> bool {
        let Some(&bound) = bounds.iter().find(|&&bound| self.sampled(bound).is_none()) else { return false };
        self.sampling.take_if(|(other, _)| *other != bound);
        let (_, sampling) = self.sampling.get_or_insert_with(|| (bound, unit.sample(bound)));
        loop {
            if let Some(size) = sampling.step() {
                self.sizes.push((bound, size));
                self.sampling = None;
                return true;
            } else if is_over() {
                return false;
            }
        }
    }
}

/// The nodes of an iteration, by the growth between the two latest samples. It stands in while a shorter solution's
/// iterations are sampled, so that the forecast follows the solution at once.
fn extrapolate(sizes: &[(u32, f64)], bound: u32) -> Option<f64> {
    let &[.., (earlier, earlier_size), (latest, size)] = sizes else { return None };
    let from_latest = |bound| f64::from(bound) - f64::from(latest);
    Some(size * (earlier_size / size).powf(from_latest(bound) / from_latest(earlier))).filter(|size| size.is_normal())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_iteration_that_is_not_sampled_follows_the_growth_of_the_latest_two() {
        let sizes = [(110, 5.0), (100, 6400.0), (98, 800.0)];
        assert_eq!(extrapolate(&sizes, 96), Some(100.0));
        assert_eq!(extrapolate(&sizes, 94), Some(12.5));
        assert_eq!(extrapolate(&sizes[2..], 96), None);
        assert_eq!(extrapolate(&[(100, 1.0), (98, 0.0)], 96), None);
    }
}
