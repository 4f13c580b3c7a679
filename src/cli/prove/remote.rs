//! A daemon as the backend of a proof.

use std::{sync::Arc, time::Duration};

use anyhow::anyhow;
use tonic::Code;

use super::super::{
    Failure,
    client::{self, Client},
    wording::duration,
};
use crate::{
    engine::{Part, PartAnswer, TableChecksum},
    proof::{self, Backend, PartResult},
    puzzle::{Problem, Solution},
    rpc::proto::{self, search_part_response, solve_response},
};

/// The one that [`proof::read_solution`] reads.
const NOTATION: proto::Notation = proto::Notation::BlankDirection;

impl Backend for Client {
    type Error = Failure;

    fn is_time_out(error: &Failure) -> bool {
        matches!(error, Failure::Call(error) if error.code == Code::DeadlineExceeded as i32)
    }

    async fn solve(
        &mut self,
        problem: &Arc<Problem>,
        time_limit: Duration,
        mut report: impl FnMut(Solution),
    ) -> Result<Solution, Failure> {
        let request = proto::SolveRequest {
            board: Some((&problem.board).into()),
            goal: Some((&problem.goal).into()),
            metric: problem.metric.into(),
            notation: NOTATION.into(),
            quality: proto::Quality::Best.into(),
            time_limit: Some(time_limit.into()),
            summary_only: true,
            ..Default::default()
        };
        // Progress has moves only when they have changed.
        let mut best_moves = String::new();
        let watch = |event| {
            if let solve_response::Event::Progress(progress) = event {
                if !progress.best_moves.is_empty() {
                    best_moves.clone_from(&progress.best_moves);
                }
                if !best_moves.is_empty() {
                    report(replay(problem, &best_moves, progress.lower_bound())?);
                }
            }
            Ok(())
        };
        let summary = client::solve(self, request, watch).await?;
        replay(problem, &summary.moves, summary.lower_bound())
    }

    async fn search_part(
        &mut self,
        part: Part,
        time_limit: Option<Duration>,
        mut report: impl FnMut(Option<Duration>),
    ) -> Result<PartResult, Failure> {
        let Part { problem, max_length, index, count, subpart } = part;
        let request = proto::SearchPartRequest {
            board: Some((&problem.board).into()),
            goal: Some((&problem.goal).into()),
            metric: problem.metric.into(),
            notation: NOTATION.into(),
            max_length: Some(max_length as i32),
            part: index as i32,
            parts: count as i32,
            subpart: subpart.index as i32,
            subparts: subpart.count as i32,
            time_limit: time_limit.map(Into::into),
        };
        let mut events = Client::search_part(self, request).await?.into_inner();
        let mut result = None;
        // Reading on to the status, since leaving early would cancel the call.
        while let Some(response) = events.message().await? {
            match response.event {
                Some(search_part_response::Event::Progress(progress)) => {
                    let elapsed = duration(progress.elapsed).unwrap_or_default();
                    report(duration(progress.proof_time_left).map(|left| left.saturating_add(elapsed)));
                }
                Some(search_part_response::Event::Result(last)) => result = Some(last),
                None => {}
            }
        }
        part_result(&problem, result.ok_or_else(|| Failure::other(anyhow!("the server sent no result")))?)
    }

    async fn get_full_tables(&mut self, _: &Problem, _: impl FnMut(f64)) -> bool {
        false
    }
}

fn part_result(problem: &Problem, result: proto::PartResult) -> Result<PartResult, Failure> {
    let solution = result.length.map(|_| replay(problem, &result.moves, 0)).transpose()?;
    let tables = result.tables.into_iter().map(|set| TableChecksum { name: set.name, checksum: set.checksum });
    Ok(PartResult {
        answer: PartAnswer { solution, nodes: result.nodes as u64, tables: tables.collect() },
        elapsed: duration(result.elapsed).unwrap_or_default(),
        scheme: result.scheme,
        version: Some(result.version).filter(|version| !version.is_empty()),
    })
}

/// Nothing that a daemon sends is believed without its replay.
fn replay(problem: &Problem, moves: &str, lower_bound: i32) -> Result<Solution, Failure> {
    let solution = proof::read_solution(problem, moves);
    let bounded =
        solution.and_then(|solution| Solution::replayed(problem, solution.moves().clone(), lower_bound as u32));
    bounded.ok_or_else(|| {
        Failure::other(anyhow!("the server sent moves that are no solution, or are fewer than its bound"))
    })
}
