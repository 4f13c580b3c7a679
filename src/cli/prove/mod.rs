//! `slided prove`: a proof that outlives its process, and can be shared among machines.
//!
//! A `plan` divides the proof into parts, each a call of SearchPart for any solution shorter than the
//! best. The `journal` keeps their results, and the `standing` is what those prove.

mod journal;
mod plan;
mod standing;

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::anyhow;
use clap::Args;

use self::{
    journal::{Entry, Journal, Subject},
    standing::Standing,
};
use super::{
    Failure, Outcome,
    client::{Connection, Session},
    flags::{self, Goal, Metric, Notation, Share},
    input::Input,
    output::{self, Output, Printer},
};
use crate::{
    puzzle::{Problem, Solution, notation},
    rpc::{
        self,
        proto::{self, search_part_response::Event},
    },
};

/// How often the journal is read again, for what other processes have found and finished.
const REREAD_EVERY: Duration = Duration::from_secs(30);

/// Prove the shortest solution of one board, keeping a journal to go on from
#[derive(Args)]
#[command(after_help = "Examples:
  slided prove --file board.txt --estimate
  slided prove --file board.txt --journal board.journal
  seq 0 63 | parallel -j 4 slided prove --file board.txt --journal board.journal --part {}/64")]
pub struct Prove {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    goal: Goal,
    /// How moves are counted
    #[arg(long, default_value = "single-tile")]
    metric: Metric,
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
    output: Output,
    #[command(flatten)]
    connection: Connection,
}

/// A run of the command.
struct Run<'a> {
    flags: &'a Prove,
    problem: Problem,
    session: Session,
    printer: Printer,
    began: Instant,
}

impl Prove {
    pub async fn run(self) -> Result<Outcome, Failure> {
        let (rows, 1) = self.input.open(&self.goal, self.notation)?.checked()? else {
            return Err(Failure::bad_input(anyhow!("prove takes one board")));
        };
        let row = rows.first()?;
        let problem = rpc::problem(&row.board()?, &row.goal, self.metric.into());
        let problem = problem.map_err(|fault| Failure::Call(fault.into()))?;
        let (session, printer) =
            (self.connection.open(Some(flags::MAX_DURATION), 1).await?, Printer::new(&self.output, 1));
        let mut run = Run { flags: &self, problem, session, printer, began: Instant::now() };
        match self.journal.as_ref().filter(|_| !self.estimate) {
            Some(folder) => run.prove(folder).await,
            None => run.estimate().await,
        }?;
        run.printer.finish()
    }
}

