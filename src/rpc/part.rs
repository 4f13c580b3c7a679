//! SearchPart.

use std::{ops::ControlFlow, sync::Arc};

use async_stream::try_stream;
use futures_util::Stream;

use super::{
    Fault,
    limit::Limit,
    progress,
    proto::{self, search_part_response::Event},
    reply, request,
    timing::Timing,
};
use crate::{
    engine::{Engine, MAX_PART_LENGTH, MAX_PARTS, Part, PartAnswer, PartRequest, TableChecksum},
    puzzle::notation::Notation,
    search::exact::prefixes::{SCHEME, Subpart},
};

/// A request that has been validated.
pub struct Call {
    request: PartRequest,
    notation: Notation,
    limit: Limit,
}

impl Call {
    pub fn read(message: &proto::SearchPartRequest, timing: Timing) -> Result<Self, Fault> {
        let notation = request::notation(message.notation)?;
        let limit = timing.limit(message.time_limit, None)?;
        let max_length = message.max_length.ok_or_else(|| Fault::invalid("max_length", "it is missing"))?;
        let max_length = request::within("max_length", max_length, 0..=MAX_PART_LENGTH as i32)? as u32;
        let parts = request::number("parts", message.parts, 1, 1..=MAX_PARTS as i32)?;
        let part = request::within("part", message.part, 0..=parts - 1)?;
        let count = request::number("subparts", message.subparts, 1, 1..=Subpart::MAX_COUNT as i32)?;
        let index = request::within("subpart", message.subpart, 0..=count - 1)?;
        let subpart = Subpart::new(index as u32, count as u32)
            .ok_or_else(|| Fault::invalid("subparts", format_args!("{count} is not a power of two")))?;
        let problem = Arc::new(request::problem(&message.board, &message.goal, message.metric)?);
        let part = Part { problem, max_length, index: part as u32, count: parts as u32, subpart };
        Ok(Self { request: PartRequest { part, deadline: limit.deadline() }, notation, limit })
    }

    pub fn stream(
        self,
        engine: &Engine,
    ) -> Result<impl Stream<Item = Result<proto::SearchPartResponse, Fault>> + use<>, Fault> {
        let Self { request, notation, limit } = self;
        let problem = request.part.problem.clone();
        let mut handle = engine.search_part(request)?;
        let runtime = engine.runtime().clone();
        let event = |event| proto::SearchPartResponse { event: Some(event) };
        Ok(try_stream! {
            let outcome = loop {
                match progress::next(&runtime, &mut handle, limit).await {
                    ControlFlow::Break(outcome) => break outcome,
                    ControlFlow::Continue(progress) => yield event(Event::Progress(progress)),
                }
            };
            let PartAnswer { solution, nodes, tables } =
                outcome.map_err(|error| limit.explain(error).with_forecast(handle.progress()))?;
            let moves = solution.as_ref().map(|solution| reply::text(notation, &problem.board, solution.moves()));
            yield event(Event::Result(proto::PartResult {
                scheme: SCHEME.to_owned(),
                length: solution.as_ref().map(|solution| solution.length() as i32),
                moves: moves.transpose()?.unwrap_or_default(),
                nodes: nodes as i64,
                elapsed: Some(limit.elapsed()),
                version: env!("CARGO_PKG_VERSION").to_owned(),
                tables: tables.into_iter().map(Into::into).collect(),
            }));
        })
    }
}

impl From<TableChecksum> for proto::TableChecksum {
    fn from(TableChecksum { name, checksum }: TableChecksum) -> Self {
        Self { name, checksum }
    }
}
