//! Runs a table build's steps in turns on the pool's workers.
//!
//! For each worker that the build may use there is one loan, or one request for it. The build's own
//! thread works on the first loan that comes, and starts a thread for each further one. Loans are
//! kept from one stretch of steps to the next, since waiting for a busy worker takes longer than many
//! a stretch does. Where there are no threads, the build pauses while it has no loan, and after each slice.

use std::{
    cell::{Cell, RefCell},
    io,
    sync::mpsc,
    task::Poll,
    thread,
};

use crate::{
    engine::pool::{Borrower, BuildShare, Loan, Pool, SLICE},
    platform::{self, Instant, Runtime},
    tables::Schedule,
};

type Step<'a> = &'a (dyn Fn() -> bool + Sync);
type Loans = mpsc::Receiver<Option<Loan>>;

pub struct PoolSchedule<'a> {
    pool: &'a Pool,
    runtime: &'a Runtime,
    share: BuildShare,
    workers: usize,
    /// `None` while the workers are released.
    loans: RefCell<Option<(Borrower, Loans)>>,
    /// With no threads, when the build next pauses.
    slice_ends: Cell<Option<Instant>>,
    report: &'a dyn Fn(f64),
}

/// A build's account with the pool, which its threads share.
#[derive(Clone, Copy)]
struct Borrowing<'a> {
    pool: &'a Pool,
    share: BuildShare,
    borrower: &'a Borrower,
}

impl<'a> PoolSchedule<'a> {
    /// It uses up to so many workers.
    pub fn new(
        pool: &'a Pool,
        runtime: &'a Runtime,
        share: BuildShare,
        workers: usize,
        report: &'a dyn Fn(f64),
    ) -> Self {
        let workers = workers.clamp(1, pool.workers());
        Self { pool, runtime, share, workers, loans: RefCell::default(), slice_ends: Cell::default(), report }
    }

    fn run_for_a_slice(&self, borrowing: Borrowing<'_>, loans: &Loans, step: Step<'_>) -> Poll<io::Result<()>> {
        let slice_ends = self.slice_ends.take().unwrap_or_else(|| self.runtime.now() + SLICE);
        let has_time = || self.runtime.now() < slice_ends;
        let Some(loan) = has_time().then(|| loans.try_recv().ok()).flatten() else { return Poll::Pending };
        if borrowing.work(loan.ok_or(io::ErrorKind::Interrupted)?, step, &has_time) {
            return Poll::Pending;
        }
        // The build's next stretch of steps has only the rest of this slice.
        self.slice_ends.set(Some(slice_ends));
        Poll::Ready(Ok(()))
    }
}

impl Borrowing<'_> {
    /// Takes steps on a loan for as long as the pool and `may_go_on` allow. Returns whether there is more to do.
    fn work(self, loan: Loan, step: Step<'_>, may_go_on: &dyn Fn() -> bool) -> bool {
        while !self.pool.wants_back(&loan) {
            let more = step();
            if !more || !may_go_on() {
                drop(self.borrower.send(Some(loan)));
                return more;
            }
        }
        self.pool.lend(loan.key, self.share, self.borrower.clone());
        true
    }

    fn run_on_threads(self, loans: &Loans, step: Step<'_>) -> io::Result<()> {
        thread::scope(|scope| {
            // If the system has no thread to give, the loan goes back and fewer workers do the work.
            let start_helper = || {
                if let Ok(Some(loan)) = loans.try_recv() {
                    let _ = platform::spawn_scoped(scope, "tables", move || self.work(loan, step, &|| true));
                }
                true
            };
            while self.work(loans.recv().ok().flatten().ok_or(io::ErrorKind::Interrupted)?, step, &start_helper) {}
            Ok(())
        })
    }
}

impl Schedule for PoolSchedule<'_> {
    fn run(&self, step: Step<'_>) -> Poll<io::Result<()>> {
        let Self { pool, share, .. } = *self;
        let mut loans = self.loans.borrow_mut();
        let (borrower, loans) = &*loans.get_or_insert_with(|| {
            let (borrower, loans) = mpsc::channel();
            (0..self.workers as u64).for_each(|key| pool.lend(key, share, borrower.clone()));
            (borrower, loans)
        });
        let borrowing = Borrowing { pool, share, borrower };
        if self.runtime.has_threads() {
            Poll::Ready(borrowing.run_on_threads(loans, step))
        } else {
            self.run_for_a_slice(borrowing, loans, step)
        }
    }

    fn release_workers(&self) {
        self.loans.take();
    }

    fn report(&self, share: f64) {
        (self.report)(share);
    }
}
