//! Files that have more than boards: goals, names and columns.

use super::*;

fn first(text: &str) -> Record {
    open(text, &Options::default()).unwrap().rows().unwrap().next().unwrap().unwrap().record
}

fn notes(text: &str) -> String {
    open(text, &Options::default()).unwrap().check().unwrap().notes().join("; ")
}

fn with_goal(goal: &str) -> Options {
    Options { goal: Some(goal.parse().unwrap()), ..Options::default() }
}

/// Each text is refused whole, with a message that has some words.
#[track_caller]
fn all_name(words: &str, texts: &[&str]) {
    let outcomes = texts.iter().map(|text| (text, problems(text, &Options::default())));
    let wrong = outcomes.filter(|(_, outcome)| !outcome.contains(words) || outcome.contains(" & ")).collect_vec();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn columns(board: &str, goal: Option<&str>) -> Options {
    Options { board_columns: Some(board.into()), goal_column: goal.map(Into::into), ..Options::default() }
}

#[test]
fn a_start_and_a_goal_are_one_problem_in_any_container() {
    all_give(
        "4 1 3/7 0 5/8 2 6 -> 1 2 3/8 0 4/7 6 5",
        &Options::default(),
        &[
            "Initial state:\n4 1 3\n7 0 5\n8 2 6\n\nGoal state:\n1 2 3\n8 0 4\n7 6 5\n",
            "GOAL\r\n1,2,3\r\n8,,4\r\n7,6,5\r\nSTART\r\n4,1,3\r\n7,,5\r\n8,2,6\r\nEND OF FILE",
            "3\n4 1 3\n7 0 5\n8 2 6\n# the target is\n1 2 3\n8 0 4\n7 6 5",
            "start: 413705826\nsolved: 123804765",
            "int[] startBoard = {4,1,3,7,0,5,8,2,6};\nstatic final int[] goalBoard = {1,2,3,8,0,4,7,6,5};",
            "self.start = (4,1,3,7,0,5,8,2,6)\nself.goal = (1,2,3,8,0,4,7,6,5)",
            "start([4,1,3,7,0,5,8,2,6]).\ngoal([1,2,3,8,0,4,7,6,5]).",
            r#"{"level": {"initial": "413705826", "goal": "123804765"}}"#,
            "start 4 1 3 7 0 5 8 2 6\ngoal 1 2 3 8 0 4 7 6 5",
            "start,4,1,3,7,0,5,8,2,6\ngoal,1,2,3,8,0,4,7,6,5",
            "initial_state = [[4,1,3],[7,0,5],[8,2,6]]\ngoalState = np.array([[1,2,3],\n [8,0,4],\n [7,6,5]])",
            "Input: board = [[4,1,3],[7,0,5],[8,2,6]], target = [[1,2,3],[8,0,4],[7,6,5]]\nOutput: 14",
            "3 3\nstarting positions for each tile:\n4\n1\n7\n2\n0\n5\n8\n3\n6\ngoal positions:\n4\n0\n1\n2\n5\n8\n7\n6\n3\n",
            r#"{"Goal": [[1,2,3],[8,0,4],[7,6,5]], "n": 3, "start": [[4,1,3],[7,0,5],[8,2,6]]}"#,
            r#"{"tiles": [4,1,3,7,0,5,8,2,6], "target": "123804765", "solved": false, "end": "2031-02-01T10:30:00"}"#,
            r#"{"id": "1", "request": {"board": {"text": "413705826"}, "goal": {"board": {"text": "123804765"}}}}"#,
            r#"{"goal_state": "123804765", "boards": [{"state": "413705826"}]}"#,
            "goal;id;Start State\n123804765;7;413705826",
            "s,target,goal_state\n\"[4,1,3,7,0,5,8,2,6]\",14,\"[1,2,3,8,0,4,7,6,5]\"",
        ],
    );
    let named = [
        "# goal is the snail\n3\n4 1 3\n7 0 5\n8 2 6",
        "4 1 3\n7 0 5\n8 2 6\nGoal: Spiral",
        "tiles\tgoal\n413705826\tspiral",
        "Goal: spiral,\nid,board\na,413705826",
    ];
    all_give("4 1 3/7 0 5/8 2 6 -> spiral", &Options::default(), &named);
}

#[test]
fn goals_go_with_the_boards_that_they_come_before_or_after() {
    let none = Options::default();
    all_give(
        "1 0/2 3 -> 0 1/2 3 & 1 3/2 0 -> 0 1/2 3",
        &none,
        &["Goal: 0 1 2 3\n1023\n1320", "1 0 2 3\n1 3 2 0\n\nGoal\n0 1 2 3"],
    );
    let pairs = [
        "Start 1\n1023\nGoal 1\n0123\nStart 2\n1320\nGoal 2\n1230",
        "goal=0 1 2 3\nstart=1 0 2 3\ngoal=1 2 3 0\nstart=1 3 2 0",
    ];
    all_give("1 0/2 3 -> 0 1/2 3 & 1 3/2 0 -> 1 2/3 0", &none, &pairs);
    assert!(problems("Start: 1 0 2 3\nGoal: 0 1 2 3\nStart: 1 3 2 0", &none).contains("line 3: it is not clear"));
    assert!(problems(&("1 0 2 3\n".repeat(30_000) + "Goal: 0 1 2 3"), &none).contains("line 30001: it is not clear"));
}

#[test]
fn what_only_sounds_like_a_goal_is_none() {
    let none = Options::default();
    all_give(
        SOLVED,
        &none,
        &["Goal\n1 2 3\n4 5 6\n7 8 0", "board,target\n123456780,22", r#"{"text":"123456780","target":"web"}"#],
    );
    let texts = ["Easy\n1023\nFinal\n0123", "Goal: 20\n1023\n0123", "1023\n# far from the goal\n0123"];
    all_give("1 0/2 3 & 0 1/2 3", &none, &texts);
    for text in [r#"{"board":"1230","goal":"0123"}"#, "Start: 1 2 3 0\nGoal: 0 1 2 3"] {
        assert!(read_board(text, None).unwrap_err().to_string().contains("goal separately"));
    }
}

#[test]
fn a_table_gives_its_boards_whatever_else_it_holds() {
    let tables = [
        "c1,c2,c3,c4,c5,c6,c7,c8,c9\n4,1,3,7,0,5,8,2,6\n1,2,3,4,5,6,7,8,0\n",
        ",0,1,2,3,4,5,6,7,8\n0,4,1,3,7,0,5,8,2,6\n1,1,2,3,4,5,6,7,8,0\n",
        ",0,1,2,3,4,5,6,7,8,cost\n41,4,1,3,7,0,5,8,2,6,14\n7,1,2,3,4,5,6,7,8,0,0\n",
        "0,1,2,3,4,5,6,7,8,9\n4,1,3,7,0,5,8,2,6,14\n1,2,3,4,5,6,7,8,0,0\n",
        "name,0,1,2,3,4,5,6,7,8\nhard,4,1,3,7,,5,8,2,6\neasy,1,2,3,4,5,6,7,8,\n",
        "t8,t0,t1,t2,t3,t4,t5,t6,t7\n6,4,1,3,7,0,5,8,2\n0,1,2,3,4,5,6,7,8\n",
        "41,4,1,3,7,0,5,8,2,6,14\n7,1,2,3,4,5,6,7,8,0,0\n",
        "Results,,\nSaved 2031-02-01,,\n,,\nMethod,START STATE,Nodes\nastar,4 1 3 7 0 5 8 2 6,1230\n,,\nbfs,123456780,1023\n",
        "Warm up,4 1 3 7 0 5 8 2 6\n# one more\nQuite hard,1 2 3 4 5 6 7 8 0\n",
        "id,tile_0,tile_1,tile_2,tile_3,tile_4,tile_5,tile_6,tile_7,tile_8\na,4,1,3,7,0,5,8,2,6\nb,1,2,3,4,5,6,7,8,0\n",
    ];
    let expected = format!("{EIGHT} & {SOLVED}");
    for delimiter in [",", ";", "\t", "|"] {
        all_give(
            &expected,
            &Options::default(),
            &tables.map(|table| table.replace(',', delimiter)).each_ref().map(|table| &**table),
        );
    }
    all_give(
        &expected,
        &Options::default(),
        &[
            "7,\"[4, 1, 3, 7, 0, 5, 8, 2, 6]\"\n8,\"[1, 2, 3, 4, 5, 6, 7, 8, 0]\"",
            "note,grid\n\"a, b\",\"4 1 3\n7 0 5\n8 2 6\n\"\nc,\"1 2 3\n4 5 6\n7 8 0\n\"",
            "Warm up  4 1 3 7 0 5 8 2 6\nLevel 12 1 2 3 4 5 6 7 8 0",
            " 1  4 1 3 7 0 5 8 2 6  14\n 2  1 2 3 4 5 6 7 8 0   0",
            "| id | board |\n|---|---|\n| 1 | 413705826 |\n| 2 | 123456780 |",
        ],
    );
    all_give("1 2/0 3", &Options::default(), &["7,\"[1, 2, 0, 3]\"", "Input: board = [[1,2],[0,3]]"]);
    all_give(
        "1 2 3/4 0 5 & 1 2/3 4/0 5",
        &Options::default(),
        &["width,height,tiles\n3,2,1 2 3 4 0 5\n2,3,1 2 3 4 0 5"],
    );
}

#[test]
fn a_record_keeps_its_fields_as_they_were_written() {
    let fields = |text| {
        let record = first(text);
        record.names.iter().zip(&record.values).map(|(name, value)| format!("{name}={value}")).join(" ")
    };
    assert_eq!(fields("Größe;board\n“１”;1 2 0 3"), "Größe=“１” board=1 2 0 3");
    assert_eq!(fields("7,1 2 0 3\n8,1 2 3 0"), "column1=7 column2=1 2 0 3");
    assert_eq!(fields("b,cost\n7,1 2 0 3,1"), "=7 b=1 2 0 3 cost=1");
    assert_eq!(fields("Warm up 1 2 0 3"), "name=Warm up board=1 2/0 3 goal=");
    assert_eq!(fields(r#"{"z": 1.50, "tiles": [1,2,0,3], "a": "’"}"#), r#"z=1.50 tiles=[1,2,0,3] a="’""#);
}

#[test]
fn a_first_line_that_counts_up_must_be_called_a_header_or_a_board() {
    let text = "0,1,2,3,4,5,6,7,8\n4,1,3,7,0,5,8,2,6\n";
    all_name("give --header or --no-header", &[text, &text.replace(',', " "), &text.replace(',', "\t")]);
    all_give(&format!("0 1 2/3 4 5/6 7 8 & {EIGHT}"), &Options { header: Some(false), ..Options::default() }, &[text]);
    all_give(EIGHT, &Options { header: Some(true), ..Options::default() }, &[text, &text.replace(',', " ")]);
    let numbered = "id,0,1,2,3\n1,1,2,0,3";
    all_give("0 1/2 3 & 1 2/0 3", &Options { header: Some(false), ..Options::default() }, &[numbered]);
}

#[test]
fn columns_that_could_each_be_the_board_must_be_named() {
    let text = "a,b\n1 2 0 3,0 1 2 3\n";
    assert!(problems(text, &Options::default()).contains("column \"a\" or \"b\"; name it with --board-columns"));
    all_give("0 1/2 3 -> 1 2/0 3", &columns("B", Some("1")), &[text, r#"{"a": [1,2,0,3], "b": [0,1,2,3]}"#]);
    let wide = "s1,s2,s3,s4,g1,g2,g3,g4\n1,2,0,3,0,1,2,3\n";
    all_give("1 2/0 3 -> 0 1/2 3", &columns("s1,s2,s3..s4", Some("g1:g4")), &[wide]);
    assert_eq!(
        problems(text, &columns("c", None)),
        "--board-columns: there is no column \"c\"; the first is \"a\", and there are 2"
    );
}

#[test]
fn a_bad_record_spoils_no_other() {
    for (text, cause) in [
        ("1 2 3 0\n1 2 2 0\n1 0 3 2", "line 2: tile 2 appears"),
        ("1 2\n3 0\n\n1 2\n2 0\n\n1 0\n3 2", "line 5: tile 2 appears"),
        ("id,board\r\n\"a\r\n\",1 2 3 0\r\n\r\nb,1 2 2 0\r\nc,1 0 3 2", "line 5: tile 2 appears"),
        ("a,b,c,d,cost\n1,2,3,0,0\n\n1,,0,3,1\n1,0,3,2,1", "line 4: a tile's cell is empty"),
        ("id,board\na,1 2 3 0\nb,\nc,1 0 3 2", "line 3: there is no board"),
        ("id,board\na,1 2 3 0\n#b,1 2 0 3\nc,1 0 3 2", "line 3: the row begins as a comment"),
        ("a,b,c,d,cost\n1,2,3,0,0\n1,2,0,3\n1,0,3,2,1", "line 3: this row has 4 cells, but the others have 5"),
        ("{\"text\":\"1230\"}\n{\"text\":[1,\n{\"text\":\"1032\"}", "line 2: the JSON is malformed"),
    ] {
        let read = problems(text, &Options::default());
        assert!(read.starts_with(&format!("1 2/3 0 & {cause}")) && read.ends_with(" & 1 0/3 2"), "{text:?}: {read}");
    }
    all_refused(&[
        ("1,2,x3,0\n1,2,3,0\n1,0,3,2", "line 1: \"x3\""),
        ("board,note\n1 2 0 3,a\n1 2 3 0,\"open\n1 0 3 2,b\n", "line 3: a quote is opened here"),
        ("1,2,3,4,5,6,7,9,0\n1,2,3,4,5,6,7,9,0", "line 1: tile 9 is out of range"),
        ("1,2,3,0,5,4\n1,2,3,0,4,5", "6 cells do not make a square"),
        ("a,b,c,d,e,f\n1,2,3,0,4,5", "6 cells do not make a square"),
    ]);
}

#[test]
fn boards_with_nothing_between_them_are_parted_where_the_most_of_them_read() {
    let none = Options::default();
    all_give("1 2 3 4/5 6 7 0 & 1 0/2 3/4 5", &none, &["1 2 3 4\n5 6 7 0\n1 0\n2 3\n4 5"]);
    all_give("5 1 2/3 4 0 & 1 2 3/4 5 0", &none, &["Puzzle 1: 5 1 2/3 4 0\nPuzzle 2: 1 2 3\n4 5 0"]);
    all_give("0/1/2 & 1/0/2", &none, &["2\n0\n1\n2\n1\n0\n2"]);
    let spaced = "1,2,3,4\n\n5,6,7,8\n\n9,10,11,0\n";
    let solved = "1 2 3 4/5 6 7 8/9 10 11 0";
    all_give(&[solved; 3].join(" & "), &none, &[&spaced.repeat(3)]);
}

#[test]
fn tiles_are_never_dropped_in_silence() {
    all_refused(&[
        ("1, 5, 4, 1, 0, 3, 2\n2, 4, 5, 1, 3, 0, 2\n", "cells do not make a square"),
        ("4,5,6/7,8,3/#,2,1 # 12\n3,6,7/4,5,2/#,1,8 # 12\n#,6,1/3,8,7/5,2,4 # 12\n", "# may be the blank"),
    ]);
    all_name("this title may hold a board", &["easy 0231\n1 2 3 0", "My best puzzle yet 413/705/826\n123456780"]);
    assert!(notes("a,b,1,0,3,2\nc,d,1,3,0,2").contains("columns 3 to 6 are read as the board"));
    all_name("--board-columns", &["1,2,3,4,5,6,7,0,8,1\n1,2,3,4,5,0,7,8,6,1", "run 1 0 3 2 1\nlast run 2 0 1 3 2"]);
    let years = "run 1899 1 0 3 2\nrun 1900 2 0 1 3\nrun 2099 0 2 1 3";
    all_give("1 0/3 2 & 2 0/1 3 & 0 2/1 3", &Options::default(), &[years]);
    let too_small = Options { size: Some(Shape::of(4, 2)), ..Options::default() };
    assert!(problems("1 2 3 4 5 6 7 0 8", &too_small).contains("has 8 cells, but 9"));
}

#[test]
fn prose_is_refused_early() {
    assert!(outcome(&"prose\n".repeat(200_000), None).contains("line 100002: more than 100000 lines are titles"));
}

#[test]
fn a_list_of_strings_is_boards_or_rows_and_never_a_table() {
    let two = [r#"["1 2/0 3", "1 0/3 2"]"#, r#"{"boards": ["1 2 0 3", "1 0 3 2"]}"#];
    all_give("1 2/0 3 & 1 0/3 2", &Options::default(), &two);
    all_give(SOLVED, &Options::default(), &[r#"["1 2 3", "4 5 6", "7 8 0"]"#]);
    assert!(problems("['1 2/0 3', '1 0/3 2']", &Options::default()).contains("line 1"));
}

#[test]
fn a_second_board_is_never_a_goal_unasked_and_never_ignored() {
    let tables = [
        "board,end_state,answer\n413705826,123804765,U",
        "start,destination\n413705826,123804765",
        r#"{"board": "413705826", "final": [[1,2,3],[8,0,4],[7,6,5]]}"#,
        r#"{"board": "413705826", "metadata": {"goal": "123804765"}}"#,
        "board,goal_type\n413705826,spiral",
    ];
    all_name("if that is the goal give --goal-column", &tables);
    all_give(EIGHT, &with_goal("blank-last"), &tables);
    for (text, name) in tables.into_iter().zip(["end_state", "destination", "final", "metadata.goal"]) {
        let options = Options { goal_column: Some(name.into()), ..Options::default() };
        all_give(&format!("{EIGHT} -> 1 2 3/8 0 4/7 6 5"), &options, &[text]);
    }
    for end in ["123804765", "413705826"] {
        all_name("line 102", &[&format!("board,end\n{}413705826,{end}", "413705826,\n".repeat(100))]);
    }
    all_give(EIGHT, &Options::default(), &["start,copy,reached\n413705826,413705826,123456780"]);
}

#[test]
fn a_label_that_may_mark_a_goal_is_refused() {
    let texts = ["start: 1 0 2 3\nwanted: 0 1 2 3", "1023\nOur goal today\n0123", "a = [1,0,2,3]\nmy_goal = [0,1,2,3]"];
    all_name("may or may not mark a goal", &texts);
    all_name("may or may not mark a goal", &["From: 1 0 2 3\nTo: 0 1 2 3", "Board: 1 0 2 3\nExpected: 0 1 2 3"]);
    all_give(EIGHT, &Options::default(), &["Board: 413705826\nExpected: 31 moves", "From: Ann\n413705826"]);
    all_name(
        "may or may not mark a goal",
        &["# start\n1023\n# end\n0123", "Puzzle:\n1023\nSolved state:\n0123", "1023\n\n0123\nGoal"],
    );
    all_name(
        "a goal is given here, where it is not read",
        &[
            "# goal: 0 1 2 3\n1 0 2 3",
            "Goal: spirl\n1 0 2 3",
            "[1,0,2,3] # start\n[0,1,2,3] # goal",
            "Find the spiral goal\n1023",
            "id,board\n1,1023\n# goal: spiral",
        ],
    );
    all_name("this row is called a goal", &["name,board\ngoal,0123\np1,1023", "283164705 start\n123804765 (goal)"]);
    all_give("1 0/2 3 -> spiral", &with_goal("spiral"), &["Initial:\n1023\nFinal:\n0123"]);
    all_give("1 0/2 3 & 0 1/2 3", &with_goal("blank-last"), &texts);
    all_give("1 0/2 3 -> 0 1/2 3", &Options { pairs: true, ..Options::default() }, &texts);
}

#[test]
fn pairs_are_starts_with_their_goals() {
    let pairs = Options { pairs: true, ..Options::default() };
    let counted = "2\n1023\n0123\n1320\n1230";
    let texts = [counted, "1 0\n2 3\n0 1\n2 3\n1 3\n2 0\n1 2\n3 0", "id,board\na,1023\nb,0123\nc,1320\nd,1230"];
    all_give("1 0/2 3 -> 0 1/2 3 & 1 3/2 0 -> 1 2/3 0", &pairs, &texts);
    all_name("--pairs", &["2\n413705826\n123456780\n413705826\n123456780"]);
    for text in ["1023\n0123\n1320", "board\tn\n1023\t1", "Goal\n0123\nStart\n1023"] {
        assert!(problems(text, &pairs).contains("with --pairs each start is followed"), "{text}");
    }
}

#[test]
fn groups_and_metrics_are_read_only_where_they_can_be_nothing_else() {
    let none = Options::default();
    all_name("--grouping none", &["board,groups\n413705826,TREATMENT", "board,groups\n413705826,RED TOP ONE"]);
    all_name(
        "though other rows have one",
        &["board,grouping\n1230,rows\n1230,rwos", "board,metric\n1230,MTM\n1230,MT"],
    );
    all_name("where it is not read", &["Grouping: rows\n1230", "# metric: multi-tile\nid,board\na,1230"]);
    all_give(EIGHT, &none, &["board,groups\n413705826,CONTROL", "board,metric\n413705826,manhattan"]);
    let metrics = [
        "board,Metric\n1023,MTM\n1023,\n1023,single-tile",
        r#"{"text":"1023","metric":"METRIC_MULTI_TILE"} {"text":"1023"} {"text":"1023"}"#,
    ];
    all_give("1 0/2 3 (multi-tile) & 1 0/2 3 & 1 0/2 3", &none, &metrics);
    all_give("1 0/2 3 & 1 0/2 3 & 1 0/2 3", &Options { metric: Some(Metric::SingleTile), ..none }, &metrics);
}

#[test]
fn a_stray_quote_swallows_no_row() {
    all_name(
        "line 2: a quote is opened here",
        &[
            "id\tboard\tnote\n1\t1 0 2 3\t\"almost\n2\t1 3 2 0\tfine\n3\t1 2 3 0\ta 5\" tray\n4\t0 1 2 3\tok",
            "id\tboard\tnote\n1\t1 0 2 3\t\"almost\n2\t1 3 2 0\t5\"\n3\t0 1 2 3\tok",
            "id,board,note\r\n1,\"[1,2,3,0]\",\"almost\r\n2,\"[1,0,3,2]\",ok\r\n3,\"[1,0,3,2]\",ok",
        ],
    );
}

#[test]
fn units_and_totals_are_rows_with_no_board() {
    for text in [
        "board,time\n(tiles),s\n413705826,2\n123456780,1\nTotal,3",
        "id,board\nTotal,2\na,413705826\nb,123456780",
        "id,t0,t1,t2,t3,t4,t5,t6,t7,t8\nSum,5,3,6,11,5,11,15,10,6\na,4,1,3,7,0,5,8,2,6\nb,1,2,3,4,5,6,7,8,0",
    ] {
        assert_eq!(outcome(text, None), format!("{EIGHT} & {SOLVED}"));
        assert!(notes(text).contains("no board"), "{text}");
    }
}

#[test]
fn json_may_hold_its_boards_under_their_names_or_under_any_key() {
    let texts = [
        r#"{"a": {"initial": [1,0,2,3]}, "version": 2, "b": {"initial": [1,3,2,0]}}"#,
        r#"{"levels": {"a": "1 0/2 3", "b": "1 3/2 0"}}"#,
        r#"{"title": "Two", "puzzles": [{"arrangement": [1,0,2,3]}, {"arrangement": [1,3,2,0]}]}"#,
        "{\"x\": [[1,0],[2,3]], \"n\": 1}\n{\"x\": [[1,3],[2,0]], \"n\": 2}",
    ];
    all_give("1 0/2 3 & 1 3/2 0", &Options::default(), &texts);
    assert_eq!(first(texts[0]).named("name").unwrap(), "a");
    all_name("--board-columns", &[r#"{"starts": [[1,0,2,3],[1,3,2,0]], "ends": [[0,1,2,3],[0,1,2,3]]}"#]);
}

#[test]
fn a_column_of_scrambles_makes_boards_from_the_goal() {
    let sized = Options { size: Some(Shape::of(2, 2)), ..Options::default() };
    let timer = "No.;Time;Scramble;Date\n1;9.25;R D;2026-02-01 10:00:00\n2;10.25;D;2026-02-02 10:00:00";
    all_give("0 2/1 3 & 1 0/3 2", &sized, &[timer, "scramble\nR D\nD", r#"{"scramble": "RD"} {"scramble": "D"}"#]);
    let numbered = |column: &str| Options { scramble_column: Some(column.into()), ..sized.clone() };
    all_give("0 2/1 3 & 1 0/3 2", &numbered("1"), &["R D\nD", "RD\nD", "mix\nRD\nD", "RD,UL\nD,U"]);
    all_give("0 2/1 3 & 1 0/3 2", &numbered("2"), &["a,R D\nb,D", "1,R D\n2,D", "id,mix\na,RD\nb,D"]);
    let told = Options { scramble_column: Some("mix".into()), ..sized };
    let refusal =
        "at position 1, move 1 cannot be made: no tile can go left, since the blank is in the rightmost column";
    all_give(&format!("0 2/1 3 & line 3: the scramble: {refusal}"), &told, &["id,mix\na,R D\nb,L"]);
    assert!(problems(timer, &Options::default()).contains("the scramble: it needs --size"));
    all_name("--scramble-column", &["id,mix\n1,R2 D\n2,D R"]);
}

#[test]
fn a_table_may_have_as_many_columns_as_the_limit_says() {
    let board = board_of(300, 300, 1);
    let header = (0..90_000).map(|cell| format!("t{cell}")).join(",");
    let row = board.tiles().iter().join(",");
    assert!(read_boards(&format!("id,{header}\n1,{row}\n2,{row}\n"), None).unwrap() == [board.clone(), board]);
    let figures = ["0.5"; 90_000].join(",");
    assert_eq!(outcome(&format!("{header},state\n{figures},{EIGHT}\n"), None), EIGHT);
}

#[test]
fn a_file_of_another_kind_is_told_what_it_is() {
    for (start, kind) in
        [(&b"\x1F\x8B\x08\0"[..], "gzip"), (b"PK\x03\x04", "workbook"), (b"PAR1\0", "Parquet"), (b"\x93NUMPY", "NumPy")]
    {
        let refusal = Input::open(Source::of_pipe(start, None).unwrap(), Options::default()).err().unwrap().to_string();
        assert!(refusal.contains(kind) && !refusal.contains("--encoding"), "{refusal}");
    }
}

#[test]
fn several_boards_are_summed_up() {
    assert_eq!(notes("1023"), "");
    assert_eq!(notes("1023\n\n413705826"), "read 2 boards of 2x2 and 3x3, with the goal blank-last by default");
    assert_eq!(notes("1023\n1320\nGoal\n0 1\n2 3"), "read 2 boards of 2x2, with the goal 0 1/2 3 from the input");
    let each = "read 2 boards of 2x2, with goals that the input gives, in the multi-tile metric as the input says";
    assert_eq!(notes("board,goal,metric\n1023,spiral,mtm\n1023,,mtm"), each);
}

#[test]
fn a_goal_after_many_boards_is_theirs() {
    for (line, goal) in
        [("1,0,2,3\n", "Goal:\n0,1,2,3"), ("[1, 0, 2, 3]\n\n", "goal = [0, 1, 2, 3]"), ("1023\n\n", "Goal\n0123")]
    {
        let text = format!("My puzzles\n{}{goal}", line.repeat(40));
        all_give(&["1 0/2 3 -> 0 1/2 3"; 40].join(" & "), &Options::default(), &[&text]);
    }
    all_give(&[EIGHT; 40].join(" & "), &Options::default(), &[&"413705826\n".repeat(40)]);
    all_name("line 40001", &[&format!("{}goal,0,1,2,3", "a,1,0,2,3\n".repeat(40_000))]);
}

#[test]
fn a_title_is_no_header_of_a_table_with_spaces() {
    all_give("1 0/3 2 & 1 3/2 0", &Options::default(), &["Week 12\n2\neasy 1|0|3|2\neasy 1|3|2|0"]);
    all_give(
        "1 2 3/4 5 6/7 0 8 & 4 1 3/7 0 5/8 2 6",
        &Options::default(),
        &["0 1 2 3 4 5 6 7 x 8\n1 4 1 3 7 x 5 8 2 6"],
    );
}

#[test]
fn a_goal_may_be_named_after_its_board() {
    let texts = ["1 0 2 3 goal=spiral\n1 3 2 0 goal=spiral", "1 0 2 3 # goal: spiral\n1 3 2 0 # goal: spiral"];
    all_give("1 0/2 3 -> spiral & 1 3/2 0 -> spiral", &Options::default(), &texts);
    assert_eq!(first("Goal: spiral\nid,board\na,1023").named("goal").unwrap(), "spiral");
}

#[test]
fn what_programs_print_beside_their_boards_is_left_alone() {
    let forms = [
        "{'id': 0, 'board': [4, 1, 3, 7, 0, 5, 8, 2, 6]}",
        "('p1', [4, 1, 3, 7, 0, 5, 8, 2, 6]),",
        "[4, 1, 3, 7, 0, 5, 8, 2, 6] 10 0.010",
        "[4, 1, 3, 7, 0, 5, 8, 2, 6], cost=10",
        "- `4 1 3/7 0 5/8 2 6`",
        "b <- c(4,1,3,7,0,5,8,2,6)",
        "start:\n  - [4, 1, 3]\n  - [7, 0, 5]\n  - [8, 2, 6]",
    ];
    let texts = forms.map(|form| format!("{form}\n").repeat(3));
    all_give(&[EIGHT; 3].join(" & "), &Options::default(), &texts.each_ref().map(|text| &**text));
    let others =
        ["id,board\n#1,1023\n#2,1320", "Start\n1023\nStep 1\n1320", r#"{"board": {"0": "1 0/2 3", "1": "1 3/2 0"}}"#];
    all_give("1 0/2 3 & 1 3/2 0", &Options::default(), &others);
    assert_eq!(first("id,board,note\n1,1023,easy, short\n2,1320,hard").named("board").unwrap(), "1023");
}

#[test]
fn the_flag_that_a_refusal_of_json_names_settles_it() {
    let splits = r#"{"train": [{"board": "1023"}], "test": [{"board": "1320"}]}"#;
    all_name("--board-columns", &[splits]);
    all_give("1 3/2 0", &columns("test", None), &[splits]);
    let nested = r#"{"config": {"goal": [0,1,2,3]}, "boards": [[1,0,2,3], [1,3,2,0]]}"#;
    all_name("\"config.goal\" also holds", &[nested]);
    let told = Options { goal_column: Some("config.goal".into()), ..Options::default() };
    all_give("1 0/2 3 -> 0 1/2 3 & 1 3/2 0 -> 0 1/2 3", &told, &[nested]);
}

#[test]
fn a_board_may_follow_a_logs_prefix_and_have_its_length_after_it() {
    let prefixes = [
        "2031-02-01 10:30:00 ",
        "2031-02-01 10:30:00,123 INFO ",
        "2031-02-01T10:30:00.5Z [main] [INFO] ",
        "[2031-02-01 10:30:00.123] ",
        "[INFO] ",
    ];
    for board in [EIGHT, "4 1 3 7 0 5 8 2 6"] {
        all_read_as(&[EIGHT], &prefixes.map(|prefix| format!("{prefix}{board}")).each_ref().map(|line| &**line));
        all_read_as(&[EIGHT; 2], &[&format!("{board} (14 moves)\n").repeat(2)]);
    }
    all_read_as(&[EIGHT], &["4 1 3\n7 0 5\n8 2 6 (14 moves, optimal)"]);
    assert_eq!(first(&format!("{}{EIGHT}", prefixes[1])).named("name").unwrap(), prefixes[1].trim());
    all_name("may or may not mark a goal", &[&format!("{0}start {EIGHT}\n{0}goal {SOLVED}", prefixes[1])]);
    let table = "2031-02-01 10:30:00,4,1,3,7,0,5,8,2,6,fine day\n".repeat(2);
    assert_eq!(first(&table).text(0), "2031-02-01 10:30:00");
}

#[test]
fn a_board_in_a_comment_is_never_left_out_in_silence() {
    for boards in [SOLVED, "id,board\na,123456780", r#"{"board": "123456780"}"#] {
        assert_eq!(notes(&format!("# 2031\n# {EIGHT}\n{boards}")), "line 2 is a comment, so its board is left out");
    }
    let numbered = ["Puzzle #1 (easy): ", "#1 easy "].map(|label| format!("{label}{EIGHT}\n{SOLVED}"));
    all_name("line 1: # may number this board", &numbered.each_ref().map(|text| &**text));
}

#[test]
fn a_table_may_stand_between_the_fences_of_markdown() {
    all_give(&format!("{EIGHT} & {SOLVED}"), &Options::default(), &["```csv\nid,board\na,413705826\nb,123456780\n```"]);
}

#[test]
fn a_frame_of_pandas_is_read_by_its_rows() {
    let split = r#"{"columns": ["board", "goal", "metric"], "index": [0, 1, 2, 3],
        "data": [["1 0/2 3", "spiral", "mtm"], [[1, 3, 2, 0], null, null], ["1023", null, null], ["1320", null, null]]}"#;
    let columns = r#"{"board": {"0": "1 0/2 3", "1": [1, 3, 2, 0], "2": "1023", "3": "1320"},
        "goal": {"0": "spiral", "1": null, "2": null, "3": null}, "metric": {"0": "mtm", "1": "", "2": "", "3": ""}}"#;
    all_give("1 0/2 3 -> spiral (multi-tile) & 1 3/2 0 & 1 0/2 3 & 1 3/2 0", &Options::default(), &[split, columns]);
    let tiles = [
        r#"{"columns": [0, 1, 2, 3], "data": [[1, 0, 2, 3], [1, 3, 2, 0]]}"#,
        r#"{"0": {"0": 1, "1": 1}, "1": {"0": 0, "1": 3}, "2": {"0": 2, "1": 2}, "3": {"0": 3, "1": 0}}"#,
    ];
    all_give("1 0/2 3 & 1 3/2 0", &Options::default(), &tiles);
    let grid = r#"{"columns": [0, 1, 2, 3], "index": [0, 1, 2, 3],
        "data": [[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 0, 15]]}"#;
    all_give("1 2 3 4/5 6 7 8/9 10 11 12/13 14 0 15", &Options::default(), &[grid]);
}

#[test]
fn lists_side_by_side_give_each_board_its_own_settings() {
    let lists = r#"{"board": ["1 0/2 3", [1, 3, 2, 0]], "goal": ["spiral", [0, 1, 2, 3]], "metric": ["mtm", null]}"#;
    all_give("1 0/2 3 -> spiral (multi-tile) & 1 3/2 0 -> 0 1/2 3", &Options::default(), &[lists]);
    all_name("--goal-column", &[r#"{"boards": ["413705826", "123456780"], "goals": ["spiral", "snake"]}"#]);
    let one_goal = r#"{"boards": [[1, 0, 2, 3], [1, 3, 2, 0]], "goal": [[0, 1], [2, 3]]}"#;
    all_give("1 0/2 3 -> 0 1/2 3 & 1 3/2 0 -> 0 1/2 3", &Options::default(), &[one_goal]);
}

#[test]
fn figures_beside_the_boards_of_an_object_are_not_taken_for_them() {
    let years = [r#"{"year": 2031, "levels": ["413705826"]}"#, r#"{"year": "2031", "levels": {"a": "413705826"}}"#];
    all_give(EIGHT, &Options::default(), &years);
    let numbered = r#"{"numbers": [1, 2, 3, 4], "levels": ["413705826", "123456780"]}"#;
    all_name("--board-columns", &[numbered]);
    all_give(&format!("{EIGHT} & {SOLVED}"), &columns("levels", None), &[numbered]);
}

#[test]
fn a_first_object_with_no_board_gives_the_settings_of_the_others() {
    let boards = "{\"board\": \"1023\"}\n{\"board\": \"1320\", \"goal\": \"snake\"}";
    let goal = r#"{"version": 1, "goal": [0, 1, 2, 3]}"#;
    all_give("1 0/2 3 -> 0 1/2 3 & 1 3/2 0 -> snake", &Options::default(), &[&format!("{goal}\n{boards}")]);
    all_name("line 3: this object has settings and no board", &[&format!("{boards}\n{goal}")]);
}
