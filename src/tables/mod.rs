//! Pattern databases: what they hold, how they are built, and how they are stored.
//!
//! A [`Subject`] is a space and a metric. The `catalogue` has a [`Recipe`] for the tables that serve
//! it; a [`SetBuilder`] makes them into a [`TableSet`], which searches see through [`View`]s; a
//! [`Store`] keeps sets on disk. Goals with groups have [`grouped`] tables instead.

pub mod additive;
pub mod automaton;
mod builder;
mod catalogue;
mod file;
pub mod geometry;
pub mod grouped;
pub mod merged;
mod recipe;
mod schedule;
pub mod sequence;
mod set;
mod store;
mod view;

pub use crate::platform::memory::{PagedSlice, Pages, prefetch};
pub use automaton::Automaton;
pub use builder::SetBuilder;
use file::FileError;
pub use file::FileStamp;
pub use recipe::{Form, Recipe, Subject};
pub use schedule::Schedule;
#[cfg(test)]
pub use schedule::TwoThreads;
pub use set::{TableSet, Tables};
pub use store::{Claim, SaveReason, Store, StoreError, StoredFile};
pub use view::View;
