//! Every way in which a call can fail, and the status that it gets.

use std::{
    collections::HashMap,
    fmt::{self, Display},
    time::Duration,
};

use indicatif::HumanDuration;
use tonic::{Code, Status, metadata::MetadataValue};
use tonic_types::{ErrorDetails, StatusExt};

use super::{proto, timing::Limit};
use crate::{engine, puzzle::Unsolvable};

/// The domain of every `ErrorInfo`.
const DOMAIN: &str = "slided";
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
#[derive(Debug, Default)]
pub struct PartialResult {
    time_left: Option<Duration>,
    best_moves: Option<String>,
}

impl Display for PartialResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(time) = self.time_left {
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

impl Fault {
    /// Adds to a time-out what the search had reached.
    pub fn with_partial_result(mut self, progress: Option<engine::Progress>, best_moves: Option<String>) -> Self {
        if let Self::TimeRanOut { partial, .. } = &mut self {
            **partial = PartialResult { time_left: progress.and_then(|progress| progress.proof_time_left), best_moves };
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
            | Self::Engine(Unproven { .. } | ListUnfinished | RatingUnfinished | PartUnfinished | ScrambleUnfinished) => {
                (Code::DeadlineExceeded, "TIME_RAN_OUT")
            }
            Self::UnknownEncoding => (Code::Unimplemented, "UNKNOWN_ENCODING"),
            Self::Engine(Overloaded) => (Code::ResourceExhausted, "OVERLOADED"),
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
        let (mut details, mut facts) = (ErrorDetails::new(), HashMap::new());
        match &fault {
            Fault::Invalid { field, cause } => _ = details.add_bad_request_violation(field, cause),
            Fault::Engine(engine::Error::Overloaded) => _ = details.set_retry_info(Some(PUSHBACK)),
            Fault::TimeRanOut { error, limit, partial } => {
                facts.extend(
                    partial.time_left.map(|time| ("proof_time_left".to_owned(), format!("{}s", time.as_secs()))),
                );
                facts.extend(partial.best_moves.clone().map(|moves| ("best_moves".to_owned(), moves)));
                facts.insert("limit".to_owned(), format!("{}s", limit.time.as_secs_f64()));
                facts.insert("limit_source".to_owned(), limit.source.name().to_owned());
                if let engine::Error::Unproven { lower, upper } = error {
                    facts.insert("lower_bound".to_owned(), lower.to_string());
                    facts.extend(upper.map(|upper| ("best_length".to_owned(), upper.to_string())));
                }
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
        Self { code: code as i32, reason: reason.to_owned(), message: fault.to_string() }
    }
}
