//! Every form of a board and every mistake in one, in a file and as the text of one board.

use proptest::{collection::vec, prelude::*, sample::select};

use super::*;
use crate::puzzle::{Layout, text::MAX_BYTES};

#[test]
fn a_flat_list_is_square() {
    all_read_as(
        &[EIGHT],
        &[
            "4 1 3 7 0 5 8 2 6",
            "4,1,3,7,0,5,8,2,6,",
            "4; 1; 3; 7; 0; 5; 8; 2; 6",
            "4|1|3|7|0|5|8|2|6",
            "4:1:3:7:0:5:8:2:6",
            "4-1-3-7-0-5-8-2-6",
            "4.1.3.7.0.5.8.2.6",
            "'4 1 3 7 0 5 8 2 6'",
            "(4, 1, 3, 7, 0, 5, 8, 2, 6)",
            r#"{"4", "1", "3", "7", "", "5", "8", "2", "6"}"#,
            "[\n 4,\n 1,\n 3,\n 7,\n 0,\n 5,\n 8,\n 2,\n 6\n]",
            "[4, 1, 3, 7, 0,\n 5, 8, 2, 6]",
        ],
    );
    all_read_as(&["1x1:0"], &["0", "1x1:0", "| |"]);
}

#[test]
fn rows_give_the_shape() {
    all_read_as(
        &[ELEVEN],
        &[
            ELEVEN,
            "2,6,3,4 / 1,10,0,7 / 5,9,11,8 /",
            "2 6 3 4; 1 10 0 7; 5 9 11 8",
            "2,6,3,4|1,10,0,7|5,9,11,8",
            "2 6 3 4, 1 10 0 7, 5 9 11 8",
            "2,6,3,4 1,10,0,7 5,9,11,8",
            r"2 6 3 4\n1 10 0 7\n5 9 11 8",
            "\n  2  6  3  4\n  1 10  0  7\n  5  9 11  8\n\n",
            "2\t6\t3\t4\r\n1\t10\t0\t7\r\n5\t9\t11\t8\r\n\u{1A}",
            "2 6 3 4\r1 10 0 7\r5 9 11 8",
            "2 6 3 4\n\n1 10 0 7\n\n5 9 11 8",
            "2/6/3/4\n1/10/0/7\n5/9/11/8",
            ",,,,,\n,2,6,3,4,\n,1,10,0,7,\n,,,,,\n,5,9,11,8,",
            "02 06 03 04\n01 10 00 07\n05 09 11 08",
            "2.0 6.0 3.0 4.0\n1E+00 1.0e+01 0.0 7.0\n5.0 9.0 11.0 8.0",
            "2 6 3 4\n1 A 0 7\n5 9 b 8",
            "0x2 0x6 0x3 0x4\n0x1 0x0A 0x0 0x7\n0x5 0x9 0xb 0x8",
        ],
    );
    all_read_as(&["1/2/0"], &["1/2/0", "1\n2\n0", "[[1],[2],[0]]"]);
    all_read_as(&["3x1:1 2 0"], &["3x1:1 2 0", "[[1,2,0]]", "3x1\n1 2 0"]);
}

#[test]
fn lists_from_programs_are_read() {
    all_read_as(
        &[ELEVEN],
        &[
            "[[2,6,3,4],[1,10,null,7],[5,9,11,8]]",
            "[2, 6, 3, 4]\n[1, 10, None, 7]\n[5, 9, 11, 8]",
            "[[ 2.  6.  3.  4.]\n [ 1. 10. nan  7.]\n [ 5.  9. 11.  8.]]",
            "start = np.array([[2, 6, 3, 4],\n  [1, 10, 0, 7],\n  [5, 9, 11, 8]])",
            "int b[3][4] = {\n {2,6,3,4}, // top\n {1,10,0,7},\n {5,9,11,8},\n};",
            "[2 6 3 4; 1 10 0 7; 5 9 11 8]",
            "     [,1] [,2] [,3] [,4]\n[1,]    2    6    3    4\n[2,]    1   10    0    7\n[3,]    5    9   11    8",
            "start([[2,6,3,4],[1,10,0,7],[5,9,11,8]]).",
            "START = '''2-6-3-4\n1-10-e-7\n5-9-11-8'''",
            "const b: number[][] = [[2,6,3,4],[1,10,0,7],[5,9,11,8]];",
            "[2, 6, 3, 4,\n 1, 10, 0, 7,\n 5, 9, 11, 8]",
            "[\n[\n2,\n6,\n3,\n4\n],\n[\n1,\n10,\n0,\n7\n],\n[\n5,\n9,\n11,\n8\n]\n]",
        ],
    );
}

