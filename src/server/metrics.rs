//! The Prometheus metrics. Every label's value comes from the schema or from a fixed list.

use std::{fmt, sync::Arc, time::Duration};

use http::header::{CONTENT_TYPE, HeaderName};
use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, EncodeLabelSet, EncodeMetric, NoLabelSet, text},
    metrics::{
        MetricType,
        counter::{ConstCounter, Counter},
        family::Family,
        gauge::ConstGauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};
use tonic::Code;

use super::schema::SCHEMA;
use crate::{
    engine::Engine,
    platform::memory::{self, Purpose},
    rpc::proto::solver_service_server::SERVICE_NAME,
};

const HEALTH: &str = tonic_health::pb::health_server::SERVICE_NAME;
/// The times of calls fall into buckets that each end at twice the last, from 0.1 ms to 105 s.
const FIRST_BUCKET_SECONDS: f64 = 0.0001;
const BUCKETS: u16 = 21;

/// The names that other gRPC servers give to codes in metrics, by number.
const CODES: [&str; 17] = [
    "OK",
    "Canceled",
    "Unknown",
    "InvalidArgument",
    "DeadlineExceeded",
    "NotFound",
    "AlreadyExists",
    "PermissionDenied",
    "ResourceExhausted",
    "FailedPrecondition",
    "Aborted",
    "OutOfRange",
    "Unimplemented",
    "Internal",
    "Unavailable",
    "DataLoss",
    "Unauthenticated",
];

pub fn code_name(code: Code) -> &'static str {
    CODES[code as usize]
}

#[derive(Clone, Debug, Hash, PartialEq, Eq, EncodeLabelSet)]
struct Labels {
    grpc_service: String,
    grpc_method: String,
    grpc_type: &'static str,
}

#[derive(Clone, Debug, Hash, PartialEq, Eq, EncodeLabelSet)]
struct CodeLabels {
    grpc_code: &'static str,
    #[prometheus(flatten)]
    method: Labels,
}

/// A method of the schema, with its series looked up once.
pub struct Method {
    pub path: String,
    pub streams_requests: bool,
    pub streams_replies: bool,
    labels: Labels,
    started: Counter,
    seconds: Histogram,
    /// By code. All are there from the start, or a rate would miss the first call to end with each.
    handled: [Counter; CODES.len()],
}

impl Method {
    pub fn is_solver(&self) -> bool {
        self.labels.grpc_service == SERVICE_NAME
    }

    pub fn is_health(&self) -> bool {
        self.labels.grpc_service == HEALTH
    }
}

pub struct Metrics {
    registry: Registry,
    /// The last stands for every path that is not in the schema.
    methods: Vec<Method>,
}

impl Metrics {
    pub fn new(engine: Arc<Engine>) -> Self {
        let started = Family::<Labels, Counter>::default();
        let handled = Family::<CodeLabels, Counter>::default();
        let seconds = Family::<Labels, Histogram>::new_with_constructor(|| {
            Histogram::new(exponential_buckets(FIRST_BUCKET_SECONDS, 2.0, BUCKETS))
        });
        let method = |service: &str, name: &str, streams_requests: bool, streams_replies: bool| {
            let grpc_type = match (streams_requests, streams_replies) {
                (false, false) => "unary",
                (false, true) => "server_stream",
                (true, false) => "client_stream",
                (true, true) => "bidi_stream",
            };
            let labels = Labels { grpc_service: service.to_owned(), grpc_method: name.to_owned(), grpc_type };
            let with_code = |grpc_code| CodeLabels { grpc_code, method: labels.clone() };
            Method {
                path: format!("/{service}/{name}"),
                streams_requests,
                streams_replies,
                started: started.get_or_create_owned(&labels),
                seconds: seconds.get_or_create_owned(&labels),
                handled: CODES.map(|code| handled.get_or_create_owned(&with_code(code))),
                labels,
            }
        };
        let mut methods = Vec::new();
        for service in SCHEMA.services() {
            methods.extend(service.methods().map(|declared| {
                method(
                    service.full_name(),
                    declared.name(),
                    declared.is_client_streaming(),
                    declared.is_server_streaming(),
                )
            }));
        }
        methods.push(method("unknown", "unknown", false, false));

        let mut registry = Registry::default();
        registry.register("grpc_server_started", "Calls begun", started);
        registry.register("grpc_server_handled", "Calls ended, by status", handled);
        registry.register("grpc_server_handling_seconds", "Time from a call's headers to its last byte", seconds);
        registry.register_collector(Box::new(EngineMetrics(engine)));
        Self { registry, methods }
    }

