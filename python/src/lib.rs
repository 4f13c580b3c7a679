//! `_slided.native`: the engine and the command, for the Python package in `slided/`. `_slided/native.pyi` describes it.
//!
//! `engine` has one for each process. `call` carries the service's messages, and `arrays` goes straight to the library.
//! Both leave the interpreter through `waiting`, and return through the gate of `exit`. No thread of the engine ever
//! takes the GIL.

mod arrays;
mod call;
mod engine;
mod exit;
mod failure;
mod log;
mod waiting;

use pyo3::pymodule;

// An engine is started with the GIL held, so that no fork comes in the middle of that.
#[pymodule(gil_used = true)]
mod native {
    use std::ffi::OsString;

    use pyo3::prelude::*;
    use slided::binding::{self, InProcess};

    #[pymodule_export]
    use super::{
        arrays::Puzzle,
        call::{Call, next_woken},
        failure::{Failure, StartError},
    };
    use super::{failure, waiting};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const DESCRIPTORS: &[u8] = binding::DESCRIPTORS;
    #[pymodule_export]
    const PUSHBACK: f64 = binding::PUSHBACK.as_secs_f64();

    #[pyfunction]
    fn read_groups(text: &str) -> PyResult<Vec<u8>> {
        InProcess::groups(text).map_err(failure::raised)
    }

    #[pyfunction]
    fn main(py: Python<'_>) -> PyResult<()> {
        let arguments: Vec<OsString> = py.import("sys")?.getattr("argv")?.extract()?;
        // The command has its own handlers of signals, so the interpreter is not resumed.
        py.detach(|| std::process::exit(binding::run_command(arguments).into()))
    }

    #[pyfunction]
    fn panic_for_tests(py: Python<'_>) -> PyResult<()> {
        waiting::block_on(py, async { panic!("on purpose") })
    }
}
