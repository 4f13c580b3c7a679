//! Leaves the interpreter for the engine: the GIL is released, Ctrl-C is noticed, and a panic becomes an exception.

use std::{
    panic::{self, AssertUnwindSafe},
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, Wake, Waker},
    thread::{self, Thread},
    time::{Duration, Instant},
};

use pyo3::prelude::*;
use slided::binding::Code;

use crate::{
    engine::{self, OfThisProcess},
    failure, log,
};

/// How often a waiting thread takes the GIL to run the handlers of signals. It bounds how late Ctrl-C is.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(20);

/// Does work without the GIL.
pub fn released<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    let gate = &engine::current(py)?.gate;
    let (outcome, _pass) = py.detach(|| (panic::catch_unwind(AssertUnwindSafe(work)), gate.pass()));
    log::flush(py)?;
    outcome.map_err(|_| failure::of(Code::Internal, "internal fault: the call panicked"))
}

/// Waits for a future without the GIL. If the handler of a signal raises an exception, the future is dropped.
pub fn block_on<T: Send>(py: Python<'_>, future: impl Future<Output = T> + Send) -> PyResult<T> {
    let mut future = OfThisProcess::new(Box::pin(future));
    let waker = Waker::from(Arc::new(Unpark(thread::current())));
    loop {
        let future = future.get_mut()?.as_mut();
        if let Poll::Ready(output) = released(py, || poll_for_a_while(future, &waker))? {
            return Ok(output);
        }
        py.check_signals()?;
    }
}

fn poll_for_a_while<F: Future>(mut future: Pin<&mut F>, waker: &Waker) -> Poll<F::Output> {
    let end = Instant::now() + SIGNAL_INTERVAL;
    loop {
        let polled = future.as_mut().poll(&mut Context::from_waker(waker));
        match polled.is_pending().then(|| end.checked_duration_since(Instant::now())).flatten() {
            Some(time_left) => thread::park_timeout(time_left),
            None => return polled,
        }
    }
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}
