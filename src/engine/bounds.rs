//! What is known about a position's distance. Both bounds only ever improve.

use std::{ops::RangeInclusive, sync::Arc};

use crate::{
    puzzle::{Direction, Metric, Moves, Position, Problem, Solution},
    search::exact,
    tables::Tables,
};

/// A solution of a canonical position. Positions along one solution share its moves.
#[derive(Clone, Debug)]
pub struct KnownSolution {
    pub all: Arc<Moves>,
    /// The moves of `all` that lie behind this position.
    pub skip: u32,
    /// The length of the rest, in the metric.
    pub length: u32,
}

impl KnownSolution {
    pub fn new(moves: Moves, metric: Metric) -> Self {
        Self { length: metric.length(&moves), all: Arc::new(moves), skip: 0 }
    }

    pub fn moves(&self) -> impl ExactSizeIterator<Item = Direction> {
        self.all.iter_from(self.skip as usize)
    }

    /// The same solution, with no moves behind it.
    pub fn trimmed(self) -> Self {
        if self.skip == 0 { self } else { Self { all: Arc::new(self.moves().collect()), skip: 0, ..self } }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Bounds {
    /// Proven. It has the parity of all solutions' lengths, where they have one.
    pub lower: u32,
    pub best: Option<KnownSolution>,
}

impl Bounds {
    /// The proven bounds of a position that needs no search: it is solved, or a table has its exact distance.
    pub fn read_off(position: &Position, metric: Metric, tables: impl FnOnce() -> Tables) -> Option<Self> {
        let moves = if position.is_solved() { Moves::default() } else { exact::read_off(position, tables())? };
        let best = KnownSolution::new(moves, metric);
        Some(Self { lower: best.length, best: Some(best) })
    }

    pub fn upper(&self) -> Option<u32> {
        self.best.as_ref().map(|best| best.length)
    }

    pub fn is_proven(&self) -> bool {
        self.upper().is_some_and(|upper| upper <= self.lower)
    }

    /// Whether the distance is known to lie outside a range.
    pub fn exclude(&self, distances: &RangeInclusive<u32>) -> bool {
        self.lower > *distances.end() || self.upper().is_some_and(|upper| upper < *distances.start())
    }

    /// The same bounds, with no moves behind the solution.
    pub fn trimmed(self) -> Self {
        Self { best: self.best.map(KnownSolution::trimmed), ..self }
    }

    /// Returns whether the bound is new.
    pub fn raise(&mut self, lower: u32) -> bool {
        let higher = lower > self.lower;
        self.lower = self.lower.max(lower);
        higher
    }

    /// Takes a solution if it is shorter, and returns whether it was.
    pub fn offer(&mut self, best: KnownSolution) -> bool {
        let shorter = self.upper().is_none_or(|upper| best.length < upper);
        if shorter {
            self.best = Some(best);
        }
        shorter
    }

    /// Returns whether either bound improved.
    pub fn merge(&mut self, other: Self) -> bool {
        self.raise(other.lower) | other.best.is_some_and(|best| self.offer(best))
    }
}

/// Bounds whose solution has been played on the board as it was sent. Only these can enter the cache.
pub struct Replayed(Bounds);

impl Replayed {
    /// The bounds with their solution. `None` unless there is one that reaches the goal, in as
    /// many moves as it claims and no fewer than the lower bound.
    pub fn of(problem: &Problem, bounds: Bounds) -> Option<(Self, Solution)> {
        let best = bounds.best.as_ref()?;
        let solution = Solution::replayed(problem, problem.symmetry.outward(best.moves()), bounds.lower)?;
        (solution.length() == best.length).then_some((Self(bounds), solution))
    }

    pub fn bounds(&self) -> &Bounds {
        &self.0
    }
}
