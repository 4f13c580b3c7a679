//! ListSolutions.

use std::{pin::pin, sync::Arc};

use async_stream::try_stream;
use futures_util::{Stream, StreamExt};

use super::{
    Fault, proto, reply, request,
    timing::{Limit, Timing},
};
use crate::{
    engine::{self, Engine, MAX_WITHIN},
    puzzle::{Problem, notation::Notation},
};

/// A request that has been validated.
pub struct Call {
    problem: Arc<Problem>,
    notation: Notation,
    within: u32,
    count: usize,
    limit: Limit,
}

impl Call {
    pub fn read(message: &proto::ListSolutionsRequest, timing: Timing) -> Result<Self, Fault> {
        let (notation, limit) = (request::notation(message.notation)?, timing.limit(message.time_limit, None)?);
        if notation == Notation::None {
            let cause = "a list of solutions has nothing but their text, so it needs a notation";
            return Err(Fault::invalid("notation", cause));
        }
        let count = request::number("limit", message.limit, 1000, 1..=request::MAX_COUNT)? as usize;
        let within = request::within("within", message.within, 0..=MAX_WITHIN as i32)? as u32;
        let problem = Arc::new(request::problem(&message.board, &message.goal, message.metric)?);
        Ok(Self { problem, notation, within, count, limit })
    }

    pub fn stream(
        self,
        engine: Arc<Engine>,
    ) -> Result<impl Stream<Item = Result<proto::ListSolutionsResponse, Fault>>, Fault> {
        let Self { problem, notation, within, count, limit } = self;
        let solutions = engine::list(engine, problem.clone(), within, limit.deadline())?;
        Ok(try_stream! {
            let mut solutions = pin!(solutions);
            for number in 1..=count {
                let Some(solution) = solutions.next().await else { break };
                let solution = solution.map_err(|error| limit.explain(error))?;
                let next = if number == count { solutions.next().await } else { None };
                let has_more = match next {
                    Some(Err(error)) if !error.is_time_out() => Err(error)?,
                    // After a time-out too, the list is not known to be whole.
                    next => next.is_some(),
                };
                yield proto::ListSolutionsResponse {
                    moves: reply::text(notation, &problem.board, solution.moves())?,
                    length: Some(solution.length() as i32),
                    has_more: Some(has_more),
                };
            }
        })
    }
}
