//! Binds the calls to tonic's trait.

use std::{sync::Arc, time::Duration};

use futures_util::{Stream, StreamExt, TryStreamExt, stream::BoxStream};
use tonic::{Request, Response, Status, Streaming};

use super::{
    Fault, batch, check, convert, cost, hint, info,
    limit::LimitSource,
    list, part,
    proto::{
        solver_service_server::{SolverService, SolverServiceServer},
        *,
    },
    render, scramble, solve,
    timing::{MaxTime, Timing},
    verify,
};
use crate::engine::{Engine, PendingTables, Work};

pub const MAX_REQUEST_BYTES: usize = 16 << 20;

/// The HTTP/2 flow-control windows. A stream's bounds what a batch's sender can have in flight.
///
/// h2 also charges each small DATA frame that is still unread against half of the connection's window,
/// and closes the connection when that is spent. Stock clients send a frame for each message, so the
/// connection's window is the largest there is, and only the streams' hold a sender back.
pub const STREAM_WINDOW: u32 = 128 << 10;
pub const CONNECTION_WINDOW: u32 = (1 << 31) - 1;

pub struct Service {
    engine: Arc<Engine>,
    max_time: MaxTime,
    pending_tables: PendingTables,
}

impl Service {
    /// What a call gets in a command that gives no time limit, where a daemon has `--max-time`.
    pub const LOCAL_TIME_LIMIT: Duration = Duration::from_secs(60);

    /// A daemon's service, on which no call may take longer than `max_time`.
    pub fn server(engine: Arc<Engine>, max_time: Duration) -> SolverServiceServer<Self> {
        let max_time = MaxTime { time: max_time, source: LimitSource::MaxTime };
        Self { engine, max_time, pending_tables: PendingTables::Ignore }.bind()
    }

    /// A service for its own process, which allows whatever `time_limit` its user asks for.
    pub fn local(engine: Arc<Engine>, time_limit: Option<Duration>) -> SolverServiceServer<Self> {
        let time = time_limit.unwrap_or(Self::LOCAL_TIME_LIMIT);
        let max_time = MaxTime { time, source: LimitSource::Default };
        Self { engine, max_time, pending_tables: PendingTables::WaitFor }.bind()
    }

    fn bind(self) -> SolverServiceServer<Self> {
        SolverServiceServer::new(self).max_decoding_message_size(MAX_REQUEST_BYTES)
    }

    /// Admits a message by its cost, and then reads it, on another thread unless that is brief.
    async fn read<M: Send + 'static, T: Send + 'static>(
        &self,
        request: Request<M>,
        cost: impl FnOnce(&M) -> Duration,
        read: impl FnOnce(&M, Timing) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Fault> {
        let timing = Timing::of(&request, self.max_time);
        let message = request.into_inner();
        self.engine.offload().run(Work::NewCall, cost(&message), move || read(&message, timing)).await?
    }
}

type Reply<T> = Result<Response<T>, Status>;
type Replies<T> = BoxStream<'static, Result<T, Status>>;

fn streamed<T, E: Into<Status>>(stream: impl Stream<Item = Result<T, E>> + Send + 'static) -> Reply<Replies<T>> {
    Ok(Response::new(stream.err_into().boxed()))
}

#[tonic::async_trait]
impl SolverService for Service {
    type SolveStream = Replies<SolveResponse>;
    type CheckBatchStream = Replies<CheckBatchResponse>;
    type SolveBatchStream = Replies<SolveBatchResponse>;
    type ListSolutionsStream = Replies<ListSolutionsResponse>;
    type SearchPartStream = Replies<SearchPartResponse>;
    type ScrambleStream = Replies<ScrambleResponse>;

    async fn check(&self, request: Request<CheckRequest>) -> Reply<CheckResponse> {
        Ok(self.read(request, cost::check, |message, _| check::check(message)).await?.into())
    }

    async fn solve(&self, request: Request<SolveRequest>) -> Reply<Self::SolveStream> {
        let call = self.read(request, cost::solve, solve::Call::read);
        streamed(call.await?.stream(self.engine.clone())?)
    }

    async fn check_batch(&self, request: Request<Streaming<CheckBatchRequest>>) -> Reply<Self::CheckBatchStream> {
        streamed(batch::check_batch(self.engine.clone(), request.into_inner()))
    }

    async fn solve_batch(&self, request: Request<Streaming<SolveBatchRequest>>) -> Reply<Self::SolveBatchStream> {
        let timing = Timing::of(&request, self.max_time);
        streamed(batch::solve_batch(self.engine.clone(), request.into_inner(), timing, self.pending_tables))
    }

    async fn list_solutions(&self, request: Request<ListSolutionsRequest>) -> Reply<Self::ListSolutionsStream> {
        let call = self.read(request, cost::list, list::Call::read);
        streamed(call.await?.stream(self.engine.clone())?)
    }

    async fn search_part(&self, request: Request<SearchPartRequest>) -> Reply<Self::SearchPartStream> {
        streamed(self.read(request, cost::part, part::Call::read).await?.stream(&self.engine)?)
    }

    async fn hint(&self, request: Request<HintRequest>) -> Reply<HintResponse> {
        Ok(self.read(request, cost::hint, hint::Call::read).await?.answer(&self.engine).await?.into())
    }

    async fn scramble(&self, request: Request<ScrambleRequest>) -> Reply<Self::ScrambleStream> {
        streamed(self.read(request, cost::scramble, scramble::Call::read).await?.stream(self.engine.clone())?)
    }

    async fn verify(&self, request: Request<VerifyRequest>) -> Reply<VerifyResponse> {
        Ok(self.read(request, cost::verify, verify::Call::read).await?.answer(&self.engine).await?.into())
    }

    async fn convert_moves(&self, request: Request<ConvertMovesRequest>) -> Reply<ConvertMovesResponse> {
        Ok(self.read(request, cost::convert, |message, _| convert::convert(message)).await?.into())
    }

    async fn render(&self, request: Request<RenderRequest>) -> Reply<RenderResponse> {
        Ok(self.read(request, cost::render, |message, _| render::render(message)).await?.into())
    }

    async fn get_info(&self, _: Request<GetInfoRequest>) -> Reply<GetInfoResponse> {
        Ok(info::info(&self.engine, self.max_time.time).into())
    }
}
