//! Runs a table build's steps in turns on the pool's workers.
//!
//! For each worker that the build may use there is one loan, or one request for it. The build's own
//! thread works on the first loan that comes, and starts a thread for each further one. Loans are
//! kept from one stretch of steps to the next, since waiting for a busy worker takes longer than many
//! a stretch does.

use std::{cell::RefCell, io, sync::mpsc, task::Poll, thread};

use crate::{
    engine::pool::{Borrower, BuildShare, Loan, Pool},
    platform,
    tables::Schedule,
};

pub struct PoolSchedule<'a> {
    pool: &'a Pool,
    share: BuildShare,
    workers: usize,
    /// `None` while the workers are released.
    loans: RefCell<Option<(Borrower, mpsc::Receiver<Option<Loan>>)>>,
    report: &'a dyn Fn(f64),
}

impl<'a> PoolSchedule<'a> {
    /// It uses up to so many workers.
    pub fn new(pool: &'a Pool, share: BuildShare, workers: usize, report: &'a dyn Fn(f64)) -> Self {
        Self { pool, share, workers: workers.clamp(1, pool.workers()), loans: RefCell::default(), report }
    }
}

impl Schedule for PoolSchedule<'_> {
    fn run(&self, step: &(dyn Fn() -> bool + Sync)) -> Poll<io::Result<()>> {
        let pool = self.pool;
        let share = self.share;
        let mut loans = self.loans.borrow_mut();
        let (borrower, loans) = &*loans.get_or_insert_with(|| {
            let (borrower, loans) = mpsc::channel();
            (0..self.workers as u64).for_each(|key| pool.lend(key, share, borrower.clone()));
            (borrower, loans)
        });
        // Works on a loan for as long as it may, and returns whether there is more to do.
        let work = |loan: Loan, between_steps: &dyn Fn()| {
            while !pool.wants_back(&loan) {
                if !step() {
                    drop(borrower.send(Some(loan)));
                    return false;
                }
                between_steps();
            }
            pool.lend(loan.key, share, borrower.clone());
            true
        };
        thread::scope(|scope| {
            // If the system has no thread to give, the loan goes back and fewer workers do the work.
            let start_helpers = || {
                if let Ok(Some(loan)) = loans.try_recv() {
                    let _ = platform::spawn_scoped(scope, "tables", || work(loan, &|| ()));
                }
            };
            loop {
                let loan = loans.recv().ok().flatten().ok_or(io::ErrorKind::Interrupted)?;
                if !work(loan, &start_helpers) {
                    return Poll::Ready(Ok(()));
                }
            }
        })
    }

    fn release_workers(&self) {
        self.loans.take();
    }

    fn report(&self, share: f64) {
        (self.report)(share);
    }
}
