//! Long and idle streams. `examples/tests` has the same through other languages' clients.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
    time::Duration,
};

use futures_util::{StreamExt, future, stream};

use crate::{harness::*, proto::*};

#[tokio::test(flavor = "multi_thread")]
async fn thousands_of_items_in_a_frame_each_may_wait_unread() {
    const ITEMS: usize = 10_000;
    let daemon = Daemon::start(&[]);
    let slow = SolveRequest {
        time_limit: millis(500),
        ..request(random(&mut daemon.client().await, 7, 1).await, Quality::Best)
    };
    let socket = tokio::net::TcpStream::connect(&daemon.address).await.unwrap();
    let (mut calls, connection) = h2::client::handshake(socket).await.unwrap();
    tokio::spawn(connection);
    let head = http::Request::post(format!("http://x/{SERVICE}/SolveBatch")).header("content-type", "application/grpc");
    let (reply, mut items) = calls.send_request(head.body(()).unwrap(), false).unwrap();
    // The first few keep the daemon from reading the rest.
    for number in 0..ITEMS {
        let request = Some(if number < 8 { slow.clone() } else { request(board("1 2/0 3"), Quality::Best) });
        let item = framed(&SolveBatchRequest { id: number.to_string(), request });
        items.send_data(item.into(), number + 1 == ITEMS).unwrap();
    }

    let mut body = reply.await.unwrap().into_body();
    while let Some(data) = body.data().await {
        body.flow_control().release_capacity(data.unwrap().len()).unwrap();
    }
    assert_eq!(body.trailers().await.unwrap().unwrap()["grpc-status"], "0");
    daemon.reaches("slided_answers_total", ITEMS as u64);
}

#[test]
fn the_command_line_outlasts_a_reader_that_pauses() {
    let daemon = Daemon::start(&[]);
    let args = ["scramble", "4x4", "--distance=12", "--count=40000", "--server", &daemon.address];
    let mut process = Process(daemon.folder.command(BINARY, &args).stdout(Stdio::piped()).spawn().unwrap());
    // Nothing is read until the daemon has dealt all that the buffers can take.
    let dealt = || daemon.metrics().lines().find(|line| line.starts_with("slided_answers_total")).map(str::to_owned);
    eventually("a standstill", || {
        let before = dealt().filter(|line| !line.ends_with(" 0"))?;
        std::thread::sleep(Duration::from_millis(500));
        dealt().filter(|after| *after == before)
    });
    assert_eq!(BufReader::new(process.0.stdout.take().unwrap()).lines().count(), 40_000);
    assert_eq!(process.exit_status(), Some(0));
}

#[tokio::test(flavor = "multi_thread")]
async fn idle_batches_hold_nothing_that_other_calls_need() {
    let daemon = Daemon::start(&["--max-jobs=4"]);
    let mut client = daemon.client().await;
    let open = async |mut client: Client| client.solve_batch(stream::pending()).await;
    let _idle = future::try_join_all((0..100).map(|_| open(client.clone()))).await.unwrap();
    assert_eq!(solve(&mut client, request(board(FARTHEST_3X3), Quality::Optimal)).await.unwrap().length, Some(31));
}

#[test]
fn a_board_in_a_file_gets_its_whole_limit_to_itself() {
    let daemon = Daemon::start(&[]);
    let boards = daemon.folder.run(&["scramble", "7x7", "--count=4", "--seed=1"]).out + FARTHEST_3X3;
    let began = std::time::Instant::now();
    let ran = daemon.folder.pipe(&["solve", "--json", "--time-limit=500ms", "--server", &daemon.address], boards);
    // Searches that shared their time would have overlapped.
    assert!(began.elapsed() >= Duration::from_millis(4 * 450));
    assert_eq!((ran.status, ran.json().len(), &ran.json()[4]["length"]), (0, 5, &31.into()));
}

#[tokio::test(flavor = "multi_thread")]
async fn hard_items_from_any_client_take_turns_and_a_time_out_has_its_bounds() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let mut items = Vec::new();
    for (seed, quality) in [(1, Quality::Best), (2, Quality::Best), (3, Quality::Optimal)] {
        let request = SolveRequest { time_limit: millis(300), ..request(random(&mut client, 7, seed).await, quality) };
        items.push(SolveBatchRequest { id: seed.to_string(), request: Some(request) });
    }
    let began = std::time::Instant::now();
    let replies = client.solve_batch(stream::iter(items)).await.unwrap().into_inner();
    let results: Vec<_> = replies.map(|reply| reply.unwrap().result.unwrap()).collect().await;
    assert!(began.elapsed() >= Duration::from_millis(3 * 270));
    let errors = results.iter().filter_map(|result| match result {
        solve_batch_response::Result::Error(error) => Some(error),
        solve_batch_response::Result::Summary(_) => None,
    });
    let [error] = errors.collect::<Vec<_>>()[..] else { panic!("{results:?}") };
    assert!(error.lower_bound > Some(0) && error.lower_bound < error.best_length, "{error:?}");
}

#[test]
fn rows_come_in_order_across_retired_connections() {
    let daemon = Daemon::start(&["--max-connection-age=100ms"]);
    let scramble = |args: &[&str]| daemon.folder.run(&[&["scramble", "--seed=1"], args].concat()).out;
    let easy = scramble(&["4x4", "--distance=12", "--count=100"]);
    let boards = [&*easy, &scramble(&["7x7", "--count=2"]), &easy, &easy].concat();
    let ran = daemon.folder.pipe(&["solve", "--json", "--time-limit=300ms", "--server", &daemon.address], boards);
    let hard = ran.json().into_iter().enumerate().filter(|(_, row)| row["length"] != 12).map(|(place, _)| place);
    assert_eq!((ran.status, ran.json().len(), hard.collect::<Vec<_>>()), (0, 302, vec![100, 101]));
}

#[cfg(target_os = "linux")]
#[test]
fn boards_of_many_sizes_are_solved_in_256_mib_of_address_space() {
    let folder = Folder::new();
    let boards = ["4x4", "5x5", "10x10", "20x20"].map(|size| folder.run(&["scramble", size, "--seed=1"]).out);
    std::fs::write(folder.path("boards.txt"), boards.concat()).unwrap();
    let limited = r#"ulimit -v 262144 && exec "$0" solve --json --time-limit=500ms --file=boards.txt"#;
    let ran = folder.command("sh", &["-c", limited, BINARY]).output().unwrap();
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
    assert_eq!(ran.stdout.lines().filter(|line| line.as_ref().unwrap().contains("length")).count(), boards.len());
}
