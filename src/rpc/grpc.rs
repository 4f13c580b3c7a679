//! The service over gRPC: binds its calls to tonic's trait.

use std::{sync::Arc, time::Duration};

use futures_util::{Stream, StreamExt, TryStreamExt, stream::BoxStream};
use http::HeaderMap;
use tonic::{Request, Response, Status, Streaming};

use super::{
    limit::LimitSource,
    proto::{
        solver_service_server::{SolverService, SolverServiceServer},
        *,
    },
    request::MAX_REQUEST_BYTES,
    service::Service,
    timing::{MaxTime, Timing},
};
use crate::{
    engine::{Engine, PendingTables},
    platform::Instant,
};

/// The HTTP/2 flow-control windows. A stream's bounds what a batch's sender can have in flight.
///
/// h2 also charges each small DATA frame that is still unread against half of the connection's window,
/// and closes the connection when that is spent. Stock clients send a frame for each message, so the
/// connection's window is the largest there is, and only the streams' hold a sender back.
pub const STREAM_WINDOW: u32 = 128 << 10;
pub const CONNECTION_WINDOW: u32 = (1 << 31) - 1;

/// When a request's headers came, which may be long before its message has.
#[derive(Clone, Copy)]
pub struct Arrival(pub Instant);

/// The service, as tonic serves it.
pub struct Grpc(Service);

impl Service {
    /// A daemon's service, on which no call may take longer than `max_time`.
    pub fn server(engine: Arc<Engine>, max_time: Duration) -> SolverServiceServer<Grpc> {
        let max_time = MaxTime { time: max_time, source: LimitSource::MaxTime, default: None };
        Self { engine, max_time, pending_tables: PendingTables::Ignore }.bind()
    }

    /// A command's service, which allows whatever `time_limit` its user asks for.
    pub fn local(engine: Arc<Engine>, time_limit: Option<Duration>) -> SolverServiceServer<Grpc> {
        let time = time_limit.unwrap_or(Self::LOCAL_TIME_LIMIT);
        let max_time = MaxTime { time, source: LimitSource::Default, default: None };
        Self { engine, max_time, pending_tables: PendingTables::WaitFor }.bind()
    }

    fn bind(self) -> SolverServiceServer<Grpc> {
        SolverServiceServer::new(Grpc(self)).max_decoding_message_size(MAX_REQUEST_BYTES)
    }
}

impl Grpc {
    fn open<M>(&self, request: Request<M>) -> (M, Timing) {
        let arrival = request.extensions().get().map_or_else(Instant::now, |&Arrival(at)| at);
        let timing = Timing::new(arrival, grpc_timeout(request.metadata().as_ref()), self.0.max_time);
        (request.into_inner(), timing)
    }
}

/// Reads the `grpc-timeout` header: up to eight digits and a unit.
pub fn grpc_timeout(headers: &HeaderMap) -> Option<Duration> {
    let header = headers.get("grpc-timeout")?.to_str().ok()?;
    let (count, unit) = header.split_at_checked(header.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(count.parse().ok()?)
}

type Reply<T> = Result<Response<T>, Status>;
type Replies<T> = BoxStream<'static, Result<T, Status>>;

fn streamed<T, E: Into<Status>>(stream: impl Stream<Item = Result<T, E>> + Send + 'static) -> Reply<Replies<T>> {
    Ok(Response::new(stream.err_into().boxed()))
}

#[tonic::async_trait]
impl SolverService for Grpc {
    type SolveStream = Replies<SolveResponse>;
    type CheckBatchStream = Replies<CheckBatchResponse>;
    type SolveBatchStream = Replies<SolveBatchResponse>;
    type ListSolutionsStream = Replies<ListSolutionsResponse>;
    type SearchPartStream = Replies<SearchPartResponse>;
    type ScrambleStream = Replies<ScrambleResponse>;

    async fn check(&self, request: Request<CheckRequest>) -> Reply<CheckResponse> {
        let (message, timing) = self.open(request);
        Ok(self.0.check(message, timing).await?.into())
    }

    async fn solve(&self, request: Request<SolveRequest>) -> Reply<Self::SolveStream> {
        let (message, timing) = self.open(request);
        streamed(self.0.solve(message, timing).await?)
    }

    async fn check_batch(&self, request: Request<Streaming<CheckBatchRequest>>) -> Reply<Self::CheckBatchStream> {
        streamed(self.0.check_batch(request.into_inner()))
    }

    async fn solve_batch(&self, request: Request<Streaming<SolveBatchRequest>>) -> Reply<Self::SolveBatchStream> {
        let (items, timing) = self.open(request);
        streamed(self.0.solve_batch(items, timing))
    }

    async fn list_solutions(&self, request: Request<ListSolutionsRequest>) -> Reply<Self::ListSolutionsStream> {
        let (message, timing) = self.open(request);
        streamed(self.0.list_solutions(message, timing).await?)
    }

    async fn search_part(&self, request: Request<SearchPartRequest>) -> Reply<Self::SearchPartStream> {
        let (message, timing) = self.open(request);
        streamed(self.0.search_part(message, timing).await?)
    }

    async fn hint(&self, request: Request<HintRequest>) -> Reply<HintResponse> {
        let (message, timing) = self.open(request);
        Ok(self.0.hint(message, timing).await?.into())
    }

    async fn scramble(&self, request: Request<ScrambleRequest>) -> Reply<Self::ScrambleStream> {
        let (message, timing) = self.open(request);
        streamed(self.0.scramble(message, timing).await?)
    }

    async fn verify(&self, request: Request<VerifyRequest>) -> Reply<VerifyResponse> {
        let (message, timing) = self.open(request);
        Ok(self.0.verify(message, timing).await?.into())
    }

    async fn convert_moves(&self, request: Request<ConvertMovesRequest>) -> Reply<ConvertMovesResponse> {
        let (message, timing) = self.open(request);
        Ok(self.0.convert_moves(message, timing).await?.into())
    }

    async fn render(&self, request: Request<RenderRequest>) -> Reply<RenderResponse> {
        let (message, timing) = self.open(request);
        Ok(self.0.render(message, timing).await?.into())
    }

    async fn get_info(&self, request: Request<GetInfoRequest>) -> Reply<GetInfoResponse> {
        Ok(self.0.get_info(request.into_inner()).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timeout_reads_back_as_tonic_writes_it() {
        for timeout in [Duration::from_nanos(7), Duration::from_millis(9000), Duration::from_secs(365 * 24 * 3600)] {
            let mut request = Request::new(());
            request.set_timeout(timeout);
            assert_eq!(grpc_timeout(request.metadata().as_ref()), Some(timeout));
        }
    }
}
