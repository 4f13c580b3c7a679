//! Faults as gRPC statuses, and back.

use tonic::{Status, metadata::MetadataValue};
use tonic_types::{ErrorDetails, StatusExt};

use super::{
    fault::{BEST_LENGTH, BEST_MOVES, Code, Failure, Fault, LOWER_BOUND, PROOF_TIME_LEFT, PUSHBACK},
    proto,
};
use crate::engine;

/// The domain of every `ErrorInfo`.
const DOMAIN: &str = "slided";

impl From<Fault> for Status {
    fn from(fault: Fault) -> Self {
        let Failure { code, reason, message, facts } = Failure::from(&fault);
        let mut details = ErrorDetails::with_error_info(reason, DOMAIN, facts);
        match &fault {
            Fault::Invalid { field, cause, .. } => _ = details.add_bad_request_violation(field, cause),
            Fault::Engine(engine::Error::Overloaded) => _ = details.set_retry_info(Some(PUSHBACK)),
            _ => {}
        }
        let mut status = Self::with_error_details((code as i32).into(), message, details);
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

/// What a client learns from a call's status, in the form that an item of a batch has it.
impl From<&Status> for proto::Error {
    fn from(status: &Status) -> Self {
        let details = status.get_error_details();
        let info = details.error_info();
        let fact = |key| info?.metadata.get(key);
        let number = |key| fact(key)?.parse().ok();
        let seconds = |key| fact(key)?.strip_suffix('s')?.parse().ok();
        let violation = details.bad_request().and_then(|request| request.field_violations.first());
        Self {
            code: status.code().into(),
            reason: info.map(|info| info.reason.clone()).unwrap_or_default(),
            message: status.message().to_owned(),
            field: violation.map(|violation| violation.field.clone()).unwrap_or_default(),
            cause: violation.map(|violation| violation.description.clone()).unwrap_or_default(),
            lower_bound: number(LOWER_BOUND),
            best_length: number(BEST_LENGTH),
            best_moves: fact(BEST_MOVES).cloned().unwrap_or_default(),
            proof_time_left: seconds(PROOF_TIME_LEFT).map(|seconds| pbjson_types::Duration { seconds, nanos: 0 }),
        }
    }
}