#[test]
fn a_cell_may_be_one_character() {
    all_read_as(&[EIGHT], &["413705826", "4137x5826", "4137-5826", "413/7_5/826", "413 705 826", "413\n7x5\n826"]);
    all_read_as(&[FIFTEEN], &["26341a0759b8defc", "0X26341A0759B8DEFC", "2634\n1A.7\n59B8\nDEFC"]);
    all_read_as(&["2 0 1 9/10 3 4 5/6 11 7 8/12 13 14 15"], &["Not a year: 2019a3456b78cdef"]);
    all_read_as(&["0 1/2 3"], &["0123", "01/23", "00 01/02 03"]);
}

#[test]
fn the_blank_has_many_marks() {
    for mark in ["_", "__", ".", "*", "-", "?", "#", "x", "X", "b", "E", "o", "-1", "9", "NULL", "blank", "·", "□", "—"]
    {
        all_read_as(&[EIGHT], &[&format!("4 1 3\n7 {mark} 5\n8 2 6"), &format!("4,1,3,7,{mark},5,8,2,6")]);
    }
}

#[test]
fn the_blank_may_be_an_empty_cell() {
    all_read_as(&[EIGHT], &["4,1,3,7,,5,8,2,6", "4;1;3\n7;;5\n8;2;6\n;;", "4 1 3\n7   5\n8 2 6", "4,1,3/7,,5/8,2,6"]);
    all_read_as(&["0 1/2 3"], &[",1,2,3", "\t1\n2\t3", ",,1,\n,2,3,", "  1\n2 3", "  | 1\n2 | 3"]);
    all_read_as(&["1 2/3 0"], &["1,2,3,", "1,2\n3,", "1,2,\n3,,", "1 2\n3  ", "1,2;3,", "1,2,3,4,"]);
}

#[test]
fn drawn_grids_are_read() {
    all_read_as(
        &[EIGHT],
        &[
            "+---+---+---+\n| 4 | 1 | 3 |\n+---+---+---+\n| 7 |   | 5 |\n+---+---+---+\n| 8 | 2 | 6 |\n+---+---+---+",
            "┌───┬───┬───┐\n│ 4 │ 1 │ 3 │\n├───┼───┼───┤\n│ 7 │ · │ 5 │\n├───┼───┼───┤\n│ 8 │ 2 │ 6 │\n└───┴───┴───┘",
            "╭───────╮\n│ 4 1 3 │\n│ 7   5 │\n│ 8 2 6 │\n╰───────╯",
            "| 4 | 1 | 3 |\n|:-:|:-:|:-:|\n| 7 |   | 5 |\n|   |   |   |\n| 8 | 2 | 6 |",
            "[4][1][3]\n[7][ ][5]\n[8][2][6]",
            "```\n4 | 1 | 3\n---------\n7 |   | 5\n---------\n8 | 2 | 6\n```",
        ],
    );
    all_read_as(&["1/0/2/3"], &["┌───┐\n│ 1 │\n│   │\n│ 2 │\n│ 3 │\n└───┘"]);
    all_read_as(&["4x1:1 2 3 0"], &["│ 1 │ 2 │ 3 │   │", "│ 1 2 3 · │"]);
}

