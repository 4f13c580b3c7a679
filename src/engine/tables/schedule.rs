//! Runs a table build's steps in turns on the pool's workers.

use std::{cell::RefCell, io, thread};

use crate::{
    engine::pool::{self, BorrowedWorker, BuildShare, Pool},
    tables::Schedule,
};

/// The steps that are taken before each further thread is started, so that a short stretch starts none.
const STEPS_PER_THREAD: usize = 3;

pub struct PoolSchedule<'a> {
    turns: Turns<'a>,
    /// The worker of the build's own thread. It is kept from one short stretch of steps to the next.
    held: RefCell<Option<BorrowedWorker<'a>>>,
    report: &'a dyn Fn(f64),
}

#[derive(Clone, Copy)]
struct Turns<'a> {
    pool: &'a Pool,
    share: BuildShare,
}

impl<'a> Turns<'a> {
    /// Makes sure that a thread holds a worker which is not wanted back.
    fn take(self, thread: usize, held: &mut Option<BorrowedWorker<'a>>) -> io::Result<()> {
        if held.as_ref().is_none_or(BorrowedWorker::is_wanted_back) {
            *held = None;
            *held = Some(self.pool.borrow_worker(thread as u64, self.share).ok_or(io::ErrorKind::Interrupted)?);
        }
        Ok(())
    }
}

impl<'a> PoolSchedule<'a> {
    pub fn new(pool: &'a Pool, share: BuildShare, report: &'a dyn Fn(f64)) -> Self {
        Self { turns: Turns { pool, share }, held: RefCell::default(), report }
    }
}

impl Schedule for PoolSchedule<'_> {
    fn repeat(&self, step: &(dyn Fn() -> bool + Sync)) -> io::Result<()> {
        let (turns, held) = (self.turns, &mut *self.held.borrow_mut());
        let help = move |number| {
            pool::be_nice();
            let mut held = None;
            while turns.take(number, &mut held).is_ok() && step() {}
        };
        thread::scope(|scope| {
            let mut threads = 1;
            for steps in 1.. {
                turns.take(0, held)?;
                if !step() {
                    break;
                }
                if steps % STEPS_PER_THREAD == 0 && threads < turns.pool.workers() {
                    // If the system has no thread to give, those that there are do the work.
                    let _ = thread::Builder::new().name("tables".into()).spawn_scoped(scope, move || help(threads));
                    threads += 1;
                }
            }
            // The others may be waiting for this very worker before they find that nothing is left.
            held.take_if(|_| threads > 1);
            Ok(())
        })
    }

    fn pause(&self) {
        self.held.take();
    }

    fn report(&self, share: f64) {
        (self.report)(share);
    }
}
