//! Scramble.

use std::{ops::RangeInclusive, sync::Arc};

use async_stream::try_stream;
use futures_util::Stream;

use super::{
    Fault, proto, request,
    timing::{Limit, Timing},
};
use crate::{
    engine::{self, Engine, ScrambleRequest},
    puzzle::{Goal, Metric, scramble},
};

/// A request that has been validated.
pub struct Call {
    request: ScrambleRequest,
    limit: Limit,
}

impl Call {
    pub fn read(message: &proto::ScrambleRequest, timing: Timing) -> Result<Self, Fault> {
        let shape = request::shape("", message.width, message.height)?;
        shape.map_or(Ok(()), |shape| {
            request::searchable(if shape.width() >= shape.height() { "width" } else { "height" }, shape)
        })?;
        let goal = request::goal(&message.goal, shape)?;
        request::searchable("goal.board", goal.shape())?;
        let count = request::number("count", message.count, 1, 1..=request::MAX_COUNT)? as usize;
        let (metric, limit) = (request::metric(message.metric)?, timing.limit(message.time_limit, None)?);
        let distances = distances(message, &goal, metric)?;
        let distinct = message.distinct;
        if let Some(boards) = scramble::solvable_boards(&goal).filter(|&boards| distinct && boards < count) {
            return Err(too_few(count, boards));
        }
        // 53 bits, so that a seed survives a language whose numbers are doubles.
        let chosen = || {
            getrandom::u64().map(|random| random >> 11).map_err(|_| engine::Error::Internal("no source of randomness"))
        };
        let seed = message.seed.map_or_else(chosen, |seed| Ok(seed as u64))?;
        Ok(Self {
            request: ScrambleRequest { goal, metric, seed, count, distances, distinct, deadline: limit.deadline() },
            limit,
        })
    }

    pub fn stream(
        self,
        engine: Arc<Engine>,
    ) -> Result<impl Stream<Item = Result<proto::ScrambleResponse, Fault>>, Fault> {
        let (seed, count, limit) = (Some(self.request.seed as i64), self.request.count, self.limit);
        let boards = engine::scramble(engine, self.request)?;
        Ok(try_stream! {
            let mut sent = 0;
            for await dealt in boards {
                let (board, distance) = dealt.map_err(|error| limit.explain(error))?;
                let (board, distance) = (Some((&board).into()), distance.map(|moves| moves as i32));
                yield proto::ScrambleResponse { board, seed, distance };
                sent += 1;
            }
            if sent < count {
                Err(too_few(count, sent))?;
            }
        })
    }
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
