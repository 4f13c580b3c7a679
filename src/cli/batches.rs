//! Answers many rows through batches, in their order.
//!
//! A batch is the fastest way through easy boards, but its items share the workers, and so each
//! other's time. So boards are solved in a batch with a small part of their limit, and one that this
//! leaves unproven is then solved by itself, with all of its limit and all of the workers.
//! While one batch runs, the one before it is reported and the next is made ready.

use std::{
    pin::Pin,
    time::{Duration, Instant},
};

use anyhow::anyhow;
use futures_util::{
    FutureExt, Stream, TryStreamExt,
    future::{self, BoxFuture, MaybeDone},
    stream,
};
use tokio::task::JoinHandle;
use tonic::{Code, Request, Status};

use super::{
    Failure,
    client::{self, Client, Session},
    resend::Resendable,
    rows::{Row, Rows},
};
use crate::rpc::proto::{self, check_batch_response, solve_batch_response};

/// The longest limit in a batch. Nearly every 4x4 board needs less, with the smallest tables too.
const BATCH_LIMIT: Duration = Duration::from_millis(100);
/// Batches are sized to take about this long, since nothing of one is reported until it is over.
const BATCH_TIME: Duration = Duration::from_millis(250);
const BATCH_SIZES: (usize, usize) = (64, 16_384);
/// Rows that take less are answered on their call's own thread, not by workers, so two batches of them run at once.
const QUICK_ROW: Duration = Duration::from_micros(50);
/// Large rows make a batch shorter.
const BATCH_WEIGHT: usize = 1 << 20;

