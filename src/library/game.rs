//! Help for a player: hints during a game, and a grade after it.

use std::{sync::Arc, time::Duration};

use super::{Board, Direction, Error, Puzzle, Search, Solution, Solver, board::blank_moves};
use crate::{
    engine::{self, Admission, HintRequest, Loss, MAX_GRADED_MOVES, Quality},
    puzzle,
};

/// How well a game was played.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Grade {
    /// The shortest solution found of the board that the game began with.
    pub best: Solution,
    /// The same for the board that it ended with.
    pub remaining: Solution,
    /// How much longer than optimal the game was, if it reached the goal and the optimum is proven.
    pub excess: Option<usize>,
    /// The indices of the moves that are proven to lead away from the goal.
    pub mistakes: Vec<usize>,
    /// The moves that are proven not to bring the goal nearer. With groups and in the multi-tile metric, a move can be
    /// lost without leading away.
    pub losses: Vec<Loss>,
    /// Whether every move was judged. No mistake or loss is then missing, and the losses add up to any `excess`.
    pub mistakes_complete: bool,
}

impl Solver {
    /// Starts on a hint, which is the first move of the solution that this gives.
    ///
    /// `plan` is the last hint's solution, or empty, and `played` is what the player has done since. The
    /// new solution is never longer than taking those moves back and following the plan, so following
    /// hints always leads to the goal.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use slided::{Puzzle, Solver};
    /// let solver = Solver::new()?;
    /// let puzzle = Puzzle::new(5, 5)?;
    /// let limit = Duration::from_millis(20);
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
        let engine = self.engine.clone();
        let deadline = self.deadline(time_limit);
        Search(puzzle.problem(board).map(|problem| {
            let old_plan = puzzle::Solution::resumed(&problem, &blank_moves(plan), &blank_moves(played));
            let problem = Arc::new(problem);
            let request =
                HintRequest { problem, old_plan, quality: Quality::Best, deadline, admission: Admission::Queue };
            self.engine.spawn(async move { Ok(Solution::of(&engine::hint(&engine, request).await?.solution)) })
        }))
    }

    /// Starts to grade a game of up to 10,000 legal moves, which need not reach the goal. What is not proven within the
    /// time limit is left open.
    ///
    /// ```
    /// # use std::time::Duration;
    /// use slided::{Direction::*, Puzzle, Solver};
    ///
    /// let solver = Solver::new()?;
    /// let board = "1 2 3/4 5 6/0 7 8".parse()?;
    /// let grade = solver.grade(&Puzzle::of(&board), &board, &[Down, Up, Left, Left], Duration::from_secs(60)).wait()?;
    /// assert_eq!(grade.mistakes, [0]);
    /// assert_eq!((grade.losses[0].moves.clone(), grade.losses[0].lost), (0..1, 2));
    /// assert_eq!(grade.excess, Some(2));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn grade(&self, puzzle: &Puzzle, board: &Board, moves: &[Direction], time_limit: Duration) -> Search<Grade> {
        let engine = self.engine.clone();
        let deadline = self.deadline(time_limit);
        let start = || {
            let problem = Arc::new(puzzle.problem(board)?);
            if moves.len() > MAX_GRADED_MOVES {
                return Err(Error::invalid(format_args!("at most {MAX_GRADED_MOVES} moves can be graded")));
            }
            let is_solved = puzzle.verify_legal(board, moves)?.is_solved;
            let moves = blank_moves(moves);
            Ok(self.engine.spawn(async move {
                let grade = engine::grade(&engine, problem, &moves, is_solved, deadline).await?;
                Ok(Grade {
                    best: Solution::of(&grade.best.solution),
                    remaining: Solution::of(&grade.remaining.solution),
                    excess: grade.excess.map(|excess| excess as usize),
                    mistakes: grade.mistakes.into_iter().map(|number| number - 1).collect(),
                    losses: grade.losses,
                    mistakes_complete: grade.is_complete,
                })
            }))
        };
        Search(start())
    }
}
