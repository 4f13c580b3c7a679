//! Grades a game: bounds the distance of every position in it, to find the moves that were lost.

use std::{iter, ops::Range, sync::Arc, time::Duration};

use itertools::Itertools;

use super::{
    admission::Admission,
    engine::Engine,
    error::Error,
    hint::prefixed,
    offload::{Work, cost},
    request::{Answer, Quality, Request},
    solve::REPLAY_PER_MOVE,
};
use crate::{
    platform::Instant,
    puzzle::{Metric, Moves, Problem, Solution},
};

pub const MAX_GRADED_MOVES: usize = 10_000;

/// The least time worth giving to a position.
const LEAST_SHARE: Duration = Duration::from_millis(2);

pub struct Grade {
    pub best: Answer,
    /// The best solution of the board that the moves leave.
    pub remaining: Answer,
    /// How much longer than optimal the moves are, if they reach the goal and the optimum is proven.
    pub excess: Option<u32>,
    /// The numbers, from 1, of the moves proven to lead away from the goal.
    pub mistakes: Vec<usize>,
    pub losses: Vec<Loss>,
    /// Whether every move is judged, so that no mistake or loss is missing and each loss is exact.
    pub is_complete: bool,
}

/// A move, in the game's metric, that is proven not to bring the goal nearer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loss {
    /// Its indices among the game's moves of single tiles. A click has one for each tile that it slides.
    pub moves: Range<usize>,
    /// How many moves it is proven to cost: 1 if it leaves the distance to the goal as it was, and 2 if it adds to it.
    pub lost: usize,
}

#[derive(Clone, Copy)]
struct Bounds {
    lower: u32,
    upper: u32,
}

impl Bounds {
    fn is_exact(self) -> bool {
        self.lower == self.upper
    }
}

/// What is known of the distance of each position of a game. Position N is the one after N tiles have moved.
struct Distances {
    bounds: Vec<Bounds>,
    /// The positions before and after each move of the metric.
    spans: Vec<Range<usize>>,
    /// For each tile moved, the index of its span.
    span_of: Vec<usize>,
}

impl Distances {
    fn unknown(moves: &Moves, metric: Metric) -> Self {
        let mut spans = Vec::new();
        let mut span_of = Vec::new();
        for (tiles, _) in moves.iter().dedup_by_with_count(|one, next| metric == Metric::MultiTile && one == next) {
            let start = span_of.len();
            span_of.extend(iter::repeat_n(spans.len(), tiles));
            spans.push(start..start + tiles);
        }
        Self { bounds: vec![Bounds { lower: 0, upper: u32::MAX }; moves.len() + 1], spans, span_of }
    }

    /// Records an answer, and what follows for the others since a move changes the distance by one at most.
    fn learn(&mut self, at: usize, solution: &Solution) {
        for (other, distance) in self.bounds.iter_mut().enumerate() {
            let between = &self.span_of[other.min(at)..other.max(at)];
            let apart = between.first().zip(between.last()).map_or(0, |(first, last)| last - first + 1) as u32;
            distance.lower = distance.lower.max(solution.lower_bound().saturating_sub(apart));
            distance.upper = distance.upper.min(solution.length() + apart);
        }
    }

    /// Whether the move into a position is a mistake, if that is known.
    fn is_mistake(&self, at: usize) -> Option<bool> {
        let (before, after) = (self.bounds[at - 1], self.bounds[at]);
        let rises = after.lower > before.upper;
        (rises || after.upper <= before.lower).then_some(rises)
    }

    /// Bounds on what a move of the metric loses: the move itself, and the change in distance.
    fn lost(&self, span: &Range<usize>) -> Bounds {
        let (before, after) = (self.bounds[span.start], self.bounds[span.end]);
        Bounds {
            lower: (1 + after.lower).saturating_sub(before.upper),
            upper: (1 + after.upper).saturating_sub(before.lower).min(2),
        }
    }

    fn losses(&self) -> Vec<Loss> {
        let losses = self.spans.iter().map(|span| Loss { moves: span.clone(), lost: self.lost(span).lower as usize });
        losses.filter(|loss| loss.lost > 0).collect()
    }

    /// Whether all is known of the move into a position, and of the click that it is part of.
    fn is_judged(&self, at: usize) -> bool {
        self.is_mistake(at).is_some() && self.lost(&self.spans[self.span_of[at - 1]]).is_exact()
    }

