//! The rules of the puzzle: boards, goals, moves and their written forms. It opens no files, and has no async.

mod board;
mod decimal;
mod goal;
mod groups;
mod layout;
pub mod matching;
mod moves;
pub mod notation;
#[cfg(test)]
pub mod oracle;
mod position;
mod problem;
pub mod scramble;
mod shape;
mod solution;
mod solvability;
#[cfg(any(test, feature = "service"))]
pub mod svg;
mod symmetry;
pub mod text;

pub use board::{Board, BoardError};
pub use goal::Goal;
pub use groups::{Grouping, Groups};
pub use layout::Layout;
pub use moves::{Click, Metric, Move, Moves};
pub use position::{Position, Space};
pub use problem::{Problem, Unsolvable};
pub use shape::{Direction, Shape, ShapeError};
pub use solution::Solution;
pub use solvability::{Solvability, is_solvable};
pub use symmetry::Symmetry;
