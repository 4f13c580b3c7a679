//! The crate's public items. Each is promised to later releases, so they wrap the inner types and stay few.

mod board;
mod bulk;
mod clicks;
mod error;
mod file;
mod game;
mod list;
mod many;
mod notation;
mod proof;
mod puzzle;
mod search;
mod settings;
mod solution;
mod solver;

pub use board::{Board, Direction};
pub use bulk::TrainingSet;
pub use clicks::{Click, Rating};
pub use error::{Error, TimeOut};
pub use file::{BoardFile, FileOptions, FileRow};
pub use game::Grade;
pub use list::SolutionList;
pub use notation::Notation;
pub use proof::Proof;
pub use puzzle::{Goal, Metric, Puzzle, Solvability, Verification};
pub use search::Search;
pub use settings::Settings;
pub use solution::Solution;
pub use solver::Solver;
