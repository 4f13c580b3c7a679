//! What a proof prints while it runs, when it is stopped and when it is done.

use std::time::Duration;

use super::super::{Failure, Outcome, flags::Notation, interrupt, output::Printer, wording};
use crate::{
    proof::{Coverage, Plan, Share, Status},
    puzzle::{Problem, Solution, notation},
    rpc::proto,
};

pub struct ProofReport<'a> {
    printer: Printer,
    problem: &'a Problem,
    notation: Notation,
    /// The bounds and the best solution, as they would be printed if the proof were stopped now.
    unproven: Option<String>,
}

impl<'a> ProofReport<'a> {
    pub fn new(printer: Printer, problem: &'a Problem, notation: Notation) -> Self {
        Self { printer, problem, notation, unproven: None }
    }

    /// Shows what is known, and what is being done. A signal prints those bounds from now on.
    pub fn status(&mut self, status: &Status) {
        let activity = status.activity;
        let Some(best) = &status.best else { return self.printer.status(activity) };
        let proof_time_left = status.time_left.map(Into::into);
        let progress = proto::Progress { nodes: status.nodes as i64, proof_time_left, ..self.bounds(best) };
        let unproven = wording::unproven(&progress, self.notation);
        interrupt::set_last_words(unproven.clone());
        self.unproven = Some(unproven);
        self.printer.status(format_args!("{}; {activity}", wording::progress(&progress)));
    }

    /// Prints the bounds and the best solution of a proof that has failed, if it came that far.
    pub fn unproven(&self) {
        self.unproven.iter().for_each(|text| self.printer.note(text));
    }

    pub fn estimate(self, plan: &Plan, elapsed: Duration) -> Result<Outcome, Failure> {
        let progress = proto::Progress {
            proof_time_left: Some(plan.forecast.into()),
            elapsed: Some(elapsed.into()),
            ..self.bounds(&plan.best)
        };
        let text = if plan.best.is_optimal() {
            format!("{}, proven optimal already", wording::count(plan.best.length(), "move"))
        } else {
            format!(
                "The shortest solution has {}. The forecast for its proof is {}{}.",
                wording::bounds(&progress),
                wording::rough(plan.forecast),
                if plan.backwards { ", searching from the goal" } else { "" }
            )
        };
        self.finish(progress, text)
    }

    pub fn share(self, Share { index, count }: Share, coverage: &Coverage) -> Result<Outcome, Failure> {
        let parts = coverage.parts();
        let left = (0..parts).filter(|&part| coverage.is_open(part)).count();
        let progress = self.totals(coverage);
        self.finish(progress, format!("Share {index} of {count} is done. Of all {parts} parts, {left} are left."))
    }

    pub fn proof(self, coverage: &Coverage) -> Result<Outcome, Failure> {
        let totals = self.totals(coverage);
        let summary = proto::Summary {
            length: totals.best_length,
            lower_bound: totals.lower_bound,
            optimal: Some(coverage.best().is_optimal()),
            moves: totals.best_moves,
            notation: self.notation as i32,
            metric: self.problem.metric.into(),
            nodes: totals.nodes,
            elapsed: totals.elapsed,
            cached: Some(false),
        };
        let text = match coverage.time() {
            Duration::ZERO => wording::verdict(&summary) + &wording::moves_line(&summary.moves, self.notation),
            _ => wording::solution(&summary, self.notation),
        };
        self.finish(summary, text)
    }

    fn bounds(&self, best: &Solution) -> proto::Progress {
        let moves = notation::write(self.notation.into(), &self.problem.board, best.moves(), usize::MAX);
        proto::Progress {
            lower_bound: Some(best.lower_bound() as i32),
            best_length: Some(best.length() as i32),
            best_moves: moves.expect("there is no limit"),
            ..Default::default()
        }
    }

    /// The bounds, with the nodes and the time of all parts in the journal.
    fn totals(&self, coverage: &Coverage) -> proto::Progress {
        let elapsed = Some(coverage.time().into());
        proto::Progress { nodes: coverage.nodes() as i64, elapsed, ..self.bounds(coverage.best()) }
    }

    fn finish(mut self, message: impl serde::Serialize, text: String) -> Result<Outcome, Failure> {
        self.printer.result(Ok(message), |_| (Outcome::Yes, text))?;
        Ok(self.printer.finish())
    }
}
