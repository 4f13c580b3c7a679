//! Turning the time that is left into the width that a beam can afford.
//!
//! Every step does about the same amount of work, so the one thing to measure is how long a step
//! takes. That follows the processor, its load, and the cache misses of a wide beam.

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
    step_seconds: f64,
    steps: f64,
}

impl Default for Pace {
    fn default() -> Self {
        Self { spent: Duration::ZERO, step_seconds: ASSUMED_STEP_SECONDS, steps: ASSUMED_STEPS }
    }
}

impl Pace {
    /// The work that there is time for. To be called once a step.
    pub fn work_left(&mut self, time: Time) -> usize {
        let last_step = time.spent.saturating_sub(self.spent);
        self.spent = time.spent;
        if !last_step.is_zero() {
            self.steps = MEAN_STEPS.min(self.steps + 1.0);
            self.step_seconds += (last_step.as_secs_f64() - self.step_seconds) / self.steps;
        }
        (time.left.saturating_sub(RESERVE).as_secs_f64() * MARGIN / self.step_seconds * STEP_WORK as f64) as usize
    }
}
