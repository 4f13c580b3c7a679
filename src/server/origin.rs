//! Which pages may call the service.

use std::{net::IpAddr, str::FromStr, sync::Arc};

use axum::{
    extract::{Request, State},
    middleware::Next,
    response::{IntoResponse, Response},
};
use http::{Method, StatusCode, Uri, header::ORIGIN};

/// Where pages may come from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Any,
    /// As browsers write it: in lower case, and with no port if that is the scheme's own.
    Named {
        scheme: String,
        host: String,
        port: Option<u16>,
    },
}

impl FromStr for Origin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const MALFORMED: &str = "an origin is SCHEME://HOST[:PORT], or *";
        if text == "*" {
            return Ok(Self::Any);
        }
        let uri: Uri = text.to_ascii_lowercase().parse().map_err(|_| MALFORMED)?;
        let has_path = !uri.path().trim_end_matches('/').is_empty() || uri.query().is_some();
        let (scheme, host) = uri.scheme_str().zip(uri.host()).filter(|_| !has_path).ok_or(MALFORMED)?;
        let port = uri.port_u16().filter(|&port| !matches!((scheme, port), ("http", 80) | ("https", 443)));
        Ok(Self::Named { scheme: scheme.to_owned(), host: host.to_owned(), port })
    }
}

pub struct OriginRule {
    /// The origins that the operator has named.
    pub allowed: Vec<Origin>,
    /// Whether a page counts as the daemon's own under any name.
    ///
    /// Any site can make its name resolve to the daemon's address (DNS rebinding). Its page is then of the same origin
    /// as the daemon, and can set every header but a few, such as `Origin`, `Host` and `Sec-Fetch-Site`. So a daemon
    /// whose only guard is its network believes only hosts that no name server controls, and those that a certificate
    /// has proven to the browser.
    pub trusts_names: bool,
}

impl OriginRule {
    fn admits(&self, request: &Request) -> bool {
        let Some(origin) = request.headers().get(ORIGIN) else { return true };
        // A GET starts no work, and browsers name the origin even when they fetch the page's own script.
        if request.method() == Method::GET || self.allowed.contains(&Origin::Any) {
            return true;
        }
        let origin = origin.to_str().ok().and_then(|origin| origin.parse().ok());
        origin.is_some_and(|origin| self.allowed.contains(&origin) || self.is_own(&origin, request))
    }

    /// Whether a page comes from the address that it is calling.
    ///
    /// A proxy may rewrite `Host`. Then the browser's `Sec-Fetch-Site` says so, on HTTPS, or
    /// `X-Forwarded-Host` names the address, which the proxy or the daemon's own page has set. A page of another
    /// origin can set that header only after a preflight, which lacks it and is refused.
    fn is_own(&self, origin: &Origin, request: &Request) -> bool {
        let Origin::Named { scheme, host, .. } = origin else { return false };
        let header = |name: &str| request.headers().get(name)?.to_str().ok();
        let is_same_origin = header("sec-fetch-site") == Some("same-origin");
        if !self.trusts_names && needs_name_server(host) {
            return scheme == "https" && is_same_origin;
        }
        let called = [request.uri().authority().map(|host| host.as_str()), header("host"), header("x-forwarded-host")];
        let is_origin = |host: &str| format!("{scheme}://{}", host.trim()).parse().as_ref() == Ok(origin);
        is_same_origin || called.into_iter().flatten().flat_map(|hosts| hosts.split(',')).any(is_origin)
    }
}

/// True of any host but an IP address, `localhost` and the names below that, which RFC 6761 keeps for loopback.
fn needs_name_server(host: &str) -> bool {
    let is_address = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
    !is_address && host != "localhost" && !host.ends_with(".localhost")
}

/// CORS alone would only hide the reply from a foreign page. This also spares the work.
pub async fn refuse_others(State(rule): State<Arc<OriginRule>>, request: Request, next: Next) -> Response {
    if rule.admits(&request) {
        return next.run(request).await;
    }
    (StatusCode::FORBIDDEN, "This origin is not allowed; see `slided serve --allow-origin`.\n").into_response()
}
