//! Turning the time that is left into the width that a beam can afford.
//!
//! Every step does about the same amount of work, so the one thing to measure is how long a step
//! takes. That follows the processor, its load, and the cache misses of a wide beam.
//!
//! A browser's clock may tick only once in several steps. So the time of a tick is shared among all steps since the
//! one before.

use std::time::Duration;

/// The work of one step, about 0.2 ms. The unit is about 40 ns.
pub const STEP_WORK: usize = 5000;

/// The fraction of the time left that is planned for. The rest absorbs errors in the estimates.
const MARGIN: f64 = 0.96;
/// The time kept back for handing the solution over.
const RESERVE: Duration = Duration::from_micros(500);
/// How many steps the mean step time looks back over: enough to even out single slow ones.
const MEAN_STEPS: f64 = 48.0;
/// The step time that is assumed at first, and the measured steps that it counts for.
const ASSUMED_STEP_SECONDS: f64 = 200e-6;
const ASSUMED_STEPS: f64 = 4.0;

/// How much processor time a shortener has had, and will get.
#[derive(Clone, Copy, Debug)]
pub struct Time {
    pub spent: Duration,
    /// An estimate, which may change from one step to the next.
    pub left: Duration,
}

pub struct Pace {
    spent: Duration,
    /// The steps that have begun since `spent` last grew.
    unmeasured_steps: f64,
    /// The mean time of a step, and the number of steps that it is the mean of.
    step_seconds: f64,
    steps: f64,
}

impl Default for Pace {
    fn default() -> Self {
        Self { spent: Duration::ZERO, unmeasured_steps: 0.0, step_seconds: ASSUMED_STEP_SECONDS, steps: ASSUMED_STEPS }
    }
}

impl Pace {
    /// The work that there is time for, or the most that a `usize` holds. To be called once a step.
    pub fn work_left(&mut self, time: Time) -> usize {
        let elapsed = time.spent.saturating_sub(self.spent);
        self.spent = time.spent;
        if !elapsed.is_zero() {
            let new_steps = std::mem::take(&mut self.unmeasured_steps).max(1.0);
            self.steps = (self.steps + new_steps).min(MEAN_STEPS).max(new_steps);
            self.step_seconds += (elapsed.as_secs_f64() - new_steps * self.step_seconds) / self.steps;
        }
        self.unmeasured_steps += 1.0;
        (time.left.saturating_sub(RESERVE).as_secs_f64() * MARGIN / self.step_seconds * STEP_WORK as f64) as usize
    }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;

    #[test]
    fn a_coarse_clock_gives_about_the_work_that_an_exact_one_does() {
        for (step, tick) in iproduct!([30, 230, 1700], [1, 100, 1000, 16_667]) {
            let mut pace = Pace::default();
            let left = Duration::from_secs(1) + RESERVE;
            let mut work = 0;
            for steps in 0..2000 {
                work = pace.work_left(Time { spent: Duration::from_micros(steps * step / tick * tick), left });
            }
            let planned_seconds = (work / STEP_WORK) as f64 * step as f64 / 1e6;
            assert!(
                (planned_seconds - MARGIN).abs() < 0.05,
                "{planned_seconds} s with {step} µs steps, {tick} µs ticks"
            );
        }
    }
}
