//! Solves many boards, each as well as it would be alone.
//!
//! Easy boards go fastest side by side, but hard ones would then share the workers, and so each other's time. So each
//! board first has a short *trial* beside others. One that this does not settle waits for its *turn*, in which it has
//! its whole time limit and all of the workers.

use std::{
    collections::VecDeque,
    pin::{Pin, pin},
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use async_stream::stream;
use futures_util::{
    FutureExt, Stream, StreamExt,
    future::{self, BoxFuture},
    stream::FuturesUnordered,
};

use super::{
    admission::Admission,
    engine::Engine,
    error::Error,
    request::{Answer, Quality, Request},
};
use crate::{
    platform::Instant,
    puzzle::{Moves, Problem},
};

/// The longest trial. Nearly every 4x4 board needs less, with the smallest tables too.
const LONGEST_TRIAL: Duration = Duration::from_millis(100);
/// A trial has at most this fraction of its board's limit, since a hard board's is mostly wasted.
const TRIAL_DIVISOR: u32 = 10;
/// One worker may spend this fraction of a turn on trials. That costs the hard board little, and a caller
/// who sends boards as they come up does not have easy ones held back for a minute.
const SPARE_DIVISOR: u32 = 50;
/// One trial on each worker, and one ready to follow it.
const TRIALS_PER_WORKER: usize = 2;

/// One board of a batch.
pub struct BatchItem {
    pub problem: Arc<Problem>,
    pub quality: Quality,
    /// A solution of the board that is known already.
    pub plan: Option<Moves>,
    /// When it was taken up.
    pub arrival: Instant,
    pub time_limit: Duration,
    /// When the answer is needed, however late its turn comes.
    pub latest: Option<Instant>,
}

pub struct BatchAnswer {
    /// When the board's time limit began to run.
    pub began: Instant,
    pub result: Result<Answer, Error>,
}

/// What a hard board does about tables that are being loaded or built when its turn comes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PendingTables {
    /// It waits for them. That suits an engine with one user, whose own boards called for them.
    WaitFor,
    /// It goes on with the tables that there are.
    #[cfg(any(test, feature = "service"))]
    Ignore,
}

/// Answers items as they finish, each with the tag that it came with. An error among the items is passed on as it is.
///
/// An item is read only when there is room for it, so a batch of any length runs in constant memory. Searches that
/// have begun go on while the stream is not polled.
pub fn solve_batch<T: Send + 'static, E>(
    engine: Arc<Engine>,
    items: impl Stream<Item = Result<(T, BatchItem), E>>,
    pending_tables: PendingTables,
) -> impl Stream<Item = Result<(T, BatchAnswer), E>> {
    stream! {
        let mut items = pin!(items.fuse());
        let mut batch = Batch::new(engine, pending_tables);
        loop {
            batch.start_turn_if_due();
            let answered = match future::poll_fn(|context| batch.poll_event(items.as_mut(), context)).await {
                Event::Ended(attempt) => batch.finish(attempt).map(Ok),
                Event::Read(Ok((tag, item))) => batch.start_trial(tag, item).map(Ok),
                Event::Read(Err(error)) => Some(Err(error)),
                Event::Done => break,
            };
            if let Some(answered) = answered {
                yield answered;
            }
        }
    }
}

enum Event<T, I> {
    Ended(Attempt<T>),
    Read(I),
    Done,
}

/// A board that is waiting for its turn.
struct HardBoard<T> {
    tag: T,
    item: BatchItem,
    /// The time of its trial, if it had the workers to itself then. That counts towards its turn.
    time_alone: Duration,
}

/// A trial or a turn that has ended.
enum Attempt<T> {
    Trial(T, BatchItem, BatchAnswer),
    Turn(T, BatchAnswer),
}

struct Batch<T> {
    engine: Arc<Engine>,
    pending_tables: PendingTables,
    running: FuturesUnordered<BoxFuture<'static, Attempt<T>>>,
    waiting: VecDeque<HardBoard<T>>,
    /// During a turn, the time that trials may still take from it.
    spare_time: Option<Duration>,
    /// Whether the latest trial began with nothing else running.
    is_trial_alone: bool,
}

