//! Which search a journal's parts divide, and which of them a process takes.
//!
//! The parts themselves are cut by [`prefixes`](crate::search::exact::prefixes), which names the scheme.

use std::sync::Arc;

use super::backend::{Backend, PartResult};
use crate::{engine::Part, puzzle::Problem};

/// One of several equal shares of a proof, counted from 0.
#[derive(Clone, Copy)]
pub struct Share {
    pub index: u32,
    pub count: u32,
}

impl Share {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Its parts, among so many.
    pub(super) fn parts(self, parts: u32) -> impl Iterator<Item = u32> {
        (self.index..parts).step_by(self.count as usize)
    }
}

/// The problem from the goal to the board, whose solutions are this one's undone. The goal must have no groups.
pub fn reversed(problem: &Problem) -> Arc<Problem> {
    let reversed = Problem::new(problem.goal.board().clone(), problem.board.clone().into(), problem.metric);
    Arc::new(reversed.expect("moves can be undone"))
}

/// Asks a backend for its scheme and version, by a search that ends at once.
pub async fn identify<B: Backend>(backend: &mut B, problem: &Arc<Problem>) -> Result<PartResult, B::Error> {
    backend.search_part(Part::whole(problem.clone(), 0), None, |_| ()).await
}
