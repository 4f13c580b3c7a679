//! Files that have other text beside their boards, or bad records, or no boards at all.

use super::*;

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
