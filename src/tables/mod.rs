//! Pattern databases: what they hold, how they are built, and how they are stored.
//!
//! A [`Subject`] is a space and a metric. A [`Recipe`] says which tables serve it; a [`SetBuilder`]
//! makes them into a [`TableSet`]; a [`Store`] keeps sets on disk.

pub mod additive;
mod automaton;
mod file;
mod memory;
pub mod merged;
mod recipe;
mod set;
mod store;

pub use automaton::Automaton;
use file::FileError;
use memory::Pages;
pub use memory::prefetch;
pub use recipe::{Recipe, Subject};
pub use set::{SetBuilder, Stage, TableSet};
pub use store::Store;
