//! `slided prove`: a proof that outlives its process, and can be shared among machines.
//!
//! A `plan` divides the proof into parts, each a call of SearchPart for any solution shorter than the
//! best, or several where its `division` has it so. The `journal` keeps their findings, and the
//! `standing` is what those prove.

mod calls;
mod division;
mod journal;
mod plan;
mod report;
mod standing;

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::anyhow;
use clap::Args;
use tonic::Code;

use self::{
    division::{Division, LONGEST_SEARCH},
    journal::{Finding, Journal, PartName, Statement},
    report::Reporter,
    standing::Standing,
};
use super::{
    Failure, Outcome,
    client::{self, Connection, Session},
    flags::{self, Metric, Notation, Share},
    goal::GoalFlags,
    input::Input,
    output::{Output, Printer},
    wording,
};
use crate::{
    puzzle::Problem,
    rpc::{self, proto},
    search::exact::prefixes::Subpart,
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
    goal: GoalFlags,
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
struct Prover<'a> {
    flags: &'a Prove,
    problem: Problem,
    session: Session,
    reporter: Reporter,
}

impl Prove {
    pub async fn run(self) -> Result<Outcome, Failure> {
        let (rows, 1) = self.input.open(&self.goal, self.notation)?.checked()? else {
            return Err(Failure::bad_input(anyhow!("prove takes one board")));
        };
        let row = rows.first()?;
        let (board, goal) = row.puzzle()?;
        let problem = rpc::problem(&board, &goal, self.metric.into());
        let problem = problem.map_err(|fault| Failure::Call(fault.into()))?;
        let session = self.connection.open(Some(flags::MAX_DURATION), 1).await?;
        let reporter = Reporter::new(Printer::new(&self.output, 1), problem.board.clone(), self.notation)?;
        let mut prover = Prover { flags: &self, problem, session, reporter };
        match self.journal.as_ref().filter(|_| !self.estimate) {
            Some(folder) => prover.prove(folder).await,
            None => prover.estimate().await,
        }?;
        Ok(prover.reporter.printer.finish())
    }
}

