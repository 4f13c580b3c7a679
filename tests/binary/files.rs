//! Files as people bring them: with goals, with columns, and in other encodings.

use std::fs;

use itertools::Itertools;

use crate::harness::*;

/// The lengths that `solve` gives a file, and what it says on standard error.
fn lengths(contents: impl AsRef<[u8]>, flags: &[&str]) -> (String, String) {
    let folder = Folder::new();
    fs::write(folder.path("in"), contents).unwrap();
    let ran = folder.run(&[&["solve", "--json", "--file=in"], flags].concat());
    assert_eq!(ran.status == 0, !ran.out.is_empty(), "{ran:?}");
    (ran.json().iter().map(|summary| &summary["length"]).join(" "), ran.err)
}

#[test]
fn a_board_is_solved_towards_its_own_goal_unless_a_flag_gives_another() {
    let labelled = "Start:\n1 2 3\n4 5 6\n0 7 8\n\nGoal:\n1 2 3\n4 5 6\n7 0 8\n";
    assert_eq!(lengths(labelled, &[]), ("1".into(), String::new()));
    let (length, note) = lengths(labelled, &["--goal=blank-last"]);
    assert!(length == "2" && note.contains("the goal on the command line is used"), "{note}");
    assert_eq!(lengths("# goal: snail\n1 2 3/0 8 4/7 6 5", &["--goal=spiral"]), ("1".into(), String::new()));
    assert_eq!(lengths("board,goal\n1 0 2 3,blank-first\n1 2 0 3,\n1 2 0 3,0 2 1 3\n", &[]).0, "1 1 1");
    assert_eq!(lengths(r#"{"board": {"text": "1 0/2 3"}, "goal": {"layout": "LAYOUT_BLANK_FIRST"}}"#, &[]).0, "1");
    assert!(
        lengths("board,goal\n1 2 0 3,\n1 2 0 3,1 2 3 4 5\n", &[]).1.contains("in: the goal of the board at line 3")
    );

    let folder = Folder::new();
    fs::write(folder.path("in"), labelled).unwrap();
    assert_eq!(folder.run(&["verify", "--file=in", "--moves=L"]).status, 0);
    assert_eq!(folder.run(&["hint", "--file=in", "--json"]).json()[0]["summary"]["moves"], "L");
    assert_eq!(folder.run(&["prove", "--file=in", "--journal=journal", "--json"]).json()[0]["length"], 1);
}

#[test]
fn what_is_passed_over_or_could_be_a_header_is_said() {
    let pandas = "0,1,2,3\n1,2,0,3\n";
    assert!(lengths(pandas, &[]).1.contains("give --header or --no-header"));
    assert_eq!(lengths(pandas, &["--header"]), ("1".into(), String::new()));
    let (found, note) = lengths("id,board\na,1 2 0 3\nb,\nc,1 2 3 0\n", &[]);
    assert!(found == "1 0" && note.contains("line 3 has no board"), "{note}");
    assert!(note.starts_with("slided: read 2 boards of 2x2, with the goal blank-last by default\n"), "{note}");
}

#[test]
fn the_encoding_comes_from_a_byte_order_mark_or_a_flag() {
    let text = "Größe\n│１│２│\n│·│３│\n";
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect_vec();
    let marked = format!("\u{FEFF}{text}");
    for bytes in [marked.clone().into(), utf16(&marked, u16::to_le_bytes), utf16(&marked, u16::to_be_bytes)] {
        assert_eq!(lengths(bytes, &["--encoding=latin1"]).0, "1");
    }
    assert_eq!(lengths(utf16(text, u16::to_le_bytes), &["--encoding=utf-16le"]).0, "1");
    assert!(lengths(utf16(text, u16::to_le_bytes), &[]).1.contains("--encoding utf-16le"));
    assert_eq!(lengths(b"Gr\xF6\xDFe\n1 2\n\xB7 3\n", &[]).0, "1");
}

#[test]
fn goals_in_files_may_have_groups() {
    let first_row = [
        "Start\n1 0 3\n4 2 5\n8 7 6\nGoal\n1 2 3\n* * *\n* * *\n",
        "Goal: 1 2 3 ? ? ? ? ? ?\n1 0 3 4 2 5 8 7 6\n",
        "board,goal\n103425876,123/???/???\n",
        r#"{"board": "103425876", "goal": {"groups": [1, 2, 3, 0, 0, 0, 0, 0, 0]}}"#,
    ];
    let repeated = [
        "Start:\n1 1 2\n2 3 3\n4 0 4\n\nGoal:\n1 1 2\n2 3 3\n4 4 0\n",
        "id,start,goal\na,1 1 2/2 3 3/4 0 4,1 1 2/2 3 3/4 4 0\n",
        r#"{"start": [[1, 1, 2], [2, 0, 3]], "goal": [[1, 1, 2], [2, 3, 0]]}"#,
    ];
    for text in first_row.iter().chain(&repeated).chain(&["tiles\tgrouping\n2 1 3 4 5 6 7 0 8\trows\n"]) {
        assert_eq!(lengths(text, &[]), ("1".into(), String::new()), "{text}");
    }
    for text in ["1 1 2\n2 0 3\n1 1 2\n0 2 3\n", "id,board\n5,1 1 2 2 0 3\n6,1 1 2 0 2 3\n"] {
        assert_eq!(lengths(text, &["--goal=1 1 2/2 3 0"]).0, "1 2", "{text}");
        assert!(lengths(text, &["--size=3x2"]).1.contains("tile 1 appears more than once"));
    }
}

#[test]
fn each_board_has_the_metric_of_its_row_unless_a_flag_gives_one() {
    let rows = "board,metric\n1 2 3/4 5 6/0 7 8,MTM\n1 2 3/4 5 6/0 7 8,STM\n";
    assert_eq!(lengths(rows, &[]).0, "1 2");
    assert_eq!(lengths(rows, &["--metric=single-tile"]).0, "2 2");
    let verified = Folder::new().pipe(&["verify", "--moves=LL", "--json"], rows).json();
    assert_eq!(verified.iter().map(|reply| &reply["length"]).join(" "), "1 2");
    assert_eq!(Folder::new().pipe(&["hint", "--json"], rows).json()[0]["summary"]["length"], 1);
}

#[test]
fn pairs_and_scrambles_are_read_as_the_flags_say() {
    assert_eq!(lengths("Inicio\n1 2\n0 3\n\nFin\n0 2\n1 3\n", &["--pairs"]).0, "1");
    assert_eq!(lengths("No.;Mix\n1;R2 D\n2;D\n", &["--size=3x3", "--scramble-column=mix"]).0, "3 1");
}

#[test]
fn several_lists_of_moves_are_joined_only_when_that_is_asked_for() {
    let moves = |flags: &[&str], text: &str| Folder::new().pipe(&[&["moves"], flags].concat(), text);
    let lists = |ran: Ran| ran.out.lines().filter_map(|line| line.split(' ').next()).filter(|&it| it != "#").join(" ");
    let refused = moves(&[], "R2DL\nDRUL\n");
    assert!(refused.status == 2 && refused.err.contains("--each-line") && refused.err.contains("--join"));
    assert_eq!(lists(moves(&["--each-line"], "# two\nR2DL\n\nDRUL\n")), "RRDL DRUL");
    assert_eq!(lists(moves(&["--join"], "R2DL\nDRUL\n")), "RRDLDRUL");
    for one in ["R\nR\nD\nL", "R2 // first row\nDL // second", "1. RR\n2. DL", "['R', 'R',\n 'D', 'L']"] {
        assert_eq!(lists(moves(&[], one)), "RRDL", "{one}");
    }
}

#[test]
fn a_file_of_moves_is_decoded_as_one_of_boards_is() {
    let moves = |flags: &[&str], bytes: &[u8]| Folder::new().pipe(&[&["moves"], flags].concat(), bytes);
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect_vec();
    for (flags, bytes) in [
        (&[][..], "\u{FEFF}→2 ↓".into()),
        (&[], utf16("\u{FEFF}→2 ↓")),
        (&[], b"R2 D // Gr\xF6\xDFe".into()),
        (&["--encoding=utf-16le"], utf16("→2 ↓")),
        (&["--encoding=windows-1252"], b"R\xD72 D".into()),
    ] {
        assert!(moves(flags, &bytes).out.starts_with("RRD\n"), "{bytes:?}");
    }
    for (bytes, line, label) in [(utf16("R2 D"), 1, "utf-16le"), (b"D\nR\xD72".into(), 2, "windows-1252")] {
        let ran = moves(&[], &bytes);
        let says = [format!("line {line}: the moves are garbled"), format!("--encoding {label}")];
        assert!(ran.status == 2 && says.iter().all(|words| ran.err.contains(words)), "{ran:?}");
    }
}

#[test]
fn a_models_answer_may_be_boxed_or_tagged() {
    let moves = |text: &str| Folder::new().run(&["moves", text]);
    for text in [r"$\boxed{\text{R2 D}}$", r"\boxed{right} \boxed{right} \boxed{down}", "<Answer>RRD</Answer>", "￫2 ￬"]
    {
        assert!(moves(text).out.starts_with("RRD\n"), "{text}");
    }
    for text in [r"RRD \boxed{RRD}", "<answer>RD</answer><answer>RD</answer>", "<think>R</think><answer>D</answer>"] {
        assert_eq!(moves(text).status, 2, "{text}");
    }
}
