//! Why a file, or one of its rows, was refused. Each message names the cause, and the flag that settles it.

use std::{fmt, io, path::PathBuf};

use crate::puzzle::{
    Shape,
    notation::NotationError,
    text::{self, GroupsError, TextError},
};

/// One short line that is safe to log or print.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{cause}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct Error {
    pub(super) line: Option<usize>,
    pub(super) cause: Cause,
}

impl Error {
    /// A refusal of what a line holds, for a cause that the reader does not know of.
    #[cfg(any(test, feature = "cli"))]
    pub fn other(line: usize, cause: impl fmt::Display) -> Self {
        Cause::Other(cause.to_string()).at(line)
    }

    /// The same where the cause is a wrong encoding.
    #[cfg(any(test, feature = "cli"))]
    pub fn garbled(line: usize, cause: &'static str) -> Self {
        Cause::Garbled(cause).at(line)
    }

    /// Whether there was nothing that could be a board, but at most a title or a comment.
    pub(super) fn is_no_board(&self) -> bool {
        self.cause == Cause::NO_BOARD || self.cause == Cause::Comment
    }
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self { line: None, cause }
    }
}

impl From<TextError> for Error {
    fn from(TextError { line, cause }: TextError) -> Self {
        Self { line, cause: cause.into() }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Cause::Io { code: error.raw_os_error(), message: error.to_string() }.into()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Cause {
    #[error(transparent)]
    Text(#[from] text::Cause),
    #[error("{0}")]
    Other(String),
    #[error("{message}")]
    Io { code: Option<i32>, message: String },
    #[error("{0}")]
    #[cfg(any(test, feature = "cli"))]
    Garbled(&'static str),
    #[error("this is {kind}, and not text; {advice}")]
    NotText { kind: &'static str, advice: &'static str },
    #[error("a line, row or object is longer than {} MiB", super::MAX_RECORD_BYTES >> 20)]
    TooLong,

    #[error("several boards stand side by side; put one under another, and the label \"Goal:\" above a goal")]
    SideBySide,
    #[error("this board has only {found} of the {height} rows that those before it have")]
    Truncated { found: usize, height: usize },
    #[error("{stated} is neither the side of the first board nor the number of boards, which is {found}")]
    Count { stated: usize, found: usize },
    #[error("{stated} is half of the number of boards; if each start is followed by its goal, give --pairs")]
    CountOfPairs { stated: usize },
    #[error("this title may hold a board; write the board on a line of its own, or make the title a # comment")]
    BoardInTitle,
    #[error("# may number this board or make it a comment; remove it, or put a space after it")]
    NumberOrComment,
    #[error(
        "a short line may be a size, a count or a row of a board; write each board on one line, with / between rows"
    )]
    WhichHeading,
    #[error(
        "a line's first number may be its name, or its last a figure; name the tiles' columns with --board-columns"
    )]
    WhichFigure,

