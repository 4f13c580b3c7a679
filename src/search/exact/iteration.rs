//! What every exact search offers to whoever drives it.

use super::sampling::Sampling;
use crate::puzzle::Moves;

/// Why [`Iteration::step`] returned.
#[derive(Debug)]
pub enum StepResult {
    /// There is more to explore.
    Paused,
    /// A solution of the bound's length, or [shorter](Iteration::finds_shorter). Further steps look for more.
    Found(Moves),
    /// Nothing is left.
    Exhausted,
}

/// One bound's search, or a share of it.
pub trait Iteration: Send {
    /// The heuristic's lower bound for the position.
    fn estimate(&self) -> u32;

    /// Starts afresh, on all paths of up to `bound` moves. The bound must be a true lower bound of
    /// at least 1 and at least the estimate, and of the position's [parity](crate::puzzle::Position::parity)
    /// if it has one.
    ///
    /// With [`Wanted::All`] it may also be above the distance. Every solution of that length is then found
    /// once, among shorter ones and ones that pass through the goal.
    fn restart(&mut self, bound: u32);

    /// Whether the bound may also be two above a true lower bound, since solutions of that length are found too.
    fn finds_shorter(&self) -> bool {
        false
    }

    /// The same as [`Self::restart`], on the paths that begin with one of some [`prefixes`](super::prefixes).
    /// The bound need be true only of those.
    fn restart_within(&mut self, bound: u32, prefixes: &[Moves]);

    /// Starts to estimate the nodes of the whole iteration with a bound, which is as for [`Self::restart`].
    fn sample(&self, bound: u32) -> Box<dyn Sampling>;

    /// Works for about a tenth of a millisecond, and adds the nodes it generates to `nodes`.
    fn step(&mut self, nodes: &mut u64) -> StepResult;

    /// Gives away some of what is left to explore, if there is enough.
    fn split(&mut self) -> Option<Box<dyn Iteration>>;
}

/// Which of the optimal solutions a search must be able to find.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    One,
    All,
}

/// No search could get through the iterations below so much slack, so the cap loses nothing.
const MAX_SLACK: u32 = 127;

/// How many moves may lead away from the goal within a single-tile bound, since each spends two.
pub fn slack(bound: u32, estimate: u32) -> u8 {
    debug_assert!(estimate == 0 || bound % 2 == estimate % 2, "bounds have the parity of the distance");
    ((bound - estimate) / 2).min(MAX_SLACK) as u8
}
