//! Connects to a daemon, or to a service in this process.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use http::{HeaderValue, Request, Response, header::AUTHORIZATION};
use tonic::{
    Code, Status,
    body::Body,
    transport::{Certificate, ClientTlsConfig, Endpoint, Identity},
};
use tower::{ServiceExt, util::BoxCloneService};

use super::{
    Failure,
    flags::{self, TableUse},
    resend, table_progress,
};
use crate::{
    engine::{self, Engine},
    platform::Task,
    rpc::{
        CONNECTION_WINDOW, Service,
        proto::{self, solve_response::Event, solver_service_client::SolverServiceClient},
    },
    server::Tokens,
};

const CONNECT_TIME: Duration = Duration::from_secs(10);
/// The replies that may be in flight to a reader that has paused. See [`CONNECTION_WINDOW`].
const STREAM_WINDOW: u32 = 1 << 20;

pub type Transport = BoxCloneService<Request<Body>, Response<Body>, Status>;
pub type Client = SolverServiceClient<Transport>;

#[derive(Args)]
#[command(next_help_heading = "Where to solve")]
pub struct Connection {
    /// Use a daemon, such as http://127.0.0.1:50051 or https://host, rather than this process
    #[arg(long, env = "SLIDED_SERVER", hide_env_values = true, value_name = "URL")]
    pub server: Option<String>,
    /// Send the first token in this file
    #[arg(long, requires = "server", value_name = "PATH")]
    token_file: Option<PathBuf>,
    /// Trust this PEM authority rather than the system's
    #[arg(long, requires = "server", value_name = "PATH")]
    tls_ca: Option<PathBuf>,
    /// Show this PEM certificate, for mutual TLS
    #[arg(long, requires_all = ["server", "tls_key"], value_name = "PATH")]
    tls_cert: Option<PathBuf>,
    /// That certificate's PEM key
    #[arg(long, requires = "tls_cert", value_name = "PATH")]
    tls_key: Option<PathBuf>,
    /// The search threads in this process [default: one a core; for bench, 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=flags::MAX_WORKERS))]
    pub workers: Option<u16>,
    #[command(flatten)]
    tables: TableUse,
}

impl Connection {
    /// Connects for a command whose time limit is `time_limit`, for each of some boards.
    pub async fn open(&self, time_limit: Option<Duration>, boards: usize) -> Result<Session, Failure> {
        if let Some(transport) = self.remote().await? {
            return Ok(Session { client: Client::new(transport), engine: None, _progress: None });
        }
        // Whoever gives one board a time limit wants the command to end by then.
        let mut settings = self.engine_settings();
        settings.tables.builds_for_later_runs = time_limit.is_none() || boards != 1;
        let engine = Engine::start(settings)?;
        engine.tables().expect_boards(boards);
        let progress = engine.runtime().spawn(table_progress::show_awaited_builds(engine.clone()));
        Ok(Session { client: local(engine.clone(), time_limit), engine: Some(engine), _progress: Some(progress) })
    }

    /// The time that each board is sure to get, which a daemon may lower.
    pub fn row_limit(&self, time_limit: Option<Duration>) -> Option<Duration> {
        self.server.as_ref().is_none_or(String::is_empty).then(|| time_limit.unwrap_or(Service::LOCAL_TIME_LIMIT))
    }

    pub fn engine_settings(&self) -> engine::Settings {
        let default = engine::Settings::default();
        let workers = self.workers.map_or(default.workers, Into::into);
        engine::Settings { workers, tables: self.tables.settings(), ..default }
    }

