//! Verify.

use std::sync::Arc;

use super::{Fault, limit::Limit, proto, reply, request, timing::Timing};
use crate::{
    engine::{self, Engine, Loss, MAX_GRADED_MOVES},
    puzzle::{
        Moves, Problem,
        notation::{Notation, Played},
    },
};

/// A request whose moves have been played.
pub struct Call {
    response: proto::VerifyResponse,
    /// What is left to grade, if that was asked for.
    game: Option<(Arc<Problem>, Moves)>,
    notation: Notation,
    limit: Limit,
}

impl Call {
    pub fn read(message: &proto::VerifyRequest, timing: Timing) -> Result<Self, Fault> {
        let notation = request::notation(message.notation)?;
        let metric = request::metric(message.metric)?;
        let (board, goal) = request::puzzle(&message.board, &message.goal)?;
        let limit = timing.limit(message.time_limit, None)?;
        let Played { moves, illegal } = request::moves("moves", notation, metric, &board, &message.moves)?;
        let end = |moves: &Moves| board.after(moves.iter()).expect("the moves have been played");
        let reached = end(&moves);
        let solved = !illegal && goal.is_met_by(&reached);

        let reversed = match notation {
            _ if solved => None,
            Notation::TileNumbers | Notation::Clicks => None,
            Notation::BlankDirection => Some(Notation::TileDirection),
            Notation::TileDirection | Notation::TileRuns | Notation::None => Some(Notation::BlankDirection),
        };
        let reversed =
            reversed.map(|other| request::moves("moves", other, metric, &board, &message.moves)).transpose()?;
        let verdict = match (illegal, solved) {
            (true, _) => proto::Verdict::IllegalMove,
            (false, true) => proto::Verdict::Solved,
            (false, false) => proto::Verdict::NotSolved,
        };
        let response = proto::VerifyResponse {
            verdict: verdict.into(),
            illegal_move: illegal.then_some(moves.len() as i32 + 1),
            board: Some((&reached).into()),
            length: Some(metric.length(&moves) as i32),
            solves_if_reversed: reversed.map(|played| !played.illegal && goal.is_met_by(&end(&played.moves))),
            metric: proto::Metric::from(metric).into(),
            ..Default::default()
        };
        let mut game = None;
        if message.grade {
            request::at_most(&moves, MAX_GRADED_MOVES, "graded")?;
            game = Some((Arc::new(Problem::new(board, goal, metric)?), moves));
        }
        Ok(Self { response, game, notation, limit })
    }

    pub async fn answer(self, engine: &Engine) -> Result<proto::VerifyResponse, Fault> {
        let Self { mut response, game, notation, limit } = self;
        if let Some((problem, moves)) = game {
            let solved = response.verdict() == proto::Verdict::Solved;
            let grade = engine::grade(engine, problem.clone(), &moves, solved, limit.deadline()).await?;
            response.excess = grade.excess.map(|excess| excess as i32);
            response.mistakes = grade.mistakes.into_iter().map(|number| number as i32).collect();
            response.losses = grade.losses.into_iter().map(Into::into).collect();
            response.mistakes_complete = Some(grade.is_complete);
            let end = Arc::new(problem.after(moves.iter()));
            let best = reply::summary(engine, problem, grade.best, notation, limit).await?.0;
            let summary = |notation| reply::summary(engine, end.clone(), grade.remaining.clone(), notation, limit);
            response.remaining = Some(match summary(notation).await {
                Ok((summary, _)) if best.moves.len() + summary.moves.len() <= reply::MAX_TEXT_BYTES => summary,
                _ => summary(Notation::None).await?.0,
            });
            response.best = Some(best);
        }
        Ok(response)
    }
}

impl From<Loss> for proto::Loss {
    fn from(Loss { moves, lost }: Loss) -> Self {
        Self { first_move: moves.start as i32 + 1, last_move: moves.end as i32, lost: lost as i32 }
    }
}
