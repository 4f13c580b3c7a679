//! From messages to domain values. Each refusal names its field.

use std::ops::RangeInclusive;

use super::{Fault, proto};
use crate::{
    engine::Quality,
    puzzle::{
        Board, Goal, Layout, Metric, Moves, Position, Problem, Shape,
        notation::{self, Notation, Played, Script},
        text,
    },
};

/// The most boards of a Scramble, and the most solutions of a ListSolutions.
pub const MAX_COUNT: i32 = 1_000_000;

/// Reads an enum's number. prost's getters would take an unknown one for the default.
fn known<E: TryFrom<i32>>(field: &str, number: i32) -> Result<E, Fault> {
    E::try_from(number).map_err(|_| Fault::invalid(field, format_args!("{number} is not a known value")))
}

pub fn metric(number: i32) -> Result<Metric, Fault> {
    Ok(match known("metric", number)? {
        proto::Metric::Unspecified | proto::Metric::SingleTile => Metric::SingleTile,
        proto::Metric::MultiTile => Metric::MultiTile,
    })
}

pub fn quality(number: i32) -> Result<Quality, Fault> {
    Ok(match known("quality", number)? {
        proto::Quality::Unspecified | proto::Quality::Best => Quality::Best,
        proto::Quality::Optimal => Quality::Optimal,
        proto::Quality::First => Quality::First,
    })
}

pub fn notation(number: i32) -> Result<Notation, Fault> {
    named_notation("notation", number)
}

pub fn named_notation(field: &str, number: i32) -> Result<Notation, Fault> {
    Ok(match known(field, number)? {
        proto::Notation::Unspecified | proto::Notation::TileDirection => Notation::TileDirection,
        proto::Notation::BlankDirection => Notation::BlankDirection,
        proto::Notation::TileRuns => Notation::TileRuns,
        proto::Notation::TileNumbers => Notation::TileNumbers,
        proto::Notation::None => Notation::None,
    })
}

fn layout(number: i32) -> Result<Layout, Fault> {
    Ok(match known("goal.layout", number)? {
        proto::Layout::Unspecified | proto::Layout::BlankLast => Layout::BlankLast,
        proto::Layout::BlankFirst => Layout::BlankFirst,
        proto::Layout::Spiral => Layout::Spiral,
        proto::Layout::Snake => Layout::Snake,
    })
}

/// A number within a range, where 0 stands for the default.
pub fn number(field: &str, value: i32, default: i32, range: RangeInclusive<i32>) -> Result<i32, Fault> {
    if value == 0 { Ok(default) } else { within(field, value, range) }
}

pub fn within(field: &str, value: i32, range: RangeInclusive<i32>) -> Result<i32, Fault> {
    let refusal =
        || Fault::invalid(field, format_args!("it is {value}, and must be from {} to {}", range.start(), range.end()));
    range.contains(&value).then_some(value).ok_or_else(refusal)
}

/// A size, unless both sides are left out. `prefix` is the path of the message that holds them.
pub fn shape(prefix: &str, width: i32, height: i32) -> Result<Option<Shape>, Fault> {
    let side = if Shape::new(width.into(), 1).is_err() { "width" } else { "height" };
    let shape = ((width, height) != (0, 0)).then(|| Shape::new(width.into(), height.into()));
    shape.transpose().map_err(|cause| Fault::invalid(format!("{prefix}{side}"), cause))
}

/// A board of any size, taking `implied` for its size if it gives none.
fn any_board(prefix: &str, message: &proto::Board, implied: Option<Shape>) -> Result<Board, Fault> {
    let proto::Board { width, height, tiles, text } = message;
    let shape = shape(prefix, *width, *height)?.or(implied);
    let field = |name| format!("{prefix}{name}");
    match (tiles.is_empty(), text.is_empty()) {
        (_, true) => Board::new(shape, tiles).map_err(|cause| Fault::invalid(field("tiles"), cause)),
        (true, false) => text::read_board(text, shape).map_err(|cause| Fault::invalid(field("text"), cause)),
        (false, false) => Err(Fault::invalid(field("text"), "give tiles or text, not both")),
    }
}

/// The `board` field of Check.
pub fn board_to_check(message: &Option<proto::Board>) -> Result<Board, Fault> {
    any_board("board.", message.as_ref().ok_or_else(|| Fault::invalid("board", "it is missing"))?, None)
}

/// The `board` field of the other calls.
pub fn board(message: &Option<proto::Board>) -> Result<Board, Fault> {
    let board = board_to_check(message)?;
    searchable("board", board.shape()).map(|()| board)
}

pub fn searchable(field: &str, shape: Shape) -> Result<(), Fault> {
    if Position::fits(shape) {
        return Ok(());
    }
    let (limit, check) = (Position::MAX_SIDE, Shape::MAX_SIDE);
    Err(Fault::invalid(
        field,
        format_args!("{shape} is too large: this call takes sides up to {limit}, and Check up to {check}"),
    ))
}

/// The `goal` field, which must have the board's shape if that is known.
pub fn goal(message: &Option<proto::Goal>, shape: Option<Shape>) -> Result<Goal, Fault> {
    let layout = match message.as_ref().and_then(|goal| goal.kind.as_ref()) {
        None => Layout::BlankLast,
        Some(&proto::goal::Kind::Layout(number)) => layout(number)?,
        Some(proto::goal::Kind::Board(message)) => {
            let goal = any_board("goal.board.", message, shape)?;
            return match shape.filter(|&shape| shape != goal.shape()) {
                Some(shape) => {
                    Err(Fault::invalid("goal.board", format_args!("it is {}, and the board is {shape}", goal.shape())))
                }
                None => Ok(goal.into()),
            };
        }
    };
    Ok(Goal::of(layout, shape.ok_or_else(|| Fault::invalid("width", "a size is needed"))?))
}

/// A solvable problem. Read it after the other fields, so that a malformed request is reported
/// before an unsolvable board.
pub fn problem(board: &Option<proto::Board>, goal: &Option<proto::Goal>, metric: i32) -> Result<Problem, Fault> {
    let board = self::board(board)?;
    let goal = self::goal(goal, Some(board.shape()))?;
    Ok(Problem::new(board, goal, self::metric(metric)?)?)
}

pub fn script(field: &str, notation: Notation, text: &str) -> Result<Script, Fault> {
    notation::parse(notation, text).map_err(|cause| Fault::invalid(field, cause))
}

/// Moves, as far as they are legal. A call that takes no metric reads them in the multi-tile one, which allows more.
pub fn moves(field: &str, notation: Notation, metric: Metric, start: &Board, text: &str) -> Result<Played, Fault> {
    notation::read(notation, metric, start, text).map_err(|cause| Fault::invalid(field, cause))
}

/// The same, where all must be legal.
pub fn legal_moves(field: &str, notation: Notation, metric: Metric, start: &Board, text: &str) -> Result<Moves, Fault> {
    match moves(field, notation, metric, start, text)? {
        Played { moves, illegal: false } => Ok(moves),
        Played { moves, .. } => Err(Fault::invalid(field, format_args!("move {} cannot be made", moves.len() + 1))),
    }
}

/// Refuses more `moves` than can be `what`.
pub fn at_most(moves: &Moves, limit: usize, what: &str) -> Result<(), Fault> {
    let refusal =
        || Fault::invalid("moves", format_args!("there are {}, and at most {limit} can be {what}", moves.len()));
    (moves.len() <= limit).then_some(()).ok_or_else(refusal)
}
