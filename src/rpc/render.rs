//! Render.

use super::{Fault, proto, request};
use crate::puzzle::{
    Metric,
    svg::{self, Color, Style},
};

pub fn render(message: &proto::RenderRequest) -> Result<proto::RenderResponse, Fault> {
    let (board, goal) = request::puzzle(&message.board, &message.goal)?;
    let default = Style::default();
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
    let notation = request::notation(message.notation)?;
    let moves = request::legal_moves("moves", notation, Metric::MultiTile, &board, &message.moves)?;
    request::at_most(&moves, svg::MAX_ANIMATED_MOVES, "animated")?;
    Ok(proto::RenderResponse { svg: svg::render(&board, &goal, &moves, &style) })
}
