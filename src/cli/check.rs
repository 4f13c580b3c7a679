//! `slided check`.

use clap::Args;
use futures_util::{TryStreamExt, stream};

use super::{
    Failure, Outcome,
    client::Connection,
    flags::{Goal, Notation},
    input::Input,
    output::{self, Output, Printer},
};
use crate::rpc::proto::{self, check_batch_response};

/// Say whether boards can be solved, and why
#[derive(Args)]
#[command(after_help = "Examples:
  slided check '1 2 3 4/5 6 7 8/9 10 11 12/13 15 14 0'
  slided check --file boards.csv --goal spiral --json")]
pub struct Check {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    goal: Goal,
    /// How --scramble is written
    #[arg(long, default_value = "tile-direction", requires = "scramble")]
    notation: Notation,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    connection: Connection,
}

impl Check {
    pub async fn run(self) -> Result<Outcome, Failure> {
        let (boards, goal) = (self.input.boards(&self.goal, self.notation)?, self.goal.message());
        let (mut session, mut printer) =
            (self.connection.open(None, boards.len()).await?, Printer::new(&self.output, boards.len()));
        let items = boards.into_iter().enumerate().map(move |(id, board)| proto::CheckBatchRequest {
            id: id.to_string(),
            request: Some(proto::CheckRequest { board: Some((&board).into()), goal: goal.clone() }),
        });
        let results =
            session.client.check_batch(stream::iter(items)).await?.into_inner().map_ok(|item| match item.result {
                Some(check_batch_response::Result::Response(response)) => (item.id, Ok(response)),
                Some(check_batch_response::Result::Error(error)) => (item.id, Err(error)),
                None => (item.id, Err(proto::Error::default())),
            });
        let brief = printer.is_brief();
        printer.batch(results, |response| describe(response, brief)).await?;
        printer.finish()
    }
}

fn describe(response: &proto::CheckResponse, brief: bool) -> (Outcome, String) {
    let solvable = response.solvability() == proto::Solvability::Solvable;
    let (verdict, explanation) = (if solvable { "Solvable" } else { "Unsolvable" }, &response.explanation);
    let picture = response.board.as_ref().filter(|_| !brief).map(output::draw).unwrap_or_default();
    (Outcome::yes_if(solvable), format!("{picture}{verdict}. {explanation}"))
}
