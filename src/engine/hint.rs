//! Hints that always lead to the goal.
//!
//! A fresh search after each move could find a different plan each time, and walk a player in
//! circles. So the client carries the last plan, and a new one replaces it only if it is shorter.

use std::time::Instant;

use futures_util::future;

use super::{Answer, Engine, Error, Quality, offload};
use crate::puzzle::{Move, Moves, Problem, Solution};

pub struct Hint {
    pub answer: Answer,
    /// Each legal move, and the best solution after it.
    pub rated: Vec<(Move, Solution)>,
}

impl Engine {
    /// `inherited` is the rest of the last plan, and is ignored unless it solves the board.
    pub async fn hint(
        &self,
        problem: &Problem,
        inherited: Option<Moves>,
        rate_moves: bool,
        deadline: Instant,
    ) -> Result<Hint, Error> {
        let inherited = inherited.and_then(|moves| offload(moves.len(), || Solution::replayed(problem, moves, 0)));
        let seed = inherited.as_ref().map(Solution::moves);
        let (answer, rated) = if rate_moves {
            let permit = self.admit()?;
            // The plan that the others start from must come first, and costs no time if there is a seed.
            let first = self.work_out(problem, Quality::First, seed, deadline, &permit).await?;
            let (permit, plan) = (&permit, first.solution.moves());
            let rate = async |made: Move| {
                let back = [made.blank_direction.opposite()];
                let seed = offload(plan.len(), || Moves::cancelled(back.into_iter().chain(plan.iter())));
                Ok((made, self.best(&problem.after(made.blank_direction), Some(&seed), deadline, permit).await?))
            };
            let rated = future::try_join_all(problem.board.legal_moves().map(rate));
            future::try_join(self.best(problem, Some(plan), deadline, permit), rated).await?
        } else if let Some(answer) = self.recall(problem, Quality::Best) {
            (answer?, Vec::new())
        } else {
            (self.work_out(problem, Quality::Best, seed, deadline, &self.admit()?).await?, Vec::new())
        };

        // The first of the shortest wins, so the old plan is kept on a tie.
        let through = rated.iter().map(|(made, after): &(Move, Answer)| {
            Moves::cancelled([made.blank_direction].into_iter().chain(after.solution.moves().iter()))
        });
        let plans = seed.into_iter().chain([answer.solution.moves()]).cloned().chain(through);
        let solution = offload(answer.solution.moves().len(), || {
            let shortest = plans.min_by_key(|moves| problem.metric.length(moves))?;
            Solution::replayed(problem, shortest, answer.solution.lower_bound())
        });
        let nodes = answer.nodes + rated.iter().map(|(_, after)| after.nodes).sum::<u64>();
        Ok(Hint {
            answer: Answer { solution: solution.ok_or(Error::Internal("a plan failed its replay"))?, nodes, ..answer },
            rated: rated.into_iter().map(|(made, after)| (made, after.solution)).collect(),
        })
    }
}
