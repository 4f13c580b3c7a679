//! Scramble.

use std::{ops::RangeInclusive, sync::Arc};

use async_stream::try_stream;
use futures_util::Stream;

use super::{Fault, proto, request, timing::Timing};
use crate::{
    engine::{self, Engine},
    puzzle::{
        Board, Metric,
        scramble::{self, Candidates, Dealer},
    },
};

pub fn scramble(
    engine: Arc<Engine>,
    message: &proto::ScrambleRequest,
    timing: Timing,
) -> Result<impl Stream<Item = Result<proto::ScrambleResponse, Fault>> + use<>, Fault> {
    let shape = request::shape("", message.width, message.height)?;
    shape.map_or(Ok(()), |shape| {
        request::searchable(if shape.width() >= shape.height() { "width" } else { "height" }, shape)
    })?;
    let goal = request::goal(&message.goal, shape)?;
    request::searchable("goal.board", goal.shape())?;
    let count = request::number("count", message.count, 1, 1..=request::MAX_COUNT)?;
    let (metric, deadline) = (request::metric(message.metric)?, timing.deadline(message.time_limit, None)?);
    let range = distances(message, &goal, metric)?;
    // 53 bits, so that a seed survives a language whose numbers are doubles.
    let chosen = || {
        getrandom::u64()
            .map(|random| (random >> 11) as i64)
            .map_err(|_| engine::Error::Internal("no source of randomness"))
    };
    let (seed, permit) = (message.seed.map_or_else(chosen, Ok)?, engine.admit()?);

    let dealt = move |board: &Board, distance| proto::ScrambleResponse {
        board: Some(board.into()),
        seed: Some(seed),
        distance,
    };
    Ok(try_stream! {
        if let Some(range) = range {
            let mut candidates = Candidates::new(seed as u64, goal, metric, &range);
            for _ in 0..count {
                let (board, distance) = engine.deal(&mut candidates, &range, deadline, &permit).await?;
                yield dealt(&board, Some(distance as i32));
            }
        } else {
            let mut dealer = Dealer::new(seed as u64);
            for number in 0..count {
                if number > 0 {
                    engine.check_time(deadline, engine::Error::ScrambleUnfinished)?;
                }
                yield dealt(&dealer.uniform(&goal), None);
            }
        }
    })
}

/// The wanted distances, if any are given.
fn distances(
    message: &proto::ScrambleRequest,
    goal: &Board,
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
