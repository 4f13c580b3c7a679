//! Finds boards at a proven distance.
//!
//! A candidate is accepted or rejected by its true distance alone. One that cannot be decided in
//! time ends the call rather than being passed over, or the boards would depend on the machine.

use std::{ops::RangeInclusive, time::Instant};

use super::{Bounds, Caller, Engine, Error, Permit, Quality};
use crate::{
    puzzle::{Board, Metric, scramble::Candidates},
    search::exact,
};

impl Engine {
    /// The next candidate whose distance is in the range, with that distance.
    pub async fn deal(
        &self,
        candidates: &mut Candidates,
        range: &RangeInclusive<u32>,
        deadline: Instant,
        permit: &Permit,
    ) -> Result<(Board, u32), Error> {
        let (min, max) = (*range.start(), *range.end());
        let excluded = |bounds: &Bounds| bounds.lower > max || bounds.upper().is_some_and(|upper| upper < min);
        while !self.shared.is_past(deadline) {
            tokio::task::coop::consume_budget().await;
            let (problem, way_back) = candidates.propose();
            let lower = exact::lower_bound(&problem.position, problem.metric);
            // A single-tile distance has the parity of its bound.
            let wrong_parity = problem.metric == Metric::SingleTile && min == max && lower % 2 != min % 2;
            if lower > max || wrong_parity {
                continue;
            }
            let answer = if let Some(answer) = self.recall(&problem, Quality::Optimal) {
                answer?
            } else {
                let mut search =
                    self.search(&problem, Quality::Optimal, way_back.as_ref(), deadline, Caller::Busy, permit);
                match search.wait_until(excluded).await {
                    Ok(bounds) if excluded(&bounds) => continue,
                    Err(Error::Unproven { .. }) => break,
                    outcome => self.conclude(&problem, search, outcome?)?,
                }
            };
            if range.contains(&answer.solution.length()) {
                candidates.accept();
                return Ok((problem.board, answer.solution.length()));
            }
        }
        Err(self.shared.out_of_time(Error::ScrambleUnfinished))
    }
}
