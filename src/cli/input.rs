//! The flags that say where boards come from: arguments, a file or standard input.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use clap::Args;
use encoding_rs::Encoding;

use super::{Failure, flags::Notation, goal::GoalFlags, rows::Boards, source::Source};
use crate::{
    puzzle::{
        Board, Layout, Metric, Shape,
        notation::{self, Played},
        text,
    },
    rpc::{self, Fault},
};

const FILES: &str = "How a file is read";

#[derive(Args)]
pub struct Input {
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
    /// The encoding of a file that has no byte-order mark, such as windows-1252 or utf-16le [default: utf-8]
    #[arg(long, help_heading = FILES, value_name = "LABEL", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or("it is no label of the WHATWG Encoding Standard")
}

impl Input {
    /// The notation is that of a scramble.
    pub fn open(&self, goal: &GoalFlags, notation: Notation) -> Result<Boards, Failure> {
        let options = text::Options {
            size: self.size,
            repeats: false,
            header: (self.header || self.no_header).then_some(self.header),
            board_columns: self.board_columns.clone(),
            goal_column: self.goal_column.clone(),
        };
        let boards = |source| Boards::new(source, options.clone(), goal.clone());
        let file = |path| {
            let boards = Source::open(path, self.encoding).map(boards).map_err(Failure::BadInput)?;
            if let Some(name) = &self.goal_column {
                boards.require_column("--goal-column", name, |record| record.goal.is_some())?;
            }
            Ok(boards)
        };
        match (&self.board[..], &self.file, &self.scramble) {
            (_, _, Some(moves)) => Ok(boards(self.scrambled(goal, notation, moves)?.to_string().into())),
            (_, Some(path), _) => file(path),
            (words, ..) if words.is_empty() || words == ["-"] => file(Path::new("-")),
            (words, ..) => {
                // A shell may have split one board into words, or each may be a board.
                let [one, each] = [" ", "\n"].map(|between| boards(words.join(between).into()));
                match (one.count(|_| ()), words) {
                    (Err(_), [word]) if Path::new(word).is_file() => {
                        Err(Failure::bad_input(anyhow!("{word} is a file and not a board; give it with --file")))
                    }
                    (Err(_), _) if each.count(|_| ()).is_ok() => Ok(each),
                    _ => Ok(one),
                }
            }
        }
    }

    fn scrambled(&self, goal: &GoalFlags, notation: Notation, text: &str) -> Result<Board, Failure> {
        if self.size.is_none() && Layout::named(goal.text()).is_some() {
            return Err(Failure::bad_input(anyhow!("--scramble needs --size, such as --size 4x4")));
        }
        let refused = |fault: Fault| Failure::Call(fault.into());
        let (goal, notation) =
            (rpc::goal(&goal.message(), self.size).map_err(refused)?, rpc::notation(notation as i32).map_err(refused)?);
        let read = |notation| notation::read(notation, Metric::MultiTile, goal.board(), text);
        // Scrambles are given in letters even to those who want their solutions as tiles.
        let played = read(notation).or_else(|error| match error.is_direction_among_tiles() {
            true => read(notation::Notation::TileDirection),
            false => Err(error),
        });
        let Played { moves, illegal } = played.context("--scramble").map_err(Failure::BadInput)?;
        let board = goal.board().after(moves.iter()).filter(|_| !illegal);
        board.ok_or_else(|| Failure::bad_input(anyhow!("--scramble: move {} cannot be made", moves.len() + 1)))
    }
}
