//! `--output`, with `--resume` and `--part`.

use std::{fs, process::Stdio};

use itertools::Itertools;
use serde_json::{Value, json};

use crate::harness::*;

const BOARDS: &str = "id,board,note\na,1 2/0 3,\"one,\ntwo\"\nb,2 1/3 0,\nc,1 2/2 0,é\nd,,\ne,0 2/1 3,\n";

fn folder_with(name: &str, contents: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::new();
    fs::write(folder.path(name), contents).unwrap();
    folder
}

fn read(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.path(name)).unwrap()
}

fn objects(folder: &Folder, name: &str) -> Vec<Value> {
    read(folder, name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The cells of one column of a CSV file, parted by `|`.
fn column(folder: &Folder, name: &str, column: &str) -> String {
    let mut reader = csv::Reader::from_path(folder.path(name)).unwrap();
    let at = reader.headers().unwrap().iter().position(|name| name == column).expect(column);
    reader.records().map(|row| row.unwrap()[at].to_owned()).join("|")
}

#[test]
fn every_row_gets_its_answer_or_its_error_here_and_on_a_daemon() {
    let folder = folder_with("in.csv", BOARDS);
    let daemon = Daemon::start(&[]);
    for flag in ["--workers=2".to_owned(), format!("--server={}", daemon.address)] {
        let ran = folder.run(&["solve", "--file=in.csv", "--output=out.csv", &flag]);
        let summary =
            ["Wrote 5 rows", "2 proven optimal", "mean length is 1.50", "UNSOLVABLE in 1 row, first in row 2"];
        assert!(ran.status == 2 && ran.out.is_empty() && summary.iter().all(|it| ran.err.contains(it)), "{ran:?}");
        let header = "\u{FEFF}id,board,note,length,lower_bound,optimal,moves,error,error_message\n";
        assert!(read(&folder, "out.csv").starts_with(&format!("{header}a,1 2/0 3,\"one,\ntwo\",1,1,true,L,,\n")));
        assert_eq!(column(&folder, "out.csv", "note"), "one,\ntwo||é||");
        assert_eq!(column(&folder, "out.csv", "moves"), "L||||UL");
        assert_eq!(column(&folder, "out.csv", "error"), "|UNSOLVABLE|INVALID_ARGUMENT|INVALID_ARGUMENT|");
        assert!(column(&folder, "out.csv", "error_message").contains("line 5: tile 2 appears more than once"));
    }
    folder.run(&["check", "--file=in.csv", "--output=out.csv"]);
    assert_eq!(column(&folder, "out.csv", "solvable"), "true|false|||true");
    folder.run(&["check", "--file=in.csv", "--output=out.csv", "--grouping=rows"]);
    assert_eq!(column(&folder, "out.csv", "solvable"), "true|true|||true");
    folder.run(&["hint", "--file=in.csv", "--output=out.csv", "--rate-moves"]);
    assert_eq!(["tile", "after_left"].map(|name| column(&folder, "out.csv", name)), ["3||||1", "0||||3"]);
}

#[test]
fn any_container_goes_into_any_format() {
    let messages =
        "[{\"n\": 1.50, \"tiles\": [\n 1, 2,\n 0, 3]},\n {\"tiles\": \"1230\", \"length\": null, \"tag\": \"x\"}]";
    let folder = folder_with("in.json", messages);
    assert_eq!(folder.run(&["solve", "--file=in.json", "--output=out.jsonl"]).status, 0);
    assert!(
        read(&folder, "out.jsonl").starts_with(r#"{"n":1.50,"tiles":[1, 2,0, 3],"slided_length":1,"lower_bound":1,"#)
    );
    assert_eq!(objects(&folder, "out.jsonl")[1]["tag"], "x");
    folder.run(&["check", "--file=in.json", "--output=out.csv"]);
    assert_eq!(["n", "tag", "length"].map(|name| column(&folder, "out.csv", name)), ["1.50|", "|x", "|"]);

    folder.pipe(&["check", "--output=out.tsv"], "Warm up\n1 2\n0 3\n\n1 2\n3 0\n");
    assert!(read(&folder, "out.tsv").starts_with("name\tboard\tsolvable\t"));
    folder.run(&["solve", "--file=out.tsv", "--output=out.jsonl"]);
    let first = &objects(&folder, "out.jsonl")[0];
    assert_eq!(json!([first["name"], first["board"], first["optimal"]]), json!(["Warm up", "1 2/0 3", true]));
}

#[test]
fn a_column_of_answers_is_graded() {
    let answers = "board;answer\n1 2/0 3;left\n1 2/0 3;D U L\n1 2/0 3;R\n1 2/0 3;\n1 2/0 3;no idea\n";
    let folder = folder_with("in.csv", answers);
    let ran = folder.run(&["verify", "--file=in.csv", "--moves-column=Answer", "--grade", "--output=out.csv"]);
    let summary =
        "2 solved, 1 not solved, 1 illegal, 1 optimal, 1 with an error. The mean excess is 1.00, over 2 rows.";
    assert!(ran.status == 2 && ran.err.contains(summary), "{ran:?}");
    assert_eq!(column(&folder, "out.csv", "verdict"), "solved|solved|illegal_move|not_solved|");
    assert_eq!(["excess", "mistakes"].map(|name| column(&folder, "out.csv", name)), ["0|2|||", "|1|||"]);
    let ran = folder.run(&["verify", "--file=in.csv", "--moves-column=reply", "--output=other.csv"]);
    assert!(ran.err.contains("--moves-column: there is no column \"reply\"") && !folder.path("other.csv").exists());
}

#[test]
fn a_column_of_losses_names_whole_clicks() {
    let folder = folder_with("in.csv", "board,answer\n1 2 3/4 5 6/7 0 8,L\n1 2 3/4 5 6/0 7 8,LLRRLL\n");
    let flags = ["--moves-column=answer", "--metric=multi-tile", "--grade", "--losses"];
    folder.run(&[&["verify", "--file=in.csv", "--output=out.csv"], &flags[..]].concat());
    assert_eq!(["excess", "losses"].map(|name| column(&folder, "out.csv", name)), ["0|2", "|3..4=2"]);
}

#[test]
fn hints_have_columns_for_clicks_when_those_are_asked_for() {
    let folder = folder_with("in.csv", "board,metric\n1 2 3/4 5 6/0 7 8,MTM\n1 2 3/4 5 6/0 7 8,STM\n");
    let hint = |flags: &[&str]| {
        folder.run(&[&["hint", "--file=in.csv", "--output=out.csv", "--quality=optimal"], flags].concat()).err
    };
    assert!(hint(&[]).contains("--clicks") && !read(&folder, "out.csv").contains("click"));
    assert!(!hint(&["--metric=single-tile"]).contains("--clicks"));
    assert!(!hint(&["--clicks"]).contains("--clicks"));
    let columns = ["tile", "click_tile", "click_count"].map(|name| column(&folder, "out.csv", name));
    assert_eq!(columns, ["7|7", "8|", "2|"]);
    hint(&["--clicks", "--rate-moves"]);
    assert_eq!(column(&folder, "out.csv", "after_clicks"), "D1=2 D2=2 L1=1 L2=0|");
}

#[test]
fn users_text_stays_text() {
    let folder = folder_with("in.csv", "=id,board,change\n=1+1,1 2/0 3,-2.5\n@x,-1 2/1 3, +cmd\n");
    let ran = folder.run(&["check", "--file=in.csv", "--output=out.csv"]);
    assert!(ran.err.contains("A ' keeps 5 cells from running as a formula"), "{ran:?}");
    assert_eq!(["'=id", "change"].map(|name| column(&folder, "out.csv", name)), ["'=1+1|'@x", "-2.5|' +cmd"]);
    assert_eq!(folder.run(&["check", "--file=out.csv", "--output=out.jsonl"]).status, 0);

    fs::write(folder.path("in.csv"), b"name,board\nJos\xE9,1 2/0 3\n").unwrap();
    let ran = folder.run(&["check", "--file=in.csv", "--output=out.csv"]);
    assert!(ran.status == 2 && ran.err.contains("line 2") && ran.err.contains("--encoding"), "{ran:?}");
    folder.run(&["check", "--file=in.csv", "--output=out.csv", "--encoding=windows-1252"]);
    assert_eq!(column(&folder, "out.csv", "name"), "José");
}

#[test]
fn a_run_that_is_cut_anywhere_resumes_to_the_same_rows() {
    let folder = folder_with("in.csv", BOARDS);
    let summary = |ran: &Ran| ran.err.split_once("\nOf ").unwrap().1.to_owned();
    for name in ["out.csv", "out.jsonl"] {
        let run = || folder.run(&["solve", "--file=in.csv", "--resume", "--output", name]);
        let whole = run();
        let bytes = fs::read(folder.path(name)).unwrap();
        let line_ends = bytes.iter().positions(|&byte| byte == b'\n').flat_map(|at| [at, at + 1]);
        for length in line_ends.chain([2, 20, bytes.len() / 2]) {
            fs::write(folder.path(name), &bytes[..length]).unwrap();
            let ran = run();
            assert_eq!(read(&folder, name), str::from_utf8(&bytes).unwrap(), "after {length} bytes");
            assert!(ran.status == whole.status && summary(&ran) == summary(&whole), "{ran:?}");
        }
    }
}

#[test]
fn of_equally_short_solutions_a_small_board_gets_the_same_wherever_the_run_began() {
    let folder = Folder::new();
    let boards = ["3x3", "2x5"].map(|size| folder.run(&["scramble", size, "--count=200", "--seed=1"]).out);
    fs::write(folder.path("in.txt"), boards.concat()).unwrap();
    let run = || {
        folder.run(&["solve", "--file=in.txt", "--output=out.csv", "--resume", "--no-table-writes", "--time-limit=1h"]);
        read(&folder, "out.csv")
    };
    let whole = run();
    assert_eq!(whole.matches(",true,").count(), 400);
    for rows in [150, 350] {
        fs::write(folder.path("out.csv"), whole.split_inclusive('\n').take(rows).collect::<String>()).unwrap();
        assert_eq!(run(), whole);
    }
}

#[test]
fn the_header_of_a_single_column_is_not_the_name_of_a_board() {
    let folder = folder_with("in.csv", "board\n1 2/0 3\n1 2/3 0\n");
    folder.run(&["check", "--file=in.csv", "--output=out.csv"]);
    assert!(read(&folder, "out.csv").starts_with("board,solvable,"));
}

#[test]
fn a_killed_run_goes_on_with_its_own_flags_and_input_alone() {
    let folder = Folder::new();
    let hard = folder.run(&["scramble", "7x7", "--seed=1"]).out;
    fs::write(folder.path("in.txt"), format!("1 2/0 3\n{hard}1 2/3 0\n")).unwrap();
    let solve = |flags: &[&str]| folder.run(&[&["solve", "--file=in.txt", "--output=out.csv"], flags].concat());
    let mut command = folder.command(BINARY, &["solve", "--file=in.txt", "--output=out.csv", "--time-limit=1h"]);
    let mut process = Process(command.stderr(Stdio::null()).spawn().unwrap());
    eventually("the first row", || fs::read_to_string(folder.path("out.csv")).ok().filter(|text| text.contains(",L,")));
    assert!(solve(&["--resume"]).err.contains("is being written by another run"));
    process.0.kill().unwrap();
    process.exit_status();

    let begun = read(&folder, "out.csv");
    assert!(solve(&[]).err.contains("is unfinished; go on with --resume"));
    assert!(solve(&["--resume", "--metric=multi-tile"]).err.contains("was begun with other flags, for its metric;"));
    assert!(solve(&["--resume", "--grouping=none"]).err.contains("for its groups;"));
    assert!(folder.pipe(&["solve", "--output=out.csv", "--resume"], "1 2/3 0\n").err.contains("row 1 is not that of"));
    assert_eq!(read(&folder, "out.csv"), begun);
    let ran = solve(&["--resume", "--time-limit=10ms"]);
    assert!(ran.status == 0 && ran.err.contains("Wrote 2 rows to out.csv, after the 1"), "{ran:?}");
    assert_eq!(column(&folder, "out.csv", "optimal"), "true|false|true");
    assert!(!folder.path("out.csv.unfinished").exists());
}

#[test]
fn the_input_is_never_overwritten() {
    let folder = folder_with("in.csv", BOARDS);
    fs::hard_link(folder.path("in.csv"), folder.path("link.csv")).unwrap();
    for name in ["in.csv", "./in.csv", "link.csv"] {
        assert!(folder.run(&["check", "--file=in.csv", "--output", name]).err.contains("is the input"));
    }
    let redirected = folder
        .command(BINARY, &["check", "--output=in.csv"])
        .stdin(fs::File::open(folder.path("in.csv")).unwrap())
        .output();
    assert_eq!((redirected.unwrap().status.code(), &*read(&folder, "in.csv")), (Some(2), BOARDS));
}

#[test]
fn the_parts_in_order_are_the_whole() {
    let folder = folder_with("in.csv", BOARDS);
    let part = |share: String| {
        folder.run(&["check", "--file=in.csv", "--output=out.jsonl", "--part", &share]);
        read(&folder, "out.jsonl")
    };
    for count in [2, 7] {
        assert_eq!((0..count).map(|index| part(format!("{index}/{count}"))).join(""), part("0/1".into()));
    }
}

#[test]
fn a_goal_beside_a_list_of_boards_goes_into_each_row() {
    for boards in [r#"[{"board": "1 0/2 3"}, {"board": "2 1/0 3"}]"#, r#"["1 0/2 3", "2 1/0 3"]"#] {
        let folder =
            folder_with("in.json", format!(r#"{{"goal": "blank-first", "grouping": "rows", "boards": {boards}}}"#));
        assert_eq!(folder.run(&["solve", "--file=in.json", "--output=out.csv"]).status, 0);
        assert_eq!(
            ["goal", "grouping"].map(|name| column(&folder, "out.csv", name)),
            ["blank-first|blank-first", "rows|rows"]
        );
        assert_eq!(folder.run(&["verify", "--file=out.csv", "--moves-column=moves"]).status, 0);
    }
}

/// The files that a run has left beside `out.csv`, and that one.
fn outputs(folder: &Folder) -> String {
    let names = fs::read_dir(folder.path("")).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.starts_with("out.csv")).sorted().join(" ")
}

#[test]
fn a_run_that_answers_nothing_changes_nothing() {
    let folder = folder_with("in.csv", BOARDS);
    let daemon = Daemon::start(&[]);
    let server = format!("--server={}", daemon.address);
    drop(daemon);
    let solve = |flags: &[&str]| folder.run(&[&["solve", "--file=in.csv", "--output=out.csv"], flags].concat());
    assert_eq!((solve(&[&server]).status, &*outputs(&folder)), (3, ""));
    solve(&[]);
    let finished = read(&folder, "out.csv");
    assert_eq!((solve(&[&server]).status, &*outputs(&folder)), (3, "out.csv out.csv.settings"));
    assert_eq!(read(&folder, "out.csv"), finished);
    assert!(solve(&["--resume"]).err.contains("Wrote 0 rows to out.csv, after the 5"));
}

#[test]
fn an_old_output_stays_whole_until_the_new_one_is_complete() {
    let folder = folder_with("out.csv", "a night's work\n");
    let hard = folder.run(&["scramble", "7x7", "--seed=1"]).out;
    fs::write(folder.path("in.txt"), format!("1 2/0 3\n{hard}")).unwrap();
    let arguments = ["solve", "--file=in.txt", "--output=out.csv"];
    let mut process =
        Process(folder.command(BINARY, &arguments).arg("--time-limit=1h").stderr(Stdio::null()).spawn().unwrap());
    eventually("a row", || fs::read_to_string(folder.path("out.csv.partial")).ok().filter(|text| text.contains(",L,")));
    process.0.kill().unwrap();
    process.exit_status();
    assert_eq!(read(&folder, "out.csv"), "a night's work\n");

    assert!(folder.run(&arguments).err.contains("out.csv.partial is unfinished; go on with --resume, or remove it"));
    let ran = folder.run(&[&arguments[..], &["--resume", "--time-limit=10ms"]].concat());
    assert!(ran.err.contains("Wrote 1 row to out.csv, after the 1"), "{ran:?}");
    assert_eq!([column(&folder, "out.csv", "optimal"), outputs(&folder)], ["true|false", "out.csv out.csv.settings"]);
}

#[test]
fn only_rows_made_in_the_same_way_are_gone_on_from() {
    let folder = folder_with("in.csv", BOARDS);
    let solve = |output: &str, flags: &[&str]| {
        let ran = folder.run(&[&["solve", "--file=in.csv", "--resume", "--output", output], flags].concat());
        ran.err
    };
    solve("out.csv", &[]);
    let finished = read(&folder, "out.csv");
    assert!(solve("out.csv", &["--metric=multi-tile"]).contains("was made with other flags, for its metric;"));
    assert!(solve("out.csv", &["--goal=spiral", "--quality=first"]).contains("for its goal and quality;"));
    assert_eq!(read(&folder, "out.csv"), finished);

    solve("other.csv", &["--goal=blank-first"]);
    fs::rename(folder.path("other.csv"), folder.path("out.csv")).unwrap();
    assert!(solve("out.csv", &[]).contains("has changed since it was written"));
    fs::write(folder.path("mine.jsonl"), "{}").unwrap();
    assert!(solve("mine.jsonl", &[]).contains("has no record beside it") && read(&folder, "mine.jsonl") == "{}");
}

#[test]
fn rows_that_ran_out_of_time_have_their_bounds_and_are_tried_again_with_more() {
    const NEEDS_52: &str = "15 14 1 6/9 11 4 12/0 10 7 3/13 8 5 2";
    let folder = Folder::new();
    let hopeless = folder.run(&["scramble", "7x7", "--seed=1"]).out;
    fs::write(folder.path("in.txt"), format!("1 2/3 0\n{NEEDS_52}\n1 2/3 0\n{hopeless}1 2/3 0\n")).unwrap();
    let arguments = ["solve", "--file=in.txt", "--output=out.csv", "--quality=optimal", "--resume", "--time-limit"];
    let solve = |limit| folder.run(&[&arguments[..], &[limit]].concat());
    assert_eq!(solve("1us").status, 3);
    assert_eq!(column(&folder, "out.csv", "error"), "|TIME_RAN_OUT||TIME_RAN_OUT|");
    let bounds = ["lower_bound", "length"].map(|name| column(&folder, "out.csv", name));
    let [lower, upper] = bounds.map(|cells| cells.split('|').nth(1).unwrap().parse::<u32>().unwrap());
    assert!((1..=52).contains(&lower) && upper >= 52);
    assert!(solve("1us").err.contains("Wrote 0 rows"));

    // A run that is killed among its retries keeps those that it has done.
    let first = read(&folder, "out.csv");
    let mut process = Process(folder.command(BINARY, &arguments).arg("1h").stderr(Stdio::null()).spawn().unwrap());
    eventually("a retry", || {
        fs::read_to_string(folder.path("out.csv.partial")).ok().filter(|text| text.contains(",52,52,"))
    });
    process.0.kill().unwrap();
    process.exit_status();
    assert_eq!(read(&folder, "out.csv"), first);
    let ran = solve("10ms");
    assert!(ran.err.contains("Wrote 1 row to out.csv, after the 4") && ran.err.contains("first in row 4"), "{ran:?}");
    assert_eq!(column(&folder, "out.csv", "optimal"), "true|true|true||true");
    assert_eq!(outputs(&folder), "out.csv out.csv.settings");
}
