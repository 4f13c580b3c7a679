//! Lists of solutions that are longer than optimal.

use rustc_hash::FxHashMap;

use super::*;
use crate::tables::Subject;

/// Every way to the goal that goes on from a path, is of length `most` or less, and neither turns back nor meets the goal early.
pub(super) fn walks_home(
    problem: &Problem,
    distances: &FxHashMap<Board, u32>,
    path: &Moves,
    most: u32,
    found: &mut Vec<Moves>,
) {
    let board = problem.board.after(path.iter()).unwrap();
    // In the multi-tile metric, the run under way may go on for nothing.
    let least = distances[&board].saturating_sub((problem.metric == Metric::MultiTile).into());
    if problem.metric.length(path) + least > most {
        return;
    } else if distances[&board] == 0 {
        return found.push(path.clone());
    }
    for way in board.legal_moves().map(|made| made.blank_direction).filter(|way| path.last() != Some(way.opposite())) {
        walks_home(problem, distances, &path.iter().chain([way]).collect(), most, found);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn near_optimal_solutions_are_those_of_an_exhaustive_search_with_tables_and_without() {
    let no_tables = TableSettings { memory: Some(0), ..TableSettings::default() };
    let engines =
        [engine(2, 1 << 20), Engine::start(Settings { workers: 2, tables: no_tables, ..Settings::default() }).unwrap()];
    for ((width, height, home), metric) in iproduct!([(4, 1, 1), (2, 2, 0), (3, 2, 1), (2, 4, 0), (3, 3, 4)], METRICS) {
        let goal = oracle::goal(Shape::of(width, height), home);
        let mut random = Random::new(6);
        let distances = oracle::distances(&goal, metric);
        let subject = Subject::new(Space::of(&goal), metric);
        if height > 2 {
            until(|| engines[0].tables().request_for(&subject, Some(1 << 30)).is_some()).await;
        }
        // Near the goal, there is room to pass through it and come back.
        let near = goal.after(goal.legal_moves().take(1).map(|made| made.blank_direction)).unwrap();
        for (board, within) in [(goal.clone(), 12), (near, 13), (random.uniform(&goal), 4), (random.uniform(&goal), 3)]
        {
            let problem = Arc::new(problem(&board, &goal, metric));
            let mut truth = Vec::new();
            walks_home(&problem, &distances, &Moves::default(), distances[&board] + within, &mut truth);
            for engine in &engines {
                let listed: Vec<_> = list::all_solutions(engine.clone(), problem.clone(), within, far())
                    .unwrap()
                    .try_collect()
                    .await
                    .unwrap();
                assert!(listed.is_sorted_by_key(Solution::length), "{board} in {metric:?}");
                assert_eq!(listed.iter().map(Solution::moves).counts(), truth.iter().counts(), "{board} in {metric:?}");
            }
        }
    }
}
