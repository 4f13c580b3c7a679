//! The order of a batch's trials and turns, on a clock that the test advances and with workers that never run.

use futures_util::{Stream, StreamExt, stream};
use tokio::sync::mpsc;

use super::*;

const LIMIT: Duration = Duration::from_secs(1);
const TRIAL: Duration = Duration::from_millis(100);
const TICK: Duration = Duration::from_millis(10);

fn item(problem: Problem, quality: Quality) -> BatchItem {
    BatchItem { problem: problem.into(), quality, plan: None, arrival: Instant::now(), time_limit: LIMIT, latest: None }
}

fn hard(seed: u64) -> BatchItem {
    item(random(6, 6, Metric::SingleTile, seed), Quality::Best)
}

/// A batch on two workers, and the time since it began.
struct Simulation<S> {
    engine: Arc<Engine>,
    clock: Clock,
    began: Instant,
    answers: S,
}

type Sender = mpsc::UnboundedSender<(char, BatchItem)>;

fn simulation() -> (Sender, Simulation<impl Stream<Item = (char, BatchAnswer)> + Unpin>) {
    let clock = Clock::manual();
    let engine =
        Engine::new(Runtime::tokio().with_clock(clock.clone()), Settings { workers: 2, ..Settings::default() });
    let (sender, mut receiver) = mpsc::unbounded_channel();
    let runtime = engine.runtime().clone();
    let take_up = move |(tag, item)| Ok::<_, ()>((tag, BatchItem { arrival: runtime.now(), ..item }));
    let items = stream::poll_fn(move |context| receiver.poll_recv(context)).map(take_up);
    let answers = solve_batch(engine.clone(), items, PendingTables::Ignore).map(Result::unwrap).boxed();
    (sender, Simulation { engine, began: clock.now(), clock, answers })
}

impl<S: Stream<Item = (char, BatchAnswer)> + Unpin> Simulation<S> {
    /// The next answer within some time.
    async fn answer_within(&mut self, time: Duration) -> Option<(char, BatchAnswer)> {
        let end = self.clock.now() + time;
        loop {
            // Enough for a request to pass through every task that it needs.
            for _ in 0..20 {
                tokio::task::yield_now().await;
                if let Some(answer) = self.answers.next().now_or_never() {
                    return answer;
                }
            }
            if self.clock.now() >= end {
                return None;
            }
            self.clock.advance(TICK);
        }
    }

    /// The next answer's tag, and the times at which its limit began to run and at which it came.
    async fn next(&mut self) -> (char, Duration, Duration) {
        let (tag, answer) = self.answer_within(2 * LIMIT).await.unwrap();
        answer.result.unwrap();
        (tag, answer.began - self.began, self.clock.now() - self.began)
    }
}

#[tokio::test]
async fn hard_boards_have_their_whole_limit_one_after_another() {
    let (sender, mut simulation) = simulation();
    (0..3).for_each(|seed| sender.send(('h', hard(seed))).unwrap());
    for turn in 0..3 {
        assert!(simulation.answer_within(LIMIT / 2).await.is_none());
        assert_eq!(simulation.engine.load().admitted, 1);
        assert_eq!(simulation.next().await, ('h', TRIAL + turn * LIMIT, TRIAL + (turn + 1) * LIMIT));
    }
    assert_eq!(simulation.engine.metrics().answers.get(), 3);
}

#[tokio::test]
async fn a_lone_board_ends_with_its_limit_and_an_easy_one_overtakes_it() {
    let (sender, mut simulation) = simulation();
    sender.send(('h', hard(0))).unwrap();
    assert!(simulation.answer_within(LIMIT / 2).await.is_none());
    sender.send(('e', item(random(5, 5, Metric::SingleTile, 0), Quality::First))).unwrap();
    assert_eq!(simulation.next().await, ('e', LIMIT / 2, LIMIT / 2));
    assert_eq!(simulation.next().await, ('h', Duration::ZERO, LIMIT));
}

#[tokio::test]
async fn trials_take_only_a_small_part_of_a_turn() {
    let (sender, mut simulation) = simulation();
    (0..100).for_each(|seed| sender.send(('h', hard(seed))).unwrap());
    simulation.next().await;
    let mut shared_ticks = 0;
    while simulation.answer_within(TICK).await.is_none() {
        shared_ticks += simulation.engine.load().admitted - 1;
    }
    assert!(shared_ticks <= 2, "{shared_ticks}");
}

#[tokio::test]
async fn every_board_is_answered_by_the_batchs_deadline_and_at_shutdown() {
    let (sender, mut simulation) = simulation();
    let latest = Some(simulation.began + LIMIT / 2);
    (0..3).for_each(|seed| sender.send(('d', BatchItem { latest, ..hard(seed) })).unwrap());
    for _ in 0..3 {
        assert_eq!(simulation.next().await.2, LIMIT / 2);
    }
    (3..6).for_each(|seed| sender.send(('s', hard(seed))).unwrap());
    assert!(simulation.answer_within(TICK).await.is_none());
    simulation.engine.cutoff().cancel();
    for _ in 0..3 {
        assert_eq!(simulation.next().await.2, LIMIT / 2 + TICK);
    }
}

#[tokio::test]
async fn turns_go_in_the_order_of_arrival_whichever_trial_ends_first() {
    let (sender, mut simulation) = simulation();
    sender.send(('a', hard(0))).unwrap();
    assert!(simulation.answer_within(TICK).await.is_none());
    sender.send(('b', BatchItem { time_limit: LIMIT / 10, ..hard(1) })).unwrap();
    assert_eq!([simulation.next().await.0, simulation.next().await.0], ['a', 'b']);
}
