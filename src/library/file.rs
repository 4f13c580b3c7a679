//! Files of boards.

use std::path::Path;

use encoding_rs::Encoding;
use itertools::Itertools;

use super::{Board, Error, Metric, Puzzle, board};
use crate::input::{Input, Options, Row, Source};

/// How a file is read. Each field is the command's flag of that name, and refusals call it by the flag.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileOptions {
    /// The width and the height, where the text does not show them.
    pub size: Option<(usize, usize)>,
    /// Whether a table's first row names its columns, where that is not plain.
    pub header: Option<bool>,
    /// The columns or keys that hold the board: names, numbers from 1 or ranges, such as `state` or `t0:t15`.
    pub board_columns: Option<String>,
    /// The column or key that holds each board's goal.
    pub goal_column: Option<String>,
    /// The column or key that holds the tile directions which make each board from its goal.
    pub scramble_column: Option<String>,
    /// Whether the boards come in twos: a start, and then its goal.
    pub pairs: bool,
    /// The goal of every board, as a layout's name or a board. It overrules the file's.
    pub goal: Option<String>,
    /// The same for groups, as a grouping's name, `none`, or a number or a letter for each cell.
    pub grouping: Option<String>,
    /// The same for the metric.
    pub metric: Option<Metric>,
    /// The encoding of a file that has no byte-order mark, such as `windows-1252`. The default is UTF-8.
    pub encoding: Option<String>,
}

impl FileOptions {
    fn for_input(&self) -> Result<Options, Error> {
        let goal = self.goal.as_deref().map(str::parse).transpose();
        Ok(Options {
            size: self.size.map(|(width, height)| board::shape(width, height)).transpose()?,
            header: self.header,
            board_columns: self.board_columns.clone(),
            goal_column: self.goal_column.clone(),
            scramble_column: self.scramble_column.clone(),
            pairs: self.pairs,
            goal: goal.map_err(|error| Error::invalid(format_args!("goal: {error}")))?,
            groups: self.grouping.as_deref().map(str::parse).transpose().map_err(Error::invalid)?,
            metric: self.metric.map(Metric::inner),
            ..Options::default()
        })
    }
}

/// A file of boards as text, a table or JSON, read as the command reads it. It is never held in memory.
///
/// ```
/// # use std::time::Duration;
/// use slided::{BoardFile, FileOptions, Quality, Solver};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("boards.csv");
/// std::fs::write(&path, "id,board,goal\na,1 2 3/4 5 6/0 7 8,\nb,1 0 2/3 4 5/6 7 8,blank-first\n")?;
/// let solver = Solver::new()?;
/// let mut lengths = Vec::new();
/// for row in BoardFile::open(&path, &FileOptions::default())?.rows()? {
///     let row = row?;
///     let solution = solver.start(&row.puzzle, &row.board, Quality::Optimal, Duration::from_secs(60)).wait()?;
///     lengths.push(format!("{}: {}", row.field("id")?, solution.length));
/// }
/// assert_eq!(lengths, ["a: 2", "b: 1"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct BoardFile {
    input: Input,
    notes: Vec<String>,
}

impl BoardFile {
    /// Reads a file through once. It fails if the file could mean two things, or if any of its boards or goals is bad.
    pub fn open(path: impl AsRef<Path>, options: &FileOptions) -> Result<Self, Error> {
        let path = path.as_ref();
        let encoding = |label: &String| {
            Encoding::for_label_no_replacement(label.as_bytes())
                .ok_or_else(|| Error::invalid(format_args!("{label:?} is not an encoding")))
        };
        let source = Source::open(path, options.encoding.as_ref().map(encoding).transpose()?);
        let source = source.map_err(|error| Error::invalid(format_args!("cannot read {}: {error}", path.display())))?;
        let input = Input::open(source, options.for_input()?).map_err(Error::invalid)?;
        let notes = input.check().map_err(Error::invalid)?.notes().collect();
        Ok(Self { input, notes })
    }

    /// What the command says of how it read the file, a sentence each.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The boards, in their order.
    pub fn rows(&self) -> Result<impl Iterator<Item = Result<FileRow, Error>> + Send + use<>, Error> {
        let rows = self.input.rows().map_err(Error::invalid)?.filter_ok(|row| !row.has_no_board());
        Ok(rows.map(|row| FileRow::of(row.map_err(Error::invalid)?)))
    }
}

/// A board of a file.
pub struct FileRow {
    /// The board.
    pub board: Board,
    /// Its goal and its metric.
    pub puzzle: Puzzle,
    row: Row,
}

impl FileRow {
    fn of(row: Row) -> Result<Self, Error> {
        let refuse =
            |cause: &dyn std::fmt::Display| Error::invalid(format_args!("line {}: the goal: {cause}", row.record.line));
        let (board, goal) = row.puzzle().map_err(Error::invalid)?;
        let goal = goal.resolve(Some(board.shape())).map_err(|error| refuse(&error))?;
        if board.labels() != goal.board().labels() {
            return Err(refuse(&"it must have the same tiles as the board"));
        }
        Ok(Self { board: Board(board.clone()), puzzle: Puzzle::of_parts(goal, row.metric), row })
    }

    /// The line on which it begins, counted from 1.
    pub fn line(&self) -> usize {
        self.row.record.line
    }

    /// The text in another of its columns, or under another of its keys.
    pub fn field(&self, name: &str) -> Result<String, Error> {
        self.row.record.field(name).map_err(Error::invalid)
    }
}
