//! The calls, apart from how their messages travel. `grpc` and `in_process` are the transports.

use std::{sync::Arc, time::Duration};

use futures_util::Stream;

use super::{
    Fault, batch, check, convert, cost, hint, info, list, part,
    proto::*,
    render, scramble, solve,
    timing::{MaxTime, Timing},
    verify,
};
use crate::engine::{Engine, PendingTables, Work};

pub struct Service {
    pub(super) engine: Arc<Engine>,
    pub(super) max_time: MaxTime,
    pub(super) pending_tables: PendingTables,
}

/// A call that streams is refused before its stream is given, if it is refused at all.
impl Service {
    /// What a call gets in its user's own process if it gives no time limit, where a daemon has `--max-time`.
    pub const LOCAL_TIME_LIMIT: Duration = Duration::from_secs(60);

    /// Admits a message by its cost, and then reads it, on another thread unless that is brief.
    async fn read<M: Send + 'static, T: Send + 'static>(
        &self,
        message: M,
        timing: Timing,
        cost: impl FnOnce(&M) -> Duration,
        read: impl FnOnce(&M, Timing) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Fault> {
        self.engine.offload().run(Work::NewCall, cost(&message), move || read(&message, timing)).await?
    }

    pub(super) async fn check(&self, message: CheckRequest, timing: Timing) -> Result<CheckResponse, Fault> {
        self.read(message, timing, cost::check, |message, _| check::check(message)).await
    }

    pub(super) async fn solve(
        &self,
        message: SolveRequest,
        timing: Timing,
    ) -> Result<impl Stream<Item = Result<SolveResponse, Fault>> + use<>, Fault> {
        self.read(message, timing, cost::solve, solve::Call::read).await?.stream(self.engine.clone())
    }

    pub(super) fn check_batch<E: From<Fault>, S: Stream<Item = Result<CheckBatchRequest, E>>>(
        &self,
        items: S,
    ) -> impl Stream<Item = Result<CheckBatchResponse, E>> + use<E, S> {
        batch::check_batch(self.engine.clone(), items)
    }

    pub(super) fn solve_batch<E: From<Fault>, S: Stream<Item = Result<SolveBatchRequest, E>>>(
        &self,
        items: S,
        timing: Timing,
    ) -> impl Stream<Item = Result<SolveBatchResponse, E>> + use<E, S> {
        batch::solve_batch(self.engine.clone(), items, timing, self.pending_tables)
    }

    pub(super) async fn list_solutions(
        &self,
        message: ListSolutionsRequest,
        timing: Timing,
    ) -> Result<impl Stream<Item = Result<ListSolutionsResponse, Fault>> + use<>, Fault> {
        self.read(message, timing, cost::list, list::Call::read).await?.stream(self.engine.clone())
    }

    pub(super) async fn search_part(
        &self,
        message: SearchPartRequest,
        timing: Timing,
    ) -> Result<impl Stream<Item = Result<SearchPartResponse, Fault>> + use<>, Fault> {
        self.read(message, timing, cost::part, part::Call::read).await?.stream(&self.engine)
    }

    pub(super) async fn hint(&self, message: HintRequest, timing: Timing) -> Result<HintResponse, Fault> {
        self.read(message, timing, cost::hint, hint::Call::read).await?.answer(&self.engine).await
    }

    pub(super) async fn scramble(
        &self,
        message: ScrambleRequest,
        timing: Timing,
    ) -> Result<impl Stream<Item = Result<ScrambleResponse, Fault>> + use<>, Fault> {
        self.read(message, timing, cost::scramble, scramble::Call::read).await?.stream(self.engine.clone())
    }

    pub(super) async fn verify(&self, message: VerifyRequest, timing: Timing) -> Result<VerifyResponse, Fault> {
        self.read(message, timing, cost::verify, verify::Call::read).await?.answer(&self.engine).await
    }

    pub(super) async fn convert_moves(
        &self,
        message: ConvertMovesRequest,
        timing: Timing,
    ) -> Result<ConvertMovesResponse, Fault> {
        self.read(message, timing, cost::convert, |message, _| convert::convert(message)).await
    }

    pub(super) async fn render(&self, message: RenderRequest, timing: Timing) -> Result<RenderResponse, Fault> {
        self.read(message, timing, cost::render, |message, _| render::render(message)).await
    }

    pub(super) fn get_info(&self, _: GetInfoRequest) -> GetInfoResponse {
        info::info(&self.engine, self.max_time.time)
    }
}
