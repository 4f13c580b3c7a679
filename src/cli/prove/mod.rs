//! `slided prove`.

mod remote;
mod report;

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::anyhow;
use clap::Args;

use self::report::ProofReport;
use super::{
    Failure, Outcome,
    client::Connection,
    flags::{self, Notation},
    goal::GoalFlags,
    input::InputFlags,
    output::{OutputFlags, Printer},
};
use crate::{
    platform::Runtime,
    proof::{self, Backend, Share},
    puzzle::{Metric, Problem},
    rpc::{self, Fault},
};

/// Prove the shortest solution of one board, keeping a journal to go on from
#[derive(Args)]
#[command(after_help = "Examples:
  slided prove --file board.txt --estimate
  slided prove --file board.txt --journal board.journal
  seq 0 63 | parallel -j 4 slided prove --file board.txt --journal board.journal --part {}/64")]
pub struct Prove {
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    goal: GoalFlags,
    /// How moves are counted [default: single-tile, unless the file has a metric]
    #[arg(long)]
    metric: Option<Metric>,
    /// The folder that keeps the finished parts. Processes may share it
    #[arg(long, value_name = "DIR", required_unless_present = "estimate")]
    journal: Option<PathBuf>,
    /// Do only one share of the proof, counted from 0, such as 3/64
    #[arg(long, value_name = "I/N", conflicts_with = "estimate")]
    part: Option<Share>,
    /// Print how long the proof would take from its start, and stop
    #[arg(long)]
    estimate: bool,
    /// How long to search parts for, such as 8h [default: until the proof is done]
    #[arg(long, value_parser = flags::duration, value_name = "TIME", conflicts_with = "estimate")]
    time_limit: Option<Duration>,
    /// How moves are written
    #[arg(long, default_value = "tile-direction")]
    notation: Notation,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    connection: Connection,
}

impl Prove {
    pub async fn run(self) -> Result<Outcome, Failure> {
        let (rows, census) = self.input.open(&self.goal, self.notation, self.metric)?.checked()?;
        if census.boards() != 1 {
            return Err(Failure::bad_input(anyhow!("prove takes one board")));
        }
        let row = rows.first()?;
        let (board, goal) = row.puzzle()?;
        let problem = rpc::problem(&board, &goal, row.metric().into());
        let problem = Arc::new(problem.map_err(|fault| Failure::Call(fault.into()))?);
        let session = self.connection.open(Some(flags::MAX_DURATION), 1).await?;
        match session.engine() {
            Some(engine) => self.run_on(engine, &problem, |error| Failure::Call(Fault::from(error).into())).await,
            None => self.run_on(session.client.clone(), &problem, |failure| failure).await,
        }
    }

    /// `failure_of` converts the backend's own errors.
    async fn run_on<B: Backend>(
        &self,
        backend: B,
        problem: &Arc<Problem>,
        failure_of: impl Fn(B::Error) -> Failure,
    ) -> Result<Outcome, Failure> {
        let mut report = ProofReport::new(Printer::new(&self.output, 1), problem, self.notation);
        let Some(journal) = self.journal.as_ref().filter(|_| !self.estimate) else {
            let began = Instant::now();
            let plan = proof::estimate(backend, problem, |status| report.status(status)).await;
            let plan = plan.map_err(|error| failure(error, &report, failure_of))?;
            return report.estimate(&plan, began.elapsed());
        };
        let request = proof::Request {
            problem: problem.clone(),
            journal,
            share: self.part.unwrap_or(Share::WHOLE),
            time_limit: self.time_limit.unwrap_or(Duration::MAX),
        };
        let coverage = proof::prove(backend, &Runtime::tokio(), request, |status| report.status(status)).await;
        let coverage = coverage.map_err(|error| failure(error, &report, failure_of))?;
        match self.part {
            Some(share) => report.share(share, &coverage),
            None => report.proof(&coverage),
        }
    }
}

/// Prints what a proof that has stopped still has to show, and chooses its exit status. A scheduler gives the whole
/// proof up at bad input, so that is kept for what would fail again.
fn failure<E>(error: proof::Error<E>, report: &ProofReport, failure_of: impl Fn(E) -> Failure) -> Failure {
    if !matches!(error, proof::Error::Unsound(_)) {
        report.unproven();
    }
    match error {
        proof::Error::Backend(error) => failure_of(error),
        proof::Error::Journal(error) if error.is_io() => Failure::other(error),
        proof::Error::Journal(error) => Failure::bad_input(error),
        proof::Error::Unsound(error) => Failure::bad_input(error),
        proof::Error::TooLong(error) => Failure::bad_input(error),
        proof::Error::TimeRanOut => {
            Failure::other(anyhow!("--time-limit ran out; the same command goes on from the journal"))
        }
    }
}
