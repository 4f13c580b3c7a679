//! What browsers need: gRPC-Web, CORS and the page.

use std::{sync::Arc, time::Duration};

use axum::{
    Router, middleware,
    routing::{get, post_service},
};
use http::{Method, StatusCode, header::*};
use tonic_web::GrpcWebLayer;
use tower::Layer;
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::origin::{self, Origin, OriginRule};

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

/// How long a browser may remember a preflight. Chromium allows no more.
const PREFLIGHT_AGE: Duration = Duration::from_secs(2 * 3600);

pub struct Web {
    pub page: bool,
    /// The other origins whose pages may call the service.
    pub origins: Vec<Origin>,
}

impl Web {
    /// Adds gRPC-Web and the page to the gRPC services. See [`OriginRule::trusts_names`].
    pub fn around(self, grpc: Router, trusts_names: bool) -> Router {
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
            let cors = cors.allow_origin(AllowOrigin::mirror_request()).max_age(PREFLIGHT_AGE);
            router = router.layer(cors.expose_headers(exposed.map(HeaderName::from_static)));
        }
        let rule = OriginRule { allowed: self.origins, trusts_names };
        router.layer(middleware::from_fn_with_state(Arc::new(rule), origin::refuse_others))
    }
}
