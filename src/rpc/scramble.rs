//! Scramble.

use std::{ops::RangeInclusive, sync::Arc, time::Duration};

use async_stream::try_stream;
use futures_util::Stream;

use super::{Fault, limit::Limit, proto, reply, request, timing::Timing};
use crate::{
    engine::{self, Admission, Engine, Quality, Request, ScrambleRequest, Work, cost},
    platform,
    puzzle::{Board, Goal, Metric, Problem, notation::Notation, scramble},
};

/// The time for shortening the moves of a board whose distance is not asked for. It proves most of up to 16 cells.
const SHORTENING_TIME: Duration = Duration::from_millis(20);

/// A request that has been validated.
pub struct Call {
    request: ScrambleRequest,
    /// That of the moves, if they are wanted.
    notation: Option<Notation>,
    limit: Limit,
}

impl Call {
    pub fn read(message: &proto::ScrambleRequest, timing: Timing) -> Result<Self, Fault> {
        let shape = request::shape("", message.width, message.height)?;
        if let Some(shape) = shape {
            request::searchable(if shape.width() >= shape.height() { "width" } else { "height" }, shape)?;
        }
        let goal = request::goal(&message.goal, shape)?;
        request::searchable("goal.board", goal.shape())?;
        let count = request::number("count", message.count, 1, 1..=request::MAX_COUNT)? as usize;
        let metric = request::metric(message.metric)?;
        let limit = timing.limit(message.time_limit, None)?;
        let distances = distances(message, &goal, metric)?;
        let notation =
            Some(request::notation(message.notation)?).filter(|&it| message.notation != 0 && it != Notation::None);
        if notation.is_some() && goal.groups().is_some() {
            return Err(Fault::invalid("notation", "a goal with groups is many boards, so no moves lead from it"));
        }
        let distinct = message.distinct;
        if let Some(boards) = scramble::solvable_boards(&goal).filter(|&boards| distinct && boards < count) {
            return Err(too_few(count, boards));
        }
        let chosen = || platform::random_seed().ok_or(engine::Error::Internal("no source of randomness"));
        let seed = message.seed.map_or_else(chosen, |seed| Ok(seed as u64))?;
        Ok(Self {
            request: ScrambleRequest { goal, metric, seed, count, distances, distinct, deadline: limit.deadline() },
            notation,
            limit,
        })
    }

    pub fn stream(
        self,
        engine: Arc<Engine>,
    ) -> Result<impl Stream<Item = Result<proto::ScrambleResponse, Fault>>, Fault> {
        let Self { request, notation, limit } = self;
        let ScrambleRequest { seed, count, metric, .. } = request;
        let goal = request.goal.clone();
        let boards = engine::scramble(engine.clone(), request)?;
        Ok(try_stream! {
            let mut sent = 0;
            for await dealt in boards {
                let (board, distance) = dealt.map_err(|error| limit.explain(error))?;
                let moves = match notation {
                    Some(notation) => {
                        let problem = Problem::new(board.clone(), goal.clone(), metric)?;
                        moves_from_goal(&engine, problem, distance.is_some(), notation, limit).await?
                    }
                    None => String::new(),
                };
                let distance = distance.map(|moves| moves as i32);
                yield proto::ScrambleResponse { board: Some((&board).into()), seed: Some(seed as i64), distance, moves };
                sent += 1;
            }
            if sent < count {
                Err(too_few(count, sent))?;
            }
        })
    }
}

/// The text of a solution's moves taken back.
async fn moves_from_goal(
    engine: &Engine,
    problem: Problem,
    must_be_optimal: bool,
    notation: Notation,
    limit: Limit,
) -> Result<String, Fault> {
    let goal: Board = problem.goal.board().clone();
    let request = match must_be_optimal {
        true => Request::new(problem, Quality::Optimal, limit.deadline(), Admission::Queue),
        false => {
            let deadline = limit.deadline().min(engine.runtime().now() + SHORTENING_TIME);
            Request::new(problem, Quality::Best, deadline, Admission::Queue)
        }
    };
    let solving = async { engine.solve(request)?.await };
    let answer = solving
        .await
        .map_err(|error| limit.explain(if error.is_time_out() { engine::Error::ScrambleUnfinished } else { error }))?;
    let writing = cost(answer.solution.moves().len(), reply::WRITE_PER_MOVE);
    let write = move || reply::text(notation, &goal, &answer.solution.moves().undoing().collect());
    engine.offload().run(Work::Admitted, writing, write).await?
}

fn too_few(count: usize, boards: usize) -> Fault {
    Fault::invalid("count", format_args!("it is {count}, and the number of distinct boards is {boards}"))
}

/// The wanted distances, if any are given.
fn distances(
    message: &proto::ScrambleRequest,
    goal: &Goal,
    metric: Metric,
) -> Result<Option<RangeInclusive<u32>>, Fault> {
    let read = |field, given: Option<i32>, least| {
        given.map(|value| request::within(field, value, least..=scramble::MAX_DISTANCE as i32))
    };
    let min = read("min_distance", message.min_distance, 0).transpose()?;
    let max = read("max_distance", message.max_distance, min.unwrap_or(0)).transpose()?;
    let range = min.unwrap_or(0) as u32..=max.map_or(u32::MAX, |max| max as u32);
    if let Some(farthest) = scramble::farthest(goal, metric).filter(|farthest| farthest < range.start()) {
        let cause = format_args!("no {} board is more than {farthest} moves from this goal", goal.shape());
        return Err(Fault::invalid("min_distance", cause));
    }
    Ok(min.or(max).map(|_| range))
}
