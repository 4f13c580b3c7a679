//! Verify.

use super::{Fault, proto, reply, request, timing::Timing};
use crate::{
    engine::{Engine, MAX_GRADED_MOVES, offload},
    puzzle::{
        Moves, Problem,
        notation::{Notation, Played},
    },
};

pub async fn verify(
    engine: &Engine,
    message: proto::VerifyRequest,
    timing: Timing,
) -> Result<proto::VerifyResponse, Fault> {
    let (notation, metric) = (request::notation(message.notation)?, request::metric(message.metric)?);
    let (board, deadline) = (request::board(&message.board)?, timing.deadline(message.time_limit, None)?);
    let goal = request::goal(&message.goal, Some(board.shape()))?;
    let Played { moves, illegal } = request::moves("moves", notation, &board, &message.moves)?;
    let end = |moves: &Moves| offload(moves.len(), || board.after(moves.iter())).expect("the moves have been played");
    let (reached, length) = (end(&moves), offload(moves.len(), || metric.length(&moves)));
    let solved = !illegal && reached == goal;

    let reversed = match notation {
        _ if solved => None,
        Notation::TileNumbers => None,
        Notation::BlankDirection => Some(Notation::TileDirection),
        Notation::TileDirection | Notation::TileRuns | Notation::None => Some(Notation::BlankDirection),
    };
    let reversed = reversed.map(|other| request::moves("moves", other, &board, &message.moves)).transpose()?;
    let verdict = match (illegal, solved) {
        (true, _) => proto::Verdict::IllegalMove,
        (false, true) => proto::Verdict::Solved,
        (false, false) => proto::Verdict::NotSolved,
    };
    let mut response = proto::VerifyResponse {
        verdict: verdict.into(),
        illegal_move: illegal.then_some(moves.len() as i32 + 1),
        board: Some((&reached).into()),
        length: Some(length as i32),
        solves_if_reversed: reversed.map(|played| !played.illegal && end(&played.moves) == goal),
        ..Default::default()
    };

    if message.grade {
        request::at_most(&moves, MAX_GRADED_MOVES, "graded")?;
        let problem = Problem::new(board, goal, metric)?;
        let grade = engine.grade(&problem, &moves, solved, deadline, &engine.admit()?).await?;
        let best = &grade.best.solution;
        response.excess = (solved && best.is_optimal()).then(|| (length - best.length()) as i32);
        response.best = Some(reply::summary(&problem, &grade.best, notation, timing)?);
        response.mistakes = grade.mistakes.into_iter().map(|number| number as i32).collect();
    }
    Ok(response)
}
