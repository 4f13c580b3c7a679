//! Where `tracing` events go: standard error.

use std::io::{self, BufWriter, IsTerminal};

use clap::ValueEnum;
use tracing::level_filters::LevelFilter;
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

/// The lines that may wait to be written. A log that blocks loses lines rather than stopping calls.
const BUFFERED_LINES: usize = 16_384;

#[derive(Clone, Copy, ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

/// Warnings only, in few words.
pub fn for_commands() {
    fmt()
        .with_writer(io::stderr)
        .with_ansi(false)
        .with_max_level(LevelFilter::WARN)
        .without_time()
        .with_target(false)
        .init();
}

/// The daemon's log. What is buffered is written when the guard is dropped.
pub fn for_daemon(format: LogFormat, level: LevelFilter) -> WorkerGuard {
    let (writer, guard) =
        NonBlockingBuilder::default().buffered_lines_limit(BUFFERED_LINES).finish(BufWriter::new(io::stderr()));
    let layer = fmt::layer().with_writer(writer).with_target(false);
    let layer = match format {
        LogFormat::Text => layer.with_ansi(io::stderr().is_terminal()).boxed(),
        LogFormat::Json => layer.json().flatten_event(true).boxed(),
    };
    // The transport's own debug lines would show headers, and so tokens.
    let filter = Targets::new().with_target("slided", level).with_default(level.min(LevelFilter::WARN));
    tracing_subscriber::registry().with(layer).with(filter).init();
    guard
}
