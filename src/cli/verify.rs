//! `slided verify`.

use clap::{ArgGroup, Args};
use futures_util::{StreamExt, stream};
use itertools::Itertools;
use serde_json::Value;

use super::{
    Failure, Outcome,
    client::{Connection, unary},
    data_set::{Answers, DataSetFlags},
    flags::{Effort, Notation},
    goal::GoalFlags,
    input::InputFlags,
    output::{self, OutputFlags},
    report::Report,
    rows::Row,
    wording,
};
use crate::{
    data_set::{Columns, Counted, Settings},
    puzzle::Metric,
    rpc::proto,
};

/// The calls in flight where they only replay. A search has the workers to itself.
const REPLAYS_AT_ONCE: usize = 32;

const WITH_LOSSES: Columns = Columns {
    names: &[
        "verdict",
        "length",
        "illegal_move",
        "solves_if_reversed",
        "optimal",
        "excess",
        "best_length",
        "lower_bound",
        "remaining",
        "mistakes",
        "mistakes_complete",
        "losses",
    ],
    counted: &[
        Counted { column: "verdict", value: "solved", called: "solved" },
        Counted { column: "verdict", value: "not_solved", called: "not solved" },
        Counted { column: "verdict", value: "illegal_move", called: "illegal" },
        Counted { column: "optimal", value: "true", called: "optimal" },
    ],
    mean: Some("excess"),
    yes: Some(("verdict", "solved")),
    best_length: "best_length",
};
const GRADED: Columns = Columns { names: WITH_LOSSES.names.split_last().unwrap().1, ..WITH_LOSSES };
const REPLAYED: Columns =
    Columns { names: GRADED.names.split_at(4).0, counted: GRADED.counted.split_at(3).0, mean: None, ..GRADED };

/// Replay moves, and grade them
#[derive(Args)]
#[command(group = ArgGroup::new("answer").required(true))]
#[command(after_help = "Examples:
  slided verify '1 2 3/4 5 6/0 7 8' --moves LL
  slided verify '1 2 3/4 5 6/0 7 8' --moves 'L D U L' --grade
  slided verify --file answers.csv --moves-column answer --grade --output graded.csv")]
pub struct Verify {
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    goal: GoalFlags,
    /// The moves to replay
    #[arg(long, group = "answer")]
    moves: Option<String>,
    /// The column or key that holds each board's moves
    #[arg(long, value_name = "NAME", group = "answer")]
    moves_column: Option<String>,
    /// How moves are written
    #[arg(long, default_value = "tile-direction")]
    notation: Notation,
    /// Also find the best solution, the mistakes, and the way on from where the moves end
    #[arg(long)]
    grade: bool,
    /// In a data set, add a column of the moves that did not bring the goal nearer
    #[arg(long, requires = "grade")]
    losses: bool,
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    data_set: DataSetFlags,
    #[command(flatten)]
    connection: Connection,
}

impl Verify {
    pub async fn run(self) -> Result<Outcome, Failure> {
        let boards = self.input.open(&self.goal, self.notation, self.effort.metric)?;
        if let Some(name) = &self.moves_column {
            boards.require_column("--moves-column", name)?;
        }
        let columns = match (self.grade, self.losses) {
            (true, true) => WITH_LOSSES,
            (true, false) => GRADED,
            (false, _) => REPLAYED,
        };
        let answers = Answers {
            columns,
            settings: Settings::default()
                .with_optional("moves", self.moves.as_ref())
                .with_optional("moves-column", self.moves_column.as_ref())
                .with_switch("grade", self.grade)
                .with_switch("losses", self.losses),
            time_limit: self.connection.row_limit(self.effort.time_limit),
        };
        let (rows, mut report) = Report::open(&boards, &self.output, &self.data_set, answers)?;
        let session = self.connection.open(self.effort.time_limit, report.rows()).await?;
        let verify = async |row: &Row| {
            let (board, goal) = row.puzzle()?;
            let moves = self.moves_column.as_ref().map(|name| row.cell(name)).transpose()?;
            let request = proto::VerifyRequest {
                board,
                goal,
                moves: moves.or_else(|| self.moves.clone()).unwrap_or_default(),
                notation: self.notation as i32,
                metric: row.metric().into(),
                grade: self.grade,
                time_limit: self.effort.limit(),
            };
            unary(session.client.clone().verify(request).await)
        };
        let replies = stream::iter(rows).map(async |row| {
            let row = row?;
            Ok::<_, Failure>((verify(&row).await, row))
        });
        let mut replies = replies.buffered(if self.grade { 1 } else { REPLAYS_AT_ONCE });
        while let Some((reply, row)) = replies.next().await.transpose()? {
            let describe = |reply: &proto::VerifyResponse| {
                (Outcome::yes_if(reply.verdict() == proto::Verdict::Solved), self.describe(reply, row.metric()))
            };
            report.add(&row, reply, describe, |reply| self.cells(reply))?;
        }
        let is_data_set = matches!(report, Report::Written(_));
        let outcome = report.finish()?;
        if is_data_set && !self.grade {
            output::note("With --grade, it also counts the optimal solutions and gives their mean excess.");
        }
        Ok(outcome)
    }