    #[error("it is not clear which boards have which goal; put each goal before its boards, or use --goal-file")]
    WhichGoal,
    #[error(
        "{0} may or may not mark a goal; label a goal \"Goal:\", give --pairs if each start is followed by its goal, \
         or give --goal"
    )]
    DoubtfulGoal(String),
    #[error("{what} is given here, where it is not read; give it with {flag}")]
    Unread { what: &'static str, flag: &'static str },
    #[error("with --pairs each start is followed by its goal, and this {0}")]
    Unpaired(&'static str),

    #[error(
        "a quote is opened here and is not closed where its cell ends, so it would swallow rows; double it or remove it"
    )]
    StrayQuote,
    #[error("the row begins as a comment does; with --header it is read as any other")]
    Comment,
    #[error("this row has {}, but the others have {width}", text::cells(*found))]
    Cells { found: usize, width: usize },
    #[error("a tile's cell is empty, and the board has a blank already")]
    EmptyTile,
    #[error("this line counts up, so it may be a board or the numbers of the columns; give --header or --no-header")]
    WhichHeader,
    #[error("the board may be in column {0} or {1}; name it with --board-columns, and a goal with --goal-column")]
    WhichColumn(String, String),
    #[error(
        "{0} also holds a board or a goal; if that is the goal give --goal-column, and otherwise --goal, such as --goal blank-last"
    )]
    OtherBoard(String),
    #[error("this row is called a goal; if it is that of the others give it with --goal, or give --pairs")]
    GoalRow,
    #[error("there is no column {name}; the first is {first}, and there are {count}")]
    NoColumn { name: String, first: String, count: usize },
    #[error("{place}: {cause}")]
    Within { place: &'static str, cause: Box<Cause> },
    #[error(
        "no column holds boards; name them with --board-columns, and give --size unless they are square, \
         or name a column of moves with --scramble-column"
    )]
    NoBoardColumn,
    #[error("--goal-column: there is no goal under {0} in any object")]
    NoGoalKey(String),
    #[error("an object was expected here, starting with {{")]
    NoObject,
    #[error("an object needs \"tiles\", \"text\", \"board\" or \"start\"; name another key with --board-columns")]
    NoBoardKey,
    #[error("this object has settings and no board; put them in the first object, or into each that they are for")]
    LateSettings,

    #[error("it is neither a board nor one of {0}")]
    UnknownGoal(String),
    #[error("it has groups, but is not a Goal message: {0}")]
    GoalMessage(String),
    #[error("its groups are given in two ways")]
    GroupsTwice,
    #[error(transparent)]
    Groups(#[from] GroupsError),
    #[error("--groups is {drawn}, and the board is {shape}")]
    DrawnGroups { drawn: Shape, shape: Shape },
    #[error(
        "{0} may be a name or a letter for each cell's group; put / between the rows of groups, or give --grouping none"
    )]
    WordOrGroups(String),
    #[error("{value} is not {what}, though other rows have one there; mend it, or give {flag}")]
    MixedSetting { value: String, what: &'static str, flag: &'static str },
    #[error("the goal of the board at line {line}: {cause}")]
    Goal { line: usize, cause: Box<Cause> },

    #[error(
        "these are moves, and not a board; give --size, with --scramble-column 1 if each line is a scramble, \
         or with --scramble before the moves of one"
    )]
    Moves,
    #[error(
        "{0:?} may separate the moves of a scramble, or columns; write a header above the rows, \
         and give its name to --scramble-column"
    )]
    MovesOrColumns(char),
    #[error("it needs --size, such as --size 4x4")]
    ScrambleNeedsSize,
    #[error(transparent)]
    Scramble(#[from] NotationError),
}

impl Cause {
    pub const NO_BOARD: Self = Self::Text(text::Cause::Empty);

    pub const UNREAD_GOAL: Self = Self::Unread { what: "a goal", flag: "--goal" };

    pub fn at(self, line: usize) -> Error {
        Error { line: Some(line), cause: self }
    }

    pub fn within(self, place: &'static str) -> Self {
        Self::Within { place, cause: self.into() }
    }
}

/// The same with the file's name, and with advice if its encoding may be the cause.
#[derive(Clone, Debug, thiserror::Error)]
pub struct FileError {
    pub(super) path: Option<PathBuf>,
    pub(super) error: Box<Error>,
    pub(super) advice: Option<String>,
}

impl FileError {
    /// The system's error, if the file could not be read.
    #[cfg(any(test, feature = "cli"))]
    pub fn os_error(&self) -> Option<io::Error> {
        let Cause::Io { code, .. } = self.error.cause else { return None };
        code.map(io::Error::from_raw_os_error)
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(f, "{}: ", path.display())?;
        }
        self.error.fmt(f)?;
        self.advice.as_ref().map_or(Ok(()), |advice| write!(f, ". {advice}"))
    }
}
