//! The moves that begin an optimal solution.

use super::prover::{Optimum, Prover, Stop};
use crate::{
    engine::error::Error,
    puzzle::{Direction, Problem},
};

/// A move of the metric that brings the goal nearer, and what is left after it.
pub struct OptimalMove {
    pub blank_direction: Direction,
    pub problem: Problem,
    pub optimum: Optimum,
}

/// Every optimal move, in an order that depends on the board alone. `last` is that of the optimal move that led here,
/// if there was one.
///
/// No move changes the distance by more than one, so a single iteration of IDA* decides each.
pub async fn find(
    prover: &mut Prover,
    problem: &Problem,
    optimum: &Optimum,
    last: Option<Direction>,
) -> Result<Vec<OptimalMove>, Stop> {
    let Problem { board, metric, .. } = problem;
    let mut found = Vec::new();
    let Some(length) = optimum.length.checked_sub(1) else { return Ok(found) };
    let longest = metric.longest_run();
    for blank_direction in Direction::ALL.into_iter().filter(|&next| metric.may_follow(last, next)) {
        let known_count = optimum.moves.iter().take(longest).take_while(|&way| way == blank_direction).count();
        for click in board.clicks(blank_direction).take(longest) {
            let problem = problem.after(click.moves());
            let rest = if click.count == known_count {
                Some(Optimum { length, moves: optimum.moves.iter_from(known_count).collect() })
            } else {
                let search = prover.optimum_within(&problem, length..=length);
                search.await.map_err(|stop| stop.timing_out_as(Error::RatingUnfinished))?
            };
            found.extend(rest.map(|optimum| OptimalMove { blank_direction, problem, optimum }));
        }
    }
    Ok(found)
}

/// Whether any of some moves takes its tiles up, down, left or right.
pub fn tile_directions(moves: &[OptimalMove]) -> [bool; 4] {
    Direction::ALL.map(|way| moves.iter().any(|made| made.blank_direction == way.opposite()))
}
