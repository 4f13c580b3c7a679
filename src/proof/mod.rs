//! A proof that outlives its process, and can be shared among machines.
//!
//! A `plan` finds a solution to beat, and divides the search for a shorter one into parts by the `scheme`. The `runner`
//! has a [`Backend`] search them, in this process or on a daemon. The `journal` keeps what each part held, and `coverage`
//! works out what that proves.

mod backend;
mod coverage;
mod error;
mod journal;
mod plan;
mod runner;
mod scheme;
mod status;
mod subparts;

#[cfg(feature = "cli")]
pub use self::{
    backend::{Backend, PartResult},
    coverage::Coverage,
    journal::read_solution,
    plan::{Plan, estimate},
};
pub use self::{
    error::Error,
    runner::{Request, prove},
    scheme::Share,
    status::Status,
};
