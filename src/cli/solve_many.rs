//! Solves many boards, each as well as it would be solved alone.
//!
//! A batch is the fastest way through easy boards, but its items share the workers, and so each
//! other's time. So boards go through a batch with a small part of their limit, and one that this
//! leaves unproven is then solved by itself, with all of its limit and all of the workers.

use std::time::{Duration, Instant};

use anyhow::anyhow;
use futures_util::stream;
use tonic::Code;

use super::{
    Failure,
    client::{self, Client, Session},
    resend::Finite,
};
use crate::{
    puzzle::Board,
    rpc::proto::{self, solve_batch_response},
};

/// The longest limit in a batch. Nearly every 4x4 board needs less, with the smallest tables too.
const BATCH_LIMIT: Duration = Duration::from_millis(100);
/// Batches are sized to take about this long, since nothing of one is printed until it is over.
const BATCH_TIME: Duration = Duration::from_millis(250);
const BATCH_SIZES: (usize, usize) = (64, 16_384);

type Solved = Result<proto::Summary, proto::Error>;

/// Reports the result of each board, in order. `template` is a request with no board.
pub async fn solve(
    session: &mut Session,
    mut boards: &[Board],
    template: &proto::SolveRequest,
    mut report: impl FnMut(Result<proto::Summary, Failure>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let request = |board: &Board| proto::SolveRequest { board: Some(board.into()), ..template.clone() };
    let limit = template.time_limit.and_then(|limit| Duration::try_from(limit).ok());
    let time_limit = Some(limit.map_or(BATCH_LIMIT, |limit| BATCH_LIMIT.min(limit / 10)).into());
    let is_final = |solved: &Solved| match solved {
        Ok(summary) => summary.optimal() || template.quality() == proto::Quality::First,
        Err(error) => Code::from(error.code) != Code::DeadlineExceeded,
    };
    let mut size = BATCH_SIZES.0;
    while let Some(some) = boards.split_off(..size.min(boards.len())).filter(|some| !some.is_empty()) {
        let (items, began) =
            (some.iter().map(|board| proto::SolveRequest { time_limit, ..request(board) }), Instant::now());
        let results = batch(&mut session.client, items).await?;
        size = (if began.elapsed() < BATCH_TIME { 2 * size } else { size / 2 }).clamp(BATCH_SIZES.0, BATCH_SIZES.1);
        for (board, solved) in some.iter().zip(results) {
            if is_final(&solved) {
                report(solved.map_err(Failure::Call))?;
            } else {
                session.wait_for_tables();
                report(client::solve(&mut session.client, request(board), |_| Ok(())).await)?;
            }
        }
    }
    Ok(())
}

/// The results of one SolveBatch, in the order of its requests.
async fn batch(
    client: &mut Client,
    requests: impl Iterator<Item = proto::SolveRequest>,
) -> Result<Vec<Solved>, Failure> {
    let item = |(id, request): (usize, _)| proto::SolveBatchRequest { id: id.to_string(), request: Some(request) };
    let items: Vec<_> = requests.enumerate().map(item).collect();
    let (mut results, mut call) = (vec![None; items.len()], tonic::Request::new(stream::iter(items)));
    call.extensions_mut().insert(Finite);
    let mut replies = client.solve_batch(call).await?.into_inner();
    while let Some(reply) = replies.message().await? {
        if let Some(slot) = reply.id.parse().ok().and_then(|id: usize| results.get_mut(id)) {
            *slot = reply.result.map(|result| match result {
                solve_batch_response::Result::Summary(summary) => Ok(summary),
                solve_batch_response::Result::Error(error) => Err(error),
            });
        }
    }
    results
        .into_iter()
        .collect::<Option<_>>()
        .ok_or_else(|| Failure::other(anyhow!("the server left a board unanswered")))
}
