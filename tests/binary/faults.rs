//! Overload, stalled and vanishing clients, panics and shutdown.

use futures_util::future::join_all;
use tonic::Code;
use tonic_types::StatusExt;

use crate::{harness::*, proto::*};

#[tokio::test(flavor = "multi_thread")]
async fn overload_is_refused_before_headers_with_pushback_and_ends_when_callers_leave() {
    let daemon = Daemon::start(&["--max-jobs=3"]);
    let mut client = daemon.client().await;
    solve(&mut client, request(board(FARTHEST_3X3), Quality::Optimal)).await.unwrap();
    let hard = request(random(&mut client, 6, 1).await, Quality::Optimal);
    let mut open = Vec::new();
    for _ in 0..3 {
        open.push(client.solve(hard.clone()).await.unwrap());
    }
    for _ in 0..300 {
        let status = client.solve(hard.clone()).await.unwrap_err();
        assert_eq!(status.code(), Code::ResourceExhausted);
        assert_eq!(status.metadata().get("grpc-retry-pushback-ms").unwrap(), "1000");
        assert!(status.get_details_retry_info().is_some());
    }
    // What needs no search is still answered.
    assert!(solve(&mut client, request(board(FARTHEST_3X3), Quality::Optimal)).await.unwrap().cached());
    assert!(is_serving(&daemon.address, SERVICE).await);

    drop(open);
    daemon.reaches("slided_admitted_jobs", 0);
    daemon.reaches("slided_busy_workers", 0);
    daemon.reaches("slided_searches_total", 2);
    daemon.logged("Canceled");
    assert!((1..150).contains(&daemon.log().matches("ResourceExhausted").count()));
}

