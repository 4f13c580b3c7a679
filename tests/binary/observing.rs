//! Logs, metrics and reflection.

use tonic::Request;
use tonic_reflection::pb::v1::{
    ServerReflectionRequest, server_reflection_client::ServerReflectionClient,
    server_reflection_request::MessageRequest,
};

use crate::{harness::*, proto::*};

#[tokio::test]
async fn one_line_covers_a_whole_stream_and_carries_its_trace_id() {
    let daemon = Daemon::start(&[]);
    let trace = "4bf92f3577b34da6a3ce929d0e0e4736";
    let mut client = daemon.client().await;
    let mut call = Request::new(SolveRequest {
        time_limit: millis(300),
        ..request(random(&mut client, 7, 1).await, Quality::Best)
    });
    call.metadata_mut().insert("traceparent", format!("00-{trace}-00f067aa0ba902b7-01").parse().unwrap());
    let moves = summary(all(client.solve(call).await).await.unwrap()).length();
    let line = daemon.logged(trace);
    assert_eq!([&line["method"], &line["code"]], ["/slided.v1.SolverService/Solve", "OK"]);
    assert!(line["sent_bytes"].as_i64() > Some(20 * i64::from(moves)), "{line}");
    assert_eq!(daemon.log().matches("/Solve\"").count(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn metrics_count_calls_and_take_no_label_from_a_client() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    for text in [FARTHEST_3X3, FARTHEST_3X3, LOYD] {
        assert_eq!(solve(&mut client, request(board(text), Quality::Optimal)).await.is_ok(), text != LOYD);
    }
    http(&daemon.address, "POST /invented.Service/Invented", "content-type: application/grpc-web\r\n", &[0; 5]);
    let handled = |code, labels| format!("grpc_server_handled_total{{grpc_code=\"{code}\",{labels}}}");
    let solve = format!("grpc_service=\"{SERVICE}\",grpc_method=\"Solve\",grpc_type=\"server_stream\"");
    daemon.reaches(&handled("OK", &*solve), 2);
    daemon.reaches(&handled("FailedPrecondition", &*solve), 1);
    daemon
        .reaches(&handled("Unimplemented", "grpc_service=\"unknown\",grpc_method=\"unknown\",grpc_type=\"unary\""), 1);
    daemon.reaches("slided_cache_hits_total", 1);
    daemon.reaches("slided_optimal_answers_total", 2);
    assert!(!(daemon.metrics() + &daemon.log()).contains("nvented"));
}

#[tokio::test]
async fn reflection_serves_the_comments() {
    let daemon = Daemon::start(&[]);
    let ask = ServerReflectionRequest {
        host: String::new(),
        message_request: Some(MessageRequest::FileContainingSymbol(SERVICE.into())),
    };
    let mut client = ServerReflectionClient::new(connect(&daemon.address).await);
    let reply = all(client.server_reflection_info(futures_util::stream::iter([ask])).await).await.unwrap();
    assert!(
        String::from_utf8_lossy(&prost::Message::encode_to_vec(&reply[0]))
            .contains("Says whether a board can reach its goal")
    );
}

#[test]
fn the_admin_port_serves_only_its_own_paths_and_counts_errors_from_zero() {
    let daemon = Daemon::start(&[]);
    for path in ["/", "/healthz", "/metrics/x"] {
        assert!(http(&daemon.admin, &format!("GET {path}"), "", b"").starts_with("HTTP/1.1 404"), "{path}");
    }
    let labels = format!("grpc_service=\"{SERVICE}\",grpc_method=\"Hint\",grpc_type=\"unary\"");
    daemon.reaches(&format!("grpc_server_handled_total{{grpc_code=\"Internal\",{labels}}}"), 0);
}

#[test]
fn the_queues_histogram_keeps_its_buckets() {
    let metrics = Daemon::start(&[]).metrics();
    let ends = metrics.lines().filter_map(|line| line.strip_prefix("slided_queue_wait_seconds_bucket{le=\""));
    let ends: Vec<_> = ends.filter_map(|rest| rest.split('"').next()).collect();
    let seconds = ["0.000025", "0.0001", "0.0004", "0.0016", "0.0064", "0.0256", "0.1024", "0.4096", "1.6384", "+Inf"];
    assert_eq!(ends, seconds);
}
