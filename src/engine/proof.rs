//! Drives a job's exact search from bound to bound, on one worker or many.
//!
//! An iteration may be split into [`Piece`]s. The bound rises only when every piece of the present
//! *round* has been explored to its end, so a piece that is lost, to a panic say, can stall a proof
//! but never falsify one. Whoever finishes the last piece begins the next round.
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

use parking_lot::Mutex;

use super::{job::Job, request::Quality};
use crate::{
    platform::Clock,
    search::exact::{self, Iteration, Outcome, Sampling, Wanted},
    tables::Tables,
};

#[derive(Default)]
struct Round {
    number: u64,
    unfinished: usize,
    /// The proof's nodes when it began.
    nodes_before: u64,
}

pub struct Proof {
    job: Arc<Job>,
    round: Mutex<Round>,
    steps: AtomicU64,
    nodes: AtomicU64,
    /// The time that its steps have taken, on all workers together.
    nanoseconds: AtomicU64,
}

impl Proof {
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

pub struct Piece {
    iteration: Box<dyn Iteration>,
    tables: Tables,
    round: u64,
    bound: u32,
}

impl Piece {
    /// Begins a round with these tables, in place of any round that is under way.
    pub fn begin(proof: &Proof, tables: Tables) -> Self {
        let iteration = exact::iteration(&proof.job.position, proof.job.metric, tables.clone(), Wanted::One);
        proof.job.raise(iteration.estimate());
        let mut piece = Self { iteration, tables, round: 0, bound: 0 };
        piece.restart(proof, &mut proof.round.lock());
        piece
    }

    fn restart(&mut self, proof: &Proof, round: &mut Round) {
        *round = Round { number: round.number + 1, unfinished: 1, nodes_before: proof.nodes() };
        (self.round, self.bound) = (round.number, self.due_bound(&proof.job));
        match &proof.job.scope {
            Some(scope) => self.iteration.restart_within(self.bound, &scope.prefixes),
            None => self.iteration.restart(self.bound),
        }
    }

    fn due_bound(&self, job: &Job) -> u32 {
        let bounds = job.bounds();
        bounds.lower + if self.may_skip(job) && job.iterations_left(&bounds).len() == 2 { 2 } else { 0 }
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

    /// Whether this piece's round has not been replaced.
    pub fn is_current(&self, proof: &Proof) -> bool {
        proof.round.lock().number == self.round
    }

    /// Takes a step. Returns the nodes generated, and whether this piece has more to do.
    pub fn step(&mut self, proof: &Proof, clock: &Clock) -> (u64, bool) {
        // A shorter solution changes which iteration is the last.
        if self.may_skip(&proof.job) && self.due_bound(&proof.job) != self.bound {
            let mut round = proof.round.lock();
            if round.number != self.round {
                return (0, false);
            }
            self.restart(proof, &mut round);
        }
        let (mut nodes, began) = (0, clock.now());
        let outcome = self.iteration.step(&mut nodes);
        proof.nanoseconds.fetch_add((clock.now() - began).as_nanos() as u64, Relaxed);
        proof.job.count(nodes);
        proof.nodes.fetch_add(nodes, Relaxed);
        let more = match outcome {
            Outcome::Paused => {
                proof.steps.fetch_add(1, Relaxed);
                true
            }
            Outcome::Found(moves) => {
                proof.job.offer(moves);
                true
            }
            Outcome::Exhausted => self.finish(proof),
        };
        (nodes, more)
    }

    /// Returns whether this piece was the last, and so has begun the next round.
    fn finish(&mut self, proof: &Proof) -> bool {
        let mut round = proof.round.lock();
        if round.number != self.round {
            return false;
        }
        round.unfinished -= 1;
        // A piece that found a solution may go on to its end before it sees that the job is done.
        let bounds = proof.job.bounds();
        let last = round.unfinished == 0 && !proof.job.is_done(&bounds);
        if last {
            let next = self.bound + proof.job.position.length_step(proof.job.metric);
            proof.job.raise(bounds.upper().map_or(next, |upper| upper.min(next)));
            self.restart(proof, &mut round);
        }
        last
    }

    pub fn split(&mut self, proof: &Proof) -> Option<Self> {
        let mut round = proof.round.lock();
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
        engine::bounds::{Bounds, Plan},
        puzzle::{Metric, Moves, Position, Shape, Space, oracle},
        search::constructive::Construction,
        tables::{Partitioning, Recipe, TableSet, dynamic::DynamicRecipe},
    };

    #[test]
    fn a_proof_that_leaves_an_iteration_out_ends_at_the_true_distance() {
        let (goal, metric, clock) = (oracle::goal(Shape::of(3, 3), 0), Metric::SingleTile, Clock::manual());
        let recipe = Recipe::Dynamic(DynamicRecipe(Partitioning::of_patterns(
            Space::of(&goal),
            &[".AA --- ---", "-A- -A- --."],
        )));
        let (tables, mut skipped) = (Some(TableSet::built(recipe)), [0; 3]);
        for (board, &truth) in oracle::distances(&goal, metric).iter().filter(|&(_, &truth)| truth > 0).step_by(499) {
            let position = Position::canonical(board, &goal).0;
            let mut construction = Construction::new(&position);
            let moves: Moves = std::iter::repeat_with(|| construction.step()).flatten().next().unwrap();
            for excess in [0, 2, 4] {
                // The proof goes by the length alone.
                let mut best = Plan::new(moves.clone(), metric);
                best.length = truth + excess;
                let bounds = Bounds { lower: 1, best: Some(best) };
                let job = Arc::new(Job::new(position.clone(), metric, Quality::Optimal, bounds, Instant::now()));
                let proof = Proof::new(job.clone());
                let mut pieces = vec![Piece::begin(&proof, tables.clone())];
                while !job.is_done(&job.bounds()) {
                    let mut piece = pieces.remove(0);
                    skipped[excess as usize / 2] += usize::from(piece.bound > job.bounds().lower);
                    if piece.step(&proof, &clock).1 {
                        pieces.extend(piece.split(&proof));
                        pieces.push(piece);
                    }
                }
                assert_eq!((job.bounds().lower, job.bounds().upper()), (truth, Some(truth)), "{board} from {excess}");
            }
        }
        assert!(skipped.iter().all(|&steps| steps > 100), "{skipped:?}");
    }
}
