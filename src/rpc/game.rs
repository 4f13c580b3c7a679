//! Hint, Scramble, Verify and Render.

use std::{ops::RangeInclusive, sync::Arc, time::Duration};

use async_stream::try_stream;
use futures_util::Stream;

use super::{Fault, proto, reply, request, timing::Timing};
use crate::{
    engine::{self, Engine, MAX_GRADED_MOVES, offload},
    puzzle::{
        Board, Metric, Moves, Problem,
        notation::{self, Notation, Played},
        scramble::{self, Candidates, Dealer},
        svg::{self, Color, Style},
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

pub fn scramble(
    engine: Arc<Engine>,
    message: &proto::ScrambleRequest,
    timing: Timing,
) -> Result<impl Stream<Item = Result<proto::ScrambleResponse, Fault>> + use<>, Fault> {
    let shape = request::shape("", message.width, message.height)?;
    shape.map_or(Ok(()), |shape| {
        request::searchable(if shape.width() >= shape.height() { "width" } else { "height" }, shape)
    })?;
    let goal = request::goal(&message.goal, shape)?;
    request::searchable("goal.board", goal.shape())?;
    let count = request::number("count", message.count, 1, 1..=request::MAX_COUNT)?;
    let (metric, deadline) = (request::metric(message.metric)?, timing.deadline(message.time_limit, None)?);
    let range = distances(message, &goal, metric)?;
    // 53 bits, so that a seed survives a language whose numbers are doubles.
    let chosen = || {
        getrandom::u64()
            .map(|random| (random >> 11) as i64)
            .map_err(|_| engine::Error::Internal("no source of randomness"))
    };
    let (seed, permit) = (message.seed.map_or_else(chosen, Ok)?, engine.admit()?);

    let dealt = move |board: &Board, distance| proto::ScrambleResponse {
        board: Some(board.into()),
        seed: Some(seed),
        distance,
    };
    Ok(try_stream! {
        if let Some(range) = range {
            let mut candidates = Candidates::new(seed as u64, goal, metric, &range);
            for _ in 0..count {
                let (board, distance) = engine.deal(&mut candidates, &range, deadline, &permit).await?;
                yield dealt(&board, Some(distance as i32));
            }
        } else {
            let mut dealer = Dealer::new(seed as u64);
            for number in 0..count {
                if number > 0 {
                    engine.check_time(deadline, engine::Error::ScrambleUnfinished)?;
                }
                yield dealt(&dealer.uniform(&goal), None);
            }
        }
    })
}

/// The wanted distances, if any are given.
fn distances(
    message: &proto::ScrambleRequest,
    goal: &Board,
    metric: Metric,
) -> Result<Option<RangeInclusive<u32>>, Fault> {
    let read = |field, given: Option<i32>, least| {
        given.map(|value| request::within(field, value, least..=scramble::MAX_DISTANCE as i32))
    };
    let min = read("min_distance", message.min_distance, 0).transpose()?;
    let max = read("max_distance", message.max_distance, min.unwrap_or(0)).transpose()?;
    let range = min.unwrap_or(0) as u32..=max.map_or(u32::MAX, |max| max as u32);
    if let Some(farthest) = scramble::farthest(goal, metric).filter(|farthest| farthest < range.start()) {
        let cause = format_args!("no {} board is more than {farthest} moves from this goal", goal.shape());
        return Err(Fault::invalid("min_distance", cause));
    }
    Ok(min.or(max).map(|_| range))
}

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
        at_most(&moves, MAX_GRADED_MOVES, "graded")?;
        let problem = Problem::new(board, goal, metric)?;
        let grade = engine.grade(&problem, &moves, solved, deadline, &engine.admit()?).await?;
        let best = &grade.best.solution;
        response.excess = (solved && best.is_optimal()).then(|| (length - best.length()) as i32);
        response.best = Some(reply::summary(&problem, &grade.best, notation, timing)?);
        response.mistakes = grade.mistakes.into_iter().map(|number| number as i32).collect();
    }
    Ok(response)
}

fn at_most(moves: &Moves, limit: usize, what: &str) -> Result<(), Fault> {
    let refusal =
        || Fault::invalid("moves", format_args!("there are {}, and at most {limit} can be {what}", moves.len()));
    (moves.len() <= limit).then_some(()).ok_or_else(refusal)
}

pub fn render(message: &proto::RenderRequest) -> Result<proto::RenderResponse, Fault> {
    let (board, default) = (request::board(&message.board)?, Style::default());
    let color = |field, text: &str, default: Color| match text {
        "" => Ok(default),
        text => text.parse().map_err(|cause| Fault::invalid(field, cause)),
    };
    let sizes = *svg::TILE_SIZES.start() as i32..=*svg::TILE_SIZES.end() as i32;
    let style = Style {
        tile_size: request::number("tile_size", message.tile_size, default.tile_size as i32, sizes)? as u32,
        board_color: color("board_color", &message.board_color, default.board_color)?,
        tile_color: color("tile_color", &message.tile_color, default.tile_color)?,
    };
    let Played { moves, illegal } =
        request::moves("moves", request::notation(message.notation)?, &board, &message.moves)?;
    if illegal {
        return Err(Fault::invalid("moves", format_args!("move {} cannot be made", moves.len() + 1)));
    }
    at_most(&moves, svg::MAX_ANIMATED_MOVES, "animated")?;
    Ok(proto::RenderResponse {
        svg: offload(50 * (board.tiles().len() + moves.len()), || svg::render(&board, &moves, &style)),
    })
}
