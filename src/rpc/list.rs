//! ListSolutions.

use std::sync::Arc;

use futures_util::{Stream, StreamExt};

use super::{Fault, limit::Limit, proto, reply, request, timing::Timing};
use crate::{
    engine::{self, Engine, ListRequest, Listed, MAX_LISTED, MAX_WITHIN},
    puzzle::{Problem, notation::Notation},
};

/// The solutions that a request with no limit gets.
const DEFAULT_COUNT: i32 = 1000;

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
        let notation = request::notation(message.notation)?;
        let limit = timing.limit(message.time_limit, None)?;
        if notation == Notation::None {
            let cause = "a list of solutions has nothing but their text, so it needs a notation";
            return Err(Fault::invalid("notation", cause));
        }
        let count = request::number("limit", message.limit, DEFAULT_COUNT, 1..=MAX_LISTED as i32)? as usize;
        let within = request::within("within", message.within, 0..=MAX_WITHIN as i32)? as u32;
        let problem = Arc::new(request::problem(&message.board, &message.goal, message.metric)?);
        Ok(Self { problem, notation, within, count, limit })
    }

    pub fn stream(
        self,
        engine: Arc<Engine>,
    ) -> Result<impl Stream<Item = Result<proto::ListSolutionsResponse, Fault>>, Fault> {
        let Self { problem, notation, within, count, limit } = self;
        let request = ListRequest { problem: problem.clone(), within, limit: count, deadline: limit.deadline() };
        Ok(engine::list(engine, request)?.map(move |listed| {
            let Listed { solution, has_more } = listed.map_err(|error| limit.explain(error))?;
            Ok(proto::ListSolutionsResponse {
                moves: reply::text(notation, &problem.board, solution.moves())?,
                length: Some(solution.length() as i32),
                has_more: Some(has_more),
            })
        }))
    }
}