impl Prover<'_> {
    async fn estimate(&mut self) -> Result<(), Failure> {
        let (header, forecast) = self.plan().await?;
        self.reporter.set_effort(0, Some(forecast));
        let progress = self.reporter.progress();
        let direction = if header.backwards { ", searching from the goal" } else { "" };
        let text = if progress.lower_bound == progress.best_length {
            format!("{}, proven optimal already", wording::count(progress.best_length(), "move"))
        } else {
            let (bounds, time) = (wording::bounds(&progress), wording::rough(forecast));
            format!("The shortest solution has {bounds}. The forecast for its proof is {time}{direction}.")
        };
        self.reporter.printer.result(Ok(progress), |_| (Outcome::Yes, text))
    }

    async fn prove(&mut self, folder: &Path) -> Result<(), Failure> {
        let journal = self.do_share(folder).await.inspect_err(|_| self.reporter.note_unproven())?;
        let standing = self.read(&journal)?;
        let (progress, printer) = (self.reporter.progress(), &mut self.reporter.printer);
        if let Some(Share { index, count }) = self.flags.part {
            let (left, parts) = (standing.open_parts().count(), journal.header.parts);
            let text = format!("Share {index} of {count} is done. Of all {parts} parts, {left} are left.");
            return printer.result(Ok(progress), |_| (Outcome::Yes, text));
        }
        let summary = proto::Summary {
            length: progress.best_length,
            lower_bound: progress.lower_bound,
            optimal: Some(progress.lower_bound == progress.best_length),
            moves: progress.best_moves,
            notation: self.flags.notation as i32,
            metric: self.flags.metric.into(),
            nodes: progress.nodes,
            elapsed: progress.elapsed,
            cached: Some(false),
        };
        printer.result(Ok(summary), |summary| (Outcome::Yes, wording::solution(summary, self.flags.notation)))
    }

    /// Opens or starts the journal, and searches what is open of this process's share.
    async fn do_share(&mut self, folder: &Path) -> Result<Journal, Failure> {
        let mut journal = loop {
            match Journal::open(folder, &Statement::of(&self.problem)).map_err(Failure::BadInput)? {
                Some(journal) => break journal,
                None => Journal::create(folder, &self.plan().await?.0).map_err(Failure::Other)?,
            }
        };
        let scheme = calls::scheme(&mut self.session.client, &self.problem).await?;
        journal.check_scheme(&scheme).map_err(Failure::BadInput)?;
        let standing = self.read(&journal)?;
        if self.share(&journal).all(|part| !standing.is_open(part)) {
            return Ok(journal);
        }
        let searched = plan::facing(&self.problem, journal.header.backwards);
        if journal.header.full_tables {
            self.get_full_tables(&searched);
        }
        let end = tokio::time::sleep(self.flags.time_limit.unwrap_or(Duration::MAX));
        tokio::select! {
            biased;
            () = end => Err(Failure::other(anyhow!("--time-limit ran out; the same command goes on from the journal"))),
            done = self.search(&searched, &mut journal, standing) => done,
        }?;
        Ok(journal)
    }

    fn share(&self, journal: &Journal) -> impl Iterator<Item = u32> + Clone + use<> {
        let Share { index, count } = self.flags.part.unwrap_or(Share::WHOLE);
        (index..journal.header.parts).step_by(count as usize)
    }

    fn read(&mut self, journal: &Journal) -> Result<Standing, Failure> {
        let standing = journal.findings().and_then(|findings| Standing::new(&self.problem, &journal.header, &findings));
        let standing = standing.map_err(Failure::BadInput)?;
        self.reporter.learn(standing.best(), standing.lower_bound());
        self.reporter.set_effort(standing.nodes, None);
        Ok(standing)
    }

    async fn search(
        &mut self,
        searched: &Problem,
        journal: &mut Journal,
        mut standing: Standing,
    ) -> Result<(), Failure> {
        let (share, mut division, mut read_at) = (self.share(journal), Division::default(), Instant::now());
        let count_open = |standing: &Standing| share.clone().filter(|&part| standing.is_open(part)).count();
        let mut left = count_open(&standing);
        for part in share.clone() {
            while let Some((open, max_length)) = standing.next_open(part).zip(standing.max_length()) {
                self.reporter.set_effort(standing.nodes, standing.time_for(left));
                let (subpart, began) = (division.first_of(open), Instant::now());
                match self.search_part(searched, journal, (part, subpart), max_length, left).await {
                    Ok(finding) => {
                        division.note_finished(subpart, began.elapsed());
                        standing.add(&finding).map_err(Failure::Other)?;
                        self.reporter.learn(standing.best(), standing.lower_bound());
                        journal.append(&finding).map_err(Failure::Other)?;
                        left = left.saturating_sub((!standing.is_open(part)).into());
                    }
                    Err(Failure::Call(error))
                        if error.code == Code::DeadlineExceeded as i32
                            && division.note_unfinished(subpart, began.elapsed()) => {}
                    Err(failure) => return Err(failure),
                }
                if read_at.elapsed() >= REREAD_EVERY {
                    standing = self.read(journal)?;
                    (left, read_at) = (count_open(&standing), Instant::now());
                }
            }
        }
        Ok(())
    }

    /// Searches a subpart, with so many parts `left` in the share.
    async fn search_part(
        &mut self,
        searched: &Problem,
        journal: &Journal,
        (part, subpart): (u32, Subpart),
        max_length: u32,
        left: usize,
    ) -> Result<Finding, Failure> {
        let request = proto::SearchPartRequest {
            part: part as i32,
            parts: journal.header.parts as i32,
            subpart: subpart.index as i32,
            subparts: subpart.count as i32,
            time_limit: Some(LONGEST_SEARCH.into()),
            ..calls::part_request(searched, max_length)
        };
        let activity = format!("{} to do", wording::count(left as i64, "part"));
        let result = calls::search_part(&mut self.session.client, request, || self.reporter.status(&activity)).await?;
        // A daemon may have been replaced since the proof began.
        journal.check_scheme(&result.scheme).map_err(Failure::BadInput)?;
        let found = result.length.map(|_| standing::read_solution(searched, &result.moves)).transpose();
        let moves = found.map_err(Failure::Other)?.map(|found| {
            let moves = if journal.header.backwards { &found.moves().undoing().collect() } else { found.moves() };
            standing::write_moves(&self.problem, moves)
        });
        let (part, seconds) = (PartName::new(part, subpart), client::duration(result.elapsed).unwrap_or_default());
        Ok(Finding { part, max_length, moves, nodes: result.nodes as u64, seconds: seconds.as_secs_f64() })
    }
}
