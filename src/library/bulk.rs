//! True distances in bulk, for environments, benchmarks and training.

use std::{ops::RangeInclusive, time::Duration};

use super::{Error, Puzzle, Search, Solver};
use crate::{
    engine::{self, MAX_TIME_LIMIT, Rows, TrainingRequest, TrainingRows},
    puzzle::scramble::MAX_DISTANCE,
};

/// Different boards with their distances and optimal moves, a row for each.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TrainingSet {
    /// The tiles of one board after another, as [`Solver::distances`] takes them.
    pub boards: Vec<u32>,
    /// The optimal length of each board.
    pub distances: Vec<u32>,
    /// Those of each board, as [`Solver::optimal_moves`] gives them.
    pub optimal_moves: Vec<[bool; 4]>,
}

impl Solver {
    /// Starts to find the optimal length of many boards, with `None` for each that cannot reach the goal.
    ///
    /// `boards` has the tiles of one board after another, each row by row. The time limit is each board's own. A board
    /// that is malformed, or is not proven in time, fails the call with an error that names its row, counted from 0.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use slided::{Puzzle, Solver};
    /// let solver = Solver::new()?;
    /// let boards = [[1, 2, 0, 3], [2, 1, 3, 0], [1, 2, 3, 0]].concat();
    /// let distances = solver.distances(&Puzzle::new(2, 2)?, boards, Duration::from_secs(60)).wait()?;
    /// assert_eq!(distances, [Some(1), None, Some(0)]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn distances(
        &self,
        puzzle: &Puzzle,
        boards: impl Into<Vec<u32>>,
        time_limit: Duration,
    ) -> Search<Vec<Option<u32>>> {
        let call = |rows| engine::distances(self.engine.clone(), rows, time_limit.min(MAX_TIME_LIMIT));
        Search(rows(puzzle, boards.into()).map(|rows| self.engine.spawn(call(rows))))
    }

    /// Starts to find, for each of many boards, whether moving a tile up, down, left or right begins an optimal solution.
    ///
    /// None does if the board is solved or cannot be. In the multi-tile metric, that first move may go on to push more
    /// tiles. The rest is as for [`Self::distances`].
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use slided::{Puzzle, Solver};
    /// let solver = Solver::new()?;
    /// let moves = solver.optimal_moves(&Puzzle::new(2, 2)?, [1, 2, 0, 3], Duration::from_secs(60)).wait()?;
    /// assert_eq!(moves, [[false, false, true, false]]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn optimal_moves(
        &self,
        puzzle: &Puzzle,
        boards: impl Into<Vec<u32>>,
        time_limit: Duration,
    ) -> Search<Vec<[bool; 4]>> {
        let call = |rows| engine::optimal_moves(self.engine.clone(), rows, time_limit.min(MAX_TIME_LIMIT));
        Search(rows(puzzle, boards.into()).map(|rows| self.engine.spawn(call(rows))))
    }

    /// Starts to make `count` different boards, divided evenly over some distances as far as each has enough.
    ///
    /// A seed gives the same rows on every machine, whatever the tables and workers. They are shuffled, but in a set of
    /// more than 1,000 several rows lie on one optimal path. So draw a test set with another seed, and do not split one
    /// off. The time limit is each row's own. A set has at most 2²⁸ tiles in all, and at most one for each 32 bytes
    /// that the process may use.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use slided::{Puzzle, Solver};
    /// let solver = Solver::new()?;
    /// let set = solver.training_set(&Puzzle::new(4, 4)?, 2026, 100, 1..=20, Duration::from_secs(60)).wait()?;
    /// assert_eq!(set.boards.len(), 100 * 16);
    /// // Only two boards are one move from the goal.
    /// assert_eq!(set.distances.iter().filter(|&&distance| distance == 1).count(), 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn training_set(
        &self,
        puzzle: &Puzzle,
        seed: u64,
        count: usize,
        distances: RangeInclusive<u32>,
        time_limit: Duration,
    ) -> Search<TrainingSet> {
        let start = || {
            puzzle.searchable()?;
            let Puzzle { goal, metric, .. } = puzzle.clone();
            let most = engine::max_training_cells() / goal.shape().cells();
            if count > most {
                return Err(Error::invalid(format_args!(
                    "`count` is {count}, and for this size must be at most {most}"
                )));
            }
            if distances.is_empty() || *distances.end() > MAX_DISTANCE {
                let (min, max) = distances.into_inner();
                return Err(Error::invalid(format_args!(
                    "the distances are from {min} to {max}, and must be in order and at most {MAX_DISTANCE}"
                )));
            }
            let time_limit = time_limit.min(MAX_TIME_LIMIT);
            let request = TrainingRequest { goal, metric, seed, count, distances, time_limit };
            let rows = self.engine.spawn(engine::training_set(self.engine.clone(), request));
            Ok(rows.map_answer(|TrainingRows { tiles, distances, optimal_moves }| TrainingSet {
                boards: tiles,
                distances,
                optimal_moves,
            }))
        };
        Search(start())
    }
}

fn rows(puzzle: &Puzzle, tiles: Vec<u32>) -> Result<Rows, Error> {
    puzzle.searchable()?;
    Rows::new(tiles, puzzle.goal.clone(), puzzle.metric).map_err(Error::invalid)
}
