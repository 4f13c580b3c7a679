//! Clicks: the one that some moves begin with, and how good each is.

use std::time::Duration;

use super::{Board, Direction, Puzzle, Search, Solution, Solver, board::blank_moves};
use crate::{
    engine::{self, Admission, HintRequest, Quality},
    puzzle,
};

/// One move of the multi-tile metric: a tile slides towards the blank, with every tile between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Click {
    /// The farthest tile that moves.
    pub tile: u32,
    /// The cell that it leaves, counted row by row from 0.
    pub cell: usize,
    /// The number of tiles that move.
    pub count: usize,
    /// The way that they go.
    pub direction: Direction,
}

/// A legal move, and what is known of the distance after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rating {
    /// The move. In the single-tile metric it slides one tile.
    pub click: Click,
    /// The length of the shortest solution found after it.
    pub length: usize,
    /// No solution after it is shorter than this.
    pub lower_bound: usize,
}

impl Click {
    fn of(puzzle::Click { tile, cell, count, blank_direction }: puzzle::Click) -> Self {
        Self { tile, cell, count, direction: Direction::from_blank(blank_direction) }
    }
}

impl Board {
    /// The click that makes the first run of some moves, as far as that can be made.
    ///
    /// ```
    /// use slided::{Board, Direction::*};
    ///
    /// let board: Board = "1 2 3/4 5 6/0 7 8".parse()?;
    /// assert_eq!(board.first_click(&[Left, Left]).unwrap().tile, 8);
    /// # Ok::<(), slided::Error>(())
    /// ```
    pub fn first_click(&self, moves: &[Direction]) -> Option<Click> {
        self.0.first_click(&blank_moves(moves)).map(Click::of)
    }
}

impl Solver {
    /// Starts to solve a board and to rate every legal move of the puzzle's metric, as well as the time limit allows.
    ///
    /// ```
    /// # use std::time::Duration;
    /// use slided::{Metric, Puzzle, Solver};
    ///
    /// let puzzle = Puzzle::new(3, 3)?.with_metric(Metric::MultiTile);
    /// let solver = Solver::new()?;
    /// let board = "1 2 3/4 5 6/0 7 8".parse()?;
    /// let (solution, ratings) = solver.rate_moves(&puzzle, &board, Duration::from_secs(60)).wait()?;
    /// assert_eq!(solution.length, 1);
    /// let lengths: Vec<_> = ratings.iter().map(|rating| (rating.click.tile, rating.length)).collect();
    /// assert_eq!(lengths, [(4, 2), (1, 2), (7, 1), (8, 0)]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn rate_moves(&self, puzzle: &Puzzle, board: &Board, time_limit: Duration) -> Search<(Solution, Vec<Rating>)> {
        let engine = self.engine.clone();
        let deadline = self.deadline(time_limit);
        Search(puzzle.problem(board).map(|problem| {
            let problem = problem.into();
            let request =
                HintRequest { problem, old_plan: None, quality: Quality::Best, deadline, admission: Admission::Queue };
            let rating = |engine::Rating { click, length, lower_bound }| Rating {
                click: Click::of(click),
                length: length as usize,
                lower_bound: lower_bound as usize,
            };
            self.engine.spawn(async move {
                let hint = engine::rated_hint(&engine, request).await?;
                Ok((Solution::of(&hint.answer.solution), hint.rated.into_iter().map(rating).collect()))
            })
        }))
    }
}
