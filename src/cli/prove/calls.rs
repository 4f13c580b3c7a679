//! The calls that a proof is made of.

use std::time::Duration;

use anyhow::anyhow;

use super::{
    super::{
        Failure,
        client::{self, Client},
    },
    standing::read_solution,
};
use crate::{
    engine::LONGEST_FORECAST,
    puzzle::{Problem, Solution},
    rpc::proto::{self, search_part_response::Event, solve_response},
};

/// The request for a whole proof as one part.
pub fn part_request(problem: &Problem, max_length: u32) -> proto::SearchPartRequest {
    proto::SearchPartRequest {
        board: Some((&problem.board).into()),
        goal: Some((&problem.goal).into()),
        metric: proto::Metric::from(problem.metric).into(),
        max_length: Some(max_length as i32),
        notation: proto::Notation::BlankDirection.into(),
        ..Default::default()
    }
}

/// Searches a part to its end, and calls `tick` several times a second.
pub async fn search_part(
    client: &mut Client,
    request: proto::SearchPartRequest,
    tick: impl Fn(),
) -> Result<proto::PartResult, Failure> {
    let (mut events, mut result) = (client.search_part(request).await?.into_inner(), None);
    while let Some(response) = events.message().await? {
        tick();
        if let Some(Event::Result(last)) = response.event {
            result = Some(last);
        }
    }
    result.ok_or_else(|| Failure::other(anyhow!("the server sent no result")))
}

/// The name of the way in which the solver divides a proof.
pub async fn scheme(client: &mut Client, problem: &Problem) -> Result<String, Failure> {
    Ok(search_part(client, part_request(problem, 0), || ()).await?.scheme)
}

/// The best solution within a time, and the lower bound. `watch` sees the bound as it rises, and each shorter solution.
pub async fn solve(
    client: &mut Client,
    problem: &Problem,
    time: Duration,
    mut watch: impl FnMut(Option<Solution>, u32),
) -> Result<(Solution, u32), Failure> {
    let proto::SearchPartRequest { board, goal, metric, notation, .. } = part_request(problem, 0);
    let request = proto::SolveRequest { board, goal, metric, notation, ..Default::default() };
    let (quality, time_limit) = (proto::Quality::Best.into(), Some(time.into()));
    let show = |event| {
        if let solve_response::Event::Progress(progress) = event {
            watch(read_solution(problem, &progress.best_moves).ok(), progress.lower_bound() as u32);
        }
        Ok(())
    };
    let request = proto::SolveRequest { quality, time_limit, summary_only: true, ..request };
    let summary = client::solve(client, request, show).await?;
    Ok((read_solution(problem, &summary.moves).map_err(Failure::Other)?, summary.lower_bound() as u32))
}

/// Starts on a whole proof, and stops at its first forecast. Returns the time from its start to its end.
pub async fn forecast(
    client: &mut Client,
    problem: &Problem,
    max_length: u32,
    tick: impl Fn(),
) -> Result<Duration, Failure> {
    let mut events = client.search_part(part_request(problem, max_length)).await?.into_inner();
    while let Some(response) = events.message().await? {
        tick();
        let (left, spent) = match response.event {
            Some(Event::Progress(progress)) => (client::duration(progress.proof_time_left), progress.elapsed),
            Some(Event::Result(result)) => (Some(Duration::ZERO), result.elapsed),
            None => continue,
        };
        if let Some((left, spent)) = left.zip(client::duration(spent)) {
            return Ok((left + spent).min(LONGEST_FORECAST));
        }
    }
    Err(Failure::other(anyhow!("the server sent no forecast")))
}
