//! Which search a journal's parts divide, and which of them a process takes.
//!
//! The parts themselves are cut by [`prefixes`](crate::search::exact::prefixes), which names the scheme.

use std::{str::FromStr, sync::Arc};

use super::backend::{Backend, PartResult};
use crate::{engine::Part, puzzle::Problem};

/// One of several equal shares of some work, written `3/64` and counted from 0.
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

impl FromStr for Share {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers =
            text.split_once('/').and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
        let (index, count) = numbers.ok_or("a share is written I/N, such as 3/64")?;
        (index < count).then_some(Self { index, count }).ok_or("shares count from 0, so I must be less than N")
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
