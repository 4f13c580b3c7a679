//! From domain values to messages.

use std::sync::Arc;

use super::{Fault, limit::Limit, proto};
use crate::{
    engine::{Answer, Engine, Handle, Work, cost},
    puzzle::{
        Board, Click, Direction, Goal, Grouping, Layout, Metric, Move, Moves, Problem, Shape,
        notation::{self, Notation},
        text::GroupText,
    },
};

/// The most text of moves in one reply: clients' default limit of 4 MiB, less room for the other fields.
pub const MAX_TEXT_BYTES: usize = (4 << 20) - (64 << 10);
/// The most text of a solution that is not yet the answer. A status holds it three times, and clients take 8 KiB of trailers.
pub const MAX_BEST_BYTES: usize = 1000;
/// The nanoseconds that writing takes for each move.
pub const WRITE_PER_MOVE: u64 = 10;

impl From<&Board> for proto::Board {
    fn from(board: &Board) -> Self {
        let shape = board.shape();
        let tiles = board.shown().map(|tile| tile as i32).collect();
        Self { width: shape.width() as i32, height: shape.height() as i32, tiles, text: String::new() }
    }
}

impl From<&Goal> for proto::Goal {
    fn from(goal: &Goal) -> Self {
        // Repeated numbers say what the groups are.
        let groups = goal.groups().filter(|_| goal.board().labels().is_none());
        let groups = groups.iter().flat_map(|groups| (0..goal.shape().cells()).map(|cell| groups.of(cell) as i32));
        Self { kind: Some(proto::goal::Kind::Board(goal.board().into())), groups: groups.collect(), grouping: 0 }
    }
}

/// A goal with these groups, and neither a layout nor a board.
impl From<&GroupText> for proto::Goal {
    fn from(groups: &GroupText) -> Self {
        match groups {
            GroupText::None => Self::default(),
            GroupText::Named(name) => Self { grouping: proto::Grouping::from(*name).into(), ..Self::default() },
            GroupText::Cells(numbers, _) => Self { groups: numbers.clone(), ..Self::default() },
        }
    }
}

impl From<Grouping> for proto::Grouping {
    fn from(grouping: Grouping) -> Self {
        match grouping {
            Grouping::Rows => Self::Rows,
            Grouping::Fringe => Self::Fringe,
            Grouping::SplitFringe => Self::SplitFringe,
            Grouping::Diagonals => Self::Diagonals,
            Grouping::Checkerboard => Self::Checkerboard,
        }
    }
}

impl From<Layout> for proto::Layout {
    fn from(layout: Layout) -> Self {
        match layout {
            Layout::BlankLast => Self::BlankLast,
            Layout::BlankFirst => Self::BlankFirst,
            Layout::Spiral => Self::Spiral,
            Layout::Snake => Self::Snake,
        }
    }
}

impl From<Metric> for proto::Metric {
    fn from(metric: Metric) -> Self {
        match metric {
            Metric::SingleTile => Self::SingleTile,
            Metric::MultiTile => Self::MultiTile,
        }
    }
}

impl From<Notation> for proto::Notation {
    fn from(notation: Notation) -> Self {
        match notation {
            Notation::TileDirection => Self::TileDirection,
            Notation::BlankDirection => Self::BlankDirection,
            Notation::TileRuns => Self::TileRuns,
            Notation::TileNumbers => Self::TileNumbers,
            Notation::Clicks => Self::Clicks,
            Notation::None => Self::None,
        }
    }
}

impl From<Direction> for proto::Direction {
    fn from(direction: Direction) -> Self {
        match direction {
            Direction::Up => Self::Up,
            Direction::Down => Self::Down,
            Direction::Left => Self::Left,
            Direction::Right => Self::Right,
        }
    }
}

pub fn cell(shape: Shape, cell: usize) -> proto::Cell {
    let (x, y) = shape.xy(cell);
    proto::Cell { x: Some(x as i32), y: Some(y as i32) }
}

pub fn numbered(shape: Shape, number: i32, made: Move) -> proto::Move {
    proto::Move {
        number,
        tile: made.tile as i32,
        from_cell: Some(cell(shape, made.from)),
        to_cell: Some(cell(shape, made.to)),
        tile_direction: proto::Direction::from(made.blank_direction.opposite()).into(),
        blank_direction: proto::Direction::from(made.blank_direction).into(),
    }
}

pub fn click(shape: Shape, click: Click) -> proto::Click {
    proto::Click {
        tile: click.tile as i32,
        cell: Some(cell(shape, click.cell)),
        count: click.count as i32,
        tile_direction: proto::Direction::from(click.blank_direction.opposite()).into(),
    }
}

pub fn text(notation: Notation, start: &Board, moves: &Moves) -> Result<String, Fault> {
    notation::write(notation, start, moves, MAX_TEXT_BYTES).map_err(|_| {
        let cause = "the solution's text would pass the 4 MiB limit of a reply; \
                     use NOTATION_NONE and take the moves from Solve's stream";
        Fault::invalid("notation", cause)
    })
}

/// The length and the text of a running search's best solution, if that is short enough to send on the way.
pub fn best_moves(handle: &Handle, problem: &Problem, notation: Notation) -> Option<(u32, String)> {
    let best = handle.best(problem, MAX_BEST_BYTES)?;
    Some((best.length(), brief_text(notation, &problem.board, best.moves())?))
}

/// The text of a solution that is not the answer, if it has one that is short enough to send.
pub fn brief_text(notation: Notation, start: &Board, moves: &Moves) -> Option<String> {
    let text = (moves.len() <= MAX_BEST_BYTES).then(|| notation::write(notation, start, moves, MAX_BEST_BYTES).ok());
    text.flatten().filter(|text| !text.is_empty())
}

/// The summary of an answer, which is handed back since it may hold a permit.
pub async fn summary(
    engine: &Engine,
    problem: Arc<Problem>,
    answer: Answer,
    notation: Notation,
    limit: Limit,
) -> Result<(proto::Summary, Answer), Fault> {
    let writing = cost(if notation == Notation::None { 0 } else { answer.solution.moves().len() }, WRITE_PER_MOVE);
    let write = move || {
        let Answer { solution, nodes, cached, .. } = &answer;
        let summary = proto::Summary {
            length: Some(solution.length() as i32),
            lower_bound: Some(solution.lower_bound() as i32),
            optimal: Some(solution.is_optimal()),
            moves: text(notation, &problem.board, solution.moves())?,
            notation: proto::Notation::from(notation).into(),
            metric: proto::Metric::from(problem.metric).into(),
            nodes: *nodes as i64,
            elapsed: Some(limit.elapsed()),
            cached: Some(*cached),
        };
        Ok((summary, answer))
    };
    engine.offload().run(Work::Admitted, writing, write).await?
}
