//! The standard health service. The empty name is liveness, and the solver's is readiness.

use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};
use tokio_util::sync::CancellationToken;
use tonic::{Request, Response, Status};
use tonic_health::pb::{
    HealthCheckRequest, HealthCheckResponse,
    health_check_response::ServingStatus,
    health_server::{self, HealthServer},
};

use crate::rpc::proto::solver_service_server::SERVICE_NAME;

#[derive(Clone)]
pub struct Health {
    closing: CancellationToken,
}

impl Health {
    /// Readiness turns off at `closing`.
    pub fn service(closing: CancellationToken) -> HealthServer<Self> {
        HealthServer::new(Self { closing })
    }

    fn status(&self, service: &str) -> ServingStatus {
        match service {
            SERVICE_NAME if self.closing.is_cancelled() => ServingStatus::NotServing,
            SERVICE_NAME | "" => ServingStatus::Serving,
            _ => ServingStatus::ServiceUnknown,
        }
    }
}

#[tonic::async_trait]
impl health_server::Health for Health {
    type WatchStream = BoxStream<'static, Result<HealthCheckResponse, Status>>;

    async fn check(&self, request: Request<HealthCheckRequest>) -> Result<Response<HealthCheckResponse>, Status> {
        match self.status(&request.get_ref().service) {
            ServingStatus::ServiceUnknown => {
                Err(Status::not_found(format!("the only names are the empty one and {SERVICE_NAME}")))
            }
            status => Ok(Response::new(HealthCheckResponse { status: status.into() })),
        }
    }

    /// The protocol keeps a watch open for good, even one of a service that is not known.
    async fn watch(&self, request: Request<HealthCheckRequest>) -> Result<Response<Self::WatchStream>, Status> {
        let health = self.clone();
        let service = request.into_inner().service;
        let changes = async_stream::stream! {
            let first = health.status(&service);
            yield first;
            health.closing.cancelled().await;
            if health.status(&service) != first {
                yield health.status(&service);
            }
        };
        let replies = changes.map(|status| Ok(HealthCheckResponse { status: status.into() }));
        Ok(Response::new(replies.chain(stream::pending()).boxed()))
    }
}
