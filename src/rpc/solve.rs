//! Solve.
//!
//! A call is admitted before its stream is returned, because clients stop retrying once response
//! headers have come. The engine's handle then lives in the stream, so dropping that cancels it.

use std::{ops::ControlFlow, sync::Arc, time::Duration};

use async_stream::try_stream;
use futures_util::Stream;

use super::{
    Fault,
    limit::Limit,
    progress,
    proto::{self, solve_response::Event},
    reply, request,
    timing::Timing,
};
use crate::{
    engine::{self, Admission, Answer, BatchAnswer, BatchItem, Engine, Quality, Request},
    puzzle::{Moves, Problem, notation::Notation},
};

const BEST_TIME_LIMIT: Duration = Duration::from_secs(1);
/// The time to send a solution's moves, for each unit of its board's Manhattan sum.
const SENDING_PER_DISTANCE: Duration = Duration::from_micros(4);

/// A request that has been validated.
pub struct Call {
    plan: Option<Moves>,
    quality: Quality,
    streams_moves: bool,
    reply: Reply,
}

/// What it takes to write the answer to a request.
pub struct Reply {
    problem: Arc<Problem>,
    notation: Notation,
    limit: Limit,
}

impl Call {
    pub fn read(message: &proto::SolveRequest, timing: Timing) -> Result<Self, Fault> {
        let quality = request::quality(message.quality)?;
        let notation = request::notation(message.notation)?;
        let limit =
            |timing: Timing| timing.limit(message.time_limit, (quality == Quality::Best).then_some(BEST_TIME_LIMIT));
        // A malformed limit is refused before the board, which may be large, is read.
        limit(timing)?;
        let problem = Arc::new(request::problem(&message.board, &message.goal, message.metric)?);
        let plan = (!message.plan.is_empty()).then(|| plan(&problem, notation, &message.plan)).transpose()?;
        let streams_moves = !message.summary_only;
        let sending = || SENDING_PER_DISTANCE * if streams_moves { problem.position.manhattan() } else { 0 };
        let limit = limit(timing.reserving(sending))?;
        Ok(Self { plan, quality, streams_moves, reply: Reply { problem, notation, limit } })
    }

    pub fn stream(self, engine: Arc<Engine>) -> Result<impl Stream<Item = Result<proto::SolveResponse, Fault>>, Fault> {
        let Self { plan, quality, streams_moves, reply } = self;
        let request = Request::new(reply.problem.clone(), quality, reply.limit.deadline(), Admission::Now);
        let mut handle = engine.solve(request.with_plan(plan))?;
        let event = |event| proto::SolveResponse { event: Some(event) };
        Ok(try_stream! {
            let mut known_length = None;
            let answer = loop {
                let mut progress = match progress::next(engine.runtime(), &mut handle, reply.limit).await {
                    ControlFlow::Break(result) => break result.map_err(|error| reply.explain(error))?,
                    ControlFlow::Continue(progress) => progress,
                };
                if progress.best_length != known_length
                    && let Some((length, moves)) = reply::best_moves(&handle, &reply.problem, reply.notation)
                {
                    progress.best_length = Some(length as i32);
                    progress.best_moves = moves;
                }
                known_length = progress.best_length;
                yield event(Event::Progress(progress));
            };
            drop(handle);
            let Reply { problem, notation, limit } = reply;
            // Written first, so that a text that is too long fails the call before any move is sent.
            let (summary, answer) = reply::summary(&engine, problem.clone(), answer, notation, limit).await?;
            if streams_moves {
                let mut board = problem.board.clone();
                let moves = answer.solution.moves().iter().filter_map(|direction| board.slide(direction));
                for (number, made) in (1..).zip(moves) {
                    yield event(Event::Move(reply::numbered(problem.board.shape(), number, made)));
                }
            }
            yield event(Event::Summary(summary));
        })
    }

    pub fn into_batch_item(self) -> (Reply, BatchItem) {
        let Self { plan, quality, reply, .. } = self;
        let Limit { arrival, time, latest, .. } = reply.limit;
        let item = BatchItem { problem: reply.problem.clone(), quality, plan, arrival, time_limit: time, latest };
        (reply, item)
    }
}

impl Reply {
    /// The summary for an item of a batch, with its answer, which may hold a permit.
    pub async fn summarise(mut self, engine: &Engine, answer: BatchAnswer) -> Result<(proto::Summary, Answer), Fault> {
        self.limit = self.limit.running_from(answer.began);
        let answer = answer.result.map_err(|error| self.explain(error))?;
        reply::summary(engine, self.problem, answer, self.notation, self.limit).await
    }

    /// The fault for an error, which after a time-out has the best solution.
    fn explain(&self, error: engine::Error) -> Fault {
        let best = error.unproven().and_then(|unproven| unproven.best.as_ref());
        let best_moves = best.and_then(|best| reply::brief_text(self.notation, &self.problem.board, best.moves()));
        self.limit.explain(error).with_best_moves(best_moves)
    }
}

/// Reads a solution that the caller knows.
fn plan(Problem { board, goal, metric, .. }: &Problem, notation: Notation, text: &str) -> Result<Moves, Fault> {
    let moves = Moves::cancelled(request::legal_moves("plan", notation, *metric, board, text)?.iter());
    let solves = board.after(moves.iter()).is_some_and(|end| goal.is_met_by(&end));
    solves.then_some(moves).ok_or_else(|| Fault::invalid("plan", "the moves are legal, but do not end at the goal"))
}
