//! Takes the engine's log to Python's logger `slided`. Lines wait here until a caller has the GIL.

use std::{
    io,
    sync::{LazyLock, Mutex, PoisonError, mpsc},
};

use pyo3::prelude::*;
use tracing::{Level, Metadata};
use tracing_subscriber::fmt::MakeWriter;

/// The lines that may wait. Further ones are lost.
const MAX_LINES: usize = 256;
/// Python's numbers for its levels.
const DEBUG: u8 = 10;
const WARNING: u8 = 30;

type Line = (u8, String);

/// It is made and locked only with the GIL held, and so never during a fork.
static LINES: LazyLock<Mutex<mpsc::Receiver<Line>>> = LazyLock::new(|| {
    let (sender, lines) = mpsc::sync_channel(MAX_LINES);
    let format = tracing_subscriber::fmt().with_ansi(false).without_time().with_target(false).with_level(false);
    format.with_max_level(Level::INFO).with_writer(Queue(sender)).init();
    lines.into()
});

fn next_line() -> Option<Line> {
    LINES.lock().unwrap_or_else(PoisonError::into_inner).try_recv().ok()
}

/// Begins to keep lines. Those of a parent process are for it to log.
pub fn start() {
    while next_line().is_some() {}
}

pub fn flush(py: Python<'_>) -> PyResult<()> {
    while let Some((level, text)) = next_line() {
        py.import("logging")?.call_method1("getLogger", ("slided",))?.call_method1("log", (level, "%s", text))?;
    }
    Ok(())
}

struct Queue(mpsc::SyncSender<Line>);

struct LineWriter<'a> {
    queue: &'a Queue,
    level: u8,
}

impl<'a> MakeWriter<'a> for Queue {
    type Writer = LineWriter<'a>;

    fn make_writer(&'a self) -> LineWriter<'a> {
        LineWriter { queue: self, level: WARNING }
    }

    fn make_writer_for(&'a self, event: &Metadata<'_>) -> LineWriter<'a> {
        LineWriter { queue: self, level: if *event.level() == Level::INFO { DEBUG } else { WARNING } }
    }
}

/// The subscriber writes each event whole.
impl io::Write for LineWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let _ = self.queue.0.try_send((self.level, String::from_utf8_lossy(bytes).trim().to_owned()));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
