//! What a proof needs of a solver, and how the engine in this process provides it.

use std::{pin::pin, sync::Arc, time::Duration};

use crate::{
    engine::{self, Admission, Engine, MAX_TIME_LIMIT, Part, PartAnswer, PartRequest, Quality, Request},
    puzzle::{Problem, Solution},
    search::exact::prefixes::SCHEME,
    tables::{Origin, Recipe},
};

/// How often the engine's progress is passed on.
const REPORT_EVERY: Duration = Duration::from_millis(125);
/// The most moves of a solution that is passed on while its search runs. Each time, it has to be replayed.
const MAX_REPORTED_MOVES: usize = 10_000;

/// A solver, in this process or behind a connection. Dropping one of its futures cancels that search.
pub trait Backend {
    type Error;

    /// Whether more time might have helped.
    fn is_time_out(error: &Self::Error) -> bool;

    /// The best solution within a time, with a lower bound. `report` gets the best so far several times a second.
    async fn solve(
        &mut self,
        problem: &Arc<Problem>,
        time_limit: Duration,
        report: impl FnMut(Solution),
    ) -> Result<Solution, Self::Error>;

    /// Searches a part to its end. `report` is called several times a second, with the forecast for the whole of that
    /// search once there is one.
    async fn search_part(
        &mut self,
        part: Part,
        time_limit: Option<Duration>,
        report: impl FnMut(Option<Duration>),
    ) -> Result<PartResult, Self::Error>;

    /// Loads or builds the full tables for a problem, and reports the fraction of their build that is done. Returns false
    /// if there are none to get: a goal with groups has none, and a daemon looks after its own.
    async fn get_full_tables(&mut self, problem: &Problem, report: impl FnMut(f64)) -> bool;
}

/// What a part holds, and which solver found that out.
pub struct PartResult {
    pub answer: PartAnswer,
    pub elapsed: Duration,
    pub scheme: String,
    /// A daemon of 0.2.0 reports none.
    pub version: Option<String>,
}

impl Backend for &Engine {
    type Error = engine::Error;

    fn is_time_out(error: &Self::Error) -> bool {
        error.is_time_out()
    }

    async fn solve(
        &mut self,
        problem: &Arc<Problem>,
        time_limit: Duration,
        mut report: impl FnMut(Solution),
    ) -> Result<Solution, Self::Error> {
        let deadline = self.runtime().now() + time_limit;
        let handle = Engine::solve(self, Request::new(problem.clone(), Quality::Best, deadline, Admission::Queue))?;
        let answer = follow(self, handle, |handle| {
            if let Some(best) = handle.best(problem, MAX_REPORTED_MOVES) {
                report(best);
            }
        });
        Ok(answer.await?.solution)
    }

    async fn search_part(
        &mut self,
        part: Part,
        time_limit: Option<Duration>,
        mut report: impl FnMut(Option<Duration>),
    ) -> Result<PartResult, Self::Error> {
        let began = self.runtime().now();
        let elapsed = || self.runtime().now() - began;
        let handle =
            Engine::search_part(self, PartRequest { part, deadline: began + time_limit.unwrap_or(MAX_TIME_LIMIT) })?;
        let answer = follow(self, handle, |handle| {
            report(handle.progress().and_then(|progress| progress.proof_time_left).map(|left| elapsed() + left));
        });
        let answer = answer.await?;
        let version = Some(env!("CARGO_PKG_VERSION").to_owned());
        Ok(PartResult { answer, elapsed: elapsed(), scheme: SCHEME.to_owned(), version })
    }

    async fn get_full_tables(&mut self, problem: &Problem, mut report: impl FnMut(f64)) -> bool {
        let Some(recipe) = Recipe::full_for(problem) else { return false };
        let preparing = pin!(self.tables().prepare(recipe, Origin::Automatic));
        let prepared = follow(self, preparing, |_| {
            if let Some((_, fraction)) = self.tables().building() {
                report(fraction);
            }
        });
        // Where the full set does not fit, the manager has got the fastest that does, and the proof goes on with that.
        if let Some(Err(error)) = self.cutoff().run_until_cancelled(prepared).await {
            tracing::warn!("proving with smaller tables: {error}");
        }
        true
    }
}

/// Waits for some work, and shows it to `report` meanwhile.
async fn follow<F: Future + Unpin>(engine: &Engine, mut work: F, mut report: impl FnMut(&F)) -> F::Output {
    let runtime = engine.runtime();
    loop {
        tokio::select! {
            biased;
            outcome = &mut work => return outcome,
            () = runtime.sleep_until(runtime.now() + REPORT_EVERY) => report(&work),
        }
    }
}
