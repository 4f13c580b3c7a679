//! Waits for tables, and shows the progress of their builds meanwhile.

use std::{
    cell::LazyCell,
    pin::pin,
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::future::{self, Either};

use super::output;
use crate::{
    engine::{Engine, TableManager},
    platform,
    tables::Subject,
};

/// A wait is shown once it has lasted this long.
const SHOWN_AFTER: Duration = Duration::from_millis(100);
const BAR_LENGTH: u64 = 1000;

/// Shows the fraction of a build that is done, from the first report until this is dropped.
pub fn bar(purpose: &str) -> impl Fn(&Subject, f64) {
    let bar = LazyCell::new(|| output::progress_bar(BAR_LENGTH, "{msg} {bar:30} {percent}% {elapsed}"));
    move |subject, fraction| {
        bar.set_message(format!("Building tables{purpose}: {subject}"));
        bar.set_position((fraction * BAR_LENGTH as f64) as u64);
    }
}

/// Blocks until one of the manager's futures is ready, and reports on any build meanwhile.
pub fn wait<T>(tables: &TableManager, work: impl Future<Output = T>, report: impl Fn(&Subject, f64)) -> T {
    let began = Instant::now();
    let mut work = pin!(work);
    loop {
        match platform::block_on(future::select(&mut work, pin!(tables.changed()))) {
            Either::Left((value, _)) => return value,
            Either::Right(_) if began.elapsed() < SHOWN_AFTER => {}
            Either::Right(_) => tables.building().iter().for_each(|(subject, fraction)| report(subject, *fraction)),
        }
    }
}

/// Shows each build that a hard board is waiting for, until this is dropped.
pub async fn show_awaited_builds(engine: Arc<Engine>) {
    let tables = engine.tables();
    let mut shown = None;
    loop {
        tokio::time::sleep(SHOWN_AFTER).await;
        match tables.building().filter(|_| tables.is_awaited()) {
            Some((subject, fraction)) => shown.get_or_insert_with(|| bar(""))(&subject, fraction),
            None => shown = None,
        }
    }
}
