//! Check.

use super::{Fault, proto, reply, request};
use crate::puzzle::Layout;

pub fn check(message: &proto::CheckRequest) -> Result<proto::CheckResponse, Fault> {
    let (board, goal) = request::puzzle_to_check(&message.board, &message.goal)?;
    let verdict = goal.solvability(&board);
    let reachable = Layout::reachable(&board);
    let (solvability, explanation) = if verdict.is_solvable() {
        (proto::Solvability::Solvable, verdict.explanation())
    } else {
        (proto::Solvability::Unsolvable, format!("{} {}", verdict.explanation(), verdict.advice(&reachable)))
    };
    Ok(proto::CheckResponse {
        solvability: solvability.into(),
        board: Some((&board).into()),
        inversions: verdict.inversions.map(|count| count as i64),
        explanation,
        repair: verdict.repair.into_iter().flatten().map(|tile| tile as i32).collect(),
        reachable_layouts: reachable.into_iter().map(|layout| proto::Layout::from(layout).into()).collect(),
        legal_moves: board.legal_moves().map(|made| reply::numbered(board.shape(), 1, made)).collect(),
        manhattan: goal.manhattan(&board).map(|sum| sum as i32),
    })
}