    /// A new connection to the daemon, if one is named.
    pub async fn remote(&self) -> Result<Option<Transport>, Failure> {
        let Some(server) = self.server.as_ref().filter(|server| !server.is_empty()) else { return Ok(None) };
        let endpoint = self.endpoint(server).map_err(Failure::BadInput)?;
        let token = self.token().map_err(Failure::BadInput)?;
        let is_tls = endpoint.uri().scheme_str() == Some("https");
        let channel = endpoint.connect().await.map_err(|error| {
            let cause = anyhow::Error::new(error).root_cause().to_string();
            let tls = if is_tls { " with TLS, and a certificate that this client trusts" } else { "" };
            Failure::other(anyhow::anyhow!(
                "cannot connect to {server}: {cause}. Is `slided serve` running there{tls}?"
            ))
        })?;
        let signed = tower::service_fn(move |mut request: Request<Body>| {
            request.headers_mut().extend(token.clone().map(|token| (AUTHORIZATION, token)));
            resend::send(channel.clone(), request)
        });
        let explain = move |status: Status| match status {
            // A daemon that expects TLS sends an alert and closes. Whichever of the two the client meets first, the call
            // fails with no reply, and with another code than that of a refused connection.
            status if status.code() != Code::Unavailable && !is_tls => {
                Status::unavailable("the connection ended with no reply. If the daemon uses TLS, give an https:// URL")
            }
            status => status,
        };
        Ok(Some(BoxCloneService::new(signed.map_err(explain))))
    }

    fn endpoint(&self, server: &str) -> Result<Endpoint> {
        // This comes first, because other errors quote the URL.
        ensure!(!server.contains('@'), "--server takes no user name or password; give a token with --token-file");
        let has_tls_flags = self.tls_ca.is_some() || self.tls_cert.is_some();
        let url = match (server.contains("://"), has_tls_flags) {
            (true, _) => server.to_owned(),
            (false, true) => format!("https://{server}"),
            (false, false) => format!("http://{server}"),
        };
        let endpoint = Endpoint::from_shared(url)
            .with_context(|| format!("--server {server} is not a URL"))?
            .connect_timeout(CONNECT_TIME)
            .initial_stream_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW);
        if endpoint.uri().scheme_str() != Some("https") {
            ensure!(!has_tls_flags, "the TLS flags need an https:// URL");
            return Ok(endpoint);
        }
        let read = |path: &Path| fs::read(path).with_context(|| format!("cannot read {}", path.display()));
        let mut tls = match &self.tls_ca {
            Some(path) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(read(path)?)),
            None => ClientTlsConfig::new().with_native_roots(),
        };
        if let (Some(certificate), Some(key)) = (&self.tls_cert, &self.tls_key) {
            tls = tls.identity(Identity::from_pem(read(certificate)?, read(key)?));
        }
        endpoint.tls_config(tls).context("cannot set up TLS")
    }

    fn token(&self) -> Result<Option<HeaderValue>> {
        let Some(path) = &self.token_file else { return Ok(None) };
        let mut header = HeaderValue::try_from(format!("Bearer {}", Tokens::read(path)?.first()))?;
        header.set_sensitive(true);
        Ok(Some(header))
    }
}

/// A command's client, with the engine behind it if that is in this process.
pub struct Session {
    pub client: Client,
    engine: Option<Arc<Engine>>,
    _progress: Option<Task<()>>,
}

impl Session {
    pub fn engine(&self) -> Option<&Engine> {
        self.engine.as_deref()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if let Some(engine) = &self.engine {
            let closed = engine.tables().close(engine.settings().tables.builds_for_later_runs);
            table_progress::wait(engine.tables(), closed, table_progress::bar(" for later runs"));
        }
    }
}

/// A client of a service in this process.
pub fn local(engine: Arc<Engine>, time_limit: Option<Duration>) -> Client {
    let service = Service::local(engine, time_limit);
    Client::new(BoxCloneService::new(ServiceExt::<Request<Body>>::map_err(service, |never| match never {})))
}

/// Calls Solve, shows the events before the summary to `watch`, and returns the summary.
pub async fn solve(
    client: &mut Client,
    request: proto::SolveRequest,
    mut watch: impl FnMut(Event) -> Result<(), Failure>,
) -> Result<proto::Summary, Failure> {
    let mut events = client.solve(request).await?.into_inner();
    let mut summary = None;
    // Reading on to the status, since leaving early would cancel the call.
    while let Some(response) = events.message().await? {
        match response.event {
            Some(Event::Summary(last)) => summary = Some(last),
            event => event.map_or(Ok(()), &mut watch)?,
        }
    }
    summary.ok_or_else(|| Failure::other(anyhow::anyhow!("the server sent no summary")))
}

/// The message of a unary call's reply.
pub fn unary<T>(reply: Result<tonic::Response<T>, Status>) -> Result<T, Failure> {
    Ok(reply?.into_inner())
}
