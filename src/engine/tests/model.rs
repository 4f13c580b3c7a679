//! Random sequences of everything that can happen to an engine, held against breadth-first search.
//!
//! The test is the only worker and keeps the clock, so it decides which search takes its next step, and when deadlines
//! pass and tables come and go. A sequence therefore runs the same way each time, and proptest shrinks one that fails.

use std::sync::OnceLock;

use futures_util::future::BoxFuture;
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use rustc_hash::FxHashMap;

use super::{near_optimal::walks_home, *};
use crate::{
    puzzle::{Goal, Grouping},
    tables::Origin,
};

const SHAPES: [Shape; 3] = [Shape::of(3, 2), Shape::of(4, 2), Shape::of(3, 3)];
/// Each shape has these in both metrics, all with one goal board, so that the cache and the tables could confuse them.
const GROUPINGS: [Option<Grouping>; 2] = [None, Some(Grouping::Rows)];
const PUZZLES: usize = GROUPINGS.len() * METRICS.len();
const IDLE_TIME: Duration = Duration::from_secs(1);
/// Over before the call begins, over after a few ticks, and never over.
const LIMITS: [Duration; 3] = [Duration::ZERO, Duration::from_millis(3), Duration::from_secs(86_400)];

/// A goal and a metric, with the distance of every board.
struct Puzzle {
    goal: Goal,
    metric: Metric,
    distances: FxHashMap<Board, u32>,
}

impl Puzzle {
    fn get(shape: usize, number: usize) -> &'static Self {
        static ALL: [[OnceLock<Puzzle>; PUZZLES]; SHAPES.len()] = [const { [const { OnceLock::new() }; _] }; _];
        ALL[shape][number].get_or_init(|| {
            let board = Layout::BlankLast.board(SHAPES[shape]);
            let goal = match GROUPINGS[number / METRICS.len()] {
                Some(grouping) => Goal::with_grouping(board, grouping),
                None => board.into(),
            };
            let metric = METRICS[number % METRICS.len()];
            Self { distances: oracle::distances_to(&goal, metric), goal, metric }
        })
    }

    fn problem(&self, board: &Board) -> Arc<Problem> {
        Problem::new(board.clone(), self.goal.clone(), self.metric).unwrap().into()
    }

    fn assert_bounds(&self, board: &Board, lower: u32, upper: Option<u32>) {
        let truth = self.distances[board];
        assert!((lower..=upper.unwrap_or(u32::MAX)).contains(&truth), "{board} is at {truth}, not {lower}..={upper:?}");
    }

    fn assert_solves(&self, board: &Board, solution: &Solution, quality: Quality) {
        assert!(self.goal.is_met_by(&board.after(solution.moves().iter()).unwrap()), "{board} is not solved");
        self.assert_bounds(board, solution.lower_bound(), Some(self.metric.length(solution.moves())));
        assert!(quality != Quality::Optimal || solution.is_optimal(), "{board} is not proven");
    }
}

/// Where a call's board comes from. There are few, and they lie close together, so that calls meet in jobs and in the cache.
#[derive(Clone, Copy, Debug)]
enum Source {
    Seed(u64),
    /// So many moves along the latest solution.
    AlongLatest(usize),
    /// One move from the latest call's board, if that can be made.
    BesideLatest(Direction),
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Solve { quality: Quality, queues: bool },
    Hint { quality: Quality, rate_moves: bool },
    List { within: u32 },
}

#[derive(Clone, Copy, Debug)]
enum Event {
    Call {
        kind: Kind,
        puzzle: usize,
        source: Source,
        limit: Duration,
    },
    Cancel {
        call: usize,
    },
    /// One of the tasks that are queued takes a step, so many times.
    Work {
        task: usize,
        steps: usize,
    },
    Tick,
    Build {
        puzzle: usize,
        recipe: usize,
    },
    /// Time passes until idle tables are released.
    Evict,
}

