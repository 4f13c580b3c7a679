//! The engine, for blocking and async code alike.

use std::{
    io,
    ops::RangeInclusive,
    pin::{Pin, pin},
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use futures_util::{FutureExt, StreamExt};

use super::{Board, Direction, Error, Puzzle, Solution, board::blank_moves};
use crate::{
    engine::{
        self, Admission, Engine, Handle, HintRequest, Progress, Quality, Request, ScrambleRequest, Settings,
        TableSettings,
    },
    platform::{self, Instant, Runtime},
    puzzle::{self, scramble},
    tables::Store,
};

/// Solves boards on a worker for each core. Keep one and share it: it holds the tables and the cache.
///
/// It builds the tables that its work repays, and reads those that the `slided` command has saved in
/// the user's cache folder. It writes no files. Boards may have sides up to 100.
pub struct Solver {
    engine: Arc<Engine>,
}

impl Solver {
    /// Starts the worker threads. They end when the solver is dropped.
    pub fn new() -> io::Result<Self> {
        Self::with_workers(Settings::default().workers)
    }

    /// The same with a number of workers, at least one.
    pub fn with_workers(workers: usize) -> io::Result<Self> {
        let tables = TableSettings { store: Store::of_user(), ..Default::default() };
        let settings = Settings { workers: workers.max(1), tables, ..Settings::default() };
        Ok(Self { engine: Engine::start_on(Runtime::start()?, settings)? })
    }

    /// The shortest way found within the time limit to take a board, such as `1 2 3/4 5 6/0 7 8`, to
    /// the order 1, 2, .. with the blank last. It returns sooner if it proves a solution optimal.
    ///
    /// This blocks. [`Self::start`] does not, and takes any goal, metric and quality.
    pub fn solve(&self, board: &str, time_limit: Duration) -> Result<Solution, Error> {
        let board = board.parse()?;
        self.start(&Puzzle::of(&board), &board, Quality::Best, time_limit).wait()
    }

    /// Starts to solve a board.
    ///
    /// ```
    /// use std::time::Duration;
    /// use slided::{Error, Metric, Puzzle, Quality, Solver};
    ///
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let (solver, puzzle) = (Solver::new()?, Puzzle::new(3, 3)?.with_metric(Metric::MultiTile));
    /// let board = "1 2 3/4 5 6/0 7 8".parse()?;
    /// let solution = solver.start(&puzzle, &board, Quality::Optimal, Duration::from_secs(60)).await?;
    /// assert_eq!((solution.moves.as_str(), solution.length), ("LL", 1));
    ///
    /// let large = Puzzle::new(9, 9)?;
    /// let outcome = solver.start(&large, &large.shuffle(1), Quality::Optimal, Duration::from_millis(10)).await;
    /// assert!(matches!(outcome, Err(Error::TimeRanOut(_))));
    /// # Ok(())
    /// # }
    /// ```
    pub fn start(&self, puzzle: &Puzzle, board: &Board, quality: Quality, time_limit: Duration) -> Search {
        let deadline = deadline(time_limit);
        Search(puzzle.problem(board).and_then(|problem| {
            let handle = self.engine.solve(Request::new(problem, quality, deadline, Admission::Queue));
            Ok(handle.map_err(Error::of_engine)?.map_answer(|answer| Solution::of(&answer.solution)))
        }))
    }

    /// Starts on a hint, which is the first move of the solution that this gives.
    ///
    /// `plan` is the last hint's solution, or empty, and `played` is what the player has done since. The
    /// new solution is never longer than taking those moves back and following the plan, so following
    /// hints always leads to the goal.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use slided::{Puzzle, Solver};
    /// let (solver, puzzle, limit) = (Solver::new()?, Puzzle::new(5, 5)?, Duration::from_millis(20));
    /// let board = puzzle.shuffle(7);
    /// let plan = solver.hint(&puzzle, &board, &[], &[], limit).wait()?.directions();
    /// let board = board.after(&plan[..1]).unwrap();
    /// assert!(solver.hint(&puzzle, &board, &plan, &plan[..1], limit).wait()?.length < plan.len());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn hint(
        &self,
        puzzle: &Puzzle,
        board: &Board,
        plan: &[Direction],
        played: &[Direction],
        time_limit: Duration,
    ) -> Search {
        let (engine, deadline) = (self.engine.clone(), deadline(time_limit));
        Search(puzzle.problem(board).map(|problem| {
            let old_plan = puzzle::Solution::resumed(&problem, &blank_moves(plan), &blank_moves(played));
            let problem = Arc::new(problem);
            let request = HintRequest {
                problem,
                old_plan,
                quality: Quality::Best,
                rate_moves: false,
                deadline,
                admission: Admission::Queue,
            };
            self.engine.spawn(async move { Ok(Solution::of(&engine::hint(&engine, request).await?.answer.solution)) })
        }))
    }

    /// Starts to find a board whose shortest solution is proven to have one of some lengths. It is
    /// the first that `slided scramble` gives for the seed.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use slided::{Puzzle, Solver};
    /// let (solver, limit) = (Solver::new()?, Duration::from_secs(60));
    /// let board = solver.scramble(&Puzzle::new(4, 4)?, 2026, 20..=20, limit).wait()?;
    /// assert_eq!(solver.solve(&board.to_string(), limit)?.length, 20);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn scramble(
        &self,
        puzzle: &Puzzle,
        seed: u64,
        lengths: RangeInclusive<u32>,
        time_limit: Duration,
    ) -> Search<Board> {
        let start = || {
            puzzle.searchable()?;
            let (goal, metric, deadline) = (puzzle.goal.clone(), puzzle.metric, deadline(time_limit));
            let farthest = scramble::farthest(&goal, metric).unwrap_or(scramble::MAX_DISTANCE);
            if lengths.is_empty() || *lengths.start() > farthest {
                return Err(Error::invalid(format_args!("{lengths:?} has no length from 0 to {farthest}")));
            }
            let request =
                ScrambleRequest { goal, metric, seed, count: 1, distances: Some(lengths), distinct: false, deadline };
            let boards = engine::scramble(self.engine.clone(), request).map_err(Error::of_engine)?;
            Ok(self.engine.spawn(async move {
                let first = pin!(boards).next().await.unwrap_or(Err(engine::Error::ScrambleUnfinished));
                first.map(|(board, _)| Board(board))
            }))
        };
        Search(start())
    }
}

