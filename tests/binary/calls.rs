//! The calls of the API.

use std::time::Duration;

use futures_util::stream;
use itertools::Itertools;
use tonic::{Code, Request};
use tonic_types::StatusExt;

use crate::{
    harness::*,
    proto::{solve_response::Event, *},
};

#[tokio::test]
async fn check_explains_loyds_puzzle_and_solve_refuses_it() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let reply = client.check(CheckRequest { board: board(LOYD), goal: None }).await.unwrap().into_inner();
    assert_eq!((reply.solvability(), reply.inversions, reply.manhattan), (Solvability::Unsolvable, Some(1), Some(2)));
    assert_eq!(reply.reachable_layouts().collect_vec(), [Layout::BlankFirst, Layout::Snake]);
    assert_eq!((reply.repair, reply.legal_moves.iter().map(|made| made.tile).collect()), (vec![14, 15], vec![12, 14]));

    let status = client.solve(request(board(LOYD), Quality::Best)).await.unwrap_err();
    assert_eq!(
        (status.code(), &*status.get_details_error_info().unwrap().reason),
        (Code::FailedPrecondition, "UNSOLVABLE")
    );
    assert!(status.message().contains("14 and 15") && status.message().contains("blank-first"), "{status}");
    daemon.reaches("slided_searches_total", 0);
}

#[tokio::test]
async fn bad_input_names_its_field_and_cause() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let sized = |width, height, tiles: &[i32]| Some(Board { width, height, tiles: tiles.into(), text: String::new() });
    for (board, field, cause) in [
        (None, "board", "missing"),
        (sized(2, 2, &[1, 2, 0]), "board.tiles", "4 cells"),
        (sized(2, 2, &[1, 1, 2, 0]), "board.tiles", "more than once"),
        (sized(2, 2, &[1, 2, 9, 0]), "board.tiles", "out of range"),
        (sized(-2, 2, &[0]), "board.width", "-2"),
        (sized(2, i32::MAX, &[0]), "board.height", "1000"),
        (sized(0, 0, &[1, 2, 3, 4, 5, 0]), "board.tiles", "2x3"),
        (sized(101, 1, &(0..101).collect_vec()), "board", "up to 100"),
        (board("1 2/three 0"), "board.text", "three"),
        (board(&" ".repeat(17 << 20)), "request", "16 MiB"),
    ] {
        assert_invalid(client.solve(request(board, Quality::Best)).await, field, cause);
    }

    let good = || request(board(FARTHEST_3X3), Quality::Best);
    let goal = |kind| Some(Goal { kind: Some(kind), ..Default::default() });
    let negative = Some(pbjson_types::Duration { seconds: -1, nanos: 0 });
    for (request, field, cause) in [
        (SolveRequest { quality: 9, ..good() }, "quality", "9"),
        (SolveRequest { metric: -1, ..good() }, "metric", "-1"),
        (SolveRequest { notation: 60, ..good() }, "notation", "60"),
        (SolveRequest { time_limit: negative, ..good() }, "time_limit", "negative"),
        (SolveRequest { goal: goal(goal::Kind::Layout(99)), ..good() }, "goal.layout", "99"),
        (SolveRequest { goal: goal(goal::Kind::Board(sized(2, 1, &[1, 0]).unwrap())), ..good() }, "goal.board", "2x1"),
    ] {
        assert_invalid(client.solve(request).await, field, cause);
    }

    let moves = |moves: &str| VerifyRequest { board: board("1 0/2 3"), moves: moves.into(), ..Default::default() };
    assert_invalid(client.verify(moves("R999999999")).await, "moves", "4000000");
    assert_invalid(client.verify(VerifyRequest { grade: true, ..moves(&"RL".repeat(6000)) }).await, "moves", "10000");
    let picture = || RenderRequest { board: board("1 0/2 3"), ..Default::default() };
    assert_invalid(
        client.render(RenderRequest { tile_color: "red\" x=\"1".into(), ..picture() }).await,
        "tile_color",
        "#rgb",
    );
    assert_invalid(client.render(RenderRequest { moves: "RR".into(), ..picture() }).await, "moves", "move 2");
    assert_invalid(
        client.render(RenderRequest { moves: "RL".repeat(100_000), ..picture() }).await,
        "moves",
        "animated",
    );
    let deal = || ScrambleRequest { width: 3, height: 3, ..Default::default() };
    assert_invalid(client.scramble(ScrambleRequest { count: 1_000_001, ..deal() }).await, "count", "1000000");
    assert_invalid(client.scramble(ScrambleRequest { min_distance: Some(32), ..deal() }).await, "min_distance", "31");
    let backwards = ScrambleRequest { min_distance: Some(9), max_distance: Some(8), ..deal() };
    assert_invalid(client.scramble(backwards).await, "max_distance", "from 9");
}

