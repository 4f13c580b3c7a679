//! `slided bench load`: keeps a daemon busy with one kind of call, and reports rates and latencies.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::anyhow;
use clap::{Args, ValueEnum, value_parser};
use futures_util::stream;
use hdrhistogram::Histogram;
use serde_json::json;
use tokio::task::JoinSet;
use tonic::Code;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use crate::{
    cli::{
        Failure, Outcome,
        client::{self, Client, Connection, Transport},
        flags::{self, Effort, Notation, Quality},
        output::{OutputFlags, Printer},
        wording,
    },
    platform::Mutex,
    puzzle::{Board, Goal, Grouping, Layout, Metric, Shape, scramble::Random},
    rpc::{self, proto},
};

/// The callers that share a connection, well within the server's limit of streams.
const CALLERS_PER_CONNECTION: usize = 256;
/// The shape of background searches, which no machine proves in a bench's time.
const HARD: Shape = Shape::of(6, 6);

#[derive(Clone, Copy, ValueEnum)]
enum Call {
    /// gRPC health checks, the cheapest call there is
    Health,
    /// Check
    Check,
    /// Solve, summary only
    Solve,
    /// Solve, with the rate counting moves
    Moves,
    /// One SolveBatch a caller, with the rate counting boards
    Batch,
    /// Solve on every shape up to --size, with random goals and both metrics
    Mixed,
}

/// Measure a daemon's rates and latencies under load
#[derive(Args)]
pub struct Load {
    /// What each caller does, over and over
    #[arg(long, default_value = "solve")]
    call: Call,
    /// The shape of the boards, which are seeded and uniform
    #[arg(long, default_value = "3x3", value_name = "WxH")]
    size: Shape,
    /// The callers, each with one call in flight. One that is refused waits as the server asks
    #[arg(long, default_value = "1", value_name = "N", value_parser = value_parser!(u16).range(1..))]
    callers: u16,
    /// The long searches to keep open meanwhile
    #[arg(long, default_value = "0", value_name = "N")]
    background: u8,
    /// How long to go on
    #[arg(long, default_value = "5s", value_name = "TIME", value_parser = flags::duration)]
    duration: Duration,
    /// The seed of the boards
    #[arg(long, default_value = "1")]
    seed: u32,
    /// How good each solution must be
    #[arg(long, default_value = "best")]
    quality: Quality,
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    connection: Connection,
}

struct Measurements {
    /// Calls, moves or boards, as the kind of call says.
    done: u64,
    refused: u64,
    background_nodes: u64,
    micros: Histogram<u64>,
}

/// One caller, with boards of its own.
struct Caller {
    call: Call,
    size: Shape,
    template: proto::SolveRequest,
    random: Random,
}

impl Caller {
    fn request(&mut self) -> proto::SolveRequest {
        let mut request = self.template.clone();
        let mut goal: Board = Layout::BlankLast.board(self.size);
        if let Call::Mixed = self.call {
            let [width, height] = [self.size.width(), self.size.height()].map(|most| 1 + self.random.below(most));
            goal = self.random.uniform(&Layout::BlankLast.board(Shape::of(width, height)));
            // Half of the goals have groups.
            request.goal = Some(match Grouping::ALL.get(self.random.below(2 * Grouping::ALL.len())) {
                Some(&grouping) => (&Goal::with_grouping(goal.clone(), grouping)).into(),
                None => (&Goal::from(goal.clone())).into(),
            });
            request.metric = Metric::ALL[self.random.below(Metric::ALL.len())].into();
        }
        proto::SolveRequest { board: Some((&self.random.uniform(&goal)).into()), ..request }
    }

    async fn run(mut self, transport: Transport, measured: Arc<Mutex<Measurements>>) -> Result<(), Failure> {
        let mut client = Client::new(transport.clone());
        let mut health = HealthClient::new(transport);
        loop {
            let request = self.request();
            let began = Instant::now();
            let mut moves = 0;
            let outcome = match self.call {
                Call::Batch => return self.batch(client, &measured).await,
                Call::Health => health.check(HealthCheckRequest::default()).await.map(|_| 1).map_err(Failure::from),
                Call::Check => client
                    .check(proto::CheckRequest { board: request.board, goal: None })
                    .await
                    .map(|_| 1)
                    .map_err(Failure::from),
                Call::Solve | Call::Mixed => client::solve(&mut client, request, |_| Ok(())).await.map(|_| 1),
                Call::Moves => {
                    let count = |event| {
                        moves += u64::from(matches!(event, proto::solve_response::Event::Move(_)));
                        Ok(())
                    };
                    client::solve(&mut client, proto::SolveRequest { summary_only: false, ..request }, count)
                        .await
                        .map(|_| moves)
                }
            };
            match outcome {
                Err(Failure::Call(error)) if Code::from(error.code) == Code::ResourceExhausted => {
                    measured.lock().refused += 1;
                    tokio::time::sleep(rpc::PUSHBACK).await;
                }
                outcome => measured.lock().add(outcome?, began.elapsed()),
            }
        }
    }

