//! Hint.

use std::{sync::Arc, time::Duration};

use super::{Fault, limit::Limit, proto, reply, request, timing::Timing};
use crate::{
    engine::{self, Admission, Engine, HintRequest, Quality, RatedHint, Rating},
    puzzle::{
        Board, Metric, Problem, Solution,
        notation::{Notation, Script},
    },
};

const HINT_TIME_LIMIT: Duration = Duration::from_millis(100);

/// A request that has been validated.
pub struct Call {
    request: HintRequest,
    rate_moves: bool,
    notation: Notation,
    limit: Limit,
}

impl Call {
    pub fn read(message: &proto::HintRequest, timing: Timing) -> Result<Self, Fault> {
        let quality = request::quality(message.quality)?;
        let notation = request::notation(message.notation)?;
        let limit = timing.limit(message.time_limit, (quality != Quality::Optimal).then_some(HINT_TIME_LIMIT))?;
        let problem = Arc::new(request::problem(&message.board, &message.goal, message.metric)?);
        let old_plan = old_plan(&problem, notation, message)?;
        let request = HintRequest { problem, old_plan, quality, deadline: limit.deadline(), admission: Admission::Now };
        Ok(Self { request, rate_moves: message.rate_moves, notation, limit })
    }

    pub async fn answer(self, engine: &Engine) -> Result<proto::HintResponse, Fault> {
        let problem = self.request.problem.clone();
        let hint = if self.rate_moves {
            engine::rated_hint(engine, self.request).await
        } else {
            engine::hint(engine, self.request).await.map(|answer| RatedHint { answer, rated: Vec::new() })
        };
        let hint = hint.map_err(|error| self.limit.explain(error))?;
        let board = &problem.board;
        let first_move = |direction| board.peek(direction).map(|made| reply::numbered(board.shape(), 1, made));
        let rated_move = |rating: &Rating| proto::RatedMove {
            r#move: first_move(rating.click.blank_direction),
            length: Some(rating.length as i32),
            lower_bound: Some(rating.lower_bound as i32),
            optimal: Some(rating.length == rating.lower_bound),
        };
        let rated_click = |rating: &Rating| {
            let proto::RatedMove { length, lower_bound, optimal, .. } = rated_move(rating);
            proto::RatedClick { click: Some(reply::click(board.shape(), rating.click)), length, lower_bound, optimal }
        };
        let has_clicks = problem.metric == Metric::MultiTile;
        let click = board.first_click(hint.answer.solution.moves());
        Ok(proto::HintResponse {
            r#move: click.and_then(|click| first_move(click.blank_direction)),
            rated_moves: hint.rated.iter().filter(|rating| rating.click.count == 1).map(rated_move).collect(),
            click: click.filter(|_| has_clicks).map(|click| reply::click(board.shape(), click)),
            rated_clicks: hint.rated.iter().filter(|_| has_clicks).map(rated_click).collect(),
            summary: Some(reply::summary(engine, problem.clone(), hint.answer, self.notation, self.limit).await?.0),
        })
    }
}

/// Undoes `played` and follows `plan`, if that solves the board.
fn old_plan(problem: &Problem, notation: Notation, message: &proto::HintRequest) -> Result<Option<Solution>, Fault> {
    let Problem { board, goal, metric, .. } = problem;
    let played = request::script("played", notation, &message.played)?;
    let plan = request::script("plan", notation, &message.plan)?;
    let play = |script: &Script, start: &Board| script.play(start, *metric).ok().filter(|played| !played.illegal);
    let from_earlier = |earlier: Board| {
        let (played, plan) = (play(&played, &earlier)?.moves, play(&plan, &earlier)?.moves);
        Solution::resumed(problem, &plan, &played)
    };
    // The plan's board is found by undoing `played`. A tile's number does not say how many others it pushed, so where
    // that fails, the board is found by undoing the plan from the goal, or among all that those clicks can have left.
    let before = |script: &Script, end: &Board| end.after(script.leading_to(end)?.undoing());
    Ok(before(&played, board)
        .and_then(from_earlier)
        .or_else(|| from_earlier(before(&plan, goal.board())?))
        .or_else(|| played.boards_before_clicks(board).into_iter().find_map(from_earlier)))
}
