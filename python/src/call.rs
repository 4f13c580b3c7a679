//! A call of the service, whose replies a thread waits for or asyncio polls.

use std::{
    future,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering::SeqCst},
        mpsc,
    },
    task::{Context, Poll, Wake, Waker},
    time::{Duration, Instant},
};

use futures_util::{StreamExt, task::AtomicWaker};
use pyo3::prelude::*;
use slided::binding::{Code, Failure, Replies};

use crate::{
    engine::{self, OfThisProcess},
    failure, waiting,
};

/// Replies that need no waiting are gathered for this long, since taking the GIL back from a busy thread takes milliseconds.
const GATHERING_TIME: Duration = Duration::from_millis(2);

/// Some encoded replies, and whether they are the last.
type Gathered = (Vec<Vec<u8>>, bool);

#[pyclass(frozen, module = "_slided.native")]
pub struct Call(OfThisProcess<Running>);

struct Running {
    /// It is locked only while it is being polled.
    state: Mutex<State>,
    signal: Arc<Signal>,
    is_cancelled: AtomicBool,
}

enum State {
    Open(Replies),
    /// The replies before the failure have been given.
    Failed(Failure),
    Ended,
}

/// The replies' waker. It tells a stream that only yielded from one that has to wait.
#[derive(Default)]
struct Signal {
    is_woken: AtomicBool,
    caller: AtomicWaker,
}

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        self.is_woken.store(true, SeqCst);
        self.caller.wake();
    }
}

#[pymethods]
impl Call {
    #[new]
    fn new(py: Python<'_>, method: String, requests: Vec<Vec<u8>>, timeout: Option<f64>) -> PyResult<Self> {
        let timeout = timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds.max(0.0)).ok());
        let state = State::Open(engine::current(py)?.service.call(method, requests, timeout)).into();
        Ok(Self(OfThisProcess::new(Running { state, signal: Arc::default(), is_cancelled: AtomicBool::new(false) })))
    }

    #[pyo3(signature = (token = None))]
    fn poll(&self, py: Python<'_>, token: Option<u64>) -> PyResult<Gathered> {
        let running = self.0.get()?;
        let waker = match token {
            Some(token) => Arc::new(Token { token, wakes: engine::current(py)?.wakes.clone() }).into(),
            None => Waker::noop().clone(),
        };
        match waiting::released(py, || running.poll(&waker))? {
            Poll::Ready(gathered) => gathered,
            Poll::Pending => Ok((Vec::new(), false)),
        }
    }

    fn wait(&self, py: Python<'_>) -> PyResult<Gathered> {
        let running = self.0.get()?;
        waiting::block_on(py, future::poll_fn(|context| running.poll(context.waker())))?
    }

    fn cancel(&self) {
        let Ok(running) = self.0.get() else { return };
        running.is_cancelled.store(true, SeqCst);
        // If another thread is polling, that is woken to poll again, and ends the call then.
        if let Ok(mut state) = running.state.try_lock() {
            *state = State::Ended;
        }
        running.signal.clone().wake();
    }
}

impl Running {
    /// Is ready when there are replies, or there will be no more.
    fn poll(&self, caller: &Waker) -> Poll<PyResult<Gathered>> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let replies = self.gather(&mut state);
        if self.is_cancelled.load(SeqCst) {
            *state = State::Ended;
            return Poll::Ready(Err(failure::of(Code::Cancelled, "the call was cancelled")));
        }
        match &*state {
            State::Ended => Poll::Ready(Ok((replies, true))),
            _ if !replies.is_empty() => Poll::Ready(Ok((replies, false))),
            State::Failed(failure) => Poll::Ready(Err(failure::raised(failure.clone()))),
            State::Open(_) => {
                self.signal.caller.register(caller);
                if self.signal.is_woken.load(SeqCst) {
                    self.signal.caller.wake();
                }
                Poll::Pending
            }
        }
    }

    fn gather(&self, state: &mut State) -> Vec<Vec<u8>> {
        let waker = Waker::from(self.signal.clone());
        let began = Instant::now();
        let mut gathered = Vec::new();
        while let State::Open(replies) = state {
            self.signal.is_woken.store(false, SeqCst);
            match replies.poll_next_unpin(&mut Context::from_waker(&waker)) {
                Poll::Ready(Some(Ok(reply))) => gathered.push(reply),
                Poll::Ready(Some(Err(failure))) => *state = State::Failed(failure),
                Poll::Ready(None) => *state = State::Ended,
                Poll::Pending if self.signal.is_woken.load(SeqCst) => {}
                Poll::Pending => break,
            }
            if began.elapsed() >= GATHERING_TIME {
                break;
            }
        }
        gathered
    }
}

/// Wakes a task of asyncio, through the thread that waits in [`next_woken`].
struct Token {
    token: u64,
    wakes: mpsc::Sender<u64>,
}

impl Wake for Token {
    fn wake(self: Arc<Self>) {
        let _ = self.wakes.send(self.token);
    }
}

#[pyfunction]
pub fn next_woken(py: Python<'_>) -> PyResult<u64> {
    let woken = &engine::current(py)?.woken;
    waiting::released(py, || woken.lock().unwrap_or_else(PoisonError::into_inner).recv().expect("it has a sender"))
}
