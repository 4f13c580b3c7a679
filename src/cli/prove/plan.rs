//! Sets a proof up: finds a solution to beat, and chooses the direction and the number of parts by a forecast.

use std::time::Duration;

use anyhow::anyhow;

use super::{
    super::Failure,
    Prover, calls,
    journal::{Header, Statement},
    standing::write_moves,
};
use crate::{
    engine::{MAX_PART_LENGTH, MAX_PARTS},
    puzzle::{Problem, Solution},
    tables::Recipe,
};

/// The time for the first solution to beat.
const FIRST_SOLVE: Duration = Duration::from_secs(1);
/// A longer search for one gets this share of the forecast, up to a limit. Two moves less save five
/// sixths of a proof.
const SOLVE_SHARE: u32 = 20;
const LONGEST_SOLVE: Duration = Duration::from_secs(30);
/// A proof that is forecast to take longer than this gets full tables, and one that takes longer with
/// them is forecast backwards too, which needs another set.
const WORTH_TABLES: Duration = Duration::from_secs(30);
const WORTH_TURNING: Duration = Duration::from_secs(120);
/// The mean time of a part. The longest takes several times that.
const PART_TIME: Duration = Duration::from_secs(10);
/// The fewest parts, so that dozens of shares all get about the same number.
const MIN_PARTS: u32 = 128;

/// The problem that parts search: this one, or the one from its goal to its board.
pub fn facing(problem: &Problem, backwards: bool) -> Problem {
    if !backwards {
        return problem.clone();
    }
    Problem::new(problem.goal.board().clone(), problem.board.clone().into(), problem.metric)
        .expect("moves can be undone")
}

/// A search from the goal needs one board to start from, and one with dynamic tables turns by itself.
fn may_gain_by_turning(problem: &Problem) -> bool {
    problem.goal.groups().is_none() && !matches!(Recipe::full_for(problem), Some(Recipe::Dynamic(_)))
}

/// What is known before any part is searched.
struct Opening {
    best: Solution,
    lower_bound: u32,
}

impl Prover<'_> {
    /// A journal's header, and the forecast for its parts. An estimate spends no more than the first
    /// second on finding a solution.
    pub(super) async fn plan(&mut self) -> Result<(Header, Duration), Failure> {
        let (problem, mut opening) = (self.problem.clone(), self.shorten(None, FIRST_SOLVE).await?);
        let length = opening.best.length();
        if length > MAX_PART_LENGTH && opening.lower_bound < length {
            let cause = anyhow!("the best solution has {length} moves, and a proof takes up to {MAX_PART_LENGTH}");
            return Err(Failure::bad_input(cause));
        }
        let mut time = self.forecast(&problem, &opening).await?;
        let full_tables = time > WORTH_TABLES;
        if full_tables && self.get_full_tables(&problem) {
            time = self.forecast(&problem, &opening).await?;
        }
        if !self.flags.estimate && time / SOLVE_SHARE > FIRST_SOLVE {
            opening = self.shorten(Some(opening), (time / SOLVE_SHARE).min(LONGEST_SOLVE)).await?;
            if opening.best.length() < length {
                time = self.forecast(&problem, &opening).await?;
            }
        }
        let mut backwards = false;
        if time > WORTH_TURNING && may_gain_by_turning(&problem) {
            let turned = facing(&problem, true);
            self.get_full_tables(&turned);
            let other = self.forecast(&turned, &opening).await?;
            (backwards, time) = (other < time, other.min(time));
        }
        let header = Header {
            statement: Statement::of(&problem),
            scheme: calls::scheme(&mut self.session.client, &problem).await?,
            parts: (time.div_duration_f64(PART_TIME) as u32).clamp(MIN_PARTS, MAX_PARTS),
            backwards,
            full_tables,
            lower_bound: opening.lower_bound,
            moves: write_moves(&problem, opening.best.moves()),
        };
        Ok((header, time))
    }

    /// Looks for a solution to beat, or for a shorter one than is known.
    async fn shorten(&mut self, mut known: Option<Opening>, time: Duration) -> Result<Opening, Failure> {
        let mut learn = |found: Option<Solution>, bound: u32| {
            let (best, lower_bound) = known.take().map(|known| (known.best, known.lower_bound)).unzip();
            let best = best.into_iter().chain(found).min_by_key(Solution::length);
            known = best.map(|best| Opening { best, lower_bound: bound.max(lower_bound.unwrap_or(0)) });
            known.iter().for_each(|known| self.reporter.learn(&known.best, known.lower_bound));
            self.reporter.status("finding a solution to beat");
        };
        let (best, bound) = calls::solve(&mut self.session.client, &self.problem, time, &mut learn).await?;
        learn(Some(best), bound);
        Ok(known.expect("a solution has been found"))
    }

    async fn forecast(&mut self, searched: &Problem, opening: &Opening) -> Result<Duration, Failure> {
        if opening.lower_bound >= opening.best.length() {
            return Ok(Duration::ZERO);
        }
        let max_length = opening.best.length() - searched.position.length_step(searched.metric);
        calls::forecast(&mut self.session.client, searched, max_length, || self.reporter.status("making a forecast"))
            .await
    }

    pub(super) fn get_full_tables(&self, searched: &Problem) -> bool {
        let report = |share: f64| self.reporter.status(&format!("building tables, {:.0}% done", 100.0 * share));
        self.session.get_full_tables(searched, report)
    }
}