impl<T: Send + 'static> Batch<T> {
    fn new(engine: Arc<Engine>, pending_tables: PendingTables) -> Self {
        Self {
            engine,
            pending_tables,
            running: FuturesUnordered::new(),
            waiting: VecDeque::new(),
            spare_time: None,
            is_trial_alone: false,
        }
    }

    /// This is no `tokio::select!`, so that a caller may [`block_on`](crate::platform::block_on) the batch.
    fn poll_event<S: Stream>(&mut self, items: Pin<&mut S>, context: &mut Context<'_>) -> Poll<Event<T, S::Item>> {
        if let Poll::Ready(Some(attempt)) = self.running.poll_next_unpin(context) {
            return Poll::Ready(Event::Ended(attempt));
        }
        match self.has_room().then(|| items.poll_next(context)) {
            Some(Poll::Ready(Some(item))) => Poll::Ready(Event::Read(item)),
            Some(Poll::Ready(None)) if self.running.is_empty() => Poll::Ready(Event::Done),
            _ => Poll::Pending,
        }
    }

    /// Whether another trial may begin.
    fn has_room(&self) -> bool {
        let most = TRIALS_PER_WORKER * self.engine.settings().workers;
        match self.spare_time {
            Some(spare) => !spare.is_zero() && self.running.len() == 1 && self.waiting.len() < most,
            // A hard board's turn comes when the trials that are running have ended.
            None => self.waiting.is_empty() && self.running.len() < most,
        }
    }

    /// Gives the answer if it needed no waiting, as one from the cache or from a table of the whole board does not.
    fn start_trial(&mut self, tag: T, item: BatchItem) -> Option<(T, BatchAnswer)> {
        let began = item.arrival;
        let time = trial_time(item.time_limit).min(self.spare_time.unwrap_or(Duration::MAX));
        let request = Request { is_trial: !item.time_limit.is_zero(), ..item.request(began + time) };
        let ended = move |result| Attempt::Trial(tag, item, BatchAnswer { began, result });
        self.is_trial_alone = self.running.is_empty();
        let mut handle = match self.engine.solve(request) {
            Ok(handle) => handle,
            Err(refusal) => return self.finish(ended(Err(refusal))),
        };
        if let Some(result) = handle.take_ready() {
            return self.finish(ended(result));
        }
        self.running.push(handle.map(ended).boxed());
        None
    }

    fn start_turn_if_due(&mut self) {
        if self.running.is_empty()
            && let Some(HardBoard { tag, item, time_alone }) = self.waiting.pop_front()
        {
            self.spare_time = Some(item.time_limit / SPARE_DIVISOR);
            let runtime = self.engine.runtime();
            let began = runtime.now();
            let turn = runtime.spawn(take_turn(self.engine.clone(), item, time_alone, self.pending_tables));
            let answer =
                turn.map(move |end| end.unwrap_or_else(|error| BatchAnswer { began, result: Err(error.into()) }));
            self.running.push(answer.map(|answer| Attempt::Turn(tag, answer)).boxed());
        }
    }

    /// Gives the answer of an attempt, unless it was a trial that has found its board to be hard.
    fn finish(&mut self, attempt: Attempt<T>) -> Option<(T, BatchAnswer)> {
        let (tag, item, answer) = match attempt {
            Attempt::Trial(tag, item, answer) => (tag, item, answer),
            Attempt::Turn(tag, answer) => {
                self.spare_time = None;
                return Some((tag, answer));
            }
        };
        // The trial may have ended long before the stream was polled.
        let trial_time = trial_time(item.time_limit);
        let time = || (self.engine.runtime().now() - answer.began).min(trial_time);
        self.spare_time = self.spare_time.map(|spare| spare.saturating_sub(time()));
        match answer.result {
            Err(Error::Unproven(unproven)) if !item.time_limit.is_zero() => {
                let plan = unproven.best.map(|best| best.moves().clone()).or(item.plan);
                let time_alone = if self.is_trial_alone { time() } else { Duration::ZERO };
                // Turns go in the order of arrival, so that a caller who wants answers in that order has each soonest.
                let place = self.waiting.partition_point(|other| other.item.arrival <= item.arrival);
                self.waiting.insert(place, HardBoard { tag, item: BatchItem { plan, ..item }, time_alone });
                None
            }
            _ => Some((tag, answer)),
        }
    }
}

/// How long a board with a time limit is tried beside others.
pub(super) fn trial_time(time_limit: Duration) -> Duration {
    (time_limit / TRIAL_DIVISOR).min(LONGEST_TRIAL)
}

impl BatchItem {
    fn request(&self, deadline: Instant) -> Request {
        let deadline = self.latest.map_or(deadline, |latest| latest.min(deadline));
        Request::new(self.problem.clone(), self.quality, deadline, Admission::Queue).with_plan(self.plan.clone())
    }
}

async fn take_turn(
    engine: Arc<Engine>,
    item: BatchItem,
    time_alone: Duration,
    pending_tables: PendingTables,
) -> BatchAnswer {
    if pending_tables == PendingTables::WaitFor {
        engine.cutoff().run_until_cancelled(engine.tables().idle()).await;
    }
    let began = engine.runtime().now() - time_alone;
    let result = async { engine.solve(item.request(began + item.time_limit))?.await }.await;
    BatchAnswer { began, result }
}
