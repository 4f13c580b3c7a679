//! What the table manager and its reviews share.

use std::sync::Arc;

use parking_lot::{Condvar, Mutex, RwLock};

use super::{
    settings::{Budget, TableSettings},
    state::State,
};
use crate::{
    engine::pool::Pool,
    platform::{Clock, Runtime},
    tables::FileStamp,
};

pub struct TableContext {
    pub settings: TableSettings,
    pub budget: Budget,
    pub pool: Arc<Pool>,
    pub clock: Clock,
    pub runtime: Runtime,
    pub state: Mutex<State>,
    pub review_ended: Condvar,
    /// The files that searches have read in place.
    pub mapped: RwLock<Vec<FileStamp>>,
}