#[tokio::test]
async fn solve_streams_closing_bounds_then_moves_then_a_summary() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let mut board = random(&mut client, 7, 1).await.unwrap();
    let events = all(client.solve(request(Some(board.clone()), Quality::Best)).await).await.unwrap();
    let mut bounds = (0, i32::MAX);
    let mut letters = String::new();
    for event in events.iter().dropping_back(1) {
        match event.event.as_ref().unwrap() {
            Event::Progress(progress) => {
                let now = (progress.lower_bound(), progress.best_length.unwrap_or(i32::MAX));
                assert!(letters.is_empty() && bounds.0 <= now.0 && now.1 <= bounds.1);
                bounds = now;
            }
            Event::Move(made) => {
                letters.extend(made.tile_direction().as_str_name().chars().nth("DIRECTION_".len()));
                assert_eq!(made.number as usize, letters.len());
            }
            Event::Summary(_) => panic!("a summary before the end"),
        }
    }
    let summary = summary(events);
    assert!(bounds.0 > 0 && summary.length() <= bounds.1 && !summary.optimal());
    assert!(summary.moves == letters && play(&mut board, &letters));
}

#[tokio::test]
async fn running_out_of_time_gives_the_best_so_far_or_names_the_bounds() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let hard = random(&mut client, 7, 2).await;
    let status = solve(&mut client, SolveRequest { time_limit: millis(50), ..request(hard.clone(), Quality::Optimal) })
        .await
        .unwrap_err();
    assert!(status.code() == Code::DeadlineExceeded && status.message().contains("at least"), "{status}");

    let mut patient = Request::new(SolveRequest { time_limit: millis(50_000), ..request(hard.clone(), Quality::Best) });
    patient.set_timeout(Duration::from_millis(1500));
    let summary = summary(all(client.solve(patient).await).await.unwrap());
    assert!(play(&mut hard.unwrap(), &summary.moves) && summary.elapsed.unwrap().seconds < 40);
}

#[tokio::test]
async fn a_text_past_the_reply_limit_fails_before_any_move() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let huge = request(random(&mut client, 100, 3).await, Quality::First);
    let first_move = async {
        let mut events =
            client.solve(SolveRequest { notation: Notation::TileNumbers.into(), ..huge.clone() }).await?.into_inner();
        while let Some(SolveResponse { event: Some(Event::Progress(_)) }) = events.message().await? {}
        Ok(())
    };
    assert_invalid(first_move.await, "notation", "NOTATION_NONE");
    let summary = solve(&mut client, SolveRequest { notation: Notation::None.into(), ..huge }).await.unwrap();
    assert!(summary.moves.is_empty() && summary.length() > 1_000_000);
}