#[test]
fn look_alike_characters_are_folded() {
    let texts =
        ["４，１，３／７，０，５／８，２，６", "\u{FEFF}4\u{A0}1\u{3000}3\u{2028}7 −1 5\n8 2\u{200B} 6", "٤١٣٧٠٥٨٢٦"];
    all_read_as(&[EIGHT], &texts);
}

#[test]
fn a_size_may_be_written_before_the_board() {
    let flat = ELEVEN.replace('/', " ");
    let grid = ELEVEN.replace('/', "\n");
    for size in
        ["4x3:", "4 X 3: ", "4×3\n", "4 x 3\n\n", "4x3 ", "Easy (4x3): ", "Size: 4x3\n", "width: 4\nheight: 3\n"]
    {
        all_read_as(&[ELEVEN], &[&format!("{size}{flat}")]);
    }
    for size in ["4 3", "3 4", "3,4,,", "3x4", "1", "1\n3 4"] {
        all_read_as(&[ELEVEN], &[&format!("{size}\n{grid}")]);
    }
    all_read_as(&[EIGHT], &["3\n4 1 3\n7 0 5\n8 2 6", "n = 3\n413705826", "3\n4\n1\n3\n7\n0\n5\n8\n2\n6"]);
    all_read_as(&["1 2/3 0"], &["2\n1 2\n3 0", "2 2\n1 2\n3 0"]);
}

#[test]
fn a_given_size_shapes_a_list_and_must_fit_a_grid() {
    let size = Some(Shape::of(2, 3));
    for text in ["1 2 3 4 5 0", "1\n2\n3\n4\n5\n0", "3 2\n1 2 3 4 5 0", "1,2,3,4,5,", "[[1,2,3,4,5,0]]"] {
        assert_eq!(outcome(text, size), "1 2/3 4/5 0", "{text}");
    }
    for text in ["1 2 3/4 5 0", "3x2:1 2 3 4 5 0", r#"{"width":3,"height":2,"tiles":[1,2,3,4,5,0]}"#] {
        assert!(outcome(text, size).contains("size is given as"), "{text}");
    }
    assert!(outcome("1 2 3 0", size).contains("has 6 cells, but 4"));
}

#[test]
fn titles_labels_and_comments_are_passed_over() {
    let grid = EIGHT.replace('/', "\n");
    let titles =
        ["Tuesday's puzzle", "Level 12,,\n,,", "8 puzzle", "Saved 01/02/2031 10:30", "2031-02-01", "sep=;", "第３問"];
    for title in titles.into_iter().chain(["Moves: 14", "t10,t11,t12,t13", "# 14 moves", "// one", "Start\n====="]) {
        all_read_as(&[EIGHT], &[&format!("{title}\n{grid}"), &format!("{grid}\n{title}")]);
    }
    for label in ["Board: ", "Puzzle 7: ", "12: ", "12) ", "12. ", "easy,", "Warm up "] {
        all_read_as(&[EIGHT], &[&format!("{label}{EIGHT}"), &format!("{label}4 1 3 7 0 5 8 2 6 # 14")]);
    }
    all_give(EIGHT, &Options::default(), &[&format!("12\t{EIGHT}"), "12 4 1 3 7 0 5 8 2 6", "4 1 3 7 0 5 8 2 6 14"]);
    all_read_as(&[EIGHT], &["Row 1: 4 1 3\nRow 2: 7 0 5 # middle\n# nearly there\nRow 3: 8 2 6"]);
}

#[test]
fn json_messages_are_opened() {
    all_read_as(
        &[ELEVEN],
        &[
            r#"{"width":4,"height":3,"tiles":[2,6,3,4,1,10,0,7,5,9,11,8],"text":""}"#,
            r#"{"board":{"Width":"4","Height":3,"tiles":[2,6,3,4,1,10,0,7,5,9,11,8]},"seed":"1"}"#,
            r#"{"text": "2 6 3 4\n1 10 \u00b7 7\n5 9 11 8"}"#,
            "```json\n{\"text\": \"2634/1a07/59b8\"}\n```",
            "# saved\n{\n \"size\": \"4x3\",\n \"board\": \"2 6 3 4 1 10 0 7 5 9 11 8\"\n}",
            r#"[{"name":"a","rows":[[2,6,3,4],[1,10,null,7],[5,9,11,8]]}]"#,
        ],
    );
}

