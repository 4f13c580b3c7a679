//! Why a text was refused.

use itertools::Itertools;

use crate::puzzle::{BoardError, Shape};

/// The most characters of a user's text that a message quotes.
pub const MAX_QUOTED: usize = 24;

/// A refusal. Its message is one short line that is safe to log or print.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{cause}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct TextError {
    pub line: Option<usize>,
    pub cause: Cause,
}

impl From<Cause> for TextError {
    fn from(cause: Cause) -> Self {
        Self { line: None, cause }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("the text is longer than {max_bytes} bytes")]
    TooLong { max_bytes: usize },
    #[error("the text holds more than one board can, whose sides are at most {}", Shape::MAX_SIDE)]
    TooMuch,
    #[error("there is no board in the text; one is written like 1 2 3/4 5 6/7 8 0")]
    Empty,
    #[error("more than {0} lines are titles or comments, with no board among them")]
    Prose(usize),
    #[error("the text holds more than one board; if one is the goal, give the goal separately")]
    Several,
    #[error("this text may hold only a board; give its goal separately")]
    HasGoal,
    #[error("{0} is neither a tile nor a mark for the blank")]
    Word(String),
    #[error("{0} alone is not a board")]
    Lone(String),
    #[error("a bracket is opened here and never closed")]
    Unclosed,
    #[error("row {row} has {}, but the other rows have {width}", cells(*found))]
    Ragged { row: usize, found: usize, width: usize },
    #[error("row {row} has {}, but the other rows have {width}; if the blank is left out, write it as 0", cells(width - 1))]
    Short { row: usize, width: usize },
    #[error("some rows end at line breaks and others within a line")]
    MixedRows,
    #[error("there is more than one blank")]
    Blanks,
    #[error("the size is given as {stated}, but the board is {found} (width x height)")]
    Disagrees { stated: Shape, found: Shape },
    #[error(
        "{cells} cells do not make a square, so give the size or put / between rows: it could be {} (width x height)",
        shapes.iter().format(", ")
    )]
    NeedsSize { cells: usize, shapes: Vec<Shape> },
    #[error("the board could be {0} or {1} (width x height), so give the size or put / between rows")]
    WhichShape(Shape, Shape),
    #[error("# may be the blank or begin a comment; write the blank as 0, and comments with //")]
    WhichHash,
    #[error("the JSON is malformed: {0}")]
    Json(String),
    #[error("{0}")]
    Fields(&'static str),
    #[error(transparent)]
    Board(#[from] BoardError),
}

impl Cause {
    pub fn at(self, line: usize) -> TextError {
        TextError { line: Some(line), cause: self }
    }
}

/// `1 cell`, `2 cells`.
pub fn cells(count: usize) -> String {
    format!("{count} cell{}", if count == 1 { "" } else { "s" })
}

/// A user's word with its control characters escaped, and cut short to keep a message under 400 bytes.
pub fn quote(word: &str) -> String {
    let escaped = word.chars().map(|c| if c == '\'' { c.to_string() } else { c.escape_debug().to_string() });
    let mut width = 0;
    let shown = escaped.take_while(|text| {
        width += text.chars().count();
        width <= MAX_QUOTED
    });
    let shown: String = shown.collect();
    format!("\"{shown}{}\"", if width > MAX_QUOTED { "..." } else { "" })
}
