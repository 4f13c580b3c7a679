//! Drives a job's exact search from bound to bound, on one worker or many.
//!
//! An iteration may be split into [`Piece`]s. The bound rises only when every piece of the present
//! *round* has been explored to its end, so a piece that is lost, to a panic say, can stall a proof
//! but never falsify one. Whoever finishes the last piece begins the next round.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use parking_lot::Mutex;

use super::job::Job;
use crate::{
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
}

impl Proof {
    pub fn new(job: Arc<Job>) -> Self {
        Self { job, round: Mutex::default(), steps: AtomicU64::new(0), nodes: AtomicU64::new(0) }
    }

    pub fn nodes(&self) -> u64 {
        self.nodes.load(Relaxed)
    }

    /// The nodes of the present round.
    pub fn round_nodes(&self) -> u64 {
        let before = self.round.lock().nodes_before;
        self.nodes() - before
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
        (self.round, self.bound) = (round.number, proof.job.bounds().lower);
        match &proof.job.scope {
            Some(scope) => self.iteration.restart_within(self.bound, &scope.prefixes),
            None => self.iteration.restart(self.bound),
        }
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
    pub fn step(&mut self, proof: &Proof) -> (u64, bool) {
        let mut nodes = 0;
        let outcome = self.iteration.step(&mut nodes);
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
        let last = round.unfinished == 0 && !proof.job.is_done(&proof.job.bounds());
        if last {
            proof.job.raise(self.bound + proof.job.position.length_step(proof.job.metric));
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
