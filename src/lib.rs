//! Checks and solves sliding-tile puzzles: the 8-, 15- and 24-puzzle, and any other width and height.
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
//!
//! A [`Puzzle`] is a size, a [`Goal`] and a [`Metric`]. It checks a [`Board`], and reads, writes and verifies moves. A
//! [`Solver`] solves, lists, hints, grades and scrambles. Each of those starts a [`Search`], which blocking code waits
//! for and async code awaits, on any executor. [`Solver::solve_many`] is the fastest way through many boards.
//! [`Solver::distances`], [`Solver::optimal_moves`] and [`Solver::training_set`] give true distances in bulk, and
//! [`Settings`] say what memory and files a solver may use.
//!
//! The default feature `cli` adds the `slided` command with its gRPC daemon. A program that only
//! solves boards builds far sooner with `default-features = false`.

// The lints for a public API do not suit inner types.
#![cfg_attr(feature = "internals", allow(missing_docs))]

/// Compiles and runs the README's example with the other documentation tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

// Each module uses only those above it.
mod platform;

mod puzzle;

mod input;

mod tables;

mod search;

mod engine;

mod proof;

#[cfg(feature = "cli")]
mod data_set;

mod library;

#[cfg(feature = "service")]
mod rpc;

#[cfg(feature = "cli")]
mod server;

#[cfg(feature = "cli")]
mod cli;

/// What the bindings to other languages are built from. It is no part of the API, and changes without notice.
#[cfg(feature = "service")]
#[doc(hidden)]
pub mod binding {
    #[cfg(feature = "cli")]
    pub use crate::cli::{run_command, solver_from_environment};
    pub use crate::{
        platform::{Driver, Task},
        rpc::{
            Code, Failure, InProcess, PUSHBACK, Replies,
            proto::{self, DESCRIPTORS},
        },
    };
}

/// What the trainer in `xtask/` is built from.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    pub use crate::{
        puzzle::{Board, Direction, Layout, Metric, Position, Shape, scramble::Random},
        search::{
            constructive::Construction,
            shorten::{beam, finish, network, pairs, score, simd, staging, weights},
        },
    };
}

#[cfg(feature = "cli")]
pub use cli::main;
pub use engine::{Loss, Progress, Quality};
pub use library::{
    Board, BoardFile, Click, Direction, Error, FileOptions, FileRow, Goal, Grade, Metric, Notation, Proof, Puzzle,
    Rating, Search, Settings, Solution, SolutionList, Solvability, Solver, TimeOut, TrainingSet, Verification,
};
pub use puzzle::Grouping;
