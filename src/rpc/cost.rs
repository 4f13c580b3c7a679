//! How long a message will take to read and act on, judged from its size before any of that is done.
//!
//! The rates are round figures from a 2.6 GHz core. They need only be right within a factor of a few.

use std::time::Duration;

use super::proto;
use crate::{
    engine::cost,
    puzzle::{Position, notation::MAX_MOVES},
};

/// Nanoseconds for each tile: to validate it and bring it into canonical form, to check it against
/// every layout, and to draw it.
const READ_PER_TILE: u64 = 100;
const CHECK_PER_TILE: u64 = 300;
const DRAW_PER_TILE: u64 = 1000;
/// Nanoseconds for each pair of tiles, to match the tiles of groups to their cells.
const MATCH_PER_PAIR: u64 = 4;
/// Nanoseconds for each move that is read and played, in both conventions.
const PLAY_PER_MOVE: u64 = 40;
/// The tiles beyond which matching takes no longer, since it has a budget.
const MAX_MATCHED_TILES: usize = Position::MAX_SIDE.pow(2);
/// What drawing the most moves that a picture animates takes.
const MAX_DRAWING: Duration = Duration::from_millis(10);
/// The bytes of a letter with a count, as in `R99 `. It can stand for as many legal moves as the board is long.
const RUN_BYTES: usize = 4;

/// An upper bound on a board's tiles. Text takes longer to read, so each of its bytes counts as one.
fn tiles(board: Option<&proto::Board>) -> usize {
    board.map_or(0, |board| board.tiles.len() + board.text.len())
}

fn goal_tiles(goal: &Option<proto::Goal>) -> usize {
    goal.as_ref().map_or(0, |goal| match &goal.kind {
        Some(proto::goal::Kind::Board(board)) => goal.groups.len() + tiles(Some(board)),
        _ => goal.groups.len(),
    })
}

fn playing(text: &str, board: &Option<proto::Board>) -> Duration {
    let moves_per_byte = tiles(board.as_ref()).min(Position::MAX_SIDE).div_ceil(RUN_BYTES);
    cost(text.len().saturating_mul(moves_per_byte).min(MAX_MOVES).max(text.len()), PLAY_PER_MOVE)
}

fn problem(board: &Option<proto::Board>, goal: &Option<proto::Goal>) -> Duration {
    cost(tiles(board.as_ref()) + goal_tiles(goal), READ_PER_TILE)
}

pub fn check(message: &proto::CheckRequest) -> Duration {
    let tiles = tiles(message.board.as_ref());
    let goal_tiles = goal_tiles(&message.goal);
    let may_have_groups = goal_tiles > 0 || message.goal.as_ref().is_some_and(|goal| goal.grouping != 0);
    let matching = cost(if may_have_groups { tiles.min(MAX_MATCHED_TILES).pow(2) } else { 0 }, MATCH_PER_PAIR);
    cost(tiles + goal_tiles, CHECK_PER_TILE) + matching
}

pub fn solve(message: &proto::SolveRequest) -> Duration {
    problem(&message.board, &message.goal) + playing(&message.plan, &message.board)
}

pub fn list(message: &proto::ListSolutionsRequest) -> Duration {
    problem(&message.board, &message.goal)
}

pub fn part(message: &proto::SearchPartRequest) -> Duration {
    problem(&message.board, &message.goal)
}

pub fn hint(message: &proto::HintRequest) -> Duration {
    let proto::HintRequest { board, goal, plan, played, .. } = message;
    problem(board, goal) + playing(plan, board) + playing(played, board)
}

pub fn scramble(message: &proto::ScrambleRequest) -> Duration {
    let side = |side: i32| (side.unsigned_abs() as usize).min(Position::MAX_SIDE);
    cost(side(message.width) * side(message.height) + goal_tiles(&message.goal), READ_PER_TILE)
}

pub fn verify(message: &proto::VerifyRequest) -> Duration {
    problem(&message.board, &message.goal) + playing(&message.moves, &message.board)
}

pub fn convert(proto::ConvertMovesRequest { moves, board, .. }: &proto::ConvertMovesRequest) -> Duration {
    if board.is_some() {
        return problem(board, &None) + playing(moves, board);
    }
    // No edge stops a run, so a count of three digits or more may stand for any number of moves.
    let has_long_count = moves.as_bytes().windows(3).any(|bytes| bytes.iter().all(u8::is_ascii_digit));
    let spelled_out =
        if has_long_count { MAX_MOVES } else { moves.len().saturating_mul(Position::MAX_SIDE / RUN_BYTES) };
    cost(spelled_out.min(MAX_MOVES).max(moves.len()), PLAY_PER_MOVE)
}

pub fn render(message: &proto::RenderRequest) -> Duration {
    let playing = playing(&message.moves, &message.board);
    let drawing = (playing * (DRAW_PER_TILE / PLAY_PER_MOVE) as u32).min(MAX_DRAWING);
    cost(tiles(message.board.as_ref()) + goal_tiles(&message.goal), DRAW_PER_TILE) + playing + drawing
}
