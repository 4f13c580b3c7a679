//! The time limit of a call, and where it came from.

use std::{fmt, time::Duration};

use crate::platform::Instant;

/// Where a time limit came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LimitSource {
    TimeLimit,
    Default,
    MaxTime,
    GrpcDeadline,
}

impl LimitSource {
    pub fn name(self) -> &'static str {
        match self {
            Self::TimeLimit => "time_limit",
            Self::Default => "default",
            Self::MaxTime => "max_time",
            Self::GrpcDeadline => "grpc_deadline",
        }
    }
}

/// The time limit that is in force for a call.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub arrival: Instant,
    pub time: Duration,
    pub source: LimitSource,
    /// The client's deadline, less the margin.
    pub latest: Option<Instant>,
}

impl Limit {
    pub fn deadline(self) -> Instant {
        self.arrival + self.time
    }

    /// The same limit for an item of a batch whose time began to run later, with less left of the client's deadline.
    pub fn running_from(self, arrival: Instant) -> Self {
        match self.latest.map(|latest| latest.saturating_duration_since(arrival)) {
            Some(time) if time < self.time => Self { arrival, time, source: LimitSource::GrpcDeadline, ..self },
            _ => Self { arrival, ..self },
        }
    }

    pub fn elapsed(self) -> pbjson_types::Duration {
        self.arrival.elapsed().into()
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let source = match self.source {
            LimitSource::TimeLimit => "the time limit that was asked for",
            LimitSource::Default => "the default; ask for a longer time limit to go on",
            LimitSource::MaxTime => "the server's --max-time",
            LimitSource::GrpcDeadline => "the call's gRPC deadline, less a margin for sending",
        };
        write!(f, "{:?}, {source}", self.time)
    }
}