#[test]
fn a_text_may_hold_many_boards() {
    all_read_as(
        &[EIGHT, "1 2 3/4 5 6/7 8 0"],
        &[
            "4 1 3 7 0 5 8 2 6\n1 2 3 4 5 6 7 8 0",
            "2\n413705826\n\n123456780",
            "8  4 1 3 7 0 5 8 2 6\n9  1 2 3 4 5 6 7 8 0",
            "id,tiles\na1,\"4 1 3 7 0 5 8 2 6\"\na2,\"1 2 3 4 5 6 7 8 0\"",
            "4 1 3\n7 0 5\n8 2 6\n1 2 3\n4 5 6\n7 8 0",
            "2\n4 1 3\n7 0 5\n8 2 6\n1 2 3\n4 5 6\n7 8 0",
            "3\n4 1 3\n7 0 5\n8 2 6\n3\n1 2 3\n4 5 6\n7 8 0",
            "[[4,1,3,7,0,5,8,2,6],[1,2,3,4,5,6,7,8,0]]",
            "{\"text\":\"413705826\"}\n{\"tiles\":[1,2,3,4,5,6,7,8,0]}\n",
            r#"{"boards":[{"text":"413705826"},{"text":"123456780"}]}"#,
        ],
    );
    all_read_as(
        &["1 2/3 0", EIGHT],
        &[
            "1 2\n3 0\n\n4 1 3\n7 0 5\n8 2 6",
            "First\n1 2\n3 0\nSecond\n4 1 3\n7 0 5\n8 2 6",
            "1 2\n3 0\n---\n4 1 3\n7 0 5\n8 2 6",
            "2\n2\n1 2\n3 0\n3\n4 1 3\n7 0 5\n8 2 6",
            "[[[1,2],[3,0]],[[4,1,3],[7,0,5],[8,2,6]]]",
            "+-+-+\n|1|2|\n+-+-+\n|3| |\n+-+-+\n+-+-+-+\n|4|1|3|\n|7| |5|\n|8|2|6|\n+-+-+-+",
        ],
    );
    all_read_as(&["4x1:1 2 3 0"; 40], &[&format!("4x1\n{}", "1 2 3 0\n".repeat(40))]);
    all_refused(&[(&format!("{}1 2 2 0", "1 2 3 0\n".repeat(40)), "line 41: tile 2 appears")]);
    assert_eq!(read_board("1 2 3 0\n1 2 0 3", None).unwrap_err().cause, crate::puzzle::text::Cause::Several);
}

