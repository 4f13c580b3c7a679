//! The flags that say where boards come from: arguments, a file or standard input.

use std::path::{Path, PathBuf};

use anyhow::anyhow;
use clap::Args;
use encoding_rs::Encoding;
use same_file::Handle;

use super::{Failure, flags::Notation, goal::GoalFlags, rows::Boards, source};
use crate::{
    input::{self, Input, Options},
    puzzle::{Metric, Shape},
};

const FILES: &str = "How a file is read";

#[derive(Args)]
pub struct InputFlags {
    /// The board, such as '1 2 3/4 0 6/7 5 8'. With none, boards are read from --file or standard input
    #[arg(conflicts_with = "file")]
    board: Vec<String>,
    /// Read one board or many from a file: text, CSV or JSON
    #[arg(long, short, value_name = "PATH")]
    file: Option<PathBuf>,
    /// Give the board as the moves that make it from the goal, such as 'R2 D L'. It needs --size, or a goal that is a board
    #[arg(long, value_name = "MOVES", conflicts_with_all = ["board", "file"])]
    scramble: Option<String>,
    /// The width and height, where the text does not show them
    #[arg(long, value_name = "WxH")]
    size: Option<Shape>,
    /// The first row names the columns, though it may look like a board
    #[arg(long, help_heading = FILES, conflicts_with = "no_header")]
    header: bool,
    /// The first row is like any other
    #[arg(long, help_heading = FILES)]
    no_header: bool,
    /// The columns or keys that hold the board: names, numbers from 1 or ranges, such as state or t0:t15
    #[arg(long, help_heading = FILES, value_name = "NAMES")]
    board_columns: Option<String>,
    /// The column or key that holds each board's goal, or a range of columns
    #[arg(long, help_heading = FILES, value_name = "NAME", conflicts_with_all = ["goal", "goal_file"])]
    goal_column: Option<String>,
    /// The column or key that holds the moves which make each board from its goal. It needs --size, or a goal that is a board
    #[arg(long, help_heading = FILES, value_name = "NAME", conflicts_with = "board_columns")]
    scramble_column: Option<String>,
    /// The boards come in twos: a start, and then its goal
    #[arg(long, help_heading = FILES, conflicts_with_all = ["goal", "goal_file", "goal_column", "scramble"])]
    pairs: bool,
    /// The encoding of a file that has no byte-order mark, such as windows-1252 or utf-16le [default: utf-8]
    #[arg(long, help_heading = FILES, value_name = "LABEL", value_parser = source::encoding)]
    encoding: Option<&'static Encoding>,
}

impl InputFlags {
    /// The notation is that of scrambles. A metric overrules any that the input gives.
    pub fn open(&self, goal: &GoalFlags, notation: Notation, metric: Option<Metric>) -> Result<Boards, Failure> {
        let options = Options {
            size: self.size,
            header: (self.header || self.no_header).then_some(self.header),
            board_columns: self.board_columns.clone(),
            goal_column: self.goal_column.clone(),
            scramble_column: self.scramble_column.clone(),
            notation: notation.into(),
            pairs: self.pairs,
            metric,
            ..goal.options()
        };
        match (&self.board[..], &self.file, &self.scramble) {
            (_, _, Some(moves)) => {
                let refused = |error| Failure::bad_input(anyhow!("--scramble: {error}"));
                let goal = options.goal.clone().unwrap_or_default();
                let board = input::scrambled(&goal, options.size, options.notation, moves).map_err(refused)?;
                of_text(&board.to_string(), options)
            }
            (_, Some(path), _) => self.of_file(path, options),
            (words, ..) if words.is_empty() || words == ["-"] => self.of_file(Path::new("-"), options),
            (words, ..) => of_words(words, options),
        }
    }

    fn of_file(&self, path: &Path, options: Options) -> Result<Boards, Failure> {
        let source = source::open(path, self.encoding).map_err(Failure::BadInput)?;
        let file = if path == "-" {
            Handle::stdin().ok()
        } else {
            path.is_file().then(|| Handle::from_path(path).ok()).flatten()
        };
        Ok(Boards { input: Input::open(source, options)?, file })
    }
}

fn of_text(text: &str, options: Options) -> Result<Boards, Failure> {
    Ok(Boards { input: Input::open(text.into(), options)?, file: None })
}

/// A shell may have split one board into words, or each may be a board.
fn of_words(words: &[String], options: Options) -> Result<Boards, Failure> {
    let is_good = |boards: &Result<Boards, Failure>| boards.as_ref().is_ok_and(|boards| boards.input.check().is_ok());
    let one = of_text(&words.join(" "), options.clone());
    if is_good(&one) {
        return one;
    } else if let [word] = words
        && Path::new(word).is_file()
    {
        return Err(Failure::bad_input(anyhow!("{word} is a file and not a board; give it with --file")));
    }
    let each = of_text(&words.join("\n"), Options { header: Some(false), ..options });
    if words.len() > 1 && is_good(&each) { each } else { one }
}
