//! The order of work, on a clock that only the tasks advance, and the threads that carry it out.

use std::{
    sync::{Barrier, mpsc},
    thread,
    time::Instant,
};

use futures_util::FutureExt;

use super::*;
use crate::platform::Mutex;

/// A closure that returns whether there is more to do, and its deadline.
impl<F: FnMut() -> bool + Send> Task for (F, Option<Instant>) {
    fn run(&mut self, _: &Slice<'_>) -> bool {
        self.0()
    }

    fn deadline(&self, _: Instant) -> Option<Instant> {
        self.1
    }
}

/// For a test that does the workers' job itself, in an order of its own.
impl Pool {
    /// Gives one of the tasks of jobs a single step. Returns whether there was any.
    pub fn step_job(&self, choice: usize) -> bool {
        self.step(choice, |owner| matches!(owner, Owner::Job(_)))
    }

    /// Lends this thread's place to a build that has asked for one, until that gives it back.
    pub fn run_build(&self) {
        self.step(0, |owner| matches!(owner, Owner::Build(_)));
    }

    fn step(&self, choice: usize, is_eligible: impl Fn(&Owner) -> bool) -> bool {
        let all = self.shards.iter().flat_map(|shard| shard.take_all());
        let (mut eligible, others): (Vec<_>, Vec<_>) = all.partition(|queued| is_eligible(&queued.owner));
        let chosen = (!eligible.is_empty()).then(|| eligible.remove(choice % eligible.len()));
        eligible.into_iter().chain(others).for_each(|queued| _ = self.shards[0].push(queued));
        let Some(mut chosen) = chosen else { return false };
        let given_back = chosen.given_back.take();
        let at_once = given_back.is_none().then(|| AtomicBool::new(true));
        let (unfinished, _) = self.run_slice(chosen, at_once.as_ref());
        unfinished.into_iter().for_each(|queued| _ = self.shards[0].push(queued));
        given_back.into_iter().for_each(|given_back| platform::block_on(given_back.cancelled()));
        true
    }
}

fn pool(workers: usize, clock: Clock) -> Arc<Pool> {
    Pool::new(workers, clock, Arc::default())
}

fn started(workers: usize) -> Arc<Pool> {
    let pool = pool(workers, Clock::System);
    pool.start(&Runtime::start().unwrap()).unwrap();
    pool
}

/// One worker with no thread. Each task takes whole slices, and writes its letter for each.
struct Simulation {
    pool: Arc<Pool>,
    since_turn: TimeSinceTurn,
    log: Arc<Mutex<String>>,
}

impl Simulation {
    fn new() -> Self {
        Self { pool: pool(1, Clock::manual()), since_turn: TimeSinceTurn::default(), log: Arc::default() }
    }

    fn task(&self, letter: char, mut slices: u32, due_in: Option<u32>) -> impl Task + 'static {
        let clock = self.pool.clock.clone();
        let log = self.log.clone();
        let run = move || {
            clock.advance(SLICE);
            log.lock().push(letter);
            slices -= 1;
            slices > 0
        };
        (run, due_in.map(|slices| self.pool.clock.now() + slices * SLICE))
    }

    fn job(&self, letter: char, served: u32, slices: u32, due_in: Option<u32>) {
        let account = Account::default();
        account.charge(served * SLICE);
        self.pool.submit(0, account, self.task(letter, slices, due_in));
    }

    fn run(&mut self, slices: usize) -> String {
        (0..slices).for_each(|_| _ = platform::block_on(self.pool.run_next(0, &mut self.since_turn)));
        std::mem::take(&mut self.log.lock())
    }
}

#[test]
fn the_least_served_goes_first_and_long_jobs_take_turns() {
    let mut simulation = Simulation::new();
    [('a', 900, 9), ('b', 60, 9), ('c', 2, 1), ('d', 0, 2)]
        .into_iter()
        .for_each(|(letter, served, slices)| simulation.job(letter, served, slices, None));
    assert_eq!(simulation.run(7), "ddcabab");
}

#[test]
fn a_job_that_is_nearly_due_overtakes_those_that_have_had_less() {
    let mut simulation = Simulation::new();
    simulation.job('a', 10, 99, Some(1000));
    simulation.job('b', 900, 3, Some(4));
    assert_eq!(simulation.run(4), "bbba");
}

