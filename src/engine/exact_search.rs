//! Drives a job's exact search from bound to bound, on one worker or many.
//!
//! An iteration may be split into [`WorkUnit`]s. The bound rises only when every unit of the present
//! *round* has been explored to its end, so a unit that is lost, to a panic say, can stall a proof
//! but never falsify one. Whoever finishes the last unit begins the next round.
//!
//! The last iteration but one is an eighth of a proof. It is left out where the last would find its solutions too,
//! and is made after all if the last turns out to have any.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use super::{job::Job, request::Quality};
use crate::{
    platform::{Clock, Mutex},
    search::exact::{self, Iteration, Sampling, StepResult, Wanted},
    tables::Tables,
};

/// What the bound gains by leaving an iteration out. Only searches whose lengths go in steps of two do that.
const SKIPPED_LENGTHS: u32 = 2;

#[derive(Default)]
struct Round {
    number: u64,
    unfinished: usize,
    /// The search's nodes when it began.
    nodes_before: u64,
}

pub struct ExactSearch {
    job: Arc<Job>,
    round: Mutex<Round>,
    steps: AtomicU64,
    nodes: AtomicU64,
    /// The time that its steps have taken, on all workers together.
    nanoseconds: AtomicU64,
}

impl ExactSearch {
    pub fn new(job: Arc<Job>) -> Self {
        Self {
            job,
            round: Mutex::default(),
            steps: AtomicU64::new(0),
            nodes: AtomicU64::new(0),
            nanoseconds: AtomicU64::new(0),
        }
    }

    pub fn nodes(&self) -> u64 {
        self.nodes.load(Relaxed)
    }

    /// The nodes of the present round.
    pub fn round_nodes(&self) -> u64 {
        let before = self.round.lock().nodes_before;
        self.nodes() - before
    }

    pub fn time(&self) -> Duration {
        Duration::from_nanos(self.nanoseconds.load(Relaxed))
    }

    pub fn steps(&self) -> u64 {
        self.steps.load(Relaxed)
    }
}

/// Some of an iteration's tree, which one task explores.
pub struct WorkUnit {
    iteration: Box<dyn Iteration>,
    tables: Tables,
    round: u64,
    bound: u32,
}

impl WorkUnit {
    /// Begins a round with these tables, in place of any round that is under way.
    pub fn begin(search: &ExactSearch, tables: Tables) -> Self {
        tables.iter().for_each(|set| search.job.note_tables(set));
        let iteration = exact::iteration(&search.job.position, search.job.metric, tables.clone(), Wanted::One);
        search.job.raise(iteration.estimate());
        let mut unit = Self { iteration, tables, round: 0, bound: 0 };
        unit.restart(search, &mut search.round.lock());
        unit
    }

    fn restart(&mut self, search: &ExactSearch, round: &mut Round) {
        *round = Round { number: round.number + 1, unfinished: 1, nodes_before: search.nodes() };
        self.round = round.number;
        self.bound = self.due_bound(&search.job);
        match &search.job.scope {
            Some(scope) => self.iteration.restart_within(self.bound, &scope.prefixes),
            None => self.iteration.restart(self.bound),
        }
    }

    fn due_bound(&self, job: &Job) -> u32 {
        let bounds = job.bounds();
        let skips = self.may_skip(job) && job.iterations_left(&bounds).len() == 2;
        bounds.lower + if skips { SKIPPED_LENGTHS } else { 0 }
    }

    /// Whether the last iteration but one is left out. A job that will settle for a bound needs each as it comes.
    pub fn may_skip(&self, job: &Job) -> bool {
        job.quality == Quality::Optimal && self.iteration.finds_shorter()
    }

    pub fn bound(&self) -> u32 {
        self.bound
    }

    pub fn tables(&self) -> &Tables {
        &self.tables
    }

    pub fn sample(&self, bound: u32) -> Box<dyn Sampling> {
        self.iteration.sample(bound)
    }

    /// Whether this unit's round has not been replaced.
    pub fn is_current(&self, search: &ExactSearch) -> bool {
        search.round.lock().number == self.round
    }

