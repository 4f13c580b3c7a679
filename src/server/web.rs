//! What browsers need: gRPC-Web, a rule for origins, and the page.

use std::{str::FromStr, sync::Arc, time::Duration};

use axum::{
    Router,
    extract::{Request, State},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::{get, post_service},
};
use http::{Method, StatusCode, Uri, header::*};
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

/// How long a browser may remember a preflight. Chromium allows no more.
const PREFLIGHT_AGE: Duration = Duration::from_secs(2 * 3600);

/// Where pages may come from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Any,
    /// As browsers write it: in lower case, with no path, and with no port if that is the scheme's own.
    Named(String),
}

impl FromStr for Origin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "*" {
            return Ok(Self::Any);
        }
        let uri = text.to_ascii_lowercase().parse::<Uri>().ok();
        let uri = uri.filter(|uri| uri.path().trim_end_matches('/').is_empty() && uri.query().is_none());
        match uri.as_ref().map(|uri| (uri.scheme_str(), uri.host(), uri.port_u16())) {
            Some(
                (Some(scheme @ "http"), Some(host), Some(80))
                | (Some(scheme @ "https"), Some(host), Some(443))
                | (Some(scheme), Some(host), None),
            ) => Ok(Self::Named(format!("{scheme}://{host}"))),
            Some((Some(scheme), Some(host), Some(port))) => Ok(Self::Named(format!("{scheme}://{host}:{port}"))),
            _ => Err("an origin is SCHEME://HOST[:PORT], or *"),
        }
    }
}

pub struct Web {
    pub page: bool,
    /// The other origins whose pages may call the service.
    pub origins: Vec<Origin>,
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
            let cors = cors.allow_origin(AllowOrigin::mirror_request()).max_age(PREFLIGHT_AGE);
            router = router.layer(cors.expose_headers(exposed.map(HeaderName::from_static)));
        }
        router.layer(middleware::from_fn_with_state(Arc::from(&self.origins[..]), refuse_other_origins))
    }
}

/// CORS alone would only hide the reply from a foreign page; this also spares the work.
async fn refuse_other_origins(State(allowed): State<Arc<[Origin]>>, request: Request, next: Next) -> Response {
    let is_welcome = |origin: Origin, request: &Request| allowed.contains(&origin) || is_own(&origin, request);
    // A GET starts no work, and browsers name the origin even when they fetch the page's own script.
    let origin = request.headers().get(ORIGIN).filter(|_| request.method() != Method::GET);
    let origin = origin.filter(|_| !allowed.contains(&Origin::Any)).map(|origin| origin.to_str().ok()?.parse().ok());
    if origin.is_none_or(|origin| origin.is_some_and(|origin| is_welcome(origin, &request))) {
        return next.run(request).await;
    }
    (StatusCode::FORBIDDEN, "This origin is not allowed; see `slided serve --allow-origin`.\n").into_response()
}

/// Whether a page comes from the address that it is calling.
///
/// A proxy may rewrite `Host`. Then the browser's `Sec-Fetch-Site` says so, on HTTPS, or
/// `X-Forwarded-Host` names the address, which the proxy or the daemon's own page has set. A foreign
/// page can set that header only after a preflight, which lacks it and is refused.
fn is_own(origin: &Origin, request: &Request) -> bool {
    let Origin::Named(name) = origin else { return false };
    let header = |name: &str| request.headers().get(name)?.to_str().ok();
    let hosts = [request.uri().authority().map(|host| host.as_str()), header("host"), header("x-forwarded-host")];
    let scheme = name.split(':').next().unwrap_or_default();
    let is_origin = |host: &str| format!("{scheme}://{}", host.trim()).parse().as_ref() == Ok(origin);
    header("sec-fetch-site") == Some("same-origin")
        || hosts.into_iter().flatten().flat_map(|hosts| hosts.split(',')).any(is_origin)
}
