//! Why a text was refused.
//!
//! Most readings fail, so failing is cheap: a [`Fault`] holds a byte offset, and only the one that is
//! reported has its line counted.

use std::fmt;

use itertools::Itertools;

use crate::puzzle::{BoardError, Shape};

/// A refusal. Its message is one short line that is safe to log or print.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{cause}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct TextError {
    line: Option<usize>,
    cause: Cause,
}

impl From<Cause> for TextError {
    fn from(cause: Cause) -> Self {
        Self { line: None, cause }
    }
}

/// A cause and its place in the normalised text.
#[derive(Debug)]
pub(super) struct Fault {
    pub at: usize,
    pub cause: Cause,
}

impl Fault {
    pub fn locate(self, text: &str) -> TextError {
        let line = 1 + text.bytes().take(self.at).filter(|&byte| byte == b'\n').count();
        TextError { line: Some(line), cause: self.cause }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Cause {
    #[error("this is not a text file")]
    NotText,
    #[error("the text is longer than {max_bytes} bytes")]
    TooLong { max_bytes: usize },
    #[error("the text holds more than one board can, whose sides are at most {}", Shape::MAX_SIDE)]
    TooMuch,
    #[error("there is no board in the text; one is written like 1 2 3/4 5 6/7 8 0")]
    Empty,
    #[error("the text holds more than one board")]
    Several,
    #[error("{0} is neither a tile nor a mark for the blank")]
    Word(Quote),
    #[error("{0} alone is not a board")]
    Lone(Quote),
    #[error("a bracket is opened here and never closed")]
    Unclosed,
    #[error("row {row} has {}, but the other rows have {width}", cells(*found))]
    Ragged { row: usize, found: usize, width: usize },
    #[error("row {row} has {}, but the other rows have {width}; if the blank is left out, write it as 0", cells(width - 1))]
    Short { row: usize, width: usize },
    #[error("some rows end at line breaks and others within a line")]
    MixedRows,
    #[error("this board has only {found} of the {height} rows that those before it have")]
    Truncated { found: usize, height: usize },
    #[error("there is more than one blank")]
    Blanks,
    #[error("the size is given as {stated}, but the board is {found} (width x height)")]
    Disagrees { stated: Shape, found: Shape },
    #[error("the number of boards is given as {stated}, but is {found}")]
    Count { stated: usize, found: usize },
    #[error(
        "{cells} cells do not make a square, so give the size or put / between rows: it could be {} (width x height)",
        shapes.iter().format(", ")
    )]
    NeedsSize { cells: usize, shapes: Vec<Shape> },
    #[error("the board could be {0} or {1} (width x height), so give the size or put / between rows")]
    WhichShape(Shape, Shape),
    #[error("the text can be read as {0} or as {1}; write one board a line, with / between rows and 0 for the blank")]
    WhichReading(Summary, Summary),
    #[error("the JSON is malformed: {0}")]
    Json(String),
    #[error("a message {0}")]
    Message(&'static str),
    #[error(transparent)]
    Board(#[from] BoardError),
}

impl Cause {
    pub fn at(self, at: usize) -> Fault {
        Fault { at, cause: self }
    }
}

fn cells(count: usize) -> String {
    format!("{count} cell{}", if count == 1 { "" } else { "s" })
}

/// The outcome of a valid reading, in brief.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Summary {
    pub boards: usize,
    /// The shape of the first board that the other reading does not have.
    pub shape: Shape,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.boards {
            1 => write!(f, "one {} board", self.shape),
            boards => write!(f, "{boards} boards that include a {}", self.shape),
        }
    }
}

/// A client's word, cut short and with its control characters escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Quote(String);

impl Quote {
    /// An escape takes up to ten bytes, so this keeps a message under 400.
    const MAX_CHARS: usize = 24;

    pub fn of(word: &str) -> Self {
        match word.char_indices().nth(Self::MAX_CHARS) {
            Some((end, _)) => Self(format!("{}...", &word[..end])),
            None => Self(word.to_owned()),
        }
    }
}

impl fmt::Display for Quote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.0)
    }
}