#[test]
fn a_mistake_is_named_with_its_line() {
    all_refused(&[
        ("", "no board"),
        ("Only a title\n# and a comment", "no board"),
        ("7", "line 1: \"7\" alone is not a board"),
        ("4 1 3\n7 0 5\n8 2 2", "line 3: tile 2 appears more than once, and 6 is missing"),
        ("3\n\n4 1 3\n7 0 5\n8 2 60", "line 5: tile 60 is out of range"),
        ("413705822", "line 1: tile 2 appears more than once"),
        ("4 1 3\n7 _ 5\n8 _ 6", "line 3: there is more than one blank"),
        ("4 1 3\n7 0 five\n8 2 6", "line 2: \"five\" is neither"),
        ("4 1 3\nnot a row\n7 0 5\n8 2 6", "line 2: \"not\" is neither"),
        ("4 1 3/7 -4 5/8 2 6", "\"-4\" is neither"),
        ("4 1 3/7 0 5.5/8 2 6", "\"5.5\" is neither"),
        ("4 1\n7 0 5\n8 2 6", "line 1: row 1 has 2 cells, but the other rows have 3"),
        ("4 1 3\n7 0 5 9\n8 2 6", "line 2: row 2 has 4 cells"),
        ("413\n70\n826", "line 2: row 2 has 2 cells"),
        ("1 2/3 4\n5 6/7 0", "some rows end at line breaks"),
        ("4\n4 1 3\n7 0 5\n8 2 6", "line 1: 4 is neither the side of the first board nor the number"),
        ("3x3\n1,2\n3,", "the size is given as 3x3, but the board is 2x2"),
        ("2x2:1 2 0", "has 4 cells, but 3"),
        ("1001x1:0", "the width is 1001"),
        ("5000\n1 2 3 0\n1 2 0 3", "nor the number of boards, which is 2"),
        ("1 2 3 4 5 6 7 8 0\n1 2 3 4 5 6 7 7 0\n1 2 3 4 5 6 7 0 8", "line 2: tile 7 appears"),
        ("1 1 2 3 0\n2 1 2 3 0\n3 1 2 2 0", "line 3: tile 2 appears"),
        ("1 2\n3 0\n\n4 1 3\n7 0 5\n8 2 2", "line 6: tile 2 appears"),
        ("\n[[1,2],\n[3,0],", "line 2: a bracket is opened here"),
        ("1 foo\n3 0", "line 1: \"foo\" is neither"),
        ("one too 3\n4 5 6\n7 8 0", "line 1: \"one\" is neither"),
        ("1 2 3  1 2 3\n4 5 6  4 5 6\n7 0 8  7 8 0", "line 1: several boards stand side by side"),
        ("Start   Goal\n1 2     1 2\n0 3 ->  3 0", "line 2: several boards stand side by side"),
        ("1,2,,1,2\n0,3,,3,0", "side by side"),
        ("1 2 3 4 5 6 7 8 0 1 2 3 4 5 6 7 0 8", "side by side"),
    ]);
}

#[test]
fn a_damaged_board_is_not_taken_for_a_smaller_one() {
    all_refused(&[
        ("6 7 eight\n0 1 2\n3 4 5", "line 1: \"eight\""),
        ("1 2\n3 0\n4 five", "line 3: \"five\""),
        ("123456780\n12345z780", "line 2: \"12345z780\""),
        ("4 1 3\n7 5\n8 2 6", "line 2: row 2 has 2 cells, but the other rows have 3; if the blank is left out"),
        ("|1|2|\n|3|", "row 2 has 1 cell,"),
        ("1 2 3 4\n10 11 9\n5 6 7 8", "row 2 has 3 cells"),
        ("4 1 3\n7 0 5\n8 2 6\n1 2 3\n4 5 0", "line 4: this board has only 2 of the 3 rows"),
        ("1,2,3\n4,5,6\n#REF!,7,8", "line 3: \"#REF!\""),
        ("1234 5678", "tile 8 is out of range"),
        ("1\n\n2", "alone is not a board"),
        ("[1,1,2,3,0]", "5 cells"),
    ]);
}

#[test]
fn an_ambiguous_text_is_refused_with_its_readings() {
    all_refused(&[
        ("1 2 3 4 5 0", "it could be 2x3, 3x2, 1x6, 6x1"),
        ("9 1 2 3 4 5 6 7 8 0", "2x5"),
        ("2 3\n1 2 3 4 5 0", "could be 2x3 or 3x2"),
        ("1\n2\n3\n0", "could be 2x2 or 1x4"),
        ("[[1,2,3,0]]", "could be 2x2 or 4x1"),
        ("A 4x1 puzzle\n1 2 3 0", "could be 2x2 or 4x1"),
        ("# 7 8\n1 2 3\n4 5 6", "# may be the blank or begin a comment"),
    ]);
}