    /// Takes a step. Returns the nodes generated, and whether this unit has more to do.
    pub fn step(&mut self, search: &ExactSearch, clock: &Clock) -> (u64, bool) {
        // A shorter solution changes which iteration is the last.
        if self.may_skip(&search.job) && self.due_bound(&search.job) != self.bound {
            let mut round = search.round.lock();
            if round.number != self.round {
                return (0, false);
            }
            self.restart(search, &mut round);
        }
        let mut nodes = 0;
        let began = clock.now();
        let outcome = self.iteration.step(&mut nodes);
        search.nanoseconds.fetch_add((clock.now() - began).as_nanos() as u64, Relaxed);
        search.job.count(nodes);
        search.nodes.fetch_add(nodes, Relaxed);
        let more = match outcome {
            StepResult::Paused => {
                search.steps.fetch_add(1, Relaxed);
                true
            }
            StepResult::Found(moves) => {
                search.job.offer(moves);
                true
            }
            StepResult::Exhausted => self.finish(search),
        };
        (nodes, more)
    }

    /// Returns whether this unit was the last, and so has begun the next round.
    fn finish(&mut self, search: &ExactSearch) -> bool {
        let mut round = search.round.lock();
        if round.number != self.round {
            return false;
        }
        round.unfinished -= 1;
        // A unit that found a solution may go on to its end before it sees that the job is done.
        let bounds = search.job.bounds();
        let last = round.unfinished == 0 && !search.job.is_done(&bounds);
        if last {
            let next = self.bound + search.job.position.length_step(search.job.metric);
            search.job.raise(bounds.upper().map_or(next, |upper| upper.min(next)));
            self.restart(search, &mut round);
        }
        last
    }

    pub fn split(&mut self, search: &ExactSearch) -> Option<Self> {
        let mut round = search.round.lock();
        let iteration = (round.number == self.round).then(|| self.iteration.split())??;
        round.unfinished += 1;
        Some(Self { iteration, tables: self.tables.clone(), ..*self })
    }
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::*;
    use crate::{
        engine::bounds::{Bounds, KnownSolution},
        puzzle::{Metric, Moves, Position, Shape, Space, oracle},
        search::constructive::Construction,
        tables::{Partitioning, Recipe, TableSet, dynamic::DynamicRecipe},
    };

    #[test]
    fn a_proof_that_leaves_an_iteration_out_ends_at_the_true_distance() {
        let goal = oracle::goal(Shape::of(3, 3), 0);
        let metric = Metric::SingleTile;
        let clock = Clock::manual();
        let recipe = Recipe::Dynamic(DynamicRecipe(Partitioning::of_patterns(
            Space::of(&goal),
            &[".AA --- ---", "-A- -A- --."],
        )));
        let tables = Some(TableSet::built(recipe));
        let mut skipped = [0; 3];
        for (board, &truth) in oracle::distances(&goal, metric).iter().filter(|&(_, &truth)| truth > 0).step_by(499) {
            let position = Position::canonical(board, &goal).0;
            let mut construction = Construction::new(&position);
            let moves: Moves = std::iter::repeat_with(|| construction.step()).flatten().next().unwrap();
            for excess in [0, 2, 4] {
                // The proof goes by the length alone.
                let mut best = KnownSolution::new(moves.clone(), metric);
                best.length = truth + excess;
                let bounds = Bounds { lower: 1, best: Some(best) };
                let job = Arc::new(Job::new(position.clone(), metric, Quality::Optimal, bounds, Instant::now()));
                let search = ExactSearch::new(job.clone());
                let mut units = vec![WorkUnit::begin(&search, tables.clone())];
                while !job.is_done(&job.bounds()) {
                    let mut unit = units.remove(0);
                    skipped[excess as usize / 2] += usize::from(unit.bound > job.bounds().lower);
                    if unit.step(&search, &clock).1 {
                        units.extend(unit.split(&search));
                        units.push(unit);
                    }
                }
                assert_eq!((job.bounds().lower, job.bounds().upper()), (truth, Some(truth)), "{board} from {excess}");
            }
        }
        assert!(skipped.iter().all(|&steps| steps > 100), "{skipped:?}");
    }
}
