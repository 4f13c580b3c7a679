//! A proof with a journal.

use std::{
    path::PathBuf,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use futures_util::{FutureExt, future::BoxFuture};
use tokio::sync::watch;

use super::{Board, Error, Puzzle, Solution, Solver};
use crate::{
    engine::{self, Engine, Progress, Unproven},
    platform,
    proof::{self, Request, Share, Status},
    puzzle::Problem,
};

impl Solver {
    /// Starts to prove a board's shortest solution, and keeps each finished part of that in the folder `journal`.
    ///
    /// A proof that is dropped, killed or out of time goes on from there at the next call, or in `slided prove`. The time
    /// limit is for searching parts. Before that, a new proof spends up to a minute on a solution to beat and a
    /// forecast, and a long one gets its tables.
    ///
    /// ```
    /// use std::time::Duration;
    /// use slided::{Puzzle, Solver};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let journal = folder.path().join("board.journal");
    /// let solver = Solver::new()?;
    /// let board = "15 14 1 6/9 11 4 12/0 10 7 3/13 8 5 2".parse()?;
    /// let solution = solver.prove(&Puzzle::of(&board), &board, journal, Duration::from_secs(3600)).wait()?;
    /// assert!(solution.length == 52 && solution.is_optimal());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn prove(&self, puzzle: &Puzzle, board: &Board, journal: impl Into<PathBuf>, time_limit: Duration) -> Proof {
        let (sender, status) = watch::channel(Status::default());
        let engine = self.engine.clone();
        let problem = puzzle.problem(board);
        let journal = journal.into();
        // A thread of its own, because a slow disk must not delay the deadlines of other searches.
        let task = self.engine.runtime().spawn_blocking(move || run(&engine, problem?, journal, time_limit, &sender));
        let outcome = task.map(|ended| ended.map_err(|error| Error::of_engine(error.into()))?);
        Proof { outcome: outcome.boxed(), status }
    }
}

/// Blocks until the proof ends, or until no one is left to hear of its status.
fn run(
    engine: &Engine,
    problem: Problem,
    journal: PathBuf,
    time_limit: Duration,
    status: &watch::Sender<Status>,
) -> Result<Solution, Error> {
    let request = Request { problem: Arc::new(problem), journal: &journal, share: Share::WHOLE, time_limit };
    let proof = proof::prove(engine, engine.runtime(), request, |latest| drop(status.send_replace(latest.clone())));
    let outcome = platform::block_on(async {
        tokio::select! {
            outcome = proof => outcome,
            () = status.closed() => Err(proof::Error::Backend(engine::Error::ShuttingDown)),
        }
    });
    outcome.map(|coverage| Solution::of(coverage.best())).map_err(|error| error_of(error, &status.borrow()))
}

fn error_of(error: proof::Error<engine::Error>, status: &Status) -> Error {
    match error {
        proof::Error::Backend(error) => Error::of_engine(error),
        proof::Error::Journal(error) if error.is_io() => Error::Failed(error.to_string()),
        proof::Error::Unsound(_) => Error::Failed(error.to_string()),
        proof::Error::Journal(_) | proof::Error::TooLong(_) => Error::invalid(error),
        proof::Error::TimeRanOut => Error::of_engine(engine::Error::Unproven(Box::new(Unproven {
            lower_bound: status.best.as_ref().map_or(0, |best| best.lower_bound()),
            best: status.best.clone(),
            proof_time_left: status.time_left,
        }))),
    }
}

/// A proof that is under way. Await it on any executor, or [wait](Self::wait) for it. Dropping it stops it, and loses
/// only the part that is being searched.
#[must_use = "dropping a proof stops it"]
pub struct Proof {
    outcome: BoxFuture<'static, Result<Solution, Error>>,
    status: watch::Receiver<Status>,
}

impl Proof {
    /// Blocks this thread until the proof ends.
    pub fn wait(self) -> Result<Solution, Error> {
        platform::block_on(self)
    }

    /// Both bounds, the nodes of all parts in the journal, and a forecast. It is `None` until there is a solution.
    pub fn progress(&self) -> Option<Progress> {
        let status = self.status.borrow();
        status.best.as_ref().map(|best| Progress {
            lower_bound: best.lower_bound() as usize,
            best_length: Some(best.length() as usize),
            nodes: status.nodes,
            proof_time_left: status.time_left,
        })
    }
}

impl Future for Proof {
    type Output = Result<Solution, Error>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        self.outcome.poll_unpin(cx)
    }
}

#[cfg(test)]
mod tests {
    use std::{fs, thread};

    use super::*;

    /// A header for Rosetta Code's board, with a bound of 40 and a solution of 64 moves. The shortest has 52.
    const HEADER: &str = include_str!("../../tests/journals/format-1/proof");

    #[test]
    fn a_proof_goes_on_from_its_journal_and_refuses_that_of_another_board() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("proof"), HEADER).unwrap();
        let solver = Solver::with_workers(2).unwrap();
        let board = "15 14 1 6/9 11 4 12/0 10 7 3/13 8 5 2".parse().unwrap();
        let puzzle = Puzzle::of(&board);
        let prove = |board, time_limit| solver.prove(&puzzle, board, folder.path(), time_limit);

        let Err(Error::TimeRanOut(time_out)) = prove(&board, Duration::ZERO).wait() else { panic!("it had no time") };
        assert_eq!((time_out.lower_bound, time_out.best.unwrap().length), (Some(40), 64));
        let dropped = prove(&board, Duration::MAX);
        while dropped.progress().is_none_or(|progress| progress.nodes == 0) {
            thread::sleep(Duration::from_millis(1));
        }
        drop(dropped);
        let solution = prove(&board, Duration::MAX).wait().unwrap();
        assert_eq!((solution.length, solution.lower_bound), (52, 52));
        assert!(puzzle.verify(&board, &solution.directions()).unwrap().is_solved);
        assert!(matches!(prove(&puzzle.shuffle(1), Duration::MAX).wait(), Err(Error::Invalid(_))));
    }
}
