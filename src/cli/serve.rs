//! `slided serve`.

use std::{io, net::SocketAddr, path::PathBuf, time::Duration};

use clap::{Args, builder::BoolishValueParser, value_parser};
use tracing::level_filters::LevelFilter;

use super::{
    Failure, Outcome, flags, log,
    long_lived::{self, EngineFlags},
};
use crate::{
    engine::{self, Engine},
    server::{self, Origin, Tls, Tokens, Web},
};

/// Run the daemon
#[derive(Args)]
// The last of a repeated flag wins, so that the chart's `extraArgs` can replace its own.
#[command(
    args_override_self = true,
    after_help = "Examples:
  slided serve
  slided serve --listen 0.0.0.0:50051 --admin-listen 0.0.0.0:9090 --prepare 4x4 --token-file tokens"
)]
pub struct Serve {
    /// The address to serve on
    #[arg(long, env = "SLIDED_LISTEN", default_value = "127.0.0.1:50051", value_name = "ADDRESS", value_parser = address)]
    listen: SocketAddr,
    /// Also serve gRPC health and /metrics here, in plaintext and without tokens
    #[arg(long, env = "SLIDED_ADMIN_LISTEN", value_name = "ADDRESS", value_parser = address)]
    admin_listen: Option<SocketAddr>,
    #[command(flatten)]
    engine: EngineFlags,
    /// Release tables that were built unasked when they have been unused for this long [default: 5m]
    #[arg(long, env = "SLIDED_TABLE_IDLE_TIME", value_name = "TIME", value_parser = positive)]
    table_idle_time: Option<Duration>,

    /// The longest time limit that a call can have
    #[arg(long, env = "SLIDED_MAX_TIME", default_value = "60s", value_name = "TIME", value_parser = positive, help_heading = "Limits")]
    max_time: Duration,
    /// The calls that may be searching at once
    #[arg(long, env = "SLIDED_MAX_JOBS", default_value_t = engine::Settings::MAX_JOBS, value_name = "N", value_parser = value_parser!(u16).range(1..), help_heading = "Limits")]
    max_jobs: u16,
    /// The connections that may be open at once
    #[arg(long, env = "SLIDED_MAX_CONNECTIONS", default_value = "512", value_name = "N", value_parser = value_parser!(u16).range(1..), help_heading = "Limits")]
    max_connections: u16,
    /// Ask clients to reconnect after this long, so that new replicas get traffic
    #[arg(long, env = "SLIDED_MAX_CONNECTION_AGE", default_value = "5m", value_name = "TIME", value_parser = positive, help_heading = "Limits")]
    max_connection_age: Duration,
    /// Drop a call that leaves a message unfinished for this long, or that is not read while others need its place
    #[arg(long, env = "SLIDED_STALL_TIME", default_value = "30s", value_name = "TIME", value_parser = positive, help_heading = "Limits")]
    stall_time: Duration,
    /// How long calls in flight may go on after SIGTERM
    #[arg(long, env = "SLIDED_DRAIN_TIME", default_value = "10s", value_name = "TIME", value_parser = flags::duration, help_heading = "Limits")]
    drain_time: Duration,

    /// Serve TLS with this PEM certificate chain
    #[arg(long, env = "SLIDED_TLS_CERT", value_name = "PATH", requires = "tls_key", help_heading = "Access")]
    tls_cert: Option<PathBuf>,
    /// That certificate's PEM key
    #[arg(long, env = "SLIDED_TLS_KEY", value_name = "PATH", requires = "tls_cert", help_heading = "Access")]
    tls_key: Option<PathBuf>,
    /// Require client certificates that this PEM authority signed
    #[arg(long, env = "SLIDED_TLS_CLIENT_CA", value_name = "PATH", requires = "tls_cert", help_heading = "Access")]
    tls_client_ca: Option<PathBuf>,
    /// Require one of the bearer tokens in this file, one a line
    #[arg(long, env = "SLIDED_TOKEN_FILE", value_name = "PATH", help_heading = "Access")]
    token_file: Option<PathBuf>,

    /// Let pages of this origin call the service over gRPC-Web, given as SCHEME://HOST:PORT, or * for any
    #[arg(long, env = "SLIDED_ALLOW_ORIGIN", value_name = "ORIGIN", value_delimiter = ',', help_heading = "Access")]
    allow_origin: Vec<Origin>,
    /// Do not serve the page
    #[arg(long, env = "SLIDED_NO_PAGE", value_parser = BoolishValueParser::new(), help_heading = "Access")]
    no_page: bool,

    /// How log lines are written
    #[arg(long, env = "SLIDED_LOG_FORMAT", default_value = "text", value_name = "FORMAT", help_heading = "Log")]
    log_format: log::LogFormat,
    /// off, error, warn, info (a line for each call) or debug (health checks too)
    #[arg(long, env = "SLIDED_LOG_LEVEL", default_value = "info", value_name = "LEVEL", help_heading = "Log")]
    log_level: LevelFilter,
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let unreadable = |cause| format!("{cause}; write HOST:PORT, such as 127.0.0.1:50051");
    let mut found = std::net::ToSocketAddrs::to_socket_addrs(text).map_err(unreadable)?;
    found.next().ok_or_else(|| "the name has no address".to_owned())
}

fn positive(text: &str) -> Result<Duration, String> {
    Some(flags::duration(text)?).filter(|time| !time.is_zero()).ok_or_else(|| "it must be more than 0".to_owned())
}

impl Serve {
    pub async fn run(self) -> Result<Outcome, Failure> {
        let _log = log::for_daemon(self.log_format, self.log_level);
        let stop = stop_signal()?;
        let settings = server::Settings {
            listen: self.listen,
            admin_listen: self.admin_listen,
            max_time: self.max_time,
            max_connections: self.max_connections.into(),
            max_connection_age: self.max_connection_age,
            stall_time: self.stall_time,
            drain_time: self.drain_time,
            web: Web { page: !self.no_page, origins: self.allow_origin },
            tls: self.tls_cert.zip(self.tls_key).map(|(certificate, key)| Tls {
                certificate,
                key,
                client_ca: self.tls_client_ca,
            }),
            tokens: self.token_file.map(Tokens::reloaded).transpose().map_err(Failure::BadInput)?,
        };
        let mut engine_settings = engine::Settings { max_jobs: self.max_jobs.into(), ..self.engine.settings() };
        if let Some(idle_time) = self.table_idle_time {
            engine_settings.tables.idle_time = idle_time;
        }
        let engine = Engine::start(engine_settings)?;
        let _preparing = engine.runtime().spawn(long_lived::prepare(engine.clone(), self.engine.prepare));
        server::serve(engine, settings, stop).await.map_err(Failure::Other)?;
        Ok(Outcome::Yes)
    }
}

/// Completes on SIGTERM or Ctrl-C.
///
/// SIGHUP does not stop the daemon. Operators send it to have files read again, which is done without being asked.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut hangup = signal(SignalKind::hangup())?;
    Ok(async move {
        loop {
            tokio::select! {
                _ = terminate.recv() => return,
                _ = interrupt.recv() => return,
                _ = hangup.recv() => tracing::info!("going on after SIGHUP; TLS files and tokens reload when they change"),
            }
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
