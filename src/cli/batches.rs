//! Sends rows to the service in batches, and reports their answers in the order of the rows.
//!
//! Each batch is a call of its own. That bounds the answers that wait for an earlier one, and lets a daemon retire its
//! connection between two calls. While one batch runs, the one before it is reported and the next is read.

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::anyhow;
use futures_util::{TryStreamExt, stream};
use tokio_util::task::AbortOnDropHandle;
use tonic::{Code, Request, Response, Status, Streaming};

use super::{
    Failure,
    client::{Client, Session},
    resend::Resendable,
    rows::{Row, Rows},
};
use crate::{
    platform::Mutex,
    rpc::proto::{self, check_batch_response, solve_batch_response},
    tables::additive::MAX_PATTERN,
};

/// Batches are sized to take about this long. Of one that takes longer, what is ready is reported this often.
const BATCH_TIME: Duration = Duration::from_millis(250);
const MIN_BATCH_ROWS: usize = 64;
const MAX_BATCH_ROWS: usize = 16_384;
/// Large rows make a batch shorter.
const MAX_BATCH_WEIGHT: usize = 1 << 20;
/// A board of up to this many cells, the blank among them, can have a table of every position.
const MAX_TABLED_CELLS: usize = MAX_PATTERN + 1;

/// Reports the verdict on each row.
pub async fn check(
    client: &Client,
    rows: Rows,
    report: impl FnMut(&Row, Result<proto::CheckResponse, Failure>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let item = |id, row: &Row| {
        let (board, goal) = row.puzzle()?;
        Ok(proto::CheckBatchRequest { id, request: Some(proto::CheckRequest { board, goal }) })
    };
    answer_in_order(client, rows, item, report).await
}

/// Reports the solution of each row. `template` is a request with no board.
pub async fn solve(
    session: &Session,
    rows: Rows,
    template: &proto::SolveRequest,
    report: impl FnMut(&Row, Result<proto::Summary, Failure>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let item = |id, row: &Row| {
        let (board, goal) = row.puzzle()?;
        let request =
            proto::SolveRequest { board, goal, metric: row.metric().into(), plan: String::new(), ..*template };
        Ok(proto::SolveBatchRequest { id, request: Some(request) })
    };
    answer_in_order(&session.client, rows, item, report).await
}

/// An item of CheckBatch or of SolveBatch. Its id is its row's place in its batch.
trait Item: Clone + Send + Sync + 'static {
    type Reply: Send + 'static;
    type Answer: Send + 'static;

    fn call(
        client: &mut Client,
        items: Request<stream::Iter<std::vec::IntoIter<Self>>>,
    ) -> impl Future<Output = Result<Response<Streaming<Self::Reply>>, Status>> + Send;

    /// A reply's id and its result.
    fn unpack(reply: Self::Reply) -> (String, Option<Result<Self::Answer, proto::Error>>);

    /// Whether it may need the service's workers, rather than just the thread that reads it.
    fn needs_workers(&self) -> bool;
}

impl Item for proto::CheckBatchRequest {
    type Reply = proto::CheckBatchResponse;
    type Answer = proto::CheckResponse;

    async fn call(
        client: &mut Client,
        items: Request<stream::Iter<std::vec::IntoIter<Self>>>,
    ) -> Result<Response<Streaming<Self::Reply>>, Status> {
        client.check_batch(items).await
    }

    fn unpack(reply: Self::Reply) -> (String, Option<Result<Self::Answer, proto::Error>>) {
        let result = reply.result.map(|result| match result {
            check_batch_response::Result::Response(response) => Ok(response),
            check_batch_response::Result::Error(error) => Err(error),
        });
        (reply.id, result)
    }

    fn needs_workers(&self) -> bool {
        false
    }
}

impl Item for proto::SolveBatchRequest {
    type Reply = proto::SolveBatchResponse;
    type Answer = proto::Summary;

    async fn call(
        client: &mut Client,
        items: Request<stream::Iter<std::vec::IntoIter<Self>>>,
    ) -> Result<Response<Streaming<Self::Reply>>, Status> {
        client.solve_batch(items).await
    }

    fn unpack(reply: Self::Reply) -> (String, Option<Result<Self::Answer, proto::Error>>) {
        let result = reply.result.map(|result| match result {
            solve_batch_response::Result::Summary(summary) => Ok(summary),
            solve_batch_response::Result::Error(error) => Err(error),
        });
        (reply.id, result)
    }

    fn needs_workers(&self) -> bool {
        self.request.as_ref().is_some_and(|request| {
            let cells = request.board.as_ref().map_or(0, |board| board.tiles.len());
            request.quality() != proto::Quality::First && cells > MAX_TABLED_CELLS
        })
    }
}

async fn answer_in_order<I: Item>(
    client: &Client,
    mut rows: Rows,
    item: impl Fn(String, &Row) -> Result<I, Failure>,
    mut report: impl FnMut(&Row, Result<I::Answer, Failure>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let mut size = MIN_BATCH_ROWS;
    let mut batch = Batch::read(&mut rows, size, &item)?;
    batch.start(client);
    while !batch.rows.is_empty() {
        let mut next = Batch::read(&mut rows, size, &item)?;
        // Two batches that need the workers would share them. Two that do not are answered on two threads.
        if !batch.needs_workers && !next.needs_workers {
            next.start(client);
        }
        let count = batch.rows.len();
        let time = batch.wait(&mut report).await?;
        next.start(client);
        batch.report_answered(&mut report)?;
        if !batch.rows.is_empty() {
            return Err(Failure::other(anyhow!("the server left a board unanswered")));
        }
        size = if time < BATCH_TIME { 2 * count } else { count / 2 }.clamp(MIN_BATCH_ROWS, MAX_BATCH_ROWS);
        batch = next;
    }
    Ok(())
}

/// The result of each row of a batch, from when it has come until it is reported.
type Results<A> = Arc<Mutex<Vec<Option<Result<A, Failure>>>>>;

struct Batch<I: Item> {
    /// The rows that have not been reported, with their places.
    rows: VecDeque<(usize, Row)>,
    /// The items with their places, until the call starts.
    items: Vec<(usize, I)>,
    results: Results<I::Answer>,
    needs_workers: bool,
    /// It gives the time that it took.
    call: Option<AbortOnDropHandle<Result<Duration, Status>>>,
}

impl<I: Item> Batch<I> {
    fn read(rows: &mut Rows, size: usize, item: impl Fn(String, &Row) -> Result<I, Failure>) -> Result<Self, Failure> {
        let rows = rows.chunk(size, MAX_BATCH_WEIGHT).into_iter().enumerate().map(|(place, row)| Ok((place, row?)));
        let rows = rows.collect::<Result<VecDeque<_>, Failure>>()?;
        let mut items = Vec::with_capacity(rows.len());
        let mut results = Vec::with_capacity(rows.len());
        for (place, row) in &rows {
            // A row with no board has its result already.
            let refusal = item(place.to_string(), row).map(|item| items.push((*place, item))).err();
            results.push(refusal.map(Err));
        }
        let needs_workers = items.iter().any(|(_, item)| item.needs_workers());
        Ok(Self { rows, items, results: Arc::new(Mutex::new(results)), needs_workers, call: None })
    }

    /// Starts the call, unless it has started.
    fn start(&mut self, client: &Client) {
        self.call.get_or_insert_with(|| {
            AbortOnDropHandle::new(tokio::spawn(send(
                client.clone(),
                std::mem::take(&mut self.items),
                self.results.clone(),
            )))
        });
    }

    /// Waits for the call to end, and returns the time that it took. Meanwhile it reports the rows that are ready.
    async fn wait(
        &mut self,
        report: &mut impl FnMut(&Row, Result<I::Answer, Failure>) -> Result<(), Failure>,
    ) -> Result<Duration, Failure> {
        let mut call = self.call.take().expect("the call has started");
        loop {
            match tokio::time::timeout(BATCH_TIME, &mut call).await {
                Ok(Ok(Ok(time))) => return Ok(time),
                Ok(Ok(Err(status))) => return self.report_answered(report).and(Err(status.into())),
                Ok(Err(panic)) => return Err(Failure::other(panic)),
                Err(_still_running) => self.report_answered(report)?,
            }
        }
    }

    /// Reports the rows up to the first that has no result yet.
    fn report_answered(
        &mut self,
        report: &mut impl FnMut(&Row, Result<I::Answer, Failure>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        while let Some((place, row)) = self.rows.front() {
            let Some(result) = self.results.lock()[*place].take() else { break };
            report(row, result)?;
            self.rows.pop_front();
        }
        Ok(())
    }
}

/// Gets the items' results, and returns the time that this took. A batch of hard boards can outlast its daemon, so
/// while calls make progress, what they leave unanswered is sent again.
async fn send<I: Item>(
    mut client: Client,
    mut items: Vec<(usize, I)>,
    results: Results<I::Answer>,
) -> Result<Duration, Status> {
    let began = Instant::now();
    let mut is_answered = vec![false; results.lock().len()];
    while !items.is_empty() {
        let mut request = Request::new(stream::iter(items.iter().map(|(_, item)| item.clone()).collect::<Vec<_>>()));
        request.extensions_mut().insert(Resendable);
        let mut replies = I::call(&mut client, request).await?.into_inner();
        let ending = async {
            while let Some((id, result)) = replies.try_next().await?.map(I::unpack) {
                if let Some(place) = id.parse().ok().filter(|&place: &usize| place < is_answered.len()) {
                    is_answered[place] = result.is_some();
                    results.lock()[place] = result.map(|result| result.map_err(Failure::Call));
                }
            }
            Ok::<_, Status>(())
        };
        let Err(status) = ending.await else { break };
        let sent = items.len();
        items.retain(|&(place, _)| !is_answered[place]);
        if status.code() != Code::Unavailable || items.len() == sent {
            return Err(status);
        }
    }
    Ok(began.elapsed())
}
