//! The losses of graded games.

use super::*;

/// Each move of a metric, as the indices of its tiles.
fn spans(moves: &Moves, metric: Metric) -> Vec<std::ops::Range<usize>> {
    let begins_move = |&at: &usize| at == 0 || metric == Metric::SingleTile || moves.get(at) != moves.get(at - 1);
    (0..moves.len()).filter(begins_move).chain([moves.len()]).tuple_windows().map(|(start, end)| start..end).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn losses_are_those_of_the_true_distances_and_add_up_to_the_excess() {
    let engine = engine(2, 1 << 22);
    let shape = Shape::of(4, 2);
    let goals = (0..6).map(|seed| oracle::random_groups(shape, seed)).chain([Layout::Snake.board(shape).into()]);
    let mut wasteful_metrics = Vec::new();
    for ((seed, goal), metric) in iproduct!((0..).zip(goals).collect_vec(), METRICS) {
        let truth = oracle::distances_to(&goal, metric);
        let mut random = Random::new(seed);
        let start = Problem::new(random.uniform_for(&goal), goal.clone(), metric).unwrap();
        let mut board = start.board.clone();
        let walk = (0..50).filter_map(|_| board.slide(Direction::from_bits(random.below(4))));
        let unfinished: Moves = walk.map(|made| made.blank_direction).collect();
        let rest = solve(&engine, &start.after(unfinished.iter()), Quality::Optimal, far()).await.unwrap().solution;
        let finished: Moves = unfinished.iter().chain(rest.moves().iter()).collect();

        for moves in [unfinished, finished] {
            let distance = |at| truth[&start.board.after(moves.iter().take(at)).unwrap()];
            let losses = spans(&moves, metric)
                .into_iter()
                .map(|span| Loss { lost: (1 + distance(span.end) - distance(span.start)) as usize, moves: span })
                .filter(|loss| loss.lost > 0)
                .collect_vec();
            let is_solved = distance(moves.len()) == 0;
            let grade = grade(&engine, Arc::new(start.clone()), &moves, is_solved, far()).await.unwrap();
            assert!(grade.is_complete);
            assert_eq!(grade.losses, losses, "{moves:?} from {} to {goal}", start.board);
            let total: usize = losses.iter().map(|loss| loss.lost).sum();
            assert_eq!(grade.excess, is_solved.then_some(total as u32));
            wasteful_metrics.extend(losses.iter().any(|loss| loss.lost == 1).then_some(metric));
        }
    }
    assert!(METRICS.iter().all(|metric| wasteful_metrics.contains(metric)));
}
