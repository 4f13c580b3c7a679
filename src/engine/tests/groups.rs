//! Goals with groups, on one engine whose cache and tables have seen the same boards with other goals.

use super::*;
use crate::{
    puzzle::{Goal, Grouping},
    tables::Tables,
};

#[tokio::test(flavor = "multi_thread")]
async fn answers_are_those_of_breadth_first_search_whatever_was_asked_before() {
    let engine = engine(2, 1 << 24);
    for (shape, metric) in iproduct!([Shape::of(5, 1), Shape::of(2, 2), Shape::of(3, 2), Shape::of(2, 4)], METRICS) {
        let plain = Layout::BlankLast.board(shape);
        let named = Grouping::ALL.map(|grouping| Goal::with_grouping(plain.clone(), grouping));
        let goals = [plain.clone().into()]
            .into_iter()
            .chain(named)
            .chain((0..5).map(|seed| oracle::random_groups(shape, seed)));
        for goal in goals {
            let (distances, mut random) = (oracle::distances_to(&goal, metric), Random::new(2));
            for board in (0..12).flat_map(|_| [random.uniform(&plain), random.uniform_for(&goal)]) {
                let Ok(problem) = Problem::new(board.clone(), goal.clone(), metric) else {
                    assert!(!distances.contains_key(&board));
                    continue;
                };
                let request = Request::new(problem, Quality::Optimal, far(), Admission::Queue);
                let solution = engine.solve(request).unwrap().await.unwrap().solution;
                assert_eq!([solution.length(), solution.lower_bound()], [distances[&board]; 2], "{board} to {goal}");
            }
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn scrambles_are_at_their_true_distance() {
    let engine = engine(2, 1 << 24);
    for (seed, metric) in iproduct!(0..6, METRICS) {
        let goal = oracle::random_groups(Shape::of(2, 4), seed);
        let truth = oracle::distances_to(&goal, metric);
        let wanted = truth.values().max().unwrap() * 2 / 3;
        let distances = Some(wanted..=wanted);
        let request = ScrambleRequest { goal, metric, seed, count: 3, distances, distinct: false, deadline: far() };
        let boards: Vec<_> = scramble(engine.clone(), request).unwrap().try_collect().await.unwrap();
        assert_eq!(boards.iter().map(|(board, _)| truth[board]).collect_vec(), [wanted; 3]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn tables_are_earned_by_work_and_keep_to_half_the_budget() {
    let tables = TableSettings { budget: Some(16 << 20), ..TableSettings::default() };
    let engine = Engine::start(Settings { workers: 2, tables, ..Settings::default() }).unwrap();
    for grouping in [Grouping::Rows, Grouping::Fringe, Grouping::Diagonals] {
        let position =
            oracle::grouped_position(&Goal::with_grouping(Layout::BlankLast.board(Shape::of(4, 4)), grouping), 1);
        let request = |nodes| engine.tables().request(&position, Metric::SingleTile, nodes);
        assert!(request(None) == Tables::None);
        until(|| request(Some(100_000)) != Tables::None).await;
        assert!(engine.tables().bytes() <= 8 << 20);
    }
}
