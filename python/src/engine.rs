//! This process's engine, which the first call starts.
//!
//! The child of a `fork` has its parent's engine with none of its threads, and with any lock that they held. So it never
//! uses or drops anything of that engine, and starts its own. No engine is dropped at an exit either, which is why that
//! never waits for a search or a build.

use std::{
    mem, process,
    sync::{Mutex, PoisonError, mpsc},
};

use pyo3::prelude::*;
use slided::binding::{self, Code, InProcess};

use crate::{
    exit::Gate,
    failure::{self, StartError},
    log,
};

pub struct Engine {
    pub service: InProcess,
    /// The tokens of the calls that asyncio should poll again. Each poll leaves at most one.
    pub wakes: mpsc::Sender<u64>,
    pub woken: Mutex<mpsc::Receiver<u64>>,
    pub gate: Gate,
    process: u32,
}

/// It is locked only with the GIL held, and so never during a fork.
static CURRENT: Mutex<Option<&'static Engine>> = Mutex::new(None);

pub fn current(py: Python<'_>) -> PyResult<&'static Engine> {
    let mut current = CURRENT.lock().unwrap_or_else(PoisonError::into_inner);
    let process = process::id();
    if let Some(engine) = current.filter(|engine| engine.process == process) {
        return Ok(engine);
    }
    log::start();
    let solver = binding::solver_from_environment().map_err(|cause| StartError::new_err(format!("{cause:#}")))?;
    let (wakes, woken) = mpsc::channel();
    let engine = Engine { service: InProcess::new(solver), wakes, woken: woken.into(), gate: Gate::default(), process };
    let engine = *current.insert(Box::leak(Box::new(engine)));
    // Python's own code may release the GIL.
    drop(current);
    engine.gate.close_at_exit(py)?;
    Ok(engine)
}

/// Something that holds a part of an engine, and so is of use only in the process that made it.
pub struct OfThisProcess<T> {
    /// `None` once it is being dropped.
    value: Option<T>,
    process: u32,
}

impl<T> OfThisProcess<T> {
    pub fn new(value: T) -> Self {
        Self { value: Some(value), process: process::id() }
    }

    pub fn get(&self) -> PyResult<&T> {
        self.value.as_ref().filter(|_| self.process == process::id()).ok_or_else(forked)
    }

    pub fn get_mut(&mut self) -> PyResult<&mut T> {
        self.value.as_mut().filter(|_| self.process == process::id()).ok_or_else(forked)
    }
}

impl<T> Drop for OfThisProcess<T> {
    fn drop(&mut self) {
        if self.process != process::id() {
            mem::forget(self.value.take());
        }
    }
}

fn forked() -> PyErr {
    failure::of(Code::Unavailable, "the call began before this process was forked")
}
