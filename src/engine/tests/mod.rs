//! The engine as a whole, against breadth-first search.

mod batches;
mod bulk;
mod distinct;
mod grades;
mod groups;
mod model;
mod near_optimal;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::{FutureExt, TryStreamExt, future};
use itertools::{Itertools, iproduct};

use super::*;
use crate::{
    platform::{Clock, Runtime},
    puzzle::{Board, Direction, Layout, Metric, Moves, Problem, Shape, Solution, Space, oracle, scramble::Random},
    tables::{Origin, Recipe, Subject},
};

const METRICS: [Metric; 2] = [Metric::SingleTile, Metric::MultiTile];

fn engine(workers: usize, cache_bytes: usize) -> Arc<Engine> {
    Engine::start(Settings { workers, cache_bytes, ..Settings::default() }).unwrap()
}

/// An engine whose time stands still, and whose workers never run.
fn stopped_engine(max_jobs: usize) -> (Arc<Engine>, Clock) {
    let clock = Clock::manual();
    (Engine::new(Runtime::tokio().with_clock(clock.clone()), Settings { max_jobs, ..Settings::default() }), clock)
}

/// A deadline that no test should meet.
fn far() -> Instant {
    Instant::now() + Duration::from_secs(600)
}

fn problem(board: &Board, goal: &Board, metric: Metric) -> Problem {
    Problem::new(board.clone(), goal.clone().into(), metric).unwrap()
}

fn random(width: usize, height: usize, metric: Metric, seed: u64) -> Problem {
    let mut random = Random::new(seed);
    let goal = random.uniform(&Layout::BlankLast.board(Shape::of(width, height)));
    problem(&random.uniform(&goal), &goal, metric)
}

fn solve(engine: &Engine, problem: &Problem, quality: Quality, deadline: Instant) -> Handle {
    engine.solve(Request::new(problem.clone(), quality, deadline, Admission::Now)).unwrap()
}

async fn distance(engine: &Engine, problem: &Problem) -> u32 {
    let solution = solve(engine, problem, Quality::Optimal, far()).await.unwrap().solution;
    assert!(solution.is_optimal());
    solution.length()
}

async fn any_hint(engine: &Engine, request: HintRequest, rate_moves: bool) -> Result<RatedHint, Error> {
    if rate_moves {
        return rated_hint(engine, request).await;
    }
    Ok(RatedHint { answer: hint(engine, request).await?, rated: Vec::new() })
}

async fn hint_for(engine: &Engine, problem: &Problem, old_plan: Option<Solution>, rate_moves: bool) -> RatedHint {
    let problem = Arc::new(problem.clone());
    let request = HintRequest { problem, old_plan, quality: Quality::Best, deadline: far(), admission: Admission::Now };
    any_hint(engine, request, rate_moves).await.unwrap()
}

