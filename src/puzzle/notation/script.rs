//! Moves as they were written, and how they play on a board.

use std::iter;

use itertools::Itertools;

use super::{
    MAX_MOVES, NotationError,
    error::{Cause, Illegality, Misreading},
};
use crate::puzzle::{Board, Direction, Metric, Moves};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Instruction {
    /// Counts are spelled out only as far as they can be played, so the work is in proportion to the text.
    Run {
        blank_direction: Direction,
        count: u32,
    },
    Tile {
        tile: u32,
        blank_direction: Option<Direction>,
    },
}

/// Where a tile that is named may be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    Beside,
    /// Of two with one number, that beside the blank is meant before any that would push others.
    BesideOrLine,
    Line,
}

/// A well-formed text of moves, which may or may not be legal.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Script {
    pub(super) steps: Vec<Instruction>,
    /// Where each step begins in the text.
    pub(super) offsets: Vec<usize>,
    /// Whether some number has no word before it, as `tile` or `move`, to say that it is a tile.
    pub(super) has_bare_numbers: bool,
    /// Whether each tile is the farthest of its run, whatever the metric.
    pub(super) has_clicks: bool,
}

/// How far a text could be played.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Played {
    /// The moves before the first illegal one.
    pub moves: Moves,
    /// Whether the text goes on with a move off the board, or with a tile that cannot move as it says.
    pub illegal: bool,
}

