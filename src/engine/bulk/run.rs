//! Answers numbered questions on the workers.
//!
//! Each task takes the next question, and gives it a trial with a direct prover. When one turns out to be hard, the
//! tasks end, and it is asked again through requests, with its whole time limit and all of the workers.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use futures_util::{FutureExt, future::BoxFuture};
use tokio::sync::oneshot;

use super::prover::{Prover, Stop};
use crate::{
    engine::{
        engine::Engine,
        error::Error,
        pool::{Account, Slice, Task},
        shared::Shared,
    },
    platform::Mutex,
};

/// A task gives work to idle workers once it has run for this long. Waking them for less would only delay the answer.
const TIME_BEFORE_SHARING: Duration = Duration::from_micros(100);

pub trait Questions: Send + Sync + 'static {
    type Answer: Send + Sync;

    fn count(&self) -> usize;

    /// The answer must be the same with any prover.
    fn answer(&self, index: usize, prover: &mut Prover) -> impl Future<Output = Result<Self::Answer, Stop>> + Send;
}

#[derive(Clone, Copy)]
pub struct Options {
    /// That of each row.
    pub time_limit: Duration,
    pub uses_cache: bool,
}

/// The answers in their order, or the index and the error of a question that has none.
pub async fn answer_all<Q: Questions>(
    engine: &Arc<Engine>,
    questions: Q,
    options: Options,
) -> Result<Vec<Q::Answer>, (usize, Error)> {
    let answers = (0..questions.count()).map(|_| OnceLock::new()).collect();
    let mut run = Arc::new(Run {
        shared: engine.shared.clone(),
        questions,
        options,
        answers,
        next: AtomicUsize::new(0),
        is_pausing: AtomicBool::new(false),
        stopped: Mutex::default(),
        failure: OnceLock::new(),
    });
    while run.has_more() {
        run = trials(run).await;
        if let Some(error) = run.failure.get() {
            return Err((0, error.clone()));
        } else if engine.cutoff().is_cancelled() {
            return Err((0, Error::ShuttingDown));
        }
        let mut stopped = std::mem::take(&mut *run.stopped.lock());
        stopped.sort_by_key(|&(index, _)| index);
        for (index, stop) in stopped {
            let outcome = match stop {
                Stop::Hard => run.ask(index, &mut Prover::by_requests(engine.clone(), options.time_limit)).await,
                failed => Err(failed),
            };
            if let Err(Stop::Failed(error)) = outcome {
                return Err((index, error));
            }
        }
    }
    let answers = Arc::into_inner(run).expect("its tasks have ended").answers;
    Ok(answers.into_iter().map(|answer| answer.into_inner().expect("each question has been answered")).collect())
}

struct Run<Q: Questions> {
    shared: Arc<Shared>,
    questions: Q,
    options: Options,
    answers: Vec<OnceLock<Q::Answer>>,
    /// The first question that no task has taken.
    next: AtomicUsize,
    /// Whether the tasks are to end after their present questions.
    is_pausing: AtomicBool,
    /// The questions whose trials gave no answer.
    stopped: Mutex<Vec<(usize, Stop)>>,
    /// Why a task ended in the middle of a question.
    failure: OnceLock<Error>,
}

impl<Q: Questions> Run<Q> {
    fn has_more(&self) -> bool {
        self.next.load(Relaxed) < self.answers.len()
    }

    async fn ask(&self, index: usize, prover: &mut Prover) -> Result<(), Stop> {
        prover.begin_row().await;
        let answer = self.questions.answer(index, prover).await?;
        self.answers[index].get_or_init(|| answer);
        Ok(())
    }

    async fn take_questions(self: Arc<Self>) {
        let mut prover = Prover::direct(self.shared.clone(), self.options.time_limit, self.options.uses_cache);
        while !self.is_pausing.load(Relaxed) {
            let index = self.next.fetch_add(1, Relaxed);
            if index >= self.answers.len() {
                break;
            }
            if let Err(stop) = self.ask(index, &mut prover).await {
                self.is_pausing.store(true, Relaxed);
                self.stopped.lock().push((index, stop));
            }
        }
    }
}

/// Runs tasks until the questions are answered, or one is hard or fails. Dropping the future ends them.
async fn trials<Q: Questions>(run: Arc<Run<Q>>) -> Arc<Run<Q>> {
    let (caller, tasks_ended) = oneshot::channel();
    run.is_pausing.store(false, Relaxed);
    let account = Account::default();
    let team = Arc::new(Team { run: run.clone(), account: account.clone(), caller });
    run.shared.pool.run_or_submit(0, account, TrialTask::new(team));
    let _ = tasks_ended.await;
    run
}

/// What the tasks of a run share. Its fields are dropped in this order, so the caller wakes to hold the run alone.
struct Team<Q: Questions> {
    run: Arc<Run<Q>>,
    account: Account,
    /// It sends nothing. The caller sees it dropped, and the tasks see it closed if the caller has gone.
    caller: oneshot::Sender<()>,
}

struct TrialTask<Q: Questions> {
    /// It holds the run too, so it comes before the team.
    work: BoxFuture<'static, ()>,
    team: Arc<Team<Q>>,
}

impl<Q: Questions> TrialTask<Q> {
    fn new(team: Arc<Team<Q>>) -> Self {
        Self { work: team.run.clone().take_questions().boxed(), team }
    }
}

impl<Q: Questions> Task for TrialTask<Q> {
    fn run(&mut self, slice: &Slice<'_>) -> bool {
        let Team { run, account, caller } = &*self.team;
        let Shared { pool, runtime, cutoff, .. } = &*run.shared;
        if caller.is_closed() || cutoff.is_cancelled() || run.failure.get().is_some() {
            return false;
        }
        while self.work.as_mut().now_or_never().is_none() {
            if slice.is_over() {
                return true;
            }
            let may_share = pool.has_idle_worker() && run.has_more() && !run.is_pausing.load(Relaxed);
            if may_share && runtime.now() - slice.began >= TIME_BEFORE_SHARING {
                pool.submit(0, account.clone(), Self::new(self.team.clone()));
            }
        }
        false
    }

    fn fail(&mut self, error: Error) {
        self.team.run.failure.get_or_init(|| error);
    }
}
