//! `slided verify`.

use clap::Args;
use itertools::Itertools;

use super::{
    Failure, Outcome,
    client::{Connection, unary},
    flags::{Effort, Goal, Notation},
    input::Input,
    output::{self, Output, Printer},
};
use crate::{puzzle::Metric, rpc::proto};

/// Replay moves, and grade them
#[derive(Args)]
#[command(after_help = "Examples:
  slided verify '1 2 3/4 5 6/0 7 8' --moves LL
  slided verify '1 2 3/4 5 6/0 7 8' --moves 'L D U L' --grade")]
pub struct Verify {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    goal: Goal,
    /// The moves to replay
    #[arg(long)]
    moves: String,
    /// How moves are written
    #[arg(long, default_value = "tile-direction")]
    notation: Notation,
    /// Also find the best solution, the mistakes, and the way on from where the moves end
    #[arg(long)]
    grade: bool,
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    connection: Connection,
}

impl Verify {
    pub async fn run(self) -> Result<Outcome, Failure> {
        let boards = self.input.boards(&self.goal, self.notation)?;
        let (mut session, mut printer) = (
            self.connection.open(self.effort.time_limit, boards.len()).await?,
            Printer::new(&self.output, boards.len()),
        );
        for board in &boards {
            let request = proto::VerifyRequest {
                board: Some(board.into()),
                goal: self.goal.message(),
                moves: self.moves.clone(),
                notation: self.notation as i32,
                metric: self.effort.metric.into(),
                grade: self.grade,
                time_limit: self.effort.limit(),
            };
            printer.result(unary(session.client.verify(request).await), |report| {
                (Outcome::yes_if(report.verdict() == proto::Verdict::Solved), self.describe(report))
            })?;
        }
        printer.finish()
    }

    fn describe(&self, report: &proto::VerifyResponse) -> String {
        let (metric, convention) = (Metric::from(self.effort.metric), self.notation.convention());
        let length = format!("{} in the {} metric", output::count(report.length(), "move"), metric.name());
        let reached = report.board.as_ref().map(output::draw).unwrap_or_default();
        let mut lines = vec![match report.verdict() {
            proto::Verdict::Solved => format!("Solved in {length} ({convention})."),
            proto::Verdict::IllegalMove => {
                format!("{reached}Move {} ({convention}) cannot be made from here.", report.illegal_move())
            }
            _ => format!("{reached}Not solved: this is the board after {length} ({convention})."),
        }];
        if report.solves_if_reversed() {
            let other = if self.notation == Notation::BlankDirection { "tile-direction" } else { "blank-direction" };
            lines.push(format!("The same letters solve it under the other convention: try --notation {other}."));
        }
        if report.illegal_move.is_some() && self.notation == Notation::TileNumbers && metric == Metric::SingleTile {
            lines.push(
                "A tile must be beside the blank. With --metric multi-tile it may be anywhere in line with it."
                    .to_owned(),
            );
        }
        if let Some(best) = &report.best {
            lines.push(format!("Best found: {}: {}", output::verdict(best), best.moves));
            lines.extend(report.excess.map(|excess| format!("Over the optimum by {}.", output::count(excess, "move"))));
            lines.push(match (report.mistakes.iter().join(", move ").as_str(), report.mistakes_complete()) {
                ("", true) => "No move leads away from the goal.".to_owned(),
                ("", false) => {
                    "No move is proven to lead away from the goal, but time ran out before all were judged.".to_owned()
                }
                (numbers, true) => format!("Proven to lead away from the goal: move {numbers}. No other does."),
                (numbers, false) => {
                    format!("Proven to lead away from the goal: move {numbers}. Time ran out before all were judged.")
                }
            });
            let remaining = report.remaining.iter().filter(|remaining| remaining.length() > 0);
            lines.extend(
                remaining
                    .map(|remaining| format!("Left from there: {}: {}", output::verdict(remaining), remaining.moves)),
            );
        }
        lines.join("\n")
    }
}
