//! Reads boards from the command line, a file or standard input.

use std::{
    fs::File,
    io::{self, IsTerminal, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;

use super::{
    Failure,
    flags::{Goal, Notation},
};
use crate::{
    puzzle::{
        Board, Layout, Metric, Shape,
        notation::{self, Played},
        text,
    },
    rpc::{self, Fault},
};

/// Room for a million 4x4 boards. Reading takes some twenty times the size of the file.
const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(Args)]
pub struct Input {
    /// Boards, such as '1 2 3/4 5 6/7 8 0', where 0 is the blank. With none, they are read from --file or standard input
    #[arg(allow_negative_numbers = true, conflicts_with = "file")]
    board: Vec<String>,
    /// Read one board or many from a file
    #[arg(long, short, value_name = "PATH")]
    file: Option<PathBuf>,
    /// Give the board as the moves that make it from the goal, such as 'R2 D L'. It needs --size, or a goal that is a board
    #[arg(long, value_name = "MOVES", conflicts_with_all = ["board", "file"])]
    scramble: Option<String>,
    /// The width and height, where the text does not show them
    #[arg(long, value_name = "WxH")]
    size: Option<Shape>,
}

impl Input {
    /// The goal and the notation are those of a scramble.
    pub fn boards(&self, goal: &Goal, notation: Notation) -> Result<Vec<Board>, Failure> {
        if let Some(moves) = &self.scramble {
            return Ok(vec![self.scrambled(goal, notation, moves)?]);
        }
        let repeats = text::read_goal(goal.text(), self.size).is_ok_and(|goal| goal.board().labels().is_some());
        let read_boards = if repeats { text::read_boards_with_repeats } else { text::read_boards };
        let boards = |text: &str| -> Result<_> { Ok(read_boards(text, self.size)?) };
        let read = match (&self.board[..], &self.file) {
            ([], Some(path)) => {
                read_text(path).and_then(|text| boards(&text).with_context(|| path.display().to_string()))
            }
            ([], None) => read_text(Path::new("-")).and_then(|text| boards(&text)),
            (words, _) if words == ["-"] => read_text(Path::new("-")).and_then(|text| boards(&text)),
            // A shell may have split one board into words, or each may be a board.
            (words, _) => boards(&words.join(" ")).or_else(|error| match words {
                [word] if Path::new(word).is_file() => bail!("{word} is a file and not a board; give it with --file"),
                _ => boards(&words.join("\n")).map_err(|_| error),
            }),
        };
        read.map_err(Failure::BadInput)
    }

    fn scrambled(&self, goal: &Goal, notation: Notation, text: &str) -> Result<Board, Failure> {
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

/// The text of a file in any common encoding, or of standard input for `-`.
pub fn read_text(path: &Path) -> Result<String> {
    let read = || {
        let source: Box<dyn Read> = if path == "-" {
            if io::stdin().is_terminal() {
                eprintln!("Type the input, then Ctrl-D:");
            }
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path)?)
        };
        let mut bytes = Vec::new();
        source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MAX_FILE_BYTES, "it is larger than {} MiB", MAX_FILE_BYTES >> 20);
        Ok(text::decode(&bytes)?)
    };
    read().with_context(|| {
        format!("cannot read {}", if path == "-" { Path::new("standard input") } else { path }.display())
    })
}
