//! Lends a worker's place to a build: the worker waits until the loan is dropped.

use std::{sync::mpsc, time::Duration};

use tokio_util::sync::{CancellationToken, DropGuard};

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
    pub(super) began: Instant,
    pub(super) turn: Duration,
    /// Whether it is the build's share of a busy worker. If not, it ends as soon as a job is waiting.
    pub(super) is_set_aside: bool,
    _give_back: DropGuard,
}

/// The task that makes a loan when its turn comes.
pub(super) struct Lend {
    key: u64,
    share: BuildShare,
    to: Option<Borrower>,
    given_back: CancellationToken,
}

impl Lend {
    /// The token is cancelled when the loan has been made and dropped.
    pub fn new(key: u64, share: BuildShare, to: Borrower) -> (Self, CancellationToken) {
        let given_back = CancellationToken::new();
        (Self { key, share, to: Some(to), given_back: given_back.clone() }, given_back)
    }
}

impl Task for Lend {
    fn run(&mut self, slice: &Slice<'_>) -> bool {
        let give_back = self.given_back.clone().drop_guard();
        let loan = Loan {
            key: self.key,
            began: slice.began,
            turn: self.share.turn(),
            is_set_aside: slice.interrupt.is_none(),
            _give_back: give_back,
        };
        // A borrower that has gone drops the loan at once.
        drop(self.to.take().map(|borrower| borrower.send(Some(loan))));
        false
    }
}

impl Drop for Lend {
    fn drop(&mut self) {
        drop(self.to.take().map(|borrower| borrower.send(None)));
    }
}
