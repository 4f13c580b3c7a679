//! CheckBatch and SolveBatch.
//!
//! An item is read only when there is room for it and its response is wanted, so HTTP/2 flow
//! control slows a fast sender and a batch of any length runs in constant memory.

use std::sync::Arc;

use async_stream::try_stream;
use futures_util::{Stream, StreamExt};
use tonic::{Status, Streaming};

use super::{
    Fault, check,
    proto::{self, check_batch_response, solve_batch_response},
    solve,
    timing::Timing,
};
use crate::engine::{self, Engine};

const MAX_ID_BYTES: usize = 1024;

/// The id to reply with, and a refusal if it had to be cut.
fn checked(mut id: String) -> (String, Result<(), Fault>) {
    if id.len() <= MAX_ID_BYTES {
        return (id, Ok(()));
    }
    id.truncate(id.floor_char_boundary(MAX_ID_BYTES));
    (id, Err(Fault::invalid("id", format_args!("it is longer than {MAX_ID_BYTES} bytes, and was cut"))))
}

/// Answers items, `width` at a time, until they end or the server stops.
fn answer_each<In: Send + 'static, Out, Answer: Future<Output = Out>>(
    engine: Arc<Engine>,
    items: Streaming<In>,
    width: usize,
    answer: impl Fn(In) -> Answer,
) -> impl Stream<Item = Result<Out, Status>> {
    try_stream! {
        let mut items = items.take_until(Box::pin(engine.is_cut_off()));
        let answers = items.by_ref().map(|item| {
            let answer = item.map(&answer);
            async { Ok::<_, Status>(answer?.await) }
        });
        for await answer in answers.buffer_unordered(width) {
            yield answer?;
        }
        if items.take_result().is_some() {
            Err(Fault::from(engine::Error::ShuttingDown))?;
        }
    }
}

pub fn check_batch(
    engine: Arc<Engine>,
    items: Streaming<proto::CheckBatchRequest>,
) -> impl Stream<Item = Result<proto::CheckBatchResponse, Status>> {
    answer_each(engine, items, 1, async |proto::CheckBatchRequest { id, request }| {
        let (id, fits) = checked(id);
        let request = fits.and(request.ok_or_else(|| Fault::invalid("request", "it is missing")));
        let result = match request.and_then(|request| check::check(&request)) {
            Ok(response) => check_batch_response::Result::Response(response),
            Err(fault) => check_batch_response::Result::Error(fault.into()),
        };
        proto::CheckBatchResponse { id, result: Some(result) }
    })
}

pub fn solve_batch(
    engine: Arc<Engine>,
    items: Streaming<proto::SolveBatchRequest>,
    timing: Timing,
) -> impl Stream<Item = Result<proto::SolveBatchResponse, Status>> {
    // One item on each worker, and one ready to follow it.
    let width = 2 * engine.settings().workers;
    answer_each(engine.clone(), items, width, move |proto::SolveBatchRequest { id, request }| {
        let engine = engine.clone();
        async move {
            let (id, fits) = checked(id);
            let summary = async {
                fits?;
                solve::summarise(&engine, request, timing.for_item()).await
            };
            let result = match summary.await {
                Ok(summary) => solve_batch_response::Result::Summary(summary),
                Err(fault) => solve_batch_response::Result::Error(fault.into()),
            };
            proto::SolveBatchResponse { id, result: Some(result) }
        }
    })
}