/// Reports the verdict on each row.
pub async fn check(
    client: &Client,
    rows: Rows,
    mut report: impl FnMut(&Row, Result<proto::CheckResponse, Failure>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let call = |rows: &[Row]| {
        let item =
            |id, board, goal| proto::CheckBatchRequest { id, request: Some(proto::CheckRequest { board, goal }) };
        let (mut client, items, count) = (client.clone(), items(rows, item), rows.len());
        let split = |reply: proto::CheckBatchResponse| match reply.result {
            Some(check_batch_response::Result::Response(response)) => (reply.id, Some(Ok(response))),
            Some(check_batch_response::Result::Error(error)) => (reply.id, Some(Err(error))),
            None => (reply.id, None),
        };
        async move { in_order(count, client.check_batch(items).await?.into_inner().map_ok(split)).await }.boxed()
    };
    let mut batches = Batches::start(rows, call)?;
    while let Some(answered) = batches.next().await? {
        answered.into_iter().try_for_each(|(row, result)| report(&row, result))?;
    }
    Ok(())
}

/// Reports the solution of each row, which is as good as it would be alone. `template` is a request with no board.
pub async fn solve(
    session: &mut Session,
    rows: Rows,
    template: &proto::SolveRequest,
    mut report: impl FnMut(&Row, Result<proto::Summary, Failure>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let request = |board, goal| proto::SolveRequest { board, goal, plan: String::new(), ..*template };
    let limit = client::duration(template.time_limit);
    let time_limit = Some(limit.map_or(BATCH_LIMIT, |limit| BATCH_LIMIT.min(limit / 10)).into());
    let is_final = |result: &Result<proto::Summary, Failure>| match result {
        Ok(summary) => summary.optimal() || template.quality() == proto::Quality::First,
        Err(failure) => !matches!(failure, Failure::Call(error) if Code::from(error.code) == Code::DeadlineExceeded),
    };
    let client = session.client.clone();
    let call = |rows: &[Row]| {
        let item = |id, board, goal| proto::SolveBatchRequest {
            id,
            request: Some(proto::SolveRequest { time_limit, ..request(board, goal) }),
        };
        let (mut client, items, count) = (client.clone(), items(rows, item), rows.len());
        let split = |reply: proto::SolveBatchResponse| match reply.result {
            Some(solve_batch_response::Result::Summary(summary)) => (reply.id, Some(Ok(summary))),
            Some(solve_batch_response::Result::Error(error)) => (reply.id, Some(Err(error))),
            None => (reply.id, None),
        };
        async move { in_order(count, client.solve_batch(items).await?.into_inner().map_ok(split)).await }.boxed()
    };
    let mut batches = Batches::start(rows, call)?;
    while let Some(answered) = batches.next().await? {
        for (row, mut result) in answered {
            if !is_final(&result) {
                batches.wait().await;
                session.wait_for_tables();
                let (board, goal) = row.puzzle()?;
                result = client::solve(&mut session.client, request(board, goal), |_| Ok(())).await;
            }
            report(&row, result)?;
        }
    }
    Ok(())
}

/// The call for the rows that have a board. An item's id is its row's place among them all.
fn items<T>(
    rows: &[Row],
    item: impl Fn(String, Option<proto::Board>, Option<proto::Goal>) -> T,
) -> Request<stream::Iter<std::vec::IntoIter<T>>> {
    let items = rows
        .iter()
        .enumerate()
        .filter_map(|(id, row)| row.puzzle().ok().map(|(board, goal)| item(id.to_string(), board, goal)));
    let mut call = Request::new(stream::iter(items.collect::<Vec<_>>()));
    call.extensions_mut().insert(Resendable);
    call
}

/// What a batch gives for one of its rows, if anything.
type ItemResult<T> = Option<Result<T, proto::Error>>;
type BatchResult<T> = Result<Vec<ItemResult<T>>, Status>;
/// The rows of a batch that has been started, and its replies with the time that they took.
type StartedBatch<T> = (Vec<Row>, MaybeDone<JoinHandle<(BatchResult<T>, Duration)>>);
type Answered<T> = Vec<(Row, Result<T, Failure>)>;

/// Sorts replies that come in any order with their ids.
async fn in_order<T>(
    count: usize,
    mut replies: impl Stream<Item = Result<(String, ItemResult<T>), Status>> + Unpin,
) -> BatchResult<T> {
    let mut sorted: Vec<_> = (0..count).map(|_| None).collect();
    while let Some((id, reply)) = replies.try_next().await? {
        if let Some(slot) = id.parse().ok().and_then(|id: usize| sorted.get_mut(id)) {
            *slot = reply;
        }
    }
    Ok(sorted)
}

struct Batches<T, F> {
    rows: Rows,
    size: usize,
    are_quick: bool,
    call: F,
    running: StartedBatch<T>,
}

impl<T: Send + 'static, F: Fn(&[Row]) -> BoxFuture<'static, BatchResult<T>>> Batches<T, F> {
    fn start(rows: Rows, call: F) -> Result<Self, Failure> {
        let mut batches =
            Self { rows, size: BATCH_SIZES.0, are_quick: false, call, running: (Vec::new(), MaybeDone::Gone) };
        batches.running = batches.prepare()?();
        Ok(batches)
    }

    /// Reads the next batch, and gives what starts it.
    fn prepare(&mut self) -> Result<impl FnOnce() -> StartedBatch<T> + use<T, F>, Failure> {
        let rows = self.rows.chunk(self.size, BATCH_WEIGHT).into_iter().collect::<Result<Vec<_>, _>>()?;
        let replies = if rows.is_empty() { future::ok(Vec::new()).boxed() } else { (self.call)(&rows) };
        let timed = async {
            let began = Instant::now();
            (replies.await, began.elapsed())
        };
        Ok(|| (rows, future::maybe_done(tokio::spawn(timed))))
    }

    /// Waits until no batch is running.
    async fn wait(&mut self) {
        (&mut self.running.1).await;
    }

    async fn next(&mut self) -> Result<Option<Answered<T>>, Failure> {
        let start = self.prepare()?;
        if !self.are_quick {
            self.wait().await;
        }
        let (rows, mut done) = std::mem::replace(&mut self.running, start());
        (&mut done).await;
        let (replies, time) = Pin::new(&mut done).take_output().expect("it is done").map_err(Failure::other)?;
        let size = if time < BATCH_TIME { 2 * rows.len() } else { rows.len() / 2 };
        self.size = size.clamp(BATCH_SIZES.0, BATCH_SIZES.1);
        self.are_quick = time < QUICK_ROW * rows.len() as u32;
        let answer = |(row, reply): (Row, ItemResult<T>)| {
            let result = reply.map(|reply| reply.map_err(Failure::Call)).or_else(|| row.puzzle().err().map(Err));
            Ok((row, result.ok_or_else(|| Failure::other(anyhow!("the server left a board unanswered")))?))
        };
        let answered = rows.into_iter().zip(replies?).map(answer).collect::<Result<Vec<_>, Failure>>()?;
        Ok(Some(answered).filter(|answered| !answered.is_empty()))
    }
}
