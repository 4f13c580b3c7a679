//! Binds the calls to tonic's trait.

use std::{sync::Arc, time::Duration};

use futures_util::{Stream, StreamExt, TryStreamExt, stream::BoxStream};
use tonic::{Request, Response, Status, Streaming};

use super::{
    batch, check, hint, info,
    proto::{
        solver_service_server::{SolverService, SolverServiceServer},
        *,
    },
    render, scramble, solve,
    timing::Timing,
    verify,
};
use crate::engine::Engine;

pub const MAX_REQUEST_BYTES: usize = 16 << 20;

pub struct Solver {
    engine: Arc<Engine>,
    /// The longest time limit.
    max_time: Duration,
}

impl Solver {
    pub const DEFAULT_MAX_TIME: Duration = Duration::from_secs(60);

    pub fn service(engine: Arc<Engine>, max_time: Duration) -> SolverServiceServer<Self> {
        SolverServiceServer::new(Self { engine, max_time }).max_decoding_message_size(MAX_REQUEST_BYTES)
    }

    fn open<T>(&self, request: Request<T>) -> (T, Timing) {
        let timing = Timing::of(&request, self.max_time);
        (request.into_inner(), timing)
    }
}

type Reply<T> = Result<Response<T>, Status>;
type Replies<T> = BoxStream<'static, Result<T, Status>>;

fn streamed<T, E: Into<Status>>(stream: impl Stream<Item = Result<T, E>> + Send + 'static) -> Reply<Replies<T>> {
    Ok(Response::new(stream.err_into().boxed()))
}

#[tonic::async_trait]
impl SolverService for Solver {
    type SolveStream = Replies<SolveResponse>;
    type CheckBatchStream = Replies<CheckBatchResponse>;
    type SolveBatchStream = Replies<SolveBatchResponse>;
    type ListSolutionsStream = Replies<ListSolutionsResponse>;
    type ScrambleStream = Replies<ScrambleResponse>;

    async fn check(&self, request: Request<CheckRequest>) -> Reply<CheckResponse> {
        Ok(check::check(request.get_ref())?.into())
    }

    async fn solve(&self, request: Request<SolveRequest>) -> Reply<Self::SolveStream> {
        let (message, timing) = self.open(request);
        streamed(solve::solve(self.engine.clone(), &message, timing)?)
    }

    async fn check_batch(&self, request: Request<Streaming<CheckBatchRequest>>) -> Reply<Self::CheckBatchStream> {
        streamed(batch::check_batch(self.engine.clone(), request.into_inner()))
    }

    async fn solve_batch(&self, request: Request<Streaming<SolveBatchRequest>>) -> Reply<Self::SolveBatchStream> {
        let (items, timing) = self.open(request);
        streamed(batch::solve_batch(self.engine.clone(), items, timing))
    }

    async fn list_solutions(&self, request: Request<ListSolutionsRequest>) -> Reply<Self::ListSolutionsStream> {
        let (message, timing) = self.open(request);
        streamed(solve::list_solutions(self.engine.clone(), &message, timing)?)
    }

    async fn hint(&self, request: Request<HintRequest>) -> Reply<HintResponse> {
        let (message, timing) = self.open(request);
        Ok(hint::hint(&self.engine, message, timing).await?.into())
    }

    async fn scramble(&self, request: Request<ScrambleRequest>) -> Reply<Self::ScrambleStream> {
        let (message, timing) = self.open(request);
        streamed(scramble::scramble(self.engine.clone(), &message, timing)?)
    }

    async fn verify(&self, request: Request<VerifyRequest>) -> Reply<VerifyResponse> {
        let (message, timing) = self.open(request);
        Ok(verify::verify(&self.engine, message, timing).await?.into())
    }

    async fn render(&self, request: Request<RenderRequest>) -> Reply<RenderResponse> {
        Ok(render::render(request.get_ref())?.into())
    }

    async fn get_info(&self, _: Request<GetInfoRequest>) -> Reply<GetInfoResponse> {
        Ok(info::info(&self.engine, self.max_time).into())
    }
}
