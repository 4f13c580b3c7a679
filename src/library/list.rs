//! Every solution that is optimal, or nearly so.

use std::time::Duration;

use futures_util::TryStreamExt;

use super::{Board, Error, Puzzle, Search, Solution, Solver};
use crate::engine::{self, ListRequest, Listed, MAX_LISTED, MAX_WITHIN};

/// Different solutions of one board.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SolutionList {
    /// The shortest come first.
    pub solutions: Vec<Solution>,
    /// Whether the limit left any out. It is also true if time ran out before that was known.
    pub has_more: bool,
}

impl Solver {
    /// Starts to list the solutions that are at most `within` moves longer than optimal, up to a `limit` on their number.
    ///
    /// `within` goes up to 100, and `limit` from 1 to a million. It is an error if time runs out before the list is
    /// whole or at its limit.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use slided::{Puzzle, Solver};
    /// let solver = Solver::new()?;
    /// let board = "8 6 7/2 5 4/3 0 1".parse()?;
    /// let list = |limit| solver.list(&Puzzle::of(&board), &board, 0, limit, Duration::from_secs(60)).wait();
    /// assert_eq!(list(1000)?.solutions.len(), 40);
    /// assert!(list(39)?.has_more && !list(40)?.has_more);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn list(
        &self,
        puzzle: &Puzzle,
        board: &Board,
        within: u32,
        limit: usize,
        time_limit: Duration,
    ) -> Search<SolutionList> {
        let deadline = self.deadline(time_limit);
        let start = || {
            if within > MAX_WITHIN {
                return Err(Error::invalid(format_args!("`within` is {within}, and must be from 0 to {MAX_WITHIN}")));
            }
            if !(1..=MAX_LISTED).contains(&limit) {
                return Err(Error::invalid(format_args!("`limit` is {limit}, and must be from 1 to {MAX_LISTED}")));
            }
            let request = ListRequest { problem: puzzle.problem(board)?.into(), within, limit, deadline };
            let listed = engine::list(self.engine.clone(), request).map_err(Error::of_engine)?;
            let empty = SolutionList { solutions: Vec::new(), has_more: false };
            Ok(self.engine.spawn(listed.try_fold(empty, |mut list, Listed { solution, has_more }| async move {
                list.solutions.push(Solution::of(&solution));
                Ok(SolutionList { has_more, ..list })
            })))
        };
        Search(start())
    }
}