fn events() -> impl Strategy<Value = Event> {
    let quality = || select(&[Quality::Optimal, Quality::Best, Quality::First][..]);
    let kind = prop_oneof![
        4 => (quality(), prop::bool::weighted(0.8)).prop_map(|(quality, queues)| Kind::Solve { quality, queues }),
        2 => (quality(), any::<bool>()).prop_map(|(quality, rate_moves)| Kind::Hint { quality, rate_moves }),
        1 => (0..3_u32).prop_map(|within| Kind::List { within }),
    ];
    let source = prop_oneof![
        (0..4_u64).prop_map(Source::Seed),
        (0..8_usize).prop_map(Source::AlongLatest),
        select(&Direction::ALL[..]).prop_map(Source::BesideLatest),
    ];
    let call = (kind, 0..PUZZLES, source, select(&LIMITS[..]));
    prop_oneof![
        3 => Just(Event::Tick),
        12 => call.prop_map(|(kind, puzzle, source, limit)| Event::Call { kind, puzzle, source, limit }),
        12 => (0..8_usize, 1..12_usize).prop_map(|(task, steps)| Event::Work { task, steps }),
        2 => (0..8_usize).prop_map(|call| Event::Cancel { call }),
        1 => (0..PUZZLES, 0..3_usize).prop_map(|(puzzle, recipe)| Event::Build { puzzle, recipe }),
        1 => Just(Event::Evict),
    ]
}

/// A call that has not been answered.
struct OpenCall {
    puzzle: &'static Puzzle,
    board: Board,
    deadline: Instant,
    /// It checks the answer, and gives a solution from it.
    handle: Handle<Solution>,
}

struct Model {
    engine: Arc<Engine>,
    clock: Clock,
    shape: usize,
    open: Vec<OpenCall>,
    latest_board: Board,
    latest_solution: (Board, Moves),
}

impl Model {
    fn new(shape: usize, settings: Settings) -> Self {
        let clock = Clock::manual();
        let engine = Engine::new(Runtime::tokio().with_clock(clock.clone()), settings);
        let goal = Layout::BlankLast.board(SHAPES[shape]);
        Self {
            engine,
            clock,
            shape,
            open: Vec::new(),
            latest_board: goal.clone(),
            latest_solution: (goal, Moves::default()),
        }
    }

    /// A board that every puzzle of the shape can solve, since it is some moves from their goal board.
    fn board(&self, source: Source) -> Board {
        let (start, moves) = &self.latest_solution;
        match source {
            Source::Seed(seed) => Random::new(seed).uniform(&Layout::BlankLast.board(SHAPES[self.shape])),
            Source::AlongLatest(count) => start.after(moves.iter().take(count)).unwrap(),
            Source::BesideLatest(way) => self.latest_board.after([way]).unwrap_or(self.latest_board.clone()),
        }
    }

    fn start(&self, kind: Kind, puzzle: &'static Puzzle, board: Board, deadline: Instant) -> Handle<Solution> {
        let engine = self.engine.clone();
        let problem = puzzle.problem(&board);
        match kind {
            Kind::Solve { quality, queues } => {
                let admission = if queues { Admission::Queue } else { Admission::Now };
                let handle = engine.solve(Request::new(problem, quality, deadline, admission)).unwrap();
                handle.map_answer(move |answer| {
                    puzzle.assert_solves(&board, &answer.solution, quality);
                    answer.solution
                })
            }
            Kind::Hint { quality, rate_moves } => {
                let (start, moves) = &self.latest_solution;
                let old_plan = (*start == board).then(|| Solution::replayed(&problem, moves.clone(), 0)).flatten();
                let old_length = old_plan.as_ref().map_or(u32::MAX, Solution::length);
                let request = HintRequest { problem, old_plan, quality, deadline, admission: Admission::Queue };
                self.engine.spawn(async move { any_hint(&engine, request, rate_moves).await }).map_answer(move |hint| {
                    puzzle.assert_solves(&board, &hint.answer.solution, quality);
                    assert!(hint.answer.solution.length() <= old_length);
                    let shape = board.shape();
                    let legal = match puzzle.metric {
                        Metric::SingleTile => board.legal_moves().count(),
                        Metric::MultiTile => shape.width() + shape.height() - 2,
                    };
                    assert_eq!(hint.rated.len(), if rate_moves { legal } else { 0 });
                    for after in &hint.rated {
                        puzzle.assert_bounds(
                            &board.after(after.click.moves()).unwrap(),
                            after.lower_bound,
                            Some(after.length),
                        );
                        assert!(
                            quality != Quality::Optimal || after.lower_bound == after.length,
                            "{board} is not rated"
                        );
                    }
                    hint.answer.solution
                })
            }
            Kind::List { within } => {
                let listed = list::all_solutions(engine, problem.clone(), within, deadline).unwrap();
                self.engine.spawn(listed.try_collect::<Vec<_>>()).map_answer(move |listed| {
                    let mut truth = Vec::new();
                    let longest = puzzle.distances[&board] + within;
                    walks_home(&problem, &puzzle.distances, &Moves::default(), longest, &mut truth);
                    assert_eq!(listed.iter().map(Solution::moves).counts(), truth.iter().counts(), "{board}");
                    listed[0].clone()
                })
            }
        }
    }

