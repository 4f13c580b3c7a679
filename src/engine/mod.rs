//! Runs searches for requests. [`Engine::solve`] takes a [`Request`] and gives a [`Handle`].
//!
//! `solve` has the steps between the two. A request that the `cache` cannot answer joins a `job`,
//! whose `strategy` runs on the `pool` with the `tables` that are in memory.
//!
//! [`solve_batch`], [`hint()`], [`grade()`], [`scramble()`] and [`list()`] build the other calls from requests.
//! A `part` of a long proof is a job of its own, and `bulk` answers many easy boards with no jobs at all.

mod admission;
mod batch;
mod bounds;
mod bulk;
mod cache;
mod cuts;
#[allow(clippy::module_inception)]
mod engine;
mod error;
mod exact_search;
mod forecast;
mod grade;
mod handle;
mod hint;
mod job;
mod list;
mod metrics;
mod offload;
mod part;
mod pool;
mod rating;
mod request;
mod scramble;
mod shared;
mod shortening;
mod solve;
mod strategy;
mod tables;
#[cfg(test)]
mod tests;
mod waiter;

pub use admission::Admission;
pub use batch::{BatchItem, PendingTables, solve_batch};
pub use bulk::{Rows, TrainingRequest, TrainingRows, distances, max_training_cells, optimal_moves, training_set};
pub use engine::{Engine, Settings};
pub use error::{Error, Unproven};
pub use forecast::LONGEST_FORECAST;
pub use grade::{Loss, MAX_GRADED_MOVES, grade};
pub use handle::Handle;
pub use hint::{HintRequest, hint};
pub use list::{ListRequest, Listed, MAX_LISTED, MAX_WITHIN, list};
pub use part::{MAX_PART_LENGTH, MAX_PARTS, Part, PartAnswer, PartRequest, TableChecksum};
pub use rating::{Rating, rated_hint};
pub use request::{MAX_TIME_LIMIT, Progress, Quality, Request};
pub use scramble::{ScrambleRequest, scramble};
pub use tables::TableSettings;
#[cfg(feature = "cli")]
pub use tables::{PrepareError, TableManager};
#[cfg(any(test, feature = "service"))]
pub use tables::{TableInfo, TableKind, TableState};

#[cfg(feature = "service")]
pub use self::offload::{Work, cost};
#[cfg(any(test, feature = "service"))]
pub use self::{batch::BatchAnswer, rating::RatedHint, request::Answer};