#[tokio::test]
async fn hints_lead_a_straying_player_home_across_replicas() {
    let daemons = [(); 2].map(|()| Daemon::start(&["--cache-mb=0"]));
    let mut clients = [daemons[0].client().await, daemons[1].client().await];
    let mut board = random(&mut clients[0], 5, 4).await.unwrap();
    let mut plan = String::new();
    let mut played = String::new();
    for turn in 0.. {
        let request = HintRequest {
            board: Some(board.clone()),
            plan: plan.clone(),
            played: played.clone(),
            time_limit: millis(0),
            ..Default::default()
        };
        let hint = clients[turn % 2].hint(request).await.unwrap().into_inner();
        let most = if plan.starts_with(&played) { plan.len().wrapping_sub(1) } else { plan.len() + 1 };
        plan = hint.summary.unwrap().moves;
        assert!(plan.len() <= most && play(&mut board.clone(), &plan) && hint.r#move.is_none() == plan.is_empty());
        if plan.is_empty() {
            break;
        }
        // Now and then, the player takes the last move back.
        played = if turn % 5 == 4 { "DURL"["UDLR".find(&played).unwrap()..][..1].into() } else { plan[..1].into() };
        play(&mut board, &played);
    }
}

#[tokio::test]
async fn verify_finds_the_illegal_move_the_mix_up_and_the_mistake() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let mut verify = async |moves: &str, grade| {
        let request =
            VerifyRequest { board: board("1 2 3/4 5 6/0 7 8"), moves: moves.into(), grade, ..Default::default() };
        client.verify(request).await.unwrap().into_inner()
    };
    let illegal = verify("l3", false).await;
    assert_eq!((illegal.verdict(), illegal.illegal_move, illegal.length), (Verdict::IllegalMove, Some(3), Some(2)));
    assert_eq!(illegal.board.unwrap().tiles, [1, 2, 3, 4, 5, 6, 7, 8, 0]);
    assert_eq!(verify("RR", false).await.solves_if_reversed, Some(true));
    assert_eq!(verify("L", false).await.verdict(), Verdict::NotSolved);
    let graded = verify("L D U L", true).await;
    assert_eq!(graded.losses, [Loss { first_move: 2, last_move: 2, lost: 2 }]);
    assert_eq!((graded.verdict(), graded.excess, graded.mistakes), (Verdict::Solved, Some(2), vec![2]));
}

#[tokio::test]
async fn a_bad_item_fails_alone_and_a_full_server_slows_a_batch_rather_than_refusing_it() {
    let daemon = Daemon::start(&["--max-jobs=1", "--cache-mb=0"]);
    let mut client = daemon.client().await;
    let texts = ["7 2 3 4/5 6 1 8/9 11 10 0"; 50].into_iter().chain([LOYD, "1 1/2 0"]);
    let items = texts.enumerate().map(|(id, text)| SolveBatchRequest {
        id: id.to_string(),
        request: Some(request(board(text), Quality::Optimal)),
    });
    let replies = all(client.solve_batch(stream::iter(items.collect_vec())).await).await.unwrap();
    let outcomes = replies.into_iter().sorted_by_key(|reply| reply.id.parse::<u8>().unwrap()).map(|reply| match reply
        .result
        .unwrap()
    {
        solve_batch_response::Result::Summary(summary) => summary.optimal().to_string(),
        solve_batch_response::Result::Error(error) => error.reason,
    });
    assert_eq!(outcomes.collect_vec(), [&["true"; 50][..], &["UNSOLVABLE", "INVALID_ARGUMENT"]].concat());
}

#[tokio::test]
async fn a_list_says_whether_its_limit_left_any_out() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    for (limit, expected) in [(1, &[true][..]), (2, &[false, false]), (3, &[false, false])] {
        let request = ListSolutionsRequest { board: board("0 3/2 1"), limit, ..Default::default() };
        let replies = all(client.list_solutions(request).await).await.unwrap();
        assert_eq!(replies.iter().map(|reply| reply.has_more.unwrap()).collect_vec(), expected);
    }
}

#[tokio::test]
async fn every_optimal_solution_is_listed_once() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let mut list = async |text, limit| {
        let request = ListSolutionsRequest { board: board(text), limit, ..Default::default() };
        all(client.list_solutions(request).await)
            .await
            .unwrap()
            .into_iter()
            .map(|reply| reply.moves)
            .sorted()
            .collect_vec()
    };
    // Half-way round the one cycle of a 2x2 board.
    assert_eq!(list("0 3/2 1", 0).await, ["LURDLU", "ULDRUL"]);
    assert_eq!(list("1 2/3 0", 0).await, [""]);
    assert_eq!(list(FARTHEST_3X3, 7).await.iter().dedup().map(String::len).collect_vec(), [31; 7]);
}
