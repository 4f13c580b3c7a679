//! The engine, for blocking and async code alike.

use std::{io, ops::RangeInclusive, pin::pin, sync::Arc, time::Duration};

use futures_util::StreamExt;

use super::{Board, Error, Puzzle, Search, Settings, Solution};
use crate::{
    engine::{self, Admission, Engine, MAX_TIME_LIMIT, Quality, Request, ScrambleRequest},
    platform::{self, Instant, Runtime},
    puzzle::scramble,
};

/// Solves boards on a worker for each core. Keep one and share it: it holds the tables and the cache.
///
/// It builds the tables that save more time than they take, and reads those that the `slided` command has saved. It
/// writes no files unless its [`Settings`] say so. Boards may have sides up to 100.
pub struct Solver {
    pub(crate) engine: Arc<Engine>,
}

impl Solver {
    /// Starts the worker threads. They end when the solver is dropped.
    pub fn new() -> io::Result<Self> {
        Self::with_settings(Settings::default())
    }

    /// The same with a number of workers, at least one.
    pub fn with_workers(workers: usize) -> io::Result<Self> {
        Self::with_settings(Settings { workers, ..Settings::default() })
    }

    /// The same with any settings.
    pub fn with_settings(settings: Settings) -> io::Result<Self> {
        Self::on(Runtime::start()?, settings)
    }

    pub(crate) fn on(runtime: Runtime, settings: Settings) -> io::Result<Self> {
        Ok(Self { engine: Engine::start_on(runtime, settings.for_engine())? })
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
    /// let solver = Solver::new()?;
    /// let puzzle = Puzzle::new(3, 3)?.with_metric(Metric::MultiTile);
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
        let deadline = self.deadline(time_limit);
        Search(puzzle.problem(board).and_then(|problem| {
            let handle = self.engine.solve(Request::new(problem, quality, deadline, Admission::Queue));
            Ok(handle.map_err(Error::of_engine)?.map_answer(|answer| Solution::of(&answer.solution)))
        }))
    }

    /// Starts to find a board whose shortest solution is proven to have one of some lengths. It is
    /// the first that `slided scramble` gives for the seed.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use slided::{Puzzle, Solver};
    /// let solver = Solver::new()?;
    /// let limit = Duration::from_secs(60);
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
            let Puzzle { goal, metric, .. } = puzzle.clone();
            let deadline = self.deadline(time_limit);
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

    pub(super) fn deadline(&self, time_limit: Duration) -> Instant {
        self.engine.runtime().now() + time_limit.min(MAX_TIME_LIMIT)
    }
}

impl Drop for Solver {
    fn drop(&mut self) {
        self.engine.cutoff().cancel();
        platform::block_on(self.engine.tables().close(true));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_solver_can_block_and_be_dropped_within_async_code() {
        let solver = Solver::with_workers(1).unwrap();
        let puzzle = Puzzle::new(6, 6).unwrap();
        for board in (0..300).map(|seed| puzzle.shuffle(seed)) {
            let solution = solver.solve(&board.to_string(), Duration::from_millis(2)).unwrap();
            assert!(puzzle.verify(&board, &solution.directions()).unwrap().is_solved);
        }
        let orphan = solver.start(&puzzle, &puzzle.shuffle(0), Quality::Optimal, Duration::MAX);
        drop(solver);
        assert!(matches!(orphan.await, Err(Error::Failed(_))));
    }
}
