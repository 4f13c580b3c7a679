//! `slided hint`.

use clap::Args;
use itertools::Itertools;
use serde_json::Value;

use super::{
    Failure, Outcome,
    client::{Connection, unary},
    data_set::{Answers, DataSetFlags},
    flags::{Effort, Notation, Quality},
    goal::GoalFlags,
    input::InputFlags,
    output::OutputFlags,
    report::Report,
    solve, wording,
};
use crate::{
    data_set::{Columns, Settings},
    puzzle::{Direction, Metric},
    rpc::proto,
};

const NAMES: [&str; 10] = [
    "tile",
    "tile_direction",
    "length",
    "lower_bound",
    "optimal",
    "moves",
    "after_up",
    "after_down",
    "after_left",
    "after_right",
];
const WITH_RATINGS: Columns = Columns { names: &NAMES, ..solve::COLUMNS };
/// Without `--rate-moves`, there is no column for each direction.
const COLUMNS: Columns = Columns { names: NAMES.split_at(NAMES.len() - Direction::ALL.len()).0, ..WITH_RATINGS };

/// Give the next move
#[derive(Args)]
#[command(after_help = "Examples:
  slided hint '8 1 3/4 0 2/7 6 5' --rate-moves --quality optimal
  slided hint '1 2 3/4 0 6/7 5 8' --plan L --played D")]
pub struct Hint {
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    goal: GoalFlags,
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
    output: OutputFlags,
    #[command(flatten)]
    data_set: DataSetFlags,
    #[command(flatten)]
    connection: Connection,
}

impl Hint {
    pub async fn run(self) -> Result<Outcome, Failure> {
        let template = proto::HintRequest {
            time_limit: self.effort.limit(),
            notation: self.notation as i32,
            plan: self.plan.clone().unwrap_or_default(),
            played: self.played.clone().unwrap_or_default(),
            rate_moves: self.rate_moves,
            quality: self.quality as i32,
            ..Default::default()
        };
        let columns = if self.rate_moves { WITH_RATINGS } else { COLUMNS };
        let boards = self.input.open(&self.goal, self.notation, self.effort.metric)?;
        let settings = Settings::default()
            .with("quality", self.quality.name())
            .with("plan", &template.plan)
            .with("played", &template.played)
            .with_switch("rate-moves", self.rate_moves);
        let answers = Answers { columns, settings, time_limit: self.connection.row_limit(self.effort.time_limit) };
        let (rows, mut report) = Report::open(&boards, &self.output, &self.data_set, answers)?;
        let mut session = self.connection.open(self.effort.time_limit, report.rows()).await?;
        let brief = report.rows() > 1;
        for row in rows {
            let row = row?;
            let hint = async {
                let (board, goal) = row.puzzle()?;
                let request = proto::HintRequest { board, goal, metric: row.metric().into(), ..template.clone() };
                unary(session.client.hint(request).await)
            };
            let describe = |hint: &proto::HintResponse| {
                let picture =
                    row.record().board.as_ref().ok().filter(|_| !brief).map(|board| wording::draw(&board.into()));
                (Outcome::Yes, picture.unwrap_or_default() + &self.describe(hint, row.metric()))
            };
            report.add(&row, hint.await, describe, |hint| self.cells(hint))?;
        }
        report.finish()
    }

    fn cells(&self, hint: proto::HintResponse) -> Vec<Value> {
        let made = hint.r#move.as_ref();
        let mut cells = vec![made.map(|made| made.tile).into(), made.map(wording::tile_direction).into()];
        cells.extend(solve::cells(hint.summary.unwrap_or_default()));
        // A distance that is not proven would pass for one that is, so it is given as its bounds.
        let after = |direction: proto::Direction| {
            let is_its =
                |rated: &&proto::RatedMove| rated.r#move.is_some_and(|made| made.tile_direction() == direction);
            hint.rated_moves.iter().find(is_its).map_or(Value::Null, |rated| match rated.lower_bound == rated.length {
                true => rated.length.into(),
                false => format!("{} to {}", rated.lower_bound(), rated.length()).into(),
            })
        };
        if self.rate_moves {
            use proto::Direction::*;
            cells.extend([Up, Down, Left, Right].map(after));
        }
        cells
    }

    fn describe(&self, hint: &proto::HintResponse, metric: Metric) -> String {
        let (Some(made), Some(plan)) = (&hint.r#move, &hint.summary) else { return "The board is solved.".to_owned() };
        let rating = |action: String, length: i32, lower_bound: i32| {
            let left = format!("{}{}", wording::count(length, "move"), wording::metric(metric));
            if lower_bound == length {
                format!("\n  {action} leaves {left}, proven")
            } else {
                format!("\n  {action} leaves {lower_bound} to {left}, not proven")
            }
        };
        let (next, ratings) = match &hint.click {
            Some(click) => {
                let rated = |rated: &proto::RatedClick| {
                    rating(
                        format!("tile {}", rated.click.unwrap_or_default().tile),
                        rated.length(),
                        rated.lower_bound(),
                    )
                };
                let tiles = wording::count(click.count, "tile");
                let next = format!("Click tile {}, which moves {tiles} {}", click.tile, wording::tile_direction(made));
                (next, hint.rated_clicks.iter().map(rated).join(""))
            }
            None => {
                let rated = |rated: &proto::RatedMove| {
                    rating(wording::tile_move(&rated.r#move.unwrap_or_default()), rated.length(), rated.lower_bound())
                };
                (format!("Move {}", wording::tile_move(made)), hint.rated_moves.iter().map(rated).join(""))
            }
        };
        let convention = self.notation.convention();
        format!("{next}. To go: {}. Plan ({convention}): {}{ratings}", wording::verdict(plan), plan.moves)
    }
}
