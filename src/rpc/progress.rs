//! What a call sends while its search runs.

use std::{ops::ControlFlow, time::Duration};

use super::{limit::Limit, proto};
use crate::{
    engine::{Error, Handle},
    platform::Runtime,
};

const PROGRESS_EVERY: Duration = Duration::from_millis(125);

/// Waits until a request ends, or its progress is due.
pub async fn next<T>(
    runtime: &Runtime,
    handle: &mut Handle<T>,
    limit: Limit,
) -> ControlFlow<Result<T, Error>, proto::Progress> {
    loop {
        tokio::select! {
            biased;
            outcome = &mut *handle => return ControlFlow::Break(outcome),
            () = runtime.sleep_until(runtime.now() + PROGRESS_EVERY) => {}
        }
        if let Some(progress) = handle.progress() {
            return ControlFlow::Continue(proto::Progress {
                lower_bound: Some(progress.lower_bound as i32),
                best_length: progress.best_length.map(|length| length as i32),
                nodes: progress.nodes as i64,
                elapsed: Some(limit.elapsed()),
                proof_time_left: progress.proof_time_left.map(Into::into),
                best_moves: String::new(),
            });
        }
    }
}
