//! Scrambles in which no board comes twice.

use std::ops::RangeInclusive;

use super::*;
use crate::puzzle::scramble::solvable_boards;

async fn distinct(
    engine: &Arc<Engine>,
    goal: &Board,
    metric: Metric,
    distances: Option<RangeInclusive<u32>>,
    count: usize,
) -> Vec<Board> {
    let request = ScrambleRequest {
        goal: goal.clone().into(),
        metric,
        seed: 7,
        count,
        distances,
        distinct: true,
        deadline: far(),
    };
    scramble(engine.clone(), request).unwrap().map_ok(|(board, _)| board).try_collect().await.unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn distinct_boards_are_all_those_at_their_distances_and_then_end() {
    let engine = engine(2, 1 << 20);
    for ((width, height, home), metric) in iproduct!([(5, 1, 1), (2, 2, 0), (3, 2, 1)], METRICS) {
        let goal = oracle::goal(Shape::of(width, height), home);
        let distances = oracle::distances(&goal, metric);
        for range in [0..=0, 0..=3, 5..=5, 19..=u32::MAX] {
            let truth = distances.iter().filter(|(_, distance)| range.contains(distance)).map(|(board, _)| board);
            let dealt = distinct(&engine, &goal, metric, Some(range.clone()), 1000).await;
            assert_eq!(dealt.iter().counts(), truth.counts(), "{goal} at {range:?} in {metric:?}");
        }
        assert_eq!(solvable_boards(&goal.clone().into()), Some(distances.len()));
        assert_eq!(
            distinct(&engine, &goal, metric, None, distances.len()).await.iter().counts(),
            distances.keys().counts()
        );
    }
    // The published count for the 24-puzzle.
    let goal = Layout::BlankLast.board(Shape::of(5, 5));
    assert_eq!(distinct(&engine, &goal, Metric::SingleTile, Some(6..=6), 1000).await.iter().unique().count(), 159);
}

#[tokio::test(flavor = "multi_thread")]
async fn distinct_boards_at_neighbouring_distances_are_unrelated() {
    let engine = engine(2, 1 << 20);
    let goal = Layout::BlankLast.board(Shape::of(4, 4));
    let mut firsts = Vec::new();
    for wanted in 20..30 {
        firsts.extend(distinct(&engine, &goal, Metric::SingleTile, Some(wanted..=wanted), 1).await);
    }
    let apart = firsts.iter().tuple_windows().map(|(board, next)| board.manhattan(next)).collect_vec();
    assert!(apart.iter().all(|&moves| moves > 10), "{apart:?}");
}

/// If this fails, users' seeds no longer give the boards that they gave.
#[tokio::test(flavor = "multi_thread")]
async fn distinct_seeds_are_frozen() {
    let engine = engine(2, 1 << 20);
    let mut boards = Vec::new();
    // Uniform boards, walks, the farthest boards from a list, and large ones from free walks.
    for (side, metric, distances, count) in [
        (2, Metric::SingleTile, None, 12),
        (3, Metric::SingleTile, Some(14..=14), 365),
        (3, Metric::MultiTile, Some(5..=9), 20),
        (3, Metric::SingleTile, Some(31..=31), 2),
        (5, Metric::SingleTile, Some(6..=6), 159),
    ] {
        let dealt = distinct(&engine, &Layout::BlankLast.board(Shape::of(side, side)), metric, distances, count).await;
        assert_eq!(dealt.iter().unique().count(), count);
        boards.extend(dealt);
    }
    assert_eq!(xxhash_rust::xxh3::xxh3_64(boards.iter().join("\n").as_bytes()), 13_748_569_157_644_497_892);
}