impl Run<'_> {
    fn subject(&self) -> Subject {
        let Problem { board, goal, metric, .. } = &self.problem;
        Subject { board: board.to_string(), goal: goal.to_string(), metric: metric.name().to_owned() }
    }

    async fn plan(&mut self) -> Result<plan::Plan, Failure> {
        self.printer.status("finding a solution to beat, and a forecast");
        let subject = self.subject();
        plan::make(&mut self.session, &self.problem, subject, self.flags.estimate).await
    }

    async fn estimate(&mut self) -> Result<(), Failure> {
        let plan::Plan { header, best, forecast } = self.plan().await?;
        let progress = self.progress(&best, header.lower_bound, 0, Some(forecast))?;
        let direction = if header.backwards { ", searching from the goal" } else { "" };
        let text = if header.lower_bound == best.length() {
            format!("{}, proven optimal already", output::count(best.length(), "move"))
        } else {
            let (bounds, time) = (output::bounds(&progress), output::rough(forecast));
            format!("The shortest solution has {bounds}. The forecast for its proof is {time}{direction}.")
        };
        self.printer.result(Ok(progress), |_| (Outcome::Yes, text))
    }

    async fn prove(&mut self, folder: &Path) -> Result<(), Failure> {
        let mut journal = loop {
            match Journal::open(folder, &self.subject()).map_err(Failure::BadInput)? {
                Some(journal) => break journal,
                None => Journal::create(folder, &self.plan().await?.header).map_err(Failure::Other)?,
            }
        };
        let mut standing = self.read(&journal)?;
        let searched = self.search(&mut journal, &mut standing).await;
        if searched.is_err() {
            self.printer.note(self.outlook(&standing)?);
            return searched;
        }
        let standing = self.read(&journal)?;
        if let Some(Share { index, count }) = self.flags.part {
            let (left, parts) = (standing.open_parts(), standing.parts());
            let progress = self.progress(standing.best(), standing.lower_bound(), standing.nodes, None)?;
            let text = format!("Share {index} of {count} is done. Of all {parts} parts, {left} are left.");
            return self.printer.result(Ok(progress), |_| (Outcome::Yes, text));
        }
        let summary = proto::Summary {
            length: Some(standing.best().length() as i32),
            lower_bound: Some(standing.lower_bound() as i32),
            optimal: Some(standing.lower_bound() == standing.best().length()),
            moves: self.moves(standing.best())?,
            notation: self.flags.notation as i32,
            metric: self.flags.metric.into(),
            nodes: standing.nodes as i64,
            elapsed: Some(self.began.elapsed().into()),
            cached: Some(false),
        };
        self.printer.result(Ok(summary), |summary| (Outcome::Yes, output::solution(summary, self.flags.notation)))
    }

    fn read(&self, journal: &Journal) -> Result<Standing, Failure> {
        let standing = journal.entries().and_then(|entries| Standing::new(&self.problem, &journal.header, &entries));
        standing.map_err(Failure::BadInput)
    }

    /// Searches the open parts of this process's share.
    async fn search(&mut self, journal: &mut Journal, standing: &mut Standing) -> Result<(), Failure> {
        let (Share { index, count }, parts) = (self.flags.part.unwrap_or(Share::WHOLE), standing.parts());
        let share = (index..parts).step_by(count as usize);
        let searched = plan::facing(&self.problem, journal.header.backwards);
        output::say_on_interrupt(self.outlook(standing)?);
        if journal.header.full_tables && share.clone().any(|part| standing.is_open(part)) {
            self.session.get_full_tables(&searched);
        }
        let (mut read_at, end) = (Instant::now(), self.flags.time_limit.map(|limit| Instant::now() + limit));
        for part in share.clone() {
            if read_at.elapsed() >= REREAD_EVERY {
                (*standing, read_at) = (self.read(journal)?, Instant::now());
            }
            let Some(max_length) = standing.max_length().filter(|_| standing.is_open(part)) else { continue };
            output::say_on_interrupt(self.outlook(standing)?);
            let left = share.clone().filter(|&part| standing.is_open(part)).count();
            let time_left =
                standing.seconds_per_part().and_then(|time| Duration::try_from_secs_f64(time * left as f64).ok());
            let progress = self.progress(standing.best(), standing.lower_bound(), standing.nodes, time_left)?;
            let status = format!("{}, {} to do", output::progress(&progress), output::count(left as i64, "part"));
            let search = self.search_part(plan::part_request(&searched, max_length, part, parts), &status);
            let result = match end {
                Some(end) => tokio::time::timeout_at(end.into(), search).await.map_err(|_| {
                    Failure::other(anyhow!("--time-limit ran out; the same command goes on from the journal"))
                })?,
                None => search.await,
            }?;
            if result.scheme != journal.header.scheme {
                let (kept, used) = (&journal.header.scheme, &result.scheme);
                return Err(Failure::bad_input(anyhow!(
                    "the journal is of the scheme {kept}, and this solver uses {used}"
                )));
            }
            let found = result.length.map(|_| standing::read_solution(&searched, &result.moves)).transpose();
            let moves = found.map_err(Failure::Other)?.map(|found| {
                let moves = if journal.header.backwards { &found.moves().undoing().collect() } else { found.moves() };
                standing::write_moves(&self.problem, moves)
            });
            let seconds =
                result.elapsed.and_then(|time| Duration::try_from(time).ok()).unwrap_or_default().as_secs_f64();
            let entry = Entry { part, max_length, moves, nodes: result.nodes as u64, seconds };
            standing.add(&entry).and_then(|()| journal.append(&entry)).map_err(Failure::Other)?;
        }
        Ok(())
    }

    async fn search_part(
        &mut self,
        request: proto::SearchPartRequest,
        status: &str,
    ) -> Result<proto::PartResult, Failure> {
        let (mut events, mut result) = (self.session.client.search_part(request).await?.into_inner(), None);
        while let Some(response) = events.message().await? {
            self.printer.status(status);
            if let Some(Event::Result(last)) = response.event {
                result = Some(last);
            }
        }
        result.ok_or_else(|| Failure::other(anyhow!("the server sent no result")))
    }

    fn moves(&self, solution: &Solution) -> Result<String, Failure> {
        let notation = rpc::notation(self.flags.notation as i32).map_err(Failure::bad_input)?;
        Ok(notation::write(notation, &self.problem.board, solution.moves(), usize::MAX).expect("there is no limit"))
    }

    fn progress(
        &self,
        best: &Solution,
        lower: u32,
        nodes: u64,
        left: Option<Duration>,
    ) -> Result<proto::Progress, Failure> {
        Ok(proto::Progress {
            lower_bound: Some(lower as i32),
            best_length: Some(best.length() as i32),
            nodes: nodes as i64,
            elapsed: Some(self.began.elapsed().into()),
            proof_time_left: left.map(Into::into),
            best_moves: self.moves(best)?,
        })
    }

    /// What there is to show for a proof that ends now.
    fn outlook(&self, standing: &Standing) -> Result<String, Failure> {
        let progress = self.progress(standing.best(), standing.lower_bound(), standing.nodes, None)?;
        Ok(output::unproven(&progress, self.flags.notation))
    }
}
