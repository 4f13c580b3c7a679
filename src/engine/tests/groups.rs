//! Goals with groups, on one engine whose cache and tables have seen the same boards with other goals.

use super::*;
use crate::{
    puzzle::{Goal, Grouping},
    tables::Subject,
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
            let distances = oracle::distances_to(&goal, metric);
            let mut random = Random::new(2);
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
async fn idle_tables_for_groups_and_others_give_way_to_each_other_and_expire() {
    // Room for the table of either goal, but not for both.
    const BUDGET: usize = 1_500_000;
    let clock = Clock::manual();
    let tables = TableSettings { memory: Some(BUDGET), ..TableSettings::default() };
    let engine =
        Engine::new(Runtime::tokio().with_clock(clock.clone()), Settings { workers: 2, tables, ..Settings::default() });
    engine.shared.pool.start(engine.runtime()).unwrap();
    let goal = Goal::with_grouping(Layout::BlankLast.board(Shape::of(3, 4)), Grouping::Rows);
    let grouped = Subject::of(&oracle::grouped_position(&goal, 1), Metric::SingleTile).unwrap();
    let distinct = Subject::named("3x3-home-0-0-single-tile").unwrap();
    let in_memory = || engine.tables().inventory().into_iter().map(|set| set.subject).collect_vec();
    for subject in [&grouped, &distinct, &grouped] {
        clock.advance(Duration::from_secs(30));
        until(|| engine.tables().request_for(subject, Some(1 << 20)).is_some()).await;
        engine.tables().idle().await;
        assert!(in_memory() == [subject.clone()] && engine.tables().bytes() <= BUDGET, "{:?}", in_memory());
    }
    clock.advance(engine.settings().tables.idle_time);
    until(|| engine.tables().bytes() == 0).await;
}
