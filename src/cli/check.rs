//! `slided check`.

use clap::Args;
use itertools::Itertools;
use serde_json::Value;

use super::{
    Failure, Outcome, batches,
    client::Connection,
    data_set::{Answers, DataSetFlags},
    flags::Notation,
    goal::GoalFlags,
    input::InputFlags,
    output::OutputFlags,
    report::Report,
    wording,
};
use crate::{
    data_set::{Columns, Counted, Settings},
    puzzle::Metric,
    rpc::proto,
};

const COLUMNS: Columns = Columns {
    names: &["solvable", "inversions", "manhattan", "repair"],
    counted: &[
        Counted { column: "solvable", value: "true", called: "solvable" },
        Counted { column: "solvable", value: "false", called: "unsolvable" },
    ],
    mean: None,
    yes: Some(("solvable", "true")),
    best_length: "",
};

/// Say whether boards can be solved, and why
#[derive(Args)]
#[command(after_help = "Examples:
  slided check '1 2 3 4/5 6 7 8/9 10 11 12/13 15 14 0'
  slided check --file boards.csv --goal spiral --json")]
pub struct Check {
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    goal: GoalFlags,
    /// How scrambles are written
    #[arg(long, default_value = "tile-direction")]
    notation: Notation,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    data_set: DataSetFlags,
    #[command(flatten)]
    connection: Connection,
}

impl Check {
    pub async fn run(self) -> Result<Outcome, Failure> {
        let boards = self.input.open(&self.goal, self.notation, Some(Metric::SingleTile))?;
        let answers = Answers { columns: COLUMNS, settings: Settings::default(), time_limit: None };
        let (rows, mut report) = Report::open(&boards, &self.output, &self.data_set, answers)?;
        let session = self.connection.open(None, report.rows()).await?;
        let brief = report.rows() > 1;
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
    let verdict = if solvable { "Solvable" } else { "Unsolvable" };
    let explanation = &response.explanation;
    let picture = response.board.as_ref().filter(|_| !brief).map(wording::draw).unwrap_or_default();
    (Outcome::yes_if(solvable), format!("{picture}{verdict}. {explanation}"))
}
