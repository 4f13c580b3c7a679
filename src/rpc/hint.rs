//! Hint.

use std::time::Duration;

use super::{Fault, proto, reply, request, timing::Timing};
use crate::{
    engine::{Engine, offload},
    puzzle::{
        Board, Moves,
        notation::{self, Notation},
    },
};

const HINT_TIME_LIMIT: Duration = Duration::from_millis(100);

pub async fn hint(engine: &Engine, message: proto::HintRequest, timing: Timing) -> Result<proto::HintResponse, Fault> {
    let (notation, deadline) =
        (request::notation(message.notation)?, timing.deadline(message.time_limit, Some(HINT_TIME_LIMIT))?);
    let problem = request::problem(&message.board, &message.goal, message.metric)?;
    let inherited =
        offload(message.plan.len() + 25 * message.played.len(), || inherited_plan(&problem.board, notation, &message))?;
    let hint = engine.hint(&problem, inherited, message.rate_moves, deadline).await?;

    let first = |made| reply::numbered(problem.board.shape(), 1, made);
    let rated = hint.rated.iter().map(|(made, after)| proto::RatedMove {
        r#move: Some(first(*made)),
        length: Some(after.length() as i32),
        lower_bound: Some(after.lower_bound() as i32),
    });
    Ok(proto::HintResponse {
        r#move: hint.answer.solution.moves().get(0).and_then(|direction| problem.board.peek(direction)).map(first),
        summary: Some(reply::summary(&problem, &hint.answer, notation, timing)?),
        rated_moves: rated.collect(),
    })
}

/// Undoes `played` and follows `plan`, if both can be done.
fn inherited_plan(board: &Board, notation: Notation, message: &proto::HintRequest) -> Result<Option<Moves>, Fault> {
    let played =
        notation::read_leading_to(notation, board, &message.played).map_err(|cause| Fault::invalid("played", cause))?;
    let earlier = played.as_ref().and_then(|played| board.after(played.undoing()));
    let plan = request::moves("plan", notation, earlier.as_ref().unwrap_or(board), &message.plan)?;
    Ok(played.filter(|_| !plan.illegal).map(|played| Moves::cancelled(played.undoing().chain(plan.moves.iter()))))
}
