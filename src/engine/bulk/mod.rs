//! True distances in bulk: those of an array of boards, their optimal moves, and training sets.
//!
//! A request costs more than the search of an easy board does. So these run a `prover` on each worker, which goes from
//! one board to the next with nothing but IDA* between them. `run` hands out the boards, and makes ordinary requests
//! for those that turn out to be hard. `arrays` and `training` say what is asked of each board, and `optimal` finds its
//! optimal moves.

mod arrays;
pub(super) mod optimal;
pub(super) mod prover;
mod quota;
mod run;
mod training;

pub use arrays::{Rows, distances, optimal_moves};
pub use training::{TrainingRequest, TrainingRows, max_training_cells, training_set};
