//! Pattern databases: what they hold, how they are built, and how they are stored.
//!
//! A [`Subject`] is what tables are for. The `catalogue` lists the [`Recipe`]s that serve it, and a recipe is built
//! into a [`TableSet`], or read from a [`Store`].
//!
//! Each kind of table has a folder, and a variant in both of those enums. A new kind implements the two traits of
//! `kind`. The compiler then shows the matches that lack it: in `recipe`, `set`, `file` and `search::exact`.

pub mod additive;
pub mod automaton;
mod catalogue;
pub mod dynamic;
mod file;
pub mod geometry;
pub mod grouped;
mod kind;
pub mod merged;
mod partition;
mod recipe;
mod schedule;
pub mod sequence;
mod set;
pub mod signposts;
mod store;
mod subject;
mod view;

pub use automaton::Automaton;
pub use file::Loading;
#[cfg(test)]
pub use partition::Partitioning;
pub use recipe::Recipe;
pub use schedule::Schedule;
#[cfg(any(test, feature = "cli"))]
pub use schedule::Threads;
pub use set::{TableSet, Tables};
pub use store::{Claim, Origin, Store, StoreError, StoredFile, user_folder};
pub use subject::Subject;
pub use view::{Subset, View};
