//! `slided check`.

use clap::Args;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{
    Failure, Outcome, batches,
    client::Connection,
    data_set::{Columns, DataSet},
    flags::Notation,
    goal::GoalFlags,
    input::Input,
    output::Output,
    report::Report,
    wording,
};
use crate::rpc::proto;

const COLUMNS: Columns = Columns {
    names: &["solvable", "inversions", "manhattan", "repair"],
    counted: &[("solvable", "true", "solvable"), ("solvable", "false", "unsolvable")],
    mean: None,
    yes: Some(("solvable", "true")),
};

/// Say whether boards can be solved, and why
#[derive(Args)]
#[command(after_help = "Examples:
  slided check '1 2 3 4/5 6 7 8/9 10 11 12/13 15 14 0'
  slided check --file boards.csv --goal spiral --json")]
pub struct Check {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    goal: GoalFlags,
    /// How --scramble is written
    #[arg(long, default_value = "tile-direction", requires = "scramble")]
    notation: Notation,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    data_set: DataSet,
    #[command(flatten)]
    connection: Connection,
}

impl Check {
    pub async fn run(self) -> Result<Outcome, Failure> {
        let boards = self.input.open(&self.goal, self.notation)?;
        let (rows, mut report) = Report::open(&boards, &self.output, &self.data_set, COLUMNS, json!({}))?;
        let (session, brief) = (self.connection.open(None, report.rows()).await?, report.rows() > 1);
        let line = |response: &proto::CheckResponse| describe(response, brief);
        batches::check(&session.client, rows, |row, result| report.add(row, result, line, cells)).await?;
        report.finish()
    }
}

fn cells(response: proto::CheckResponse) -> Vec<Value> {
    let solvable = response.solvability() == proto::Solvability::Solvable;
    vec![
        solvable.into(),
        response.inversions.into(),
        response.manhattan.into(),
        response.repair.iter().join(" ").into(),
    ]
}

fn describe(response: &proto::CheckResponse, brief: bool) -> (Outcome, String) {
    let solvable = response.solvability() == proto::Solvability::Solvable;
    let (verdict, explanation) = (if solvable { "Solvable" } else { "Unsolvable" }, &response.explanation);
    let picture = response.board.as_ref().filter(|_| !brief).map(wording::draw).unwrap_or_default();
    (Outcome::yes_if(solvable), format!("{picture}{verdict}. {explanation}"))
}
