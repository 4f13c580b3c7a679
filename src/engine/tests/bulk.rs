//! Distances, optimal moves and training sets.

use rustc_hash::FxHashMap;

use super::*;
use crate::{
    engine::bulk,
    puzzle::{Goal, scramble::Dealt},
};

const AMPLE: Duration = Duration::from_secs(600);

type Truth = FxHashMap<Board, u32>;

/// Whether any click that takes its tiles up, down, left or right leads to a nearer board.
fn true_moves(board: &Board, metric: Metric, truth: &Truth) -> [bool; 4] {
    let longest = if metric == Metric::MultiTile { usize::MAX } else { 1 };
    Direction::ALL.map(|way| {
        let mut next = board.clone();
        (0..longest).map_while(|_| next.slide(way.opposite()).map(|_| truth[&next])).any(|after| after < truth[board])
    })
}

fn rows<'a>(boards: impl IntoIterator<Item = &'a Board>, goal: &Goal, metric: Metric) -> Rows {
    Rows::new(boards.into_iter().flat_map(Board::shown).collect(), goal.clone(), metric).unwrap()
}

async fn check_arrays(engine: &Arc<Engine>, boards: &[&Board], goal: &Goal, metric: Metric, truth: &Truth) {
    let rows = || rows(boards.iter().copied(), goal, metric);
    let found = distances(engine.clone(), rows(), AMPLE).await.unwrap();
    let moves = optimal_moves(engine.clone(), rows(), AMPLE).await.unwrap();
    assert_eq!([found.len(), moves.len()], [boards.len(); 2]);
    for (&board, found, moves) in itertools::izip!(boards, found, moves) {
        assert_eq!((found, moves), (Some(truth[board]), true_moves(board, metric, truth)), "{board} to {goal}");
    }
}

/// An engine that can have no tables.
fn bare_engine(workers: usize) -> Arc<Engine> {
    let tables = TableSettings { memory: Some(0), ..TableSettings::default() };
    Engine::start(Settings { workers, tables, ..Settings::default() }).unwrap()
}

#[tokio::test]
async fn the_arrays_of_all_of_3x3_are_those_of_breadth_first_search() {
    let goal = Goal::of(Layout::BlankLast, Shape::of(3, 3));
    for metric in METRICS {
        let truth = oracle::distances(goal.board(), metric);
        check_arrays(&engine(2, 0), &truth.keys().collect_vec(), &goal, metric, &truth).await;
    }
}

#[tokio::test]
async fn so_are_those_of_a_few_boards_at_a_time_through_the_cache_with_any_goal_and_no_tables() {
    let shapes = [Shape::of(3, 2), Shape::of(2, 3), Shape::of(5, 1)];
    let grouped = iproduct!(shapes, 0..8).map(|(shape, seed)| oracle::random_groups(shape, seed));
    let goals = grouped.chain((0..6).map(|home| oracle::goal(Shape::of(3, 2), home).into()));
    for (goal, metric) in iproduct!(goals.collect_vec(), METRICS) {
        let truth = oracle::distances_to(&goal, metric);
        for engine in [bare_engine(2), engine(2, 1 << 20)] {
            for boards in truth.keys().collect_vec().chunks(50) {
                check_arrays(&engine, boards, &goal, metric, &truth).await;
            }
        }
    }
}

#[tokio::test]
async fn a_row_that_outlasts_its_trial_gets_the_same_answer_and_one_that_is_never_proven_is_named() {
    let goal = Goal::of(Layout::BlankLast, Shape::of(3, 3));
    let engine = bare_engine(2);
    for metric in METRICS {
        let truth = oracle::distances(goal.board(), metric);
        let mut prover = bulk::prover::Prover::by_requests(engine.clone(), AMPLE);
        for board in truth.keys().step_by(9001) {
            let problem = problem(board, goal.board(), metric);
            let Ok(optimum) = prover.optimum(&problem).await else { panic!("{board}") };
            let Ok(moves) = bulk::optimal::find(&mut prover, &problem, &optimum, None).await else { panic!("{board}") };
            let found = (optimum.length, bulk::optimal::tile_directions(&moves));
            assert_eq!(found, (truth[board], true_moves(board, metric, &truth)), "{board}");
        }
    }

    let goal = Goal::of(Layout::BlankLast, Shape::of(7, 7));
    let boards = [goal.board(), goal.board(), &Random::new(1).uniform_for(&goal), goal.board()];
    let error =
        distances(engine, rows(boards, &goal, Metric::SingleTile), Duration::from_millis(50)).await.unwrap_err();
    assert!(matches!(error, Error::RowUnfinished(2, _)) && error.unproven().is_some(), "{error}");
}

