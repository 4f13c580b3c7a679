//! Solve and ListSolutions.
//!
//! Both validate and take their permit before they return a stream, because clients stop retrying
//! once response headers have come. The permit and the search then live in the stream, so dropping
//! it is what cancels them.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use async_stream::try_stream;
use futures_util::{Stream, StreamExt};

use super::{
    Fault,
    proto::{self, solve_response::Event},
    reply, request,
    timing::Timing,
};
use crate::{
    engine::{Answer, Caller, Engine, Permit, Quality},
    puzzle::{Problem, notation::Notation},
};

const BEST_TIME_LIMIT: Duration = Duration::from_secs(1);
const PROGRESS_EVERY: Duration = Duration::from_millis(125);
/// A recalled solution of more moves needs a permit too, for the memory that its stream holds.
const FREE_MOVES: usize = 10_000;
/// The time to send a solution's moves, for each unit of its board's Manhattan sum.
const SENDING_PER_DISTANCE: Duration = Duration::from_micros(4);

/// A Solve request that has been validated.
struct Order {
    problem: Problem,
    quality: Quality,
    notation: Notation,
    deadline: Instant,
}

impl Order {
    fn read(message: &proto::SolveRequest, timing: Timing, streams_moves: bool) -> Result<Self, Fault> {
        let (quality, notation) = (request::quality(message.quality)?, request::notation(message.notation)?);
        let deadline =
            |timing: Timing| timing.deadline(message.time_limit, (quality == Quality::Best).then_some(BEST_TIME_LIMIT));
        deadline(timing)?;
        let problem = request::problem(&message.board, &message.goal, message.metric)?;
        let sending = || SENDING_PER_DISTANCE * if streams_moves { problem.position.manhattan() } else { 0 };
        Ok(Self { deadline: deadline(timing.reserving(sending))?, problem, quality, notation })
    }
}

enum Start {
    Recalled(Answer, Option<Permit>),
    Admitted(Permit),
}

pub fn solve(
    engine: Arc<Engine>,
    message: &proto::SolveRequest,
    timing: Timing,
) -> Result<impl Stream<Item = Result<proto::SolveResponse, Fault>> + use<>, Fault> {
    let streams_moves = !message.summary_only;
    let Order { problem, quality, notation, deadline } = Order::read(message, timing, streams_moves)?;
    let start = match engine.recall(&problem, quality).transpose()? {
        Some(answer) if answer.solution.moves().len() <= FREE_MOVES => Start::Recalled(answer, None),
        Some(answer) => Start::Recalled(answer, Some(engine.admit()?)),
        None => Start::Admitted(engine.admit()?),
    };
    let event = |event| proto::SolveResponse { event: Some(event) };
    Ok(try_stream! {
        let (answer, _permit) = match start {
            Start::Recalled(answer, permit) => (answer, permit),
            Start::Admitted(permit) => {
                let mut search = engine.search(&problem, quality, None, deadline, Caller::Idle, &permit);
                let bounds = loop {
                    if let Ok(outcome) = tokio::time::timeout(PROGRESS_EVERY, search.wait()).await {
                        break outcome?;
                    }
                    let bounds = search.bounds();
                    yield event(Event::Progress(proto::Progress {
                        lower_bound: Some(bounds.lower as i32),
                        best_length: bounds.upper().map(|upper| upper as i32),
                        nodes: search.nodes() as i64,
                        elapsed: Some(timing.elapsed()),
                    }));
                };
                (engine.conclude(&problem, search, bounds)?, Some(permit))
            }
        };
        // Written first, so that a text that is too long fails the call before any move is sent.
        let summary = reply::summary(&problem, &answer, notation, timing)?;
        if streams_moves {
            let (shape, mut board) = (problem.board.shape(), problem.board);
            for (number, made) in (1..).zip(answer.solution.moves().iter().filter_map(|direction| board.slide(direction))) {
                yield event(Event::Move(reply::numbered(shape, number, made)));
            }
        }
        yield event(Event::Summary(summary));
    })
}

/// One item of a batch. It waits for a permit rather than being refused.
pub async fn summarise(
    engine: &Engine,
    message: Option<proto::SolveRequest>,
    timing: Timing,
) -> Result<proto::Summary, Fault> {
    let message = message.ok_or_else(|| Fault::invalid("request", "it is missing"))?;
    let Order { problem, quality, notation, deadline } = Order::read(&message, timing, false)?;
    drop(message);
    let answer = match engine.recall(&problem, quality) {
        Some(answer) => answer?,
        None => engine.work_out(&problem, quality, None, deadline, &engine.queue().await).await?,
    };
    reply::summary(&problem, &answer, notation, timing)
}

pub fn list_solutions(
    engine: Arc<Engine>,
    message: &proto::ListSolutionsRequest,
    timing: Timing,
) -> Result<impl Stream<Item = Result<proto::ListSolutionsResponse, Fault>> + use<>, Fault> {
    let (notation, deadline) = (request::notation(message.notation)?, timing.deadline(message.time_limit, None)?);
    if notation == Notation::None {
        return Err(Fault::invalid(
            "notation",
            "a list of solutions has nothing but their text, so it needs a notation",
        ));
    }
    let limit = request::number("limit", message.limit, 1000, 1..=request::MAX_COUNT)?;
    let problem = request::problem(&message.board, &message.goal, message.metric)?;
    let (board, permit) = (problem.board.clone(), engine.admit()?);
    Ok(engine.list(problem, deadline, permit).take(limit as usize).map(move |solution| {
        Ok(proto::ListSolutionsResponse { moves: reply::text(notation, &board, solution?.moves())? })
    }))
}
