//! Starts or opens a journal, and searches the parts that it lacks.

use std::{path::Path, sync::Arc, time::Duration};

use super::{
    backend::{Backend, PartResult},
    coverage::Coverage,
    error::Error,
    journal::{self, Header, Journal, PartName, Record, Statement, TableRecord},
    plan,
    scheme::{self, Share},
    status::{Activity, Reporter, Status},
    subparts::{LONGEST_SEARCH, SubpartSizer},
};
use crate::{
    engine::{MAX_TIME_LIMIT, Part},
    platform::Runtime,
    puzzle::{Problem, Solution},
    search::exact::prefixes::Subpart,
};

/// How often the journal is read, for what other processes have added. A shorter solution of theirs saves work here.
const READ_EVERY: Duration = Duration::from_secs(30);

pub struct Request<'a> {
    pub problem: Arc<Problem>,
    /// The journal's folder, which processes may share.
    pub journal: &'a Path,
    pub share: Share,
    /// How long to search parts for. Making a plan and getting tables come before it.
    pub time_limit: Duration,
}

/// Searches what is open of a share, and returns what the journal then proves. `report` hears of every change.
///
/// It blocks while it reads and writes the journal, so it needs a thread that serves nothing else.
pub async fn prove<B: Backend>(
    mut backend: B,
    runtime: &Runtime,
    request: Request<'_>,
    mut report: impl FnMut(&Status),
) -> Result<Coverage, Error<B::Error>> {
    let Request { problem, journal: folder, share, time_limit } = request;
    let mut reporter = Reporter::new(&mut report);
    let solver = scheme::identify(&mut backend, &problem).await.map_err(Error::Backend)?;
    let journal = loop {
        if let Some(journal) = Journal::open(folder, &Statement::of(&problem))? {
            break journal;
        }
        journal::prepare_folder(folder)?;
        let plan = plan::make(&mut backend, &problem, &mut reporter).await?;
        let header = Header {
            statement: Statement::of(&problem),
            scheme: solver.scheme.clone(),
            parts: plan.parts(),
            backwards: plan.backwards,
            full_tables: plan.full_tables,
            lower_bound: plan.best.lower_bound(),
            moves: journal::write_moves(&problem, plan.best.moves()),
            version: solver.version.clone(),
        };
        // Another process may have been first, and then its header is the one to go by.
        Journal::create(folder, &header)?;
    };
    journal.check_scheme(&solver.scheme)?;

    let coverage = Coverage::new(problem.clone(), &journal.header)?;
    let searched = if journal.header.backwards { scheme::reversed(&problem) } else { problem.clone() };
    let mut runner = Runner { backend, runtime, reporter, problem, searched, share, journal, coverage, parts_left: 0 };
    runner.read_journal()?;
    if runner.parts_left > 0 {
        journal::prepare_folder(folder)?;
        if runner.journal.header.full_tables {
            plan::get_full_tables(&mut runner.backend, &runner.searched, &mut runner.reporter).await;
        }
        tokio::select! {
            biased;
            () = runtime.sleep_until(runtime.now() + time_limit.min(MAX_TIME_LIMIT)) => return Err(Error::TimeRanOut),
            done = runner.search_share() => done?,
        }
        runner.read_journal()?;
    }
    Ok(runner.coverage)
}

struct Runner<'a, B> {
    backend: B,
    runtime: &'a Runtime,
    reporter: Reporter<'a>,
    problem: Arc<Problem>,
    /// What parts search: the problem, or its reverse.
    searched: Arc<Problem>,
    share: Share,
    journal: Journal,
    coverage: Coverage,
    /// The open parts of the share.
    parts_left: usize,
}

impl<B: Backend> Runner<'_, B> {
    async fn search_share(&mut self) -> Result<(), Error<B::Error>> {
        let mut sizer = SubpartSizer::default();
        let mut last_read = self.runtime.now();
        for part in self.share.parts(self.coverage.parts()) {
            while let Some((open, max_length)) = self.coverage.next_open(part).zip(self.coverage.max_length()) {
                let subpart = sizer.first_of(open);
                let began = self.runtime.now();
                let outcome = self.search(part, subpart, max_length).await;
                let time = self.runtime.now() - began;
                match outcome {
                    Ok(result) => {
                        sizer.note_finished(subpart, time);
                        self.record(PartName::new(part, subpart), max_length, result)?;
                        self.parts_left -= usize::from(!self.coverage.is_open(part));
                        self.report();
                    }
                    Err(error) if B::is_time_out(&error) && sizer.note_unfinished(subpart, time) => {}
                    Err(error) => return Err(Error::Backend(error)),
                }
                if self.runtime.now() - last_read >= READ_EVERY {
                    last_read = self.runtime.now();
                    match self.read_journal() {
                        // The share needs nothing from the others, and the next read goes on where this one stopped.
                        Err(Error::Journal(error @ journal::Error::Read { .. })) => tracing::warn!("{error}"),
                        outcome => outcome?,
                    }
                }
            }
        }
        Ok(())
    }

    async fn search(&mut self, index: u32, subpart: Subpart, max_length: u32) -> Result<PartResult, B::Error> {
        let part = Part { problem: self.searched.clone(), max_length, index, count: self.coverage.parts(), subpart };
        let report = |_| self.reporter.show(Activity::Searching(self.parts_left));
        self.backend.search_part(part, Some(LONGEST_SEARCH), report).await
    }

    fn record(&mut self, part: PartName, max_length: u32, result: PartResult) -> Result<(), Error<B::Error>> {
        let PartResult { answer, elapsed, scheme, version } = result;
        // A daemon may have been replaced since the proof began.
        self.journal.check_scheme(&scheme)?;
        let write = |found: Solution| match self.journal.header.backwards {
            true => journal::write_moves(&self.problem, &found.moves().undoing().collect()),
            false => journal::write_moves(&self.problem, found.moves()),
        };
        let record = Record {
            part,
            max_length,
            moves: answer.solution.map(write),
            nodes: answer.nodes,
            seconds: elapsed.as_secs_f64(),
            version,
            tables: answer.tables.into_iter().map(TableRecord::from).collect(),
        };
        // A record that contradicts the journal is written too, so that every other process refuses that journal. One that
        // cannot be written still has its solution reported.
        let written = self.journal.append(&record);
        self.coverage.add(&record)?;
        Ok(written.inspect_err(|_| self.report())?)
    }

    fn read_journal(&mut self) -> Result<(), Error<B::Error>> {
        let outcome = self.journal.read_new(|record| Ok(self.coverage.add(&record)?));
        self.parts_left = self.share.parts(self.coverage.parts()).filter(|&part| self.coverage.is_open(part)).count();
        self.report();
        outcome
    }

    fn report(&mut self) {
        self.reporter.update(|status| {
            *status = Status {
                best: Some(self.coverage.best().clone()),
                nodes: self.coverage.nodes(),
                time_left: self.coverage.time_for(self.parts_left),
                activity: Activity::Searching(self.parts_left),
            }
        });
    }
}
