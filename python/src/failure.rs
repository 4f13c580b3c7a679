//! The module's exceptions, from which `slided/_errors.py` makes the package's.

use pyo3::{create_exception, exceptions::PyException, prelude::*};
use slided::binding::{self, Code};

create_exception!(_slided.native, Failure, PyException, "A call failed.");
create_exception!(_slided.native, StartError, PyException, "The engine did not start.");

pub fn raised(failure: impl Into<binding::Failure>) -> PyErr {
    let binding::Failure { code, reason, message, facts } = failure.into();
    Failure::new_err((code as i32, reason, message, facts))
}

pub fn of(code: Code, message: &str) -> PyErr {
    raised(binding::Failure::new(code, message))
}
