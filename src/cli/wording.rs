//! Boards, numbers and results as text for people.

use std::time::Duration;

use indicatif::HumanCount;
use itertools::Itertools;

use super::flags::Notation;
pub use crate::rpc::rough;
use crate::{puzzle::Metric, rpc::proto};

/// Wider or higher boards would not fit a terminal.
const MAX_DRAWN_SIDE: i32 = 30;

/// A board in a frame, ending with a line break.
pub fn draw(board: &proto::Board) -> String {
    if board.width.max(board.height) > MAX_DRAWN_SIDE {
        return format!("({}x{} is too large to draw)\n", board.width, board.height);
    }
    let columns = board.width.max(1) as usize;
    let digits = board.tiles.len().saturating_sub(1).to_string().len();
    let cell = |&tile: &i32| if tile == 0 { format!("{:>digits$}", "·") } else { format!("{tile:>digits$}") };
    let rows = board.tiles.chunks(columns).map(|row| format!("│ {} │\n", row.iter().map(cell).join(" "))).join("");
    let edge = "─".repeat(columns * (digits + 1) + 1);
    format!("┌{edge}┐\n{rows}└{edge}┘\n")
}

/// `1 move`, `2,000 moves`.
pub fn count(number: impl Into<i64>, noun: &str) -> String {
    let number = number.into().unsigned_abs();
    format!("{} {noun}{}", HumanCount(number), if number == 1 { "" } else { "s" })
}

/// `0.25`, `12,000`.
pub fn rate(per_second: f64) -> String {
    if per_second < 10.0 { format!("{per_second:.2}") } else { HumanCount(per_second as u64).to_string() }
}

/// `tile 8 left`.
pub fn tile_move(made: &proto::Move) -> String {
    format!("tile {} {}", made.tile, tile_direction(made))
}

/// `left`.
pub fn tile_direction(made: &proto::Move) -> String {
    made.tile_direction().as_str_name().trim_start_matches("DIRECTION_").to_lowercase()
}

/// What follows a length. The usual metric goes without saying.
pub fn metric(metric: Metric) -> &'static str {
    if metric == Metric::MultiTile { " (multi-tile)" } else { "" }
}

/// A solution's length and what is proven of it.
pub fn verdict(summary: &proto::Summary) -> String {
    let metric = if summary.metric() == proto::Metric::MultiTile { metric(Metric::MultiTile) } else { "" };
    let proof = if summary.optimal() {
        "optimal".to_owned()
    } else {
        format!("the shortest has at least {}", summary.lower_bound())
    };
    format!("{}{metric}, {proof}", count(summary.length(), "move"))
}

/// A summary in a line or two.
pub fn solution(summary: &proto::Summary, notation: Notation) -> String {
    let effort = format!("{} in {:.1?}", count(summary.nodes, "node"), elapsed(summary));
    format!("{} ({effort}){}", verdict(summary), moves_line(&summary.moves, notation))
}

/// The moves on a line of their own, after a line break, if there are any.
pub fn moves_line(moves: &str, notation: Notation) -> String {
    if moves.is_empty() { String::new() } else { format!("\nMoves ({}): {moves}", notation.convention()) }
}

/// `between 96 and 100 moves`.
pub fn bounds(progress: &proto::Progress) -> String {
    let upper = progress.best_length.map_or("?".to_owned(), |length| length.to_string());
    format!("between {} and {upper} moves", progress.lower_bound())
}

/// The bounds, the effort and any forecast of a running search.
pub fn progress(progress: &proto::Progress) -> String {
    let forecast = duration(progress.proof_time_left).map_or(String::new(), |time| format!(", {} left", rough(time)));
    format!("{}, {}{forecast}", bounds(progress), count(progress.nodes, "node"))
}

/// The bounds and the best solution of a search that has been stopped.
pub fn unproven(progress: &proto::Progress, notation: Notation) -> String {
    format!("The shortest solution has {}.{}", bounds(progress), moves_line(&progress.best_moves, notation))
}

pub fn elapsed(summary: &proto::Summary) -> Duration {
    duration(summary.elapsed).unwrap_or_default()
}

/// A message's duration, unless it is absent or malformed.
pub fn duration(time: Option<pbjson_types::Duration>) -> Option<Duration> {
    time?.try_into().ok()
}
