//! Prints results on standard output, and progress on standard error.

use std::{
    borrow::Cow,
    cell::Cell,
    fmt::{self, Display},
    io::{self, IsTerminal, Write},
    time::{Duration, Instant},
};

use clap::Args;
use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use serde::Serialize;

use super::{Failure, Outcome, wording::rate};
use crate::rpc::proto;

/// Where there is no terminal, progress gets a line after this long, and then at this interval.
pub const FIRST_STATUS: Duration = Duration::from_secs(10);
pub const STATUS_EVERY: Duration = Duration::from_secs(60);

/// How often a bar is redrawn while nothing moves it.
const TICK: Duration = Duration::from_millis(120);

#[derive(Args)]
pub struct OutputFlags {
    /// Print each result as a line of JSON
    #[arg(long)]
    pub json: bool,
}

/// Prints a command's results, one for each board.
pub struct Printer {
    json: bool,
    is_brief: bool,
    printed: usize,
    outcome: Outcome,
    pub progress: ProgressBar,
    next_status: Cell<Instant>,
}

impl Printer {
    pub fn new(output: &OutputFlags, boards: usize) -> Self {
        let is_brief = boards > 1;
        let template = if is_brief {
            "{bar:30} {human_pos}/{human_len} boards, {rate} a second, {eta} left"
        } else {
            "{spinner} {elapsed} {msg}"
        };
        Self {
            json: output.json,
            is_brief,
            printed: 0,
            outcome: Outcome::Yes,
            progress: progress_bar(boards as u64, template),
            next_status: Cell::new(Instant::now() + FIRST_STATUS),
        }
    }

    /// Shows how far the work on one board has come: on a terminal always, and in a log now and then.
    pub fn status(&self, text: impl Display) {
        if !self.progress.is_hidden() {
            self.progress.set_message(text.to_string());
        } else if Instant::now() >= self.next_status.get() {
            self.next_status.set(Instant::now() + STATUS_EVERY);
            self.note(format_args!("slided: after {}: {text}", HumanDuration(self.progress.elapsed())));
        }
    }

    pub fn note(&self, text: impl Display) {
        self.progress.suspend(|| note(text));
    }

    /// Whether there are several boards, so that each gets one line and no picture.
    pub fn is_brief(&self) -> bool {
        self.is_brief
    }

    pub fn line(&self, text: impl Display) -> Result<(), Failure> {
        let write = || writeln!(io::stdout(), "{}", plain(&text.to_string()));
        // Redrawing the bar is needed only where the two would mix.
        Ok(if !self.progress.is_hidden() && io::stdout().is_terminal() {
            self.progress.suspend(write)
        } else {
            write()
        }?)
    }

    /// Prints the next board's result: as JSON, or as `describe` words it. A failure of this board
    /// alone is reported here, and does not stop the rest.
    pub fn result<T: Serialize>(
        &mut self,
        result: Result<T, Failure>,
        describe: impl FnOnce(&T) -> (Outcome, String),
    ) -> Result<(), Failure> {
        self.printed += 1;
        self.progress.inc(1);
        let outcome = match result {
            Ok(response) => {
                let (outcome, text) = describe(&response);
                self.line(if self.json { serde_json::to_string(&response).map_err(Failure::other)? } else { text })?;
                outcome
            }
            Err(Failure::Call(mut error)) => {
                if self.json {
                    self.line(serde_json::json!({ "error": error }))?;
                } else if self.is_brief {
                    self.line(format_args!("error: {}", error.reason))?;
                }
                if self.is_brief {
                    let message = format!("board {}: {}", self.printed, error.message);
                    error = proto::Error { code: error.code, message, ..Default::default() };
                }
                self.progress.suspend(|| Failure::Call(error).report())
            }
            Err(failure) => return Err(failure),
        };
        self.outcome = self.outcome.max(outcome);
        Ok(())
    }

    pub fn finish(self) -> Outcome {
        self.outcome
    }
}

/// Prints a line on standard error.
pub fn note(text: impl Display) {
    // With that closed, there is nowhere to say so.
    let _ = writeln!(io::stderr(), "{}", plain(&text.to_string()));
}

/// A bar that is cleared when it is dropped.
pub fn progress_bar(length: u64, template: &str) -> ProgressBar {
    let rate = |state: &ProgressState, text: &mut dyn fmt::Write| text.write_str(&rate(state.per_sec())).unwrap_or(());
    let style = ProgressStyle::with_template(template).expect("the template is valid").with_key("rate", rate);
    let bar = ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(TICK);
    }
    bar
}

/// Text with no control characters but line breaks. It may come from a file or another machine.
pub fn plain(text: &str) -> Cow<'_, str> {
    let is_control = |c: char| c.is_control() && c != '\n' && c != '\t';
    if text.contains(is_control) { text.replace(is_control, "\u{fffd}").into() } else { text.into() }
}
