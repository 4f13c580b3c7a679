//! `slided solve`.

use clap::{ArgGroup, Args};
use serde_json::{Value, json};

use super::{
    Failure, Outcome, batches,
    client::{self, Client, Connection},
    data_set::{Answers, DataSetFlags},
    flags::{Effort, Notation, Quality},
    goal::GoalFlags,
    input::InputFlags,
    interrupt,
    output::{OutputFlags, Printer},
    report::Report,
    wording,
};
use crate::{
    data_set::{Columns, Counted, Settings},
    puzzle::Metric,
    rpc::proto::{self, solve_response::Event},
};

pub const COLUMNS: Columns = Columns {
    names: &["length", "lower_bound", "optimal", "moves"],
    counted: &[
        Counted { column: "optimal", value: "true", called: "proven optimal" },
        Counted { column: "optimal", value: "false", called: "not proven" },
    ],
    mean: Some("length"),
    yes: None,
    best_length: "length",
};

/// Solve boards
#[derive(Args)]
#[command(group = ArgGroup::new("list").multiple(true).conflicts_with_all(["quality", "steps", "plan", "output"]))]
#[command(after_help = "Examples:
  slided solve '8 6 7/2 5 4/3 0 1'
  slided solve 1,2,3,4,0,5 --size 3x2 --steps
  slided solve --file board.txt --quality optimal --metric multi-tile
  slided solve --size 4x4 --scramble 'R2 D L2 U R D' --within 4
  slided solve '1 2 3/4 5 6/0 7 8' --plan 'L D U L'
  slided solve --file boards.csv --output labelled.csv --resume
  slided scramble 4x4 --count 100 | slided solve --json")]
pub struct Solve {
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    goal: GoalFlags,
    /// How good the solution must be
    #[arg(long, default_value = "best")]
    quality: Quality,
    #[command(flatten)]
    effort: Effort,
    /// How moves are written
    #[arg(long, default_value = "tile-direction")]
    notation: Notation,
    /// A solution that you know, to start from. The answer is never longer
    #[arg(long, value_name = "MOVES", conflicts_with = "output")]
    plan: Option<String>,
    /// Draw the board after every move
    #[arg(long, conflicts_with_all = ["json", "output"])]
    steps: bool,
    /// List every optimal solution, one a line
    #[arg(long, group = "list")]
    all: bool,
    /// List every solution that is up to N moves longer than optimal, shortest first
    #[arg(long, group = "list", value_name = "N")]
    within: Option<i32>,
    /// The most solutions that --all or --within lists
    #[arg(long, requires = "list", default_value = "1000", value_name = "N", value_parser = clap::value_parser!(i32).range(1..=1_000_000))]
    limit: i32,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    data_set: DataSetFlags,
    #[command(flatten)]
    connection: Connection,
}

impl Solve {
    pub async fn run(self) -> Result<Outcome, Failure> {
        let request = proto::SolveRequest {
            quality: self.quality as i32,
            time_limit: self.effort.limit(),
            notation: self.notation as i32,
            summary_only: !self.steps,
            plan: self.plan.clone().unwrap_or_default(),
            ..Default::default()
        };
        let boards = self.input.open(&self.goal, self.notation, self.effort.metric)?;
        let settings = Settings::default().with("quality", self.quality.name());
        let answers =
            Answers { columns: COLUMNS, settings, time_limit: self.connection.row_limit(self.effort.time_limit) };
        let (rows, mut report) = Report::open(&boards, &self.output, &self.data_set, answers)?;
        let mut session = self.connection.open(self.effort.time_limit, report.rows()).await?;
        let lists = self.all || self.within.is_some();
        match &mut report {
            Report::Printed { printer, .. } if !printer.is_brief() => {
                let row = rows.first()?;
                let (board, goal) = row.puzzle()?;
                let request = proto::SolveRequest { board, goal, metric: row.metric().into(), ..request };
                if lists {
                    self.list(&mut session.client, request, row.metric(), printer).await?;
                } else {
                    let summary = self.follow(&mut session.client, request, printer).await;
                    printer.result(summary, |summary| (Outcome::Yes, wording::solution(summary, self.notation)))?;
                }
                return report.finish();
            }
            _ if lists || self.steps || self.plan.is_some() => {
                return Err(Failure::bad_input(anyhow::anyhow!("--all, --within, --plan and --steps take one board")));
            }
            Report::Printed { printer, metric, .. } if !self.output.json => {
                let metric = metric.map_or(" (in each board's metric)", wording::metric);
                let convention = self.notation.convention();
                printer.line(format_args!("# Length{metric}, lower bound, and moves ({convention})"))?;
            }
            _ => {}
        }
        let line = |summary: &proto::Summary| {
            (Outcome::Yes, format!("{}\t{}\t{}", summary.length(), summary.lower_bound(), summary.moves))
        };
        batches::solve(&session, rows, &request, |row, result| report.add(row, result, line, cells)).await?;
        report.finish()
    }

