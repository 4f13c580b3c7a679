//! Sets a proof up: finds a solution to beat, and chooses the direction and the number of parts by a forecast.

use std::{sync::Arc, time::Duration};

use tokio::sync::watch;

use super::{
    backend::Backend,
    coverage::Unsound,
    error::{Error, TooLong},
    scheme,
    status::{Activity, Reporter},
};
use crate::{
    engine::{LONGEST_FORECAST, MAX_PART_LENGTH, MAX_PARTS, Part},
    puzzle::{Problem, Solution},
    tables::Recipe,
};

/// The time for the first solution to beat.
const FIRST_SOLVE: Duration = Duration::from_secs(1);
/// A longer search for one gets the forecast divided by this, up to a limit. A solution that is two moves shorter saves
/// five sixths of a proof.
const SOLVE_DIVISOR: u32 = 20;
const LONGEST_SOLVE: Duration = Duration::from_secs(30);
/// A proof that is forecast to take longer than this gets full tables.
const FULL_TABLES_ABOVE: Duration = Duration::from_secs(30);
/// One that takes longer than this with them is forecast backwards too, which needs a second set.
const BOTH_WAYS_ABOVE: Duration = Duration::from_secs(120);
/// The mean time of a part. The longest takes several times that, and a kill loses one.
const PART_TIME: Duration = Duration::from_secs(10);
/// The fewest parts, so that dozens of shares all get about the same number.
const MIN_PARTS: u32 = 128;

pub struct Plan {
    /// The solution to beat, with the bound that is proven before any part is searched.
    pub best: Solution,
    /// The time for all parts.
    pub forecast: Duration,
    /// Whether parts search from the goal to the board.
    pub backwards: bool,
    pub full_tables: bool,
}

impl Plan {
    pub(super) fn parts(&self) -> u32 {
        (self.forecast.div_duration_f64(PART_TIME) as u32).clamp(MIN_PARTS, MAX_PARTS)
    }
}

/// The plan that a proof would have if it spent no more than its first second on finding a solution.
#[cfg(feature = "cli")]
pub async fn estimate<B: Backend>(
    mut backend: B,
    problem: &Arc<Problem>,
    mut report: impl FnMut(&super::status::Status),
) -> Result<Plan, Error<B::Error>> {
    Planner { backend: &mut backend, problem, reporter: &mut Reporter::new(&mut report) }.plan(Duration::ZERO).await
}

pub async fn make<B: Backend>(
    backend: &mut B,
    problem: &Arc<Problem>,
    reporter: &mut Reporter<'_>,
) -> Result<Plan, Error<B::Error>> {
    Planner { backend, problem, reporter }.plan(LONGEST_SOLVE).await
}

/// Gets the full tables for a problem, and returns whether there were any to get.
pub async fn get_full_tables(backend: &mut impl Backend, problem: &Problem, reporter: &mut Reporter<'_>) -> bool {
    backend.get_full_tables(problem, |fraction| reporter.show(Activity::BuildingTables(fraction))).await
}

struct Planner<'a, 'r, B> {
    backend: &'a mut B,
    problem: &'a Arc<Problem>,
    reporter: &'a mut Reporter<'r>,
}

impl<B: Backend> Planner<'_, '_, B> {
    async fn plan(&mut self, longest_solve: Duration) -> Result<Plan, Error<B::Error>> {
        let problem = self.problem;
        let mut best = self.solve(None, FIRST_SOLVE).await?;
        if best.length() > MAX_PART_LENGTH && !best.is_optimal() {
            return Err(Error::TooLong(TooLong { length: best.length() }));
        }
        let mut forecast = self.forecast(problem, &best).await?;

        let full_tables = forecast > FULL_TABLES_ABOVE;
        if full_tables && get_full_tables(self.backend, problem, self.reporter).await {
            forecast = self.forecast(problem, &best).await?;
        }

        let solve_time = (forecast / SOLVE_DIVISOR).min(longest_solve);
        if solve_time > FIRST_SOLVE {
            let first_length = best.length();
            best = self.solve(Some(&best), solve_time).await?;
            if best.length() < first_length || best.is_optimal() {
                forecast = self.forecast(problem, &best).await?;
            }
        }

        let mut backwards = false;
        if forecast > BOTH_WAYS_ABOVE && may_gain_by_reversing(problem) {
            let reversed = scheme::reversed(problem);
            get_full_tables(self.backend, &reversed, self.reporter).await;
            let backward_forecast = self.forecast(&reversed, &best).await?;
            backwards = backward_forecast < forecast;
            forecast = forecast.min(backward_forecast);
        }
        Ok(Plan { best, forecast, backwards, full_tables })
    }

    /// Looks for a solution to beat, or for a shorter one than is known.
    async fn solve(&mut self, known: Option<&Solution>, time_limit: Duration) -> Result<Solution, Error<B::Error>> {
        let Self { backend, problem, reporter } = self;
        let mut learn = |found: Solution| -> Result<Solution, Unsound> {
            let best = match known {
                Some(known) => combine(problem, known, &found)?,
                None => found,
            };
            reporter.update(|status| {
                status.best = Some(best.clone());
                status.activity = Activity::Solving;
            });
            Ok(best)
        };
        // Bounds only improve, so a contradiction on the way is still there at the end.
        let found = backend.solve(problem, time_limit, |found| drop(learn(found))).await.map_err(Error::Backend)?;
        Ok(learn(found)?)
    }

    /// Starts on the whole proof as one part, and stops at its first forecast.
    async fn forecast(&mut self, searched: &Arc<Problem>, best: &Solution) -> Result<Duration, Error<B::Error>> {
        if best.is_optimal() {
            return Ok(Duration::ZERO);
        }
        let whole = Part::whole(searched.clone(), best.length() - searched.position.length_step(searched.metric));
        let (sender, mut forecasts) = watch::channel(None);
        let search = self.backend.search_part(whole, None, |forecast| {
            self.reporter.show(Activity::Forecasting);
            sender.send_replace(forecast);
        });
        let forecast = tokio::select! {
            result = search => result.map_err(Error::Backend)?.elapsed,
            Ok(forecast) = forecasts.wait_for(Option::is_some) => forecast.unwrap_or_default(),
        };
        Ok(forecast.min(LONGEST_FORECAST))
    }
}

/// The shorter of two solutions, with the higher of their bounds.
fn combine(problem: &Problem, known: &Solution, found: &Solution) -> Result<Solution, Unsound> {
    known.improved(problem, found.moves().clone(), found.lower_bound()).ok_or(Unsound::ShorterThanBound {
        length: known.length().min(found.length()),
        bound: known.lower_bound().max(found.lower_bound()),
    })
}

/// A search from the goal needs one board to start from, and one with dynamic tables chooses its own direction.
fn may_gain_by_reversing(problem: &Problem) -> bool {
    problem.goal.groups().is_none() && !matches!(Recipe::full_for(problem), Some(Recipe::Dynamic(_)))
}
