//! Lends a worker's place to another thread: the worker waits until the loan is dropped.

use std::sync::mpsc;

use super::{
    queue::BuildShare,
    task::{Slice, Task},
};
use crate::platform::Instant;

/// Where loans arrive. `None` says that the pool has stopped.
pub type Borrower = mpsc::Sender<Option<Loan>>;

pub struct Loan {
    /// The key that it was asked for with.
    pub key: u64,
    pub(super) turn_ends: Instant,
    _give_back: mpsc::Sender<()>,
}

/// The task that makes a loan when its turn comes.
pub(super) struct Lend {
    pub key: u64,
    pub share: BuildShare,
    pub to: Option<Borrower>,
}

impl Task for Lend {
    fn run(&mut self, slice: &Slice<'_>) -> bool {
        let (give_back, given_back) = mpsc::channel();
        let loan = Loan { key: self.key, turn_ends: slice.began + self.share.turn(), _give_back: give_back };
        // A borrower that has gone drops the loan at once, and a dropped loan hangs up.
        drop(self.to.take().map(|borrower| borrower.send(Some(loan))));
        let _ = given_back.recv();
        false
    }
}

impl Drop for Lend {
    fn drop(&mut self) {
        drop(self.to.take().map(|borrower| borrower.send(None)));
    }
}
