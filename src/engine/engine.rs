//! The engine: its settings, the entry point for requests, and what an operator may ask about it.

use std::{io, sync::Arc};

use dashmap::DashMap;
use futures_util::FutureExt;
use tokio_util::sync::CancellationToken;

#[cfg(any(test, feature = "cli"))]
use super::metrics::Usage;
use super::{
    admission::Permits,
    cache::Cache,
    error::Error,
    handle::{Handle, Monitor},
    metrics::Metrics,
    offload::Offload,
    part::{self, PartAnswer, PartRequest},
    pool::Pool,
    request::Request,
    shared::Shared,
    shortening::BeamMemory,
    solve::PendingRequest,
    tables::{TableManager, TableSettings},
};
use crate::platform::{self, Runtime, memory};

/// By default the cache has this fraction of the memory that the process may use, up to a most.
const CACHE_DIVISOR: usize = 8;
const MAX_DEFAULT_CACHE_BYTES: usize = 256 << 20;

#[derive(Clone, Debug)]
pub struct Settings {
    pub workers: usize,
    pub cache_bytes: usize,
    pub max_jobs: usize,
    pub tables: TableSettings,
}

impl Settings {
    pub const MAX_JOBS: u16 = 256;
}

impl Default for Settings {
    /// They follow the cores and the memory that this process may use.
    fn default() -> Self {
        Self {
            workers: platform::cores(),
            cache_bytes: (memory::limit() / CACHE_DIVISOR).min(MAX_DEFAULT_CACHE_BYTES),
            max_jobs: Self::MAX_JOBS.into(),
            tables: TableSettings::default(),
        }
    }
}

/// Its workers end when it is dropped.
pub struct Engine {
    pub(super) shared: Arc<Shared>,
    settings: Settings,
}

impl Engine {
    /// Starts the workers, within the caller's tokio runtime.
    #[cfg(any(test, feature = "cli"))]
    pub fn start(settings: Settings) -> io::Result<Arc<Self>> {
        Self::start_on(Runtime::tokio(), settings)
    }

    /// Starts the workers. Requests wait for their jobs and deadlines on `runtime`.
    pub fn start_on(runtime: Runtime, settings: Settings) -> io::Result<Arc<Self>> {
        let engine = Self::new(runtime, settings);
        engine.shared.pool.start(engine.runtime())?;
        Ok(engine)
    }

    /// An engine whose workers have not been started.
    pub(super) fn new(runtime: Runtime, settings: Settings) -> Arc<Self> {
        let metrics = Arc::<Metrics>::default();
        let pool = Pool::new(settings.workers, runtime.clock().clone(), metrics.clone());
        let shared = Shared {
            permits: Permits::new(settings.max_jobs),
            offload: Offload::new(runtime.clone(), settings.workers),
            cache: Cache::new(settings.cache_bytes),
            tables: TableManager::new(settings.tables.clone(), pool.clone(), runtime.clone()),
            jobs: DashMap::new(),
            beams: BeamMemory::new(),
            cuts: Arc::default(),
            cutoff: CancellationToken::new(),
            runtime,
            metrics,
            pool,
        };
        Arc::new(Self { shared: Arc::new(shared), settings })
    }

    /// Starts on a request, unless it is refused.
    pub fn solve(&self, request: Request) -> Result<Handle, Error> {
        let pending = PendingRequest::new(self.shared.clone(), request)?;
        let monitor = Monitor::default();
        Ok(Handle::start(self.runtime(), monitor.clone(), pending.answer(monitor)))
    }

    /// Starts on one part of a proof, unless it is refused.
    pub fn search_part(&self, request: PartRequest) -> Result<Handle<PartAnswer>, Error> {
        let permit = self.shared.admit()?;
        let monitor = Monitor::default();
        let search = part::search(self.shared.clone(), request, monitor.clone());
        Ok(Handle::start(self.runtime(), monitor, search.inspect(move |_| drop(permit))))
    }

    /// Gives a handle to a call that is built from requests.
    pub fn spawn<T: Send + 'static>(&self, call: impl Future<Output = Result<T, Error>> + Send + 'static) -> Handle<T> {
        Handle::start(self.runtime(), Monitor::default(), call)
    }

    pub fn runtime(&self) -> &Runtime {
        &self.shared.runtime
    }

    /// Where callers do their own long stretches of reading and writing.
    pub fn offload(&self) -> &Offload {
        &self.shared.offload
    }

    pub fn tables(&self) -> &TableManager {
        &self.shared.tables
    }

    /// Cancelling this makes every request answer with what it has, and refuses new ones.
    pub fn cutoff(&self) -> &CancellationToken {
        &self.shared.cutoff
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    #[cfg(any(test, feature = "cli"))]
    pub fn metrics(&self) -> &Metrics {
        &self.shared.metrics
    }

    #[cfg(feature = "service")]
    pub fn cache_bytes(&self) -> usize {
        self.shared.cache.bytes()
    }

    #[cfg(any(test, feature = "cli"))]
    pub fn load(&self) -> Usage {
        let Shared { pool, cache, permits, .. } = &*self.shared;
        let busy_workers = pool.busy_workers();
        let waiting_tasks = pool.waiting_tasks();
        Usage { busy_workers, waiting_tasks, admitted: permits.in_use(), cache_bytes: cache.bytes() }
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.shared.cutoff.cancel();
        self.shared.pool.stop();
    }
}
