//! CheckBatch and SolveBatch.
//!
//! An item is read only when there is room for it and its response is wanted, so HTTP/2 flow
//! control slows a fast sender and a batch of any length runs in constant memory.

use std::{sync::Arc, time::Duration};

use async_stream::{stream, try_stream};
use futures_util::{Stream, StreamExt};

use super::{
    Fault, check, cost,
    proto::{self, check_batch_response, solve_batch_response},
    solve,
    timing::Timing,
};
use crate::engine::{self, BatchItem, Engine, PendingTables, Work};

const MAX_ID_BYTES: usize = 1024;

/// Reads an item, on another thread unless that is brief. Gives the id to reply with, which is cut if it is too long.
async fn read<M: Send + 'static, T: Send + 'static>(
    engine: &Engine,
    mut id: String,
    message: Option<M>,
    cost: impl FnOnce(&M) -> Duration,
    read: impl FnOnce(M) -> Result<T, Fault> + Send + 'static,
) -> (String, Result<T, Fault>) {
    let result = match message {
        _ if id.len() > MAX_ID_BYTES => {
            id.truncate(id.floor_char_boundary(MAX_ID_BYTES));
            Err(Fault::invalid("id", format_args!("it is longer than {MAX_ID_BYTES} bytes, and was cut")))
        }
        None => Err(Fault::invalid("request", "it is missing")),
        Some(message) => {
            let reading = engine.offload().run(Work::BatchItem, cost(&message), move || read(message));
            reading.await.unwrap_or_else(|error| Err(error.into()))
        }
    };
    (id, result)
}

/// The items, until they end or the server stops taking them, which is an error.
fn until_cutoff<T, E: From<Fault>>(
    engine: Arc<Engine>,
    items: impl Stream<Item = Result<T, E>>,
) -> impl Stream<Item = Result<T, E>> {
    try_stream! {
        let mut items = Box::pin(items).take_until(Box::pin(engine.cutoff().cancelled()));
        while let Some(item) = items.next().await {
            yield item?;
            // A batch that never has to wait would keep its thread from other calls.
            engine.runtime().cooperate().await;
        }
        if items.take_result().is_some() {
            Err(Fault::from(engine::Error::ShuttingDown))?;
        }
    }
}

pub fn check_batch<E: From<Fault>>(
    engine: Arc<Engine>,
    items: impl Stream<Item = Result<proto::CheckBatchRequest, E>>,
) -> impl Stream<Item = Result<proto::CheckBatchResponse, E>> {
    try_stream! {
        for await item in until_cutoff(engine.clone(), items) {
            let proto::CheckBatchRequest { id, request } = item?;
            let (id, verdict) = read(&engine, id, request, cost::check, |message| check::check(&message)).await;
            let result = match verdict {
                Ok(response) => check_batch_response::Result::Response(response),
                Err(fault) => check_batch_response::Result::Error(fault.into()),
            };
            yield proto::CheckBatchResponse { id, result: Some(result) };
        }
    }
}

pub fn solve_batch<E: From<Fault>>(
    engine: Arc<Engine>,
    items: impl Stream<Item = Result<proto::SolveBatchRequest, E>>,
    timing: Timing,
    pending_tables: PendingTables,
) -> impl Stream<Item = Result<proto::SolveBatchResponse, E>> {
    let answers = engine::solve_batch(engine.clone(), solve_items(engine.clone(), items, timing), pending_tables);
    try_stream! {
        let mut ending = Ok(());
        for await answer in answers {
            let (id, summary) = match answer {
                Ok(((id, reply), answer)) => (id, reply.summarise(&engine, answer).await),
                Err(ReadError::Item { id, fault }) => (id, Err(fault)),
                // The items that were read before it are still answered.
                Err(ReadError::Stream(error)) => {
                    ending = Err(error);
                    continue;
                }
            };
            // A long answer keeps its permit until the transport has taken it.
            let (result, _answer) = match summary {
                Ok((summary, answer)) => (solve_batch_response::Result::Summary(summary), Some(answer)),
                Err(fault) => (solve_batch_response::Result::Error(fault.into()), None),
            };
            yield proto::SolveBatchResponse { id, result: Some(result) };
        }
        ending?;
    }
}

enum ReadError<E> {
    /// One item is refused, and the batch goes on.
    Item {
        id: String,
        fault: Fault,
    },
    Stream(E),
}

/// Reads the items of a SolveBatch one at a time, so that it holds one large message at most. Each is tagged with
/// its id and what its reply needs.
fn solve_items<E: From<Fault>>(
    engine: Arc<Engine>,
    items: impl Stream<Item = Result<proto::SolveBatchRequest, E>>,
    timing: Timing,
) -> impl Stream<Item = Result<((String, solve::Reply), BatchItem), ReadError<E>>> {
    stream! {
        for await item in until_cutoff(engine.clone(), items) {
            yield match item {
                Ok(proto::SolveBatchRequest { id, request }) => {
                    let timing = timing.for_item();
                    let validate = move |item| solve::Call::read(&proto::SolveRequest { summary_only: true, ..item }, timing);
                    match read(&engine, id, request, cost::solve, validate).await {
                        (id, Ok(call)) => {
                            let (reply, item) = call.into_batch_item();
                            Ok(((id, reply), item))
                        }
                        (id, Err(fault)) => Err(ReadError::Item { id, fault }),
                    }
                }
                Err(error) => Err(ReadError::Stream(error)),
            };
        }
    }
}
