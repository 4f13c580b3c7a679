//! Every way in which a call can fail, and what its caller is told.

use std::{
    collections::HashMap,
    fmt::{self, Display},
    time::Duration,
};

use super::{limit::Limit, proto};
use crate::{
    engine::{self, Unproven},
    puzzle::{Unsolvable, notation::NotationError},
};

/// The keys of what a time-out's search had reached, among its facts.
pub const LOWER_BOUND: &str = "lower_bound";
pub const BEST_LENGTH: &str = "best_length";
pub const BEST_MOVES: &str = "best_moves";
pub const PROOF_TIME_LEFT: &str = "proof_time_left";
/// How long a refused client should wait. At a tenth of this, refusing a crowd of ten times the
/// capacity took nearly half of two cores from the searches.
pub const PUSHBACK: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("{field}: {cause}")]
    Invalid {
        field: String,
        cause: String,
        /// The line and the character at which a text of moves is wrong.
        place: Option<(usize, usize)>,
    },
    #[error(transparent)]
    Unsolvable(#[from] Unsolvable),
    #[error(transparent)]
    Engine(#[from] engine::Error),
    #[error("{error}. The limit was {limit}{partial}")]
    TimeRanOut { error: engine::Error, limit: Limit, partial: Box<PartialResult> },
    #[cfg(feature = "cli")]
    #[error("the call's gRPC deadline has passed")]
    DeadlinePassed,
    #[cfg(feature = "cli")]
    #[error("requests may be compressed with gzip, or not at all")]
    UnknownEncoding,
    #[cfg(feature = "cli")]
    #[error("the call needs a valid token, sent as `authorization: Bearer TOKEN`")]
    Unauthenticated,
    #[cfg(feature = "cli")]
    #[error("the client sent or read nothing for {}", humantime::format_duration(*.0))]
    Stalled(Duration),
}

/// The codes of gRPC that the service uses, with their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "gRPC defines them")]
pub enum Code {
    Cancelled = 1,
    InvalidArgument = 3,
    DeadlineExceeded = 4,
    ResourceExhausted = 8,
    FailedPrecondition = 9,
    Aborted = 10,
    Unimplemented = 12,
    Internal = 13,
    Unavailable = 14,
    Unauthenticated = 16,
}

impl Code {
    fn usual_reason(self) -> &'static str {
        match self {
            Self::Cancelled => "CANCELLED",
            Self::InvalidArgument => "INVALID_ARGUMENT",
            Self::DeadlineExceeded => "TIME_RAN_OUT",
            Self::ResourceExhausted => "OVERLOADED",
            Self::FailedPrecondition => "UNSOLVABLE",
            Self::Aborted => "STALLED",
            Self::Unimplemented => "UNKNOWN_ENCODING",
            Self::Internal => "INTERNAL",
            Self::Unavailable => "SHUTTING_DOWN",
            Self::Unauthenticated => "UNAUTHENTICATED",
        }
    }
}

/// What a caller is told of a fault, by any transport.
#[derive(Clone, Debug)]
pub struct Failure {
    /// That of its status.
    pub code: Code,
    /// That of its `ErrorInfo`, such as `UNSOLVABLE`.
    pub reason: &'static str,
    /// The cause, in words.
    pub message: String,
    /// The metadata of its `ErrorInfo`.
    pub facts: HashMap<String, String>,
}

impl Failure {
    /// One with its code's usual reason, and no facts.
    pub fn new(code: Code, message: impl Display) -> Self {
        Self { code, reason: code.usual_reason(), message: message.to_string(), facts: HashMap::new() }
    }

    /// Adds those of some facts that are known.
    pub(super) fn with_facts(mut self, facts: impl IntoIterator<Item = (&'static str, Option<String>)>) -> Self {
        self.facts.extend(facts.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
        self
    }
}

/// A forecast, as a fact.
pub fn whole_seconds(time: Duration) -> String {
    format!("{}s", time.as_secs())
}

/// What a search had to show when its time ran out.
#[derive(Debug)]
pub struct PartialResult {
    /// The time that the rest of the proof would take.
    pub forecast: Option<Duration>,
    pub best_moves: Option<String>,
}

impl Display for PartialResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(time) = self.forecast {
            write!(f, ". The forecast for the rest of the proof is {}", rough(time))?;
        }
        self.best_moves.as_ref().map_or(Ok(()), |moves| write!(f, ". The best solution so far is {moves}"))
    }
}

/// A forecast, to no more digits than it deserves.
pub fn rough(time: Duration) -> String {
    const UNITS: [(&str, f64); 5] =
        [("year", 365.0 * 86_400.0), ("week", 7.0 * 86_400.0), ("day", 86_400.0), ("hour", 3600.0), ("minute", 60.0)];
    if time >= engine::LONGEST_FORECAST {
        return "over 10,000 years".to_owned();
    }
    let counts = UNITS.map(|(unit, seconds)| (unit, (time.as_secs_f64() / seconds).round()));
    // One of a unit would be too rough.
    match counts.into_iter().find(|&(_, count)| count >= 2.0).unwrap_or(("second", time.as_secs_f64().round())) {
        (unit, 1.0) => format!("about 1 {unit}"),
        (unit, count) => format!("about {count} {unit}s"),
    }
}

