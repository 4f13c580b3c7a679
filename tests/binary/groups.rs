//! Goals with interchangeable tiles, in each of the ways to give them.

use itertools::Itertools;

use crate::{harness::*, proto::*};

/// Its first row is one move away, and its tiles cannot all get home.
const ROW_NEARLY_DONE: &str = "1 2 0/5 4 3/7 8 6";
const FIRST_ROW: &str = "1 2 3/? ? ?/? ? ?";

fn goal(text: &str) -> Goal {
    Goal { kind: Some(goal::Kind::Board(board(text).unwrap())), ..Default::default() }
}

#[tokio::test]
async fn wildcards_and_groups_are_one_goal() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let groups = Goal { groups: vec![7, 8, 9, 0, 0, 0, 0, 0, 0], ..Default::default() };
    for (goal, is_cached) in [(goal(FIRST_ROW), false), (groups, true)] {
        let board = board(ROW_NEARLY_DONE);
        let goal = Some(goal);
        let check = client.check(CheckRequest { board: board.clone(), goal: goal.clone() }).await.unwrap().into_inner();
        assert_eq!((check.solvability(), check.inversions, check.manhattan), (Solvability::Solvable, None, Some(1)));
        assert!(check.explanation.contains("may end in each other's cells"), "{}", check.explanation);
        let summary = solve(&mut client, SolveRequest { goal, ..request(board, Quality::Optimal) }).await.unwrap();
        assert_eq!((&*summary.moves, summary.cached()), ("U", is_cached));
    }
}

#[tokio::test]
async fn repeated_numbers_are_shown_as_they_were_sent() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let board = board("1 1 4/0 1 4");
    let goal = Some(goal("1 1 4/1 4 0"));
    let check = client.check(CheckRequest { board: board.clone(), goal: goal.clone() }).await.unwrap().into_inner();
    assert_eq!(check.board.unwrap().tiles, [1, 1, 4, 0, 1, 4]);
    assert_eq!(check.legal_moves.iter().map(|made| made.tile).collect_vec(), [1, 1]);
    let notation = Notation::TileNumbers.into();
    let solving = SolveRequest { goal: goal.clone(), notation, ..request(board.clone(), Quality::Optimal) };
    assert_eq!(solve(&mut client, solving).await.unwrap().moves, "1L 4L");

    let verifying = |moves: &str| VerifyRequest {
        board: board.clone(),
        goal: goal.clone(),
        moves: moves.into(),
        notation,
        ..Default::default()
    };
    assert_invalid(client.verify(verifying("1 4")).await, "moves", "more than one tile numbered 1");
    for moves in ["1L 4L", "tile 1 left, tile 4 left"] {
        assert_eq!(client.verify(verifying(moves)).await.unwrap().get_ref().verdict(), Verdict::Solved);
    }

    let svg = client.render(RenderRequest { board, goal, ..Default::default() }).await.unwrap().into_inner().svg;
    let picture = roxmltree::Document::parse(&svg).unwrap();
    let labels = picture.descendants().filter(|node| node.has_tag_name("text"));
    let tiles = labels.map(|label| (label.text().unwrap(), label.prev_sibling().unwrap().attribute("fill").unwrap()));
    let (labels, colors): (Vec<_>, Vec<_>) = tiles.unique().unzip();
    assert!(labels == ["1", "4"] && colors[0] != colors[1], "{svg}");
}

#[tokio::test]
async fn goals_that_make_no_sense_name_their_field() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let rows = Grouping::Rows.into();
    let none = Goal::default();
    for (text, goal, field, cause) in [
        ("1 2/3 0", Goal { groups: vec![1, 1, 2], ..none.clone() }, "goal.groups", "4 cells, but 3"),
        ("1 2/3 0", Goal { groups: vec![1, 1, 2, -2], ..none.clone() }, "goal.groups", "-2"),
        ("1 2/3 0", Goal { groups: vec![1, 1, 2, 2], grouping: rows, ..none.clone() }, "goal.groups", "not both"),
        ("1 2/3 0", Goal { grouping: 99, ..none.clone() }, "goal.grouping", "99"),
        ("1 2/3 0", Goal { grouping: rows, ..goal("1 ?/? ?") }, "goal.grouping", "groups already"),
        ("1 2/3 0", goal("1 1/3 0"), "goal.board", "2 of tile 1, and the board has 1"),
        ("1 3/3 0", goal("1 1/3 0"), "goal.board", "2 of tile 1, and the board has 1"),
        ("1 1/3 0", none.clone(), "board.text", "tile 1 appears more than once"),
        ("1 1/3 0", goal("1 ?/? ?"), "board.text", "tile 1 appears more than once"),
    ] {
        assert_invalid(client.check(CheckRequest { board: board(text), goal: Some(goal) }).await, field, cause);
    }
}

#[test]
fn commands_take_groups_and_read_the_boards_that_they_deal() {
    let folder = Folder::new();
    let goals = [
        ["--grouping", "Rows"],
        ["--groups", "1 1 1/2 2 2/2 2 0"],
        ["--goal", FIRST_ROW],
        ["--goal", "1 1 1/2 2 2/3 3 0"],
    ];
    for goal in goals {
        let dealt = folder.run(&[&["scramble", "3x3", "--distance=11", "--count=3", "--seed=1"], &goal[..]].concat());
        let solved = folder.pipe(&[&["solve", "--json", "--quality=optimal"], &goal[..]].concat(), dealt.out);
        let lengths = solved.json().iter().map(|summary| summary["length"].as_i64()).collect_vec();
        assert_eq!(lengths, [Some(11); 3], "{goal:?}: {} {}", dealt.err, solved.err);
    }
}