    /// Solves one board, showing its progress and, if asked, its steps.
    async fn follow(
        &self,
        client: &mut Client,
        request: proto::SolveRequest,
        printer: &Printer,
    ) -> Result<proto::Summary, Failure> {
        let mut board = request.board.clone().unwrap_or_default();
        if !self.output.json {
            printer.line(wording::draw(&board).trim_end())?;
        }
        let mut latest = proto::Progress::default();
        let show = |event| {
            match event {
                Event::Progress(mut progress) => {
                    // A solution is sent once, and a long one not at all.
                    if progress.best_moves.is_empty() && progress.best_length == latest.best_length {
                        progress.best_moves = std::mem::take(&mut latest.best_moves);
                    }
                    printer.status(wording::progress(&progress));
                    interrupt::set_last_words(wording::unproven(&progress, self.notation));
                    latest = progress;
                }
                Event::Move(made) => {
                    let place = |cell: proto::Cell| {
                        let place = i64::from(cell.y()) * i64::from(board.width) + i64::from(cell.x());
                        usize::try_from(place).ok().filter(|&place| place < board.tiles.len())
                    };
                    if let [Some(from), Some(to)] = [made.from_cell, made.to_cell].map(|cell| cell.and_then(place)) {
                        board.tiles.swap(from, to);
                    }
                    printer.line(format_args!(
                        "{}. {}\n{}",
                        made.number,
                        wording::tile_move(&made),
                        wording::draw(&board).trim_end()
                    ))?;
                }
                Event::Summary(_) => {}
            }
            Ok(())
        };
        client::solve(client, request, show).await
    }

    async fn list(
        &self,
        client: &mut Client,
        request: proto::SolveRequest,
        metric: Metric,
        printer: &Printer,
    ) -> Result<(), Failure> {
        let metric = wording::metric(metric);
        let within = self.within.unwrap_or(0);
        let request = proto::ListSolutionsRequest {
            board: request.board,
            goal: request.goal,
            metric: request.metric,
            notation: request.notation,
            limit: self.limit,
            time_limit: request.time_limit,
            within,
        };
        let mut solutions = client.list_solutions(request).await?.into_inner();
        let convention = self.notation.convention();
        let mut count = 0;
        let mut last_length = None;
        let mut has_more = false;
        while let Some(solution) = solutions.message().await? {
            has_more = solution.has_more();
            if within > 0 && !self.output.json && last_length.replace(solution.length()) != solution.length {
                printer.line(format_args!("# {}{metric}", wording::count(solution.length(), "move")))?;
            }
            count += 1;
            printer.line(if self.output.json { json!(solution).to_string() } else { solution.moves })?;
        }
        if !self.output.json {
            let kind = if within == 0 {
                "Optimal solutions".to_owned()
            } else {
                format!("Solutions within {within} of optimal")
            };
            let whole = if has_more { "and --limit left out more" } else { "in all" };
            printer.line(format_args!("# {kind}{metric} ({convention}): {count}, {whole}"))?;
        }
        Ok(())
    }
}

pub fn cells(summary: proto::Summary) -> Vec<Value> {
    vec![summary.length.into(), summary.lower_bound.into(), summary.optimal.into(), summary.moves.into()]
}