async fn until(mut holds: impl FnMut() -> bool) {
    while !holds() {
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn every_board_of_small_spaces_is_solved_at_its_true_distance_whatever_the_cache_holds() {
    // Off, always evicting, and roomy.
    let engines = [0, 50_000, 64 << 20].map(|bytes| engine(2, bytes));
    let spaces = [(1, 1, 0), (5, 1, 3), (1, 4, 1), (2, 2, 1), (3, 2, 0), (3, 2, 4), (2, 3, 5), (4, 2, 6)];
    for ((width, height, home), metric) in iproduct!(spaces, METRICS) {
        let goal = oracle::goal(Shape::of(width, height), home);
        for (index, (board, truth)) in oracle::distances(&goal, metric).into_iter().enumerate() {
            for engine in engines.iter().skip(if index < 2000 { 0 } else { 2 }) {
                assert_eq!(distance(engine, &problem(&board, &goal, metric)).await, truth, "{board} in {metric:?}");
            }
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn one_cold_worker_and_many_warm_ones_agree() {
    let (cold, warm) = (engine(1, 0), engine(5, 64 << 20));
    let shapes = [(4, 4, Metric::SingleTile), (6, 2, Metric::SingleTile), (4, 3, Metric::MultiTile)];
    for ((width, height, metric), seed) in iproduct!(shapes, 0..3) {
        let problem = random(width, height, metric, seed);
        // The neighbours come first, so that the cache has something to say about the board.
        for made in problem.board.legal_moves().take(seed as usize) {
            distance(&warm, &problem.after([made.blank_direction])).await;
        }
        assert_eq!(distance(&cold, &problem).await, distance(&warm, &problem).await, "{}", problem.board);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn every_shape_and_goal_gets_a_solution_with_no_time_at_all() {
    let engine = engine(2, 1 << 20);
    for (seed, (width, height)) in (0..).zip(iproduct!(1..=12, 1..=12)) {
        let problem = random(width, height, METRICS[seed as usize % 2], seed);
        for quality in [Quality::Best, Quality::First] {
            let solution = solve(&engine, &problem, quality, Instant::now()).await.unwrap().solution;
            assert_eq!(problem.board.after(solution.moves().iter()).as_ref(), Some(problem.goal.board()));
            assert!(problem.metric == Metric::MultiTile || solution.lower_bound() >= problem.position.manhattan());
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_large_board_near_its_goal_is_proven() {
    let engine = engine(2, 0);
    let goal = Layout::BlankLast.board(Shape::of(10, 10));
    for seed in 0..10 {
        let tiles = oracle::walk(Space { shape: goal.shape(), home: 99 }, 30, seed)
            .tiles()
            .iter()
            .map(|&home| (home + 1) % 100)
            .collect_vec();
        let problem = problem(&Board::new(None, &tiles).unwrap(), &goal, Metric::SingleTile);
        let solution = solve(&engine, &problem, Quality::Best, far()).await.unwrap().solution;
        assert!(solution.is_optimal() && solution.length() <= 30);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn equal_requests_share_a_search_that_ends_with_the_last_of_them() {
    let engine = engine(2, 1 << 20);
    let hard = random(6, 6, Metric::SingleTile, 1);
    let mut handles = (0..100).map(|_| solve(&engine, &hard, Quality::Optimal, far())).collect_vec();
    until(|| handles.iter().all(|handle| handle.progress().is_some())).await;
    assert_eq!(engine.metrics().searches.get(), 1);

    handles.truncate(1);
    let lower = || handles[0].progress().unwrap().lower_bound as u32;
    let first = lower();
    until(|| lower() > first).await;
    let reached = lower();
    drop(handles);
    until(|| engine.load().busy_workers == 0 && engine.load().admitted == 0).await;
    assert!(engine.shared.jobs.is_empty());

    // Asking again goes on from the bound that was proven.
    let again = solve(&engine, &hard, Quality::Optimal, Instant::now()).await;
    assert!(matches!(&again, Err(Error::Unproven(unproven)) if unproven.lower_bound >= reached), "{again:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn each_waiter_keeps_its_own_deadline() {
    let engine = engine(1, 0);
    let hard = random(7, 7, Metric::SingleTile, 2);
    let patient = std::pin::pin!(solve(&engine, &hard, Quality::Best, far()));
    let hasty = std::pin::pin!(solve(&engine, &hard, Quality::Best, Instant::now() + Duration::from_millis(20)));
    assert!(matches!(future::select(patient, hasty).await, future::Either::Right((Ok(_), _))));
}

#[tokio::test(flavor = "multi_thread")]
async fn following_optimal_hints_uses_no_worker_after_the_first() {
    let engine = engine(2, 1 << 20);
    let mut problem = random(4, 3, Metric::SingleTile, 3);
    let mut hint = hint_for(&engine, &problem, None, false).await.answer;
    while hint.solution.length() > 1 {
        let left = hint.solution.length() - 1;
        problem = problem.after(hint.solution.moves().get(0));
        hint = hint_for(&engine, &problem, None, false).await.answer;
        assert!(hint.cached && hint.solution.is_optimal() && hint.solution.length() == left);
    }
    assert_eq!(engine.metrics().searches.get(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_hint_keeps_the_old_plan_on_a_tie() {
    let engine = engine(1, 1 << 20);
    let mut ties = 0;
    for seed in 0..20 {
        let problem = random(3, 3, Metric::SingleTile, seed);
        let all: Vec<_> = list::all_solutions(engine.clone(), Arc::new(problem.clone()), 0, far())
            .unwrap()
            .try_collect()
            .await
            .unwrap();
        ties += all.len() - 1;
        for (plan, rate_moves) in iproduct!(&all, [false, true]) {
            let hint = hint_for(&engine, &problem, Some(plan.clone()), rate_moves).await;
            assert_eq!(hint.answer.solution.moves(), plan.moves());
        }
    }
    assert!(ties > 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn ratings_and_mistakes_are_those_of_the_true_distances() {
    let engine = engine(2, 1 << 20);
    let goal = Layout::Spiral.board(Shape::of(4, 2));
    for metric in METRICS {
        let distances = oracle::distances(&goal, metric);
        let mut random = Random::new(4);
        let start = problem(&random.uniform(&goal), &goal, metric);
        for after in hint_for(&engine, &start, None, true).await.rated {
            let truth = distances[&start.board.after(after.click.moves()).unwrap()];
            assert_eq!((after.lower_bound, after.length), (truth, truth));
        }

        let mut board = start.board.clone();
        let mut moves = Moves::default();
        let mut mistakes = Vec::new();
        while moves.len() < 60 {
            let before = distances[&board];
            let direction = Direction::from_bits(random.below(4));
            moves.extend(board.slide(direction).map(|_| direction));
            mistakes.extend((distances[&board] > before).then_some(moves.len()));
        }
        let grade = grade(&engine, Arc::new(start.clone()), &moves, false, far()).await.unwrap();
        assert_eq!((grade.best.solution.length(), grade.mistakes), (distances[&start.board], mistakes));
        let remaining = grade.remaining.solution;
        assert!(grade.is_complete && remaining.is_optimal());
        assert_eq!(remaining.length(), distances[&board]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn dealt_boards_are_at_their_distance_and_do_not_depend_on_the_engine() {
    let engines = [engine(1, 0), engine(3, 1 << 20)];
    let goal = Layout::Snake.board(Shape::of(3, 2));
    for metric in METRICS {
        let distances = oracle::distances(&goal, metric);
        for wanted in 0..=*distances.values().max().unwrap() {
            let mut dealt = Vec::new();
            for engine in &engines {
                let goal = goal.clone().into();
                let distances = Some(wanted..=wanted);
                let request =
                    ScrambleRequest { goal, metric, seed: 5, count: 1, distances, distinct: false, deadline: far() };
                dealt.extend(scramble(engine.clone(), request).unwrap().try_collect::<Vec<_>>().await.unwrap());
            }
            assert_eq!((distances[&dealt[0].0], dealt[0].1, &dealt[0]), (wanted, Some(wanted), &dealt[1]));
        }
    }
}

#[tokio::test]
async fn an_answer_is_no_longer_than_its_plan_nor_much_longer_than_without() {
    let (engine, clock) = stopped_engine(8);
    let goal = Layout::BlankLast.board(Shape::of(6, 6));
    let walk = |steps| {
        let mut board = goal.clone();
        let mut random = Random::new(8);
        let made = (0..steps).filter_map(|_| board.slide(Direction::from_bits(random.below(4))));
        let plan: Moves = Moves::cancelled(made.map(|made| made.blank_direction)).undoing().collect();
        (problem(&board, &goal, Metric::SingleTile), plan)
    };
    let first = async |problem: &Problem, plan| {
        let request = Request::new(problem.clone(), Quality::First, clock.now(), Admission::Now).with_plan(plan);
        engine.solve(request).unwrap().await.unwrap().solution.moves().len()
    };
    // The first request leaves a longer solution in the cache.
    let (near, plan) = walk(150);
    assert!(first(&near, None).await > plan.len() && first(&near, Some(plan.clone())).await <= plan.len());
    let (far, plan) = walk(20_000);
    assert!(first(&far, Some(plan.clone())).await < plan.len() / 4);
}

#[tokio::test]
async fn unproven_ratings_agree_with_the_plan_and_unjudged_moves_are_admitted() {
    let (engine, clock) = stopped_engine(8);
    let hard = Arc::new(random(6, 6, Metric::SingleTile, 1));
    let rate = |quality| {
        let problem = hard.clone();
        let deadline = clock.now();
        let admission = Admission::Now;
        rated_hint(&engine, HintRequest { problem, old_plan: None, quality, deadline, admission })
    };
    let RatedHint { answer: Answer { solution, .. }, rated } = rate(Quality::Best).await.unwrap();
    assert!(
        rated.iter().all(|after| after.length.abs_diff(solution.length()) == 1 && after.lower_bound < after.length)
    );
    assert!(matches!(rate(Quality::Optimal).await, Err(Error::Unproven(unproven)) if unproven.best.is_some()));

    let played: Moves = solution.moves().iter().take(9).collect();
    let grade = grade(&engine, hard.clone(), &played, false, clock.now()).await.unwrap();
    assert!(!grade.is_complete && grade.remaining.solution.length() <= solution.length() - 9);
}

#[tokio::test]
async fn the_moves_of_a_huge_board_are_rated_with_no_search_of_their_own() {
    for metric in METRICS {
        let (engine, clock) = stopped_engine(8);
        let huge = Arc::new(random(40, 40, metric, 1));
        let rate = |quality| {
            let request = HintRequest {
                problem: huge.clone(),
                old_plan: None,
                quality,
                deadline: clock.now(),
                admission: Admission::Now,
            };
            rated_hint(&engine, request)
        };
        assert!(matches!(rate(Quality::Optimal).await, Err(Error::Unproven(_))));
        assert_eq!(engine.metrics().searches.get(), 1);

        let RatedHint { answer: Answer { solution, .. }, rated } = rate(Quality::Best).await.unwrap();
        assert!(engine.metrics().searches.get() <= 3 && rated.len() >= 2);
        for after in rated {
            let back = after.click.moves().map(Direction::opposite).chain(solution.moves().iter());
            assert_eq!(after.length, metric.length(&Moves::cancelled(back)), "{:?}", after.click);
        }
    }
}

#[tokio::test]
async fn an_answer_comes_at_its_deadline_with_no_turn_on_a_worker() {
    let (engine, clock) = stopped_engine(8);
    let limit = Duration::from_millis(20);
    let start = |quality| solve(&engine, &random(12, 12, Metric::SingleTile, 1), quality, clock.now() + limit);
    assert!(start(Quality::First).await.is_ok());
    let mut best = start(Quality::Best);
    let optimal = start(Quality::Optimal);
    until(|| best.progress().is_some() && optimal.progress().is_some()).await;
    clock.advance(limit / 2);
    tokio::task::yield_now().await;
    assert!((&mut best).now_or_never().is_none());
    clock.advance(limit / 2);
    assert!(best.await.is_ok_and(|answer| answer.nodes == 0));
    assert!(matches!(optimal.await, Err(Error::Unproven(unproven)) if unproven.best.is_some()));
}

#[tokio::test]
async fn the_wait_for_admission_counts_towards_the_limit() {
    let (engine, clock) = stopped_engine(1);
    let hard = random(6, 6, Metric::SingleTile, 1);
    let start = |quality, admission| {
        engine.solve(Request::new(hard.clone(), quality, clock.now() + Duration::from_secs(1), admission))
    };
    let _holder = solve(&engine, &hard, Quality::Optimal, far());
    assert!(matches!(start(Quality::Best, Admission::Now), Err(Error::Overloaded)));
    let [best, optimal] = [Quality::Best, Quality::Optimal].map(|quality| start(quality, Admission::Queue).unwrap());
    clock.advance(Duration::from_secs(1));
    assert!(best.await.is_ok());
    assert!(matches!(optimal.await, Err(Error::Unproven(_))));
}

#[tokio::test]
async fn a_plan_that_fails_its_replay_never_enters_the_cache() {
    let (engine, clock) = stopped_engine(8);
    let hard = random(6, 6, Metric::SingleTile, 1);
    // It is legal and longer than the lower bound, and ends where it began.
    let way = hard.board.legal_moves().next().unwrap().blank_direction;
    let wrong = [way, way.opposite()].into_iter().cycle().take(400).collect();
    let request = Request::new(hard.clone(), Quality::First, clock.now(), Admission::Now).with_plan(Some(wrong));
    assert!(matches!(engine.solve(request).unwrap().await, Err(Error::Internal(_))));
    assert_eq!(engine.load().cache_bytes, 0);
    assert!(solve(&engine, &hard, Quality::First, clock.now()).await.is_ok_and(|answer| !answer.cached));
}

#[tokio::test]
async fn a_prepared_set_is_built_before_any_search() {
    for (long_lived, origin) in iproduct!([true, false], [Origin::Requested, Origin::Automatic]) {
        let tables = TableSettings { long_lived, ..TableSettings::default() };
        let engine = Engine::start(Settings { tables, ..Settings::default() }).unwrap();
        let subject = Subject::new(Space { shape: Shape::of(3, 3), home: 0 }, Metric::SingleTile);
        engine.tables().prepare(Recipe::quick(&subject).remove(0), origin).await.unwrap();
        let sets = engine.tables().inventory().into_iter().map(|set| (set.subject, set.state));
        assert_eq!(sets.collect_vec(), [(subject, TableState::Ready)], "{origin:?}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn answers_stay_right_while_the_cache_and_the_tables_are_evicted() {
    // Room to build one 3x3 table, but not beside another. Time passes only to let idle ones be evicted.
    const BUDGET: usize = 900_000;
    let tables = TableSettings { memory: Some(BUDGET), long_lived: true, ..TableSettings::default() };
    let clock = Clock::manual();
    let engine = Engine::start_on(
        Runtime::tokio().with_clock(clock.clone()),
        Settings { workers: 2, cache_bytes: 50_000, tables, ..Settings::default() },
    )
    .unwrap();
    let spaces = [(3, 3, 0), (3, 3, 1), (3, 3, 4), (2, 4, 0), (2, 4, 2)];
    let goals = spaces.map(|(width, height, home)| oracle::goal(Shape::of(width, height), home));
    let truths = goals.each_ref().map(|goal| oracle::distances(goal, Metric::SingleTile));
    let mut random = Random::new(1);
    let mut evictions = 0;
    let ready = || engine.tables().inventory().into_iter().filter(|set| set.state == TableState::Ready);
    for (goal, truth) in std::iter::zip(&goals, &truths).cycle().take(20) {
        let before = ready().map(|set| set.subject).collect_vec();
        clock.advance(Duration::from_secs(10));
        for round in 0.. {
            let boards = (0..8).map(|_| problem(&random.uniform(goal), goal, Metric::SingleTile)).collect_vec();
            let found = future::join_all(boards.iter().map(|problem| distance(&engine, problem))).await;
            assert_eq!(found, boards.iter().map(|problem| truth[&problem.board]).collect_vec());
            assert!(engine.tables().bytes() <= BUDGET && engine.load().cache_bytes <= 50_000);
            if round > 10 && ready().any(|set| set.subject.space == Space::of(goal)) {
                break;
            }
        }
        evictions += before.iter().filter(|&subject| !ready().any(|set| set.subject == *subject)).count();
    }
    assert!(evictions >= 8, "{evictions}");
}
