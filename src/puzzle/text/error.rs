//! Why a text was refused.

use itertools::Itertools;

use crate::puzzle::{BoardError, Shape};

/// A refusal. Its message is one short line that is safe to log or print.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{cause}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct TextError {
    pub(super) line: Option<usize>,
    pub(super) cause: Cause,
}

impl TextError {
    pub fn no_board() -> Self {
        Cause::Empty.into()
    }

    /// Whether there was nothing that could be a board, but at most a title or a comment.
    pub fn is_no_board(&self) -> bool {
        matches!(self.cause, Cause::Empty | Cause::Comment)
    }
}

impl From<Cause> for TextError {
    fn from(cause: Cause) -> Self {
        Self { line: None, cause }
    }
}

impl From<std::io::Error> for TextError {
    fn from(error: std::io::Error) -> Self {
        Cause::Io(error.to_string()).into()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Cause {
    #[error("{0}")]
    Io(String),
    #[error("the text is longer than {max_bytes} bytes")]
    TooLong { max_bytes: usize },
    #[error("the text holds more than one board can, whose sides are at most {}", Shape::MAX_SIDE)]
    TooMuch,
    #[error("there is no board in the text; one is written like 1 2 3/4 5 6/7 8 0")]
    Empty,
    #[error("more than {0} lines are titles or comments, with no board among them")]
    Prose(usize),
    #[error("the row begins as a comment does; with --header it is read as any other")]
    Comment,
    #[error("the text holds more than one board")]
    Several,
    #[error("this text may hold only a board; give its goal separately")]
    HasGoal,
    #[error("it is not clear which boards have which goal; put each goal before its boards, or use --goal-file")]
    WhichGoal,
    #[error("{0} is neither a tile nor a mark for the blank")]
    Word(String),
    #[error("{0} alone is not a board")]
    Lone(String),
    #[error("a {0} is opened here and never closed")]
    Unclosed(&'static str),
    #[error("row {row} has {}, but the other rows have {width}", cells(*found))]
    Ragged { row: usize, found: usize, width: usize },
    #[error("row {row} has {}, but the other rows have {width}; if the blank is left out, write it as 0", cells(width - 1))]
    Short { row: usize, width: usize },
    #[error("this row has {}, but the others have {width}", cells(*found))]
    Cells { found: usize, width: usize },
    #[error("a tile's cell is empty, and the board has a blank already")]
    EmptyTile,
    #[error("some rows end at line breaks and others within a line")]
    MixedRows,
    #[error("this board has only {found} of the {height} rows that those before it have")]
    Truncated { found: usize, height: usize },
    #[error("there is more than one blank")]
    Blanks,
    #[error("{0} boards stand side by side; put one under another, and the label \"Goal:\" above a goal")]
    SideBySide(usize),
    #[error("the size is given as {stated}, but the board is {found} (width x height)")]
    Disagrees { stated: Shape, found: Shape },
    #[error("{stated} is neither the side of the first board nor the number of boards, which is {found}")]
    Count { stated: usize, found: usize },
    #[error(
        "{cells} cells do not make a square, so give the size or put / between rows: it could be {} (width x height)",
        shapes.iter().format(", ")
    )]
    NeedsSize { cells: usize, shapes: Vec<Shape> },
    #[error("the board could be {0} or {1} (width x height), so give the size or put / between rows")]
    WhichShape(Shape, Shape),
    #[error("# may be the blank or begin a comment; write the blank as 0, and comments with //")]
    WhichHash,
    #[error("the board may be in column {0} or {1}; name it with --board-columns, and a goal with --goal-column")]
    WhichColumn(String, String),
    #[error("there is no column {0}; the first is {1}, and there are {2}")]
    NoColumn(String, String, usize),
    #[error("no column holds boards; name them with --board-columns, and give --size unless they are square")]
    NoBoardColumn,
    #[error("the JSON is malformed: {0}")]
    Json(String),
    #[error("a message {0}")]
    Message(&'static str),
    #[error(transparent)]
    Board(#[from] BoardError),
}

impl Cause {
    pub fn at(self, line: usize) -> TextError {
        TextError { line: Some(line), cause: self }
    }
}

fn cells(count: usize) -> String {
    format!("{count} cell{}", if count == 1 { "" } else { "s" })
}

/// A client's word with its control characters escaped, and cut short to keep a message under 400 bytes.
pub(super) fn quote(word: &str) -> String {
    let end = word.char_indices().nth(24).map_or(word.len(), |(end, _)| end);
    format!("{:?}", word[..end].to_owned() + if end < word.len() { "..." } else { "" })
}
