//! The crate's public items. Each is promised to later releases, so they wrap the inner types and stay few.

mod board;
mod error;
mod puzzle;
mod solution;
mod solver;

pub use board::{Board, Direction};
pub use error::Error;
pub use puzzle::{Goal, Metric, Puzzle, Solvability, Verification};
pub use solution::Solution;
pub use solver::{Search, Solver};
