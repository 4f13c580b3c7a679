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
    output::{self, OutputFlags},
    report::Report,
    solve, wording,
};
use crate::{
    data_set::{Columns, Settings},
    puzzle::Metric,
    rpc::proto,
};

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
    /// In a data set, add columns for the click of the multi-tile metric, and with --rate-moves for every click
    #[arg(long, requires = "output")]
    clicks: bool,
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
        let columns = self.columns();
        let boards = self.input.open(&self.goal, self.notation, self.effort.metric)?;
        let settings = Settings::default()
            .with("quality", self.quality.name())
            .with("plan", &template.plan)
            .with("played", &template.played)
            .with_switch("rate-moves", self.rate_moves)
            .with_switch("clicks", self.clicks);
        let answers = Answers { columns, settings, time_limit: self.connection.row_limit(self.effort.time_limit) };
        let (rows, mut report) = Report::open(&boards, &self.output, &self.data_set, answers)?;
        let mut session = self.connection.open(self.effort.time_limit, report.rows()).await?;
        let brief = report.rows() > 1;
        let mut has_multi_tile = false;
        for row in rows {
            let row = row?;
            has_multi_tile |= row.metric() == Metric::MultiTile;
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
        let is_data_set = matches!(report, Report::Written(_));
        let outcome = report.finish()?;
        if is_data_set && has_multi_tile && !self.clicks {
            output::note("Each hint there names only the next tile that moves. With --clicks, it also has the click.");
        }
        Ok(outcome)
    }

    fn columns(&self) -> Columns {
        let mut names = [&["tile", "tile_direction"], solve::COLUMNS.names].concat();
        if self.rate_moves {
            names.extend(["after_up", "after_down", "after_left", "after_right"]);
        }
        if self.clicks {
            names.extend(["click_tile", "click_count"]);
            names.extend(self.rate_moves.then_some("after_clicks"));
        }
        // The command makes them once, and needs them until it ends.
        Columns { names: names.leak(), ..solve::COLUMNS }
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
        if self.clicks {
            cells.extend([hint.click.map(|click| click.tile).into(), hint.click.map(|click| click.count).into()]);
            cells.extend(self.rate_moves.then(|| hint.rated_clicks.iter().map(click_rating).join(" ").into()));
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

/// A click as a run of tiles, and the distance after it or its bounds: `L3=7` or `L3=96..104`.
fn click_rating(rated: &proto::RatedClick) -> String {
    let click = rated.click.unwrap_or_default();
    let letter = &click.tile_direction().as_str_name().trim_start_matches("DIRECTION_")[..1];
    format!("{letter}{}={}", click.count, [rated.lower_bound(), rated.length()].iter().dedup().join(".."))
}
