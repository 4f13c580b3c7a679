//! Many boards, answered in their order.

use std::{borrow::Borrow, cell::Cell, collections::BTreeMap, iter, rc::Rc, task::Poll, time::Duration};

use futures_util::{StreamExt, stream};

use super::{Board, Error, Puzzle, Solution, Solver};
use crate::{
    engine::{self, BatchItem, PendingTables, Quality},
    platform,
};

/// The most boards that are taken before an earlier one is answered. It bounds the answers that are held back.
const MAX_AHEAD: usize = 4096;

impl Solver {
    /// Solves many boards, each as well as it would be alone, and gives a result for each in their order.
    ///
    /// Easy boards are solved side by side. Hard ones take turns, each with the whole time limit and all of the
    /// workers. Boards are taken as they are needed, so there may be any number. The iterator blocks.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use slided::{Puzzle, Quality, Solver};
    /// let solver = Solver::new()?;
    /// let puzzle = Puzzle::new(3, 3)?;
    /// let boards = (0..1000).map(|seed| puzzle.shuffle(seed));
    /// for solution in solver.solve_many(&puzzle, boards, Quality::Optimal, Duration::from_secs(60)) {
    ///     assert!(solution?.length <= 31);
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn solve_many(
        &self,
        puzzle: &Puzzle,
        boards: impl IntoIterator<Item: Borrow<Board>>,
        quality: Quality,
        time_limit: Duration,
    ) -> impl Iterator<Item = Result<Solution, Error>> {
        let time_limit = time_limit.min(engine::MAX_TIME_LIMIT);
        let boards = boards.into_iter();
        self.engine.tables().expect_boards(boards.size_hint().0);
        let mut items = boards.enumerate().map(move |(index, board)| {
            let problem = puzzle.problem(board.borrow()).map_err(|error| (index, error))?.into();
            let arrival = self.engine.runtime().now();
            Ok((index, BatchItem { problem, quality, plan: None, arrival, time_limit, latest: None }))
        });

        let ahead = Rc::new(Cell::new(0));
        let items = stream::poll_fn({
            let ahead = ahead.clone();
            move |_| {
                // This needs no waker, because the batch is polled afresh after each answer.
                if ahead.get() == MAX_AHEAD {
                    return Poll::Pending;
                }
                Poll::Ready(items.next().inspect(|_| ahead.set(ahead.get() + 1)))
            }
        });
        let answers = engine::solve_batch(self.engine.clone(), items, PendingTables::WaitFor);
        let mut answers = Box::pin(answers.map(|answer| match answer {
            Ok((index, answer)) => {
                (index, answer.result.map(|answer| Solution::of(&answer.solution)).map_err(Error::of_engine))
            }
            Err((index, error)) => (index, Err(error)),
        }));

        let mut held_back = BTreeMap::new();
        let mut next_index = 0;
        iter::from_fn(move || {
            while !held_back.contains_key(&next_index) {
                let (index, result) = platform::block_on(answers.next())?;
                held_back.insert(index, result);
            }
            let result = held_back.remove(&next_index);
            next_index += 1;
            ahead.set(ahead.get() - 1);
            result
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn results_keep_their_order_around_bad_and_hard_boards_even_within_async_code() {
        let solver = Solver::with_workers(2).unwrap();
        let puzzle = Puzzle::new(6, 6).unwrap();
        let goal: Vec<_> = (1..36).chain([0]).collect();
        let goal = Board::new(6, 6, &goal).unwrap();
        let board = |index: usize| match index {
            0 => puzzle.shuffle(1),
            7 => "1 2/3 0".parse().unwrap(),
            _ => goal.after(&[crate::Direction::Right; 5][..index % 6]).unwrap(),
        };
        let taken = Cell::new(0);
        let boards = (0..3 * MAX_AHEAD).map(board).inspect(|_| taken.set(taken.get() + 1));
        let results = solver.solve_many(&puzzle, boards, Quality::Best, Duration::from_millis(500));
        let mut count = 0;
        for (index, result) in results.enumerate() {
            assert!(taken.get() <= index + MAX_AHEAD);
            match index {
                0 => assert!(!result.unwrap().is_optimal()),
                7 => assert!(matches!(result, Err(Error::Invalid(_)))),
                _ => assert_eq!(result.unwrap().length, index % 6),
            }
            count += 1;
        }
        assert_eq!(count, 3 * MAX_AHEAD);
    }
}
