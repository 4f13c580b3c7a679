//! Every way in which a call can fail, and the status that it gets.

use std::{
    collections::HashMap,
    fmt::{self, Display},
    time::Duration,
};

use indicatif::HumanDuration;
use tonic::{Code, Status, metadata::MetadataValue};
use tonic_types::{ErrorDetails, StatusExt};

use super::{limit::Limit, proto};
use crate::{
    engine::{self, Unproven},
    puzzle::Unsolvable,
};

/// The domain of every `ErrorInfo`.
const DOMAIN: &str = "slided";
/// The keys of a time-out's bounds in its `ErrorInfo`.
const LOWER_BOUND: &str = "lower_bound";
const BEST_LENGTH: &str = "best_length";
/// How long a refused client should wait. At a tenth of this, refusing a crowd of ten times the
/// capacity took nearly half of two cores from the searches.
pub const PUSHBACK: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("{field}: {cause}")]
    Invalid { field: String, cause: String },
    #[error(transparent)]
    Unsolvable(#[from] Unsolvable),
    #[error(transparent)]
    Engine(#[from] engine::Error),
    #[error("{error}. The limit was {limit}{partial}")]
    TimeRanOut { error: engine::Error, limit: Limit, partial: Box<PartialResult> },
    #[error("the call's gRPC deadline has passed")]
    DeadlinePassed,
    #[error("requests may be compressed with gzip, or not at all")]
    UnknownEncoding,
    #[error("the call needs a valid token, sent as `authorization: Bearer TOKEN`")]
    Unauthenticated,
    #[error("the client sent or read nothing for {}", humantime::format_duration(*.0))]
    Stalled(Duration),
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
    if time >= engine::LONGEST_FORECAST {
        "over 10,000 years".to_owned()
    } else {
        format!("about {}", HumanDuration(time))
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
        Self::Invalid { field: field.into(), cause: cause.to_string() }
    }

    fn code_and_reason(&self) -> (Code, &'static str) {
        use engine::Error::*;
        match self {
            Self::Invalid { .. } => (Code::InvalidArgument, "INVALID_ARGUMENT"),
            Self::Unsolvable(_) => (Code::FailedPrecondition, "UNSOLVABLE"),
            Self::TimeRanOut { .. }
            | Self::DeadlinePassed
            | Self::Engine(Unproven(_) | ListUnfinished | RatingUnfinished | PartUnfinished | ScrambleUnfinished) => {
                (Code::DeadlineExceeded, "TIME_RAN_OUT")
            }
            Self::UnknownEncoding => (Code::Unimplemented, "UNKNOWN_ENCODING"),
            Self::Engine(Overloaded) => (Code::ResourceExhausted, "OVERLOADED"),
            Self::Engine(OutOfMemory(_)) => (Code::ResourceExhausted, "OUT_OF_MEMORY"),
            Self::Engine(ShuttingDown) => (Code::Unavailable, "SHUTTING_DOWN"),
            Self::Engine(Internal(_)) => (Code::Internal, "INTERNAL"),
            Self::Unauthenticated => (Code::Unauthenticated, "UNAUTHENTICATED"),
            Self::Stalled(_) => (Code::Aborted, "STALLED"),
        }
    }
}

impl From<Fault> for Status {
    fn from(fault: Fault) -> Self {
        let (code, reason) = fault.code_and_reason();
        let mut details = ErrorDetails::new();
        let mut facts = HashMap::new();
        match &fault {
            Fault::Invalid { field, cause } => _ = details.add_bad_request_violation(field, cause),
            Fault::Engine(engine::Error::Overloaded) => _ = details.set_retry_info(Some(PUSHBACK)),
            Fault::TimeRanOut { error, limit, partial } => {
                let unproven = error.unproven();
                let known = [
                    ("limit", Some(format!("{}s", limit.time.as_secs_f64()))),
                    ("limit_source", Some(limit.source.name().to_owned())),
                    (LOWER_BOUND, unproven.map(|unproven| unproven.lower_bound.to_string())),
                    (BEST_LENGTH, unproven.and_then(Unproven::best_length).map(|length| length.to_string())),
                    ("best_moves", partial.best_moves.clone()),
                    ("proof_time_left", partial.forecast.map(|time| format!("{}s", time.as_secs()))),
                ];
                facts.extend(known.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
            }
            _ => {}
        }
        details.set_error_info(reason, DOMAIN, facts);
        let mut status = Self::with_error_details(code, fault.to_string(), details);
        if code == Code::ResourceExhausted {
            // gRPC's own retries read this and not `RetryInfo`.
            status.metadata_mut().insert("grpc-retry-pushback-ms", (PUSHBACK.as_millis() as u64).into());
        }
        if matches!(fault, Fault::UnknownEncoding) {
            status.metadata_mut().insert("grpc-accept-encoding", MetadataValue::from_static("gzip,identity"));
        }
        status
    }
}

impl From<Fault> for proto::Error {
    fn from(fault: Fault) -> Self {
        let (code, reason) = fault.code_and_reason();
        let error =
            Self { code: code.into(), reason: reason.to_owned(), message: fault.to_string(), ..Self::default() };
        match fault {
            Fault::Invalid { field, cause } => Self { field, cause, ..error },
            Fault::TimeRanOut { error: engine::Error::Unproven(unproven), .. } => Self {
                lower_bound: Some(unproven.lower_bound as i32),
                best_length: unproven.best_length().map(|length| length as i32),
                ..error
            },
            _ => error,
        }
    }
}

/// What a client learns from a call's status, in the form that an item of a batch has it.
impl From<&Status> for proto::Error {
    fn from(status: &Status) -> Self {
        let details = status.get_error_details();
        let info = details.error_info();
        let number = |key| info?.metadata.get(key)?.parse().ok();
        let violation = details.bad_request().and_then(|request| request.field_violations.first());
        Self {
            code: status.code().into(),
            reason: info.map(|info| info.reason.clone()).unwrap_or_default(),
            message: status.message().to_owned(),
            field: violation.map(|violation| violation.field.clone()).unwrap_or_default(),
            cause: violation.map(|violation| violation.description.clone()).unwrap_or_default(),
            lower_bound: number(LOWER_BOUND),
            best_length: number(BEST_LENGTH),
        }
    }
}