#[test]
fn a_long_job_advances_under_an_endless_flood_of_new_ones() {
    let mut simulation = Simulation::new();
    let mut log = String::new();
    simulation.job('a', 900, 99, None);
    for _ in 0..15 {
        simulation.job('.', 0, 1, None);
        log += &simulation.run(1);
    }
    assert!(log.starts_with("....a") && log.matches('a').count() >= 2, "{log}");
}

#[test]
fn a_build_gets_its_share_of_a_busy_worker_and_all_of_an_idle_one() {
    for (share, expected) in [
        (BuildShare::Most, "a#a#a#a#a#a#a#a####"),
        (BuildShare::Half, "a#a#a#a#a#a#a#a####"),
        (BuildShare::Fifth, "aaaa#aaaa##########"),
    ] {
        let mut simulation = Simulation::new();
        simulation.pool.shards[0].push(Queued::new(simulation.task('#', 99, None), Owner::Build(share)));
        simulation.job('a', 0, 8, None);
        assert_eq!(simulation.run(19), expected);
    }
}

#[test]
fn a_build_has_only_a_fifth_while_a_job_is_near_its_deadline() {
    let mut simulation = Simulation::new();
    simulation.pool.shards[0].push(Queued::new(simulation.task('#', 99, None), Owner::Build(BuildShare::Most)));
    simulation.job('a', 0, 8, Some(20));
    assert_eq!(simulation.run(11), "aaaa#aaaa##");
}

#[test]
fn a_build_gives_an_idle_worker_back_to_a_job_at_once_and_keeps_its_share_for_a_whole_turn() {
    for (job_slices, keeps_it) in [(0, false), (1, true)] {
        let mut simulation = Simulation::new();
        for _ in 0..job_slices {
            simulation.job('a', 0, 1, None);
            simulation.run(1);
        }
        let pool = simulation.pool.clone();
        let (borrower, loans) = mpsc::channel();
        pool.lend(0, BuildShare::Half, borrower.clone());
        assert!(pool.run_next(0, &mut simulation.since_turn).now_or_never().is_none());
        let loan = loans.recv().unwrap().unwrap();
        pool.lend(1, BuildShare::Half, borrower);
        assert!(!pool.wants_back(&loan), "another build waits for its turn");
        simulation.job('b', 0, 1, None);
        assert_eq!(pool.wants_back(&loan), !keeps_it);
        pool.clock.advance(SLICE);
        assert!(pool.wants_back(&loan));
    }
}

#[test]
fn a_borrowed_worker_runs_nothing_until_it_is_given_back() {
    let pool = started(1);
    let (ran, runs) = mpsc::channel();
    let borrow = || {
        let (borrower, loans) = mpsc::channel();
        pool.lend(0, BuildShare::Fifth, borrower);
        loans.recv().unwrap()
    };
    let borrowed = borrow().unwrap();
    assert!(!pool.wants_back(&borrowed));
    pool.submit(0, Account::default(), (move || ran.send(()).is_err(), None));
    while !pool.wants_back(&borrowed) {
        thread::yield_now();
    }
    assert!(runs.try_recv().is_err());
    drop(borrowed);
    runs.recv().unwrap();
    pool.stop();
    assert!(borrow().is_none());
}

#[test]
fn idle_workers_steal_and_outlive_a_panic() {
    let pool = started(3);
    let all_running = Arc::new(Barrier::new(4));
    for _ in 0..6 {
        pool.submit(0, Account::default(), (|| panic!("on purpose"), None));
    }
    for _ in 0..3 {
        let all_running = all_running.clone();
        let meet = move || {
            all_running.wait();
            false
        };
        pool.submit(0, Account::default(), (meet, None));
    }
    all_running.wait();
    assert_eq!(pool.metrics.panics.get(), 6);
    pool.stop();
}

#[test]
fn an_idle_caller_runs_one_slice_and_a_worker_does_the_rest() {
    let pool = started(1);
    let (sender, threads) = mpsc::channel();
    let mut slices = 0;
    let task = move || {
        sender.send(thread::current().id()).unwrap();
        slices += 1;
        slices < 3
    };
    pool.run_or_submit(0, Account::default(), (task, None));
    let here: Vec<_> = threads.iter().map(|thread| thread == thread::current().id()).collect();
    assert_eq!(here, [true, false, false]);
    pool.stop();
}