#[test]
fn a_journal_is_of_one_grouping() {
    let folder = Folder::new();
    let prove = |grouping| folder.run(&["prove", FARTHEST_3X3, "--journal=proof", "--json", "--grouping", grouping]);
    assert_eq!(prove("rows").json()[0]["optimal"], true);
    let other = prove("fringe");
    assert!(other.status == 2 && other.err.contains("another goal"), "{}", other.err);
}

#[test]
fn groups_in_a_file_are_read_or_get_their_cause() {
    let folder = Folder::new();
    let check = |flags: &[&str], input: &str| folder.pipe(&[&["check"], flags].concat(), input);
    let wrapped = |goal: &str| format!(r#"{{"board": "2 1/3 0", "goal": {goal}}}"#);
    // Only with its first row as a group can this board be solved.
    for input in [
        "board, Grouping\n2 1/3 0, GROUPING_ROWS",
        "board;groups\n2 1/3 0;1 1/2 0",
        "board;groups\n2 1/3 0;AA/B.",
        "board;grouping;groups\n2 1/3 0;none;rows",
        r#"{"board": "2 1/3 0", "groups": ["AA", "B."]}"#,
        r#"{"grouping": "rows", "boards": [{"tiles": [2, 1, 3, 0]}]}"#,
        r#"{"board": {"tiles": [2, 1, 3, 0], "groups": [1, 1, 2, 0]}}"#,
        &wrapped(r#""\n{\"grouping\": \"GROUPING_ROWS\"}""#),
    ] {
        let ran = check(&[], input);
        assert!(ran.status == 0 && ran.err.is_empty(), "{input}: {ran:?}");
    }
    for (input, cause) in [
        ("board,grouping,groups\n2 1/3 0,rows,AA/B.", "its groups are given in two ways"),
        ("board;groups\n2 1/3 0;AAB.", "put / between the rows of groups"),
        ("Grouping: rows\n2 1\n3 0", "give it with --grouping"),
        ("board,goal\n2 1/3 0,spirl", "neither a board nor one of blank-last"),
        (&wrapped(r#"{"tiles": [1, 2, 3, 0], "grouping": "rows"}"#), "it has groups, but is not a Goal message"),
        (&wrapped(r#"{"groups": [1, 1, 2, 0]}, "grouping": "fringe""#), "its groups are given in two ways"),
    ] {
        let ran = check(&[], input);
        assert!(ran.status == 2 && ran.err.contains(cause), "{input}: {ran:?}");
    }
    let overruled = check(&["--grouping=none"], "board,grouping\n2 1/3 0,rows");
    assert!(overruled.status == 1 && overruled.err.contains("the goal on the command line is used"), "{overruled:?}");
    for input in ["board,grouping\n2 1/3 0,rwos", "board,groups\n2 1/3 0,12"] {
        let ran = check(&[], input);
        assert!(ran.status == 1 && ran.err.contains("is passed over"), "{input}: {ran:?}");
    }
    assert_eq!(check(&["--goal=? ?/? 0"], "board,grouping\n2 1/3 0,fringe").status, 0);
    assert_eq!(check(&["--goal=blank-last"], "board,goal\n1 2/0 3,1 2/3 0").err, "");
    assert!(check(&["--groups=AA/AB/B."], "1 2 3/4 0 5").err.contains("--groups is 2x3, and the board is 3x2"));
    assert!(check(&["--groups=1 1 2"], "2 1/3 0").err.contains("--groups: a 2x2 goal has 4 cells"));
    assert!(check(&["--goal-column=gaol"], &wrapped("[2, 1, 3, 0]")).err.contains("--goal-column: there is no"));
}

#[test]
fn bench_takes_its_goal_from_the_flags() {
    let folder = Folder::new();
    std::fs::write(folder.path("boards.tsv"), format!("id\ttiles\toptimal\nfar\t{FARTHEST_3X3}\t31\n")).unwrap();
    let length =
        |args: &[&str]| folder.run(&[args, &["--json", "--grouping=rows"]].concat()).json()[0]["length"].take();
    assert_eq!(length(&["bench", "boards.tsv"]), length(&["solve", FARTHEST_3X3]));
}

#[test]
fn bench_takes_goals_that_share_their_tables() {
    let folder = Folder::new();
    std::fs::write(folder.path("boards.tsv"), "tiles\tgoal\n1 2/0 3\tblank-last\n1 0/2 3\tblank-first\n").unwrap();
    assert_eq!(folder.run(&["bench", "boards.tsv", "--json"]).json()[2]["total"]["proven"], 2);
}

#[test]
fn steps_move_the_right_one_of_equal_tiles() {
    let ran = Folder::new().run(&["solve", "1 1 4/0 1 4", "--goal=1 1 4/1 4 0", "--steps"]);
    assert!(ran.out.contains("│ 1 1 4 │\n│ 1 4 · │"), "{}", ran.out);
}

#[tokio::test]
async fn a_plan_ends_where_it_first_meets_the_goal() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    for (text, plan, length) in [("1 2 3/5 4 6/7 8 0", "RR", 0), (ROW_NEARLY_DONE, "URR", 1)] {
        let request = SolveRequest { goal: Some(goal(FIRST_ROW)), ..request(board(text), Quality::First) };
        for plan in [plan, ""] {
            let summary = solve(&mut client, SolveRequest { plan: plan.into(), ..request.clone() }).await.unwrap();
            assert_eq!(summary.length(), length, "{text} with {plan:?}");
        }
    }
}
