//! Keeps threads from returning to an interpreter that is being taken apart.
//!
//! Before 3.14, CPython ends a daemon thread that wants the GIL then with `pthread_exit`. That unwinds through this
//! module's frames, which crashes if the module has an unwinder of its own, as those of the wheels do. So such a thread
//! waits here for the process to end.

use std::{
    process,
    sync::{
        OnceLock,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    thread::{self, ThreadId},
};

use pyo3::prelude::*;

#[derive(Default)]
pub struct Gate {
    is_closed: AtomicBool,
    /// The threads that are taking the GIL back.
    passing: AtomicUsize,
    exiting_thread: OnceLock<ThreadId>,
}

/// A thread holds this while it takes the GIL, and the exit waits for it.
pub struct Pass<'a>(&'a Gate);

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        self.0.passing.fetch_sub(1, SeqCst);
    }
}

impl Gate {
    /// Has the gate closed when this process's interpreter exits.
    pub fn close_at_exit(&'static self, py: Python<'_>) -> PyResult<()> {
        let closer = Closer { gate: self, process: process::id(), is_exiting: AtomicBool::new(false) };
        py.import("atexit")?.call_method1("register", (closer,)).map(drop)
    }

    /// Once the gate is closed, this returns only to the exiting thread.
    pub fn pass(&self) -> Pass<'_> {
        self.passing.fetch_add(1, SeqCst);
        let pass = Pass(self);
        if self.is_closed.load(SeqCst) && self.exiting_thread.get() != Some(&thread::current().id()) {
            drop(pass);
            loop {
                thread::park();
            }
        }
        pass
    }

    /// The caller must not hold the GIL, which those who have passed are about to take.
    fn close(&self) {
        self.exiting_thread.get_or_init(|| thread::current().id());
        self.is_closed.store(true, SeqCst);
        while self.passing.load(SeqCst) > 0 {
            thread::yield_now();
        }
    }
}

/// `atexit` drops its handlers when it has called them all. The gate closes only then, since any of them may wait for a
/// thread that is in a call.
#[pyclass(frozen, module = "_slided.native")]
struct Closer {
    gate: &'static Gate,
    process: u32,
    is_exiting: AtomicBool,
}

#[pymethods]
impl Closer {
    fn __call__(&self) {
        // A forked child has its parent's handlers too.
        self.is_exiting.store(self.process == process::id(), SeqCst);
    }
}

impl Drop for Closer {
    fn drop(&mut self) {
        if self.is_exiting.load(SeqCst) {
            Python::attach(|py| py.detach(|| self.gate.close()));
        }
    }
}