    /// Counts a call as begun, and returns the number of its method.
    pub fn start(&self, path: &str) -> usize {
        let number = self.methods.iter().position(|method| method.path == path).unwrap_or(self.methods.len() - 1);
        self.methods[number].started.inc();
        number
    }

    pub fn method(&self, number: usize) -> &Method {
        &self.methods[number]
    }

    pub fn finish(&self, number: usize, code: Code, elapsed: Duration) {
        let method = &self.methods[number];
        method.handled[code as usize].inc();
        method.seconds.observe(elapsed.as_secs_f64());
    }

    /// The reply to a scrape.
    pub fn page(&self) -> ([(HeaderName, &'static str); 1], String) {
        let mut page = String::new();
        text::encode(&mut page, &self.registry).expect("writing to a string cannot fail");
        ([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], page)
    }
}

/// Reads the engine's state at each scrape.
struct EngineMetrics(Arc<Engine>);

impl fmt::Debug for EngineMetrics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("EngineMetrics")
    }
}

impl Collector for EngineMetrics {
    fn encode(&self, mut encoder: DescriptorEncoder<'_>) -> fmt::Result {
        let counted = self.0.metrics();
        for (name, help, counter) in [
            ("slided_nodes", "Search nodes generated.", &counted.nodes),
            ("slided_searches", "Searches begun; equal requests at once share one.", &counted.searches),
            ("slided_search_panics", "Searches that panicked.", &counted.panics),
            ("slided_cache_hits", "Positions that the cache answered.", &counted.cache_hits),
            ("slided_cache_misses", "Positions that it did not.", &counted.cache_misses),
            ("slided_answers", "Positions solved.", &counted.answers),
            ("slided_optimal_answers", "Positions solved with a proof of optimality.", &counted.optimal_answers),
        ] {
            let series = encoder.encode_descriptor(name, help, None, MetricType::Counter)?;
            ConstCounter::new(counter.get()).encode(series)?;
        }

        // `as_secs_f64` rounds twice, which would give a bucket a label such as 1.6383999999999999.
        let in_seconds = |(end, count): (Option<Duration>, u64)| {
            (end.map_or(f64::INFINITY, |end| end.as_micros() as f64 / 1e6), count)
        };
        let buckets: Vec<_> = counted.queue_wait.buckets().map(in_seconds).collect();
        let count = buckets.iter().map(|&(_, count)| count).sum();
        let help = "Time until a task's first slice.";
        encoder
            .encode_descriptor("slided_queue_wait_seconds", help, None, MetricType::Histogram)?
            .encode_histogram::<NoLabelSet>(counted.queue_wait.sum().as_secs_f64(), count, &buckets, None)?;

        let load = self.0.load();
        let gauges = [
            ("slided_workers", "Search threads", self.0.settings().workers),
            ("slided_busy_workers", "Search threads that have a task", load.busy_workers),
            ("slided_queue_depth", "Tasks that are waiting for a search thread", load.waiting_tasks),
            ("slided_admitted_jobs", "Calls that hold a permit to search", load.admitted),
            ("slided_cache_bytes", "Memory charged to the transposition cache", load.cache_bytes),
        ];
        let resident = memory::resident().map(|bytes| ("process_resident_memory_bytes", "Resident memory", bytes));
        let limit = ("slided_memory_limit_bytes", "The memory that the process may use", memory::limit());
        for (name, help, value) in itertools::chain!(gauges, resident, [limit]) {
            ConstGauge::new(value as i64).encode(encoder.encode_descriptor(name, help, None, MetricType::Gauge)?)?;
        }
        let mut family =
            encoder.encode_descriptor("slided_memory_bytes", "What memory is used for", None, MetricType::Gauge)?;
        let purposes = Purpose::ALL.map(|purpose| (purpose.name(), purpose.bytes()));
        for (name, bytes) in purposes.into_iter().chain([("cache", load.cache_bytes), ("code", memory::code())]) {
            ConstGauge::new(bytes as i64).encode(family.encode_family(&[("use", name)])?)?;
        }
        let help = "The size of each set of tables, or 0 while it is on its way";
        let mut family = encoder.encode_descriptor("slided_table_bytes", help, None, MetricType::Gauge)?;
        for set in self.0.tables().inventory() {
            let subject = set.subject.to_string();
            let labels = [("tables", subject.as_str()), ("kind", set.kind.name()), ("state", set.state.name())];
            ConstGauge::new(set.bytes as i64).encode(family.encode_family(&labels)?)?;
        }
        Ok(())
    }
}
