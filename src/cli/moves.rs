//! `slided moves`.

use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::Args;
use encoding_rs::Encoding;

use super::{
    Failure, Outcome,
    client::{Connection, unary},
    flags::Notation,
    output::{OutputFlags, Printer},
    source, wording,
};
use crate::{
    input::{self, Source},
    puzzle::{Shape, notation, text},
    rpc::proto,
};

/// Write moves in another notation, and invert, transpose or simplify them
#[derive(Args)]
#[command(after_help = "Examples:
  slided moves 'R2 D L' --invert
  slided moves \"['Up', 'Left', 'Left']\" --notation blank-direction --to-notation tile-runs
  slided moves 7 8 --notation tile-numbers --board '1 2 3/4 5 6/0 7 8'")]
pub struct MovesCommand {
    /// The moves. With none, they are read from --file or standard input
    #[arg(conflicts_with = "file")]
    moves: Vec<String>,
    /// Read the moves from a file
    #[arg(long, short, value_name = "PATH")]
    file: Option<PathBuf>,
    /// The encoding of a file that has no byte-order mark, such as windows-1252 or utf-16le [default: utf-8]
    #[arg(long, value_name = "LABEL", value_parser = source::encoding)]
    encoding: Option<&'static Encoding>,
    /// Each line is a list of its own, and is answered on a line of its own
    #[arg(long, conflicts_with = "join")]
    each_line: bool,
    /// All lines are one list
    #[arg(long)]
    join: bool,
    /// How the moves are written
    #[arg(long, default_value = "tile-direction")]
    notation: Notation,
    /// How to write them
    #[arg(long, default_value = "tile-direction", value_name = "NOTATION")]
    to_notation: Notation,
    /// The board on which they begin, which tile numbers need
    #[arg(long, allow_hyphen_values = true)]
    board: Option<String>,
    /// The board's width and height, where its text does not show them
    #[arg(long, value_name = "WxH", requires = "board")]
    size: Option<Shape>,
    /// Give the moves that take these back
    #[arg(long)]
    invert: bool,
    /// Exchange rows and columns: U with L, and D with R
    #[arg(long)]
    transpose: bool,
    /// Cancel opposite neighbours until none is left
    #[arg(long)]
    simplify: bool,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    connection: Connection,
}

impl MovesCommand {
    pub async fn run(self) -> Result<Outcome, Failure> {
        let board = self.board.as_ref().map(|board| text::read_board(board, self.size).context("--board"));
        let board = board.transpose().map_err(Failure::BadInput)?;
        let moves = match (self.moves.join(" "), &self.file) {
            (_, Some(path)) => self.read(path),
            (words, None) if self.moves.is_empty() || words == "-" => self.read(Path::new("-")),
            (words, None) => Ok(words),
        };
        let text = moves.map_err(Failure::BadInput)?;
        let lists = self.lists(&text)?;
        let template = proto::ConvertMovesRequest {
            moves: String::new(),
            notation: self.notation as i32,
            board: board.as_ref().map(Into::into),
            to_notation: self.to_notation as i32,
            invert: self.invert,
            transpose: self.transpose,
            simplify: self.simplify,
        };
        let mut session = self.connection.open(None, 1).await?;
        let mut printer = Printer::new(&self.output, lists.len());
        for list in lists {
            let request = proto::ConvertMovesRequest { moves: list.to_owned(), ..template.clone() };
            let converted = unary(session.client.convert_moves(request).await).map_err(|failure| match failure {
                Failure::Call(error) if !self.output.json => Failure::Call(as_arguments(error)),
                failure => failure,
            });
            printer.result(converted, |converted| (Outcome::Yes, self.describe(converted)))?;
        }
        Ok(printer.finish())
    }

    /// The text of a file. What cannot be decoded may stand in its comments, but not among its moves.
    fn read(&self, path: &Path) -> anyhow::Result<String> {
        let source = source::open(path, self.encoding)?;
        let text = source.whole_text()?;
        let is_spoilt = |text: &str| Source::is_garbled(text) && notation::parse(self.notation.into(), text).is_err();
        match is_spoilt(&text).then(|| text.lines().position(is_spoilt)).flatten() {
            Some(at) => Err(source.explain(input::Error::garbled(at + 1, "the moves are garbled")).into()),
            None => Ok(text),
        }
    }

    fn lists<'a>(&self, text: &'a str) -> Result<Vec<&'a str>, Failure> {
        if self.each_line {
            let has_moves = |line: &&str| !line.is_empty() && !line.starts_with("# ") && !line.starts_with("//");
            return Ok(text.split(['\n', '\r']).map(str::trim).filter(has_moves).collect());
        }
        if !self.join && notation::may_be_several_lists(self.notation.into(), text) {
            let cause =
                "several lines have several moves each; give --each-line if each is a list, or --join if all are one";
            return Err(Failure::bad_input(anyhow::anyhow!(cause)));
        }
        Ok(vec![text])
    }

    /// The moves and then a comment, so that the whole reads back as those moves.
    fn describe(&self, converted: &proto::ConvertMovesResponse) -> String {
        let single = wording::count(converted.single_tile_length(), "move");
        let multi = converted.multi_tile_length();
        let lengths = format!("# {single}, or {multi} in the multi-tile metric");
        match self.to_notation {
            Notation::None => lengths,
            notation => {
                let between = if self.each_line { ' ' } else { '\n' };
                format!("{}{between}{lengths} ({})", converted.moves, notation.convention())
            }
        }
    }
}

/// Here the moves have no flag, and the board has one.
fn as_arguments(error: proto::Error) -> proto::Error {
    let message = match error.field.as_str() {
        "moves" => format!("in the moves, {}", error.cause),
        "board" => format!("--board: {}", error.cause),
        _ => return error,
    };
    proto::Error { code: error.code, message, ..Default::default() }
}