    async fn batch(mut self, mut client: Client, measured: &Mutex<Measurements>) -> Result<(), Failure> {
        let items =
            stream::repeat_with(move || proto::SolveBatchRequest { id: String::new(), request: Some(self.request()) });
        let mut replies = client.solve_batch(items).await?.into_inner();
        while let Some(reply) = replies.message().await? {
            match reply.result {
                Some(proto::solve_batch_response::Result::Summary(summary)) => {
                    measured.lock().add(1, wording::elapsed(&summary))
                }
                Some(proto::solve_batch_response::Result::Error(error)) => return Err(Failure::Call(error)),
                None => {}
            }
        }
        Err(Failure::other(anyhow!("the server ended the batch")))
    }

    /// Keeps one search open that will not finish, and counts its nodes.
    async fn search_in_background(
        mut self,
        transport: Transport,
        measured: Arc<Mutex<Measurements>>,
    ) -> Result<(), Failure> {
        let mut client = Client::new(transport);
        loop {
            let mut counted = 0;
            let count = |event| {
                if let proto::solve_response::Event::Progress(progress) = event {
                    measured.lock().background_nodes +=
                        (progress.nodes - std::mem::replace(&mut counted, progress.nodes)) as u64;
                }
                Ok(())
            };
            match client::solve(&mut client, self.request(), count).await {
                Err(Failure::Call(error)) if Code::from(error.code) == Code::DeadlineExceeded => {}
                outcome => drop(outcome?),
            }
        }
    }
}

impl Measurements {
    fn new() -> Self {
        Self {
            done: 0,
            refused: 0,
            background_nodes: 0,
            micros: Histogram::new(3).expect("3 digits is a valid precision"),
        }
    }

    fn add(&mut self, done: u64, latency: Duration) {
        self.done += done;
        self.micros += latency.as_micros() as u64;
    }
}

impl Load {
    pub async fn run(self) -> Result<Outcome, Failure> {
        rpc::searchable("--size", self.size).map_err(Failure::bad_input)?;
        let connect = async || {
            self.connection.remote().await?.ok_or_else(|| Failure::bad_input(anyhow!("the load mode needs --server")))
        };
        let template = proto::SolveRequest {
            metric: self.effort.metric().into(),
            quality: self.quality as i32,
            time_limit: self.effort.limit(),
            notation: if matches!(self.call, Call::Moves) { Notation::None } else { Notation::TileDirection } as i32,
            summary_only: true,
            ..Default::default()
        };
        let random = |number: usize| Random::new(u64::from(self.seed) << 32 | number as u64);
        let printer = Printer::new(&self.output, 1);
        let measured = Arc::new(Mutex::new(Measurements::new()));
        let mut tasks = JoinSet::new();

        let mut transport = connect().await?;
        for number in 0..self.background.into() {
            let template =
                proto::SolveRequest { quality: Quality::Optimal as i32, summary_only: true, ..Default::default() };
            tasks.spawn(
                Caller { call: Call::Solve, size: HARD, template, random: random(number) }
                    .search_in_background(transport.clone(), measured.clone()),
            );
        }
        for number in 0..usize::from(self.callers) {
            if number.is_multiple_of(CALLERS_PER_CONNECTION) {
                transport = connect().await?;
            }
            let caller =
                Caller { call: self.call, size: self.size, template: template.clone(), random: random(number) };
            tasks.spawn(caller.run(transport.clone(), measured.clone()));
        }
        // Callers end only by failing.
        if let Ok(Some(ended)) = tokio::time::timeout(self.duration, tasks.join_next()).await {
            ended.map_err(Failure::other)??;
        }
        printer.line(self.report(&measured.lock()))?;
        Ok(printer.finish())
    }

    fn report(&self, measured: &Measurements) -> String {
        let [done, refused, nodes] = [measured.done, measured.refused, measured.background_nodes]
            .map(|count| count as f64 / self.duration.as_secs_f64());
        let [p50, p90, p99, max] =
            [0.5, 0.9, 0.99, 1.0].map(|quantile| Duration::from_micros(measured.micros.value_at_quantile(quantile)));
        if self.output.json {
            let [p50, p90, p99, max] = [p50, p90, p99, max].map(|time| time.as_secs_f64());
            let rates = json!({ "done": done, "refused": refused, "backgroundNodes": nodes });
            return json!({ "perSecond": rates, "latencySeconds": { "p50": p50, "p90": p90, "p99": p99, "max": max } })
                .to_string();
        }
        format!(
            "A second: {done:.0} done, {refused:.0} refused, {nodes:.0} background nodes\n\
             Latency: p50 {p50:.2?}, p90 {p90:.2?}, p99 {p99:.2?}, max {max:.2?}"
        )
    }
}
