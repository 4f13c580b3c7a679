//! From messages to domain values. Each refusal names its field.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::{Fault, proto};
use crate::{
    engine::Quality,
    puzzle::{
        Board, BoardError, Goal, Grouping, Layout, Metric, Moves, Position, Problem, Shape,
        notation::{self, Notation, Played, Script},
        text::{self, GroupText, TextError},
    },
};

pub const MAX_REQUEST_BYTES: usize = 16 << 20;
/// The most boards of a Scramble, and the most solutions of a ListSolutions.
pub const MAX_COUNT: i32 = 1_000_000;

/// Refuses a message of too many bytes.
pub fn check_size(bytes: usize) -> Result<(), Fault> {
    let limit = MAX_REQUEST_BYTES >> 20;
    let refusal = || Fault::invalid("request", format_args!("it has {bytes} bytes, and the limit is {limit} MiB"));
    (bytes <= MAX_REQUEST_BYTES).then_some(()).ok_or_else(refusal)
}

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
        proto::Notation::Clicks => Notation::Clicks,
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

fn grouping(number: i32) -> Result<Option<Grouping>, Fault> {
    Ok(match known("goal.grouping", number)? {
        proto::Grouping::Unspecified | proto::Grouping::None => None,
        proto::Grouping::Rows => Some(Grouping::Rows),
        proto::Grouping::Fringe => Some(Grouping::Fringe),
        proto::Grouping::SplitFringe => Some(Grouping::SplitFringe),
        proto::Grouping::Diagonals => Some(Grouping::Diagonals),
        proto::Grouping::Checkerboard => Some(Grouping::Checkerboard),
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

/// Reads a board's message by its tiles or by its text, taking `implied` for its size if it gives none.
fn tiles_or_text<T>(
    prefix: &str,
    proto::Board { width, height, tiles, text }: &proto::Board,
    implied: Option<Shape>,
    of_tiles: impl FnOnce(Option<Shape>, &[i32]) -> Result<T, BoardError>,
    of_text: impl FnOnce(&str, Option<Shape>) -> Result<T, TextError>,
) -> Result<T, Fault> {
    let shape = shape(prefix, *width, *height)?.or(implied);
    let field = |name| format!("{prefix}{name}");
    match (tiles.is_empty(), text.is_empty()) {
        (_, true) => of_tiles(shape, tiles).map_err(|cause| Fault::invalid(field("tiles"), cause)),
        (true, false) => of_text(text, shape).map_err(|cause| Fault::invalid(field("text"), cause)),
        (false, false) => Err(Fault::invalid(field("text"), "give tiles or text, not both")),
    }
}

fn board_message(message: &Option<proto::Board>) -> Result<&proto::Board, Fault> {
    message.as_ref().ok_or_else(|| Fault::invalid("board", "it is missing"))
}

/// The `board` field of a call that has no goal.
pub fn board(message: &Option<proto::Board>) -> Result<Board, Fault> {
    let board = tiles_or_text("board.", board_message(message)?, None, Board::new, text::read_board)?;
    searchable("board", board.shape()).map(|()| board)
}

/// The `board` and `goal` fields of Check. Either may repeat numbers only if the other repeats the same.
pub fn puzzle_to_check(board: &Option<proto::Board>, goal: &Option<proto::Goal>) -> Result<(Board, Goal), Fault> {
    let message = board_message(board)?;
    let (board, goal) = match tiles_or_text("board.", message, None, Board::new, text::read_board) {
        Ok(board) => self::goal(goal, Some(board.shape())).map(|goal| (board, goal))?,
        Err(refusal) => {
            let board = tiles_or_text("board.", message, None, Board::with_repeats, text::read_board_with_repeats).ok();
            let both = board.map(|board| self::goal(goal, Some(board.shape())).map(|goal| (board, goal)));
            both.transpose()?.filter(|(_, goal)| goal.board().labels().is_some()).ok_or(refusal)?
        }
    };
    if board.labels() == goal.board().labels() {
        return Ok((board, goal));
    }
    let (has, wants) = (board.shown().counts(), goal.board().shown().counts());
    let surplus = wants.iter().map(|(&tile, &count)| (tile, count, has.get(&tile).copied().unwrap_or(0)));
    let (tile, wanted, found) = surplus.filter(|&(_, wanted, found)| wanted > found).min().expect("the labels differ");
    let cause =
        format_args!("it has {wanted} of tile {tile}, and the board has {found}; both must have the same tiles");
    Err(Fault::invalid("goal.board", cause))
}

/// The same for the other calls.
pub fn puzzle(board: &Option<proto::Board>, goal: &Option<proto::Goal>) -> Result<(Board, Goal), Fault> {
    let (board, goal) = puzzle_to_check(board, goal)?;
    searchable("board", board.shape()).map(|()| (board, goal))
}

pub fn searchable(field: &str, shape: Shape) -> Result<(), Fault> {
    if Position::fits(shape) {
        return Ok(());
    }
    let limit = Position::MAX_SIDE;
    let check = Shape::MAX_SIDE;
    Err(Fault::invalid(
        field,
        format_args!("{shape} is too large: this call takes sides up to {limit}, and Check up to {check}"),
    ))
}

/// The `goal` field, which must have the board's shape if that is known.
pub fn goal(message: &Option<proto::Goal>, shape: Option<Shape>) -> Result<Goal, Fault> {
    let goal = arrangement(message.as_ref().and_then(|goal| goal.kind.as_ref()), shape)?;
    let Some(proto::Goal { groups, grouping, .. }) = message else { return Ok(goal) };
    let (field, groups) = match (&groups[..], self::grouping(*grouping)?) {
        ([], grouping) => ("goal.grouping", grouping.map_or(GroupText::None, GroupText::Named)),
        (numbers, None) => ("goal.groups", GroupText::Cells(numbers.to_vec(), None)),
        (_, Some(_)) => return Err(Fault::invalid("goal.groups", "give groups or a grouping, not both")),
    };
    groups.apply(goal).map_err(|cause| Fault::invalid(field, cause))
}

/// A goal's layout or board.
fn arrangement(kind: Option<&proto::goal::Kind>, shape: Option<Shape>) -> Result<Goal, Fault> {
    let layout = match kind {
        None => Layout::BlankLast,
        Some(&proto::goal::Kind::Layout(number)) => layout(number)?,
        Some(proto::goal::Kind::Board(message)) => {
            let of_tiles = |shape, tiles: &[i32]| Board::with_repeats(shape, tiles).map(Goal::from);
            let goal = tiles_or_text("goal.board.", message, shape, of_tiles, text::read_goal)?;
            return match shape.filter(|&shape| shape != goal.shape()) {
                Some(shape) => {
                    Err(Fault::invalid("goal.board", format_args!("it is {}, and the board is {shape}", goal.shape())))
                }
                None => Ok(goal),
            };
        }
    };
    Ok(Goal::of(layout, shape.ok_or_else(|| Fault::invalid("width", "a size is needed"))?))
}

/// A solvable problem. Read it after the other fields, so that a malformed request is reported
/// before an unsolvable board.
pub fn problem(board: &Option<proto::Board>, goal: &Option<proto::Goal>, metric: i32) -> Result<Problem, Fault> {
    let (board, goal) = puzzle(board, goal)?;
    Ok(Problem::new(board, goal, self::metric(metric)?)?)
}

pub fn script(field: &str, notation: Notation, text: &str) -> Result<Script, Fault> {
    notation::parse(notation, text).map_err(|error| Fault::invalid_moves(field, &error))
}

/// Moves, as far as they are legal. A call that takes no metric reads them in the multi-tile one, which allows more.
pub fn moves(field: &str, notation: Notation, metric: Metric, start: &Board, text: &str) -> Result<Played, Fault> {
    notation::read(notation, metric, start, text).map_err(|error| Fault::invalid_moves(field, &error))
}

/// The same, where all must be legal.
pub fn legal_moves(field: &str, notation: Notation, metric: Metric, start: &Board, text: &str) -> Result<Moves, Fault> {
    notation::read_legal(notation, metric, start, text).map_err(|error| Fault::invalid_moves(field, &error))
}

/// Refuses more `moves` than can be `what`.
pub fn at_most(moves: &Moves, limit: usize, what: &str) -> Result<(), Fault> {
    let refusal =
        || Fault::invalid("moves", format_args!("there are {}, and at most {limit} can be {what}", moves.len()));
    (moves.len() <= limit).then_some(()).ok_or_else(refusal)
}
