//! The rules that boards are played by, and what follows from them with no search.

use super::{Board, Direction, Error, board};
use crate::puzzle::{self, Grouping, Groups, Layout, Moves, Position, Problem, Shape, scramble::Random};

/// What a board must become.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal {
    /// 1, 2, .. row by row, and then the blank.
    #[default]
    BlankLast,
    /// The blank, and then 1, 2, .. row by row.
    BlankFirst,
    /// Clockwise from the top left, with the blank last.
    Spiral,
    /// The top row rightwards, the next leftwards and so on, with the blank last.
    Snake,
    /// Any board of the puzzle's size.
    Board(Board),
}

/// How moves are counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Metric {
    /// Each tile moved counts as one.
    #[default]
    SingleTile,
    /// A run of moves in one direction counts as one.
    MultiTile,
}

impl Metric {
    pub(super) fn inner(self) -> puzzle::Metric {
        match self {
            Self::SingleTile => puzzle::Metric::SingleTile,
            Self::MultiTile => puzzle::Metric::MultiTile,
        }
    }
}

/// A size, a goal and a metric.
///
/// ```
/// use slided::{Direction::*, Goal, Puzzle};
///
/// let puzzle = Puzzle::new(3, 3)?.with_goal(Goal::Spiral)?;
/// let check = puzzle.check(&"2 1 3/8 0 4/7 6 5".parse()?)?;
/// assert_eq!((check.is_solvable, check.repair), (false, Some([1, 2])));
///
/// let played = puzzle.verify(&"1 2 3/8 4 5/7 6 0".parse()?, &[Down, Right])?;
/// assert!(played.is_solved);
/// # Ok::<(), slided::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Puzzle {
    pub(super) goal: puzzle::Goal,
    pub(super) metric: puzzle::Metric,
    /// What made the goal's groups, if they have a name. They then depend on where its blank is.
    grouping: Option<Grouping>,
}

/// Whether a board can be solved, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solvability {
    /// Whether any moves take the board to the goal.
    pub is_solvable: bool,
    /// The reason, in a sentence or two.
    pub explanation: String,
    /// For an unsolvable board, two tiles whose swap makes it solvable, if there are such.
    pub repair: Option<[u32; 2]>,
}

/// How a list of moves played out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verification {
    /// Whether all could be made, and they end at the goal.
    pub is_solved: bool,
    /// The index of the first that could not be made.
    pub illegal_move: Option<usize>,
    /// The board after those before it.
    pub board: Board,
    /// Their number, as the puzzle's metric counts them.
    pub length: usize,
}

impl Puzzle {
    /// The usual puzzle of a size: the blank last, and each tile moved counting as one.
    pub fn new(width: usize, height: usize) -> Result<Self, Error> {
        board::shape(width, height).map(Self::usual)
    }

    /// The usual puzzle of a board's size.
    pub fn of(board: &Board) -> Self {
        Self::usual(board.0.shape())
    }

    fn usual(shape: Shape) -> Self {
        Self::of_parts(puzzle::Goal::of(Layout::BlankLast, shape), puzzle::Metric::SingleTile)
    }

    pub(crate) fn of_parts(goal: puzzle::Goal, metric: puzzle::Metric) -> Self {
        Self { goal, metric, grouping: None }
    }

    /// The same with another goal. It fails for a board of another size.
    pub fn with_goal(self, goal: Goal) -> Result<Self, Error> {
        let of = |layout: Layout| layout.board(self.goal.shape());
        let board = match goal {
            Goal::BlankLast => of(Layout::BlankLast),
            Goal::BlankFirst => of(Layout::BlankFirst),
            Goal::Spiral => of(Layout::Spiral),
            Goal::Snake => of(Layout::Snake),
            Goal::Board(board) => self.fitting(&board)?.clone(),
        };
        let goal = match (self.grouping, self.goal.groups()) {
            (Some(grouping), _) => puzzle::Goal::with_grouping(board, grouping),
            (None, Some(groups)) => puzzle::Goal::grouped(board, groups.clone()),
            (None, None) => board.into(),
        };
        Ok(Self { goal, ..self })
    }

