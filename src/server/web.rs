//! What browsers need: gRPC-Web, a rule for origins, and the page.

use std::sync::Arc;

use axum::{
    Router,
    extract::{Request, State},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::{get, post_service},
};
use http::{HeaderValue, Method, StatusCode, header::*};
use tonic_web::GrpcWebLayer;
use tower::Layer;
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

/// The page loads nothing from elsewhere and runs nothing inline.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// The page's files, as `npm run build` in `web/` leaves them.
const FILES: [(&str, &str, &str); 4] = [
    ("/", "text/html; charset=utf-8", include_str!("../../web/dist/index.html")),
    ("/app.js", "text/javascript; charset=utf-8", include_str!("../../web/dist/app.js")),
    ("/app.css", "text/css; charset=utf-8", include_str!("../../web/dist/app.css")),
    ("/licenses.txt", "text/plain; charset=utf-8", include_str!("../../web/dist/licenses.txt")),
];

pub struct Web {
    pub page: bool,
    /// The other origins whose pages may call the service. `*` is any.
    pub origins: Vec<HeaderValue>,
}

impl Web {
    /// Adds gRPC-Web and the page to the gRPC services.
    pub fn around(&self, grpc: Router) -> Router {
        // Only posts reach the gRPC-Web layer, which would answer any other HTTP/1 request with 400.
        let calls = post_service(GrpcWebLayer::new().layer(grpc));
        let mut router = Router::new().fallback_service(calls.fallback(StatusCode::NOT_FOUND));
        for (path, kind, text) in FILES.into_iter().filter(|_| self.page) {
            let headers = [
                (CONTENT_TYPE, kind),
                (CONTENT_SECURITY_POLICY, POLICY),
                (X_CONTENT_TYPE_OPTIONS, "nosniff"),
                (CACHE_CONTROL, "no-cache"),
            ];
            router = router.route(path, get((headers, text)));
        }
        if !self.origins.is_empty() {
            let exposed = ["grpc-status", "grpc-message", "grpc-status-details-bin", "grpc-retry-pushback-ms"];
            let cors = CorsLayer::new().allow_methods(Method::POST).allow_headers(AllowHeaders::mirror_request());
            router = router.layer(
                cors.allow_origin(AllowOrigin::mirror_request()).expose_headers(exposed.map(HeaderName::from_static)),
            );
        }
        router.layer(middleware::from_fn_with_state(Arc::from(&self.origins[..]), refuse_other_origins))
    }
}

/// CORS alone would only hide the reply from a foreign page; this also spares the work.
async fn refuse_other_origins(State(allowed): State<Arc<[HeaderValue]>>, request: Request, next: Next) -> Response {
    match request.headers().get(ORIGIN) {
        Some(origin)
            if !is_own(origin, &request) && !allowed.iter().any(|allowed| allowed == origin || allowed == "*") =>
        {
            (StatusCode::FORBIDDEN, "This origin is not allowed; see `slided serve --allow-origin`.\n").into_response()
        }
        _ => next.run(request).await,
    }
}

fn is_own(origin: &HeaderValue, request: &Request) -> bool {
    let authority = request.uri().authority().map(|authority| authority.as_str());
    let host = authority.or_else(|| request.headers().get(HOST)?.to_str().ok());
    origin.to_str().ok().and_then(|origin| origin.split_once("://")).is_some_and(|(_, theirs)| Some(theirs) == host)
}
