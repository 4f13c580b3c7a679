//! Decides which tables are in memory, and gets them there.
//!
//! Searches ask the `manager` for their subject's tables after every slice, and say how many nodes they have spent. It
//! answers at once with the best that it has. Whenever that work has grown, a thread makes an `update`: it lists the
//! `candidates`, asks the `policy` which of them saves more time than it takes, and loads or builds that within the
//! memory that the `state` accounts for. No worker and no caller ever blocks on a disk or a build.

mod candidates;
mod history;
#[cfg(any(test, feature = "service"))]
mod info;
mod manager;
mod policy;
mod schedule;
mod settings;
mod state;
mod tidy;
mod update;

#[cfg(any(test, feature = "service"))]
pub use self::info::{TableInfo, TableKind, TableState};
#[cfg(feature = "cli")]
pub use self::manager::PrepareError;
pub use self::{manager::TableManager, settings::TableSettings};
