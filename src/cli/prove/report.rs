//! What a proof shows of itself while it runs, and leaves when it is stopped.

use std::time::{Duration, Instant};

use super::super::{
    Failure,
    flags::Notation,
    output::{self, Printer},
    wording,
};
use crate::{
    puzzle::{Board, Solution, notation},
    rpc::{self, proto},
};

pub struct Reporter {
    pub printer: Printer,
    board: Board,
    /// How moves are written: as the flag has it, and as the puzzle does.
    flag: Notation,
    notation: notation::Notation,
    began: Instant,
    /// What is known so far.
    progress: proto::Progress,
}

impl Reporter {
    pub fn new(printer: Printer, board: Board, flag: Notation) -> Result<Self, Failure> {
        let notation = rpc::notation(flag as i32).map_err(Failure::bad_input)?;
        Ok(Self { printer, board, flag, notation, began: Instant::now(), progress: proto::Progress::default() })
    }

    /// Takes note of both bounds, which Ctrl-C prints from now on.
    pub fn learn(&mut self, best: &Solution, lower_bound: u32) {
        let moves = notation::write(self.notation, &self.board, best.moves(), usize::MAX);
        self.progress.best_moves = moves.expect("there is no limit");
        (self.progress.lower_bound, self.progress.best_length) = (Some(lower_bound as i32), Some(best.length() as i32));
        output::say_on_interrupt(self.unproven());
    }

    pub fn set_effort(&mut self, nodes: u64, time_left: Option<Duration>) {
        (self.progress.nodes, self.progress.proof_time_left) = (nodes as i64, time_left.map(Into::into));
    }

    /// Shows what is known, and what is being done.
    pub fn status(&self, activity: &str) {
        match self.progress.best_length {
            Some(_) => self.printer.status(format_args!("{}; {activity}", wording::progress(&self.progress))),
            None => self.printer.status(activity),
        }
    }

    pub fn progress(&self) -> proto::Progress {
        proto::Progress { elapsed: Some(self.began.elapsed().into()), ..self.progress.clone() }
    }

    /// Prints the bounds and the best solution of a proof that has failed, if it came that far.
    pub fn note_unproven(&self) {
        if self.progress.best_length.is_some() {
            self.printer.note(self.unproven());
        }
    }

    fn unproven(&self) -> String {
        wording::unproven(&self.progress, self.flag)
    }
}
