//! Checks and solves sliding-tile puzzles: the 8-, 15- and 24-puzzle, and any other width and height.
//!
//! The whole product is the `slided` command and its gRPC service. This library is the short way
//! to solve a board from Rust with neither:
//!
//! ```
//! use std::time::Duration;
//!
//! let solver = slided::Solver::new()?;
//! let solution = solver.solve("8 6 7/2 5 4/3 0 1", Duration::from_secs(30))?;
//! assert_eq!(solution.moves.len(), 31);
//! assert!(solution.is_optimal());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Each module uses only those above it.
mod puzzle;

mod tables;

mod search;

mod engine;

mod rpc;

mod server;

mod cli;

mod embedded;

pub use cli::main;
pub use embedded::{Error, Solution, Solver};
