//! The engine as a whole, against breadth-first search.

use std::time::Duration;

use futures_util::{TryStreamExt, future};
use itertools::{Itertools, iproduct};

use super::*;
use crate::puzzle::{Board, Direction, Layout, Metric, Shape, Space, oracle, scramble::Dealer};

const METRICS: [Metric; 2] = [Metric::SingleTile, Metric::MultiTile];

fn engine(workers: usize, cache_bytes: usize) -> Arc<Engine> {
    Arc::new(Engine::start(Settings { workers, cache_bytes, ..Settings::default() }).unwrap())
}

/// A deadline that no test should meet.
fn far() -> Instant {
    Instant::now() + Duration::from_secs(600)
}

fn problem(board: &Board, goal: &Board, metric: Metric) -> Problem {
    Problem::new(board.clone(), goal.clone(), metric).unwrap()
}

fn random(width: usize, height: usize, metric: Metric, seed: u64) -> Problem {
    let mut dealer = Dealer::new(seed);
    let goal = dealer.uniform(&Layout::BlankLast.board(Shape::of(width, height)));
    problem(&dealer.uniform(&goal), &goal, metric)
}

async fn solve(engine: &Engine, problem: &Problem, quality: Quality, deadline: Instant) -> Result<Answer, Error> {
    match engine.recall(problem, quality) {
        Some(answer) => answer,
        None => engine.work_out(problem, quality, None, deadline, &engine.admit()?).await,
    }
}

async fn distance(engine: &Engine, problem: &Problem) -> u32 {
    let solution = solve(engine, problem, Quality::Optimal, far()).await.unwrap().solution;
    assert!(solution.is_optimal());
    solution.length()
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
            distance(&warm, &problem.after(made.blank_direction)).await;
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
            assert_eq!(problem.board.after(solution.moves().iter()).as_ref(), Some(&problem.goal));
            assert!(problem.metric == Metric::MultiTile || solution.lower_bound() >= problem.position.manhattan());
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_large_board_near_its_goal_is_proven() {
    let (engine, goal) = (engine(2, 0), Layout::BlankLast.board(Shape::of(10, 10)));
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
    let (engine, hard) = (engine(2, 1 << 20), random(6, 6, Metric::SingleTile, 1));
    let permit = engine.admit().unwrap();
    let mut searches =
        (0..100).map(|_| engine.search(&hard, Quality::Optimal, None, far(), Caller::Busy, &permit)).collect_vec();
    assert_eq!(engine.metrics().searches.get(), 1);

    searches.truncate(1);
    let (first, mut last) = (searches[0].bounds().lower, searches.remove(0));
    let reached = last.wait_until(|bounds| bounds.lower > first).await.unwrap().lower;
    drop(last);
    while engine.load().busy_workers > 0 {
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
    assert!(engine.shared.jobs.is_empty());

    // Asking again goes on from the bound that was proven.
    let again = solve(&engine, &hard, Quality::Optimal, Instant::now()).await;
    assert!(matches!(again, Err(Error::Unproven { lower, .. }) if lower >= reached), "{again:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn each_waiter_keeps_its_own_deadline() {
    let (engine, hard) = (engine(1, 0), random(7, 7, Metric::SingleTile, 2));
    let patient = std::pin::pin!(solve(&engine, &hard, Quality::Best, far()));
    let hasty = std::pin::pin!(solve(&engine, &hard, Quality::Best, Instant::now() + Duration::from_millis(20)));
    assert!(matches!(future::select(patient, hasty).await, future::Either::Right((Ok(_), _))));
}

#[tokio::test(flavor = "multi_thread")]
async fn following_optimal_hints_uses_no_worker_after_the_first() {
    let (engine, mut problem) = (engine(2, 1 << 20), random(4, 3, Metric::SingleTile, 3));
    let mut hint = engine.hint(&problem, None, false, far()).await.unwrap().answer;
    while hint.solution.length() > 1 {
        let left = hint.solution.length() - 1;
        problem = problem.after(hint.solution.moves().get(0).unwrap());
        hint = engine.hint(&problem, None, false, far()).await.unwrap().answer;
        assert!(hint.cached && hint.solution.is_optimal() && hint.solution.length() == left);
    }
    assert_eq!(engine.metrics().searches.get(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_hint_keeps_the_old_plan_on_a_tie() {
    let (engine, mut ties) = (engine(1, 1 << 20), 0);
    for seed in 0..20 {
        let problem = random(3, 3, Metric::SingleTile, seed);
        let all: Vec<_> =
            engine.clone().list(problem.clone(), far(), engine.admit().unwrap()).try_collect().await.unwrap();
        ties += all.len() - 1;
        for (plan, rate_moves) in iproduct!(&all, [false, true]) {
            let hint = engine.hint(&problem, Some(plan.moves().clone()), rate_moves, far()).await.unwrap();
            assert_eq!(hint.answer.solution.moves(), plan.moves());
        }
    }
    assert!(ties > 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn ratings_and_mistakes_are_those_of_the_true_distances() {
    let (engine, goal) = (engine(2, 1 << 20), Layout::Spiral.board(Shape::of(4, 2)));
    for metric in METRICS {
        let (distances, mut dealer) = (oracle::distances(&goal, metric), Dealer::new(4));
        let start = problem(&dealer.uniform(&goal), &goal, metric);
        for (made, after) in engine.hint(&start, None, true, far()).await.unwrap().rated {
            let truth = distances[&start.board.after([made.blank_direction]).unwrap()];
            assert_eq!((after.lower_bound(), after.length()), (truth, truth));
        }

        let (mut board, mut moves, mut mistakes) = (start.board.clone(), Moves::default(), Vec::new());
        while moves.len() < 60 {
            let (before, direction) = (distances[&board], Direction::from_bits(dealer.below(4)));
            moves.extend(board.slide(direction).map(|_| direction));
            mistakes.extend((distances[&board] > before).then_some(moves.len()));
        }
        let grade = engine.grade(&start, &moves, false, far(), &engine.admit().unwrap()).await.unwrap();
        assert_eq!((grade.best.solution.length(), grade.mistakes), (distances[&start.board], mistakes));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn dealt_boards_are_at_their_distance_and_do_not_depend_on_the_engine() {
    let (engines, goal) = ([engine(1, 0), engine(3, 1 << 20)], Layout::Snake.board(Shape::of(3, 2)));
    for metric in METRICS {
        let distances = oracle::distances(&goal, metric);
        for wanted in 0..=*distances.values().max().unwrap() {
            let mut dealt = Vec::new();
            for engine in &engines {
                let mut candidates =
                    crate::puzzle::scramble::Candidates::new(5, goal.clone(), metric, &(wanted..=wanted));
                dealt.push(
                    engine.deal(&mut candidates, &(wanted..=wanted), far(), &engine.admit().unwrap()).await.unwrap(),
                );
            }
            assert_eq!((distances[&dealt[0].0], dealt[0].1, &dealt[0]), (wanted, wanted, &dealt[1]));
        }
    }
}
