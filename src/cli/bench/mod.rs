//! `slided bench`: the time and nodes of each board of a set, or a daemon's rates under `load`.

mod cases;
mod load;

use std::time::Duration;

use anyhow::anyhow;
use clap::{Args, Subcommand};
use itertools::Itertools;
use serde_json::json;

use self::cases::Case;
use super::{
    Failure, Outcome,
    client::{self, Client, Connection},
    flags::{Effort, Notation, Quality},
    goal::GoalFlags,
    output::{OutputFlags, Printer},
    wording,
};
use crate::{
    engine::{self, Engine, TableKind},
    puzzle::Position,
    rpc::proto,
    tables::Subject,
};

/// Measure the solver on a set of boards, or a daemon under load
///
/// In this process the cache is off and the tables are readied before the clock starts. On one
/// worker, with the same kind of tables, the nodes of optimal searches are the same on every machine.
#[derive(Args)]
#[command(
    args_conflicts_with_subcommands = true,
    after_help = "Examples:
  slided bench
  slided bench 4x3 --metric multi-tile
  slided bench 10x10 --count 5 --quality best --workers 2
  slided bench load --server 127.0.0.1:50051 --call solve --background 32"
)]
pub struct Bench {
    #[command(subcommand)]
    mode: Option<Mode>,
    /// WxH for seeded uniform boards, or a file of boards, which may have the columns id, optimal and optimal_multi too
    #[arg(default_value = "4x4")]
    source: String,
    /// The number of boards [default: 100, or all of a file]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    count: Option<u32>,
    /// The seed of the boards, as for `slided scramble`
    #[arg(long, default_value = "1", allow_negative_numbers = true)]
    seed: i64,
    #[command(flatten)]
    goal: GoalFlags,
    /// How good each solution must be
    #[arg(long, default_value = "optimal")]
    quality: Quality,
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Subcommand)]
enum Mode {
    Load(Box<load::Load>),
}

impl Bench {
    pub async fn run(self) -> Result<Outcome, Failure> {
        if let Some(Mode::Load(load)) = self.mode {
            return load.run().await;
        }
        let cases = cases::read(&self)?;
        let (mut client, tables) = self.connect(&cases).await?;
        let mut printer = Printer::new(&self.output, cases.len());
        if !self.output.json {
            printer.line("id\tlength\tlower\tnodes\tms")?;
        }
        let mut solved = Vec::new();
        for case in &cases {
            let summary = self.solve(&mut client, case).await;
            solved.extend(summary.iter().map(|summary| (case, summary.clone())));
            printer.result(summary, |summary| (Outcome::Yes, line(case, summary)))?;
        }
        if !solved.is_empty() {
            printer.line(self.totals(&solved, &tables))?;
        }
        Ok(printer.finish())
    }

    /// A client, and the kinds of tables that it will find ready.
    async fn connect(&self, cases: &[Case]) -> Result<(Client, String), Failure> {
        if let Some(transport) = self.connection.remote().await? {
            return Ok((Client::new(transport), "the server's".to_owned()));
        }
        let workers = self.connection.workers.unwrap_or(1).into();
        let mut settings = engine::Settings { workers, cache_bytes: 0, ..self.connection.engine_settings() };
        settings.tables.save = false;
        // Its figures are those of a process that has been running for some time.
        settings.tables.long_lived = true;
        let engine = Engine::start(settings)?;
        let metric = self.effort.metric();
        let subject = |case: &Case| {
            let (position, _) = Position::fits(case.goal.shape()).then(|| case.goal.canonical(&case.board))??;
            Subject::of(&position, metric)
        };
        let mut kinds = Vec::new();
        for subject in cases.iter().unique_by(|case| &case.goal).map(subject).unique() {
            let kind = if let Some(subject) = subject { engine.tables().warm(&subject).await } else { None };
            kinds.push(kind.map_or("no", TableKind::name));
        }
        let tables = kinds.into_iter().unique().join(" and ");
        Ok((client::local(engine, self.effort.time_limit), tables))
    }

    async fn solve(&self, client: &mut Client, case: &Case) -> Result<proto::Summary, Failure> {
        let request = proto::SolveRequest {
            board: Some((&case.board).into()),
            goal: Some((&case.goal).into()),
            metric: self.effort.metric().into(),
            quality: self.quality as i32,
            time_limit: self.effort.limit(),
            notation: Notation::None as i32,
            summary_only: true,
            plan: String::new(),
        };
        let summary = client::solve(client, request, |_| Ok(())).await?;
        match case.optimal.filter(|optimal| !(summary.lower_bound()..=summary.length()).contains(optimal)) {
            Some(optimal) => Err(Failure::other(anyhow!(
                "board {} is listed at {optimal}, but got {}",
                case.id,
                wording::verdict(&summary)
            ))),
            None => Ok(summary),
        }
    }

    fn totals(&self, solved: &[(&Case, proto::Summary)], tables: &str) -> String {
        let summaries = || solved.iter().map(|(_, summary)| summary);
        let times = summaries().map(wording::elapsed).sorted().collect_vec();
        let boards = solved.len();
        let proven = summaries().filter(|summary| summary.optimal()).count();
        let time = times.iter().sum::<Duration>();
        let median = times[boards / 2];
        let worst = times[boards - 1];
        let nodes: i64 = summaries().map(|summary| summary.nodes).sum();
        let moves: f64 = summaries().map(|summary| f64::from(summary.length())).sum();
        let manhattan: usize = solved.iter().filter_map(|(case, _)| case.goal.manhattan(&case.board)).sum();
        let mean = moves / boards as f64;
        let ratio = moves / manhattan.max(1) as f64;
        if self.output.json {
            let [seconds, median, worst] = [time, median, worst].map(|time| time.as_secs_f64());
            let total = json!({
                "boards": boards, "proven": proven, "meanLength": mean, "manhattanRatio": ratio, "nodes": nodes,
                "seconds": seconds, "medianSeconds": median, "worstSeconds": worst, "tables": tables,
            });
            return json!({ "total": total }).to_string();
        }
        format!(
            "# {boards} boards, {proven} proven, mean length {mean:.2} ({ratio:.3} x Manhattan), {tables} tables\n\
             # {nodes} nodes in {time:.2?}; median {median:.2?}, worst {worst:.2?}"
        )
    }
}

fn line(case: &Case, summary: &proto::Summary) -> String {
    let millis = wording::elapsed(summary).as_secs_f64() * 1000.0;
    format!("{}\t{}\t{}\t{}\t{millis:.3}", case.id, summary.length(), summary.lower_bound(), summary.nodes)
}