#[test]
fn bad_json_is_refused() {
    all_refused(&[
        ("{\"tiles\":\n[1,2,3,0}", "line 2: the JSON is malformed: expected `,` or `]`"),
        ("{\"text\":\"1230\"}\n{\"tiles\":[1,2,\n2,0]}", "line 2: tile 2 appears"),
        ("{\"text\":\"1230\"}\n\"more\"", "line 2: an object was expected"),
        (r#"[{"text":"1230"},"#, "never closed"),
        (r#"{"seed":1}"#, "needs \"tiles\""),
        (r#"{"text":" "}"#, "no board"),
        (r#"{"width":"big","height":2,"tiles":[1,2,3,0]}"#, "whole numbers"),
        (r#"{"text":"1230","tiles":[1,2,0,3]}"#, "may be in column \"text\" or \"tiles\""),
        (&format!("{}\"1230\"{}", r#"{"board":"#.repeat(20), "}".repeat(20)), "too deeply"),
    ]);
}

#[test]
fn messages_are_short_and_hold_no_control_characters() {
    let message = outcome("1 2 \u{1b}c 0", None) + &outcome("1 2 3 \u{9b}2J\u{7}", None);
    assert!(message.contains(r"\u{1b}") && !message.contains(char::is_control), "{message}");
    for text in [format!("1 2 3 {}", "\u{10FFFF}".repeat(999)), (0..55_440).join(" ")] {
        assert!(outcome(&text, None).len() < 400);
    }
}

#[test]
fn one_board_is_limited_in_bytes_cells_and_rows() {
    let refusal = |text: String| read_board(&text, None).unwrap_err().to_string();
    assert!(refusal(" ".repeat(MAX_BYTES + 1)).contains("longer than 16777216 bytes"));
    assert!(refusal("1 ".repeat(1_100_000)).contains("more than one board can"));
    assert!(refusal("1-".repeat(1_100_000) + "1").contains("more than one board can"));
    assert!(refusal("1/".repeat(30_000)).contains("more than one board can"));
    let largest = Layout::Spiral.board(Shape::of(1000, 1000));
    assert!(read_board(&largest.to_string(), None).unwrap() == largest);
}

#[test]
fn a_board_outlives_the_wrong_encoding() {
    let latin = [&b"Gr\xF6\xDFe\x85\n1\xA02\n3 \x96"[..], b"1 2 3 \xB7"];
    let wide = "1 2\r\n3 0\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect_vec();
    all_read_as(&["1 2/3 0"], &[latin[0], latin[1], &wide].map(String::from_utf8_lossy).each_ref().map(|text| &**text));
}

/// Rows on lines of their own, with tiles padded to one width.
fn grid(board: &Board, [left, between, right]: [&str; 3], blank: &str) -> String {
    let cell = |&tile: &u32| if tile == 0 { format!("{blank:>2}") } else { format!("{tile:>2}") };
    let rows = board.tiles().chunks(board.shape().width());
    rows.map(|row| format!("{left}{}{right}\n", row.iter().map(cell).join(between))).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn displayed_boards_read_back(boards in vec(boards(1..6), 1..5), end in select(&["\n", "\r\n\r\n", " # 12\n"])) {
        let text: String = boards.iter().map(|board| format!("{board}{end}")).collect();
        prop_assert_eq!(read_boards(&text, None)?, boards);
    }

    #[test]
    fn grids_read_back_in_any_style(
        boards in vec(boards(2..7), 1..4),
        style in select(&[["", " ", ""], ["", ",", ""], [";", ";", ";"], ["", "\t", ""], ["│", "│", "│"], ["| ", " ", " |"]]),
        blank in select(&["0", "_", "x", "-1", "·", ""]),
        between in select(&["\n", "Next one\n", "-----\n\n"]),
    ) {
        let text = boards.iter().map(|board| grid(board, style, blank)).join(between);
        prop_assert_eq!(read_boards(&text, None)?, boards);
    }

    #[test]
    fn a_grid_with_one_wrong_tile_is_refused(board in boards(3..7), cell in 0..36_usize, step in 1..9_usize) {
        let mut tiles = board.tiles().to_vec();
        let cell = cell % tiles.len();
        tiles[cell] = tiles[(cell + step) % tiles.len()];
        let text = tiles.chunks(board.shape().width()).map(|row| row.iter().join(" ")).join("\n");
        prop_assert!(outcome(&text, None).contains("more than on"), "{}", outcome(&text, None));
    }
}
