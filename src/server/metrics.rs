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
use prost_reflect::MethodDescriptor;
use tonic::Code;

use super::schema::SCHEMA;
use crate::{
    engine::Engine,
    platform::memory::{self, Purpose},
    rpc::proto::solver_service_server::SERVICE_NAME,
};

const HEALTH: &str = tonic_health::pb::health_server::SERVICE_NAME;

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
        let (started, handled) = (Family::<Labels, Counter>::default(), Family::<CodeLabels, Counter>::default());
        let seconds =
            Family::<Labels, Histogram>::new_with_constructor(|| Histogram::new(exponential_buckets(0.0001, 2.0, 21)));
        let method = |(service, name, streams): (String, String, (bool, bool))| {
            let grpc_type = ["unary", "server_stream", "client_stream", "bidi_stream"]
                [2 * usize::from(streams.0) + usize::from(streams.1)];
            let path = format!("/{service}/{name}");
            let labels = Labels { grpc_service: service, grpc_method: name, grpc_type };
            let started = started.get_or_create_owned(&labels);
            let seconds = seconds.get_or_create_owned(&labels);
            let handled =
                CODES.map(|grpc_code| handled.get_or_create_owned(&CodeLabels { grpc_code, method: labels.clone() }));
            Method { path, streams_requests: streams.0, streams_replies: streams.1, labels, started, seconds, handled }
        };
        let unknown = ("unknown".to_owned(), "unknown".to_owned(), (false, false));
        let methods = schema_methods().chain([unknown]).map(method).collect();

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

/// Each method's service, name, and whether its requests and its replies are streams.
fn schema_methods() -> impl Iterator<Item = (String, String, (bool, bool))> {
    let describe = |method: MethodDescriptor| {
        let streams = (method.is_client_streaming(), method.is_server_streaming());
        (method.parent_service().full_name().to_owned(), method.name().to_owned(), streams)
    };
    SCHEMA.services().flat_map(move |service| service.methods().map(describe).collect::<Vec<_>>())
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
            ConstCounter::new(counter.get()).encode(encoder.encode_descriptor(
                name,
                help,
                None,
                MetricType::Counter,
            )?)?;
        }

        // One division gives the nearest number, whose label is then short.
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
        for (name, help, value) in [
            ("slided_workers", "Search threads", self.0.settings().workers),
            ("slided_busy_workers", "Search threads that have a task", load.busy_workers),
            ("slided_queue_depth", "Tasks that are waiting for a search thread", load.waiting_tasks),
            ("slided_admitted_jobs", "Calls that hold a permit to search", load.admitted),
            ("slided_cache_bytes", "Memory charged to the transposition cache", load.cache_bytes),
        ] {
            ConstGauge::new(value as i64).encode(encoder.encode_descriptor(name, help, None, MetricType::Gauge)?)?;
        }
        let resident = memory::resident().map(|bytes| ("process_resident_memory_bytes", "Resident memory", bytes));
        for (name, help, value) in resident.into_iter().chain([(
            "slided_memory_limit_bytes",
            "The memory that the process may use",
            memory::limit(),
        )]) {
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