    fn describe(&self, reply: &proto::VerifyResponse, metric: Metric) -> String {
        let convention = self.notation.convention();
        let length = format!("{} in the {} metric", wording::count(reply.length(), "move"), metric.name());
        let reached = reply.board.as_ref().map(wording::draw).unwrap_or_default();
        let mut lines = vec![match reply.verdict() {
            proto::Verdict::Solved => format!("Solved in {length} ({convention})."),
            proto::Verdict::IllegalMove => {
                format!("{reached}Move {} ({convention}) cannot be made from here.", reply.illegal_move())
            }
            _ => format!("{reached}Not solved: this is the board after {length} ({convention})."),
        }];
        if reply.solves_if_reversed() {
            let other = if self.notation == Notation::BlankDirection { "tile-direction" } else { "blank-direction" };
            lines.push(format!("The same letters solve it under the other convention: try --notation {other}."));
        }
        if reply.illegal_move.is_some() && self.notation == Notation::TileNumbers && metric == Metric::SingleTile {
            lines.push(
                "A tile must be beside the blank. With --metric multi-tile it may be anywhere in line with it."
                    .to_owned(),
            );
        }
        lines.extend(reply.best.iter().flat_map(|best| describe_grade(reply, best, metric)));
        lines.join("\n")
    }

    fn cells(&self, reply: proto::VerifyResponse) -> Vec<Value> {
        let verdict = reply.verdict().as_str_name().trim_start_matches("VERDICT_").to_lowercase();
        let mut cells =
            vec![verdict.into(), reply.length.into(), reply.illegal_move.into(), reply.solves_if_reversed.into()];
        if let Some(best) = &reply.best {
            // Where the best solution is unproven and no shorter, it is not known.
            let is_beaten = reply.verdict() != proto::Verdict::Solved || best.length < reply.length;
            cells.extend([
                (is_beaten || best.optimal()).then_some(!is_beaten).into(),
                reply.excess.into(),
                best.length.into(),
                best.lower_bound.into(),
                reply.remaining.as_ref().map(proto::Summary::length).into(),
                reply.mistakes.iter().join(" ").into(),
                reply.mistakes_complete.into(),
            ]);
        }
        if self.losses {
            cells.push(
                reply.losses.iter().map(|loss| format!("{}={}", numbers(loss, ".."), loss.lost)).join(" ").into(),
            );
        }
        cells
    }
}

/// The lines that `--grade` adds.
fn describe_grade(reply: &proto::VerifyResponse, best: &proto::Summary, metric: Metric) -> Vec<String> {
    let mut lines = vec![format!("Best found: {}: {}", wording::verdict(best), best.moves)];
    lines.extend(reply.excess.map(|excess| format!("Over the optimum by {}.", wording::count(excess, "move"))));
    lines.push(match (reply.mistakes.iter().join(", move ").as_str(), reply.mistakes_complete()) {
        ("", true) => "No move leads away from the goal.".to_owned(),
        ("", false) => {
            "No move is proven to lead away from the goal, but time ran out before all were judged.".to_owned()
        }
        (numbers, true) => format!("Proven to lead away from the goal: move {numbers}. No other does."),
        (numbers, false) => {
            format!("Proven to lead away from the goal: move {numbers}. Time ran out before all were judged.")
        }
    });
    // Losses are left unsaid where they only repeat the mistakes.
    let is_mistake = |loss: &proto::Loss| loss.lost == 2 && loss.first_move == loss.last_move;
    if reply.losses.len() != reply.mistakes.len() || !reply.losses.iter().all(is_mistake) {
        lines.push(describe_losses(&reply.losses));
    }
    if metric == Metric::MultiTile && !(reply.mistakes.is_empty() && reply.losses.is_empty()) {
        lines.push("Those numbers count every tile that moves.".to_owned());
    }
    if let Some(remaining) = reply.remaining.as_ref().filter(|remaining| remaining.length() > 0) {
        lines.push(format!("Left from there: {}: {}", wording::verdict(remaining), remaining.moves));
    }
    lines
}

fn describe_losses(losses: &[proto::Loss]) -> String {
    if losses.is_empty() {
        return "No whole click is proven to lose a move.".to_owned();
    }
    let total = wording::count(losses.iter().map(|loss| loss.lost).sum::<i32>(), "move");
    let each = losses.iter().map(|loss| format!("{} at move {}", loss.lost, numbers(loss, " to "))).join(", ");
    format!("Proven to be lost: {total} ({each}).")
}

/// The number of a lost move, or those of the first and last tiles of a click.
fn numbers(loss: &proto::Loss, separator: &str) -> String {
    [loss.first_move, loss.last_move].iter().dedup().join(separator)
}
