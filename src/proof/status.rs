//! What a proof shows of itself while it runs.

use std::{fmt, time::Duration};

use crate::puzzle::Solution;

#[derive(Clone, Default)]
pub struct Status {
    /// The shortest solution so far, with the bound that is proven.
    pub best: Option<Solution>,
    /// The nodes of all parts in the journal.
    pub nodes: u64,
    /// The forecast for the rest of this process's share.
    pub time_left: Option<Duration>,
    pub activity: Activity,
}

#[derive(Clone, Copy, Default)]
pub enum Activity {
    #[default]
    Solving,
    Forecasting,
    /// With the fraction of the build that is done.
    BuildingTables(f64),
    /// With the parts that are left in this process's share.
    Searching(usize),
}

/// Holds the status, and passes each change to the caller.
pub struct Reporter<'a> {
    status: Status,
    report: &'a mut dyn FnMut(&Status),
}

impl<'a> Reporter<'a> {
    pub fn new(report: &'a mut dyn FnMut(&Status)) -> Self {
        Self { status: Status::default(), report }
    }

    pub fn update(&mut self, change: impl FnOnce(&mut Status)) {
        change(&mut self.status);
        (self.report)(&self.status);
    }

    pub fn show(&mut self, activity: Activity) {
        self.update(|status| status.activity = activity);
    }
}

impl fmt::Display for Activity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Solving => f.write_str("finding a solution to beat"),
            Self::Forecasting => f.write_str("making a forecast"),
            Self::BuildingTables(fraction) => write!(f, "building tables, {:.0}% done", 100.0 * fraction),
            Self::Searching(1) => f.write_str("1 part to do"),
            Self::Searching(parts) => write!(f, "{parts} parts to do"),
        }
    }
}