    /// The same, where a tile may end anywhere in its group. It replaces any earlier groups.
    pub fn with_grouping(self, grouping: Grouping) -> Self {
        Self {
            goal: puzzle::Goal::with_grouping(self.goal.board().clone(), grouping),
            grouping: Some(grouping),
            ..self
        }
    }

    /// The same for any groups, given as a number for each cell, row by row. The blank counts as a tile.
    ///
    /// ```
    /// use slided::{Direction::*, Puzzle};
    ///
    /// let first_row = Puzzle::new(3, 3)?.with_groups(&[1, 2, 3, 0, 0, 0, 0, 0, 0])?;
    /// assert!(first_row.verify(&"1 2 0/8 7 3/6 5 4".parse()?, &[Up])?.is_solved);
    /// # Ok::<(), slided::Error>(())
    /// ```
    pub fn with_groups(self, groups: &[u32]) -> Result<Self, Error> {
        let shape = self.goal.shape();
        if groups.len() != shape.cells() {
            return Err(Error::invalid(puzzle::BoardError::Count { shape, found: groups.len() }));
        }
        Ok(Self {
            goal: puzzle::Goal::grouped(self.goal.board().clone(), Groups::new(shape, groups)),
            grouping: None,
            ..self
        })
    }

    /// The same with another metric.
    pub fn with_metric(self, metric: Metric) -> Self {
        Self { metric: metric.inner(), ..self }
    }

    /// Says whether a board can be solved, and why.
    pub fn check(&self, board: &Board) -> Result<Solvability, Error> {
        let verdict = self.goal.solvability(self.fitting(board)?);
        Ok(Solvability {
            is_solvable: verdict.is_solvable(),
            explanation: verdict.explanation(),
            repair: verdict.repair,
        })
    }

    /// Plays moves on a board, as far as they can be made.
    pub fn verify(&self, board: &Board, moves: &[Direction]) -> Result<Verification, Error> {
        let mut board = self.fitting(board)?.clone();
        let made = moves.iter().map_while(|direction| board.slide(direction.of_blank()));
        let made: Moves = made.map(|made| made.blank_direction).collect();
        let illegal_move = (made.len() < moves.len()).then_some(made.len());
        let is_solved = illegal_move.is_none() && self.goal.is_met_by(&board);
        Ok(Verification { is_solved, illegal_move, board: Board(board), length: self.metric.length(&made) as usize })
    }

    /// A board chosen uniformly from the solvable ones: the first that `slided scramble` gives for the seed.
    pub fn shuffle(&self, seed: u64) -> Board {
        Board(Random::new(seed).uniform_for(&self.goal))
    }

    /// The same as [`Self::verify`], where a move that cannot be made is an error.
    pub(super) fn verify_legal(&self, board: &Board, moves: &[Direction]) -> Result<Verification, Error> {
        let played = self.verify(board, moves)?;
        match played.illegal_move {
            Some(index) => Err(Error::invalid(format_args!("move {} cannot be made", index + 1))),
            None => Ok(played),
        }
    }

    /// A board, if it has the puzzle's size.
    pub(super) fn fitting<'a>(&self, Board(board): &'a Board) -> Result<&'a puzzle::Board, Error> {
        let (found, wanted) = (board.shape(), self.goal.shape());
        let misfit = || Error::invalid(format_args!("the board is {found}, and the puzzle is {wanted}"));
        (found == wanted).then_some(board).ok_or_else(misfit)
    }

    pub(super) fn searchable(&self) -> Result<(), Error> {
        let shape = self.goal.shape();
        let too_large = || Error::invalid(format_args!("{shape} is too large: sides go up to {}", Position::MAX_SIDE));
        Position::fits(shape).then_some(()).ok_or_else(too_large)
    }

    pub(super) fn problem(&self, board: &Board) -> Result<Problem, Error> {
        self.searchable()?;
        Problem::new(self.fitting(board)?.clone(), self.goal.clone(), self.metric).map_err(Error::unsolvable)
    }
}
