//! ConvertMoves.

use super::{Fault, proto, reply::MAX_TEXT_BYTES, request};
use crate::puzzle::{Direction, Metric, Moves, notation};

pub fn convert(message: &proto::ConvertMovesRequest) -> Result<proto::ConvertMovesResponse, Fault> {
    let from = request::notation(message.notation)?;
    let to = request::named_notation("to_notation", message.to_notation)?;
    let mut start = message.board.is_some().then(|| request::board(&message.board)).transpose()?;
    let needs_board = || Fault::invalid("board", "tile numbers need the board on which the moves begin");
    let mut moves = match &start {
        Some(board) => request::legal_moves("moves", from, Metric::MultiTile, board, &message.moves)?,
        None if to.names_tiles() => return Err(needs_board()),
        None => request::script("moves", from, &message.moves)?.directions().ok_or_else(needs_board)?,
    };

    if message.invert {
        start = start.map(|board| board.after(moves.iter()).expect("the moves have been played"));
        moves = moves.undoing().collect();
    }
    if message.transpose {
        start = start.map(|board| board.transposed());
        moves = moves.iter().map(Direction::transposed).collect();
    }
    if message.simplify {
        moves = Moves::cancelled(moves.iter());
    }

    let text = match &start {
        Some(board) => notation::write(to, board, &moves, MAX_TEXT_BYTES),
        None => notation::write_directions(to, &moves, MAX_TEXT_BYTES),
    };
    let too_long =
        "the text would pass the 4 MiB limit of a reply; use letters, or NOTATION_NONE for the lengths alone";
    Ok(proto::ConvertMovesResponse {
        moves: text.map_err(|_| Fault::invalid("to_notation", too_long))?,
        single_tile_length: Some(Metric::SingleTile.length(&moves) as i32),
        multi_tile_length: Some(Metric::MultiTile.length(&moves) as i32),
        board: start.as_ref().map(Into::into),
    })
}
