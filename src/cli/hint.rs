//! `slided hint`.

use clap::Args;
use itertools::Itertools;

use super::{
    Failure, Outcome,
    client::{Connection, unary},
    flags::{Effort, Goal, Notation, Quality},
    input::Input,
    output::{self, Output, Printer},
};
use crate::rpc::proto;

/// Give the next move
#[derive(Args)]
#[command(after_help = "Examples:
  slided hint '8 1 3/4 0 2/7 6 5' --rate-moves --quality optimal
  slided hint '1 2 3/4 0 6/7 5 8' --plan L --played D")]
pub struct Hint {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    goal: Goal,
    /// The plan of an earlier hint, so that the new one is never worse
    #[arg(long, value_name = "MOVES")]
    plan: Option<String>,
    /// The moves made since that hint
    #[arg(long, value_name = "MOVES", requires = "plan")]
    played: Option<String>,
    /// Also give the distance after each legal move
    #[arg(long)]
    rate_moves: bool,
    /// How good the plan and those distances must be
    #[arg(long, default_value = "best")]
    quality: Quality,
    #[command(flatten)]
    effort: Effort,
    /// How moves are written
    #[arg(long, default_value = "tile-direction")]
    notation: Notation,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    connection: Connection,
}

impl Hint {
    pub async fn run(self) -> Result<Outcome, Failure> {
        let boards = self.input.boards(&self.goal, self.notation)?;
        let (mut session, mut printer) = (
            self.connection.open(self.effort.time_limit, boards.len()).await?,
            Printer::new(&self.output, boards.len()),
        );
        for board in boards.iter().map(proto::Board::from) {
            let picture = if printer.is_brief() { String::new() } else { output::draw(&board) };
            let request = proto::HintRequest {
                board: Some(board),
                goal: self.goal.message(),
                metric: self.effort.metric.into(),
                time_limit: self.effort.limit(),
                notation: self.notation as i32,
                plan: self.plan.clone().unwrap_or_default(),
                played: self.played.clone().unwrap_or_default(),
                rate_moves: self.rate_moves,
                quality: self.quality as i32,
            };
            printer.result(unary(session.client.hint(request).await), |hint| {
                (Outcome::Yes, picture + &self.describe(hint))
            })?;
        }
        printer.finish()
    }

    fn describe(&self, hint: &proto::HintResponse) -> String {
        let (Some(made), Some(plan)) = (&hint.r#move, &hint.summary) else { return "The board is solved.".to_owned() };
        let (next, left, convention) = (output::tile_move(made), output::verdict(plan), self.notation.convention());
        let rating = |rated: &proto::RatedMove| {
            let made = rated.r#move.as_ref().map(output::tile_move).unwrap_or_default();
            let (length, metric) = (output::count(rated.length(), "move"), self.effort.metric.remark());
            if rated.lower_bound == rated.length {
                format!("\n  {made} leaves {length}{metric}, proven")
            } else {
                format!("\n  {made} leaves {} to {length}{metric}, not proven", rated.lower_bound())
            }
        };
        format!(
            "Move {next}. To go: {left}. Plan ({convention}): {}{}",
            plan.moves,
            hint.rated_moves.iter().map(rating).join("")
        )
    }
}