impl Limit {
    /// The fault for an error of the engine's, which names this limit if that is what ended the call.
    pub fn explain(self, error: engine::Error) -> Fault {
        if error.is_time_out() {
            let forecast = error.unproven().and_then(|unproven| unproven.proof_time_left);
            Fault::TimeRanOut { error, limit: self, partial: Box::new(PartialResult { forecast, best_moves: None }) }
        } else {
            error.into()
        }
    }
}

impl Fault {
    /// Adds to a time-out the forecast of the search that it ended.
    pub fn with_forecast(mut self, progress: Option<engine::Progress>) -> Self {
        if let Self::TimeRanOut { partial, .. } = &mut self {
            partial.forecast = progress.and_then(|progress| progress.proof_time_left);
        }
        self
    }

    /// Adds to a time-out the text of the best solution.
    pub fn with_best_moves(mut self, best_moves: Option<String>) -> Self {
        if let Self::TimeRanOut { partial, .. } = &mut self {
            partial.best_moves = best_moves;
        }
        self
    }

    pub fn invalid(field: impl Into<String>, cause: impl Display) -> Self {
        Self::Invalid { field: field.into(), cause: cause.to_string(), place: None }
    }

    pub fn invalid_moves(field: &str, error: &NotationError) -> Self {
        Self::Invalid { field: field.to_owned(), cause: error.to_string(), place: error.place() }
    }

    fn code_and_reason(&self) -> (Code, &'static str) {
        use engine::Error::*;
        let code = match self {
            Self::Invalid { .. } => Code::InvalidArgument,
            Self::Unsolvable(_) => Code::FailedPrecondition,
            Self::Engine(OutOfMemory(_)) => return (Code::ResourceExhausted, "OUT_OF_MEMORY"),
            Self::Engine(Overloaded) => Code::ResourceExhausted,
            Self::Engine(ShuttingDown) => Code::Unavailable,
            Self::Engine(error) if !error.is_time_out() => Code::Internal,
            Self::Engine(_) | Self::TimeRanOut { .. } => Code::DeadlineExceeded,
            #[cfg(feature = "cli")]
            Self::DeadlinePassed => Code::DeadlineExceeded,
            #[cfg(feature = "cli")]
            Self::UnknownEncoding => Code::Unimplemented,
            #[cfg(feature = "cli")]
            Self::Unauthenticated => Code::Unauthenticated,
            #[cfg(feature = "cli")]
            Self::Stalled(_) => Code::Aborted,
        };
        (code, code.usual_reason())
    }
}

impl From<&Fault> for Failure {
    fn from(fault: &Fault) -> Self {
        let (code, reason) = fault.code_and_reason();
        let failure = Self { reason, ..Self::new(code, fault) };
        if let Fault::Invalid { place: Some((line, character)), .. } = fault {
            return failure.with_facts([("line", Some(line.to_string())), ("character", Some(character.to_string()))]);
        }
        let Fault::TimeRanOut { error, limit, partial } = fault else { return failure };
        let unproven = error.unproven();
        failure.with_facts([
            ("limit", Some(format!("{}s", limit.time.as_secs_f64()))),
            ("limit_source", Some(limit.source.name().to_owned())),
            (LOWER_BOUND, unproven.map(|unproven| unproven.lower_bound.to_string())),
            (BEST_LENGTH, unproven.and_then(Unproven::best_length).map(|length| length.to_string())),
            (BEST_MOVES, partial.best_moves.clone()),
            (PROOF_TIME_LEFT, partial.forecast.map(whole_seconds)),
        ])
    }
}

impl From<Fault> for proto::Error {
    fn from(fault: Fault) -> Self {
        let (code, reason) = fault.code_and_reason();
        let error =
            Self { code: code as i32, reason: reason.to_owned(), message: fault.to_string(), ..Self::default() };
        match fault {
            Fault::Invalid { field, cause, .. } => Self { field, cause, ..error },
            Fault::TimeRanOut { error: engine::Error::Unproven(unproven), partial, .. } => Self {
                lower_bound: Some(unproven.lower_bound as i32),
                best_length: unproven.best_length().map(|length| length as i32),
                best_moves: partial.best_moves.unwrap_or_default(),
                proof_time_left: partial.forecast.map(Into::into),
                ..error
            },
            _ => error,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forecast_is_given_in_the_largest_unit_of_which_there_are_two() {
        let words = [1, 89, 90, 4 * 3600, 10 * 86_400, 1 << 30].map(|seconds| rough(Duration::from_secs(seconds)));
        let expected = ["1 second", "89 seconds", "2 minutes", "4 hours", "10 days", "34 years"];
        assert_eq!(words, expected.map(|time| format!("about {time}")));
    }
}
