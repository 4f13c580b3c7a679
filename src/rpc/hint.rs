//! Hint.

use std::{sync::Arc, time::Duration};

use super::{
    Fault, proto, reply, request,
    timing::{Limit, Timing},
};
use crate::{
    engine::{self, Admission, Engine, HintRequest},
    puzzle::{
        Board, Moves, Solution,
        notation::{self, Notation},
    },
};

const HINT_TIME_LIMIT: Duration = Duration::from_millis(100);

/// A request that has been validated.
pub struct Call {
    request: HintRequest,
    notation: Notation,
    limit: Limit,
}

impl Call {
    pub fn read(message: &proto::HintRequest, timing: Timing) -> Result<Self, Fault> {
        let notation = request::notation(message.notation)?;
        let limit = timing.limit(message.time_limit, Some(HINT_TIME_LIMIT))?;
        let problem = Arc::new(request::problem(&message.board, &message.goal, message.metric)?);
        let inherited =
            inherited_plan(&problem.board, notation, message)?.and_then(|moves| Solution::replayed(&problem, moves, 0));
        let (rate_moves, deadline) = (message.rate_moves, limit.deadline());
        let request = HintRequest { problem, inherited, rate_moves, deadline, admission: Admission::Now };
        Ok(Self { request, notation, limit })
    }

    pub async fn answer(self, engine: &Engine) -> Result<proto::HintResponse, Fault> {
        let problem = self.request.problem.clone();
        let hint = engine::hint(engine, self.request).await?;
        let first = |made| reply::numbered(problem.board.shape(), 1, made);
        let rated = hint.rated.iter().map(|(made, after)| proto::RatedMove {
            r#move: Some(first(*made)),
            length: Some(after.length() as i32),
            lower_bound: Some(after.lower_bound() as i32),
        });
        Ok(proto::HintResponse {
            r#move: hint.answer.solution.moves().get(0).and_then(|direction| problem.board.peek(direction)).map(first),
            rated_moves: rated.collect(),
            summary: Some(reply::summary(engine, problem.clone(), hint.answer, self.notation, self.limit).await?.0),
        })
    }
}

/// Undoes `played` and follows `plan`, if both can be done.
fn inherited_plan(board: &Board, notation: Notation, message: &proto::HintRequest) -> Result<Option<Moves>, Fault> {
    let played =
        notation::read_leading_to(notation, board, &message.played).map_err(|cause| Fault::invalid("played", cause))?;
    let earlier = played.as_ref().and_then(|played| board.after(played.undoing()));
    let plan = request::moves("plan", notation, earlier.as_ref().unwrap_or(board), &message.plan)?;
    Ok(played.filter(|_| !plan.illegal).map(|played| Moves::cancelled(played.undoing().chain(plan.moves.iter()))))
}
