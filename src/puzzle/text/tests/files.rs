//! Files that have more than boards: goals, names and columns.

use super::*;

const SOLVED: &str = "1 2 3/4 5 6/7 8 0";

/// Each record as its board and any goal, read as a board of that size, or as its refusal.
fn problems(text: &str, options: &Options) -> String {
    let describe = |record: Result<Record, TextError>| {
        let Record { board, goal, .. } = record?;
        let board = board?;
        let read = |goal: String| read_board(&goal, Some(board.shape())).map_or(goal, |goal| goal.to_string());
        Ok(goal.map_or(board.to_string(), |goal| format!("{board} -> {}", read(goal))))
    };
    let described = records(text.as_bytes(), options).map(|records| records.map(describe).collect_vec());
    let lines = described.unwrap_or_else(|error| vec![Err(error)]).into_iter();
    lines.map(|line| line.unwrap_or_else(|error: TextError| error.to_string())).join(" & ")
}

#[track_caller]
fn all_give(expected: &str, options: &Options, texts: &[&str]) {
    let outcomes = texts.iter().map(|text| (text, problems(text, options)));
    let wrong = outcomes.filter(|(_, outcome)| outcome != expected).collect_vec();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn first(text: &str) -> Record {
    records(text.as_bytes(), &Options::default()).unwrap().next().unwrap().unwrap()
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
            "start: 413705826\nfinal: 123804765",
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
            "s,target,end_state\n\"[4,1,3,7,0,5,8,2,6]\",14,\"[1,2,3,8,0,4,7,6,5]\"",
        ],
    );
    let named = [
        "# goal is the snail\n3\n4 1 3\n7 0 5\n8 2 6",
        "4 1 3\n7 0 5\n8 2 6\nGoal: Spiral",
        "tiles\tgoal\n413705826\tspiral",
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
    all_give(
        "1 0/2 3 & 0 1/2 3",
        &none,
        &["Easy\n1023\nFinal\n0123", "Goal: 20\n1023\n0123", "1023\nOur goal today\n0123"],
    );
    assert!(first("1023\nOur goal today\n0123").note.unwrap().starts_with("line 2 speaks of a goal"));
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
fn a_first_line_that_counts_up_is_a_board_until_it_is_called_a_header() {
    let text = "0,1,2,3,4,5,6,7,8\n4,1,3,7,0,5,8,2,6\n";
    all_give(&format!("0 1 2/3 4 5/6 7 8 & {EIGHT}"), &Options::default(), &[text]);
    assert!(first(text).note.unwrap().contains("--header"));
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
    assert_eq!(problems(text, &columns("c", None)), "there is no column \"c\"; the first is \"a\", and there are 2");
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
    ]);
}

#[test]
fn boards_with_nothing_between_them_are_parted_where_the_most_of_them_read() {
    let none = Options::default();
    all_give("1 2 3 4/5 6 7 0 & 1 0/2 3/4 5", &none, &["1 2 3 4\n5 6 7 0\n1 0\n2 3\n4 5"]);
    all_give("5 1 2/3 4 0 & 1 2 3/4 5 0", &none, &["Puzzle 1: 5 1 2/3 4 0\nPuzzle 2: 1 2 3\n4 5 0"]);
    all_give("0/1/2 & 1/0/2", &none, &["2\n0\n1\n2\n1\n0\n2"]);
    let (spaced, solved) = ("1,2,3,4\n\n5,6,7,8\n\n9,10,11,0\n", "1 2 3 4/5 6 7 8/9 10 11 0");
    all_give(&[solved; 3].join(" & "), &none, &[&spaced.repeat(3)]);
}

#[test]
fn tiles_are_never_dropped_in_silence() {
    all_refused(&[
        ("1, 5, 4, 1, 0, 3, 2\n2, 4, 5, 1, 3, 0, 2\n", "cells do not make a square"),
        ("4,5,6/7,8,3/#,2,1 # 12\n3,6,7/4,5,2/#,1,8 # 12\n#,6,1/3,8,7/5,2,4 # 12\n", "# may be the blank"),
    ]);
    assert!(first("easy 0231\n1 2 3 0").note.unwrap().starts_with("line 1 may hold tiles"));
    assert!(first("a,b,1,0,3,2\nc,d,1,3,0,2").note.unwrap().starts_with("columns 3 to 6 are read as the board"));
}

#[test]
fn a_file_is_read_no_further_than_it_must_be() {
    let endless = |head: &'static str, line: &'static str| {
        let lines = std::iter::once(head).chain(std::iter::repeat(line)).flat_map(str::bytes);
        let mut records = records(std::io::BufReader::new(Endless(lines)), &Options::default()).unwrap();
        records.nth(2).unwrap().unwrap().board.map(|board| board.to_string())
    };
    for (head, line) in [
        ("", "4 1 3\n7 0 5\n8 2 6\n"),
        ("", "413705826\n"),
        ("id,b\n", "a,413705826\n"),
        ("[", r#"{"text":"413705826"},"#),
    ] {
        assert_eq!(endless(head, line).unwrap(), EIGHT);
    }
    assert!(endless("", "a\n").is_err());
    assert!(outcome(&"prose\n".repeat(200_000), None).contains("line 100002: more than 100000 lines are titles"));
}

struct Endless<I>(I);

impl<I: Iterator<Item = u8>> std::io::Read for Endless<I> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        Ok(buffer.iter_mut().set_from(&mut self.0))
    }
}

#[test]
fn a_list_of_strings_is_boards_or_rows_and_never_a_table() {
    let two = [r#"["1 2/0 3", "1 0/3 2"]"#, r#"{"boards": ["1 2 0 3", "1 0 3 2"]}"#];
    all_give("1 2/0 3 & 1 0/3 2", &Options::default(), &two);
    all_give(SOLVED, &Options::default(), &[r#"["1 2 3", "4 5 6", "7 8 0"]"#]);
    assert!(problems("['1 2/0 3', '1 0/3 2']", &Options::default()).contains("line 1"));
}