impl Script {
    /// The number of steps, each of which is a tile or a direction with any count.
    pub fn len(&self) -> usize {
        self.steps.len()
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Plays for as long as the moves are legal. In the multi-tile metric a tile may be anywhere in line with
    /// the blank, and pushes those between.
    pub fn play(&self, start: &Board, metric: Metric) -> Result<Played, NotationError> {
        self.play_to_refusal(start, metric).map(|(moves, refusal)| Played { moves, illegal: refusal.is_some() })
    }

    /// The same, with the place and the cause of the first illegal move.
    pub(super) fn play_to_refusal(
        &self,
        start: &Board,
        metric: Metric,
    ) -> Result<(Moves, Option<Misreading>), NotationError> {
        let reach = match metric {
            _ if self.has_clicks => Reach::Line,
            Metric::SingleTile => Reach::Beside,
            Metric::MultiTile => Reach::BesideOrLine,
        };
        let (moves, stop) = play(start, reach, self.steps.iter().copied())?;
        match self.steps.first() {
            _ if moves.len() > MAX_MOVES => Err(Cause::TooMany.into()),
            // The numbers of `2R 3U` or `1 up, 2 left` were most likely never meant as tiles.
            Some(&Instruction::Tile { tile, blank_direction: Some(_) })
                if self.has_bare_numbers && moves.is_empty() =>
            {
                Err(Cause::FirstTileMisfits(tile).into())
            }
            _ => {
                let number = moves.len() + 1;
                let cause = |step: usize| Cause::Illegal { number, reason: illegality(start, self.steps[step], reach) };
                Ok((moves, stop.map(|step| (self.offsets[step], cause(step)))))
            }
        }
    }

    /// The moves, if they can have ended at `end` with each tile that they name moving alone. How many
    /// others a tile has pushed cannot be seen afterwards.
    #[cfg(any(test, feature = "service"))]
    pub fn leading_to(&self, end: &Board) -> Option<Moves> {
        // Moving a tile again takes its move back.
        let undo = |&step| match step {
            Instruction::Run { blank_direction, count } => {
                Instruction::Run { blank_direction: blank_direction.opposite(), count }
            }
            Instruction::Tile { tile, blank_direction } => {
                Instruction::Tile { tile, blank_direction: blank_direction.map(Direction::opposite) }
            }
        };
        let (back, stop) = play(end, Reach::Beside, self.steps.iter().rev().map(undo)).ok()?;
        stop.is_none().then(|| back.undoing().collect())
    }

    /// The boards from which a few clicks can have led to `end`, since any may have pushed any number of others.
    #[cfg(feature = "service")]
    pub fn boards_before_clicks(&self, end: &Board) -> Vec<Board> {
        /// They bound the work on a client's text. A player asks again after a click or two.
        const MAX_CLICKS: usize = 8;
        const MAX_BOARDS: usize = 128;
        let before = |boards: Vec<Board>, step: &Instruction| {
            let &Instruction::Tile { tile, .. } = step else { return Vec::new() };
            let undo = |board| {
                let board: &Board = board;
                let ways = board.legal_moves().filter(move |made| made.tile == tile);
                ways.flat_map(|made| board.clicks(made.blank_direction)).filter_map(|click| board.after(click.moves()))
            };
            boards.iter().flat_map(undo).take(MAX_BOARDS).collect()
        };
        if self.steps.len() > MAX_CLICKS { Vec::new() } else { self.steps.iter().rev().fold(vec![end.clone()], before) }
    }

    /// The moves, if they can be told with no board.
    #[cfg(any(test, feature = "service"))]
    pub fn directions(&self) -> Option<Moves> {
        let mut moves = Moves::default();
        for &step in &self.steps {
            match step {
                Instruction::Run { blank_direction, count } => {
                    moves.extend(iter::repeat_n(blank_direction, count as usize))
                }
                Instruction::Tile { blank_direction, .. } => {
                    moves.push(blank_direction.filter(|_| !self.has_bare_numbers)?)
                }
            }
        }
        Some(moves)
    }
}

/// Follows steps up to the first illegal one, or until there are too many moves. Gives that step's index too.
fn play(
    start: &Board,
    reach: Reach,
    steps: impl Iterator<Item = Instruction>,
) -> Result<(Moves, Option<usize>), Cause> {
    let mut board = start.clone();
    let mut moves = Moves::default();
    for (index, step) in steps.enumerate() {
        let run = match step {
            Instruction::Run { blank_direction, count } => Some((blank_direction, count as usize)),
            Instruction::Tile { tile, blank_direction } => {
                let ambiguous = |_| Cause::AlikeTiles { tile, number: moves.len() + 1 };
                runs_to(&board, tile, blank_direction, reach).into_iter().at_most_one().map_err(ambiguous)?
            }
        };
        let slide = |direction| board.slide(direction).map(|_| moves.push(direction));
        let is_legal =
            run.is_some_and(|(direction, count)| iter::repeat_n(direction, count).try_for_each(slide).is_some());
        if !is_legal || moves.len() > MAX_MOVES {
            return Ok((moves, Some(index)));
        }
    }
    Ok((moves, None))
}

/// Why a step was illegal on a board that has the tiles of `start`.
fn illegality(start: &Board, step: Instruction, reach: Reach) -> Illegality {
    match step {
        Instruction::Run { blank_direction, .. } => Illegality::AtEdge(blank_direction),
        Instruction::Tile { tile, .. } if tile == 0 || !start.tiles().contains(&tile) => Illegality::NoSuchTile(tile),
        Instruction::Tile { tile, blank_direction: Some(direction) } => Illegality::WrongWay(tile, direction),
        Instruction::Tile { tile, .. } if reach == Reach::Beside => Illegality::NotBeside(tile),
        Instruction::Tile { tile, .. } => Illegality::NotInLine(tile),
    }
}

/// The direction and length of each run of the blank that ends by moving a tile of some label.
pub(super) fn runs_to(board: &Board, label: u32, named: Option<Direction>, reach: Reach) -> Vec<(Direction, usize)> {
    let within = |longest: usize| {
        let directions = Direction::ALL.into_iter().filter(|&way| named.is_none_or(|named| named == way));
        let clicks = directions.flat_map(|way| board.clicks(way).take(longest)).filter(|click| click.tile == label);
        clicks.map(|click| (click.blank_direction, click.count)).collect::<Vec<_>>()
    };
    let runs = within(if reach == Reach::Line { usize::MAX } else { 1 });
    if runs.is_empty() && reach == Reach::BesideOrLine { within(usize::MAX) } else { runs }
}