#[tokio::test(flavor = "multi_thread")]
async fn many_large_requests_on_one_connection_are_each_answered_or_refused() {
    let daemon = Daemon::start(&["--stall-time=1h"]);
    let client = daemon.client().await;
    let padded = board(&(" ".repeat(9 << 20) + FARTHEST_3X3));
    let check = async |mut client: Client| client.check(CheckRequest { board: padded.clone(), goal: None }).await;
    let replies = join_all((0..12).map(|_| check(client.clone()))).await;
    let refusals: Vec<_> = replies.iter().filter_map(|reply| reply.as_ref().err()).collect();
    assert!(
        refusals.len() < 12 && refusals.iter().all(|status| status.code() == Code::ResourceExhausted),
        "{refusals:?}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn work_outside_the_pool_is_admitted_by_its_cost() {
    let daemon = Daemon::start(&[]);
    let client = daemon.client().await;
    let row = Board { width: 100, height: 1, tiles: (0..100).collect(), text: String::new() };
    let verify = async |mut client: Client, board, moves| {
        client.verify(VerifyRequest { board, moves, ..Default::default() }).await
    };
    // Four million legal moves in a small message.
    let heavy = (0..200).map(|_| verify(client.clone(), Some(row.clone()), "L99R99".repeat(20_000)));
    // A count that the board cannot take costs nothing, and is never refused.
    let light = (0..200).map(|_| verify(client.clone(), board("1 2/3 0"), "R4000000".into()));
    let (heavy, light) = tokio::join!(join_all(heavy), join_all(light));
    let codes: Vec<_> =
        heavy.iter().map(|reply| reply.as_ref().map_or_else(tonic::Status::code, |_| Code::Ok)).collect();
    assert!(codes.contains(&Code::Ok) && codes.contains(&Code::ResourceExhausted), "{codes:?}");
    assert!(light.into_iter().all(|reply| reply.unwrap().get_ref().illegal_move == Some(2)));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_large_reply_is_refused_before_its_headers() {
    let daemon = Daemon::start(&["--stall-time=1h"]);
    let socket = tokio::net::TcpStream::connect(&daemon.address).await.unwrap();
    // With no window, no reply can leave.
    let (mut calls, connection) = h2::client::Builder::new().initial_window_size(0).handshake(socket).await.unwrap();
    tokio::spawn(connection);
    let board = random(&mut daemon.client().await, 100, 1).await;
    let blank = board.as_ref().unwrap().tiles.iter().position(|&tile| tile == 0).unwrap();
    let moves = if blank < 100 { "UD" } else { "DU" }.repeat(7500);
    let message = framed(&RenderRequest { board, moves, ..Default::default() });
    let mut unread = Vec::new();
    let refusal = loop {
        let head = http::Request::post(format!("http://x/{SERVICE}/Render")).header("content-type", "application/grpc");
        let (reply, mut body) = calls.send_request(head.body(()).unwrap(), false).unwrap();
        body.send_data(bytes::Bytes::from(message.clone()), true).unwrap();
        let reply = reply.await.unwrap();
        match tonic::Status::from_header_map(reply.headers()) {
            Some(status) => break status,
            None => unread.push(reply),
        }
        assert!(unread.len() < 400);
    };
    assert!(refusal.code() == Code::ResourceExhausted && !unread.is_empty(), "{refusal}");
}

#[tokio::test]
async fn a_time_out_names_the_limit_in_force_and_its_source() {
    let daemon = Daemon::start(&["--max-time=300ms"]);
    let mut client = daemon.client().await;
    let hard = request(random(&mut client, 7, 1).await, Quality::Optimal);
    for (time_limit, timeout, source, says) in [
        (millis(50), None, "time_limit", "50ms, the time limit that was asked for"),
        (millis(5000), None, "max_time", "300ms, the server's --max-time"),
        (None, Some(350), "grpc_deadline", "ms, the call's gRPC deadline"),
    ] {
        let mut call = tonic::Request::new(SolveRequest { time_limit, ..hard.clone() });
        timeout.inspect(|&timeout| call.set_timeout(std::time::Duration::from_millis(timeout)));
        let status = all(client.solve(call).await).await.unwrap_err();
        assert!(status.code() == Code::DeadlineExceeded && status.message().contains(says), "{status}");
        assert_eq!(status.get_details_error_info().unwrap().metadata["limit_source"], source);
    }
}

#[test]
fn a_search_ends_when_its_caller_is_killed() {
    let daemon = Daemon::start(&["--max-time=1h"]);
    let hard = daemon.folder.run(&["scramble", "6x6", "--seed=1"]).out;
    let mut command =
        daemon.folder.command(BINARY, &["solve", &hard, "--quality=optimal", "--json", "--server", &daemon.address]);
    let caller = Process(command.spawn().unwrap());
    daemon.reaches("slided_busy_workers", 2);
    drop(caller);
    daemon.reaches("slided_busy_workers", 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_client_that_stops_reading_finishes_later_if_no_one_needs_its_place() {
    let daemon = Daemon::start(&["--stall-time=100ms"]);
    let mut client = daemon.client().await;
    let long = request(random(&mut client, 50, 1).await, Quality::First);
    let unread = client.solve(long).await;
    daemon.reaches("slided_answers_total", 1);
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    assert!(summary(all(unread).await.unwrap()).length() > 100_000);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_client_that_stops_reading_is_dropped_for_its_place_and_its_other_calls_are_not() {
    let daemon = Daemon::start(&["--stall-time=1s", "--max-jobs=1"]);
    let mut client = daemon.client().await;
    let long = request(random(&mut client, 60, 1).await, Quality::First);
    let unread = client.solve(long).await;
    daemon.logged("Aborted");
    daemon.reaches("slided_admitted_jobs", 0);
    assert_eq!(solve(&mut client, request(board(FARTHEST_3X3), Quality::Optimal)).await.unwrap().length, Some(31));
    assert_eq!(all(unread).await.unwrap_err().get_details_error_info().unwrap().reason, "STALLED");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_request_that_never_comes_is_dropped() {
    let daemon = Daemon::start(&["--stall-time=200ms"]);
    let mut grpc = tonic::client::Grpc::new(connect(&daemon.address).await);
    grpc.ready().await.unwrap();
    let silence = futures_util::stream::pending::<CheckRequest>();
    let path = format!("/{SERVICE}/Check").parse().unwrap();
    let codec = tonic_prost::ProstCodec::<CheckRequest, CheckResponse>::default();
    assert_eq!(
        grpc.client_streaming(tonic::Request::new(silence), path, codec).await.unwrap_err().code(),
        Code::Aborted
    );
}

#[cfg(debug_assertions)]
#[tokio::test(flavor = "multi_thread")]
async fn a_panic_fails_its_request_alone_and_the_pool_keeps_its_size() {
    let daemon = Daemon::start_in(Folder::new(), &[], &[("SLIDED_TEST_PANIC", "7x7")]);
    let mut client = daemon.client().await;
    let bystander =
        SolveRequest { time_limit: millis(1000), ..request(random(&mut client, 6, 0).await, Quality::Best) };
    let bystander = client.solve(bystander).await;
    for seed in 0..5 {
        let doomed = request(random(&mut client, 7, seed).await, Quality::Best);
        assert_eq!(solve(&mut client, doomed).await.unwrap_err().code(), Code::Internal);
    }
    assert!(summary(all(bystander).await.unwrap()).length() > 0);
    daemon.reaches("slided_search_panics_total", 5);
    if let Ok(threads) = std::fs::read_dir(format!("/proc/{}/task", daemon.process.0.id())) {
        let names = threads.filter_map(|thread| std::fs::read_to_string(thread.ok()?.path().join("comm")).ok());
        assert_eq!(names.filter(|name| name.starts_with("worker-")).count(), 2);
    }
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
async fn sigterm_drains_calls_in_flight_despite_a_watch_and_a_stalled_stream() {
    use rustix::process::Signal;
    use tonic_health::pb::{HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient};

    let mut daemon = Daemon::start(&["--drain-time=3s"]);
    let mut client = daemon.client().await;
    let mut health = HealthClient::new(connect(&daemon.address).await);
    let mut watch = health.watch(HealthCheckRequest { service: SERVICE.into() }).await.unwrap().into_inner();
    assert_eq!(watch.message().await.unwrap().unwrap().status(), ServingStatus::Serving);
    let long = request(random(&mut client, 60, 1).await, Quality::First);
    let _stalled = daemon.client().await.solve(long).await.unwrap();
    let hard = random(&mut client, 7, 1).await;
    let best = client.solve(SolveRequest { time_limit: millis(50_000), ..request(hard.clone(), Quality::Best) }).await;
    let optimal = client.solve(request(hard.clone(), Quality::Optimal)).await;

    daemon.process.signal(Signal::TERM);
    assert_eq!(watch.message().await.unwrap().unwrap().status(), ServingStatus::NotServing);
    assert!(play(&mut hard.unwrap(), &summary(all(best).await.unwrap()).moves));
    assert_eq!(all(optimal).await.unwrap_err().get_details_error_info().unwrap().reason, "SHUTTING_DOWN");
    assert_eq!(daemon.process.exit_status(), Some(0));
}

#[test]
fn an_aged_connection_finishes_its_calls_and_is_replaced() {
    let daemon = Daemon::start(&["--max-connection-age=300ms"]);
    let hard = daemon.folder.run(&["scramble", "7x7", "--seed=1"]).out;
    // A hint of a second, and then the picture.
    let ran = daemon.folder.run(&["render", &hard, "--solve", "--server", &daemon.address]);
    assert_eq!(ran.status, 0, "{ran:?}");
    assert_ne!(daemon.logged("/Hint")["peer"], daemon.logged("/Render")["peer"]);
}

#[test]
fn the_command_line_loses_no_call_to_an_ageing_connection() {
    let daemon = Daemon::start(&["--max-connection-age=20ms"]);
    let boards = daemon.folder.run(&["scramble", "3x3", "--count=5000", "--seed=1"]).out;
    let ran = daemon.folder.pipe(&["hint", "--json", "--server", &daemon.address], boards);
    assert_eq!((ran.status, ran.remarks().len(), ran.json().len()), (0, 0, 5000), "{}", ran.err);
}