impl Drop for Solver {
    fn drop(&mut self) {
        self.engine.cutoff().cancel();
    }
}

fn deadline(time_limit: Duration) -> Instant {
    Instant::now() + time_limit.min(Duration::from_secs(u32::MAX.into()))
}

/// A search that is under way. Await it on any executor, or [wait](Self::wait) for it. Dropping it cancels it.
///
/// ```
/// # use std::{thread, time::Duration};
/// # use slided::{Puzzle, Quality, Solver};
/// let (solver, puzzle) = (Solver::new()?, Puzzle::new(6, 6)?);
/// let search = solver.start(&puzzle, &puzzle.shuffle(1), Quality::Optimal, Duration::from_secs(3600));
/// while search.progress().is_none_or(|progress| progress.nodes < 100_000) {
///     thread::sleep(Duration::from_millis(10));
/// }
/// drop(search);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "dropping a search cancels it"]
pub struct Search<T = Solution>(Result<Handle<T>, Error>);

impl<T> Search<T> {
    /// Blocks this thread until there is an answer.
    pub fn wait(self) -> Result<T, Error> {
        platform::block_on(self)
    }

    /// How far a search from [`Solver::start`] has come. It is `None` until that has needed a worker.
    pub fn progress(&self) -> Option<Progress> {
        self.0.as_ref().ok()?.progress()
    }
}

impl<T> Future for Search<T> {
    type Output = Result<T, Error>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        match &mut self.0 {
            Ok(handle) => handle.poll_unpin(cx).map_err(Error::of_engine),
            Err(error) => Poll::Ready(Err(error.clone())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_solver_can_block_and_be_dropped_within_async_code() {
        let (solver, puzzle) = (Solver::with_workers(1).unwrap(), Puzzle::new(6, 6).unwrap());
        for board in (0..300).map(|seed| puzzle.shuffle(seed)) {
            let solution = solver.solve(&board.to_string(), Duration::from_millis(2)).unwrap();
            assert!(puzzle.verify(&board, &solution.directions()).unwrap().is_solved);
        }
        let orphan = solver.start(&puzzle, &puzzle.shuffle(0), Quality::Optimal, Duration::MAX);
        drop(solver);
        assert!(matches!(orphan.await, Err(Error::Failed(_))));
    }
}