fn training(goal: &Goal, metric: Metric, count: usize, distances: std::ops::RangeInclusive<u32>) -> TrainingRequest {
    TrainingRequest { goal: goal.clone(), metric, seed: 7, count, distances, time_limit: AMPLE }
}

fn boards_of(set: &TrainingRows, goal: &Goal) -> Vec<Board> {
    set.tiles.chunks(goal.shape().cells()).map(|tiles| Board::new(Some(goal.shape()), tiles).unwrap()).collect()
}

#[tokio::test]
async fn a_training_set_is_true_distinct_and_as_even_as_its_distances_allow() {
    let goals = [oracle::goal(Shape::of(4, 2), 1).into(), oracle::random_groups(Shape::of(3, 2), 1)];
    for (goal, metric) in iproduct!(goals, METRICS) {
        let truth = oracle::distances_to(&goal, metric);
        let mut distinct = Dealt::new(&goal);
        let available = truth.iter().filter(|(board, _)| distinct.insert(board)).map(|(_, &it)| it).counts();
        let all = available.values().sum::<usize>();
        let set = training_set(engine(2, 0), training(&goal, metric, all / 3, 0..=99)).await.unwrap();

        let mut distinct = Dealt::new(&goal);
        for (board, distance, moves) in itertools::izip!(boards_of(&set, &goal), &set.distances, &set.optimal_moves) {
            assert!(distinct.insert(&board));
            assert_eq!((*distance, *moves), (truth[&board], true_moves(&board, metric, &truth)), "{board}");
        }
        let rows = set.distances.iter().copied().counts();
        let most = *rows.values().max().unwrap();
        assert_eq!(set.distances.len(), all / 3);
        assert!(available.iter().all(|(distance, &boards)| *rows.get(distance).unwrap_or(&0) >= boards.min(most - 1)));

        let too_many = training_set(engine(2, 0), training(&goal, metric, all + 1, 0..=99)).await;
        assert!(matches!(too_many, Err(Error::TooFewBoards { boards, .. }) if boards == all));
    }
}

/// If the hashes differ, users' seeds no longer give the rows that they gave.
#[tokio::test]
async fn training_seeds_are_frozen_whatever_the_tables_and_workers() {
    let goal = Goal::of(Layout::BlankLast, Shape::of(4, 3));
    let mut hashes = Vec::new();
    for (metric, farthest) in [(Metric::SingleTile, 26), (Metric::MultiTile, 13)] {
        let prepared = engine(3, 0);
        let recipe = Recipe::quick(&Subject::new(Space::of(goal.board()), metric)).remove(0);
        prepared.tables().prepare(recipe, Origin::Requested).await.unwrap();
        let request = training(&goal, metric, 4000, 2..=farthest);
        let set = training_set(prepared.clone(), request.clone()).await.unwrap();
        let other = training_set(bare_engine(1), request).await.unwrap();
        assert!(set.tiles == other.tiles && set.distances == other.distances);
        assert!(set.optimal_moves == other.optimal_moves);

        // These come from descents, and a request has its own search.
        let boards = boards_of(&set, &goal);
        assert!(boards.iter().all_unique());
        let moves = optimal_moves(prepared.clone(), rows(&boards, &goal, metric), AMPLE).await.unwrap();
        assert!(moves == set.optimal_moves);
        for (board, &claimed) in boards.iter().zip(&set.distances).step_by(20) {
            assert_eq!(distance(&prepared, &problem(board, goal.board(), metric)).await, claimed);
        }
        hashes.push(xxhash_rust::xxh3::xxh3_64(boards.iter().join("\n").as_bytes()));
    }
    assert_eq!(hashes, [5_788_837_906_986_681_106, 1_365_876_112_977_356_958]);
}
