//! Sets a proof up: finds a solution to beat, and chooses the direction and the number of parts by a forecast.

use std::time::Duration;

use anyhow::anyhow;

use super::{
    super::{
        Failure,
        client::{self, Session},
    },
    journal::{Header, Subject},
    standing::{read_solution, write_moves},
};
use crate::{
    engine::{MAX_PART_LENGTH, MAX_PARTS},
    puzzle::{Problem, Solution},
    rpc::proto::{self, search_part_response::Event},
    search::exact::prefixes::SCHEME,
};

/// The time for the first solution to beat.
const FIRST_SOLVE: Duration = Duration::from_secs(1);
/// A longer search for one gets this share of the forecast, up to a limit. Two moves less save five
/// sixths of a proof.
const SOLVE_SHARE: u32 = 50;
const LONGEST_SOLVE: Duration = Duration::from_secs(30);
/// A proof that is forecast to take longer than this gets full tables, and one that takes longer with
/// them is forecast backwards too, which needs another set.
const WORTH_TABLES: Duration = Duration::from_secs(30);
const WORTH_TURNING: Duration = Duration::from_secs(120);
/// The mean time of a part. The longest takes several times that, and is what a crash may cost.
const PART_TIME: Duration = Duration::from_secs(5);
/// The fewest parts, so that dozens of shares all get about the same number.
const MIN_PARTS: u32 = 128;

pub struct Plan {
    pub header: Header,
    pub best: Solution,
    pub forecast: Duration,
}

/// The problem that parts search: this one, or the one from its goal to its board.
pub fn facing(problem: &Problem, backwards: bool) -> Problem {
    if !backwards {
        return problem.clone();
    }
    Problem::new(problem.goal.board().clone(), problem.board.clone().into(), problem.metric)
        .expect("moves can be undone")
}

pub fn part_request(problem: &Problem, max_length: u32, part: u32, parts: u32) -> proto::SearchPartRequest {
    proto::SearchPartRequest {
        board: Some((&problem.board).into()),
        goal: Some((&problem.goal).into()),
        metric: proto::Metric::from(problem.metric).into(),
        max_length: Some(max_length as i32),
        part: part as i32,
        parts: parts as i32,
        time_limit: None,
        notation: proto::Notation::BlankDirection.into(),
    }
}

/// With `is_brief`, no more than the first second goes to finding a solution.
pub async fn make(session: &mut Session, problem: &Problem, subject: Subject, is_brief: bool) -> Result<Plan, Failure> {
    let (mut best, mut lower_bound) = solve(session, problem, FIRST_SOLVE).await?;
    if best.length() > MAX_PART_LENGTH && lower_bound < best.length() {
        let cause = anyhow!("the best solution has {} moves, and a proof takes up to {MAX_PART_LENGTH}", best.length());
        return Err(Failure::bad_input(cause));
    }
    let mut time = forecast(session, problem, &best, lower_bound).await?;
    let full_tables = time > WORTH_TABLES;
    if full_tables {
        session.get_full_tables(problem);
        time = forecast(session, problem, &best, lower_bound).await?;
    }
    if !is_brief && time / SOLVE_SHARE > FIRST_SOLVE {
        let (other, bound) = solve(session, problem, (time / SOLVE_SHARE).min(LONGEST_SOLVE)).await?;
        lower_bound = lower_bound.max(bound);
        if other.length() < best.length() {
            time = forecast(session, problem, &other, lower_bound).await?;
            best = other;
        }
    }
    let mut backwards = false;
    // A search from the goal needs one board to start from.
    if time > WORTH_TURNING && problem.goal.groups().is_none() {
        let turned = facing(problem, true);
        session.get_full_tables(&turned);
        let other = forecast(session, &turned, &best, lower_bound).await?;
        (backwards, time) = (other < time, other.min(time));
    }
    let parts = (time.div_duration_f64(PART_TIME) as u32).clamp(MIN_PARTS, MAX_PARTS);
    let (scheme, moves) = (SCHEME.to_owned(), write_moves(problem, best.moves()));
    let header = Header { subject, scheme, parts, backwards, full_tables, lower_bound, moves };
    Ok(Plan { header, best, forecast: time })
}

/// The best solution within a time, and the lower bound.
async fn solve(session: &mut Session, problem: &Problem, time: Duration) -> Result<(Solution, u32), Failure> {
    let proto::SearchPartRequest { board, goal, metric, notation, .. } = part_request(problem, 0, 0, 1);
    let (quality, time_limit) = (proto::Quality::Best.into(), Some(time.into()));
    let request = proto::SolveRequest {
        board,
        goal,
        metric,
        quality,
        time_limit,
        notation,
        summary_only: true,
        plan: String::new(),
    };
    let summary = client::solve(&mut session.client, request, |_| Ok(())).await?;
    Ok((read_solution(problem, &summary.moves).map_err(Failure::Other)?, summary.lower_bound() as u32))
}

/// Starts on the whole proof as one part, and stops at its first forecast.
async fn forecast(session: &mut Session, problem: &Problem, best: &Solution, lower: u32) -> Result<Duration, Failure> {
    if lower >= best.length() {
        return Ok(Duration::ZERO);
    }
    let request = part_request(problem, best.length() - problem.position.length_step(problem.metric), 0, 1);
    let mut events = session.client.search_part(request).await?.into_inner();
    let duration = |time: Option<pbjson_types::Duration>| time.and_then(|time| Duration::try_from(time).ok());
    while let Some(response) = events.message().await? {
        let time = match response.event {
            Some(Event::Progress(progress)) => duration(progress.proof_time_left).zip(duration(progress.elapsed)),
            Some(Event::Result(result)) => duration(result.elapsed).zip(Some(Duration::ZERO)),
            None => None,
        };
        if let Some((left, spent)) = time {
            return Ok(if left.as_secs() < 1 << 32 { left + spent } else { left });
        }
    }
    Err(Failure::other(anyhow!("the server sent no forecast")))
}
