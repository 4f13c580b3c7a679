//! Tables: their headers, and the columns that hold boards.

use super::*;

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
fn a_list_of_scrambles_is_told_its_flag() {
    let lists = ["R2 D L\nD R U\n", "RRDL", "mix\nright down\n\n// short\ndown", "RD\nD\nDR", "1. R2 D\n2. D R"];
    for text in lists {
        assert!(outcome(text, None).contains("--scramble-column 1"), "{text}: {}", outcome(text, None));
    }
    for text in ["", "some words", "1 2 2 0\nRD", "Up\n1 2 2 0"] {
        assert!(!outcome(text, None).contains("--scramble"), "{text}");
    }
}

#[test]
fn a_scramble_is_never_cut_to_its_first_move() {
    let first = Options { scramble_column: Some("1".into()), size: Some(Shape::of(2, 2)), ..Options::default() };
    assert!(problems("R D\nD R\nR R", &first).starts_with("0 2/1 3 & 0 1/3 2 & line 3: the scramble"));
    assert!(problems("R D\nR oops", &first).starts_with("0 2/1 3 & line 2: the scramble"));
    for text in ["R,D\nD,R", "R; D; L\nD; R", "[R, D]\n[D, R]"] {
        assert!(problems(text, &first).contains("may separate the moves of a scramble, or columns"), "{text}");
    }
    let named = Options { scramble_column: Some("mix".into()), ..first.clone() };
    all_give("0 2/1 3 & 0 1/3 2", &named, &["mix\nR,D\nD,R"]);
    all_give("1 2/0 3 & 1 0/3 2", &first, &["R,12\nD,7", "R\tL\nD\tU", "R 1.5\nD 2.5"]);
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
fn a_title_is_no_header_of_a_table_with_spaces() {
    all_give("1 0/3 2 & 1 3/2 0", &Options::default(), &["Week 12\n2\neasy 1|0|3|2\neasy 1|3|2|0"]);
    all_give(
        "1 2 3/4 5 6/7 0 8 & 4 1 3/7 0 5/8 2 6",
        &Options::default(),
        &["0 1 2 3 4 5 6 7 x 8\n1 4 1 3 7 x 5 8 2 6"],
    );
}

#[test]
fn a_table_may_stand_between_the_fences_of_markdown() {
    all_give(&format!("{EIGHT} & {SOLVED}"), &Options::default(), &["```csv\nid,board\na,413705826\nb,123456780\n```"]);
}
