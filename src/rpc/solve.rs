//! Solve.
//!
//! A call is admitted before its stream is returned, because clients stop retrying once response
//! headers have come. The engine's handle then lives in the stream, so dropping that cancels it.

use std::{ops::ControlFlow, sync::Arc, time::Duration};

use async_stream::try_stream;
use futures_util::Stream;

use super::{
    Fault, progress,
    proto::{self, solve_response::Event},
    reply, request,
    timing::{Limit, Timing},
};
use crate::{
    engine::{self, Admission, Answer, Engine, Handle, Quality, Request},
    puzzle::{Moves, Problem, notation::Notation},
};

const BEST_TIME_LIMIT: Duration = Duration::from_secs(1);
/// The time to send a solution's moves, for each unit of its board's Manhattan sum.
const SENDING_PER_DISTANCE: Duration = Duration::from_micros(4);

/// A request that has been validated.
pub struct Call {
    problem: Arc<Problem>,
    plan: Option<Moves>,
    quality: Quality,
    notation: Notation,
    streams_moves: bool,
    limit: Limit,
}

impl Call {
    pub fn read(message: &proto::SolveRequest, timing: Timing) -> Result<Self, Fault> {
        let (quality, notation) = (request::quality(message.quality)?, request::notation(message.notation)?);
        let limit =
            |timing: Timing| timing.limit(message.time_limit, (quality == Quality::Best).then_some(BEST_TIME_LIMIT));
        limit(timing)?;
        let problem = Arc::new(request::problem(&message.board, &message.goal, message.metric)?);
        let plan = (!message.plan.is_empty()).then(|| plan(&problem, notation, &message.plan)).transpose()?;
        let streams_moves = !message.summary_only;
        let sending = || SENDING_PER_DISTANCE * if streams_moves { problem.position.manhattan() } else { 0 };
        Ok(Self { limit: limit(timing.reserving(sending))?, problem, plan, quality, notation, streams_moves })
    }

    fn start(&mut self, engine: &Engine, admission: Admission) -> Result<Handle, Fault> {
        let request = Request::new(self.problem.clone(), self.quality, self.limit.deadline(), admission);
        Ok(engine.solve(request.with_plan(self.plan.take()))?)
    }

    /// The fault for an error, which after a time-out has what the search had reached.
    fn explain(&self, error: engine::Error, handle: &Handle) -> Fault {
        let upper = if let engine::Error::Unproven { upper, .. } = error { upper } else { None };
        let best = reply::best_moves(handle, &self.problem, self.notation).filter(|&(length, _)| Some(length) == upper);
        self.limit.explain(error).with_partial_result(handle.progress(), best.map(|(_, moves)| moves))
    }

    pub fn stream(
        mut self,
        engine: Arc<Engine>,
    ) -> Result<impl Stream<Item = Result<proto::SolveResponse, Fault>>, Fault> {
        let mut handle = self.start(&engine, Admission::Now)?;
        let event = |event| proto::SolveResponse { event: Some(event) };
        Ok(try_stream! {
            let mut known_length = None;
            let answer = loop {
                let mut progress = match progress::next(&mut handle, self.limit).await {
                    ControlFlow::Break(outcome) => break outcome.map_err(|error| self.explain(error, &handle))?,
                    ControlFlow::Continue(progress) => progress,
                };
                if progress.best_length != known_length
                    && let Some((length, moves)) = reply::best_moves(&handle, &self.problem, self.notation)
                {
                    (progress.best_length, progress.best_moves) = (Some(length as i32), moves);
                }
                known_length = progress.best_length;
                yield event(Event::Progress(progress));
            };
            let Self { problem, notation, streams_moves, limit, .. } = self;
            drop(handle);
            // Written first, so that a text that is too long fails the call before any move is sent.
            let (summary, answer) = reply::summary(&engine, problem.clone(), answer, notation, limit).await?;
            if streams_moves {
                let (shape, mut board) = (problem.board.shape(), problem.board.clone());
                for (number, made) in (1..).zip(answer.solution.moves().iter().filter_map(|direction| board.slide(direction))) {
                    yield event(Event::Move(reply::numbered(shape, number, made)));
                }
            }
            yield event(Event::Summary(summary));
        })
    }

    /// Answers an item of a batch, which waits for room rather than being refused.
    pub async fn summarise(mut self, engine: &Engine) -> Result<(proto::Summary, Answer), Fault> {
        let mut handle = self.start(engine, Admission::Queue)?;
        let answer = (&mut handle).await.map_err(|error| self.explain(error, &handle))?;
        drop(handle);
        reply::summary(engine, self.problem, answer, self.notation, self.limit).await
    }
}

/// Reads a solution that the caller knows.
fn plan(Problem { board, goal, metric, .. }: &Problem, notation: Notation, text: &str) -> Result<Moves, Fault> {
    let moves = Moves::cancelled(request::legal_moves("plan", notation, *metric, board, text)?.iter());
    let solves = board.after(moves.iter()).is_some_and(|end| goal.is_met_by(&end));
    solves.then_some(moves).ok_or_else(|| Fault::invalid("plan", "the moves are legal, but do not end at the goal"))
}
