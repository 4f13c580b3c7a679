//! The distances and the optimal moves of an array of boards.

use std::{sync::Arc, time::Duration};

use super::{
    optimal,
    prover::{Prover, Stop},
    run::{self, Options, Questions},
};
use crate::{
    engine::{engine::Engine, error::Error},
    puzzle::{Board, BoardError, Goal, Metric, Problem, Shape},
};

/// Up to so many boards are likely to be the states of some games, each a move from one of the last call. The cache
/// spares those half of their searching or more. Larger arrays would only pay for filling it.
const MOST_CACHED_ROWS: usize = 256;

/// Boards that fit a goal, each as its tiles row by row.
pub struct Rows {
    tiles: Vec<u32>,
    goal: Goal,
    metric: Metric,
}

#[derive(Debug, thiserror::Error)]
pub enum RowsError {
    #[error("{tiles} tiles are no whole number of {shape} boards")]
    Incomplete { tiles: usize, shape: Shape },
    #[error("row {0}: {1}")]
    Malformed(usize, BoardError),
    #[error("row {0}: it must have the same tiles as the goal, which repeats some")]
    OtherTiles(usize),
}

impl Rows {
    /// Checks every row, so that a bad one is found before any is searched. The goal's shape must fit a position.
    pub fn new(tiles: Vec<u32>, goal: Goal, metric: Metric) -> Result<Self, RowsError> {
        let shape = goal.shape();
        if !tiles.len().is_multiple_of(shape.cells()) {
            return Err(RowsError::Incomplete { tiles: tiles.len(), shape });
        }
        let rows = Self { tiles, goal, metric };
        (0..rows.count()).try_for_each(|index| rows.board(index).map(drop))?;
        Ok(rows)
    }

    fn count(&self) -> usize {
        self.tiles.len() / self.goal.shape().cells()
    }

    fn board(&self, index: usize) -> Result<Board, RowsError> {
        let shape = self.goal.shape();
        let tiles = &self.tiles[index * shape.cells()..][..shape.cells()];
        let labels = self.goal.board().labels();
        let read = if labels.is_some() { Board::with_repeats } else { Board::new };
        let board = read(Some(shape), tiles).map_err(|cause| RowsError::Malformed(index, cause))?;
        if board.labels() == labels { Ok(board) } else { Err(RowsError::OtherTiles(index)) }
    }

    /// `None` if the board cannot reach the goal.
    fn problem(&self, index: usize) -> Option<Problem> {
        Problem::if_solvable(self.board(index).expect("the rows have been checked"), &self.goal, self.metric)
    }
}

struct Distances(Rows);

impl Questions for Distances {
    type Answer = Option<u32>;

    fn count(&self) -> usize {
        self.0.count()
    }

    async fn answer(&self, index: usize, prover: &mut Prover) -> Result<Self::Answer, Stop> {
        let Some(problem) = self.0.problem(index) else { return Ok(None) };
        Ok(Some(prover.optimum(&problem).await?.length))
    }
}

struct OptimalMoves(Rows);

impl Questions for OptimalMoves {
    type Answer = [bool; 4];

    fn count(&self) -> usize {
        self.0.count()
    }

    async fn answer(&self, index: usize, prover: &mut Prover) -> Result<Self::Answer, Stop> {
        let Some(problem) = self.0.problem(index) else { return Ok([false; 4]) };
        let optimum = prover.optimum(&problem).await?;
        Ok(optimal::tile_directions(&optimal::find(prover, &problem, &optimum, None).await?))
    }
}

/// Each row's distance, unless it cannot reach the goal. The time limit is each row's own.
pub async fn distances(engine: Arc<Engine>, rows: Rows, time_limit: Duration) -> Result<Vec<Option<u32>>, Error> {
    answer(&engine, Distances(rows), time_limit).await
}

/// For each row, whether moving a tile up, down, left or right begins an optimal solution.
pub async fn optimal_moves(engine: Arc<Engine>, rows: Rows, time_limit: Duration) -> Result<Vec<[bool; 4]>, Error> {
    answer(&engine, OptimalMoves(rows), time_limit).await
}

async fn answer<Q: Questions>(engine: &Arc<Engine>, rows: Q, time_limit: Duration) -> Result<Vec<Q::Answer>, Error> {
    engine.tables().expect_boards(rows.count());
    let options = Options { time_limit, uses_cache: rows.count() <= MOST_CACHED_ROWS };
    let answers = run::answer_all(engine, rows, options).await;
    engine.tables().expect_boards(0);
    answers.map_err(|(row, error)| if error.is_time_out() { Error::RowUnfinished(row, error.into()) } else { error })
}