    async fn apply(&mut self, event: Event) {
        match event {
            Event::Call { kind, puzzle, source, limit } => {
                let puzzle = Puzzle::get(self.shape, puzzle);
                let board = self.board(source);
                let deadline = self.clock.now() + limit;
                self.latest_board = board.clone();
                self.open.push(OpenCall {
                    handle: self.start(kind, puzzle, board.clone(), deadline),
                    puzzle,
                    board,
                    deadline,
                });
            }
            Event::Cancel { call } if !self.open.is_empty() => drop(self.open.remove(call % self.open.len())),
            Event::Cancel { .. } => {}
            Event::Work { task, steps } => (0..steps).for_each(|_| _ = self.engine.shared.pool.step_job(task)),
            Event::Tick => self.clock.advance(Duration::from_millis(1)),
            Event::Build { puzzle, recipe } => {
                let problem = Puzzle::get(self.shape, puzzle).problem(&self.latest_board);
                let recipes = Subject::of(&problem.position, problem.metric).map(|subject| Recipe::all(&subject));
                if let Some(recipe) = recipes.unwrap_or_default().into_iter().cycle().nth(recipe) {
                    // Whether it fits the budget is the manager's to say.
                    self.build_until(self.engine.tables().prepare(recipe, Origin::Automatic).map(drop).boxed());
                }
            }
            Event::Evict => self.clock.advance(2 * IDLE_TIME),
        }
        self.settle().await;
    }

    /// Lends builds their workers, and runs nothing else.
    fn build_until(&self, mut done: BoxFuture<'static, ()>) {
        while (&mut done).now_or_never().is_none() {
            self.engine.shared.pool.run_build();
            std::thread::yield_now();
        }
    }

    /// Lets everything happen that needs no worker and no time, and checks what has come of it.
    async fn settle(&mut self) {
        // Enough for a change to pass through every task of a call.
        for _ in 0..12 {
            self.build_until(self.engine.tables().idle().boxed());
            tokio::task::yield_now().await;
        }
        for mut call in std::mem::take(&mut self.open) {
            let is_due = self.clock.now() >= call.deadline;
            match (&mut call.handle).now_or_never() {
                None => {
                    assert!(!is_due, "{} has missed its deadline", call.board);
                    if let Some(Progress { lower_bound, best_length, .. }) = call.handle.progress() {
                        call.puzzle.assert_bounds(
                            &call.board,
                            lower_bound as u32,
                            best_length.map(|length| length as u32),
                        );
                    }
                    self.open.push(call);
                }
                Some(Ok(solution)) => self.latest_solution = (call.board, solution.moves().clone()),
                Some(Err(error)) => {
                    assert!(is_due && error.is_time_out(), "{}: {error}", call.board);
                    if let Some(unproven) = error.unproven() {
                        call.puzzle.assert_bounds(&call.board, unproven.lower_bound, unproven.best_length());
                    }
                }
            }
        }
    }

    /// Works until every call is answered, after which the engine must hold nothing for any.
    async fn finish(&mut self) {
        for task in 0.. {
            let has_worked = (0..20).filter(|_| self.engine.shared.pool.step_job(task)).count() > 0;
            self.settle().await;
            if !has_worked && self.engine.load().busy_workers == 0 {
                break;
            }
        }
        assert!(self.open.is_empty(), "{} has no search and no answer", self.open[0].board);
        assert!(self.engine.shared.jobs.is_empty() && self.engine.load().admitted == 0);
        assert!(self.engine.load().cache_bytes <= self.engine.settings().cache_bytes);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").map_or(400, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 1000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_bound_and_answer_is_true_whatever_happens_in_whatever_order(
        shape in 0..SHAPES.len(),
        workers in 1..5_usize,
        cache_bytes in select(&[1 << 24, 20_000, 0][..]),
        table_bytes in select(&[1 << 26, 1 << 20, 0][..]),
        events in vec(events(), 1..60),
    ) {
        let tables = TableSettings { memory: Some(table_bytes), idle_time: IDLE_TIME, ..TableSettings::default() };
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        runtime.block_on(tokio::task::coop::unconstrained(async {
            let mut model = Model::new(shape, Settings { workers, cache_bytes, tables, ..Settings::default() });
            for event in events {
                model.apply(event).await;
            }
            model.finish().await;
        }));
    }
}
