//! The library's public face: a blocking solver, with text in and text out.

use std::{
    io,
    time::{Duration, Instant},
};

use tokio::runtime::{Builder, Runtime};

use crate::{
    engine::{Engine, Settings},
    puzzle::{Layout, Metric, Position, Problem, text},
    tables::Store,
};

/// Solves boards on a worker for each core. Keep one and share it: it holds the tables and the cache.
///
/// It uses the full tables that `slided tables build` has put in the user's cache folder.
pub struct Solver {
    engine: Engine,
    runtime: Runtime,
}

/// A solution, and what is proven about it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution {
    /// A letter for each move, saying where the tile goes: `U`, `D`, `L` or `R`.
    pub moves: String,
    /// No solution has fewer moves.
    pub lower_bound: usize,
}

impl Solution {
    /// Whether no shorter solution exists.
    pub fn is_optimal(&self) -> bool {
        self.moves.len() == self.lower_bound
    }
}

/// Why a board was not solved. Each variant holds a message that names the cause.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is not a board with sides up to 100.
    #[error("{0}")]
    Invalid(String),
    /// No moves take the board to its goal.
    #[error("{0}")]
    Unsolvable(String),
    /// The solver itself failed.
    #[error("{0}")]
    Failed(String),
}

impl Solver {
    /// Starts the worker threads. They end when the solver is dropped.
    pub fn new() -> io::Result<Self> {
        let engine = Engine::start(Settings { store: Store::of_user(), ..Settings::default() })?;
        Ok(Self { engine, runtime: Builder::new_multi_thread().worker_threads(1).enable_time().build()? })
    }

    /// The shortest way found within the time limit to take a board, such as `1 2 3/4 5 6/0 7 8`, to
    /// the order 1, 2, .. with the blank last. It returns sooner if it proves a solution optimal.
    ///
    /// # Panics
    ///
    /// This blocks, so on an async runtime's thread it panics. Use `spawn_blocking` there.
    pub fn solve(&self, board: &str, time_limit: Duration) -> Result<Solution, Error> {
        let deadline = Instant::now() + time_limit.min(Duration::from_secs(u32::MAX.into()));
        let board = text::read_board(board, None).map_err(|cause| Error::Invalid(cause.to_string()))?;
        if !Position::fits(board.shape()) {
            let (shape, limit) = (board.shape(), Position::MAX_SIDE);
            return Err(Error::Invalid(format!("{shape} is too large: sides go up to {limit}")));
        }
        let goal = Layout::BlankLast.board(board.shape());
        let problem =
            Problem::new(board, goal, Metric::SingleTile).map_err(|cause| Error::Unsolvable(cause.to_string()))?;
        let answer = self
            .runtime
            .block_on(async { self.engine.best(&problem, None, deadline, &self.engine.queue().await).await });
        let solution = answer.map_err(|cause| Error::Failed(cause.to_string()))?.solution;
        let moves = solution.moves().iter().map(|direction| direction.opposite().letter()).collect();
        Ok(Solution { moves, lower_bound: solution.lower_bound() as usize })
    }
}