    /// Whether searching a position could decide a move.
    fn is_open(&self, at: usize) -> bool {
        let mut moves = [at, at + 1].into_iter().filter(|number| (1..self.bounds.len()).contains(number));
        !self.bounds[at].is_exact() && moves.any(|number| !self.is_judged(number))
    }

    fn open_from(&self, first: usize) -> usize {
        (first..self.bounds.len()).filter(|&at| self.is_open(at)).count()
    }
}

/// Takes legal moves, which `solved` says reach the goal.
pub async fn grade(
    engine: &Engine,
    problem: Arc<Problem>,
    moves: &Moves,
    solved: bool,
    deadline: Instant,
) -> Result<Grade, Error> {
    let shared = &engine.shared;
    let admission = Admission::Held(shared.admit()?);
    // Gives a position one of so many equal shares of the time that is left.
    let solve = async |problem: Arc<Problem>, plan: Option<Moves>, shares: usize| {
        let now = shared.runtime.now();
        let share = (deadline.saturating_duration_since(now) / shares as u32).max(LEAST_SHARE);
        let request = Request::new(problem, Quality::Best, deadline.min(now + share), admission.clone());
        engine.solve(request.with_plan(plan))?.await
    };

    // The start, the end and the positions between them each get a share, unless they need no search.
    let last = moves.len();
    let shares = 1 + usize::from(last > 0) + usize::from(last > 0 && !solved);
    let mut best = solve(problem.clone(), solved.then(|| Moves::cancelled(moves.iter())), shares).await?;
    let end = Arc::new(problem.after(moves.iter()));
    let copying = cost(last + best.solution.moves().len(), REPLAY_PER_MOVE);
    let mut remaining = best.clone();
    if last > 0 {
        let undone: Moves = moves.undoing().collect();
        let back = move || Moves::cancelled(undone.iter().chain(remaining.solution.moves().iter()));
        remaining = solve(end.clone(), Some(engine.offload().run(Work::Admitted, copying, back).await?), 2).await?;
    }
    let mut distances = Distances::unknown(moves, problem.metric);
    distances.learn(0, &best.solution);
    distances.learn(last, &remaining.solution);

    // Each pass shares what time is left among the open positions; easy ones leave theirs to the next.
    while distances.open_from(0) > 0 && !shared.is_past(deadline) {
        let mut here = problem.clone();
        let mut plan = best.solution.moves().clone();
        for at in (0..=last).take_while(|_| !shared.is_past(deadline)) {
            if distances.is_open(at) {
                let answer = solve(here.clone(), Some(plan), distances.open_from(at)).await?;
                distances.learn(at, &answer.solution);
                plan = answer.solution.moves().clone();
                let nodes = best.nodes + answer.nodes;
                if at == 0 {
                    best = answer;
                } else if at == last && answer.solution.length() <= remaining.solution.length() {
                    remaining = answer;
                }
                best.nodes = nodes;
            }
            if let Some(direction) = moves.get(at) {
                here = Arc::new(here.after([direction]));
                plan = prefixed(engine, direction.opposite(), plan).await?;
            }
            shared.runtime.cooperate().await;
        }
    }
    let mistakes = (1..=last).filter(|&number| distances.is_mistake(number) == Some(true)).collect();
    let losses = distances.losses();
    let is_complete = (1..=last).all(|number| distances.is_judged(number));

    // Each end gains from the other's solution, and from the bounds between them. That takes four passes over the moves.
    let moves = moves.clone();
    let reconcile = move || {
        let through = Moves::cancelled(moves.iter().chain(remaining.solution.moves().iter()));
        best.solution = best.solution.improved(&problem, through, distances.bounds[0].lower)?;
        let back = Moves::cancelled(moves.undoing().chain(best.solution.moves().iter()));
        remaining.solution = remaining.solution.improved(&end, back, distances.bounds[last].lower)?;
        let excess =
            (solved && best.solution.is_optimal()).then(|| problem.metric.length(&moves) - best.solution.length());
        Some(Grade { best, remaining, excess, mistakes, losses, is_complete })
    };
    let grade = engine.offload().run(Work::Admitted, 4 * copying, reconcile).await?;
    grade.ok_or(Error::Internal("a solution failed its replay"))
}
